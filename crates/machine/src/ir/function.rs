//! A function of machine instructions: an arena, with each block a linked list through it.
//!
//! Inserting, moving and removing an instruction take constant time. Until blocks are laid out,
//! control never falls through: a block ends in an unconditional terminator, or has no successors.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::{Align, Cfg, CfgCache, IndexVec, MemRef, Remarks};
use seldag_object::{Address, Label};
use smallvec::SmallVec;

use crate::ir::assembly::Assembly;
use crate::ir::debug::Debugging;
use crate::ir::description::{Description, Opcode, Tables};
use crate::ir::frame::Frame;
use crate::ir::ids::{AddressId, Block, Instruction, MemRefId, Origin};
use crate::ir::instruction::{Constraint, InstructionData, Operand};
use crate::ir::registers::{RegisterClass, Units, VirtualRegister};
use crate::ir::unwind::Unwinding;

/// The share of a block's runs that take an edge, from 0 to 1.
pub type Probability = f32;

/// A way out of a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// Where it goes.
    pub to: Block,
    /// How likely it is.
    pub probability: Probability,
}

/// What a [`Block`] has besides its instructions.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Each successor once.
    pub successors: SmallVec<[Edge; 2]>,
    /// The number by which a `blockaddress` names this block. Edges from a computed goto to it
    /// cannot be split.
    pub address_taken: Option<u32>,
    /// The jump table through which the block's indirect branch goes.
    pub jump_table: Option<Label>,
    /// Its branch closes a loop on a counter that runs down to zero, and does not start there.
    pub is_counted: bool,
    /// It is the kernel of a software pipeline, and its instructions stand in the order of their
    /// cycles.
    pub is_scheduled: bool,
    /// Placement expects most runs of the function not to reach it.
    pub is_rare: bool,
    first: Option<Instruction>,
    last: Option<Instruction>,
}

/// What a label of the function stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Data {
    /// The place of a `LABEL` instruction.
    Code,
    /// An entry of the constant pool.
    Constant {
        /// As they lie in memory.
        bytes: Vec<u8>,
        /// What their start needs.
        align: Align,
    },
    /// The addresses of blocks; if `is_relative`, their 32-bit distances from the table.
    JumpTable {
        /// One for each index.
        targets: Vec<Block>,
        /// Whether the entries are distances.
        is_relative: bool,
    },
}

/// What the passes should favour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// `-O0` or `optnone`.
    CompileTime,
    /// The fastest code.
    #[default]
    Speed,
    /// `optsize` or `minsize`.
    Size,
}

/// A place between instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Before all that is in a block.
    Start(Block),
    /// Just before an instruction.
    Before(Instruction),
    /// Just after an instruction.
    After(Instruction),
    /// After all that is in a block.
    End(Block),
}

#[derive(Clone, Copy, Debug)]
struct Links {
    block: Option<Block>,
    previous: Option<Instruction>,
    next: Option<Instruction>,
}

/// A function from selection to emission.
#[derive(Clone, Debug)]
pub struct Function {
    /// The target's registers and instructions.
    pub tables: &'static Tables,
    /// What the passes should favour.
    pub goal: Goal,
    /// Every block that was ever made.
    pub blocks: IndexVec<Block, BlockData>,
    /// The blocks in use, in the order of emission. The entry is first and has no predecessors.
    pub layout: Vec<Block>,
    /// The class of each virtual register.
    pub classes: IndexVec<VirtualRegister, RegisterClass>,
    /// The symbols that operands name.
    pub addresses: IndexVec<AddressId, Address>,
    /// What is known about the memory that instructions touch.
    pub accesses: IndexVec<MemRefId, MemRef>,
    /// What each of its labels stands for.
    pub labels: IndexVec<Label, Data>,
    /// The numbers of blocks whose address is taken, but that nothing reaches. Any address will do
    /// for them.
    pub dead_addresses: Vec<u32>,
    /// The templates of its inline assembly.
    pub assemblies: Vec<Assembly>,
    /// The calls of the IR that are `nomerge` or `noduplicate`. Each must stay one instruction of
    /// its own.
    pub unique_calls: FxHashSet<Origin>,
    /// What it keeps on the stack.
    pub frame: Frame,
    /// The reserved registers that hardware loops have taken. Unlike the others, they are not
    /// always live.
    pub loop_registers: Units,
    /// What it tells an unwinder.
    pub unwinding: Unwinding,
    /// Given if a debugger is to know about it.
    pub debugging: Option<Debugging>,
    /// What its passes say of their decisions.
    pub remarks: Remarks<Origin>,
    descriptions: &'static [&'static Description],
    instructions: IndexVec<Instruction, InstructionData>,
    links: IndexVec<Instruction, Links>,
    address_ids: FxHashMap<Address, AddressId>,
    /// See [`Self::namers`].
    namers: Vec<Instruction>,
    cfg: CfgCache<Block>,
}

