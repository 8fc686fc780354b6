//! How to copy, spill and branch.

use seldag_base::Align;
use seldag_machine::{
    Block, FrameHeader, FrameLayout, FrameNeeds, Function, Instruction, InstructionData,
    MachineTarget, Operand, PhysicalRegister, Position, RegisterClass, Slot,
};

use crate::isa::memory::Memory;
use crate::isa::registers::{self, GENERAL, RSP, XMM};
use crate::isa::subtarget::Subtarget;
use crate::isa::table::op::*;
use crate::passes::frame;

pub struct Machine {
    pub subtarget: Subtarget,
}

impl MachineTarget for Machine {
    fn copy(&self, to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
        let opcode = match (registers::class(to), registers::class(from)) {
            (GENERAL, GENERAL) => MOV64_RR,
            (GENERAL, _) => MOVQ_RX,
            (_, GENERAL) => MOVQ_XR,
            (XMM, _) | (_, XMM) => MOVAPS_XX,
            _ => MOVAPS_YY,
        };
        InstructionData::new(opcode, &[to.into()], &[from.into()])
    }

    fn store(
        &self,
        from: Operand,
        class: RegisterClass,
        slot: Slot,
        offset: i64,
    ) -> InstructionData {
        let opcode = match class {
            GENERAL => MOV64_MR,
            XMM => MOVUPS_MX,
            _ => MOVUPS_MY,
        };
        let [base, displacement, index, mode] = Memory::at(Operand::Slot(slot), offset).operands();
        InstructionData::new(opcode, &[], &[base, displacement, index, mode, from])
    }

    fn load(&self, to: Operand, class: RegisterClass, slot: Slot, offset: i64) -> InstructionData {
        let opcode = match class {
            GENERAL => MOV64_RM,
            XMM => MOVUPS_XM,
            _ => MOVUPS_YM,
        };
        InstructionData::new(opcode, &[to], &Memory::at(Operand::Slot(slot), offset).operands())
    }

    fn jump(&self, to: Block) -> InstructionData {
        InstructionData::new(JMP, &[], &[Operand::Block(to)])
    }

    fn invert(&self, _: &InstructionData) -> Option<InstructionData> {
        None
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        RSP
    }

    fn stack_alignment(&self) -> Align {
        Align::of(16)
    }

    fn frame_limit(&self) -> u64 {
        i32::MAX as u64
    }

    fn frame_header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader {
        frame::header(function, needs)
    }

    fn insert_prologue(&self, function: &mut Function, position: Position, layout: &FrameLayout) {
        frame::insert_prologue(function, position, layout);
    }

    fn insert_epilogue(&self, function: &mut Function, exit: Instruction, layout: &FrameLayout) {
        frame::insert_epilogue(function, exit, layout);
    }
}
