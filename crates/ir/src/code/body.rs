//! The blocks and instructions of one function, and the questions that passes ask about them. Each
//! takes constant time, but for the phis of a block and the graph.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seldag_base::{Cfg, CfgCache, IndexVec};

use super::call_site::CallSite;
use super::debug_record::DebugRecord;
use super::instruction::{Aliasing, Call, Kind};
use super::span::Span;
use super::values::{Value, Values};
use crate::ids::Node;
use crate::types::ty::Type;

seldag_base::index! {
    /// A basic block. Those of the input are numbered in its order.
    pub struct Block = "bb";
}

seldag_base::index! {
    pub(super) struct AliasingIndex = "aliasing";
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BlockData {
    pub(crate) instructions: Vec<Value>,
    pub(crate) address_number: Option<u32>,
}

/// What an instruction has and a constant lacks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct InstructionDetails {
    pub(crate) block: Option<Block>,
    /// Successors, or the incoming blocks of a phi.
    pub(super) targets: Span,
    /// Branch weights, or the indices into an aggregate.
    pub(super) numbers: Span,
    pub(super) aliasing: Option<AliasingIndex>,
    pub(crate) origin: Origin,
}

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Its byte offset in the text of the module, or zero.
    pub offset: u32,
    /// Its `!dbg` node, a `DILocation`.
    pub debug_node: Option<Node>,
}

/// The names that the input gives, if they were asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct StatedNames {
    pub(crate) values: FxHashMap<Value, Box<[u8]>>,
    pub(crate) blocks: FxHashMap<Block, Box<[u8]>>,
}

/// A function's code. It dereferences to its [`Values`].
#[derive(Clone, Debug)]
pub struct Body {
    pub(crate) values: Values,
    parameters: Vec<Value>,
    pub(crate) blocks: IndexVec<Block, BlockData>,
    /// May be shorter than the values, if the last of those are constants.
    pub(super) details: IndexVec<Value, InstructionDetails>,
    pub(super) targets: Vec<Block>,
    pub(super) numbers: Vec<u32>,
    pub(super) aliasing: IndexVec<AliasingIndex, Aliasing>,
    pub(crate) calls: IndexVec<Call, CallSite>,
    pub(crate) debug_records: Vec<DebugRecord>,
    pub(crate) assignments: Vec<(Value, Node)>,
    /// The node of each metadata argument that is one.
    pub(crate) metadata_arguments: FxHashMap<Value, Node>,
    /// The `!llvm.loop` of each branch that has one.
    pub(crate) loop_hints: FxHashMap<Value, Node>,
    pub(crate) names: StatedNames,
    cfg: CfgCache<Block>,
}

impl Deref for Body {
    type Target = Values;

    fn deref(&self) -> &Values {
        &self.values
    }
}

impl DerefMut for Body {
    fn deref_mut(&mut self) -> &mut Values {
        &mut self.values
    }
}

impl Body {
    /// Where the function starts. Nothing branches to it.
    pub const ENTRY: Block = Block::new(0);

    /// A body with these parameters and an empty entry block.
    pub fn new(parameters: &[Type]) -> Self {
        let mut body = Self {
            values: Values::default(),
            parameters: Vec::new(),
            blocks: IndexVec::filled(BlockData::default(), 1),
            details: IndexVec::new(),
            targets: Vec::new(),
            numbers: Vec::new(),
            aliasing: IndexVec::new(),
            calls: IndexVec::new(),
            debug_records: Vec::new(),
            assignments: Vec::new(),
            metadata_arguments: FxHashMap::default(),
            loop_hints: FxHashMap::default(),
            names: StatedNames::default(),
            cfg: CfgCache::default(),
        };
        body.parameters.reserve_exact(parameters.len());
        for (position, &ty) in (0..).zip(parameters) {
            let parameter = body.create(Kind::Parameter(position), ty, &[]);
            body.parameters.push(parameter);
        }
        body
    }

    /// In order.
    pub fn parameters(&self) -> &[Value] {
        &self.parameters
    }