impl Function {
    /// A function with no blocks.
    pub fn new(tables: &'static Tables, goal: Goal) -> Self {
        Self {
            tables,
            goal,
            blocks: IndexVec::new(),
            layout: Vec::new(),
            classes: IndexVec::new(),
            addresses: IndexVec::new(),
            accesses: IndexVec::new(),
            labels: IndexVec::new(),
            dead_addresses: Vec::new(),
            assemblies: Vec::new(),
            unique_calls: FxHashSet::default(),
            frame: Frame::default(),
            loop_registers: Units::NONE,
            unwinding: Unwinding::default(),
            debugging: None,
            remarks: Remarks::default(),
            descriptions: tables.by_opcode(),
            instructions: IndexVec::new(),
            links: IndexVec::new(),
            address_ids: FxHashMap::default(),
            namers: Vec::new(),
            cfg: CfgCache::default(),
        }
    }

    /// Makes room for `count` more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.instructions.reserve(count);
        self.links.reserve(count);
        self.classes.reserve(count);
    }

    /// A new empty block, at the end of the layout.
    pub fn add_block(&mut self) -> Block {
        let block = self.blocks.push(BlockData::default());
        self.layout.push(block);
        block
    }

    /// The block that it starts in.
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// The graph of its blocks as they are now.
    pub fn cfg(&self) -> Arc<Cfg<Block>> {
        self.cfg.get(self.blocks.len(), self.entry(), |block| self.successors(block))
    }

    /// Where control may go from `block`.
    pub fn successors(&self, block: Block) -> impl ExactSizeIterator<Item = Block> {
        self.blocks[block].successors.iter().map(|edge| edge.to)
    }

    /// A new virtual register.
    pub fn add_register(&mut self, class: RegisterClass) -> VirtualRegister {
        self.classes.push(class)
    }

    /// The row for `address`, which is added if it is new.
    pub fn address_id(&mut self, address: Address) -> AddressId {
        *self
            .address_ids
            .entry(address)
            .or_insert_with_key(|address| self.addresses.push(address.clone()))
    }

    /// The description of an instruction's opcode.
    pub fn describe(&self, instruction: Instruction) -> &'static Description {
        self.descriptions[self[instruction].opcode.number()]
    }

    /// What an instruction loads or stores, if that is known.
    pub fn access(&self, instruction: Instruction) -> Option<&MemRef> {
        self[instruction].access.map(|access| &self.accesses[access])
    }

    /// One more than the highest instruction index, for sizing side tables.
    pub fn instruction_count(&self) -> usize {
        self.instructions.len()
    }

    /// The block that holds `instruction`, unless it was removed.
    pub fn block_of(&self, instruction: Instruction) -> Option<Block> {
        self.links[instruction].block
    }

    /// The first instruction of a block.
    pub fn first(&self, block: Block) -> Option<Instruction> {
        self.blocks[block].first
    }

    /// The last instruction of a block.
    pub fn last(&self, block: Block) -> Option<Instruction> {
        self.blocks[block].last
    }

    /// The instruction after one, in its block.
    pub fn next(&self, instruction: Instruction) -> Option<Instruction> {
        self.links[instruction].next
    }

    /// The instruction before one, in its block.
    pub fn previous(&self, instruction: Instruction) -> Option<Instruction> {
        self.links[instruction].previous
    }

    /// The instructions of a block, in order.
    pub fn instructions(&self, block: Block) -> impl Iterator<Item = Instruction> {
        std::iter::successors(self.first(block), |&instruction| self.next(instruction))
    }

    /// Whether `test` accepts some instruction, even one that was removed. This is much quicker
    /// than a walk of the blocks.
    pub fn any_instruction(&self, test: impl Fn(&InstructionData) -> bool) -> bool {
        self.instructions.iter().any(test)
    }

    /// Shows `visit` every instruction that is in a block, reachable or not, in no useful order.
    /// That saves following the links.
    pub(crate) fn for_each_in_any_order(
        &self,
        mut visit: impl FnMut(Instruction, &InstructionData),
    ) {
        for ((instruction, data), links) in self.instructions.enumerate().zip(self.links.iter()) {
            if links.block.is_some() {
                visit(instruction, data);
            }
        }
    }

    /// Shows `visit` every instruction, in the order of the layout.
    pub fn for_each_instruction(&self, mut visit: impl FnMut(Instruction, &InstructionData)) {
        for &block in &self.layout {
            let mut next = self.first(block);
            while let Some(instruction) = next {
                visit(instruction, &self[instruction]);
                next = self.next(instruction);
            }
        }
    }

    /// The instructions of a block, from the last to the first.
    pub fn instructions_backwards(&self, block: Block) -> impl Iterator<Item = Instruction> {
        std::iter::successors(self.last(block), |&instruction| self.previous(instruction))
    }

    /// The instructions that name a block without being a branch or a phi. Each did so when it was
    /// inserted.
    pub(crate) fn namers(&self) -> impl Iterator<Item = Instruction> {
        self.namers.iter().copied().filter(|&instruction| self.block_of(instruction).is_some())
    }

    /// The place just before the terminators of `block`.
    pub fn before_terminators(&self, block: Block) -> Position {
        let terminators = self
            .instructions_backwards(block)
            .take_while(|&last| self.describe(last).is_terminator());
        terminators.last().map_or(Position::End(block), Position::Before)
    }

    /// Adds an instruction, and marks the uses that its description ties.
    pub fn insert(&mut self, position: Position, mut data: InstructionData) -> Instruction {
        let description = self.descriptions[data.opcode.number()];
        if !description.is_terminator() && data.opcode != Opcode::PHI && data.target().is_some() {
            self.namers.push(self.instructions.next_index());
        }
        for &(definition, tied) in description.ties {
            if let Operand::Register(operand) = &mut data.uses_mut()[usize::from(tied)] {
                operand.constraint = Constraint::Tied(definition);
            }
        }
        let instruction = self.instructions.push(data);
        self.links.push(Links { block: None, previous: None, next: None });
        self.link(instruction, position);
        instruction
    }

    /// Moves an instruction, or brings a removed one back.
    pub fn move_to(&mut self, instruction: Instruction, position: Position) {
        self.remove(instruction);
        self.link(instruction, position);
    }

    /// Takes an instruction out of its block. Its data stays readable.
    pub fn remove(&mut self, instruction: Instruction) {
        let Links { block: Some(block), previous, next } = self.links[instruction] else { return };
        self.join(block, previous, next);
        self.links[instruction].block = None;
    }

    #[inline(always)]
    fn link(&mut self, instruction: Instruction, position: Position) {
        let block_of = |neighbour| {
            self.block_of(neighbour).expect("a position is beside an instruction in a block")
        };
        let (block, previous, next) = match position {
            Position::Start(block) => (block, None, self.first(block)),
            Position::Before(next) => (block_of(next), self.previous(next), Some(next)),
            Position::After(previous) => (block_of(previous), Some(previous), self.next(previous)),
            Position::End(block) => (block, self.last(block), None),
        };
        self.links[instruction].block = Some(block);
        self.join(block, previous, Some(instruction));
        self.join(block, Some(instruction), next);
    }

    #[inline(always)]
    fn join(&mut self, block: Block, previous: Option<Instruction>, next: Option<Instruction>) {
        match previous {
            Some(previous) => self.links[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.links[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }
}

impl std::ops::Index<Instruction> for Function {
    type Output = InstructionData;

    fn index(&self, instruction: Instruction) -> &InstructionData {
        &self.instructions[instruction]
    }
}

impl std::ops::IndexMut<Instruction> for Function {
    fn index_mut(&mut self, instruction: Instruction) -> &mut InstructionData {
        &mut self.instructions[instruction]
    }
}
