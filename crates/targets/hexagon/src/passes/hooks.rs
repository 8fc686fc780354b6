//! Hexagon's answers to the shared machine passes, and the lists of its own passes. Each optional
//! group of hooks is in a module of its own.

use seldag_base::Align;
use seldag_machine::{
    AccessMerging, Block, Debuggable, FrameHeader, FrameLayout, FrameNeeds, Function,
    HardwareLoops, Instruction, InstructionData, MachineTarget, Opcode, Operand, Pass,
    PhysicalRegister, Place, Position, Predication, RegisterClass, Scheduling, Slot, Transform,
    Units,
};

use crate::isa::registers::{
    self, CONTROL, CONTROL_PAIR, PAIR, PREDICATE, VECTOR, VECTOR_PAIR, VECTOR_PREDICATE, WORD,
};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::{op, table};
use crate::passes::{combines, extenders, frame, increments, prologue, vector_moves};

/// The machine-level hooks of one subtarget.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// The processor and its features.
    pub subtarget: Subtarget,
}

impl Machine {
    /// The load and the store that spill a register of `class`.
    fn accesses(&self, class: RegisterClass) -> [Opcode; 2] {
        match class {
            PAIR => [op::L2_loadrd_io, op::S2_storerd_io],
            VECTOR => vector_moves::accesses(self.subtarget.vector_bytes().unwrap_or_default()),
            VECTOR_PAIR => [op::PS_vload_pair, op::PS_vstore_pair],
            _ => [op::L2_loadri_io, op::S2_storeri_io],
        }
    }

    fn has_vectors(&self, function: &Function) -> bool {
        self.subtarget.has(Features::HVX) && vector_moves::has_vectors(function)
    }
}

/// The constants that this shares are then hoisted like any others.
const EARLY_PASSES: &[Pass<Transform>] =
    &[Pass::optimized("share-extenders", extenders::share_extenders)];
/// Two transfers make a `combine` only if they have been given the halves of a pair.
const LATE_PASSES: &[Pass<Transform>] =
    &[Pass::optimized("form-combines", combines::form_combines)];

impl MachineTarget for Machine {
    fn copy(&self, to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
        let opcode = match (registers::info(to).class, registers::info(from).class) {
            (WORD, WORD) => op::A2_tfr,
            (PAIR, PAIR) => op::A2_tfrp,
            // Predicates have no transfer, so a copy is `or(from, from)`.
            (PREDICATE, PREDICATE) => {
                return InstructionData::new(op::C2_or, &[to.into()], &[from.into(); 2]);
            }
            (VECTOR, VECTOR) => op::V6_vassign,
            (VECTOR_PAIR, VECTOR_PAIR) => op::V6_vassignp,
            (VECTOR_PREDICATE, VECTOR_PREDICATE) => {
                return InstructionData::new(op::V6_pred_or, &[to.into()], &[from.into(); 2]);
            }
            (VECTOR, VECTOR_PREDICATE) => op::PS_vcopy_from_mask,
            (VECTOR_PREDICATE, VECTOR) => op::PS_vcopy_to_mask,
            (WORD, PREDICATE) => op::C2_tfrpr,
            (PREDICATE, WORD) => op::C2_tfrrp,
            (WORD, CONTROL) => op::A2_tfrcrr,
            (CONTROL, WORD) => op::A2_tfrrcr,
            (PAIR, CONTROL_PAIR) => op::A4_tfrcpp,
            _ => panic!(
                "no instruction copies {} to {}",
                registers::info(from).name,
                registers::info(to).name
            ),
        };
        InstructionData::new(opcode, &[to.into()], &[from.into()])
    }

    fn pair(
        &self,
        to: PhysicalRegister,
        low: PhysicalRegister,
        high: PhysicalRegister,
    ) -> Option<InstructionData> {
        let opcode =
            if registers::info(to).class == PAIR { op::A2_combinew } else { op::V6_vcombine };
        Some(InstructionData::new(opcode, &[to.into()], &[high.into(), low.into()]))
    }

