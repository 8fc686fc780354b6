//! What the machine passes ask of a target beyond its [`Tables`](crate::Tables).

use seldag_base::{AliasTables, Align};

use crate::ir::description::Opcode;
use crate::ir::function::{Function, Position};
use crate::ir::ids::{Block, Instruction, Slot};
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::{PhysicalRegister, RegisterClass, Units};
use crate::target::access_merging::AccessMerging;
use crate::target::debuggable::Debuggable;
use crate::target::frame::{FrameHeader, FrameLayout, FrameNeeds, Place};
use crate::target::hardware_loops::HardwareLoops;
use crate::target::memory_operands::MemoryOperands;
use crate::target::outlining::Outlining;
use crate::target::pass::Pass;
use crate::target::predication::Predication;
use crate::target::scheduling::Scheduling;
use crate::target::two_address::TwoAddress;

/// An optimisation of machine code.
pub type Transform = fn(&mut Function, &dyn MachineTarget, &AliasTables);

/// The hooks of one subtarget. Those with a default only make the code better.
///
/// Hooks that are only of use together form a trait of their own, such as [`Predication`], which a
/// target implements whole or not at all. A pass that needs a missing group does nothing.
pub trait MachineTarget {
    /// A move within a class, or between a class and the one that it spills through or that
    /// selection copies it to.
    fn copy(&self, to: PhysicalRegister, from: PhysicalRegister) -> InstructionData;

    /// One instruction that fills both halves of a pair.
    fn pair(
        &self,
        _to: PhysicalRegister,
        _low: PhysicalRegister,
        _high: PhysicalRegister,
    ) -> Option<InstructionData> {
        None
    }

    /// A store of `from` at `offset` in `slot`. The class does not spill through another.
    fn store(
        &self,
        from: Operand,
        class: RegisterClass,
        slot: Slot,
        offset: i64,
    ) -> InstructionData;

    /// The load that undoes [`store`](Self::store).
    fn load(&self, to: Operand, class: RegisterClass, slot: Slot, offset: i64) -> InstructionData;

    /// Registers that this function keeps from the allocator, such as a base or scratch register
    /// for its frame.
    fn reserved_registers(&self, _function: &Function) -> Units {
        Units::NONE
    }

    /// The registers that short encodings can name, on a target that has those for only a few.
    fn compact_registers(&self) -> Units {
        Units::NONE
    }

    /// Whether instructions issue in packets, which end with their block. Joining two blocks then
    /// saves more than a jump.
    fn has_packets(&self) -> bool {
        false
    }

    /// Whether far branches and spill code are much longer than other instructions. They are then
    /// worth avoiding even where they seldom run.
    fn has_long_encodings(&self) -> bool {
        false
    }

    /// Whether a short loop is much slower if each trip takes two branches, even well predicted
    /// ones.
    fn limits_taken_branches(&self) -> bool {
        false
    }

    /// An unconditional branch.
    fn jump(&self, to: Block) -> InstructionData;

    /// The conditional branch that is taken exactly when `branch` is not.
    fn invert(&self, branch: &InstructionData) -> Option<InstructionData>;

    /// Whether `data` is no longer than an ordinary instruction, as one with a large constant may
    /// be.
    fn is_cheap(&self, _data: &InstructionData) -> bool {
        true
    }

    /// `access`, or an addition, which is at an offset from `old`, through `new` and with
    /// `distance` added to that offset. It must not be longer than `access`.
    fn rebased(
        &self,
        _access: &InstructionData,
        _old: Operand,
        _new: Operand,
        _distance: i64,
    ) -> Option<InstructionData> {
        None
    }

    /// The register and the constant whose sum is the last result of `data`, which may be a
    /// post-incrementing access.
    fn as_increment(&self, _data: &InstructionData) -> Option<(Operand, i64)> {
        None
    }

    /// The form of `access`, which goes through `base`, that also sets `result` to `base + step`.
    /// It inherits the origin of `access`, and what is known about its memory.
    fn post_increment(
        &self,
        _access: &InstructionData,
        _base: Operand,
        _step: i64,
        _result: Operand,
    ) -> Option<InstructionData> {
        None
    }

    /// Whether [`post_increment`](Self::post_increment) can succeed. A target that says no saves
    /// the search for candidates.
    fn has_post_increments(&self) -> bool {
        true
    }

    /// Its predicated instructions and selects, if it has them.
    fn predication(&self) -> Option<&dyn Predication> {
        None
    }

