//! What it takes to follow variables through a target's finished code.

use smallvec::SmallVec;

use crate::ir::function::Function;
use crate::ir::ids::Instruction;
use crate::ir::instruction::InstructionData;
use crate::ir::registers::{PhysicalRegister, Units};

/// An instruction's copy of the low bytes of one register to another. Neither is a pair.
#[derive(Clone, Copy, Debug)]
pub struct RegisterMove {
    /// Where they go.
    pub to: PhysicalRegister,
    /// Where they come from.
    pub from: PhysicalRegister,
    /// How many there are. What the rest of `to` becomes does not matter.
    pub bytes: u32,
}

/// The hooks of a little-endian target on which a debugger can find variables in registers and
/// spill slots. Its emitter must report the code to a [`Marker`](crate::Marker).
pub trait Debuggable {
    /// The DWARF number of a register that is no pair, if a debugger can read a variable there. Of
    /// registers that overlap, the first with a number counts.
    fn dwarf_number(&self, register: PhysicalRegister) -> Option<u16>;

    /// The copies that an allocated instruction makes, of which there are two at most. One that is
    /// left out only costs a location.
    fn register_moves(&self, data: &InstructionData) -> SmallVec<[RegisterMove; 2]>;

    /// The registers that `instruction` may overwrite before its last machine instruction, or
    /// without naming them.
    fn early_writes(&self, _function: &Function, _instruction: Instruction) -> Units {
        Units::NONE
    }
}
