//! The edits that readers and passes make to a body.
//!
//! There are no use lists. To replace an instruction for all its users, [`Body::rewrite`] it in
//! place.

use seldag_base::IndexVec;

use super::body::{Block, BlockData, Body, InstructionDetails, Origin};
use super::call_site::CallSite;
use super::debug_record::{DebugRecord, DebugValue};
use super::instruction::{Aliasing, Call, Flags, Kind};
use super::span::Span;
use super::values::{Value, ValueData};
use crate::types::ty::Type;

/// Edits. None of them updates a phi unless it says so.
impl Body {
    /// Makes room for a body that a reader expects to have about `values` values. Reading is the
    /// hottest part of a compilation, and this spares it the growth of each buffer.
    pub fn reserve(&mut self, values: usize) {
        self.values.data.reserve(values);
        self.values.operands.reserve(2 * values);
        self.details.reserve(values);
        self.values.leaves.reserve(values.min(1024) / 8);
        self.blocks.reserve(values / 4);
        self.targets.reserve(values / 2);
        self.aliasing.reserve(values / 4);
    }

    /// A new empty block, after the others.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData { instructions: Vec::with_capacity(8), address_number: None })
    }

    /// Makes an instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, kind: Kind, ty: Type, operands: &[Value]) -> Value {
        let operands = Span::append(&mut self.values.operands, operands);
        let value = self.values.data.push(ValueData {
            kind,
            ty,
            operands,
            flags: Flags::empty(),
            is_constant: false,
        });
        while self.details.len() <= value.index() {
            self.details.push(InstructionDetails::default());
        }
        value
    }

    /// Makes an instruction at the end of `block`.
    pub fn append(&mut self, block: Block, kind: Kind, ty: Type, operands: &[Value]) -> Value {
        let instruction = self.create(kind, ty, operands);
        self.push(block, instruction);
        instruction
    }

    /// Ends `block` with a jump, a branch or a switch.
    pub fn terminate(
        &mut self,
        block: Block,
        kind: Kind,
        operands: &[Value],
        successors: &[Block],
    ) -> Value {
        let terminator = self.append(block, kind, Type::VOID, operands);
        self.set_targets(terminator, successors);
        terminator
    }

    /// Puts an instruction at the end of a block.
    pub fn push(&mut self, block: Block, instruction: Value) {
        self.details[instruction].block = Some(block);
        self.blocks[block].instructions.push(instruction);
    }

    /// Linear in the instructions after `position`. For many edits, take the instructions and push
    /// them back.
    pub fn insert(&mut self, block: Block, position: usize, instruction: Value) {
        self.details[instruction].block = Some(block);
        self.blocks[block].instructions.insert(position, instruction);
    }

    /// Counts an instruction as being in a block, before it is put there.
    pub fn reserve_block(&mut self, instruction: Value, block: Block) {
        self.details[instruction].block = Some(block);
    }

    /// Counts an instruction as being in no block.
    pub fn leave_block(&mut self, instruction: Value) {
        self.details[instruction].block = None;
    }

    /// Takes all instructions out of a block.
    pub fn take_instructions(&mut self, block: Block) -> Vec<Value> {
        std::mem::take(&mut self.blocks[block].instructions)
    }

    /// Keeps the instructions of a block that pass a test.
    pub fn retain_instructions(&mut self, block: Block, keeps: impl Fn(Value) -> bool) {
        self.blocks[block].instructions.retain(|&instruction| keeps(instruction));
    }

    /// Gives a block these instructions, in the place of those that it has.
    pub fn set_instructions(&mut self, block: Block, instructions: Vec<Value>) {
        for &instruction in &instructions {
            self.details[instruction].block = Some(block);
        }
        self.blocks[block].instructions = instructions;
    }

    /// Sets the [`address_number`](Self::address_number).
    pub fn set_address_number(&mut self, block: Block, number: Option<u32>) {
        self.blocks[block].address_number = number;
    }

    /// The [`debug_records`](Self::debug_records), for changing them.
    pub fn debug_records_mut(&mut self) -> &mut Vec<DebugRecord> {
        &mut self.debug_records
    }

    /// The [`call_site`](Self::call_site), for changing it.
    pub fn call_site_mut(&mut self, call: Call) -> &mut CallSite {
        &mut self.calls[call]
    }

    /// Takes the last instruction out of a block.
    pub fn pop(&mut self, block: Block) -> Option<Value> {
        self.blocks[block].instructions.pop()
    }

    /// Makes an instruction compute its value in another way. It loses its flags.
    pub fn rewrite(&mut self, instruction: Value, kind: Kind, operands: &[Value]) {
        let data = &mut self.values.data[instruction];
        data.kind = kind;
        data.flags = Flags::empty();
        data.operands.replace(&mut self.values.operands, operands);
    }

    /// Sets the successors of a terminator, or the incoming blocks of a phi.
    pub fn set_targets(&mut self, instruction: Value, targets: &[Block]) {
        self.details[instruction].targets.replace(&mut self.targets, targets);
    }

    /// [`targets`](Self::targets), for changing them.
    pub fn targets_mut(&mut self, instruction: Value) -> &mut [Block] {
        &mut self.targets[self.details[instruction].targets.range()]
    }

    /// Adds an entry to a phi. It copies the others unless this phi was the last thing to be given
    /// operands.
    pub fn add_incoming(&mut self, phi: Value, block: Block, value: Value) {
        self.values.data[phi].operands.push(&mut self.values.operands, value);
        self.details[phi].targets.push(&mut self.targets, block);
    }

    /// Makes the phis of `block` expect from `new` what came from `old`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        for position in 0..self.phis(block).len() {
            let sources = self.targets_mut(self.instructions(block)[position]);
            for source in sources {
                if *source == old {
                    *source = new;
                }
            }
        }
    }

    /// Moves the instructions from `position` on to a new block, and updates the phis of its
    /// successors. The old block is left without a terminator. Split from the end to keep many
    /// splits of one block linear.
    pub fn split_block(&mut self, block: Block, position: usize) -> Block {
        let tail = self.add_block();
        for instruction in self.blocks[block].instructions.split_off(position) {
            self.push(tail, instruction);
        }
        let mut successors = self.successors(tail).to_vec();
        successors.sort_unstable();
        successors.dedup();
        for successor in successors {
            self.rename_predecessor(successor, block, tail);
        }
        tail
    }

    /// Renumbers the blocks. `order` has each once, and the entry first.
    pub(crate) fn reorder_blocks(&mut self, order: &[Block]) {
        let mut renamed = IndexVec::filled(Self::ENTRY, order.len());
        for (position, &old) in order.iter().enumerate() {
            renamed[old] = Block::new(position);
        }
        let mut blocks = IndexVec::with_capacity(order.len());
        for &old in order {
            blocks.push(std::mem::take(&mut self.blocks[old]));
        }
        self.blocks = blocks;
        for details in self.details.iter_mut() {
            if let Some(block) = &mut details.block {
                *block = renamed[*block];
            }
        }
        for target in &mut self.targets {
            *target = renamed[*target];
        }
        self.names.blocks =
            self.names.blocks.drain().map(|(block, name)| (renamed[block], name)).collect();
    }

    /// The names that its values and blocks have of their own.
    pub fn stated_names(&self) -> impl Iterator<Item = &[u8]> {
        self.names.values.values().chain(self.names.blocks.values()).map(|name| &name[..])
    }

    /// Gives a value a name that nothing else in the body has.
    pub fn name_value(&mut self, value: Value, name: Box<[u8]>) {
        self.names.values.insert(value, name);
    }

    /// The same for a block.
    pub fn name_block(&mut self, block: Block, name: Box<[u8]>) {
        self.names.blocks.insert(block, name);
    }

    /// Sets the [`indices`](Self::indices).
    pub fn set_indices(&mut self, instruction: Value, indices: &[u32]) {
        self.details[instruction].numbers.replace(&mut self.numbers, indices);
    }

    /// Sets the [`branch_weights`](Self::branch_weights).
    pub fn set_branch_weights(&mut self, instruction: Value, weights: &[u32]) {
        self.set_indices(instruction, weights);
    }

    /// Sets the [`aliasing`](Self::aliasing).
    pub fn set_aliasing(&mut self, instruction: Value, aliasing: Aliasing) {
        self.details[instruction].aliasing = Some(self.aliasing.push(aliasing));
    }

    /// Sets the [`origin`](Self::origin).
    pub fn set_origin(&mut self, instruction: Value, origin: Origin) {
        self.details[instruction].origin = origin;
    }

    /// Registers the details that the kind of a new call needs.
    pub fn add_call_site(&mut self, site: CallSite) -> Call {
        self.calls.push(site)
    }

    /// Takes an instruction out of its block. Its debug records pass to the next, and forget its
    /// value.
    pub fn remove(&mut self, block: Block, position: usize) {
        let instructions = &mut self.blocks[block].instructions;
        let removed = instructions.remove(position);
        let next = instructions.get(position).copied();
        self.leave_block(removed);
        self.debug_records.retain(|record| record.before != removed || next.is_some());
        for record in &mut self.debug_records {
            if record.before == removed
                && let Some(next) = next
            {
                record.before = next;
            }
            for value in &mut record.values {
                if *value == DebugValue::Local(removed) {
                    *value = DebugValue::Unknown;
                }
            }
        }
    }

    /// The position of an instruction in its block.
    pub fn place_of(&self, instruction: Value) -> Option<(Block, usize)> {
        let block = self.block_of(instruction)?;
        Some((block, self.instructions(block).iter().rposition(|&other| other == instruction)?))
    }
}
