//! Hexagon's registers and copies, as a debugger sees them.

use seldag_machine::{
    Debuggable, Function, Instruction, InstructionData, Operand, PhysicalRegister, Properties,
    RegisterMove, Units,
};
use smallvec::SmallVec;

use crate::isa::op;
use crate::isa::registers::{self, LR, VECTOR, WORD};
use crate::passes::hooks::Machine;

/// The DWARF number of `v0`.
const FIRST_VECTOR: u16 = 99;
const WORD_BYTES: u32 = 4;

impl Debuggable for Machine {
    /// A predicate has no number here: it does not hold a `bool` as memory does, and the packetizer
    /// renames it.
    fn dwarf_number(&self, register: PhysicalRegister) -> Option<u16> {
        let info = registers::info(register);
        match info.class {
            WORD => Some(info.encoding.into()),
            VECTOR => Some(FIRST_VECTOR + u16::from(info.encoding)),
            _ => None,
        }
    }

    fn register_moves(&self, data: &InstructionData) -> SmallVec<[RegisterMove; 2]> {
        let vector_bytes = self.subtarget.vector_bytes().unwrap_or_default();
        let bytes = match data.opcode {
            op::A2_tfr | op::A2_tfrp | op::A2_sxtw => WORD_BYTES,
            op::A2_combinew | op::A4_combineri | op::A4_combineir => WORD_BYTES,
            op::A2_sxth | op::A2_zxth => 2,
            op::A2_sxtb | op::A2_zxtb => 1,
            op::V6_vassign | op::V6_vassignp | op::V6_vcombine => vector_bytes,
            _ => return SmallVec::new(),
        };
        // A `combine` names the high half first.
        let sources = data.uses().iter().rev().flat_map(halves);
        let mut moves = SmallVec::new();
        for pair in halves(&data.operands[0]).into_iter().zip(sources) {
            if let (Some(to), Some(from)) = pair {
                moves.push(RegisterMove { to, from, bytes });
            }
        }
        moves
    }

    /// A call writes the link register even if a branch in its packet is taken in its place.
    fn early_writes(&self, function: &Function, instruction: Instruction) -> Units {
        if function.has(instruction, Properties::CALL) { registers::units(LR) } else { Units::NONE }
    }
}

/// The low and the high half of a pair, or else the one register that `operand` is, if it is one.
fn halves(operand: &Operand) -> SmallVec<[Option<PhysicalRegister>; 2]> {
    let register = operand.physical_register();
    match register.and_then(|register| registers::info(register).halves) {
        Some(halves) => halves.map(Some).into(),
        None => SmallVec::from_slice(&[register]),
    }
}
