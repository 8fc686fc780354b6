//! A snapshot of the edges of a control-flow graph, and their reverse postorder. Building it is
//! linear in the edges.

use crate::bit_set::BitSet;
use crate::index::{Index, IndexVec};
use crate::lists::Lists;

/// The edges between the blocks that the entry reaches, and an order to visit those blocks in.
#[derive(Clone, Debug)]
pub struct FlowGraph<B: Index> {
    successors: Lists<B, B>,
    predecessors: Lists<B, B>,
    order: Vec<B>,
    positions: IndexVec<B, u32>,
    has_cycle: bool,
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
        let order = reverse_postorder(blocks, entry, &successors);
        let mut positions = IndexVec::filled(Self::UNREACHABLE, blocks);
        for (position, &block) in order.iter().enumerate() {
            positions[block] = position as u32;
        }

        let mut reversed_edges = Vec::with_capacity(successors.all().len());
        let mut has_cycle = false;
        for (from, &position) in positions.enumerate() {
            if position == Self::UNREACHABLE {
                continue;
            }
            for &to in &successors[from] {
                reversed_edges.push((to, from));
                has_cycle |= positions[to] <= position;
            }
        }
        let predecessors = Lists::group(blocks, &reversed_edges);
        Self { successors, predecessors, order, positions, has_cycle }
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
        self.has_cycle
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: B) -> bool {
        self.positions[block] != Self::UNREACHABLE
    }
}

fn reverse_postorder<B: Index>(blocks: usize, entry: B, successors: &Lists<B, B>) -> Vec<B> {
    let mut order = Vec::with_capacity(blocks);
    let mut seen = BitSet::new(blocks);
    let mut stack = Vec::with_capacity(blocks);
    stack.push((entry, successors[entry].iter()));
    seen.insert(entry);
    while let Some((block, remaining)) = stack.last_mut() {
        // The first successor is visited last, so that it comes first once the order is reversed.
        let Some(&next) = remaining.next_back() else {
            order.push(*block);
            stack.pop();
            continue;
        };
        if seen.insert(next) {
            stack.push((next, successors[next].iter()));
        }
    }
    order.reverse();
    order
}
