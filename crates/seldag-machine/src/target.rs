//! What the machine passes ask of a target beyond its [`Tables`](crate::Tables).

use seldag_base::Align;

use crate::{
    Block, FrameHeader, FrameLayout, FrameNeeds, Function, Instruction, InstructionData, Opcode, Operand,
    PhysicalRegister, Place, Position, RegisterClass, Slot, Units,
};

/// The hooks of one subtarget. Those with a default only make the code better.
pub trait MachineTarget {
    /// A move within a class, or between a class and the one that it spills through or that selection copies it to.
    fn copy(&self, to: PhysicalRegister, from: PhysicalRegister) -> InstructionData;

    /// One instruction that fills both halves of a pair.
    fn pair(&self, _to: PhysicalRegister, _low: PhysicalRegister, _high: PhysicalRegister) -> Option<InstructionData> {
        None
    }

    /// A store of `from` at `offset` in `slot`. The class does not spill through another.
    fn store(&self, from: Operand, class: RegisterClass, slot: Slot, offset: i64) -> InstructionData;

    fn load(&self, to: Operand, class: RegisterClass, slot: Slot, offset: i64) -> InstructionData;

    /// Registers that this function keeps from the allocator, such as a base or scratch register for its frame.
    fn reserved_registers(&self, _function: &Function) -> Units {
        Units::NONE
    }

    fn jump(&self, to: Block) -> InstructionData;

    /// The conditional branch that is taken exactly when `branch` is not.
    fn invert(&self, branch: &InstructionData) -> Option<InstructionData>;

    /// Whether `opcode` closes a hardware loop. The instruction that sets the loop up names the same block.
    fn ends_hardware_loop(&self, _opcode: Opcode) -> bool {
        false
    }

    /// One instruction that acts as `exit`, which leaves the function, when `branch` would be taken.
    fn conditional_return(&self, _branch: &InstructionData, _exit: &InstructionData) -> Option<InstructionData> {
        None
    }

    fn stack_alignment(&self) -> Align;

    /// The most bytes that a frame may have.
    fn frame_limit(&self) -> u64;

    /// Plans the top of the frame, above the slots.
    fn frame_header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader;

    fn insert_prologue(&self, function: &mut Function, position: Position, frame: &FrameLayout);

    /// Takes the frame down before `exit`, which it may replace.
    fn insert_epilogue(&self, function: &mut Function, exit: Instruction, frame: &FrameLayout);

    /// Replaces the slot at `operand` of `instruction`, and the offset after it, by a base register and an offset.
    /// `place` includes that offset.
    fn address_slot(
        &self,
        function: &mut Function,
        instruction: Instruction,
        operand: usize,
        place: Place,
        frame: &FrameLayout,
    );
}
