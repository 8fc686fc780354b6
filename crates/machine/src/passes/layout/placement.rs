//! Block placement: orders blocks so that the hottest edges fall through.
//!
//! ```text
//! test: if done goto exit           body: ...
//! body: ...                 =>      test: if !done goto body
//!       goto test                   exit:
//! exit:
//! ```
//!
//! Edges join chains of blocks end to end, heaviest first (Pettis and Hansen, "Profile Guided Code
//! Positioning", 1990). An edge that would otherwise need a jump of its own counts for more, so a
//! loop that tests at its top is rotated to test at its bottom. Chains then keep reverse postorder,
//! with the cold ones last. Where near branches are shorter, an arm that is not rare stays between
//! its branch and its join. The cost is that of sorting the edges.

use seldag_base::{BitSet, Cfg, IndexVec};

use crate::analysis::frequency::Frequencies;
use crate::ir::function::{Edge, Function, Goal};
use crate::ir::ids::Block;
use crate::target::hooks::MachineTarget;

/// How much more it saves to drop a jump than to turn a taken branch into one that is not.
const JUMP_WEIGHT: f32 = 3.0;
/// A chain is cold if none of its blocks runs this often for each run of the function.
const COLD: f32 = 1.0 / 1024.0;
/// A block is rare if it runs less often than this.
const RARE: f32 = 0.5;
/// The most blocks that a loop's last one moves over.
const MAX_ROTATED_BLOCKS: usize = 4;

/// An arm is common if it runs this often for each run of the other.
const COMMON_ARM: f32 = 0.25;

/// An edge that could fall through, and what that would save.
struct WeightedEdge {
    weight: f32,
    from: Block,
    to: Block,
}

/// Orders the blocks of allocated code.
pub fn place_blocks(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    let frequencies = Frequencies::new(function, &cfg);
    let mut edges = weigh_edges(function, target, &cfg, &frequencies);
    edges.sort_by(|first, second| second.weight.total_cmp(&first.weight));

    // Each block starts as a chain of its own.
    let mut next: IndexVec<Block, Option<Block>> = IndexVec::filled(None, function.blocks.len());
    let mut is_head = IndexVec::filled(true, function.blocks.len());
    // For the first or last block of a chain, the one at its other end.
    let mut other_end: IndexVec<Block, Block> = function.blocks.indices().collect();
    for WeightedEdge { from, to, .. } in edges {
        let joins_two_chains = next[from].is_none() && is_head[to] && other_end[from] != to;
        if joins_two_chains {
            let head = other_end[from];
            let tail = other_end[to];
            next[from] = Some(to);
            is_head[to] = false;
            other_end[head] = tail;
            other_end[tail] = head;
        }
    }

    let chain = |head| std::iter::successors(Some(head), |&block| next[block]);
    let mut heads = cfg.reverse_postorder().to_vec();
    heads.retain(|&block| is_head[block]);
    heads.sort_by_cached_key(|&head| {
        let is_cold = chain(head).all(|block| frequencies[block] < COLD);
        let earliest = chain(head).map(|block| cfg.position(block)).min();
        (is_cold, earliest)
    });
    function.layout = if target.has_long_encodings() {
        with_arms_inline(function, &cfg, &frequencies, &heads, &next)
    } else {
        heads.into_iter().flat_map(chain).collect()
    };
    for &block in &function.layout {
        function.blocks[block].is_rare = frequencies[block] < RARE;
    }
    if function.goal == Goal::Speed && target.limits_taken_branches() && cfg.has_cycle() {
        rotate_loops(function, &cfg, &frequencies);
    }
}

/// Puts the last block of a short loop before its header, if branches often skip to that block. A
/// trip that skips then takes one branch and not two, and any other takes one as before.
fn rotate_loops(function: &mut Function, cfg: &Cfg<Block>, frequencies: &Frequencies) {
    let loops = cfg.loops();
    for end in 2..function.layout.len() {
        let latch = function.layout[end];
        let Some(around) = loops.innermost(latch) else { continue };
        let header = loops.header(around);
        let mut earlier = end.saturating_sub(MAX_ROTATED_BLOCKS).max(1)..end - 1;
        let Some(start) = earlier.find(|&at| function.layout[at] == header) else { continue };
        let flow = |from: Block, to: Block| {
            let edge = function.blocks[from].successors.iter().find(|edge| edge.to == to);
            edge.map_or(0.0, |edge| frequencies[from] * edge.probability)
        };
        let skipping = frequencies[latch] - flow(function.layout[end - 1], latch);
        // Entering the loop and leaving it would each take a branch more.
        let entering = frequencies[header] - flow(latch, header);
        if function.two_way_branch(latch).is_some()
            && skipping > 2.0 * entering
            && skipping > COMMON_ARM * frequencies[header]
            && !function.blocks[header].is_rare
        {
            function.layout[start..=end].rotate_right(1);
        }
    }
}

/// The blocks of the chains that start at `heads`. Where one arm falls into a join, the chains of
/// the other common arms go in between, and not to the end of the function.
fn with_arms_inline(
    function: &Function,
    cfg: &Cfg<Block>,
    frequencies: &Frequencies,
    heads: &[Block],
    next: &IndexVec<Block, Option<Block>>,
) -> Vec<Block> {
    // For the last block of each chain, the first.
    let mut starts = IndexVec::filled(None, function.blocks.len());
    for &head in heads {
        let tail = std::iter::successors(Some(head), |&block| next[block]).last().unwrap_or(head);
        starts[tail] = Some(head);
    }
    let mut layout = Vec::new();
    let mut is_placed = BitSet::new(function.blocks.len());
    let mut pending: Vec<Block> = heads.iter().rev().copied().collect();
    while let Some(block) = pending.pop() {
        if !is_placed.insert(block) {
            continue;
        }
        layout.push(block);
        let Some(join) = next[block] else { continue };
        pending.push(join);
        if function.only_jump(block).is_none() {
            continue;
        }
        let first_arm = pending.len();
        for &tail in cfg.predecessors(join) {
            if let Some(head) = starts[tail]
                && cfg.position(tail) < cfg.position(join)
                && frequencies[tail] >= COMMON_ARM * frequencies[block]
                && cfg.predecessors(head).iter().any(|&from| is_placed.contains(from))
            {
                pending.push(head);
            }
        }
        // The commonest comes last, and so falls into the join.
        pending[first_arm..]
            .sort_by(|&first, &second| frequencies[second].total_cmp(&frequencies[first]));
    }
    layout
}

fn weigh_edges(
    function: &Function,
    target: &dyn MachineTarget,
    cfg: &Cfg<Block>,
    frequencies: &Frequencies,
) -> Vec<WeightedEdge> {
    let mut edges = Vec::new();
    for &from in cfg.reverse_postorder() {
        if function.ends_in_indirect_branch(from) {
            continue;
        }
        let branch = function.two_way_branch(from).map(|[branch, _]| &function[branch]);
        for &Edge { to, probability } in &function.blocks[from].successors {
            let frequency = frequencies[from] * probability;
            let Some(branch) = branch else {
                edges.push(WeightedEdge { weight: frequency * JUMP_WEIGHT, from, to });
                continue;
            };
            // A conditional branch that closes a loop is best left to be taken.
            let closes_loop = cfg.position(to) <= cfg.position(from)
                || (branch.target() == Some(to) && target.ends_hardware_loop(branch.opcode));
            if !closes_loop {
                edges.push(WeightedEdge { weight: frequency, from, to });
            }
        }
    }
    edges
}
