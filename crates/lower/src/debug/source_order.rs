//! Numbers the instructions of a function as the input has them, before any pass changes the IR.
//!
//! Debug records stand between those instructions, so a number tells which records have taken
//! effect. Blocks are numbered in preorder of the dominator tree, which makes all that a block
//! dominates one range. Linear.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seldag_base::{Cfg, IndexVec, WideInt};
use seldag_ir::{Block, Body, DebugValue, Kind, Value};

use crate::translate::watch::{merging_phis, named_values};

/// The number of an instruction of the input.
pub(super) type Point = u32;

/// The source is at one of the points from `first` to `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub first: Point,
    pub last: Point,
}

impl Span {
    pub fn at(point: Point) -> Self {
        Self { first: point, last: point }
    }

    /// The least span that has both.
    pub fn hull(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

/// A phi of the input.
pub(super) struct SourcePhi {
    /// As a record would name it.
    pub value: DebugValue,
    /// By the blocks that they come from. One that no record can name is unknown.
    pub inputs: FxHashMap<Block, DebugValue>,
}

/// The order of a function's instructions in the input.
pub(super) struct SourceOrder {
    pub(super) cfg: Arc<Cfg<Block>>,
    /// The points of each block.
    pub(super) extents: IndexVec<Block, Range<Point>>,
    /// The end of the points that each block dominates.
    pub(super) reaches: IndexVec<Block, Point>,
    /// The first instruction after the `alloca`s that open the function.
    pub(super) start: Point,
    /// The [`merging_phis`] of each block.
    pub(super) phis: FxHashMap<Block, Vec<SourcePhi>>,
    points: IndexVec<Value, Option<Point>>,
    blocks: Vec<Block>,
}

impl SourceOrder {
    /// Gives nothing for a function without debug records.
    pub fn new(body: &Body) -> Option<Self> {
        if body.debug_records().is_empty() {
            return None;
        }
        let cfg = body.cfg();
        let dominators = cfg.dominators();
        let mut preorder = cfg.reverse_postorder().to_vec();
        preorder.sort_by_key(|&block| dominators.preorder_number(block));
        let mut points = IndexVec::filled(None, body.value_count());
        let mut extents = IndexVec::filled(0..0, body.block_count());
        let mut blocks = Vec::new();
        for &block in &preorder {
            let first = blocks.len() as Point;
            for &instruction in body.instructions(block) {
                points[instruction] = Some(blocks.len() as Point);
                // No record stands among the phis, so they share the point that follows them.
                if body.kind(instruction) != Kind::Phi {
                    blocks.push(block);
                }
            }
            extents[block] = first..blocks.len() as Point;
        }
        let mut reaches: IndexVec<Block, Point> = extents.iter().map(|extent| extent.end).collect();
        for &block in preorder.iter().rev() {
            if let Some(parent) = dominators.parent(block) {
                reaches[parent] = reaches[parent].max(reaches[block]);
            }
        }
        let is_alloca = |&&value: &&Value| matches!(body.kind(value), Kind::Alloca { .. });
        let start = body.instructions(Body::ENTRY).iter().take_while(is_alloca).count() as Point;
        let phis = source_phis(body);
        Some(Self { cfg, extents, reaches, start, phis, points, blocks })
    }

    /// Nothing for an instruction that a pass has added, or that control cannot reach.
    pub(super) fn point(&self, instruction: Value) -> Option<Point> {
        self.points.get(instruction).copied().flatten()
    }

    /// All the code that does anything.
    pub(super) fn anywhere(&self) -> Span {
        Span { first: self.start, last: Point::MAX }
    }

    pub(super) fn block_at(&self, point: Point) -> Block {
        self.blocks[point as usize]
    }

    /// Whether the block of `above` dominates that of `below`.
    pub(super) fn dominates(&self, above: Point, below: Point) -> bool {
        let block = self.block_at(above);
        (self.extents[block].start..self.reaches[block]).contains(&below)
    }

    /// Where the source is at each instruction of `body`, as the passes have left it.
    pub(super) fn spans(&self, body: &Body) -> IndexVec<Value, Span> {
        let mut spans = IndexVec::filled(self.anywhere(), body.value_count());
        let cfg = body.cfg();
        for &block in cfg.reverse_postorder() {
            let instructions = body.instructions(block);
            // What was added goes with the next instruction of the input.
            let mut span = match instructions.iter().rev().find_map(|&value| self.point(value)) {
                Some(last) => Span { first: last, last: last + 1 },
                None => self.span_of_new_block(body, &cfg, block, &spans),
            };
            for &instruction in instructions.iter().rev() {
                span = self.point(instruction).map_or(span, Span::at);
                spans[instruction] = span;
            }
        }
        spans
    }

    /// A block on an edge is where its predecessor ends. Any other may hold a copy of whatever its
    /// dominator dominates, as an unrolled loop does.
    fn span_of_new_block(
        &self,
        body: &Body,
        cfg: &Cfg<Block>,
        block: Block,
        spans: &IndexVec<Value, Span>,
    ) -> Span {
        let Some(parent) = cfg.dominators().parent(block) else { return self.anywhere() };
        let before = spans[body.terminator(parent)];
        if cfg.predecessors(block).len() == 1 {
            return before;
        }
        before.hull(Span::at(self.reaches[self.block_at(before.first)] - 1))
    }
}

fn source_phis(body: &Body) -> FxHashMap<Block, Vec<SourcePhi>> {
    let as_operand = |value: Value| match body.as_i64(value).zip(body.ty(value).int_bits()) {
        Some((number, bits)) => DebugValue::Bits(WideInt::from_i64(bits, number)),
        None if body.is_constant(value) => DebugValue::Unknown,
        None => DebugValue::Local(value),
    };
    let mut phis = FxHashMap::<Block, Vec<SourcePhi>>::default();
    for (block, phi) in merging_phis(body, &named_values(body)) {
        let inputs = body.incoming(phi).map(|(from, value)| (from, as_operand(value))).collect();
        phis.entry(block).or_default().push(SourcePhi { value: DebugValue::Local(phi), inputs });
    }
    phis
}
