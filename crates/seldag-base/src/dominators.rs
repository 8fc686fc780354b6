//! Which blocks every path to a block must pass.
//!
//! The tree comes from Cooper, Harvey and Kennedy's iteration, which takes two passes over a reducible graph.
//! Preorder intervals then answer each query in constant time.

use crate::{Cfg, Index, IndexVec};

/// The dominator tree of the reachable blocks.
#[derive(Clone, Debug)]
pub struct Dominators<B: Index> {
    parents: IndexVec<B, Option<B>>,
    /// A block's preorder number, and how many blocks its subtree has.
    subtrees: IndexVec<B, (u32, u32)>,
}

impl<B: Index> Dominators<B> {
    pub(crate) fn new(cfg: &Cfg<B>) -> Self {
        let order = cfg.reverse_postorder();
        let parent_positions = parent_positions(cfg);
        let mut parents = IndexVec::filled(None, cfg.block_count());
        let mut subtrees = IndexVec::filled((0, 0), cfg.block_count());
        for (position, &block) in order.iter().enumerate().rev() {
            subtrees[block].1 += 1;
            if position > 0 {
                let parent = order[parent_positions[position]];
                parents[block] = Some(parent);
                subtrees[parent].1 += subtrees[block].1;
            }
        }
        let mut next_numbers = vec![1; order.len()];
        for (position, &block) in order.iter().enumerate().skip(1) {
            let next = &mut next_numbers[parent_positions[position]];
            subtrees[block].0 = *next;
            *next += subtrees[block].1;
            next_numbers[position] = subtrees[block].0 + 1;
        }
        Self { parents, subtrees }
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    pub fn parent(&self, block: B) -> Option<B> {
        self.parents[block]
    }

    /// Whether every path to the reachable block `below` passes `above`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: B, below: B) -> bool {
        let (first, size) = self.subtrees[above];
        self.subtrees[below].0.wrapping_sub(first) < size
    }

    /// The nearest block that dominates two reachable ones.
    pub fn common(&self, first: B, second: B) -> B {
        let mut ancestors = std::iter::successors(Some(first), |&block| self.parent(block));
        ancestors.find(|&block| self.dominates(block, second)).expect("the entry dominates every reachable block")
    }

    /// A reachable block's number in a preorder walk of the tree.
    pub fn preorder_number(&self, block: B) -> usize {
        self.subtrees[block].0 as usize
    }
}

/// Each block's immediate dominator, both named by position in reverse postorder.
fn parent_positions<B: Index>(cfg: &Cfg<B>) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let order = cfg.reverse_postorder();
    let mut parents = vec![UNKNOWN; order.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (position, &block) in order.iter().enumerate().skip(1) {
            // Late predecessors first: the meeting point then only climbs, even when a long chain all joins here.
            let predecessors = cfg.predecessors(block).iter().rev().map(|&predecessor| cfg.position(predecessor));
            let parent = predecessors.filter(|&at| parents[at] != UNKNOWN).reduce(|mut left, mut right| {
                while left != right {
                    if left > right { left = parents[left] } else { right = parents[right] }
                }
                left
            });
            let parent = parent.expect("a predecessor comes earlier in reverse postorder");
            changed |= std::mem::replace(&mut parents[position], parent) != parent;
        }
    }
    parents
}
