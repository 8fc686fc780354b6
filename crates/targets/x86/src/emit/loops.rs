//! Chooses the blocks to align: the first in the layout of each innermost loop that is not rare.
//!
//! A processor fetches and caches code in aligned pieces, so an aligned loop spans the fewest. A
//! function without a backward branch costs one pass over its edges.

use seldag_base::{BitSet, IndexVec};
use seldag_machine::{Block, Function, Goal};

pub fn aligned_blocks(function: &Function) -> BitSet<Block> {
    let mut aligned = BitSet::default();
    if function.goal != Goal::Speed || !branches_backwards(function) {
        return aligned;
    }
    let cfg = function.cfg();
    let loops = cfg.loops();
    let mut is_done = BitSet::default();
    for outer in loops.iter().filter_map(|inner| loops.parent(inner)) {
        is_done.insert(outer);
    }
    for &block in &function.layout {
        if let Some(innermost) = loops.innermost(block)
            && !is_done.contains(innermost)
        {
            is_done.insert(innermost);
            if !function.blocks[loops.header(innermost)].is_rare {
                aligned.insert(block);
            }
        }
    }
    aligned
}

fn branches_backwards(function: &Function) -> bool {
    let mut is_passed = IndexVec::filled(false, function.blocks.len());
    for &block in &function.layout {
        is_passed[block] = true;
        if function.successors(block).any(|successor| is_passed[successor]) {
            return true;
        }
    }
    false
}
