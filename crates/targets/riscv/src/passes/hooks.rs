//! RISC-V's answers to the shared machine passes.

use seldag_base::Align;
use seldag_machine::{
    AccessMerging, Block, Constraint, Debuggable, FrameHeader, FrameLayout, FrameNeeds, Function,
    Instruction, InstructionData, MachineTarget, Opcode, Operand, Outlining, Pass,
    PhysicalRegister, Place, Position, Predication, RegisterClass, Scheduling, Slot, Transform,
    Units,
};

use crate::isa::constants;
use crate::isa::register_file;
use crate::isa::registers::{self, FP, INTEGER, SP};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table;
use crate::isa::table::op::*;
use crate::isa::vector::registers as vector_registers;
use crate::isa::vector::table::op::{LOAD_WHOLE, MOVE_WHOLE, STORE_WHOLE};
use crate::passes::frame::Frames;
use crate::passes::pair_moves;
use crate::passes::vector;
use crate::passes::{extensions, far_fields, selects, zero_tests};

/// Only RV64 has the first. It goes before the shared passes, so that those spend nothing on
/// extensions that are needless.
const EARLY_PASSES: &[Pass<Transform>] = &[
    Pass::optimized("remove-extensions", extensions::remove_extensions),
    Pass::optimized("share-bases", far_fields::share_bases),
];

/// A shorter length saves changes of the mode. Constraints add copies, which need no mode.
const VECTOR_PASSES: &[Pass<Transform>] = &[
    Pass::optimized("shorten-lengths", vector::lengths::shorten_lengths),
    Pass::required("set-modes", vector::modes::set_modes),
    Pass::required("constrain-vectors", vector::constraints::constrain_registers),
];

/// They need the final registers, and the copies of returns that layout has made. The first is for
/// compressed instructions, and the second for Zcmp, which implies those.
const LATE_PASSES: &[Pass<Transform>] = &[
    Pass::optimized("compare-with-zero", zero_tests::compare_with_zero),
    Pass::optimized("pair-moves", pair_moves::pair_moves),
];

/// The machine-level hooks of one subtarget.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub subtarget: Subtarget,
}

impl Machine {
    fn frames(&self) -> Frames {
        Frames { subtarget: self.subtarget }
    }

    fn spill_opcodes(&self, class: RegisterClass) -> [Opcode; 2] {
        if vector_registers::count_in(class).is_some() {
            return [LOAD_WHOLE, STORE_WHOLE];
        }
        let bytes = register_file::tables(self.subtarget).registers[class].bytes;
        table::memory_opcodes(class, bytes)
    }
}

impl MachineTarget for Machine {
    fn copy(&self, to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
        if vector_registers::is_vector(to) {
            return InstructionData::new(
                MOVE_WHOLE,
                &[to.into()],
                &[from.into(), Operand::Immediate(0)],
            );
        }
        if registers::class(to) == INTEGER {
            return InstructionData::new(ADDI, &[to.into()], &[from.into(), Operand::Immediate(0)]);
        }
        let opcode = if self.subtarget.has(Features::D) { FSGNJ_D } else { FSGNJ_S };
        InstructionData::new(opcode, &[to.into()], &[from.into(); 2])
    }

    fn store(
        &self,
        from: Operand,
        class: RegisterClass,
        slot: Slot,
        offset: i64,
    ) -> InstructionData {
        let [_, store] = self.spill_opcodes(class);
        InstructionData::new(store, &[], &[from, Operand::Slot(slot), Operand::Immediate(offset)])
    }

    fn load(&self, to: Operand, class: RegisterClass, slot: Slot, offset: i64) -> InstructionData {
        let [load, _] = self.spill_opcodes(class);
        InstructionData::new(load, &[to], &[Operand::Slot(slot), Operand::Immediate(offset)])
    }

    fn reserved_registers(&self, function: &Function) -> Units {
        let frame_pointer =
            if function.frame.reserves_frame_pointer { registers::units(FP) } else { Units::NONE };
        self.subtarget.reserved()
            | frame_pointer
            | self.frames().base_registers(function)
            | self.frames().register_for_far_jumps(function)
            | self.frames().register_for_scaling(function)
    }

