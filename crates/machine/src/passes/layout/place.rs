//! Orders blocks so that the hottest edges fall through.
//!
//! Edges join chains of blocks end to end, heaviest first. An edge that would otherwise need a jump
//! of its own counts for more, so a loop that tests at its top is rotated to test at its bottom.
//! Chains then keep the order of the graph, with the cold ones last. The cost is that of sorting
//! the edges.

use seldag_base::{Cfg, IndexVec};

use crate::analysis::frequency::Frequencies;
use crate::ir::function::Function;
use crate::ir::ids::Block;
use crate::target::hooks::MachineTarget;

/// How much more it saves to drop a jump than to turn a taken branch into one that is not.
const JUMP_WEIGHT: f32 = 3.0;
/// A chain is cold if none of its blocks runs this often for each run of the function.
const COLD: f32 = 1.0 / 1024.0;

pub fn order(
    function: &Function,
    target: &dyn MachineTarget,
    cfg: &Cfg<Block>,
    frequencies: &Frequencies,
) -> Vec<Block> {
    let mut edges = Vec::with_capacity(2 * function.layout.len());
    for &from in cfg.reverse_postorder() {
        let branch = function.two_way_branch(from).map(|[branch, _]| &function[branch]);
        let fixed = branch
            .filter(|branch| target.ends_hardware_loop(branch.opcode))
            .and_then(|branch| branch.target());
        for edge in function.blocks[from]
            .successors
            .iter()
            .filter(|_| !function.ends_in_indirect_branch(from))
        {
            let frequency = frequencies[from] * edge.probability;
            match branch {
                None => edges.push((frequency * JUMP_WEIGHT, from, edge.to)),
                // A branch that closes a loop is best left to be taken.
                Some(_)
                    if cfg.position(edge.to) <= cfg.position(from) || fixed == Some(edge.to) => {}
                Some(_) => edges.push((frequency, from, edge.to)),
            }
        }
    }
    edges.sort_by(|first, second| second.0.total_cmp(&first.0));

    let mut next: IndexVec<Block, Option<Block>> = IndexVec::filled(None, function.blocks.len());
    let mut is_head = IndexVec::filled(true, function.blocks.len());
    // For the first or last block of a chain, the one at its other end.
    let mut other_end: IndexVec<Block, Block> = function.blocks.indices().collect();
    for (_, from, to) in edges {
        if next[from].is_none() && is_head[to] && other_end[from] != to {
            let (first, last) = (other_end[from], other_end[to]);
            (next[from], is_head[to], other_end[first], other_end[last]) =
                (Some(to), false, last, first);
        }
    }
    let chain = |head| std::iter::successors(Some(head), |&block| next[block]);
    let mut heads: Vec<Block> =
        cfg.reverse_postorder().iter().copied().filter(|&block| is_head[block]).collect();
    heads.sort_by_cached_key(|&head| {
        (
            chain(head).all(|block| frequencies[block] < COLD),
            chain(head).map(|block| cfg.position(block)).min(),
        )
    });
    heads.into_iter().flat_map(chain).collect()
}
