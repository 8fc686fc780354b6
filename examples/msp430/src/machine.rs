//! What the machine passes need to know: how to copy, spill and branch, and how to expand a
//! `SELECT`.

use seldag::target::Align;
use seldag::target::machine::Operand::Immediate;
use seldag::target::machine::{
    Block, FrameHeader, FrameLayout, FrameNeeds, Function, Instruction, InstructionData,
    MachineTarget, Opcode, Operand, PhysicalRegister, Place, Position, RegisterClass, Slot, Units,
};

use crate::instructions::*;
use crate::registers::{SP, WORD_ALIGN};
use crate::{Msp430, frame};

impl MachineTarget for Msp430 {
    fn copy(&self, to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
        InstructionData::new(MOV, &[to.into()], &[from.into()])
    }

    fn store(&self, from: Operand, _: RegisterClass, slot: Slot, offset: i64) -> InstructionData {
        InstructionData::new(STORE, &[], &[Operand::Slot(slot), Immediate(offset), from])
    }

    fn load(&self, to: Operand, _: RegisterClass, slot: Slot, offset: i64) -> InstructionData {
        InstructionData::new(LOAD, &[to], &[Operand::Slot(slot), Immediate(offset)])
    }

    fn jump(&self, to: Block) -> InstructionData {
        InstructionData::new(JMP, &[], &[Operand::Block(to)])
    }

    fn invert(&self, branch: &InstructionData) -> Option<InstructionData> {
        let &[first, second] =
            OPPOSITE_BRANCHES.iter().find(|pair| pair.contains(&branch.opcode))?;
        Some(InstructionData {
            opcode: if branch.opcode == first { second } else { first },
            ..branch.clone()
        })
    }

    /// ```text
    /// head:       branch left, right, tail
    /// otherwise:  jump tail
    /// tail:       result = PHI if_true, head, if_false, otherwise
    /// ```
    fn insert_custom(&self, function: &mut Function, select: Instruction) {
        let [result, if_true, if_false, left, right, branch] = function[select].operand_array();
        let [head, tail] = function.split_at(select);
        let otherwise = function.add_block();
        let branch =
            InstructionData::new(branch.opcode(), &[], &[left, right, Operand::Block(tail)]);
        function.end_with_branch(self, head, branch, otherwise);
        function.end_with_jump(self, otherwise, tail);
        let inputs = [if_true, Operand::Block(head), if_false, Operand::Block(otherwise)];
        function
            .insert(Position::Start(tail), InstructionData::new(Opcode::PHI, &[result], &inputs));
    }

    fn as_increment(&self, data: &InstructionData) -> Option<(Operand, i64)> {
        match (data.opcode, data.uses()) {
            (ADD, &[base, Immediate(step)]) => Some((base.untied(), step)),
            _ => None,
        }
    }

    /// A load can step its address by its own size.
    fn post_increment(
        &self,
        load: &InstructionData,
        base: Operand,
        step: i64,
        next: Operand,
    ) -> Option<InstructionData> {
        let opcode = match (load.opcode, step) {
            (LOAD_BYTE, 1) => LOAD_NEXT_BYTE,
            (LOAD, 2) => LOAD_NEXT,
            _ => return None,
        };
        let joined =
            InstructionData::new(opcode, &[load.definitions()[0], next], &[Operand::tied(base, 1)]);
        (load.uses() == [base, Immediate(0)]).then_some(InstructionData {
            access: load.access,
            origin: load.origin,
            ..joined
        })
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        SP
    }

    fn stack_alignment(&self) -> Align {
        WORD_ALIGN
    }

    fn frame_limit(&self) -> u64 {
        i16::MAX as u64
    }

    fn reserved_registers(&self, function: &Function) -> Units {
        frame::pointers(function)
    }

    fn frame_header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader {
        frame::header(function, needs)
    }

    fn insert_prologue(&self, function: &mut Function, position: Position, layout: &FrameLayout) {
        function.insert_all(position, frame::prologue(function, layout));
    }

    fn insert_epilogue(&self, function: &mut Function, exit: Instruction, layout: &FrameLayout) {
        function.insert_all(Position::Before(exit), frame::epilogue(layout));
    }

    fn frame_address(
        &self,
        function: &Function,
        place: Place,
        layout: &FrameLayout,
    ) -> (PhysicalRegister, i64) {
        frame::address(function, place, layout)
    }
}
