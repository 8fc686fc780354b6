//! A snapshot of the edges of a control-flow graph, and their reverse postorder. Building it is
//! linear in the edges.

use smallvec::SmallVec;

use crate::index::{Index, IndexVec};
use crate::lists::Lists;

/// The edges between the blocks that the entry reaches, and an order to visit those blocks in.
#[derive(Clone, Debug)]
pub struct FlowGraph<B: Index> {
    successors: Lists<B, B>,
    predecessors: Lists<B, B>,
    order: Vec<B>,
    positions: IndexVec<B, u32>,
    backward_edges: Vec<(B, B)>,
}

impl<B: Index> FlowGraph<B> {
    const UNREACHABLE: u32 = u32::MAX;

    /// Walks a graph of `blocks` blocks from `entry`. Parallel edges stay parallel.
    pub(crate) fn new<Edges: IntoIterator<Item = B>>(
        blocks: usize,
        entry: B,
        successors_of: impl Fn(B) -> Edges,
    ) -> Self {
        let successors = Lists::from_fn(blocks, successors_of);
        let mut positions = IndexVec::filled(Self::UNREACHABLE, blocks);
        let order = Self::search(entry, &successors, &mut positions);

        let mut reversed_edges = Vec::with_capacity(successors.all().len());
        let mut backward_edges = Vec::new();
        for (from, &position) in positions.enumerate() {
            if position == Self::UNREACHABLE {
                continue;
            }
            for &to in &successors[from] {
                reversed_edges.push((to, from));
                if positions[to] <= position {
                    backward_edges.push((from, to));
                }
            }
        }
        let predecessors = Lists::group(blocks, &reversed_edges);
        Self { successors, predecessors, order, positions, backward_edges }
    }

    /// Gives the reverse postorder, and each reachable block its position in that.
    fn search(entry: B, successors: &Lists<B, B>, positions: &mut IndexVec<B, u32>) -> Vec<B> {
        const SEEN: u32 = 0;
        let mut order = Vec::with_capacity(positions.len());
        let mut stack = SmallVec::<[_; 32]>::new();
        stack.push((entry, successors[entry].iter()));
        positions[entry] = SEEN;
        while let Some((block, remaining)) = stack.last_mut() {
            // The first successor is visited last, so that it comes first once the order is
            // reversed.
            let Some(&next) = remaining.next_back() else {
                order.push(*block);
                stack.pop();
                continue;
            };
            if positions[next] == Self::UNREACHABLE {
                positions[next] = SEEN;
                stack.push((next, successors[next].iter()));
            }
        }
        order.reverse();
        for (position, &block) in order.iter().enumerate() {
            positions[block] = position as u32;
        }
        order
    }

    /// Whether `successors_of` gives each block the successors that it has here.
    pub(crate) fn has_edges<Edges: ExactSizeIterator<Item = B>>(
        &self,
        successors_of: impl Fn(B) -> Edges,
    ) -> bool {
        self.successors.equals_fn(successors_of)
    }

    /// How many blocks there are, reachable or not.
    pub fn block_count(&self) -> usize {
        self.positions.len()
    }

    /// Where control may go from `block`.
    pub fn successors(&self, block: B) -> &[B] {
        &self.successors[block]
    }

    /// The reachable predecessors.
    pub fn predecessors(&self, block: B) -> &[B] {
        &self.predecessors[block]
    }

    /// The reachable blocks, each after its dominators. A block's first successor tends to follow
    /// it.
    pub fn reverse_postorder(&self) -> &[B] {
        &self.order
    }

    /// Where a reachable `block` stands in the reverse postorder.
    pub fn position(&self, block: B) -> usize {
        self.positions[block] as usize
    }

    /// Whether some edge leads backwards.
    pub fn has_cycle(&self) -> bool {
        !self.backward_edges.is_empty()
    }

    /// The edges that do, each from its source to its target.
    pub(crate) fn backward_edges(&self) -> &[(B, B)] {
        &self.backward_edges
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: B) -> bool {
        self.positions[block] != Self::UNREACHABLE
    }
}
