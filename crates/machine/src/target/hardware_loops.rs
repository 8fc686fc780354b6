//! The hooks of a target that can count the trips of a loop in hardware.

use crate::analysis::def_use::Definitions;
use crate::ir::description::Opcode;
use crate::ir::function::Function;
use crate::ir::ids::Block;
use crate::ir::instruction::{InstructionData, Operand};

/// A conditional branch on whether a counter has reached zero, after one was subtracted from it.
#[derive(Clone, Copy, Debug)]
pub struct Countdown {
    /// The counter before the subtraction.
    pub before: Operand,
    /// The counter after it, which the branch tests.
    pub after: Operand,
    /// Whether the branch is taken at zero, or else at every other value.
    pub is_taken_at_zero: bool,
}

/// Zero-overhead loops. They enable the pass `hardware-loops`, and, with
/// [`Scheduling`](crate::Scheduling), the pass `pipeline`.
pub trait HardwareLoops {
    /// The countdown that `branch` tests, if it tests one.
    fn as_countdown(
        &self,
        function: &Function,
        definitions: &Definitions,
        branch: &InstructionData,
    ) -> Option<Countdown>;

    /// The instruction that sets up the hardware loop that has `level` others inside it, and the
    /// branch that closes it. Both name `start`. The last operand of the first is `count`, or the
    /// number that its `definition` gives it.
    fn hardware_loop(
        &self,
        level: u32,
        start: Block,
        count: Operand,
        definition: Option<&InstructionData>,
    ) -> Option<[InstructionData; 2]>;

    /// Whether `opcode` is a branch that closes a hardware loop.
    fn is_loop_end(&self, opcode: Opcode) -> bool;

    /// Ends `block` with a branch to `to` that is taken if `count` is one, and returns `count - 1`.
    /// Software pipelining peels a trip off a loop with it.
    fn branch_on_last_trip(
        &self,
        function: &mut Function,
        block: Block,
        count: Operand,
        to: Block,
    ) -> Operand;
}
