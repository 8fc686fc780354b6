//! A partial description of `vl` and `vtype`. It says either what instructions need or what is
//! known to hold, and leaves out what does not matter or is not known.

use seldag_machine::{InstructionData, Operand};

use crate::isa::vector::mode::{MAX_RATIO, Mode};
use crate::isa::vector::operands::{self, LENGTH};
use crate::isa::vector::shape::Shape;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Setting {
    /// The count that `vsetvli` was given, or its result. It comes with a ratio.
    pub length: Option<Operand>,
    /// Any length but zero will do.
    needs_lane: bool,
    width: Option<u8>,
    ratio: Option<u8>,
    /// Keeping lanes also serves an instruction that does not ask for it.
    keeps_tail: bool,
    keeps_inactive: bool,
}

/// What two optional demands ask together, unless they differ.
fn both<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<Option<T>> {
    match (first, second) {
        (Some(first), Some(second)) if first != second => None,
        (first, second) => Some(first.or(second)),
    }
}

fn is_never_zero(length: Operand) -> bool {
    length.immediate().is_some_and(|number| number != 0)
}

impl Setting {
    /// What an instruction of this shape needs.
    pub fn of(data: &InstructionData, shape: Shape) -> Self {
        let mode = operands::mode(data);
        let length = data.uses()[LENGTH];
        let mut setting = Self {
            width: shape.reads_width().then_some(mode.width),
            keeps_tail: mode.keeps_tail,
            keeps_inactive: mode.keeps_inactive,
            ..Self::default()
        };
        // These two ignore LMUL.
        match shape {
            Shape::FromLane => {}
            Shape::ToLane if is_never_zero(length) => setting.needs_lane = true,
            _ => setting = setting.with_length(length, mode.ratio),
        }
        setting
    }

    pub fn with_length(self, length: Operand, ratio: u8) -> Self {
        Self { length: Some(length), ratio: Some(ratio), ..self }
    }

    /// The least that serves both demands, if anything does.
    pub fn with(self, other: Self) -> Option<Self> {
        let joint = Self {
            length: both(self.length, other.length)?,
            needs_lane: self.needs_lane || other.needs_lane,
            width: both(self.width, other.width)?,
            ratio: both(self.ratio, other.ratio)?,
            keeps_tail: self.keeps_tail || other.keeps_tail,
            keeps_inactive: self.keeps_inactive || other.keeps_inactive,
        };
        let has_group = joint
            .width
            .zip(joint.ratio)
            .is_none_or(|(width, ratio)| Mode::grouping(width, ratio) <= 3);
        (has_group && (!joint.needs_lane || joint.length.is_none_or(is_never_zero)))
            .then_some(joint)
    }

    /// What is known where paths with these two states join.
    pub fn meet(self, other: Self) -> Self {
        let ratio = self.ratio.filter(|_| self.ratio == other.ratio);
        Self {
            length: self.length.filter(|_| self.length == other.length && ratio.is_some()),
            needs_lane: false,
            width: self.width.filter(|_| self.width == other.width),
            ratio,
            keeps_tail: self.keeps_tail && other.keeps_tail,
            keeps_inactive: self.keeps_inactive && other.keeps_inactive,
        }
    }

    /// Whether this state serves `demand`.
    pub fn serves(self, demand: Self) -> bool {
        self.with(demand).is_some_and(|joint| Self { needs_lane: false, ..joint } == self)
            && (!demand.needs_lane || self.length.is_some())
    }

    /// The state that a `vsetvli` should set for this demand. Where that is free, it keeps the
    /// length of the state `before`.
    pub fn completed(self, before: Self) -> Self {
        let kept = Self { length: before.length, ratio: before.ratio, ..Self::default() };
        let demand = self.with(kept).filter(|_| before.length.is_some()).unwrap_or(self);
        let ratio = demand.ratio.unwrap_or(MAX_RATIO);
        let fits = |&width: &u8| Mode::grouping(width, ratio) <= 3;
        Self {
            length: demand.length.or(Some(Operand::Immediate(1))),
            needs_lane: false,
            width: demand.width.or(before.width.filter(fits)).or(Some(0)),
            ratio: Some(ratio),
            ..demand
        }
    }

    /// Whether a `vsetvli` from this state to `next` may leave the length alone.
    pub fn keeps_length(self, next: Self) -> bool {
        (self.length, self.ratio) == (next.length, next.ratio)
    }

    /// The mode of a state that is complete.
    pub fn mode(self) -> Mode {
        let (width, ratio) = self.width.zip(self.ratio).expect("it is complete");
        Mode {
            keeps_tail: self.keeps_tail,
            keeps_inactive: self.keeps_inactive,
            ..Mode::new(width, ratio)
        }
    }
}
