//! Arguments that do not travel as their type alone would suggest: by reference, or as floats in
//! integer registers.
//!
//! A convention picks a [`Carrier`] for each field, seeing all of them. The parts that it then
//! places are those of what is carried, and they still know the field that they stand for. The cost
//! is linear in the parts.

use std::ops::Range;

use seldag_base::{Align, Base, MemRef};

use crate::call::lowerer::CallLowering;
use crate::graph::dag::{Value, Values};
use crate::graph::memory::Place;
use crate::graph::scalable::SCALABLE_ACCESS;
use crate::graph::value_type::{F32, I32, ValueType};
use crate::lowering::convention::{Carrier, Field, Part, Passing, by_field};

impl CallLowering<'_> {
    /// Appends the parts of what `carrier` passes for `whole`.
    pub(super) fn push_parts(&self, whole: Field, carrier: Carrier, parts: &mut Vec<Part>) {
        // The parts are of one type, or for floats of two.
        let mut second = Passing { part: whole.ty, count: 0 };
        let first = match carrier {
            Carrier::Parts | Carrier::Overflow { .. } => self.passing(whole.ty),
            Carrier::Reference => Passing { part: self.pointer_type(), count: 1 },
            Carrier::Floats { lanes, .. } => {
                let lane = whole.ty.scalar();
                let bits = self.passing(lane.as_integer());
                second = Passing { count: (whole.ty.lanes() - lanes) * bits.count, ..bits };
                Passing { part: if self.is_boxed(lane) { F32 } else { lane }, count: lanes }
            }
        };
        let count = first.count + second.count;
        for index in 0..count {
            let ty = match carrier {
                Carrier::Overflow { direct, addresses }
                    if (direct..direct + addresses).contains(&index) =>
                {
                    self.pointer_type()
                }
                _ if index < first.count => first.part,
                _ => second.part,
            };
            parts.push(Part { ty, whole, index, count, carrier });
        }
    }

    /// Whether a float travels in the low bits of a `float`, since no register holds it as it is.
    fn is_boxed(&self, ty: ValueType) -> bool {
        ty.bits() == 16 && !self.is_legal_type(ty)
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
    pub(super) fn cut_carried(
        &self,
        part @ Part { whole, .. }: Part,
        value: Value,
        values: &mut Values,
    ) {
        let (count, high_bits) = match part.carrier {
            Carrier::Parts => return self.cut_field(part, value, values),
            Carrier::Overflow { .. } => {
                return self.cut_field(self.usual_part(whole), value, values);
            }
            Carrier::Reference => return values.push(value),
            Carrier::Floats { lanes, high_bits } => (lanes, u32::from(high_bits)),
        };
        let lanes =
            if whole.ty.is_vector() { self.lanes(value) } else { Values::from_slice(&[value]) };
        let (floats, integers) = lanes.split_at(count as usize);
        for &lane in floats {
            if self.is_boxed(self.ty(lane)) {
                let bits = self.or(self.zero_extend(self.to_bits(lane), I32), high_bits << 16);
                values.push(self.bitcast(bits, F32));
            } else {
                values.push(lane);
            }
        }
        for &lane in integers.iter() {
            self.cut_field(self.bits_of_lane(whole), self.to_bits(lane), values);
        }
    }

    /// The value of a field, or its address if it came by reference.
    pub(super) fn join_carried(&self, part @ Part { whole, .. }: Part, pieces: Values) -> Value {
        let count = match part.carrier {
            Carrier::Parts => return self.join_field(part, pieces),
            Carrier::Overflow { .. } => return self.join_field(self.usual_part(whole), pieces),
            Carrier::Reference => return pieces[0],
            Carrier::Floats { lanes, .. } => lanes,
        };
        let (floats, integers) = pieces.split_at(count as usize);
        let bits = self.bits_of_lane(whole);
        let mut lanes = Values::new();
        for &float in floats {
            let lane = self.truncate(self.to_bits(float), bits.whole.ty);
            lanes.push(self.bitcast(lane, whole.ty.scalar()));
        }
        for pieces in integers.chunks(bits.count as usize) {
            let lane = self.join_field(bits, pieces.into());
            lanes.push(self.bitcast(lane, whole.ty.scalar()));
        }
        if whole.ty.is_vector() {
            self.build_vector(whole.ty, |lane| lanes[lane as usize])
        } else {
            lanes[0]
        }
    }

    /// Replaces each of `fields` that goes by reference with the address of a new copy. Gives the
    /// chain after that.
    pub(super) fn pass_references(
        &self,
        mut chain: Value,
        parts: &[Part],
        fields: &mut [Value],
    ) -> Value {
        for (whole, value) in references(parts, fields) {
            if whole.ty.is_scalable() {
                let copy = self.scalable_temporary(whole.ty.bytes().into());
                let lanes = self.contiguous(copy, whole.ty, 1);
                chain = self.store_lanes(chain, &[*value], lanes, self.all_active(whole.ty));
                *value = copy.address;
                continue;
            }
            let (size, align) = self.extent(whole);
            let copy = self.aligned_temporary(size, align);
            chain = self.fill_reference(chain, whole, *value, copy);
            *value = copy.address;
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
            self.require_fixed(whole.ty);
            chain = self.copy(chain, self.referred(whole, address), self.referred(whole, *value));
            *value = address;
        }
        chain
    }

    /// Replaces each of `fields` that is a reference with its value, but for `byval` ones. Gives
    /// the chain after that.
    pub(super) fn follow_references(
        &self,
        chain: Value,
        parts: &[Part],
        fields: &mut [Value],
    ) -> Value {
        let mut chains = Values::from_slice(&[chain]);
        for (whole, value) in references(parts, fields) {
            if whole.attributes.by_value.is_some() {
                continue;
            }
            if whole.ty.is_scalable() {
                let align = Align::of(whole.ty.scalar().bytes().next_power_of_two().into());
                let access = MemRef::new(Base::Unknown, None, SCALABLE_ACCESS, align);
                let lanes = self.contiguous(Place { address: *value, access }, whole.ty, 1);
                *value = self.load_lanes(chain, (whole.ty, 1), lanes, self.all_active(whole.ty));
                chains.push(value.result(1));
                continue;
            }
            let part = self.usual_part(whole);
            let place = self.referred(whole, *value);
            let mut pieces = Values::new();
            for index in 0..part.count {
                let (piece, after) =
                    self.load(chain, part.ty, self.part_of(place, index * part.ty.bytes(), 0));
                pieces.push(piece);
                chains.push(after);
            }
            *value = self.join_field(part, pieces);
        }
        self.token_factor(&chains)
    }

    /// Copies the parts that overflow, and puts the address among `values`, which are those of
    /// `parts`. Gives the chain after that.
    pub(super) fn pass_overflow(
        &self,
        mut chain: Value,
        parts: &[Part],
        values: &mut [Value],
    ) -> Value {
        for (part, positions) in overflows(parts) {
            let ty = self.usual_part(part.whole).ty;
            let copy = self.aligned_temporary(positions.len() as u32 * ty.bytes(), Align::of(8));
            for (position, index) in positions.zip(0u32..) {
                let place = self.part_of(copy, index * ty.bytes(), 0);
                chain = self.store(chain, values[position], place);
                if parts[position].ty != ty {
                    values[position] = copy.address;
                }
            }
        }
        chain
    }

    /// The opposite of [`Self::pass_overflow`].
    pub(super) fn follow_overflow(
        &self,
        mut chain: Value,
        parts: &[Part],
        values: &mut [Value],
    ) -> Value {
        for (part, positions) in overflows(parts) {
            let ty = self.usual_part(part.whole).ty;
            let address = values[positions.start];
            for (position, index) in positions.zip(0u32..) {
                let place = Place::unknown(self.add(address, index * ty.bytes()), ty.bytes());
                let access =
                    MemRef { align: Align::of(ty.scalar().bytes().into()), ..place.access };
                (values[position], chain) = self.load(chain, ty, Place { access, ..place });
            }
        }
        chain
    }

    /// The size and the alignment of the copy that a reference points to.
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
        let part = self.usual_part(whole);
        let mut pieces = Values::new();
        self.cut_field(part, value, &mut pieces);
        let mut stores = Values::new();
        for (piece, index) in pieces.into_iter().zip(0u32..) {
            stores.push(self.store(chain, piece, self.part_of(copy, index * part.ty.bytes(), 0)));
        }
        self.token_factor(&stores)
    }
}

/// The fields that go by reference, each with its place among `fields`.
pub(super) fn references<'a>(
    parts: &[Part],
    fields: &'a mut [Value],
) -> impl Iterator<Item = (Field, &'a mut Value)> {
    let all = by_field(parts).map(|parts| parts[0]).zip(fields);
    all.filter(|(part, _)| part.carrier == Carrier::Reference)
        .map(|(part, value)| (part.whole, value))
}

/// For each field that overflows, the part with its address, and the positions of the parts that
/// lie there.
fn overflows(parts: &[Part]) -> impl Iterator<Item = (&Part, Range<usize>)> {
    parts.iter().enumerate().filter_map(|(position, part)| match part.carrier {
        Carrier::Overflow { direct, .. } if part.index == direct => {
            Some((part, position..position + (part.count - direct) as usize))
        }
        _ => None,
    })
}
