//! Sorts the functions into levels, so that each comes after those that it may inline.
//!
//! The functions of one level do not look at one another, so threads can share them out in any way.
//! A cycle is cut at its calls of large functions, which would not be inlined, and then wherever a
//! depth-first search closes it. The components are Kosaraju's. Linear.

use seldag_base::{BitSet, IndexVec, Lists};
use seldag_ir::Global;

use super::summary::{Knowledge, SMALL};

/// A function that costs more than this is seldom inlined, unless it has one caller.
const LARGE: u32 = 3 * SMALL;

/// Adds to `order` the functions that `root` reaches and that are not `seen`, in postorder.
fn search(
    root: Global,
    edges: &Lists<Global, Global>,
    seen: &mut BitSet<Global>,
    order: &mut Vec<Global>,
) {
    if !seen.insert(root) {
        return;
    }
    let mut stack = vec![(root, edges[root].iter())];
    while let Some((function, remaining)) = stack.last_mut() {
        match remaining.next() {
            Some(&next) if seen.insert(next) => stack.push((next, edges[next].iter())),
            Some(_) => {}
            None => {
                order.push(*function);
                stack.pop();
            }
        }
    }
}

fn postorder(functions: &[Global], edges: &Lists<Global, Global>) -> Vec<Global> {
    let mut seen = BitSet::default();
    let mut order = Vec::new();
    for &root in functions {
        search(root, edges, &mut seen, &mut order);
    }
    order
}

/// A member that stands for the strongly connected component of each function.
fn components(
    count: usize,
    functions: &[Global],
    edges: &[(Global, Global)],
) -> IndexVec<Global, Option<Global>> {
    let callers = Lists::group_by(count, edges, |&(caller, callee)| (callee, caller));
    let mut components = IndexVec::filled(None, count);
    let mut seen = BitSet::default();
    let mut members = Vec::new();
    for root in postorder(functions, &Lists::group(count, edges)).into_iter().rev() {
        search(root, &callers, &mut seen, &mut members);
        for member in members.drain(..) {
            components[member] = Some(root);
        }
    }
    components
}

/// `edges` leads from each of `functions` to those that it names. It also notes which are
/// recursive.
pub(super) fn levels(
    functions: &[Global],
    mut edges: Vec<(Global, Global)>,
    knowledge: &mut Knowledge,
) -> Vec<Vec<Global>> {
    let count = knowledge.functions.len();
    let components = components(count, functions, &edges);
    for &(caller, callee) in &edges {
        knowledge.functions[caller].is_recursive |= components[caller] == components[callee];
    }
    edges.retain(|&(caller, callee)| {
        let facts = &knowledge.functions[callee];
        components[caller] != components[callee] || facts.cost <= LARGE || facts.mentions == 1
    });
    let callees = Lists::group(count, &edges);
    let mut heights: IndexVec<Global, Option<usize>> = IndexVec::filled(None, count);
    let mut levels = Vec::new();
    for function in postorder(functions, &callees) {
        let below = callees[function].iter().filter_map(|&callee| heights[callee]).max();
        let height = below.map_or(0, |height| height + 1);
        heights[function] = Some(height);
        if height == levels.len() {
            levels.push(Vec::new());
        }
        levels[height].push(function);
    }
    levels
}
