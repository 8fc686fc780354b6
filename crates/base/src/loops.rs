//! The natural loops of a graph and how they nest. Near linear: each block is claimed once, by its
//! innermost loop.
//!
//! A cycle with several entries is not a loop here.

use crate::{Cfg, Index, IndexVec};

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
    pub(crate) fn new(cfg: &Cfg<B>) -> Self {
        let mut forest =
            Self { loops: IndexVec::new(), innermost: IndexVec::filled(None, cfg.block_count()) };
        if !cfg.has_cycle() {
            return forest;
        }
        let (dominators, mut pending) = (cfg.dominators(), Vec::new());
        for &header in cfg.reverse_postorder().iter().rev() {
            pending.extend(
                cfg.predecessors(header)
                    .iter()
                    .filter(|&&latch| dominators.dominates(header, latch)),
            );
            if !pending.is_empty() {
                forest.claim_blocks(cfg, header, &mut pending);
            }
        }
        for each in forest.loops.indices().rev() {
            forest.loops[each].depth =
                1 + forest.parent(each).map_or(0, |parent| forest.loops[parent].depth);
        }
        forest
    }

    /// Walks backwards from the latches in `pending` to `header`, adopting the loops on the way.
    fn claim_blocks(&mut self, cfg: &Cfg<B>, header: B, pending: &mut Vec<B>) {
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
