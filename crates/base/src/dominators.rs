//! Which blocks every path to a block must pass.
//!
//! In a reducible graph, as nearly all are, a block's immediate dominator is the nearest common
//! one of its forward predecessors, so one pass in reverse postorder finds the tree. Any other
//! graph, or one where those searches grow long, gets the simple algorithm of Lengauer and Tarjan
//! (1979), which takes `n log n`. Preorder intervals then answer each query in constant time.

use crate::graph::FlowGraph;
use crate::index::{Index, IndexVec};

/// How many steps up the tree the one pass may take for each block.
const STEPS_PER_BLOCK: usize = 16;

/// The preorder numbers of a block and of all that it dominates.
#[derive(Clone, Copy, Debug, Default)]
struct Subtree {
    first: u32,
    size: u32,
}

/// The dominator tree of the reachable blocks.
#[derive(Clone, Debug)]
pub struct Dominators<B: Index> {
    parents: IndexVec<B, Option<B>>,
    subtrees: IndexVec<B, Subtree>,
}

impl<B: Index> Dominators<B> {
    pub(crate) fn new(cfg: &FlowGraph<B>) -> Self {
        if let Some(parents) = forward_dominators(cfg) {
            let tree = Self::from_parents(cfg, parents);
            // An edge to a dominator opens no new path, so leaving it out has changed nothing.
            if cfg.backward_edges().iter().all(|&(from, to)| tree.dominates(to, from)) {
                return tree;
            }
        }
        Self::from_parents(cfg, lengauer_tarjan(cfg))
    }

    fn from_parents(cfg: &FlowGraph<B>, parents: IndexVec<B, Option<B>>) -> Self {
        let order = cfg.reverse_postorder();
        let mut subtrees = IndexVec::filled(Subtree::default(), cfg.block_count());
        for &block in order.iter().rev() {
            subtrees[block].size += 1;
            if let Some(parent) = parents[block] {
                subtrees[parent].size += subtrees[block].size;
            }
        }
        // For each block, the number that its next child gets.
        let mut next_numbers = vec![1; order.len()];
        for (position, &block) in order.iter().enumerate() {
            let Some(parent) = parents[block] else { continue };
            let next = &mut next_numbers[cfg.position(parent)];
            subtrees[block].first = *next;
            *next += subtrees[block].size;
            next_numbers[position] = subtrees[block].first + 1;
        }
        Self { parents, subtrees }
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    pub fn parent(&self, block: B) -> Option<B> {
        self.parents[block]
    }

    /// Whether every path to the reachable block `below` passes `above`. A block dominates itself.
    pub fn dominates(&self, above: B, below: B) -> bool {
        let Subtree { first, size } = self.subtrees[above];
        self.subtrees[below].first.wrapping_sub(first) < size
    }

    /// The nearest block that dominates two reachable ones.
    pub fn common(&self, first: B, second: B) -> B {
        let mut ancestors = std::iter::successors(Some(first), |&block| self.parent(block));
        ancestors
            .find(|&block| self.dominates(block, second))
            .expect("the entry dominates every reachable block")
    }

    /// A reachable block's number in a preorder walk of the tree.
    pub fn preorder_number(&self, block: B) -> usize {
        self.subtrees[block].first as usize
    }
}

/// The immediate dominators in the graph without its backward edges, unless they take too long.
fn forward_dominators<B: Index>(cfg: &FlowGraph<B>) -> Option<IndexVec<B, Option<B>>> {
    let mut parents = IndexVec::filled(None, cfg.block_count());
    let mut budget = STEPS_PER_BLOCK * cfg.block_count();
    for (position, &block) in cfg.reverse_postorder().iter().enumerate() {
        let mut common: Option<B> = None;
        for &predecessor in cfg.predecessors(block).iter().rev() {
            if cfg.position(predecessor) >= position {
                continue;
            }
            let mut one = predecessor;
            let mut other = common.unwrap_or(predecessor);
            while one != other {
                if cfg.position(one) < cfg.position(other) {
                    std::mem::swap(&mut one, &mut other);
                }
                one = parents[one].expect("only the entry has no dominator, and it comes first");
                budget = budget.checked_sub(1)?;
            }
            common = Some(one);
        }
        parents[block] = common;
    }
    Some(parents)
}

/// A reachable block's number in the preorder of a depth-first search.
type Number = u32;

struct Vertex<B> {
    block: B,
    /// In the tree of the search.
    parent: Number,
    semidominator: Number,
    /// Its ancestor in the forest of the finished vertices, which paths are compressed in.
    ancestor: Number,
    /// The vertex with the least semidominator on the path up to that ancestor.
    best: Number,
    /// The list of those that it semidominates, and its own link in such a list.
    bucket: Option<Number>,
    next_in_bucket: Option<Number>,
    dominator: Number,
}

struct Vertices<B> {
    all: Vec<Vertex<B>>,
    /// The vertices from this one on are finished, and so belong to the forest.
    finished: Number,
    path: Vec<Number>,
}

impl<B> std::ops::Index<Number> for Vertices<B> {
    type Output = Vertex<B>;

