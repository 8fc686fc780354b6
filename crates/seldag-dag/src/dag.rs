//! The DAG of a whole function: one arena of nodes, with each block a range of it.
//!
//! Operands come before their users, and the order of the arena is a valid schedule. A node with several results
//! takes one place for each, so a [`Value`] is a plain index and a side table is a plain vector.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use seldag_base::{IndexVec, WideInt};
use seldag_machine::{Block, Origin, PhysicalRegister};
use smallvec::SmallVec;

use crate::{AssemblyOperand, CHAIN, ExtraId, Opcode, Source, TypeSet, ValueType};

seldag_base::index! {
    /// One result of a node. The first result also names the node.
    pub struct Value = "t";
}

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

impl Value {
    /// The one `EntryToken`.
    pub const ENTRY: Self = Self::new(0);

    /// Result number `index` of this node.
    #[inline]
    pub fn result(self, index: usize) -> Self {
        Self::new(self.index() + index)
    }
}

/// A field that is too large to sit in an opcode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Extra {
    /// A constant of more than 64 bits.
    Bits(WideInt),
    /// Which lane each lane of a shuffle picks, if any.
    Mask(Vec<Option<u32>>),
    /// The registers that a call or return reads, and those that a call defines.
    Registers {
        /// Those that hold arguments, or a function's result.
        uses: SmallVec<[PhysicalRegister; 8]>,
        /// Those that hold a call's result.
        definitions: SmallVec<[PhysicalRegister; 8]>,
    },
    /// The number of a template among the function's, and what it asks of each result and operand of its node.
    Assembly {
        /// A position in the function's list of templates.
        template: usize,
        /// Where each result goes.
        results: Vec<AssemblyOperand>,
        /// The other registers that it overwrites.
        clobbers: Vec<PhysicalRegister>,
        /// Where each operand goes.
        operands: Vec<AssemblyOperand>,
    },
}

/// One place of the arena. The later results of a node repeat all but its type.
#[derive(Clone, Copy, Debug)]
struct Node {
    opcode: Opcode,
    ty: ValueType,
    origin: Option<Origin>,
    first_operand: u32,
    operand_count: u32,
    result_index: u16,
    result_count: u16,
}

/// Whether a DAG merges equal nodes and keeps blocks apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Canonical,
    /// Nodes are appended as they come, to be copied into a canonical DAG later.
    Scratch,
}

/// How many recent nodes are remembered for merging. Forgetting one only leaves a duplicate.
const RECENT_NODES: usize = 512;

/// A function's nodes.
#[derive(Clone, Debug)]
pub struct Dag {
    nodes: IndexVec<Value, Node>,
    operands: Vec<Value>,
    /// Each block with its first node, dominators first.
    blocks: Vec<(Block, Value)>,
    block_start: Value,
    recent: Box<[Value; RECENT_NODES]>,
    mode: Mode,
    /// Given to each new node.
    pub(crate) origin: Option<Origin>,
}

