//! Cutting a field into the parts that a calling convention places, and joining them again. On a
//! 32-bit target:
//!
//! ```text
//! x: i64     =>     low: i32, high: i32
//! y: i8      =>     an i32, extended as the attributes of y say
//! ```

use crate::call::lowerer::CallLowering;
use crate::graph::dag::{Value, Values};
use crate::graph::facts::ByteOrder;
use crate::graph::fields::Extension;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::ValueType;
use crate::lowering::convention::{Field, Part, Passing, by_field};

impl CallLowering<'_> {
    /// How a value of type `ty` is cut up: as the target says, or else as the type legalizer would.
    pub(super) fn passing(&self, ty: ValueType) -> Passing {
        if let Some(passing) = self.target.passing(ty) {
            return passing;
        }
        if self.is_legal_type(ty) {
            return Passing { part: ty, count: 1 };
        }
        if ty.is_vector() {
            let lane = self.passing(ty.scalar());
            return Passing { count: ty.lanes() * lane.count.next_power_of_two(), ..lane };
        }
        let fitting = self.integer_types().find(|part| part.bits() >= ty.bits());
        let part = fitting.unwrap_or_else(|| self.widest_integer());
        Passing { part, count: ty.bits().div_ceil(part.bits()) }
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
        } else if part.holds_lanes() {
            let value = if ty.is_float() { value } else { self.to_bits(value) };
            let extended = self.resize(value, whole.ty.with_scalar(ty.scalar()), Extension::Any);
            let padded = self.padded(extended, count * ty.lanes());
            for index in 0..count {
                values.push(self.subvector(padded, index * ty.lanes(), ty.lanes()));
            }
        } else if whole.ty.is_vector() {
            for lane in self.lanes(value) {
                self.cut_field(part.of_lane(), lane, values);
            }
        } else if ty.is_vector() {
            values.push(self.bitcast(value, ty));
        } else if ty.is_float() && whole.ty.is_float() && count == 1 {
            values.push(self.node(Opcode::FpExtend, ty, &[value]));
        } else {
            let bits = self.bitcast(value, ValueType::integer(whole.ty.bits()));
            let padded = ValueType::integer(ty.bits() * count.next_power_of_two());
            let start = values.len();
            self.bisect(self.resize(bits, padded, whole.attributes.extension), ty, values);
            values.truncate(start + count as usize);
            if self.byte_order() == ByteOrder::Big {
                values[start..].reverse();
            }
        }
    }

    /// The value of each field, given that of each of its `parts`.
    pub(crate) fn join_parts(&self, parts: &[Part], mut values: &[Value]) -> Values {
        let mut fields = Values::new();
        for parts in by_field(parts) {
            let (pieces, rest) = values.split_at(parts.len().min(values.len()));
            fields.push(self.join_carried(parts[0], Values::from_slice(pieces)));
            values = rest;
        }
        fields
    }

    pub(super) fn join_field(
        &self,
        part @ Part { ty, whole, .. }: Part,
        mut pieces: Values,
    ) -> Value {
        if ty == whole.ty {
            return pieces[0];
        }
        if part.holds_lanes() {
            let lanes = if ty.is_float() { whole.ty } else { whole.ty.as_integer() };
            let extended = self.subvector(self.concat_all(&pieces), 0, whole.ty.lanes());
            return self.bitcast(self.truncate(extended, lanes), whole.ty);
        }
        if whole.ty.is_vector() {
            let lanes: Vec<_> = pieces.chunks(part.of_lane().count as usize).collect();
            return self.build_vector(whole.ty, |lane| {
                self.join_field(part.of_lane(), lanes[lane as usize].into())
            });
        }
        if ty.is_vector() {
            return self.bitcast(pieces[0], whole.ty);
        }
        if ty.is_float() && whole.ty.is_float() && part.count == 1 {
            return self.node(Opcode::FpNarrow, whole.ty, &pieces);
        }
        if self.byte_order() == ByteOrder::Big {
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
