//! The one way to make nodes: a builder that folds each new node, and merges it with an equal one.
//!
//! Its methods take `&self`, so that a rule can nest them and read like the formula that it
//! implements.

use std::cell::{Cell, Ref, RefCell, RefMut};

use seldag_base::{Align, WideInt};
use seldag_machine::{Block, Function, Goal, Half, Origin, PhysicalRegister, RegisterClass};
use seldag_object::{Address, Modifier, Symbol};

use crate::graph::bits::low_mask;
use crate::graph::dag::{Dag, Extra, Extras, Value, Values};
use crate::graph::facts::{ByteOrder, RelocationModel, TargetFacts};
use crate::graph::fields::{
    Condition, Destination, Extension, ExtraId, FloatCondition, PhiId, Signedness, Source,
};
use crate::graph::opcode::Opcode;
use crate::graph::value_type::{CHAIN, I1, I16, I32, TypeSet, ValueType};
use crate::graph::watched::Watched;

/// Holds a function's DAG, and makes and inspects its nodes.
pub struct NodeBuilder<'a> {
    /// Whether the code may be loaded at any address.
    pub relocation: RelocationModel,
    pub(crate) facts: TargetFacts<'a>,
    pub(crate) dag: RefCell<Dag>,
    /// Nodes name its blocks, stack slots, addresses and accesses.
    function: &'a RefCell<Function>,
    extras: RefCell<Extras>,
    /// The legal scalar integers, from the narrowest.
    integer_types: Vec<ValueType>,
    /// Bit `n` is set if the integer of `n` bits is legal, for `n` up to 64.
    legal_widths: u128,
    phi_count: Cell<usize>,
    refusal: RefCell<Option<String>>,
    /// The values that a debugger wants.
    pub(crate) watched: RefCell<Watched>,
}

/// An operand: a value, or a number that becomes a constant of the type at hand.
pub trait IntoValue: Copy {
    /// The operand, where one of type `ty` is wanted.
    fn into_value(self, builder: &NodeBuilder, ty: ValueType) -> Value;
}

impl IntoValue for Value {
    fn into_value(self, _: &NodeBuilder, _: ValueType) -> Value {
        self
    }
}

macro_rules! numbers_into_values {
    ($($number:ty),*) => {$(
        impl IntoValue for $number {
            fn into_value(self, builder: &NodeBuilder, ty: ValueType) -> Value {
                builder.constant(ty, self as i64)
            }
        }
    )*};
}

numbers_into_values!(i32, u32, i64, u64);

impl IntoValue for &WideInt {
    fn into_value(self, builder: &NodeBuilder, ty: ValueType) -> Value {
        builder.wide_constant(ty, self)
    }
}

macro_rules! binary_operations {
    ($($method:ident: $opcode:ident,)*) => {$(
        #[doc = concat!("An [`Opcode::", stringify!($opcode), "`] of the type of `left`.")]
        pub fn $method(&self, left: Value, right: impl IntoValue) -> Value {
            self.binary(Opcode::$opcode, left, right)
        }
    )*};
}

/// The function and its parts.
impl<'a> NodeBuilder<'a> {
    /// A builder with an empty DAG.
    pub(crate) fn new(
        facts: TargetFacts<'a>,
        function: &'a RefCell<Function>,
        relocation: RelocationModel,
    ) -> Self {
        let mut integer_types = Vec::new();
        let mut legal_widths = 0;
        for &(ty, _) in facts.legal_types {
            if ty.is_integer() && !ty.is_vector() {
                integer_types.push(ty);
            }
            if let Some(bits) = ty.small_integer_bits() {
                legal_widths |= 1 << bits;
            }
        }
        integer_types.sort_by_key(|ty| ty.bits());
        Self {
            relocation,
            facts,
            dag: RefCell::new(Dag::with_capacity(0)),
            function,
            extras: RefCell::default(),
            integer_types,
            legal_widths,
            phi_count: Cell::new(0),
            refusal: RefCell::new(None),
            watched: RefCell::default(),
        }
    }