    fn store(
        &self,
        from: Operand,
        class: RegisterClass,
        slot: Slot,
        offset: i64,
    ) -> InstructionData {
        let [_, opcode] = self.accesses(class);
        InstructionData::new(opcode, &[], &[Operand::Slot(slot), Operand::Immediate(offset), from])
    }

    fn load(&self, to: Operand, class: RegisterClass, slot: Slot, offset: i64) -> InstructionData {
        let [opcode, _] = self.accesses(class);
        InstructionData::new(opcode, &[to], &[Operand::Slot(slot), Operand::Immediate(offset)])
    }

    fn reserved_registers(&self, function: &Function) -> Units {
        let by_feature = if self.subtarget.has(Features::RESERVED_R19) {
            registers::units(registers::R19)
        } else {
            Units::NONE
        };
        by_feature | frame::reserved_registers(function, self.has_vectors(function))
    }

    fn has_packets(&self) -> bool {
        true
    }

    fn jump(&self, to: Block) -> InstructionData {
        InstructionData::new(op::J2_jump, &[], &[Operand::Block(to)])
    }

    fn invert(&self, branch: &InstructionData) -> Option<InstructionData> {
        Some(InstructionData { opcode: table::opposite(branch.opcode)?, ..branch.clone() })
    }

    /// Whether it needs no extender.
    fn is_cheap(&self, data: &InstructionData) -> bool {
        data.uses().iter().enumerate().all(|(position, operand)| match *operand {
            Operand::Immediate(value) => table::fits(data.opcode, position, value),
            Operand::Address(_) => false,
            Operand::Register(_) | Operand::Block(_) | Operand::Slot(_) => true,
        })
    }

    fn predication(&self) -> Option<&dyn Predication> {
        Some(self)
    }

    fn hardware_loops(&self) -> Option<&dyn HardwareLoops> {
        Some(self)
    }

    fn access_merging(&self) -> Option<&dyn AccessMerging> {
        Some(self)
    }

    fn scheduling(&self) -> Option<&dyn Scheduling> {
        if self.subtarget.has(Features::PACKETS) { Some(self) } else { None }
    }

    fn debuggable(&self) -> Option<&dyn Debuggable> {
        Some(self)
    }

    fn early_passes(&self) -> &'static [Pass<Transform>] {
        EARLY_PASSES
    }

    fn late_passes(&self) -> &'static [Pass<Transform>] {
        LATE_PASSES
    }

    fn rebased(
        &self,
        access: &InstructionData,
        old: Operand,
        new: Operand,
        distance: i64,
    ) -> Option<InstructionData> {
        increments::rebased(access, old, new, distance)
    }

    fn as_increment(&self, data: &InstructionData) -> Option<(Operand, i64)> {
        increments::as_increment(data)
    }

    fn post_increment(
        &self,
        access: &InstructionData,
        base: Operand,
        step: i64,
        result: Operand,
    ) -> Option<InstructionData> {
        increments::post_increment(access, base, step, result)
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        registers::SP
    }

    fn stack_alignment(&self) -> Align {
        frame::STACK_ALIGNMENT
    }

    fn frame_limit(&self) -> u64 {
        u32::MAX.into()
    }

    fn expand_compound_moves(&self, function: &mut Function) {
        if self.has_vectors(function) {
            vector_moves::expand_moves(function);
        }
    }

    fn frame_header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader {
        frame::header(function, needs)
    }

    fn insert_prologue(&self, function: &mut Function, position: Position, layout: &FrameLayout) {
        prologue::insert_prologue(function, self, position, layout);
    }

    fn insert_epilogue(&self, function: &mut Function, exit: Instruction, layout: &FrameLayout) {
        prologue::insert_epilogue(function, exit, layout);
    }

    fn frame_address(
        &self,
        function: &Function,
        place: Place,
        layout: &FrameLayout,
    ) -> (PhysicalRegister, i64) {
        frame::address(function, layout, place)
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
