//! Reading an unnamed argument of any type, part by part, as the caller passed it.

use seldag_base::{Align, Base, MemRef};

use super::{Attributes, Field, Part};
use crate::{Builder, Place, Value, Values};

impl Builder<'_> {
    /// Takes the next argument from the `va_list` at `list`. Gives the chain after that, and the value of each field.
    pub(crate) fn lower_variadic_argument(&self, mut chain: Value, list: Value, fields: &[Field]) -> (Value, Values) {
        let attributes = Attributes { is_unnamed: true, ..Attributes::default() };
        let parts = self.parts(fields.iter().map(|&field| Field { attributes, ..field }));
        let mut values = Values::new();
        for part in &parts {
            let (address, value);
            (address, chain) = self.target.next_variadic_part(self, chain, list, part);
            let access = MemRef::new(Base::Unknown, None, part.ty.bytes(), self.part_align(part));
            (value, chain) = self.load(chain, part.ty, Place { address, access });
            values.push(value);
        }
        let mut fields = self.join_parts(&parts, &values);
        (self.follow_references(chain, &parts, &mut fields), fields)
    }

    /// Steps a `va_list` that is one pointer into the stack past `part`. Gives the part's address, and the chain.
    pub fn next_stack_part(&self, chain: Value, list: Value, part: &Part) -> (Value, Value) {
        let place = Place::unknown(list, self.pointer_type().bytes());
        let (next, chain) = self.load(chain, self.pointer_type(), place);
        let address = self.round_up(next, self.part_align(part));
        (address, self.store(chain, self.add(address, part.ty.bytes()), place))
    }

    /// The first multiple of `align` from `address` on, which is aligned for a pointer already.
    pub fn round_up(&self, address: Value, align: Align) -> Value {
        if align.bytes() <= self.pointer_type().bytes().into() {
            return address;
        }
        self.and(self.add(address, align.bytes() - 1), align.bytes().wrapping_neg())
    }

    fn part_align(&self, part: &Part) -> Align {
        Align::of(part.ty.bytes().into()).min(self.target.stack_align())
    }
}
