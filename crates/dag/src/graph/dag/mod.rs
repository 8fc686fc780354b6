//! The DAG of a whole function: one arena of nodes, with each block a range of it.
//!
//! Operands come before their users, and the order of the arena is a valid schedule. A node with
//! several results takes one place for each, so a [`Value`] is a plain index and a side table is a
//! plain vector.

mod add;

use seldag_base::{IndexVec, WideInt};
use seldag_machine::{Block, Origin, PhysicalRegister};
use smallvec::SmallVec;

use crate::graph::bits::sign_extend;
use crate::graph::fields::{AssemblyOperand, ExtraId, Source};
use crate::graph::opcode::Opcode;
use crate::graph::value_type::{CHAIN, TypeSet, ValueType};

seldag_base::index! {
    /// One result of a node. The first result also names the node.
    pub struct Value = "t";
}

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// The replacement for a node with one result.
pub fn one(value: Value) -> Values {
    Values::from_buf_and_len([value; 4], 1)
}

/// The replacements for a node with two results.
pub fn two(first: Value, second: Value) -> Values {
    Values::from_buf_and_len([first, second, first, first], 2)
}

impl Value {
    /// The one `EntryToken`.
    pub const ENTRY: Self = Self::new(0);

    /// Result number `index` of this node.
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
    /// The number of a template among the function's, and what it asks of each result and operand
    /// of its node.
    Assembly {
        /// A position in the function's list of templates.
        template: usize,
        /// Where each result goes.
        results: Vec<AssemblyOperand>,
        /// The other registers that it overwrites.
        clobbers: Vec<PhysicalRegister>,
        /// Those that may hold its operands, but lose their values if it unwinds.
        lost: Vec<PhysicalRegister>,
        /// Where each operand goes.
        operands: Vec<AssemblyOperand>,
    },
}

/// One place of the arena. The later results of a node repeat all but its type.
#[derive(Clone, Copy, Debug)]
struct ArenaNode {
    opcode: Opcode,
    ty: ValueType,
    origin: Option<Origin>,
    operands: OperandList,
    result_index: u16,
    result_count: u16,
}

/// How many operands a node holds itself.
const FEW: usize = 3;

/// A node's operands. Past [`FEW`] they lie in [`Dag::long_lists`], and the first of `few` is where
/// they start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct OperandList {
    /// Filled up with [`Value::ENTRY`].
    few: [Value; FEW],
    count: u32,
}

impl OperandList {
    fn are_few(&self) -> bool {
        self.count as usize <= FEW
    }

    fn range(&self) -> std::ops::Range<usize> {
        self.few[0].index()..self.few[0].index() + self.count as usize
    }
}

/// Whether a DAG merges equal nodes and keeps blocks apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Insertion {
    Canonical,
    /// Nodes are appended as they come, to be copied into a canonical DAG later.
    Scratch,
}

/// How many recent nodes are remembered for merging. Forgetting one only leaves a duplicate.
const RECENT_NODES: usize = 512;

/// A function's nodes.
#[derive(Clone, Debug)]
pub struct Dag {
    nodes: IndexVec<Value, ArenaNode>,
    long_lists: Vec<Value>,
    /// Each block with its first node, dominators first.
    blocks: Vec<(Block, Value)>,
    block_start: Value,
    recent: Box<[Value; RECENT_NODES]>,
    mode: Insertion,
    /// Given to each new node.
    pub(crate) origin: Option<Origin>,
}

