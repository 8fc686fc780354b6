//! Cutting arguments and results into the parts that a calling convention places, and joining them
//! again.
//!
//! Every part knows the value that it came from, so a convention can keep the parts of one argument
//! together.

use seldag_base::Align;
use seldag_machine::PhysicalRegister;

use super::lowerer::CallLowering;
use crate::call::carriers::Carrier;
use crate::graph::dag::{Value, Values};
use crate::graph::fields::Extension;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::ValueType;
use crate::lowering::ByteOrder;

/// What an argument's attributes say about passing it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attributes {
    /// `signext` or `zeroext`.
    pub extension: Extension,
    /// `byval`: the argument points to this many bytes with this alignment, and a copy of them is
    /// passed.
    pub by_value: Option<(u32, Align)>,
    /// `sret`, or the hidden pointer to a result that registers cannot hold.
    pub is_result_pointer: bool,
    /// `nest`: the context of a nested function. Where it has a register of its own, it shifts no
    /// other argument.
    pub is_static_chain: bool,
    /// It matches the `...` of a variadic callee.
    pub is_unnamed: bool,
    /// The callee is variadic, whether or not this argument is named.
    pub is_variadic: bool,
}

/// An argument or result, or one scalar or vector field of one that is an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its type, which need not be legal.
    pub ty: ValueType,
    /// Which argument it belongs to. A hidden result pointer is argument zero.
    pub argument: u32,
    /// Its offset in the aggregate.
    pub offset: u32,
    /// Those of its argument.
    pub attributes: Attributes,
}

impl Field {
    /// A whole argument with no attributes.
    pub fn plain(ty: ValueType, argument: u32) -> Self {
        Self { ty, argument, offset: 0, attributes: Attributes::default() }
    }
}

/// One register's worth of an argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// A legal type.
    pub ty: ValueType,
    /// What it was cut from.
    pub whole: Field,
    /// Its position among the `count` parts of the whole, in the order of memory.
    pub index: u32,
    /// How many parts the whole has.
    pub count: u32,
    /// What is passed for the whole.
    pub carrier: Carrier,
}

impl Part {
    /// The size and alignment of a `byval` argument that is itself copied to the stack.
    pub(super) fn copied_bytes(&self) -> Option<(u32, Align)> {
        self.whole.attributes.by_value.filter(|_| self.carrier == Carrier::Parts)
    }

    /// The same for one lane of a vector that travels lane by lane.
    fn of_lane(self) -> Self {
        let whole = Field::plain(self.whole.ty.scalar(), self.whole.argument);
        Self { whole, count: self.count / self.whole.ty.lanes(), ..self }
    }
}

/// How a value is cut up: into `count` parts of the legal type `part`. A float in one wider float
/// keeps its value; anything else keeps its bits.
///
/// A scalar gives its bits. A vector gives each lane an equal share of scalar parts; for vector
/// parts, its lanes are extended to the width of theirs, and junk lanes fill the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passing {
    /// The type of each part.
    pub part: ValueType,
    /// How many parts there are.
    pub count: u32,
}

/// Where a part travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In this register.
    Register(PhysicalRegister),
    /// This many bytes above the stack pointer at the call.
    Stack(u32),
}

/// The places of a call's argument parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignment {
    /// One for each part, in order.
    pub locations: Vec<Location>,
    /// How many bytes of the stack they take.
    pub stack_bytes: u32,
    /// The greatest alignment among those.
    pub stack_align: Align,
}

impl Assignment {
    /// Gives the next part `size` bytes of the stack.
    pub fn push_on_stack(&mut self, size: u32, align: Align) {
        let offset = align.round_up(self.stack_bytes.into()) as u32;
        self.locations.push(Location::Stack(offset));
        self.stack_bytes = offset.saturating_add(size);
        self.stack_align = self.stack_align.max(align);
    }
}

