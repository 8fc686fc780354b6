//! RISC-V's registers and copies, as a debugger sees them.

use seldag_machine::{
    Debuggable, Function, Instruction, InstructionData, Operand, PhysicalRegister, Properties,
    RegisterMove, Units,
};
use smallvec::SmallVec;

use crate::isa::registers::{self, T1, T2, units};
use crate::isa::table::{self, op::*};
use crate::passes::hooks::Machine;

/// No function with fewer instructions spans the megabyte that a `jal` reaches, even if each
/// expands to eight words.
const FAR_INSTRUCTIONS: usize = 1 << 15;
/// A jump that `jal` cannot make goes through one of `t1` to `t6` that is dead.
const FAR_JUMP_SCRATCH: Units = units(T1).union(units(T2)).union(Units::range(28, 4));

impl Debuggable for Machine {
    fn dwarf_number(&self, register: PhysicalRegister) -> Option<u16> {
        // The place of a lane in a group depends on VLEN, so no variable is followed there.
        Some(registers::REGISTERS.get(usize::from(register.0))?.encoding.into())
    }

    fn register_moves(&self, data: &InstructionData) -> SmallVec<[RegisterMove; 2]> {
        let bytes = match (data.opcode, data.uses()) {
            (ADDI, [_, Operand::Immediate(0)]) | (CM_MVSA01 | CM_MVA01S, _) => 8,
            (FSGNJ_D, [first, second]) if first == second => 8,
            (FSGNJ_S, [first, second]) if first == second => 4,
            (FMV_X_D | FMV_D_X, _) => 8,
            (ADDIW | ZERO_EXTEND, [_, Operand::Immediate(0)]) | (FMV_X_W | FMV_W_X, _) => 4,
            (ANDI, [_, Operand::Immediate(0xff)]) => 1,
            _ => return SmallVec::new(),
        };
        let mut moves = SmallVec::new();
        for (to, from) in data.definitions().iter().zip(data.uses()) {
            if let Some((to, from)) = to.physical_register().zip(from.physical_register()) {
                moves.push(RegisterMove { to, from, bytes });
            }
        }
        moves
    }

    fn early_writes(&self, function: &Function, instruction: Instruction) -> Units {
        let data = &function[instruction];
        let may_be_far =
            function.instruction_count() >= FAR_INSTRUCTIONS || !function.assemblies.is_empty();
        // A load from a symbol forms the address in its own result.
        let is_several = table::row(data.opcode).is_none()
            || (data.opcode != LUI && matches!(data.uses(), [Operand::Address(_)]));
        match data.opcode {
            TAIL | RESTORE_BY_JUMP => units(T1),
            // A debugger is told what a call overwrites from its second byte on.
            _ if function.has(instruction, Properties::CALL) => Units::NONE,
            _ if function.has(instruction, Properties::BRANCH) && may_be_far => FAR_JUMP_SCRATCH,
            _ if is_several => function.units_written(instruction),
            _ => Units::NONE,
        }
    }
}
