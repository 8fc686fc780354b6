//! How to copy, spill and branch.

use seldag_base::Align;
use seldag_machine::{
    Block, Debuggable, FrameHeader, FrameLayout, FrameNeeds, Function, Instruction,
    InstructionData, MachineTarget, MemoryOperands, Operand, Pass, PhysicalRegister, Place,
    Position, RegisterClass, Slot, Transform, TwoAddress, Units,
};

use crate::isa::memory::Memory;
use crate::isa::registers::{self, GENERAL, R11, RBP, RSP, X87, XMM};
use crate::isa::subtarget::Subtarget;
use crate::isa::table::op::*;
use crate::passes::{
    biased_moves, extensions, flags, frame, halves, inserters, operands, shared_results, shorten,
    vectors, x87_results,
};
use crate::select::test::Outcome;

/// They go before the shared passes, which then remove the copies that they leave.
const EARLY_PASSES: &[Pass<Transform>] = &[
    Pass::optimized("remove-zero-extensions", extensions::remove_extensions),
    Pass::optimized("share-results", shared_results::share_results),
    Pass::optimized("split-loads", halves::split_loads),
    Pass::for_speed("branch-biased-moves", biased_moves::branch_on_biased_moves),
];

/// The flags are live only from `split-flags` on, when no code moves any more.
const LATE_PASSES: &[Pass<Transform>] = &[
    Pass::required("finish-vectors", vectors::finish_vectors),
    Pass::required("split-flags", flags::split_flags),
    Pass::optimized("fold-reloads", seldag_machine::optimize::fold_reloads),
    Pass::optimized("shorten", shorten::shorten),
];

pub struct Machine {
    pub subtarget: Subtarget,
}

impl MachineTarget for Machine {
    fn copy(&self, to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
        let opcode = match (registers::class(to), registers::class(from)) {
            (GENERAL, GENERAL) => MOV64_RR,
            (X87, _) | (_, X87) => X87_COPY,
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

    fn has_long_encodings(&self) -> bool {
        true
    }

    fn limits_taken_branches(&self) -> bool {
        true
    }

    fn jump(&self, to: Block) -> InstructionData {
        InstructionData::new(JMP, &[], &[Operand::Block(to)])
    }

    /// A real `jcc` is left alone, so that no pass puts code between it and its test.
    fn invert(&self, branch: &InstructionData) -> Option<InstructionData> {
        if !matches!(branch.opcode, BRANCH_IF | BRANCH_IF_LOADED) {
            return None;
        }
        let mut inverted = branch.clone();
        inverted.operands[1] = Outcome::of(branch.operands[1]).inverse().into();
        Some(inverted)
    }

    fn is_cheap(&self, data: &InstructionData) -> bool {
        data.opcode != MOVABS64_RI
    }

    fn rebased(
        &self,
        access: &InstructionData,
        old: Operand,
        new: Operand,
        distance: i64,
    ) -> Option<InstructionData> {
        operands::rebased(access, old, new, distance)
    }

    fn as_increment(&self, data: &InstructionData) -> Option<(Operand, i64)> {
        let (ADD64_RI, &[base, Operand::Immediate(step)]) = (data.opcode, data.uses()) else {
            return None;
        };
        Some((base.untied(), step))
    }

    fn has_post_increments(&self) -> bool {
        false
    }

    fn memory_operands(&self) -> Option<&dyn MemoryOperands> {
        Some(&self.subtarget)
    }

    fn two_address(&self) -> Option<&dyn TwoAddress> {
        Some(&self.subtarget)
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

    fn insert_custom(&self, function: &mut Function, instruction: Instruction) {
        inserters::insert(function, self, instruction);
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        RSP
    }

    fn stack_alignment(&self) -> Align {
        frame::STACK_ALIGN
    }

    fn frame_limit(&self) -> u64 {
        i32::MAX as u64
    }

    fn reserved_registers(&self, function: &Function) -> Units {
        let is_kept = function.frame.reserves_frame_pointer;
        let mut reserved = frame::base_registers(function);
        if is_kept {
            reserved |= registers::units(RBP);
        }
        // A site changes it before a runtime reads the values that the site records.
        if !function.frame.stack_maps.sites.is_empty() {
            reserved |= registers::units(R11);
        }
        reserved
    }

    fn frame_address(
        &self,
        function: &Function,
        place: Place,
        layout: &FrameLayout,
    ) -> (PhysicalRegister, i64) {
        frame::address(function, layout, place)
    }

    fn expand_compound_moves(&self, function: &mut Function) {
        x87_results::expand(function, self);
    }

    fn frame_header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader {
        frame::header(function, needs)
    }

    fn insert_prologue(&self, function: &mut Function, position: Position, layout: &FrameLayout) {
        frame::insert_prologue(self, function, position, layout);
    }

    fn insert_epilogue(&self, function: &mut Function, exit: Instruction, layout: &FrameLayout) {
        frame::insert_epilogue(function, exit, layout);
    }
}