    /// Its hardware loops, if it has them.
    fn hardware_loops(&self) -> Option<&dyn HardwareLoops> {
        None
    }

    /// Its model of cycles. Without one, nothing is scheduled before allocation.
    fn scheduling(&self) -> Option<&dyn Scheduling> {
        None
    }

    /// Its wider loads and stores, if neighbouring ones are to be merged.
    fn access_merging(&self) -> Option<&dyn AccessMerging> {
        None
    }

    /// Its arithmetic on memory, if loads are to be folded into that.
    fn memory_operands(&self) -> Option<&dyn MemoryOperands> {
        None
    }

    /// Its ways to overwrite another operand, if most of its arithmetic overwrites one.
    fn two_address(&self) -> Option<&dyn TwoAddress> {
        None
    }

    /// Its cheap calls, if repeated code is to be outlined.
    fn outlining(&self) -> Option<&dyn Outlining> {
        None
    }

    /// Its registers and copies as a debugger sees them, if variables are to be followed there.
    fn debuggable(&self) -> Option<&dyn Debuggable> {
        None
    }

    /// The target's own optimisations of SSA form. They run before the shared ones.
    fn early_passes(&self) -> &'static [Pass<Transform>] {
        &[]
    }

    /// The target's own steps just before allocation, after which nothing moves.
    fn final_passes(&self) -> &'static [Pass<Transform>] {
        &[]
    }

    /// The target's own optimisations of allocated code. They run last.
    fn late_passes(&self) -> &'static [Pass<Transform>] {
        &[]
    }

    /// Replaces `instruction`, which has
    /// [`Properties::CUSTOM_INSERTER`](crate::Properties::CUSTOM_INSERTER), by code in SSA form.
    /// [`Function::split_at`] makes room for new blocks.
    fn insert_custom(&self, function: &mut Function, instruction: Instruction) {
        let name = function.tables.name(function[instruction].opcode);
        panic!("the target has no custom inserter for `{name}`");
    }

    /// The register that the prologue lowers.
    fn stack_pointer(&self) -> PhysicalRegister;

    /// What the stack pointer is aligned to at a call.
    fn stack_alignment(&self) -> Align;

    /// The most bytes that a frame may have.
    fn frame_limit(&self) -> u64;

    /// Replaces the copies and spills for which the target has no single instruction, just before
    /// the frame is built.
    fn expand_compound_moves(&self, _function: &mut Function) {}

    /// Plans the top of the frame, above the slots.
    fn frame_header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader;

    /// Sets the frame up at `position`.
    fn insert_prologue(&self, function: &mut Function, position: Position, frame: &FrameLayout);

    /// Takes the frame down before `exit`, which it may replace.
    fn insert_epilogue(&self, function: &mut Function, exit: Instruction, frame: &FrameLayout);

    /// The register and the offset that reach `place` between the prologue and the epilogue. By
    /// default those follow from the [`FrameHeader`]: arguments are reached from the frame pointer
    /// if there is one, and slots from the stack pointer or its copy.
    fn frame_address(
        &self,
        function: &Function,
        place: Place,
        frame: &FrameLayout,
    ) -> (PhysicalRegister, i64) {
        frame.address(place, &function.frame, self.stack_pointer())
    }

    /// Like [`address_slot`](Self::address_slot), for a scalable slot that starts `start` times
    /// `vscale` bytes into their area. Only a target with scalable registers needs it.
    fn address_scalable_slot(
        &self,
        _function: &mut Function,
        _instruction: Instruction,
        _operand: usize,
        _start: u64,
        _frame: &FrameLayout,
    ) {
        panic!("the target has no scalable slots");
    }

    /// Replaces the slot at `operand` of `instruction`, and the offset after it, by a base register
    /// and an offset. `place` includes that offset. By default every offset is taken to fit.
    fn address_slot(
        &self,
        function: &mut Function,
        instruction: Instruction,
        operand: usize,
        place: Place,
        frame: &FrameLayout,
    ) {
        let (base, offset) = self.frame_address(function, place, frame);
        function[instruction].operands[operand..operand + 2]
            .copy_from_slice(&[base.into(), Operand::Immediate(offset)]);
    }
}

impl dyn MachineTarget + '_ {
    /// Whether `opcode` closes a hardware loop. Such a branch cannot be removed, copied or
    /// inverted, and the instruction that sets the loop up names the same block.
    pub(crate) fn ends_hardware_loop(&self, opcode: Opcode) -> bool {
        self.hardware_loops().is_some_and(|loops| loops.is_loop_end(opcode))
    }
}