    fn index(&self, number: Number) -> &Vertex<B> {
        &self.all[number as usize]
    }
}

impl<B> std::ops::IndexMut<Number> for Vertices<B> {
    fn index_mut(&mut self, number: Number) -> &mut Vertex<B> {
        &mut self.all[number as usize]
    }
}

fn lengauer_tarjan<B: Index>(cfg: &FlowGraph<B>) -> IndexVec<B, Option<B>> {
    let (all, numbers) = search(cfg);
    let count = all.len() as Number;
    let mut vertices = Vertices { all, finished: count, path: Vec::new() };
    for current in (1..count).rev() {
        let Vertex { block, parent, .. } = vertices[current];
        let mut semidominator = parent;
        for &predecessor in cfg.predecessors(block) {
            let best = vertices.evaluate(numbers[predecessor]);
            semidominator = semidominator.min(vertices[best].semidominator);
        }
        vertices[current].semidominator = semidominator;
        vertices.finished = current;
        // Most blocks are dominated by their parent, which is plain at once.
        if semidominator != parent {
            vertices[current].next_in_bucket = vertices[semidominator].bucket.replace(current);
        }
        let mut next = vertices[parent].bucket.take();
        while let Some(waiting) = next {
            let best = vertices.evaluate(waiting);
            // If `best` has an earlier semidominator, `waiting` has the same dominator as `best`.
            // That is not known yet, so the last loop looks it up.
            vertices[waiting].dominator =
                if vertices[best].semidominator < parent { best } else { parent };
            next = vertices[waiting].next_in_bucket;
        }
    }
    let mut dominators = IndexVec::filled(None, cfg.block_count());
    for current in 1..count {
        let Vertex { block, semidominator, dominator, .. } = vertices[current];
        if dominator != semidominator {
            vertices[current].dominator = vertices[dominator].dominator;
        }
        dominators[block] = Some(vertices[vertices[current].dominator].block);
    }
    dominators
}

/// The vertices, and the number of each reachable block.
fn search<B: Index>(cfg: &FlowGraph<B>) -> (Vec<Vertex<B>>, IndexVec<B, Number>) {
    const UNSEEN: Number = Number::MAX;
    let mut vertices = Vec::with_capacity(cfg.reverse_postorder().len());
    let mut numbers = IndexVec::filled(UNSEEN, cfg.block_count());
    let mut pending = Vec::with_capacity(cfg.block_count());
    pending.push((cfg.reverse_postorder()[0], 0));
    while let Some((block, parent)) = pending.pop() {
        if numbers[block] != UNSEEN {
            continue;
        }
        let own = vertices.len() as Number;
        numbers[block] = own;
        vertices.push(Vertex {
            block,
            parent,
            semidominator: own,
            ancestor: parent,
            best: own,
            bucket: None,
            next_in_bucket: None,
            dominator: parent,
        });
        for &successor in cfg.successors(block) {
            pending.push((successor, own));
        }
    }
    (vertices, numbers)
}

impl<B> Vertices<B> {
    /// The vertex with the least semidominator from `start` up to the root of its tree in the
    /// forest, the root left out.
    fn evaluate(&mut self, start: Number) -> Number {
        if start < self.finished {
            return start;
        }
        let mut current = start;
        while self[current].ancestor >= self.finished {
            self.path.push(current);
            current = self[current].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let Vertex { best, ancestor, .. } = self[self[below].ancestor];
            if self[best].semidominator < self[self[below].best].semidominator {
                self[below].best = best;
            }
            self[below].ancestor = ancestor;
        }
        self[start].best
    }
}
