//! Hexagon's answers to the shared machine passes.

use seldag_base::Align;
use seldag_machine::{
    Block, FrameHeader, FrameLayout, FrameNeeds, Function, Instruction, InstructionData, MachineTarget, Opcode,
    Operand, PhysicalRegister, Place, Position, RegisterClass, Slot, Units,
};

use crate::registers::{self, CONTROL, CONTROL_PAIR, PAIR, PREDICATE, WORD};
use crate::{Features, Subtarget, frame, op, table};

/// The machine-level hooks of one subtarget.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub subtarget: Subtarget,
}

/// The predicate that a conditional jump tests, and the value for which it jumps.
fn condition(branch: &InstructionData) -> Option<(Operand, bool)> {
    matches!(branch.opcode, op::J2_jumpt | op::J2_jumpf).then(|| (branch.operands[0], branch.opcode == op::J2_jumpt))
}

impl MachineTarget for Machine {
    fn copy(&self, to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
        let opcode = match (registers::info(to).class, registers::info(from).class) {
            (WORD, WORD) => op::A2_tfr,
            (PAIR, PAIR) => op::A2_tfrp,
            (PREDICATE, PREDICATE) => return InstructionData::new(op::C2_or, &[to.into()], &[from.into(); 2]),
            (WORD, PREDICATE) => op::C2_tfrpr,
            (PREDICATE, WORD) => op::C2_tfrrp,
            (WORD, CONTROL) => op::A2_tfrcrr,
            (CONTROL, WORD) => op::A2_tfrrcr,
            (PAIR, CONTROL_PAIR) => op::A4_tfrcpp,
            _ => panic!("no instruction copies {} to {}", registers::info(from).name, registers::info(to).name),
        };
        InstructionData::new(opcode, &[to.into()], &[from.into()])
    }

    fn pair(&self, to: PhysicalRegister, low: PhysicalRegister, high: PhysicalRegister) -> Option<InstructionData> {
        Some(InstructionData::new(op::A2_combinew, &[to.into()], &[high.into(), low.into()]))
    }

    fn store(&self, from: Operand, class: RegisterClass, slot: Slot, offset: i64) -> InstructionData {
        let opcode = if class == PAIR { op::S2_storerd_io } else { op::S2_storeri_io };
        InstructionData::new(opcode, &[], &[Operand::Slot(slot), Operand::Immediate(offset), from])
    }

    fn load(&self, to: Operand, class: RegisterClass, slot: Slot, offset: i64) -> InstructionData {
        let opcode = if class == PAIR { op::L2_loadrd_io } else { op::L2_loadri_io };
        InstructionData::new(opcode, &[to], &[Operand::Slot(slot), Operand::Immediate(offset)])
    }

    fn reserved_registers(&self, function: &Function) -> Units {
        let asked =
            if self.subtarget.has(Features::RESERVED_R19) { registers::units(registers::R19) } else { Units::NONE };
        asked | frame::reserved_registers(function)
    }

    fn jump(&self, to: Block) -> InstructionData {
        InstructionData::new(op::J2_jump, &[], &[Operand::Block(to)])
    }

    fn invert(&self, branch: &InstructionData) -> Option<InstructionData> {
        Some(InstructionData { opcode: table::opposite(branch.opcode)?, ..branch.clone() })
    }

    fn ends_hardware_loop(&self, opcode: Opcode) -> bool {
        matches!(opcode, op::ENDLOOP0 | op::ENDLOOP1)
    }

    fn conditional_return(&self, branch: &InstructionData, exit: &InstructionData) -> Option<InstructionData> {
        let (predicate, sense) = condition(branch)?;
        let mut folded = InstructionData { opcode: table::predicated(exit.opcode, sense)?, ..exit.clone() };
        folded.operands.insert(exit.definition_count.into(), predicate);
        matches!(exit.opcode, op::PS_jmpret | op::L4_return).then_some(folded)
    }

    fn stack_alignment(&self) -> Align {
        frame::STACK_ALIGNMENT
    }

    fn frame_limit(&self) -> u64 {
        u32::MAX.into()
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

    fn address_slot(
        &self,
        function: &mut Function,
        instruction: Instruction,
        operand: usize,
        place: Place,
        layout: &FrameLayout,
    ) {
        frame::address_slot(function, instruction, operand, place, layout);
    }
}
