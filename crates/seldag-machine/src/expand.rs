//! Custom inserters: a target replaces a pseudo-instruction by code that may have blocks of its own.
//!
//! It runs last on SSA form, so the passes before it move and merge each pseudo-instruction whole. Going backwards,
//! splitting a block moves each instruction at most once.

use crate::{Block, Function, Instruction, MachineTarget, Position, Properties};

/// Calls [`MachineTarget::insert_custom`] for each instruction that has [`Properties::CUSTOM_INSERTER`].
pub fn insert_custom(function: &mut Function, target: &dyn MachineTarget) {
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

impl Function {
    /// Removes `instruction`, and cuts its block in two there. The first part is left with no terminator and no
    /// successors; the second is a new block.
    pub fn split_at(&mut self, instruction: Instruction) -> [Block; 2] {
        let (head, tail) = (self.block_of(instruction).expect("the instruction is in a block"), self.add_block());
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

    /// Ends `block`, which has no terminators, with a conditional `branch` and a jump that are equally likely.
    pub fn end_with_branch(
        &mut self,
        target: &dyn MachineTarget,
        block: Block,
        branch: crate::InstructionData,
        otherwise: Block,
    ) {
        let taken = branch.target().expect("a branch names a block");
        self.insert(Position::End(block), branch);
        self.insert(Position::End(block), target.jump(otherwise));
        self.blocks[block].successors = [taken, otherwise].map(|to| crate::Edge { to, probability: 0.5 }).into();
    }
}
