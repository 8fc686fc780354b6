//! The state of one function's translation: the DAG value of each IR value, the open block, and the
//! chain of its effects. The other files add a method for each kind of instruction.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use seldag_base::{BitSet, Cfg, IndexVec};
use seldag_dag::{
    Builder, CHAIN, I1, Incoming, Opcode, PhiId, Place, Reduction, ResultPassing, Value, ValueType,
    Values,
};
use seldag_ir as ir;
use seldag_ir::{Body, Kind, Module};
use seldag_machine::{Block, PhysicalRegister, Slot};
use seldag_object::SmallData;

use crate::loops::LoopFacts;
use crate::memory::describe::Describer;
use crate::translate::field_list::FieldList;
use crate::translate::phi_inputs::PhiInputs;
use crate::translate::probabilities::Estimator;

/// The choices that translation leaves to its caller.
#[derive(Clone, Copy, Debug, Default)]
pub struct TranslateOptions {
    /// Which variables are addressed from the global pointer.
    pub small_data: SmallData,
    /// Whether a product may be added without being rounded, where the IR allows either.
    pub may_fuse: bool,
    /// Whether objects whose lives do not overlap may share a slot.
    pub may_share_slots: bool,
    /// Whether the combiner will run before legalization. Translation may then leave it work.
    pub will_combine: bool,
}

/// Which accesses must not be told apart by their metadata.
#[derive(Default)]
pub(super) struct Sharing {
    pub is_in_use: bool,
    /// The `alloca`s that share a slot.
    pub objects: BitSet<ir::Value>,
    /// The blocks in which one of those may be live, and reached through any pointer.
    pub exposed_blocks: BitSet<ir::Block>,
}

/// For each long vector that is used: the reduction that is all that is seen of it, if there is
/// one.
pub(super) type Reduced = FxHashMap<ir::Value, Option<Reduction>>;

pub(super) struct Translator<'a> {
    pub b: &'a Builder<'a>,
    pub options: TranslateOptions,
    /// See [`TargetLowering::has_scalable_vectors`](seldag_dag::TargetLowering).
    pub has_scalable_vectors: bool,
    pub module: &'a Module,
    pub global: ir::Global,
    pub function: &'a ir::Function,
    pub signature: ir::Signature<'a>,
    pub body: &'a Body,
    pub cfg: &'a Cfg<ir::Block>,
    pub facts: &'a LoopFacts,
    pub estimator: Estimator<'a>,
    pub describer: Describer<'a>,
    pub phi_inputs: &'a PhiInputs,
    pub values: IndexVec<ir::Value, Option<Value>>,
    pub aggregates: FxHashMap<ir::Value, FieldList>,
    /// For each struct that has been met, how many fields come before each member and before its
    /// end.
    pub member_starts: RefCell<FxHashMap<ir::Type, Vec<usize>>>,
    /// The register of a phi's first field. The others follow it.
    pub phis: IndexVec<ir::Value, Option<PhiId>>,
    pub slots: FxHashMap<ir::Value, Slot>,
    pub sharing: Sharing,
    /// For the stack protector.
    pub taken_addresses: OnceCell<BitSet<ir::Value>>,
    /// The slot that holds a pointer parameter or the address of a dynamic `alloca`, in unoptimised
    /// code.
    pub address_slots: FxHashMap<ir::Value, Slot>,
    /// Where each IR block starts, once an edge leads there.
    pub blocks: IndexVec<ir::Block, Option<Block>>,
    /// The places in reverse postorder of the blocks that an edge leads to, and that have no code
    /// yet.
    pub reached: BinaryHeap<Reverse<usize>>,
    pub ir_block: ir::Block,
    /// The block that is being filled, until it has its terminator.
    pub block: Option<Block>,
    /// The last effect, not counting `loads`.
    pub chain: Value,
    /// The chains of the plain loads since then. They need no order among themselves.
    pub loads: Vec<Value>,
    pub result: ResultPassing,
    /// For each landing pad that has been met, the number of its clauses.
    pub clause_lists: FxHashMap<ir::Value, u32>,
    /// The selector of each exception type that has been met. Null stands for any type.
    pub type_numbers: RefCell<FxHashMap<Option<ir::Global>, u32>>,
    pub canary: Option<Place>,
    pub reduced: OnceCell<Reduced>,
    /// The parts of each scalable vector that an `interleave` has made.
    pub interleaved: FxHashMap<Value, Values>,
    pub incoming: Incoming,
    /// The registers with unnamed arguments that a `musttail` call passes on.
    pub forwarded: Vec<(PhysicalRegister, Value)>,
}

