//! What the machine passes ask of a target beyond its [`Tables`](crate::Tables).

use seldag_base::Align;

use crate::{
    Block, Definitions, FrameHeader, FrameLayout, FrameNeeds, Function, Instruction,
    InstructionData, Opcode, Operand, PhysicalRegister, Place, Position, RegisterClass, Resources,
    Slot, Units,
};

/// Holds when a register has a truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The register.
    pub predicate: Operand,
    /// The truth value.
    pub sense: bool,
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self { sense: !self.sense, ..self }
    }
}

/// `value` if the condition holds, and `otherwise` if not.
#[derive(Clone, Copy, Debug)]
pub struct Select {
    /// What chooses.
    pub condition: Condition,
    /// The choice if it holds.
    pub value: Operand,
    /// The choice if it fails.
    pub otherwise: Operand,
}

impl Select {
    /// The same choice, under the opposite condition.
    pub fn swapped(self) -> Self {
        Self { condition: !self.condition, value: self.otherwise, otherwise: self.value }
    }
}

/// A load or a store that moves its bits unchanged, at a constant offset from a base.
#[derive(Clone, Copy, Debug)]
pub struct PlainAccess {
    /// A register or a slot.
    pub base: Operand,
    /// In bytes.
    pub offset: i64,
    /// In bytes, and a power of two.
    pub size: u32,
    /// Otherwise it loads.
    pub is_store: bool,
    /// The register that is loaded, or the register or number that is stored.
    pub value: Operand,
}

/// The hooks of one subtarget. Those with a default only make the code better.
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

    /// An unconditional branch.
    fn jump(&self, to: Block) -> InstructionData;

    /// The conditional branch that is taken exactly when `branch` is not.
    fn invert(&self, branch: &InstructionData) -> Option<InstructionData>;

    /// Whether `opcode` closes a hardware loop. The instruction that sets the loop up names the
    /// same block.
    fn ends_hardware_loop(&self, _opcode: Opcode) -> bool {
        false
    }

    /// The instruction that sets up the hardware loop that has `level` others inside it, and the
    /// branch that closes it. The last operand of the first is `count`, or the number that its
    /// `definition` gives it.
    fn hardware_loop(
        &self,
        _level: u32,
        _start: Block,
        _count: Operand,
        _definition: Option<&InstructionData>,
    ) -> Option<[InstructionData; 2]> {
        None
    }

    /// Ends `block` with a branch to `to` that is taken if `count` is one, and gives `count - 1`. A
    /// target needs it if it has hardware loops and [describes its cycles](Self::cycle_resources).
    fn branch_on_last_trip(
        &self,
        _function: &mut Function,
        _block: Block,
        _count: Operand,
        _to: Block,
    ) -> Operand {
        panic!("the target cannot take a trip off a hardware loop");
    }

    /// If `data` compares a register with zero: that register, and the result for a zero.
    fn as_zero_test(&self, _data: &InstructionData) -> Option<Condition> {
        None
    }

    /// What the instructions of one cycle share. Without it, nothing is scheduled before
    /// allocation.
    fn cycle_resources(&self) -> Option<Resources> {
        None
    }

    /// What `data` takes of [those](Self::cycle_resources).
    fn resources(&self, _data: &InstructionData) -> Resources {
        Resources::NONE
    }

    /// The cycles until the use at `position` of `consumer` can read what `producer` makes, if not
    /// its usual latency.
    fn latency(
        &self,
        _producer: &InstructionData,
        _consumer: &InstructionData,
        _position: usize,
    ) -> Option<u8> {
        None
    }

    /// One instruction that acts as `exit`, which leaves the function, when `branch` would be
    /// taken.
    fn conditional_return(
        &self,
        _branch: &InstructionData,
        _exit: &InstructionData,
    ) -> Option<InstructionData> {
        None
    }

    /// Whether `data` is no longer than an ordinary instruction, as one with a large constant may
    /// be.
    fn is_cheap(&self, _data: &InstructionData) -> bool {
        true
    }

    /// The condition of a branch or a predicated instruction. If-conversion needs it, and so the
    /// hooks that follow.
    fn condition(&self, _data: &InstructionData) -> Option<Condition> {
        None
    }

    /// The form of `data` that acts only under `condition`. The caller adds the old value of a
    /// result, as a last use.
    fn predicated(
        &self,
        _data: &InstructionData,
        _condition: Condition,
    ) -> Option<InstructionData> {
        None
    }

    /// One instruction that sets `result` to a choice of two registers. It may look at how they are
    /// defined.
    fn select(
        &self,
        _function: &Function,
        _definitions: &Definitions,
        _result: Operand,
        _select: Select,
    ) -> Option<InstructionData> {
        None
    }

    /// The choice that `data` makes between registers, or between a register and an immediate.
    fn as_select(&self, _data: &InstructionData) -> Option<Select> {
        None
    }

    /// One instruction that sets `result` to an immediate of [`as_select`](Self::as_select).
    fn constant(&self, _result: Operand, _value: i64) -> Option<InstructionData> {
        None
    }

    /// What `data` does, if it is such an access. Little-endian targets get neighbouring ones
    /// merged.
    fn as_plain_access(&self, _data: &InstructionData) -> Option<PlainAccess> {
        None
    }

    /// One instruction for an access that is aligned to its size.
    fn plain_access(&self, _access: PlainAccess) -> Option<InstructionData> {
        None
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
    fn post_increment(
        &self,
        _access: &InstructionData,
        _base: Operand,
        _step: i64,
        _result: Operand,
    ) -> Option<InstructionData> {
        None
    }

    /// The target's own optimisations of SSA form. They run before the shared ones.
    fn early_passes(&self) -> &'static [crate::Pass] {
        &[]
    }

    /// The target's own optimisations of allocated code. They run last.
    fn late_passes(&self) -> &'static [crate::Pass] {
        &[]
    }

    /// Replaces `instruction`, which has
    /// [`Properties::CUSTOM_INSERTER`](crate::Properties::CUSTOM_INSERTER), by code in SSA form.
    /// [`Function::split_at`] makes room for new blocks.
    fn insert_custom(&self, function: &mut Function, instruction: Instruction) {
        panic!("the target has no custom inserter for `{}`", function.describe(instruction).name);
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

    /// The register and the offset that reach `place` between the prologue and the epilogue.
    fn frame_address(
        &self,
        function: &Function,
        place: Place,
        frame: &FrameLayout,
    ) -> (PhysicalRegister, i64);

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
