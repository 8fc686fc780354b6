//! Custom inserters: a target replaces a pseudo-instruction by code that may have blocks of its
//! own.
//!
//! It runs last on SSA form, so the passes before it move and merge each pseudo-instruction whole.
//! Going backwards, splitting a block moves each instruction at most once.

use crate::{
    Block, Function, Instruction, InstructionData, MachineTarget, Opcode, Operand, Position,
    Properties,
};

/// Calls [`MachineTarget::insert_custom`] for each instruction that has
/// [`Properties::CUSTOM_INSERTER`].
pub fn insert_custom(function: &mut Function, target: &dyn MachineTarget) {
    if !function.any_instruction(|data| {
        function.tables.describe(data.opcode).properties.contains(Properties::CUSTOM_INSERTER)
    }) {
        return;
    }
    for position in 0..function.layout.len() {
        let mut next = function.last(function.layout[position]);
        while let Some(instruction) = next {
            next = function.previous(instruction);
            if function.has(instruction, Properties::CUSTOM_INSERTER) {
                target.insert_custom(function, instruction);
            }
        }
    }
}

/// A pseudo-instruction may carry the opcode that it is to become, as an immediate.
impl From<Opcode> for Operand {
    fn from(opcode: Opcode) -> Self {
        Self::Immediate(opcode.row().expect("the opcode is the target's") as i64)
    }
}

impl Operand {
    /// The opcode that this operand was made [from](From).
    pub fn opcode(self) -> Opcode {
        Opcode::target(self.immediate().expect("an opcode is an immediate") as usize)
    }
}

impl InstructionData {
    /// The first `N` operands, definitions included.
    pub fn operand_array<const N: usize>(&self) -> [Operand; N] {
        *self.operands.first_chunk().expect("the instruction has that many operands")
    }
}

impl Function {
    /// Adds instructions in order.
    pub fn insert_all(
        &mut self,
        position: Position,
        code: impl IntoIterator<Item = InstructionData>,
    ) {
        code.into_iter()
            .fold(position, |position, data| Position::After(self.insert(position, data)));
    }

    /// Removes `instruction`, and cuts its block in two there. The first part is left with no
    /// terminator and no successors; the second is a new block.
    pub fn split_at(&mut self, instruction: Instruction) -> [Block; 2] {
        let (head, tail) =
            (self.block_of(instruction).expect("the instruction is in a block"), self.add_block());
        while let Some(next) = self.next(instruction) {
            self.move_to(next, Position::End(tail));
        }
        self.remove(instruction);
        self.blocks[tail].successors = std::mem::take(&mut self.blocks[head].successors);
        self.blocks[tail].jump_table = self.blocks[head].jump_table.take();
        for successor in self.successors(tail).collect::<Vec<_>>() {
            self.rename_predecessors(successor, |from| if from == head { tail } else { from });
        }
        [head, tail]
    }

    /// Puts a loop of `body` at `position` in allocated code, and gives the position after it.
    /// `repeat` makes the conditional branch back to the start of the loop.
    pub fn insert_loop(
        &mut self,
        target: &dyn MachineTarget,
        position: Position,
        body: impl IntoIterator<Item = InstructionData>,
        repeat: impl FnOnce(Block) -> InstructionData,
    ) -> Position {
        let seam = self.insert(position, InstructionData::new(Opcode::UNDEFINED, &[], &[]));
        let [before, after] = self.split_at(seam);
        let start = self.add_block();
        self.end_with_jump(target, before, start);
        self.insert_all(Position::End(start), body);
        self.end_with_branch(target, start, repeat(start), after);
        self.first(after).map_or(Position::End(after), Position::Before)
    }

    /// Ends `block`, which has no terminators, with a conditional `branch` and a jump that are
    /// equally likely.
    pub fn end_with_branch(
        &mut self,
        target: &dyn MachineTarget,
        block: Block,
        branch: InstructionData,
        otherwise: Block,
    ) {
        let taken = branch.target().expect("a branch names a block");
        self.insert(Position::End(block), branch);
        self.insert(Position::End(block), target.jump(otherwise));
        self.blocks[block].successors =
            [taken, otherwise].map(|to| crate::Edge { to, probability: 0.5 }).into();
    }
}
