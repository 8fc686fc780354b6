//! The hook of a target whose arithmetic overwrites one of its operands.

use crate::ir::instruction::InstructionData;

/// Instructions whose result is tied to an operand. They enable the pass `two-address`.
pub trait TwoAddress {
    /// An instruction with the same result as `data`, which overwrites the use at `position` and
    /// leaves the tied one intact. The caller marks the tie.
    fn commuted(&self, data: &InstructionData, position: usize) -> Option<InstructionData>;
}