impl<'a> Translator<'a> {
    pub fn new(
        b: &'a Builder,
        module: &'a Module,
        function: ir::Global,
        body: &'a Body,
        cfg: &'a Cfg<ir::Block>,
        facts: &'a LoopFacts,
        phi_inputs: &'a PhiInputs,
    ) -> Self {
        let estimator = Estimator::new(body, cfg, b.goal());
        let loops = estimator.loops;
        let word = ir::Type::int(b.pointer_type().bits());
        Self {
            b,
            options: TranslateOptions::default(),
            has_scalable_vectors: b.target.has_scalable_vectors(),
            module,
            global: function,
            function: module.function(function),
            signature: module.types.signature(module.globals[function].value_type),
            body,
            cfg,
            facts,
            describer: Describer::new(module, module.function(function), body, word, loops),
            estimator,
            phi_inputs,
            values: IndexVec::filled(None, body.value_count()),
            aggregates: FxHashMap::default(),
            member_starts: RefCell::default(),
            phis: IndexVec::filled(None, body.value_count()),
            slots: FxHashMap::default(),
            sharing: Sharing::default(),
            taken_addresses: OnceCell::new(),
            address_slots: FxHashMap::default(),
            blocks: IndexVec::filled(None, body.block_count()),
            reached: BinaryHeap::new(),
            ir_block: Body::ENTRY,
            block: None,
            chain: Value::ENTRY,
            loads: Vec::new(),
            clause_lists: FxHashMap::default(),
            type_numbers: RefCell::default(),
            canary: None,
            reduced: OnceCell::new(),
            interleaved: FxHashMap::default(),
            incoming: Incoming::default(),
            forwarded: Vec::new(),
            result: ResultPassing::Registers(Vec::new(), Vec::new()),
        }
    }

    /// Starts on the first of the blocks that are reached.
    pub fn enter_next_block(&mut self) -> Option<ir::Block> {
        let Reverse(position) = self.reached.pop()?;
        self.ir_block = self.cfg.reverse_postorder()[position];
        // The entry is open already, for the arguments.
        if self.ir_block != Body::ENTRY {
            self.start_block(self.blocks[self.ir_block].expect("a reached block has a start"));
        }
        Some(self.ir_block)
    }

    pub fn start_block(&mut self, block: Block) {
        self.b.start_block(block);
        self.block = Some(block);
        self.chain = Value::ENTRY;
    }

    /// A chain that follows every effect so far.
    pub fn root(&mut self) -> Value {
        if !self.loads.is_empty() {
            self.chain = self.b.token_factor(&self.loads);
            self.loads.clear();
        }
        self.chain
    }

    /// The DAG value of a scalar or vector.
    pub fn value(&self, value: ir::Value) -> Value {
        match self.values[value] {
            Some(_) if self.is_compare_of_another_block(value) => self.compute(value),
            Some(known) => known,
            None => self.constant(value),
        }
    }

    /// The same for a use that only passes the value on, and so needs no code for `undef`.
    pub fn moved_value(&self, value: ir::Value) -> Value {
        if self.body.kind(value) == Kind::Undef {
            return self.b.undef(self.value_type(self.body.ty(value)));
        }
        self.value(value)
    }