impl Dag {
    /// An empty DAG with room for `nodes` nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        let mut dag = Self {
            nodes: IndexVec::with_capacity(nodes),
            long_lists: Vec::new(),
            blocks: Vec::new(),
            block_start: Value::ENTRY,
            recent: Box::new([Value::ENTRY; RECENT_NODES]),
            mode: Insertion::Canonical,
            origin: None,
        };
        dag.add(Opcode::EntryToken, &[CHAIN], &[]);
        dag
    }

    /// An empty DAG with room for a copy of this one.
    pub(crate) fn with_room_for_copy(&self) -> Self {
        let mut dag = Self::with_capacity(self.nodes.len());
        dag.blocks.reserve(self.blocks.len());
        dag.long_lists.reserve(self.long_lists.len());
        dag
    }

    pub(crate) fn reserve(&mut self, count: usize) {
        self.nodes.reserve(count);
    }

    /// How many values there are.
    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    /// What the node of `value` does.
    pub fn opcode(&self, value: Value) -> Opcode {
        self.nodes[value].opcode
    }

    /// The type of `value`.
    pub fn ty(&self, value: Value) -> ValueType {
        self.nodes[value].ty
    }

    /// The type of every value.
    pub(crate) fn types(&self) -> impl Iterator<Item = ValueType> {
        self.nodes.iter().map(|node| node.ty)
    }

    /// Whether the type of `value` is one of `types`.
    pub fn has_type(&self, value: Value, types: impl TypeSet) -> bool {
        types.includes(self.ty(value))
    }

    /// The IR instruction that `value` was made from.
    pub fn origin(&self, value: Value) -> Option<Origin> {
        self.nodes[value].origin
    }

    /// The operands of the node of `value`.
    pub fn operands(&self, value: Value) -> &[Value] {
        self.listed(&self.nodes[value].operands)
    }

    fn listed<'a>(&'a self, operands: &'a OperandList) -> &'a [Value] {
        operands.few.get(..operands.count as usize).unwrap_or_else(|| self.long_list(operands))
    }

    #[cold]
    fn long_list(&self, operands: &OperandList) -> &[Value] {
        &self.long_lists[operands.range()]
    }

    /// A copy of them.
    pub(crate) fn operand_list(&self, value: Value) -> Values {
        let operands @ OperandList { few: [first, second, third], count } =
            self.nodes[value].operands;
        if operands.are_few() {
            Values::from_buf_and_len([first, second, third, Value::ENTRY], count as usize)
        } else {
            Values::from_slice(self.long_list(&operands))
        }
    }

    /// One of those.
    pub fn operand(&self, value: Value, position: usize) -> Value {
        let operands = &self.nodes[value].operands;
        if operands.are_few() && position < operands.count as usize {
            operands.few[position]
        } else {
            self.operand_of_many(value, position)
        }
    }

    #[cold]
    fn operand_of_many(&self, value: Value, position: usize) -> Value {
        self.operands(value)[position]
    }

    /// The node that `value` is a result of.
    pub fn node_of(&self, value: Value) -> Value {
        Value::new(value.index() - usize::from(self.nodes[value].result_index))
    }

    /// Each result of a node.
    pub fn results(
        &self,
        node: Value,
    ) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        (node.index()..node.index() + usize::from(self.nodes[node].result_count)).map(Value::new)
    }

    /// Whether `is_wanted` accepts some result of a node.
    pub(crate) fn any_result(&self, node: Value, is_wanted: impl Fn(Value) -> bool) -> bool {
        let count = self.nodes[node].result_count.into();
        is_wanted(node) || (count > 1 && (1..count).any(|index| is_wanted(node.result(index))))
    }

    /// The type of each result of a node.
    pub fn result_types(&self, node: Value) -> SmallVec<[ValueType; 3]> {
        match self.nodes[node].result_count {
            1 => SmallVec::from_buf_and_len([self.ty(node); 3], 1),
            _ => self.results(node).map(|result| self.ty(result)).collect(),
        }
    }

    /// The value itself, or what it copies from an earlier block.
    pub fn definition(&self, value: Value) -> Value {
        if matches!(self.opcode(value), Opcode::CopyFromReg(Source::Definition)) {
            self.operand(value, 1)
        } else {
            value
        }
    }

    /// What makes an operand, in whichever block. Patterns are first tried against this.
    pub(crate) fn operand_opcode(&self, node: Value, position: usize) -> Opcode {
        let operand = self.operands(node).get(position).copied().unwrap_or(Value::ENTRY);
        self.opcode(self.definition(operand))
    }

    /// The number, sign-extended, if `value` is an integer constant of at most 64 bits.
    pub fn constant_of(&self, value: Value) -> Option<i64> {
        let Opcode::Constant(bits) = self.opcode(value) else { return None };
        Some(sign_extend(bits, self.ty(value).small_integer_bits()?))
    }

    /// Each block with the places of its nodes. The last node of a block is its terminator.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = (Block, std::ops::Range<usize>)> {
        self.blocks.iter().enumerate().map(|(position, &(block, start))| {
            let end = self.blocks.get(position + 1).map_or(self.nodes.len(), |next| next.1.index());
            (block, start.index()..end)
        })
    }

    /// The nodes that start in a range of places.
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
        for result in self.results(node) {
            self.nodes[result].opcode = opcode;
        }
    }

    pub(crate) fn start_block(&mut self, block: Block) {
        self.block_start = self.nodes.next_index();
        self.blocks.push((block, self.block_start));
    }

    /// From now on, nodes are appended just as they are given.
    pub(crate) fn become_scratch(&mut self) {
        self.mode = Insertion::Scratch;
    }

    pub(crate) fn operands_mut(&mut self, node: Value) -> &mut [Value] {
        match &mut self.nodes[node].operands {
            operands if operands.are_few() => &mut operands.few[..operands.count as usize],
            operands => &mut self.long_lists[operands.range()],
        }
    }

    /// Forgets every value after the first `count`.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.nodes.truncate(count);
    }
}

/// The large fields of a function's opcodes. They outlive the rebuilding of its DAG.
pub(crate) type Extras = IndexVec<ExtraId, Extra>;

#[cfg(test)]
mod tests {
    #[test]
    fn a_node_stays_small() {
        assert_eq!(size_of::<super::ArenaNode>(), 48);
    }
}
