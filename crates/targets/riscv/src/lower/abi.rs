//! RISC-V's calling conventions, as LLVM has them for IR.
//!
//! Integers take `a0` to `a7` and then the stack. A value of two words may straddle the last
//! register, and a larger one goes by reference. Named floats that the ABI covers take `fa0` to
//! `fa7`, and any others travel as integers. A static chain takes `t2`. A result has at most two
//! parts. A variadic function saves its unnamed registers just below its stack arguments.
//!
//! The E ABIs stop at `a5`, and `ilp32e` aligns nothing to more than a word.

use std::cell::Cell;

use seldag_base::Align;
use seldag_dag::{
    Assignment, Builder, Carrier, F16, F32, F64, Field, FloatFormat, Location, Opcode, Part,
    Passing, Place, Value, ValueType,
};
use seldag_machine::{PhysicalRegister, SlotKind};

use crate::isa::registers::{ARGUMENT_COUNT, FIRST_ARGUMENT, f, number, x};
use crate::isa::subtarget::{Features, Subtarget};
use crate::lower::vector::{self, abi::VectorRegisters};
use crate::select::vector::unit::{BF16, Unit};

const STATIC_CHAIN: PhysicalRegister = x(7);

/// The calling convention, with what it has seen of one function.
pub struct Abi {
    subtarget: Subtarget,
    /// In a variadic function, how many bytes of the stack its named parameters take.
    named_stack_bytes: Cell<u32>,
    passes_vectors: Cell<bool>,
    unit: Option<Unit>,
}

impl Abi {
    pub fn new(subtarget: Subtarget) -> Self {
        Self {
            subtarget,
            named_stack_bytes: Cell::new(0),
            passes_vectors: Cell::new(false),
            unit: Unit::of(subtarget),
        }
    }

    /// Whether any argument or result so far was a vector that LLVM might pass in another way.
    pub fn passes_vectors(&self) -> bool {
        self.passes_vectors.get()
    }

    /// Whether a register of this subtarget holds the float type `ty`.
    fn has_float(&self, ty: ValueType) -> bool {
        match ty {
            F16 => self.subtarget.has(Features::ZFHMIN),
            F32 | F64 => ty.bytes() <= self.subtarget.float_bytes(),
            _ => false,
        }
    }

    /// Any other scalar is cut into whole words.
    pub(crate) fn word_passing(&self, ty: ValueType) -> Option<Passing> {
        let word = self.subtarget.word();
        if ty.is_vector() {
            return vector::abi::passing(self.unit?, ty);
        }
        if self.has_float(ty) {
            return None;
        }
        Some(Passing { part: word, count: ty.bits().div_ceil(word.bits()) })
    }

    pub(crate) fn choose_carriers(&self, fields: &[Field]) -> Vec<Carrier> {
        let mut float_registers = u32::from(ARGUMENT_COUNT);
        let mut carriers = Vec::with_capacity(fields.len());
        let mut vectors = VectorRegisters::default();
        for (position, &Field { ty, attributes, .. }) in fields.iter().enumerate() {
            if ty.is_vector() {
                // The later fields of a tuple come with its first.
                if position < carriers.len()
                    || self.choose_for_vector(fields, &mut vectors, &mut carriers)
                {
                    continue;
                }
                let is_alike = self.unit.is_some()
                    && !(ty.scalar() == BF16 && self.subtarget.has(Features::ZFBFMIN));
                self.passes_vectors.set(self.passes_vectors.get() || !is_alike);
            }
            let is_covered = !attributes.is_unnamed
                && ty.scalar().bytes() <= self.subtarget.float_argument_bytes;
            let in_float_registers = if is_covered { ty.lanes().min(float_registers) } else { 0 };
            let words = ty.scalar_bits().div_ceil(self.subtarget.word().bits());
            let is_bfloat = ty.float_format() == Some(FloatFormat::BFloat) && self.has_float(F32);
            if self.has_float(ty.scalar())
                || is_bfloat
                || (ty.is_float() && !ty.is_vector() && in_float_registers == 1)
            {
                float_registers -= in_float_registers;
                // A 16-bit float is NaN-boxed: the bits above it in its register are ones.
                carriers.push(Carrier::Floats { lanes: in_float_registers, high_bits: u16::MAX });
            } else if attributes.by_value.is_some() || ty.lanes() * words > 2 {
                carriers.push(Carrier::Reference);
            } else {
                carriers.push(Carrier::Parts);
            }
        }
        carriers
    }

