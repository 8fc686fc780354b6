//! The natural loops of a graph and how they nest. Near linear: each block is claimed once, by its
//! innermost loop.
//!
//! A cycle with several entries is not a loop here.

use std::cmp::Reverse;

use crate::dominators::Dominators;
use crate::graph::FlowGraph;
use crate::index::{Index, IndexVec};

crate::index! {
    /// A natural loop. An inner loop has a lower index than the loops around it.
    pub struct Loop = "loop";
}

#[derive(Clone, Debug)]
struct LoopData<B> {
    header: B,
    parent: Option<Loop>,
    depth: u32,
}

/// The loop forest of a function.
#[derive(Clone, Debug)]
pub struct Loops<B: Index> {
    loops: IndexVec<Loop, LoopData<B>>,
    innermost: IndexVec<B, Option<Loop>>,
}

impl<B: Index> Loops<B> {
    pub(crate) fn none(blocks: usize) -> Self {
        Self { loops: IndexVec::new(), innermost: IndexVec::filled(None, blocks) }
    }

    pub(crate) fn new(cfg: &FlowGraph<B>, dominators: &Dominators<B>) -> Self {
        let mut forest = Self::none(cfg.block_count());
        let mut pending = Vec::new();
        let mut back_edges = cfg.backward_edges().to_vec();
        back_edges.retain(|&(latch, header)| dominators.dominates(header, latch));
        // In postorder, the header of an inner loop comes before those of the loops around it.
        back_edges.sort_unstable_by_key(|&(_, header)| Reverse(cfg.position(header)));
        for edges in back_edges.chunk_by(|first, second| first.1 == second.1) {
            pending.extend(edges.iter().map(|&(latch, _)| latch));
            forest.claim_blocks(cfg, edges[0].1, &mut pending);
        }
        for each in forest.loops.indices().rev() {
            let outer_depth = forest.parent(each).map_or(0, |parent| forest.loops[parent].depth);
            forest.loops[each].depth = outer_depth + 1;
        }
        forest
    }

    /// Walks backwards from the latches in `pending` to `header`, adopting the loops on the way.
    fn claim_blocks(&mut self, cfg: &FlowGraph<B>, header: B, pending: &mut Vec<B>) {
        let new = self.loops.push(LoopData { header, parent: None, depth: 0 });
        self.innermost[header] = Some(new);
        while let Some(block) = pending.pop() {
            match self.enclosing(block).last() {
                None => {
                    self.innermost[block] = Some(new);
                    pending.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != new => {
                    self.loops[inner].parent = Some(new);
                    pending.extend(cfg.predecessors(self.header(inner)));
                }
                Some(_) => {}
            }
        }
    }

    /// Every loop, inner ones first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + ExactSizeIterator + use<B> {
        self.loops.indices()
    }

    /// The block through which control enters a loop.
    pub fn header(&self, of: Loop) -> B {
        self.loops[of].header
    }

    /// The loop just around one.
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    /// The smallest loop that holds `block`.
    pub fn innermost(&self, block: B) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loops around `block`, from the inside out.
    pub fn enclosing(&self, block: B) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.innermost[block], |&inner| self.parent(inner))
    }

    /// How many loops are around `block`.
    pub fn depth(&self, block: B) -> u32 {
        self.innermost[block].map_or(0, |inner| self.loops[inner].depth)
    }

    /// Whether `block` is in `outer`, or in a loop inside it.
    pub fn contains(&self, outer: Loop, block: B) -> bool {
        self.enclosing(block).find(|&around| around >= outer) == Some(outer)
    }

    /// Whether `block` is the header of a loop.
    pub fn is_header(&self, block: B) -> bool {
        self.innermost[block].is_some_and(|inner| self.header(inner) == block)
    }
}