    /// Repeating a compare beside its user is cheaper than keeping its result in a scarce register.
    fn is_compare_of_another_block(&self, value: ir::Value) -> bool {
        matches!(self.body.kind(value), Kind::ICmp(_))
            && self.body.block_of(value) != Some(self.ir_block)
            && self.is_cheap_compare(value)
    }

    /// A target without registers for conditions selects a compare together with its user. It then
    /// needs no node until there is one, and a branch can have it in a legal type at once.
    pub fn is_compared_at_uses(&self, compare: ir::Value) -> bool {
        !self.b.is_legal_type(I1)
            && self.is_cheap_compare(compare)
            && !self.value_type(self.body.ty(compare)).is_vector()
    }

    fn is_cheap_compare(&self, compare: ir::Value) -> bool {
        let compared = self.value_type(self.body.ty(self.body.operand(compare, 0)));
        (2..=self.b.widest_integer().bits()).contains(&compared.bits())
    }

    /// The first `N` operands of an instruction.
    pub fn operands<const N: usize>(&self, instruction: ir::Value) -> [Value; N] {
        std::array::from_fn(|position| self.value(self.body.operand(instruction, position)))
    }

    /// The DAG value of each field of any value.
    pub fn fields(&self, value: ir::Value) -> Values {
        if !self.body.ty(value).is_aggregate() {
            return seldag_dag::one(self.moved_value(value));
        }
        self.aggregates
            .get(&value)
            .map_or_else(|| self.constant_aggregate(value), FieldList::to_values)
    }

    pub fn define(&mut self, instruction: ir::Value, value: Value) {
        self.values[instruction] = Some(value);
    }

    pub fn define_fields(&mut self, instruction: ir::Value, fields: Values) {
        if self.body.ty(instruction).is_aggregate() {
            self.aggregates.insert(instruction, FieldList::new(&fields));
        } else {
            self.values[instruction] = fields.first().copied();
        }
    }

    /// Whether the size of a `ty` is not known until run time.
    pub fn is_scalable(&self, ty: ir::Type) -> bool {
        self.has_scalable_vectors && self.module.types.is_scalable(ty)
    }

    /// Refuses `instruction`, and gives a stand-in for its value.
    pub fn refuse(&self, instruction: ir::Value, what: impl Into<String>) -> Value {
        self.b.refuse(what);
        self.b.undef(self.value_type(self.body.ty(instruction)))
    }

    /// Adds a node that gives only a chain.
    pub fn effect(&mut self, opcode: Opcode, operands: &[Value]) {
        let operands = self.after_root(operands);
        self.chain = self.b.unfolded(opcode, &[CHAIN], &operands);
    }

    fn after_root(&mut self, operands: &[Value]) -> Values {
        let mut all = seldag_dag::one(self.root());
        for &operand in operands.iter() {
            all.push(operand);
        }
        all
    }

    /// Adds a node that gives a value and a chain.
    pub fn effect_with_result(
        &mut self,
        opcode: Opcode,
        ty: ValueType,
        operands: &[Value],
    ) -> Value {
        let operands = self.after_root(operands);
        let node = self.b.unfolded(opcode, &[ty, CHAIN], &operands);
        self.chain = node.result(1);
        node
    }

    /// Stores `value` in a new stack slot.
    pub fn spill(&mut self, value: Value) -> Place {
        let slot = self.b.temporary(self.b.ty(value).bytes());
        self.chain = self.b.store(self.root(), value, slot);
        slot
    }

    /// A load that follows every effect so far, and that later ones follow.
    pub fn read(&mut self, ty: ValueType, place: Place) -> Value {
        let value;
        (value, self.chain) = self.b.load(self.root(), ty, place);
        value
    }

    /// The volatile word at `address`.
    pub fn word_at(&self, address: Value) -> Place {
        let mut place = Place::unknown(address, self.b.pointer_type().bytes());
        place.access.is_volatile = true;
        place
    }
}