    /// How many blocks there are, reachable or not.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// Every block, reachable or not. The iterator does not borrow the body.
    pub fn blocks(
        &self,
    ) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone + use<> {
        self.blocks.indices()
    }

    /// Phis first and the terminator last.
    pub fn instructions(&self, block: Block) -> &[Value] {
        &self.blocks[block].instructions
    }

    /// The phis that open a block.
    pub fn phis(&self, block: Block) -> &[Value] {
        let instructions = self.instructions(block);
        let is_phi = |&&value: &&Value| matches!(self.kind(value), Kind::Phi);
        let count = instructions.iter().take_while(is_phi).count();
        &instructions[..count]
    }

    /// The last instruction of a block that is complete.
    pub fn terminator(&self, block: Block) -> Value {
        *self.instructions(block).last().expect("a block ends in a terminator")
    }

    /// In the order that [`Kind`] gives for the terminator.
    pub fn successors(&self, block: Block) -> &[Block] {
        self.instructions(block).last().map_or(&[], |&terminator| self.targets(terminator))
    }

    /// The successors of a terminator, or the blocks that the operands of a phi come from.
    pub fn targets(&self, instruction: Value) -> &[Block] {
        &self.targets[self.details[instruction].targets.range()]
    }

    /// The entries of a phi.
    pub fn incoming(&self, phi: Value) -> impl ExactSizeIterator<Item = (Block, Value)> {
        self.targets(phi).iter().copied().zip(self.operands(phi).iter().copied())
    }

    /// The block that an instruction was last put in. Parameters and constants have none.
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self.details.get(value)?.block
    }

    /// The number by which a `blockaddress` names the block, if one does.
    pub fn address_number(&self, block: Block) -> Option<u32> {
        self.blocks[block].address_number
    }

    /// The path of an `extractvalue` or an `insertvalue`.
    pub fn indices(&self, instruction: Value) -> &[u32] {
        &self.numbers[self.details[instruction].numbers.range()]
    }

    /// One weight for each successor of a terminator or each side of a select, if the profile gives
    /// them.
    pub fn branch_weights(&self, instruction: Value) -> Option<&[u32]> {
        let ways = if self.kind(instruction) == Kind::Select {
            2
        } else {
            self.targets(instruction).len()
        };
        let weights = self.indices(instruction);
        if ways > 1 && weights.len() == ways { Some(weights) } else { None }
    }

    /// What metadata says about the memory that an instruction touches.
    pub fn aliasing(&self, instruction: Value) -> Aliasing {
        self.details[instruction].aliasing.map(|index| self.aliasing[index]).unwrap_or_default()
    }

    /// Where an instruction came from.
    pub fn origin(&self, instruction: Value) -> Origin {
        self.details[instruction].origin
    }

    /// In the order of the input. Edits do not update them.
    pub fn debug_records(&self) -> &[DebugRecord] {
        &self.debug_records
    }

    /// Each instruction that has a `!DIAssignID`, with that node. Edits do not update them.
    pub fn assignments(&self) -> &[(Value, Node)] {
        &self.assignments
    }

    /// The details that the kind of a call names.
    pub fn call_site(&self, call: Call) -> &CallSite {
        &self.calls[call]
    }

    /// What a call, an invoke or a `callbr` calls. An intrinsic has no callee.
    pub fn callee(&self, call: Value) -> Option<Value> {
        let has_callee =
            matches!(self.kind(call), Kind::Call(_) | Kind::Invoke(_) | Kind::CallBr(_));
        self.operands(call).last().copied().filter(|_| has_callee)
    }

    /// The arguments of any kind of call.
    pub fn arguments(&self, call: Value) -> &[Value] {
        let operands = self.operands(call);
        if self.callee(call).is_some() { &operands[..operands.len() - 1] } else { operands }
    }

    /// The graph of its blocks as they are now.
    pub fn cfg(&self) -> Arc<Cfg<Block>> {
        self.cfg.get(self.blocks.len(), Self::ENTRY, |block| self.successors(block).iter().copied())
    }
}