    /// The DAG so far. Drop the guard before making a node.
    pub fn dag(&self) -> Ref<'_, Dag> {
        self.dag.borrow()
    }

    /// Starts `block`. The nodes that are made from now on belong to it.
    #[doc(hidden)]
    pub fn start_block(&self, block: Block) {
        self.dag.borrow_mut().start_block(block);
    }

    /// Makes room for `count` more nodes.
    #[doc(hidden)]
    pub fn reserve(&self, count: usize) {
        self.dag.borrow_mut().reserve(count);
    }

    /// Names the IR instruction that the next nodes come from.
    #[doc(hidden)]
    pub fn set_origin(&self, origin: Origin) {
        self.dag.borrow_mut().origin = Some(origin);
    }

    /// The machine function, which holds the blocks, frame and tables that nodes name. Drop the
    /// guard at once.
    pub fn function(&self) -> RefMut<'_, Function> {
        self.function.borrow_mut()
    }

    /// What the function's code should favour.
    pub fn goal(&self) -> Goal {
        self.function().goal
    }

    /// The large field that an opcode names.
    pub fn extra(&self, id: ExtraId) -> Ref<'_, Extra> {
        Ref::map(self.extras.borrow(), |extras| &extras[id])
    }

    /// Keeps a large field, for an opcode to name.
    pub fn add_extra(&self, extra: Extra) -> ExtraId {
        self.extras.borrow_mut().push(extra)
    }

    /// The first of `count` new phi registers in a row.
    #[doc(hidden)]
    pub fn add_phis(&self, count: usize) -> PhiId {
        PhiId::new(self.phi_count.replace(self.phi_count.get() + count))
    }

    pub(crate) fn phi_count(&self) -> usize {
        self.phi_count.get()
    }

    /// Gives up on the function: the current phase ends with an error that says `what` cannot be
    /// compiled.
    pub fn refuse(&self, what: impl Into<String>) {
        self.refusal.borrow_mut().get_or_insert_with(|| what.into());
    }

    /// Whether the current phase will end with an error.
    #[doc(hidden)]
    pub fn has_refused(&self) -> bool {
        self.refusal.borrow().is_some()
    }

    /// The first refusal, if there was one.
    #[doc(hidden)]
    pub fn verdict(&self) -> Result<(), String> {
        self.refusal.take().map_or(Ok(()), Err)
    }

    /// The class that holds `ty`, if that is legal.
    pub fn register_class(&self, ty: ValueType) -> Option<RegisterClass> {
        self.facts.legal_types.iter().find(|legal| legal.0 == ty).map(|legal| legal.1)
    }

    /// Whether a register holds `ty`, or it is a chain or glue.
    pub fn is_legal_type(&self, ty: ValueType) -> bool {
        if ty.is_token() {
            return true;
        }
        match ty.small_integer_bits() {
            // Narrow integers are the commonest illegal types. The mask saves comparing each with
            // every legal type.
            Some(bits) => self.legal_widths >> bits & 1 == 1,
            None => self.register_class(ty).is_some(),
        }
    }

    /// The integer type of an address.
    pub fn pointer_type(&self) -> ValueType {
        self.facts.pointer_type
    }

    /// The order of an integer's bytes in memory, as the data layout has it.
    pub fn byte_order(&self) -> ByteOrder {
        self.facts.byte_order
    }

    /// The legal scalar integer types, from the narrowest.
    pub(crate) fn integer_types(&self) -> impl Iterator<Item = ValueType> {
        self.integer_types.iter().copied()
    }

    /// C's `int`, which some runtime routines take or give. It has 32 bits, or 16 if an address is
    /// shorter than that.
    pub fn int_type(&self) -> ValueType {
        if self.pointer_type().bits() < 32 { I16 } else { I32 }
    }

    /// The widest legal scalar integer.
    pub fn widest_integer(&self) -> ValueType {
        *self.integer_types.last().expect("the pointer type is legal")
    }
}