    /// Adds the carrier of the next of `fields` and of the rest of its tuple, if it is for the
    /// vector registers.
    fn choose_for_vector(
        &self,
        fields: &[Field],
        vectors: &mut VectorRegisters,
        carriers: &mut Vec<Carrier>,
    ) -> bool {
        let (earlier, rest) = fields.split_at(carriers.len());
        let Some((unit, Passing { part, count })) = self.unit.zip(self.word_passing(rest[0].ty))
        else {
            return false;
        };
        let length = vector::abi::tuple_length(rest.iter());
        let mut after = *vectors;
        let placed =
            (0..count).take_while(|_| after.take(unit, part, length).is_some()).count() as u32;
        let free = self.free_integers(earlier, carriers);
        let mut carrier = Carrier::Parts;
        if rest[0].attributes.is_unnamed {
            carrier = Carrier::Reference;
        } else if placed == count {
            *vectors = after;
        } else if part.is_scalable() || (count == 1 && free > 0) {
            carrier = Carrier::Reference;
        } else {
            *vectors = after;
            if free > 0 {
                carrier = Carrier::Overflow { direct: placed, addresses: free.min(count - placed) };
            }
        }

        carriers.extend(std::iter::repeat_n(carrier, length));
        true
    }

    /// How many integer registers `fields` with these `carriers` leave.
    fn free_integers(&self, fields: &[Field], carriers: &[Carrier]) -> u32 {
        let words = |ty: ValueType| ty.scalar_bits().div_ceil(self.subtarget.word().bits());
        let mut taken = 0;
        for (field, &carrier) in fields.iter().zip(carriers) {
            taken += match carrier {
                _ if field.attributes.is_static_chain => 0,
                Carrier::Reference => 1,
                Carrier::Overflow { addresses, .. } => addresses,
                Carrier::Floats { lanes, .. } => (field.ty.lanes() - lanes) * words(field.ty),
                _ if field.ty.is_vector() && self.word_passing(field.ty).is_some() => 0,
                _ => field.ty.lanes() * words(field.ty),
            };
        }
        u32::from(self.subtarget.argument_count()).saturating_sub(taken)
    }

    /// Places the vector that `parts` start with, and the rest of its tuple.
    fn place_vector(
        &self,
        parts: &[Part],
        vectors: &mut VectorRegisters,
        assignment: &mut Assignment,
    ) {
        let ty = parts[0].ty;
        let unit = self.unit.expect("only the unit has legal vectors");
        let length = match parts[0].count {
            1 => vector::abi::tuple_length(parts.iter().map(|part| &part.whole)),
            _ => 1,
        };
        match vectors.take(unit, ty, length) {
            Some(registers) => {
                assignment.locations.extend(registers.into_iter().map(Location::Register))
            }
            None => assignment.push_on_stack(ty.bytes(), Align::of(ty.scalar().bytes().into())),
        }
    }

    /// Notes a vector that goes by reference, but of which LLVM would pass a part in registers, or
    /// a tuple under one reference.
    fn check_reference(&self, parts: &[Part], mut vectors: VectorRegisters) {
        let Some((unit, Passing { part, count })) =
            self.unit.zip(self.word_passing(parts[0].whole.ty))
        else {
            return;
        };
        let is_tuple = vector::abi::tuple_length(parts.iter().map(|part| &part.whole)) > 1;
        let is_named = !parts[0].whole.attributes.is_unnamed;
        if is_tuple || (is_named && count > 1 && vectors.take(unit, part, 1).is_some()) {
            self.passes_vectors.set(true);
        }
    }

    /// Whether `part` is the first word of something that is aligned to two.
    fn starts_aligned_pair(&self, part: &Part) -> bool {
        if self.subtarget.has(Features::EMBEDDED_ABI | Features::RV32) {
            return false;
        }
        let pair = 2 * self.subtarget.word().bytes();
        match part.carrier {
            Carrier::Floats { lanes: first, .. } => {
                part.whole.ty.scalar().bytes() == pair && (part.index + first).is_multiple_of(2)
            }
            _ => {
                part.index == 0
                    && part.count == 2
                    && part.whole.ty.bytes().next_power_of_two() == pair
            }
        }
    }

    fn stack_align(&self, part: &Part) -> Align {
        let words = if self.starts_aligned_pair(part) { 2 } else { 1 };
        Align::of(words * u64::from(self.subtarget.word().bytes()))
    }

