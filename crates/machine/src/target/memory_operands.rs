//! The hooks of a target whose arithmetic can read and write memory.

use crate::ir::function::Function;
use crate::ir::instruction::InstructionData;

/// Instructions with an operand in memory. They enable the passes `fold-loads` and `fold-reloads`.
///
/// The passes see to it that the access may move, and that nothing else needs the loaded value. The
/// new instruction inherits what is known about the memory. Registers may be virtual or physical.
pub trait MemoryOperands {
    /// One instruction that acts as `user`, but reads its use at `position` from where `load` does.
    /// `load` is any instruction that loads and has one result.
    fn with_load(
        &self,
        function: &Function,
        load: &InstructionData,
        user: &InstructionData,
        position: usize,
    ) -> Option<InstructionData>;

    /// One instruction that acts as all three. `operation` reads the result of `load` at
    /// `position`, and `store` reads the result of `operation`.
    fn as_update(
        &self,
        function: &Function,
        load: &InstructionData,
        operation: &InstructionData,
        position: usize,
        store: &InstructionData,
    ) -> Option<InstructionData>;
}
