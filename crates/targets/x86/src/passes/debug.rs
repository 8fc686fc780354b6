//! x86-64's registers and copies, as a debugger sees them.

use seldag_machine::{
    Debuggable, Function, Instruction, InstructionData, PhysicalRegister, RegisterMove, Units,
};
use smallvec::{SmallVec, smallvec};

use crate::isa::registers::{self, GENERAL, RAX, RSP, XMM};
use crate::isa::table::op::*;
use crate::passes::hooks::Machine;

impl Debuggable for Machine {
    /// A wider vector has no number here, since `vzeroupper` clears it without naming it.
    fn dwarf_number(&self, register: PhysicalRegister) -> Option<u16> {
        let is_readable = matches!(registers::class(register), GENERAL | XMM);
        is_readable.then(|| registers::dwarf_number(register).into())
    }

    fn register_moves(&self, data: &InstructionData) -> SmallVec<[RegisterMove; 2]> {
        let bytes = match data.opcode {
            MOVAPS_XX | MOVAPS_YY => 16,
            MOV64_RR | MOVQ_RX | MOVQ_XR => 8,
            MOV32_RR | MOVSXD64_RR => 4,
            MOVZXW32_RR | MOVSXW32_RR | MOVSXW64_RR => 2,
            MOVZXB32_RR | MOVSXB32_RR | MOVSXB64_RR => 1,
            CDQE => return smallvec![RegisterMove { to: RAX, from: RAX, bytes: 4 }],
            _ => return SmallVec::new(),
        };
        match data.operand_array().map(|operand| operand.physical_register()) {
            [Some(to), Some(from)] => smallvec![RegisterMove { to, from, bytes }],
            _ => SmallVec::new(),
        }
    }

    fn early_writes(&self, function: &Function, instruction: Instruction) -> Units {
        match function[instruction].opcode {
            PUSH64_R | POP64_R => registers::units(RSP),
            _ => Units::NONE,
        }
    }
}
