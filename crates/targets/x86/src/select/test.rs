//! A compare and the question that is asked of its flags, as the operands of one
//! pseudo-instruction.
//!
//! ```text
//! BRANCH_IF CMP32_RI, 12, %x, 5, block     stands for     cmpl $5, %x
//!                                                         jl block
//! ```
//!
//! So the flags are never live between two instructions, until `split-flags` makes the real ones.

use seldag_machine::{InstructionData, Opcode, Operand};
use smallvec::SmallVec;

use crate::isa::condition::ConditionCode;
use crate::isa::table::op::*;

/// What the flags must say. Equality of floats takes two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Code(ConditionCode),
    /// The zero flag is set, and the parity flag is not.
    OrderedEqual,
    UnorderedOrUnequal,
}

impl Outcome {
    pub fn of(operand: Operand) -> Self {
        match operand.immediate() {
            Some(16) => Self::OrderedEqual,
            Some(17) => Self::UnorderedOrUnequal,
            _ => Self::Code(ConditionCode::of(operand)),
        }
    }

    pub fn inverse(self) -> Self {
        match self {
            Self::Code(code) => Self::Code(code.inverse()),
            Self::OrderedEqual => Self::UnorderedOrUnequal,
            Self::UnorderedOrUnequal => Self::OrderedEqual,
        }
    }
}

impl From<Outcome> for Operand {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Code(code) => code.into(),
            Outcome::OrderedEqual => Self::Immediate(16),
            Outcome::UnorderedOrUnequal => Self::Immediate(17),
        }
    }
}

/// An instruction that only writes the flags, and what those must say.
#[derive(Clone, Debug)]
pub struct Test {
    pub opcode: Opcode,
    pub outcome: Outcome,
    pub operands: SmallVec<[Operand; 5]>,
}

impl Test {
    pub fn new(opcode: Opcode, code: ConditionCode, operands: [Operand; 2]) -> Self {
        Self { opcode, outcome: Outcome::Code(code), operands: SmallVec::from_slice(&operands) }
    }

    /// The test within `data`, if that is a pseudo-instruction with one.
    pub fn of(data: &InstructionData) -> Option<Self> {
        let uses = data.uses();
        let operands = SmallVec::from_slice(&uses[Self::place_in(data)?]);
        Some(Self { opcode: uses[0].opcode(), outcome: Outcome::of(uses[1]), operands })
    }

    /// Which uses of `data` are the operands of its test.
    pub fn place_in(data: &InstructionData) -> Option<std::ops::Range<usize>> {
        let count = data.uses().len();
        match data.opcode {
            BRANCH_IF | BRANCH_IF_LOADED => Some(2..count - 1),
            SET_IF | SET_IF_LOADED => Some(2..count),
            MOVE32_IF | MOVE64_IF | MOVE32_IF_LOADED | MOVE64_IF_LOADED => Some(4..count),
            SELECT_XMM | SELECT_YMM => Some(4..count),
            _ => None,
        }
    }

    pub fn inverse(self) -> Self {
        Self { outcome: self.outcome.inverse(), ..self }
    }

    /// The uses of a pseudo-instruction that has `before` and `after` around the test's operands.
    pub fn uses(&self, before: &[Operand], after: &[Operand]) -> SmallVec<[Operand; 8]> {
        let mut uses = SmallVec::from_slice(&[self.opcode.into(), self.outcome.into()]);
        for part in [before, &self.operands, after] {
            uses.extend_from_slice(part);
        }
        uses
    }

    pub fn branch(&self, to: seldag_machine::Block) -> InstructionData {
        InstructionData::new(BRANCH_IF, &[], &self.uses(&[], &[Operand::Block(to)]))
    }
}
