//! What a legalizer's rule makes its nodes with.

use std::ops::Deref;

use seldag_base::{Align, Base, MemRef};
use seldag_machine::Data;
use seldag_object::Symbol;

use crate::graph::builder::Builder;
use crate::graph::dag::Value;
use crate::graph::memory::Place;
use crate::graph::value_type::ValueType;
use crate::lowering::ByteOrder;

/// A builder that also knows forms: it takes a value of an illegal type apart, and puts one
/// together.
pub(crate) struct Rewriter<'a> {
    builder: &'a Builder<'a>,
}

impl<'a> Rewriter<'a> {
    /// One that makes its nodes with `builder`.
    pub fn new(builder: &'a Builder<'a>) -> Self {
        Self { builder }
    }
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        self.builder
    }
}

impl Rewriter<'_> {
    /// A constant of at most 64 bits, loaded from the function's constant pool.
    pub(super) fn pooled_constant(&self, ty: ValueType, bits: u64) -> Value {
        let mut bytes = bits.to_le_bytes()[..ty.bytes() as usize].to_vec();
        let align = Align::of(ty.bytes().into());
        if self.target.byte_order() == ByteOrder::Big {
            bytes.reverse();
        }
        let label = self.function().labels.push(Data::Constant { bytes, align });
        let access = MemRef {
            is_dereferenceable: true,
            ..MemRef::new(Base::Constant, None, ty.bytes(), align)
        };
        self.load(
            Value::ENTRY,
            ty,
            Place { address: self.local_address(Symbol::Label(label)), access },
        )
        .0
    }
}