/// Looking at nodes.
impl NodeBuilder<'_> {
    /// What the node of `value` does.
    pub fn opcode(&self, value: Value) -> Opcode {
        self.dag().opcode(value)
    }

    /// The type of `value`.
    pub fn ty(&self, value: Value) -> ValueType {
        self.dag().ty(value)
    }

    /// Whether the type of `value` is one of `types`.
    pub fn has_type(&self, value: Value, types: impl TypeSet) -> bool {
        self.dag().has_type(value, types)
    }

    /// The width of one lane.
    pub fn bits(&self, value: Value) -> u32 {
        self.ty(value).scalar_bits()
    }

    /// One operand of the node of `value`.
    pub fn operand(&self, value: Value, position: usize) -> Value {
        self.dag().operand(value, position)
    }

    /// All the operands of the node of `value`.
    pub fn operand_list(&self, value: Value) -> Values {
        self.dag().operand_list(value)
    }

    /// The first `N` operands.
    pub fn operands<const N: usize>(&self, value: Value) -> [Value; N] {
        *self
            .dag()
            .operands(value)
            .first_chunk()
            .expect("the node has the operands that its opcode declares")
    }

    /// The opcode that defines an operand, or `EntryToken` if there is none. It is for
    /// [`rules!`](crate::rules).
    #[doc(hidden)]
    pub fn operand_opcode(&self, node: Value, position: usize) -> Opcode {
        self.dag().operand_opcode(node, position)
    }

    /// See [`Dag::definition`].
    pub fn definition(&self, value: Value) -> Value {
        self.dag().definition(value)
    }

    /// The number, if `value` is a scalar integer constant that an `i64` holds when read as signed.
    pub fn constant_of(&self, value: Value) -> Option<i64> {
        let dag = self.dag();
        match dag.opcode(value) {
            Opcode::WideConstant(_) => self.wide_constant_of(value),
            _ => dag.constant_of(value),
        }
    }

    #[cold]
    fn wide_constant_of(&self, value: Value) -> Option<i64> {
        self.constant_bits(value).filter(|_| self.ty(value).is_integer())?.to_i64()
    }

    /// The bits of a scalar constant of any type.
    pub fn constant_bits(&self, value: Value) -> Option<WideInt> {
        match self.opcode(value) {
            Opcode::Constant(bits) => Some(WideInt::from_u64(self.bits(value), bits)),
            Opcode::WideConstant(id) => match &*self.extra(id) {
                Extra::Bits(bits) => Some(bits.clone()),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Making nodes.
impl NodeBuilder<'_> {
    /// A node with one result, or an existing value that equals it.
    pub fn node(&self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Value {
        self.fold(opcode, ty, operands).unwrap_or_else(|| self.unfolded(opcode, &[ty], operands))
    }

    /// A node just as given, with any number of results.
    pub fn unfolded(&self, opcode: Opcode, types: &[ValueType], operands: &[Value]) -> Value {
        self.dag.borrow_mut().add(opcode, types, operands)
    }

    /// The results of a node like `node`, but with other operands.
    pub fn with_operands(&self, node: Value, operands: &[Value]) -> Values {
        let types = self.dag().result_types(node);
        let new = self.unfolded(self.opcode(node), &types, operands);
        self.dag().results(new).collect()
    }

    /// A node of the type of its one operand.
    pub fn unary(&self, opcode: Opcode, operand: Value) -> Value {
        self.node(opcode, self.ty(operand), &[operand])
    }

    /// A node of the type of `left`.
    pub fn binary(&self, opcode: Opcode, left: Value, right: impl IntoValue) -> Value {
        let ty = self.ty(left);
        self.node(opcode, ty, &[left, right.into_value(self, ty)])
    }

    /// `number`, sign-extended or cut to fit, in every lane. For a float it is the bits.
    pub fn constant(&self, ty: ValueType, number: i64) -> Value {
        let bits = ty.scalar_bits();
        if bits > 64 {
            return self.wide_constant(ty, &WideInt::from_i64(bits, number));
        }
        let opcode = Opcode::Constant(number as u64 & low_mask(bits));
        self.splat(ty, self.unfolded(opcode, &[ty.scalar()], &[]))
    }

    /// These bits in every lane.
    pub fn wide_constant(&self, ty: ValueType, bits: &WideInt) -> Value {
        let opcode = match bits.to_u64() {
            Some(bits) if ty.scalar_bits() <= 64 => Opcode::Constant(bits),
            _ => Opcode::WideConstant(self.add_extra(Extra::Bits(bits.clone()))),
        };
        self.splat(ty, self.unfolded(opcode, &[ty.scalar()], &[]))
    }

    /// Any value of type `ty`.
    pub fn undef(&self, ty: ValueType) -> Value {
        self.unfolded(Opcode::Undef, &[ty], &[])
    }

    /// The address of a symbol that is certain to be in this object file.
    pub fn local_address(&self, symbol: Symbol) -> Value {
        let modifier = if self.relocation == RelocationModel::Static {
            Modifier::None
        } else {
            Modifier::PcRelative
        };
        self.global_address(symbol, modifier)
    }

    /// The address of a symbol, which the target may lower further.
    pub fn global_address(&self, symbol: Symbol, modifier: Modifier) -> Value {
        let address = self.function().address_id(Address { symbol, offset: 0, modifier });
        self.unfolded(Opcode::GlobalAddress(address, 0), &[self.pointer_type()], &[])
    }

    /// An address for an instruction to hold as it is.
    pub fn target_address(&self, address: Address) -> Value {
        let address = self.function().address_id(address);
        self.unfolded(Opcode::TargetAddress(address, 0), &[self.pointer_type()], &[])
    }

    binary_operations! {
        add: Add, sub: Sub, mul: Mul,
        and: And, or: Or, xor: Xor,
        shl: Shl, srl: Srl, sra: Sra,
    }

    /// An `Sra` if signed, and otherwise an `Srl`.
    pub fn shift_right(
        &self,
        signedness: Signedness,
        value: Value,
        amount: impl IntoValue,
    ) -> Value {
        self.binary(signedness.pick(Opcode::Sra, Opcode::Srl), value, amount)
    }

    /// Every bit flipped.
    pub fn not(&self, value: Value) -> Value {
        self.xor(value, -1)
    }

    /// Zero minus `value`.
    pub fn neg(&self, value: Value) -> Value {
        self.sub(self.constant(self.ty(value), 0), value)
    }

    /// The sign bit, copied into every bit.
    pub fn sign_mask(&self, value: Value) -> Value {
        self.sra(value, self.bits(value) - 1)
    }

    /// An `i1` for each lane.
    pub fn compare(&self, condition: Condition, left: Value, right: impl IntoValue) -> Value {
        let ty = self.ty(left);
        self.node(Opcode::SetCC(condition), ty.with_scalar(I1), &[left, right.into_value(self, ty)])
    }

    /// An `i1` for each lane.
    pub fn compare_floats(&self, condition: FloatCondition, left: Value, right: Value) -> Value {
        self.node(Opcode::FSetCC(condition), self.ty(left).with_scalar(I1), &[left, right])
    }

    /// One of two values, as a whole or, by a vector of conditions, lane by lane.
    pub fn select(&self, condition: Value, if_true: Value, if_false: impl IntoValue) -> Value {
        let ty = self.ty(if_true);
        let opcode = if self.ty(condition).is_vector() { Opcode::VSelect } else { Opcode::Select };
        self.node(opcode, ty, &[condition, if_true, if_false.into_value(self, ty)])
    }

    /// An integer extended, truncated or left alone, to have the type `ty`.
    pub fn resize(&self, value: Value, ty: ValueType, extension: Extension) -> Value {
        let opcode = if ty.scalar_bits() > self.bits(value) {
            Opcode::Extend(extension)
        } else {
            Opcode::Truncate
        };
        self.node(opcode, ty, &[value])
    }

    /// [`resize`](Self::resize) with zeros.
    pub fn zero_extend(&self, value: Value, ty: ValueType) -> Value {
        self.resize(value, ty, Extension::Zero)
    }

    /// [`resize`](Self::resize) with copies of the sign.
    pub fn sign_extend(&self, value: Value, ty: ValueType) -> Value {
        self.resize(value, ty, Extension::Sign)
    }

    /// The low bits of each lane.
    pub fn truncate(&self, value: Value, ty: ValueType) -> Value {
        self.node(Opcode::Truncate, ty, &[value])
    }

    /// Refills all but the low `bits` bits.
    pub fn extend_in_register(&self, value: Value, bits: u32, extension: Extension) -> Value {
        match extension {
            Extension::Any => value,
            Extension::Zero if self.bits(value) <= 64 => self.and(value, low_mask(bits)),
            Extension::Zero => self.and(value, &WideInt::low_mask(self.bits(value), bits)),
            Extension::Sign => self.unary(Opcode::SignExtendInReg(bits), value),
        }
    }

    /// The low and the high half of a scalar integer.
    pub fn halves(&self, value: Value) -> [Value; 2] {
        let ty = ValueType::integer(self.bits(value) / 2);
        [Half::Low, Half::High].map(|half| self.node(Opcode::ExtractHalf(half), ty, &[value]))
    }

    /// The integer of twice the width that has these halves.
    pub fn pair(&self, low: Value, high: Value) -> Value {
        self.node(Opcode::BuildPair, ValueType::integer(2 * self.bits(low)), &[low, high])
    }

    /// Appends the pieces of type `ty` that an integer consists of, the least significant first.
    #[doc(hidden)]
    pub fn bisect(&self, value: Value, ty: ValueType, pieces: &mut Values) {
        if self.bits(value) == ty.bits() {
            pieces.push(self.bitcast(value, ty));
        } else {
            for half in self.halves(value) {
                self.bisect(half, ty, pieces);
            }
        }
    }

    /// The integer that consists of `pieces`, the least significant first, and of junk up to a
    /// power of two of them.
    #[doc(hidden)]
    pub fn join_pieces(&self, mut pieces: Values) -> Value {
        while pieces.len() > 1 {
            let mut joined = Values::new();
            for pair in pieces.chunks(2) {
                let high = pair.get(1).copied().unwrap_or_else(|| self.undef(self.ty(pair[0])));
                joined.push(self.pair(pair[0], high));
            }
            pieces = joined;
        }
        pieces[0]
    }

    /// The first multiple of `align` from `address` on, which is aligned for a pointer already.
    pub fn round_up(&self, address: Value, align: Align) -> Value {
        if align.bytes() <= self.pointer_type().bytes().into() {
            return address;
        }
        self.and(self.add(address, align.bytes() - 1), align.bytes().wrapping_neg())
    }

    /// The value in a physical register, and the chain after reading it.
    pub fn copy_from_register(
        &self,
        chain: Value,
        register: PhysicalRegister,
        ty: ValueType,
    ) -> (Value, Value) {
        let copy =
            self.unfolded(Opcode::CopyFromReg(Source::Physical(register)), &[ty, CHAIN], &[chain]);
        (copy, copy.result(1))
    }

    /// Writes a reserved register, such as the stack pointer.
    pub fn copy_to_register(
        &self,
        chain: Value,
        register: PhysicalRegister,
        value: Value,
    ) -> Value {
        self.unfolded(Opcode::CopyToReg(Destination::Physical(register)), &[CHAIN], &[chain, value])
    }

    /// The bits of `value` as one scalar integer, even if it is a vector.
    pub fn to_integer(&self, value: Value) -> Value {
        self.bitcast(value, ValueType::integer(self.ty(value).bits()))
    }

    /// The same bits as another type.
    pub fn bitcast(&self, value: Value, ty: ValueType) -> Value {
        self.node(Opcode::Bitcast, ty, &[value])
    }

    /// The bits of each lane, as an integer.
    pub fn to_bits(&self, value: Value) -> Value {
        self.bitcast(value, self.ty(value).as_integer())
    }
}