    pub(crate) fn place_arguments(&self, parts: &[Part]) -> Assignment {
        let word = self.subtarget.word().bytes();
        let mut assignment =
            Assignment { locations: Vec::with_capacity(parts.len()), ..Assignment::default() };
        let mut integers = 0u8;
        let mut floats = 0;
        let mut vectors = VectorRegisters::default();
        for (position, part) in parts.iter().enumerate() {
            if part.ty.is_vector() {
                if position == assignment.locations.len() {
                    self.place_vector(&parts[position..], &mut vectors, &mut assignment);
                }
                continue;
            }
            if part.whole.ty.is_vector() && part.carrier == Carrier::Reference {
                self.check_reference(&parts[position..], vectors);
            }
            if part.whole.attributes.is_static_chain {
                assignment.locations.push(Location::Register(STATIC_CHAIN));
                continue;
            }
            if part.ty.is_float() {
                assignment.locations.push(Location::Register(f(FIRST_ARGUMENT + floats)));
                floats += 1;
                continue;
            }
            if part.whole.attributes.is_unnamed && self.starts_aligned_pair(part) {
                integers = integers.next_multiple_of(2);
            }
            if integers < self.subtarget.argument_count() {
                assignment.locations.push(Location::Register(x(FIRST_ARGUMENT + integers)));
                integers += 1;
            } else {
                assignment.push_on_stack(word, self.stack_align(part));
            }
        }
        assignment
    }

    pub(crate) fn place_results(&self, parts: &[Part]) -> Option<Vec<PhysicalRegister>> {
        // A float counts once, even in two registers.
        let count = |part: &Part| match part.carrier {
            _ if part.index > 0 => 0,
            Carrier::Reference | Carrier::Overflow { .. } => 3,
            Carrier::Floats { .. } => part.whole.ty.lanes(),
            _ => part.count,
        };
        // Any number of vectors may follow the scalars.
        let scalars =
            parts.iter().rposition(|part| !part.ty.is_vector()).map_or(0, |last| last + 1);
        if parts[..scalars].iter().map(count).sum::<u32>() > 2 {
            return None;
        }
        let register = |location| match location {
            Location::Register(register) => Some(register),
            Location::Stack(_) => None,
        };
        self.place_arguments(parts).locations.into_iter().map(register).collect()
    }

    pub(crate) fn save_unnamed_arguments(&self, b: &Builder, parts: &[Part], named: &Assignment) {
        let count = self.subtarget.argument_count();
        let mut taken = 0;
        for (part, &location) in parts.iter().zip(&named.locations) {
            if part.ty.is_float() || part.ty.is_vector() || part.whole.attributes.is_static_chain {
                continue;
            }
            taken = match location {
                Location::Register(register) => number(register) + 1 - FIRST_ARGUMENT,
                Location::Stack(_) => count,
            };
        }
        self.named_stack_bytes.set(named.stack_bytes);
        b.function().frame.first_variadic_register = (taken < count).then_some(taken);
    }

    /// A `va_list` is one pointer, which runs from the saved registers on into the stack arguments.
    pub(crate) fn start_list(&self, b: &Builder, [chain, list]: [Value; 2]) -> Value {
        let word = self.subtarget.word();
        let first = b.function().frame.first_variadic_register;
        let start = match first {
            Some(first) => {
                let unnamed = self.subtarget.argument_count() - first;
                let size = u64::from(word.bytes()) * u64::from(unnamed);
                let slot = b.function().frame.add_slot(
                    SlotKind::VariadicRegisters,
                    size,
                    Align::of(word.bytes().into()),
                );
                b.node(Opcode::FrameIndex(slot), word, &[])
            }
            None => b.incoming_address(self.named_stack_bytes.get(), 0),
        };
        b.store(chain, start, Place::unknown(list, word.bytes()))
    }

    /// Gives the address of the next unnamed part, and the chain after stepping past it.
    pub(crate) fn advance_list(
        &self,
        b: &Builder,
        chain: Value,
        list: Value,
        part: &Part,
    ) -> (Value, Value) {
        let word = self.subtarget.word();
        let place = Place::unknown(list, word.bytes());
        let (next, chain) = b.load(chain, word, place);
        let address = b.round_up(next, self.stack_align(part));
        (address, b.store(chain, b.add(address, word.bytes()), place))
    }
}
