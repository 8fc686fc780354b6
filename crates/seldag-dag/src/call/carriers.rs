//! Arguments that do not travel as their type alone would suggest: by reference, or as floats in integer registers.
//!
//! A convention picks a [`Carrier`] for each field, seeing all of them. The parts that it then places are those of
//! what is carried, and still know the whole that they stand for. Linear.

use seldag_base::{Align, Base, MemRef};

use super::parts::by_field;
use super::{Field, Part, Passing};
use crate::{Builder, F32, I32, Place, Value, ValueType, Values};

/// What is passed for a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Carrier {
    /// Its usual parts.
    #[default]
    Parts,
    /// The address of a copy, which has the usual parts in a row, or the bytes of a `byval` argument.
    Reference,
    /// For a float or a vector of floats, each lane from this one on as the integer with its bits.
    Bits(u32),
    /// For a 16-bit float, a `float` with its bits below sixteen ones.
    Boxed,
}

impl Builder<'_> {
    /// Appends the parts of what `carrier` passes for `whole`.
    pub(super) fn push_parts(&self, whole: Field, carrier: Carrier, parts: &mut Vec<Part>) {
        let (usual, only) = (self.passing(whole.ty), |part| Passing { part, count: 1 });
        let runs = match carrier {
            Carrier::Parts => [Some(usual), None],
            Carrier::Reference => [Some(only(self.pointer_type())), None],
            Carrier::Boxed => [Some(only(F32)), None],
            Carrier::Bits(first) => {
                let lane = self.passing(usual.part.as_integer());
                [Passing { count: first, ..usual }, Passing { count: (usual.count - first) * lane.count, ..lane }]
                    .map(Some)
            }
        };
        let count = runs.iter().flatten().map(|run| run.count).sum();
        let types = runs.into_iter().flatten().flat_map(|run| std::iter::repeat_n(run.part, run.count as usize));
        parts.extend(types.zip(0..).map(|(ty, index)| Part { ty, whole, index, count, carrier }));
    }

    /// The first of the parts that `whole` would have by its type alone.
    fn usual_part(&self, whole: Field) -> Part {
        let Passing { part: ty, count } = self.passing(whole.ty);
        Part { ty, whole, index: 0, count, carrier: Carrier::Parts }
    }

    fn bits_of_lane(&self, whole: Field) -> Part {
        self.usual_part(Field::plain(whole.ty.scalar().as_integer(), whole.argument))
    }

    /// Appends the value of each part of a field. For a reference, `value` is the address.
    pub(super) fn cut_carried(&self, part: Part, value: Value, values: &mut Values) {
        match part.carrier {
            Carrier::Parts => self.cut_field(part, value, values),
            Carrier::Reference => values.push(value),
            Carrier::Boxed => {
                values.push(self.bitcast(self.or(self.zero_extend(self.to_bits(value), I32), -1 << 16), F32));
            }
            Carrier::Bits(first) => {
                let mut lanes = Values::new();
                self.cut_field(self.usual_part(part.whole), value, &mut lanes);
                values.extend(lanes.drain(..first as usize));
                lanes
                    .iter()
                    .for_each(|&lane| self.cut_field(self.bits_of_lane(part.whole), self.to_bits(lane), values));
            }
        }
    }

    /// The value of a field, or its address if it came by reference.
    pub(super) fn join_carried(&self, part @ Part { whole, .. }: Part, pieces: Values) -> Value {
        match part.carrier {
            Carrier::Parts => self.join_field(part, pieces),
            Carrier::Reference => pieces[0],
            Carrier::Boxed => self.bitcast(self.truncate(self.to_bits(pieces[0]), ValueType::integer(16)), whole.ty),
            Carrier::Bits(first) => {
                let ((floats, integers), lane) = (pieces.split_at(first as usize), self.bits_of_lane(whole));
                let join = |pieces: &[Value]| self.bitcast(self.join_field(lane, pieces.into()), whole.ty.scalar());
                let lanes = floats.iter().copied().chain(integers.chunks(lane.count as usize).map(join));
                self.join_field(self.usual_part(whole), lanes.collect())
            }
        }
    }

    /// Replaces each of `fields` that goes by reference with the address of a new copy. Gives the chain after that.
    pub(super) fn pass_references(&self, mut chain: Value, parts: &[Part], fields: &mut [Value]) -> Value {
        for (whole, value) in references(parts, fields) {
            let (size, align) = self.extent(whole);
            let copy = self.aligned_temporary(size, align);
            (chain, *value) = (self.fill_reference(chain, whole, *value, copy), copy.address);
        }
        chain
    }

    /// The same for a tail call, whose copies take the place of those at the `incoming` addresses.
    pub(super) fn reuse_references(
        &self,
        mut chain: Value,
        parts: &[Part],
        fields: &mut [Value],
        incoming: &[Value],
    ) -> Value {
        // Everything is read before anything is overwritten.
        chain = self.pass_references(chain, parts, fields);
        for ((whole, value), &address) in references(parts, fields).zip(incoming) {
            chain = self.copy(chain, self.referred(whole, address), self.referred(whole, *value));
            *value = address;
        }
        chain
    }

    /// Replaces each of `fields` that is a reference with its value, but for `byval` ones. Gives the chain after that.
    pub(super) fn follow_references(&self, chain: Value, parts: &[Part], fields: &mut [Value]) -> Value {
        let mut chains = Values::from_slice(&[chain]);
        for (whole, value) in references(parts, fields).filter(|(whole, _)| whole.attributes.by_value.is_none()) {
            let (part, place) = (self.usual_part(whole), self.referred(whole, *value));
            let load = |index| self.load(chain, part.ty, self.part_of(place, index * part.ty.bytes(), 0));
            let (pieces, loads): (Values, Values) = (0..part.count).map(load).unzip();
            *value = self.join_field(part, pieces);
            chains.extend(loads);
        }
        self.token_factor(&chains)
    }

    fn extent(&self, whole: Field) -> (u32, Align) {
        let Passing { part, count } = self.passing(whole.ty);
        whole.attributes.by_value.unwrap_or((count * part.bytes(), Align::of(part.bytes().into())))
    }

    fn referred(&self, whole: Field, address: Value) -> Place {
        let (size, align) = self.extent(whole);
        Place { address, access: MemRef::new(Base::Unknown, None, size, align) }
    }

    fn fill_reference(&self, chain: Value, whole: Field, value: Value, copy: Place) -> Value {
        if whole.attributes.by_value.is_some() {
            return self.copy(chain, copy, self.referred(whole, value));
        }
        let (part, mut pieces) = (self.usual_part(whole), Values::new());
        self.cut_field(part, value, &mut pieces);
        let store =
            |(&piece, index): (_, u32)| self.store(chain, piece, self.part_of(copy, index * part.ty.bytes(), 0));
        self.token_factor(&pieces.iter().zip(0..).map(store).collect::<Values>())
    }
}

/// The fields that go by reference, each with its place among `fields`.
pub(super) fn references<'a>(parts: &[Part], fields: &'a mut [Value]) -> impl Iterator<Item = (Field, &'a mut Value)> {
    let all = by_field(parts).map(|parts| parts[0]).zip(fields);
    all.filter(|(part, _)| part.carrier == Carrier::Reference).map(|(part, value)| (part.whole, value))
}
