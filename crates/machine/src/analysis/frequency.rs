//! How often each block runs for one run of the entry, estimated from the probabilities of edges.
//!
//! Loops are solved from the inside out. One unit of flow leaves the header; what comes back gives
//! the trip count, and the loop then acts as one block with weighted exits. Each edge is visited
//! once for each loop that it leaves. A cycle with several entries counts as running once. The
//! method is that of Wu and Larus, "Static Branch Frequency and Program Profile Analysis", 1994.

use std::ops::Range;

use seldag_base::{BitSet, Cfg, IndexVec, Lists, Loop};

use crate::ir::function::{Edge, Function};
use crate::ir::ids::Block;

/// The trip count of a loop that seems never to end.
const MAX_TRIPS: f32 = 1024.0;
/// Frequencies stay in this range, so that sums of them are finite and none is zero.
const LOWEST: f32 = 1e-12;
const HIGHEST: f32 = 1e18;

/// How often each block runs for each run of the function.
#[derive(Clone, Debug)]
pub struct Frequencies(IndexVec<Block, f32>);

#[derive(Clone, Default)]
struct Summary {
    trips: f32,
    /// The flow into the header, for one trip of the loop around.
    entries: f32,
    /// Its part of the list of all exits.
    exits: Range<usize>,
}

impl Frequencies {
    /// Estimates them from the probabilities of the edges.
    pub fn new(function: &Function, cfg: &Cfg<Block>) -> Self {
        let loops = cfg.loops();
        // The function's body is the last summary.
        let row = |around: Option<Loop>| around.map_or(loops.iter().len(), Loop::index);
        // A header stands for its whole loop in the loop around that.
        let mut levels = IndexVec::filled(None, function.blocks.len());
        for &block in cfg.reverse_postorder() {
            levels[block] = loops.innermost(block);
        }
        for around in loops.iter() {
            levels[loops.header(around)] = loops.parent(around);
        }
        let mut summaries = vec![Summary::default(); row(None) + 1];
        let members = Lists::group_by(summaries.len(), cfg.reverse_postorder(), |&block| {
            (Loop::new(row(levels[block])), block)
        });

        let mut flow = IndexVec::filled(0.0f32, function.blocks.len());
        flow[function.entry()] = 1.0;
        let mut all_exits = Vec::new();
        let mut exits = Vec::new();
        for around in loops.iter().map(Some).chain([None]) {
            let header = around.map(|around| loops.header(around));
            let mut returning = 0.0;
            for &block in header.iter().chain(&members[Loop::new(row(around))]) {
                let amount = if Some(block) == header { 1.0 } else { flow[block] };
                let edges = match loops.innermost(block) {
                    Some(inner) if Some(inner) != around => {
                        summaries[inner.index()].entries = amount;
                        &all_exits[summaries[inner.index()].exits.clone()]
                    }
                    _ => &function.blocks[block].successors[..],
                };
                for edge in edges {
                    let probability = amount * edge.probability;
                    match edge.to {
                        to if Some(to) == header => returning += probability,
                        to if levels[to] == around => flow[to] += probability,
                        to => exits.push(Edge { to, probability }),
                    }
                }
            }
            let summary = &mut summaries[row(around)];
            summary.trips = 1.0 / f32::max(1.0 - returning, 1.0 / MAX_TRIPS);
            summary.exits = append_normalized(&mut all_exits, &mut exits);
            exits.clear();
        }

        let mut scales = vec![1.0; summaries.len()];
        for around in loops.iter().rev() {
            let summary = &summaries[around.index()];
            scales[around.index()] =
                (scales[row(loops.parent(around))] * summary.entries * summary.trips)
                    .clamp(LOWEST, HIGHEST);
            flow[loops.header(around)] = 1.0;
        }
        let frequency =
            |(block, flow): (Block, &f32)| (flow * scales[row(loops.innermost(block))]).max(LOWEST);
        Self(flow.enumerate().map(frequency).collect())
    }

    /// Each block's predecessors, rising, with the frequencies of the edges from them.
    pub fn incoming(&self, function: &Function) -> Lists<Block, (Block, f32)> {
        let mut edges = Vec::new();
        let mut blocks = BitSet::new(function.blocks.len());
        for &block in function.layout.iter() {
            blocks.insert(block);
        }
        for from in function.blocks.indices().filter(|&block| blocks.contains(block)) {
            for edge in &function.blocks[from].successors {
                edges.push((edge.to, (from, self[from] * edge.probability)));
            }
        }
        Lists::group(function.blocks.len(), &edges)
    }
}

/// Appends `exits` to `all`, with each target once and probabilities that sum to one. Returns where
/// they went.
fn append_normalized(all: &mut Vec<Edge>, exits: &mut [Edge]) -> Range<usize> {
    let total = exits.iter().map(|exit| exit.probability).sum::<f32>().max(f32::MIN_POSITIVE);
    let start = all.len();
    exits.sort_by_key(|exit| exit.to);
    for same in exits.chunk_by(|first, second| first.to == second.to) {
        let probability = same.iter().map(|exit| exit.probability / total).sum();
        all.push(Edge { probability, ..same[0] });
    }
    start..all.len()
}

impl std::ops::Index<Block> for Frequencies {
    type Output = f32;

    fn index(&self, block: Block) -> &f32 {
        &self.0[block]
    }
}