impl Dag {
    /// An empty DAG with room for about `nodes` nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        let mut dag = Self {
            nodes: IndexVec::with_capacity(nodes),
            operands: Vec::with_capacity(2 * nodes),
            blocks: Vec::new(),
            block_start: Value::ENTRY,
            recent: Box::new([Value::ENTRY; RECENT_NODES]),
            mode: Mode::Canonical,
            origin: None,
        };
        dag.push(Opcode::EntryToken, &[CHAIN], &[]);
        dag
    }

    /// How many values there are.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    /// What the node of `value` does.
    #[inline]
    pub fn opcode(&self, value: Value) -> Opcode {
        self.nodes[value].opcode
    }

    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: Value) -> ValueType {
        self.nodes[value].ty
    }

    /// Whether the type of `value` is one of `types`.
    #[inline]
    pub fn has_type(&self, value: Value, types: impl TypeSet) -> bool {
        types.includes(self.ty(value))
    }

    /// The IR instruction that `value` was made from.
    pub fn origin(&self, value: Value) -> Option<Origin> {
        self.nodes[value].origin
    }

    /// The operands of the node of `value`.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let node = &self.nodes[value];
        &self.operands[node.first_operand as usize..][..node.operand_count as usize]
    }

    /// One of those.
    #[inline]
    pub fn operand(&self, value: Value, position: usize) -> Value {
        self.operands(value)[position]
    }

    /// The node that `value` is a result of.
    #[inline]
    pub fn node_of(&self, value: Value) -> Value {
        Value::new(value.index() - usize::from(self.nodes[value].result_index))
    }

    /// Each result of a node.
    #[inline]
    pub fn results(&self, node: Value) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        (0..self.nodes[node].result_count.into()).map(move |index| node.result(index))
    }

    /// The type of each result of a node.
    #[inline]
    pub fn result_types(&self, node: Value) -> SmallVec<[ValueType; 3]> {
        match self.nodes[node].result_count {
            1 => SmallVec::from_buf_and_len([self.ty(node); 3], 1),
            _ => self.results(node).map(|result| self.ty(result)).collect(),
        }
    }

    /// The value itself, or what it copies from an earlier block.
    #[inline]
    pub fn definition(&self, value: Value) -> Value {
        if matches!(self.opcode(value), Opcode::CopyFromReg(Source::Definition)) {
            self.operand(value, 1)
        } else {
            value
        }
    }

    /// The number, sign-extended, if `value` is an integer constant of at most 64 bits.
    #[inline]
    pub fn constant_of(&self, value: Value) -> Option<i64> {
        let Opcode::Constant(bits) = self.opcode(value) else { return None };
        Some(crate::fold::sign_extend(bits, self.ty(value).small_integer_bits()?))
    }

    /// Each block with the places of its nodes. The last node of a block is its terminator.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = (Block, std::ops::Range<usize>)> {
        self.blocks.iter().enumerate().map(|(position, &(block, start))| {
            (block, start.index()..self.blocks.get(position + 1).map_or(self.nodes.len(), |next| next.1.index()))
        })
    }

    /// The nodes that start in a range of places.
    #[inline]
    pub fn nodes(&self, places: std::ops::Range<usize>) -> impl DoubleEndedIterator<Item = Value> {
        places.map(Value::new).filter(|&value| self.nodes[value].result_index == 0)
    }

    /// The node that ends the block with these places.
    pub fn terminator(&self, places: std::ops::Range<usize>) -> Value {
        self.node_of(Value::new(places.end - 1))
    }

    pub(crate) fn set_origins(&mut self, origin: impl Fn(Value) -> Option<Origin>) {
        for value in self.nodes.indices() {
            self.nodes[value].origin = origin(self.node_of(value));
        }
    }

    pub(crate) fn set_opcode(&mut self, node: Value, opcode: Opcode) {
        self.results(node).for_each(|result| self.nodes[result].opcode = opcode);
    }

    pub(crate) fn start_block(&mut self, block: Block) {
        self.block_start = self.nodes.next_index();
        self.blocks.push((block, self.block_start));
    }

    /// From now on, nodes are appended just as they are given.
    pub(crate) fn become_scratch(&mut self) {
        self.mode = Mode::Scratch;
    }

    #[inline]
    pub(crate) fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        let node = &self.nodes[value];
        &mut self.operands[node.first_operand as usize..][..node.operand_count as usize]
    }

    /// Forgets every value after the first `count`.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.nodes.truncate(count);
    }

    /// Adds a node without folding it, or finds an equal pure one in this block.
    #[inline]
    pub(crate) fn add(&mut self, opcode: Opcode, types: &[ValueType], operands: &[Value]) -> Value {
        if self.mode == Mode::Scratch {
            return self.push(opcode, types, operands);
        }
        if operands.iter().any(|&operand| self.needs_import(operand)) {
            let imported: Values = operands.iter().map(|&operand| self.import(operand)).collect();
            return self.intern(opcode, types, &imported);
        }
        self.intern(opcode, types, operands)
    }

    /// Adds `node` of `old` with each operand mapped, and does not look for an equal one.
    #[inline]
    pub(crate) fn copy(&mut self, old: &Self, node: Value, map: impl Fn(Value) -> Value) -> Value {
        let (sources, Node { opcode, result_count, .. }) = (old.operands(node), old.nodes[node]);
        let first_operand = self.operands.len();
        self.operands.extend(sources.iter().map(|&source| map(source)));
        if self.operands[first_operand..].iter().any(|&operand| self.needs_import(operand)) {
            let operands: Values = self.operands.drain(first_operand..).collect();
            return self.add(opcode, &old.result_types(node), &operands);
        }
        let first = self.nodes.next_index();
        for index in 0..result_count.into() {
            self.nodes.push(Node { first_operand: first_operand as u32, ..old.nodes[node.result(index)] });
        }
        first
    }

    #[inline]
    fn needs_import(&self, value: Value) -> bool {
        value < self.block_start && !self.opcode(value).is_leaf()
    }

    /// `value` as this block sees it: through a `CopyFromReg`, if an earlier block defines it.
    #[inline]
    pub(crate) fn import(&mut self, value: Value) -> Value {
        if !self.needs_import(value) {
            return value;
        }
        let operands = [Value::ENTRY, self.definition(value)];
        self.intern(Opcode::CopyFromReg(Source::Definition), &[self.ty(value)], &operands)
    }

    fn intern(&mut self, opcode: Opcode, types: &[ValueType], operands: &[Value]) -> Value {
        let &[ty] = types else { return self.push(opcode, types, operands) };
        if ty.is_token() {
            return self.push(opcode, types, operands);
        }
        let bucket = bucket(opcode, ty, operands);
        let seen = self.recent[bucket];
        let is_equal = |node: &Node| {
            node.ty == ty && node.result_count == 1 && self.operands(seen).iter().eq(operands) && node.opcode == opcode
        };
        if seen >= self.block_start && self.nodes.get(seen).is_some_and(is_equal) {
            return seen;
        }
        self.recent[bucket] = self.push(opcode, types, operands);
        self.recent[bucket]
    }

    #[inline]
    fn push(&mut self, opcode: Opcode, types: &[ValueType], operands: &[Value]) -> Value {
        let first = self.nodes.next_index();
        let (first_operand, operand_count) = (self.operands.len() as u32, operands.len() as u32);
        self.operands.extend(operands.iter().copied());
        let (origin, result_count) = (self.origin, types.len() as u16);
        for (&ty, result_index) in types.iter().zip(0..) {
            self.nodes.push(Node { opcode, ty, origin, first_operand, operand_count, result_index, result_count });
        }
        first
    }
}

/// The large fields of a function's opcodes. They outlive the rebuilding of its DAG.
/// A node with several operands is told apart well enough by them and its kind.
#[inline]
fn bucket(opcode: Opcode, ty: ValueType, operands: &[Value]) -> usize {
    let hash = match *operands {
        [] | [_] => FxBuildHasher.hash_one((opcode, ty, operands.first())),
        [first, second] => FxBuildHasher.hash_one((std::mem::discriminant(&opcode), first, second)),
        _ => FxBuildHasher.hash_one((std::mem::discriminant(&opcode), operands)),
    };
    hash as usize % RECENT_NODES
}

pub(crate) type Extras = IndexVec<ExtraId, Extra>;

#[cfg(test)]
mod tests {
    #[test]
    fn a_node_stays_small() {
        assert_eq!(size_of::<super::Node>(), 40);
    }
}
