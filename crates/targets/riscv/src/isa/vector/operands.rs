//! The operands of a vector instruction in machine code:
//!
//! ```text
//! results = OPCODE mode, length, mask, sources, olds
//! ```
//!
//! The *olds* are what the destination holds beforehand: the lanes to keep, a sum to add to, or
//! what a store writes. There are none if that does not matter. A segment access has an old and a
//! result for each field, and a load that may stop early has its length as a further result.

use std::ops::Range;

use seldag_machine::{InstructionData, Operand};

use crate::isa::vector::mode::Mode;
use crate::isa::vector::table::VectorRow;

/// Positions among the uses.
pub const MODE: usize = 0;
pub const LENGTH: usize = 1;
pub const MASK: usize = 2;
pub const SOURCES: usize = 3;

/// As a length: as many lanes as fit (VLMAX).
pub const ALL_LANES: i64 = -1;
/// In the place of a mask that is not wanted.
pub const NO_MASK: Operand = Operand::Immediate(0);

pub fn mode(data: &InstructionData) -> Mode {
    Mode::unpack(data.uses()[MODE].immediate().expect("a mode is an immediate"))
}

pub fn sources(row: &VectorRow) -> Range<usize> {
    SOURCES..SOURCES + row.shape.sources().len()
}

pub fn olds(row: &VectorRow, data: &InstructionData) -> Range<usize> {
    sources(row).end..data.uses().len()
}
