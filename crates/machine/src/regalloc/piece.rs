//! The unit of assignment: a part of a web that stays in one register.

use std::ops::Range;

use super::program::{Lane, Point};
use super::webs::{Reference, Segment, Segments, Web, Webs};
use crate::ir::registers::{PhysicalRegister, RegisterClass, RegisterFile};

/// Added to a piece's length, so that the weights of short pieces depend on their references and
/// not on chance.
const LENGTH_BIAS: f32 = 50.0;
/// The weight of each lane of a piece that cannot be split.
const UNSPILLABLE: f32 = 1e30;

seldag_base::index! {
    /// A row of [`Assignment::pieces`](super::assign::Assignment::pieces).
    pub struct PieceId = "piece";
}

/// How a piece came to be, which decides how it is split next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Any shape, after this many splits.
    Region(u8),
    /// From one reference to another in the same block.
    Local,
    /// Around one instruction.
    Minimal,
}

/// A part of a web that stays in one register. It starts with a step or a definition.
pub struct Piece {
    pub web: Web,
    pub lanes: [Segments; 2],
    pub stage: Stage,
    /// The web's class, or that of its halves if only one lane is here.
    pub class: RegisterClass,
    pub register: Option<PhysicalRegister>,
    /// The total frequency of its references.
    pub cost: f32,
    pub length: u32,
    /// A physical register is at the other end of one of its transfers.
    pub is_hinted: bool,
    pub has_transfers: bool,
    /// For each lane, whether it is live across a call.
    pub crosses_call: [bool; 2],
    pub evictions: u8,
}

impl Piece {
    /// The spill weight: how often it is referred to, for its length.
    pub fn weight(&self) -> f32 {
        match self.stage {
            Stage::Minimal => {
                UNSPILLABLE * self.lanes.iter().filter(|lane| !lane.is_empty()).count() as f32
            }
            _ => self.cost / (self.length as f32 + LENGTH_BIAS),
        }
    }

    /// From its first point to its last.
    pub fn hull(&self) -> Range<Point> {
        let hull = |lane: &[Segment]| Some(lane.first()?.start..lane.last()?.end);
        match (hull(&self.lanes[0]), hull(&self.lanes[1])) {
            (Some(low), Some(high)) => low.start.min(high.start)..low.end.max(high.end),
            (low, high) => low.or(high).unwrap_or(0..0),
        }
    }

    /// Each segment with the half that it belongs to.
    pub fn segments(&self) -> impl Iterator<Item = (usize, &Segment)> {
        let mut low = self.lanes[0].iter();
        let mut high = self.lanes[1].iter();
        std::iter::from_fn(move || {
            low.next().map(|segment| (0, segment)).or_else(|| Some((1, high.next()?)))
        })
    }

    /// Shows `visit` each reference with the half that it belongs to.
    pub fn for_each_reference(&self, webs: &Webs, mut visit: impl FnMut(usize, &Reference)) {
        if self.stage == Stage::Region(0) {
            for half in 0..2 {
                for reference in webs.references[Lane::of(self.web, half)].iter() {
                    visit(half, reference);
                }
            }
            return;
        }
        for (half, segment) in self.segments() {
            for at in webs.references_in(Lane::of(self.web, half), segment.points()).iter() {
                visit(half, at);
            }
        }
    }
}

/// The part of a piece's `register` that holds the lane `half`.
pub fn part(registers: &RegisterFile, register: PhysicalRegister, half: usize) -> PhysicalRegister {
    registers[register].halves.map_or(register, |halves| halves[half])
}
