//! Edits of the control-flow graph that keep terminators, jump tables and successor lists in step.

use seldag_base::{BitSet, IndexVec, MemRef};

use crate::ir::description::Opcode;
use crate::ir::function::{Data, Function, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{InstructionData, Operand};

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
        let head = self.block_of(instruction).expect("the instruction is in a block");
        let tail = self.add_block();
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

    /// Sends each edge out of `block` to the block that `map` gives for its target. Phis are left
    /// alone.
    pub fn redirect(&mut self, block: Block, map: impl Fn(Block) -> Block) {
        if self.successors(block).all(|successor| map(successor) == successor) {
            return;
        }
        let mut next = self.last(block);
        while let Some(terminator) = next.filter(|&last| self.describe(last).is_terminator()) {
            rename_blocks(&mut self[terminator].operands, &map);
            next = self.previous(terminator);
        }
        if let Some(Data::JumpTable { targets, .. }) =
            self.blocks[block].jump_table.map(|table| &mut self.labels[table])
        {
            for target in targets.iter_mut() {
                *target = map(*target);
            }
        }
        let edges = &mut self.blocks[block].successors;
        for edge in edges.iter_mut() {
            edge.to = map(edge.to);
        }
        if edges.len() > 2 {
            edges.sort_by_key(|edge| edge.to);
        }
        edges.dedup_by(|next, kept| {
            kept.probability += if next.to == kept.to { next.probability } else { 0.0 };
            next.to == kept.to
        });
    }

    /// Takes the branches off the end of `block`. Its successors stay as they are.
    pub fn remove_terminators(&mut self, block: Block) {
        while let Some(last) = self.last(block).filter(|&last| self.describe(last).is_terminator())
        {
            self.remove(last);
        }
    }

    /// Makes the phis of `block` expect each value from the block that `map` gives.
    pub(crate) fn rename_predecessors(&mut self, block: Block, map: impl Fn(Block) -> Block) {
        let mut next = self.first(block);
        while let Some(phi) = next.filter(|&first| self[first].opcode == Opcode::PHI) {
            rename_blocks(&mut self[phi].operands, &map);
            next = self.next(phi);
        }
    }

    /// Makes the set-up of each hardware loop name the block that `map` gives.
    pub(crate) fn rename_loop_starts(&mut self, map: impl Fn(Block) -> Block) {
        for instruction in
            self.namers().filter(|&at| self[at].opcode != Opcode::ASSEMBLY).collect::<Vec<_>>()
        {
            rename_blocks(&mut self[instruction].operands, &map);
        }
    }

    /// The blocks that something other than a branch names, such as a `blockaddress` or a hardware
    /// loop's set-up. They must stay where control enters.
    pub fn named_blocks(&self) -> BitSet<Block> {
        let mut named = BitSet::new(self.blocks.len());
        named.insert(self.entry());
        let operands = self.namers().filter_map(|at| self[at].target());
        for each in operands.chain(
            self.layout.iter().copied().filter(|&block| self.blocks[block].address_taken.is_some()),
        ) {
            named.insert(each);
        }
        named
    }

    /// Joins each block to the only one that jumps to it, and drops the blocks that nothing
    /// reaches. No phi may name one of those.
    pub fn merge_straight_lines(&mut self) {
        let cfg = self.cfg();
        let named = self.named_blocks();
        let mut homes: IndexVec<Block, Block> = self.blocks.indices().collect();
        for &block in cfg.reverse_postorder() {
            let is_private =
                |&next: &Block| cfg.predecessors(next).len() == 1 && !named.contains(next);
            while let Some(next) = self.only_jump(block).filter(is_private) {
                self.remove_terminators(block);
                self.absorb(block, next);
                homes[next] = block;
            }
        }
        self.layout.retain(|&block| cfg.is_reachable(block) && homes[block] == block);
        for position in 0..self.layout.len() {
            self.rename_predecessors(self.layout[position], |from| homes[from]);
        }
    }

    /// Moves the code and the successors of `source` to the end of `block`, its only predecessor.
    fn absorb(&mut self, block: Block, source: Block) {
        while let Some(first) = self.first(source) {
            if self[first].opcode == Opcode::PHI {
                self[first].opcode = Opcode::COPY;
                self[first].operands.truncate(2);
            }
            self.move_to(first, Position::End(block));
        }
        self.blocks[block].successors = std::mem::take(&mut self.blocks[source].successors);
        self.blocks[block].jump_table = self.blocks[source].jump_table.take();
        self.blocks[block].is_counted = self.blocks[source].is_counted;
    }

    /// Copies the allocated code and the successors of `source` to the end of `block`, which has no
    /// terminators. That may bring two trips of a loop together.
    pub fn append_duplicate(&mut self, block: Block, source: Block) {
        let mut next = self.first(source);
        while let Some(instruction) = next {
            let access = self
                .access(instruction)
                .map(MemRef::across_trips)
                .map(|access| self.accesses.push(access));
            let copy = InstructionData { access, ..self[instruction].clone() };
            let copy = self.insert(Position::End(block), copy);
            self.note_duplicate(instruction, copy);
            next = self.next(instruction);
        }
        self.blocks[block].successors = self.blocks[source].successors.clone();
        self.blocks[block].jump_table = self.blocks[source].jump_table;
    }
}

fn rename_blocks(operands: &mut [Operand], map: impl Fn(Block) -> Block) {
    for operand in operands {
        if let Operand::Block(block) = operand {
            *block = map(*block);
        }
    }
}