impl CallLowering<'_> {
    pub(super) fn passing(&self, ty: ValueType) -> Passing {
        self.target.passing(ty).unwrap_or_else(|| {
            if self.is_legal_type(ty) {
                return Passing { part: ty, count: 1 };
            }
            if ty.is_vector() {
                let lane = self.passing(ty.scalar());
                return Passing { count: ty.lanes() * lane.count.next_power_of_two(), ..lane };
            }
            let fitting = self
                .integer_types()
                .filter(|part| part.bits() >= ty.bits())
                .min_by_key(|part| part.bits());
            let part = fitting.unwrap_or_else(|| self.widest_integer());
            Passing { part, count: ty.bits().div_ceil(part.bits()) }
        })
    }

    /// The parts of all of `fields`.
    pub fn parts(&self, fields: impl IntoIterator<Item = Field>) -> Vec<Part> {
        let fields: smallvec::SmallVec<[Field; 8]> = fields.into_iter().collect();
        let mut carriers = self.target.carriers(&fields).into_iter();
        let mut parts = Vec::with_capacity(fields.len());
        for &whole in fields.iter() {
            self.push_parts(whole, carriers.next().unwrap_or_default(), &mut parts);
        }
        parts
    }

    /// The value of each of `parts`, given that of each field.
    pub(crate) fn cut_into_parts(
        &self,
        parts: &[Part],
        fields: impl IntoIterator<Item = Value>,
    ) -> Values {
        let mut values = Values::new();
        for (parts, value) in by_field(parts).zip(fields) {
            self.cut_carried(parts[0], value, &mut values);
        }
        values
    }

    pub(super) fn cut_field(
        &self,
        part @ Part { ty, whole, count, .. }: Part,
        value: Value,
        values: &mut Values,
    ) {
        if ty == whole.ty {
            values.push(value);
        } else if whole.ty.is_vector() && ty.is_vector() {
            let value = if ty.is_float() { value } else { self.to_bits(value) };
            let extended = self.resize(value, whole.ty.with_scalar(ty.scalar()), Extension::Any);
            let padded = self.padded(extended, count * ty.lanes());
            values.extend(
                (0..count).map(|index| self.subvector(padded, index * ty.lanes(), ty.lanes())),
            );
        } else if whole.ty.is_vector() {
            for lane in self.lanes(value) {
                self.cut_field(part.of_lane(), lane, values);
            }
        } else if ty.is_float() && whole.ty.is_float() && count == 1 {
            values.push(self.node(Opcode::FpExtend, ty, &[value]));
        } else {
            let bits = self.bitcast(value, ValueType::integer(whole.ty.bits()));
            let padded = ValueType::integer(ty.bits() * count.next_power_of_two());
            let start = values.len();
            self.bisect(self.resize(bits, padded, whole.attributes.extension), ty, values);
            values.truncate(start + count as usize);
            if self.target.byte_order() == ByteOrder::Big {
                values[start..].reverse();
            }
        }
    }

    /// The value of each field, given that of each of its `parts`.
    pub(crate) fn join_parts(&self, parts: &[Part], values: &[Value]) -> Values {
        let mut values = values.iter().copied();
        by_field(parts)
            .map(|parts| self.join_carried(parts[0], values.by_ref().take(parts.len()).collect()))
            .collect()
    }

    pub(super) fn join_field(
        &self,
        part @ Part { ty, whole, .. }: Part,
        mut pieces: Values,
    ) -> Value {
        if ty == whole.ty {
            return pieces[0];
        }
        if whole.ty.is_vector() && ty.is_vector() {
            let lanes = if ty.is_float() { whole.ty } else { whole.ty.as_integer() };
            return self.bitcast(
                self.truncate(self.subvector(self.concat_all(&pieces), 0, whole.ty.lanes()), lanes),
                whole.ty,
            );
        }
        if whole.ty.is_vector() {
            let lanes: Vec<_> = pieces.chunks(part.of_lane().count as usize).collect();
            return self.build_vector(whole.ty, |lane| {
                self.join_field(part.of_lane(), lanes[lane as usize].into())
            });
        }
        if ty.is_float() && whole.ty.is_float() && part.count == 1 {
            return self.node(Opcode::FpNarrow, whole.ty, &pieces);
        }
        if self.target.byte_order() == ByteOrder::Big {
            pieces.reverse();
        }
        for piece in pieces.iter_mut() {
            *piece = self.bitcast(*piece, ValueType::integer(ty.bits()));
        }
        let joined = self.join_pieces(pieces);
        let bits = whole.ty.bits();
        let joined = match whole.attributes.extension {
            Extension::Zero if bits < ty.bits() => self.unary(Opcode::AssertZext(bits), joined),
            Extension::Sign if bits < ty.bits() => self.unary(Opcode::AssertSext(bits), joined),
            _ => joined,
        };
        self.bitcast(self.truncate(joined, ValueType::integer(bits)), whole.ty)
    }
}

pub(super) fn by_field(parts: &[Part]) -> impl Iterator<Item = &[Part]> {
    parts.chunk_by(|_, next| next.index != 0)
}