    fn compact_registers(&self) -> Units {
        if self.subtarget.has(Features::ZCA) {
            Units::range(8, 8) | Units::range(40, 8)
        } else {
            Units::NONE
        }
    }

    fn jump(&self, to: Block) -> InstructionData {
        InstructionData::new(J, &[], &[Operand::Block(to)])
    }

    fn invert(&self, branch: &InstructionData) -> Option<InstructionData> {
        Some(InstructionData { opcode: table::opposite(branch.opcode)?, ..branch.clone() })
    }

    fn is_cheap(&self, data: &InstructionData) -> bool {
        match (data.opcode, data.uses()) {
            (LI, &[Operand::Immediate(number)]) => {
                constants::shortest(number, self.subtarget).len() == 1
            }
            (opcode, _) => opcode != LA,
        }
    }

    fn predication(&self) -> Option<&dyn Predication> {
        if self.subtarget.has(Features::ZICOND) { Some(self) } else { None }
    }

    fn scheduling(&self) -> Option<&dyn Scheduling> {
        Some(self)
    }

    fn access_merging(&self) -> Option<&dyn AccessMerging> {
        Some(self)
    }

    fn outlining(&self) -> Option<&dyn Outlining> {
        let is_link_reserved =
            self.subtarget.reserved().intersects(registers::units(registers::T0));
        if is_link_reserved { None } else { Some(self) }
    }

    fn debuggable(&self) -> Option<&dyn Debuggable> {
        Some(self)
    }

    fn early_passes(&self) -> &'static [Pass<Transform>] {
        if self.subtarget.is_64_bit() { EARLY_PASSES } else { &EARLY_PASSES[1..] }
    }

    fn final_passes(&self) -> &'static [Pass<Transform>] {
        if self.subtarget.has_vector_unit() { VECTOR_PASSES } else { &[] }
    }

    fn late_passes(&self) -> &'static [Pass<Transform>] {
        if self.subtarget.has(Features::ZCMP) {
            LATE_PASSES
        } else if self.subtarget.has(Features::ZCA) {
            &LATE_PASSES[..1]
        } else {
            &[]
        }
    }

    fn insert_custom(&self, function: &mut Function, instruction: Instruction) {
        if function[instruction].opcode == SELECT_IF_SET {
            return selects::expand(function, instruction);
        }
        // The loop of a compare-and-exchange reads its operands again after it has written its
        // results.
        for result in &mut function[instruction].operands[..2] {
            if let Operand::Register(register) = result {
                register.constraint = Constraint::EarlyClobber;
            }
        }
    }

    fn stack_pointer(&self) -> PhysicalRegister {
        SP
    }

    fn stack_alignment(&self) -> Align {
        self.subtarget.stack_alignment()
    }

    fn frame_limit(&self) -> u64 {
        if self.subtarget.is_64_bit() { 1 << 62 } else { u32::MAX.into() }
    }

    fn expand_compound_moves(&self, function: &mut Function) {
        if self.subtarget.has_vector_unit() && vector::frame::may_be_scalable(function) {
            vector::frame::guard_whole_moves(function);
            vector::frame::save_preserved(function);
        }
    }

    fn address_scalable_slot(
        &self,
        function: &mut Function,
        instruction: Instruction,
        operand: usize,
        start: u64,
        layout: &FrameLayout,
    ) {
        self.frames().replace_scalable_slot(function, instruction, operand, start, layout);
    }

    fn frame_header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader {
        self.frames().header(function, needs)
    }

    fn insert_prologue(&self, function: &mut Function, position: Position, layout: &FrameLayout) {
        self.frames().prologue(self, function, position, layout);
    }

    fn insert_epilogue(&self, function: &mut Function, exit: Instruction, layout: &FrameLayout) {
        self.frames().epilogue(function, exit, layout);
    }

    fn frame_address(
        &self,
        function: &Function,
        place: Place,
        layout: &FrameLayout,
    ) -> (PhysicalRegister, i64) {
        self.frames().address(function, layout, place)
    }

    fn address_slot(
        &self,
        function: &mut Function,
        instruction: Instruction,
        operand: usize,
        place: Place,
        layout: &FrameLayout,
    ) {
        self.frames().replace_slot(function, instruction, operand, place, layout);
    }
}
