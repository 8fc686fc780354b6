//! Making loads, stores and stack temporaries.
//!
//! Memory nodes move whole bytes. A type that does not fill its last byte is padded here, with
//! zeros.

use seldag_base::{Align, Base, MemRef};
use seldag_machine::{MemRefId, SlotKind};

use crate::graph::builder::NodeBuilder;
use crate::graph::dag::Value;
use crate::graph::facts::ByteOrder;
use crate::graph::fields::Extension;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::{CHAIN, ValueType};

/// An address, with what is known about the memory there.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// An integer of the pointer type.
    pub address: Value,
    /// Its size, its alignment and what it may overlap.
    pub access: MemRef,
}

impl Place {
    /// `size` bytes of which nothing is known but that they are aligned to their size.
    pub fn unknown(address: Value, size: u32) -> Self {
        Self { address, access: MemRef::new(Base::Unknown, None, size, Align::of(size.into())) }
    }
}

impl NodeBuilder<'_> {
    /// What is known about the memory that a load or store touches.
    pub fn access(&self, access: MemRefId) -> MemRef {
        self.function().accesses[access]
    }

    /// Where a load or store goes.
    #[inline(always)]
    pub fn place_of(&self, node: Value) -> Place {
        match self.opcode(node) {
            Opcode::Load(access, _) => {
                Place { address: self.operand(node, 1), access: self.access(access) }
            }
            Opcode::Store(access) => {
                Place { address: self.operand(node, 2), access: self.access(access) }
            }
            opcode => unreachable!("{opcode:?} is not a load or store"),
        }
    }

    /// The `size` bytes of `place` that start `offset` bytes in.
    pub fn part_of(&self, place: Place, offset: u32, size: u32) -> Place {
        let address = if offset == 0 { place.address } else { self.add(place.address, offset) };
        Place { address, access: place.access.part(offset, size) }
    }

    /// Cuts the integer at `place` in two: its `low_size` least significant bytes, and the rest.
    pub fn split_place(&self, place: Place, low_size: u32) -> [Place; 2] {
        let high_size = place.access.size - low_size;
        let (low, high) =
            if self.byte_order() == ByteOrder::Little { (0, low_size) } else { (high_size, 0) };
        [self.part_of(place, low, low_size), self.part_of(place, high, high_size)]
    }

    /// The low and the high half of an integer in the order of their addresses, or the other way
    /// round.
    pub fn in_memory_order<T>(&self, [low, high]: [T; 2]) -> [T; 2] {
        if self.byte_order() == ByteOrder::Little { [low, high] } else { [high, low] }
    }

    /// The address of `size` bytes among the arguments that the caller left on the stack.
    pub fn incoming_address(&self, offset: u32, size: u32) -> Value {
        let align = self.facts.stack_align.at_offset(offset.into());
        let slot = self.function().frame.add_slot(SlotKind::Incoming(offset), size.into(), align);
        self.unfolded(Opcode::FrameIndex(slot), &[self.pointer_type()], &[])
    }

    /// A new stack slot. Its address may be passed to a call.
    pub fn temporary(&self, size: u32) -> Place {
        self.aligned_temporary(size, Align::BYTE)
    }

    /// The same, with at least this alignment.
    pub(crate) fn aligned_temporary(&self, size: u32, least: Align) -> Place {
        let align =
            Align::of(size.next_power_of_two().into()).min(self.facts.stack_align).max(least);
        let slot = self.function().frame.add_slot(SlotKind::Local, size.into(), align);
        let address = self.unfolded(Opcode::FrameIndex(slot), &[self.pointer_type()], &[]);
        Place {
            address,
            access: MemRef::new(Base::Stack(slot.index() as u32), Some(0), size, align),
        }
    }

    /// The value of type `ty` at the start of `place`, and the chain after reading it.
    pub fn load(&self, chain: Value, ty: ValueType, place: Place) -> (Value, Value) {
        self.require_fixed(ty);
        let place = Place { access: MemRef { size: ty.bytes(), ..place.access }, ..place };
        if ty.scalar_bits().is_multiple_of(8) {
            return self.extending_load(chain, ty, place, Extension::Any);
        }
        let (padded, chain) = self.load(chain, ValueType::integer(8 * ty.bytes()), place);
        (self.bitcast(self.truncate(padded, ValueType::integer(ty.bits())), ty), chain)
    }

    /// All of `place`, extended to `ty`, and the chain after reading it.
    pub fn extending_load(
        &self,
        chain: Value,
        ty: ValueType,
        place: Place,
        extension: Extension,
    ) -> (Value, Value) {
        let access = self.function().accesses.push(place.access);
        let extension = if place.access.size == ty.bytes() { Extension::Any } else { extension };
        let load =
            self.unfolded(Opcode::Load(access, extension), &[ty, CHAIN], &[chain, place.address]);
        (load, load.result(1))
    }

    /// Writes all of `value` to the start of `place`.
    pub fn store(&self, chain: Value, value: Value, place: Place) -> Value {
        let ty = self.ty(value);
        self.require_fixed(ty);
        let place = Place { access: MemRef { size: ty.bytes(), ..place.access }, ..place };
        if ty.scalar_bits().is_multiple_of(8) {
            return self.truncating_store(chain, value, place);
        }
        let padded = self.zero_extend(self.to_integer(value), ValueType::integer(8 * ty.bytes()));
        self.truncating_store(chain, padded, place)
    }

    /// Fills `place` with the low bytes of `value`.
    pub fn truncating_store(&self, chain: Value, value: Value, place: Place) -> Value {
        let access = self.function().accesses.push(place.access);
        self.unfolded(Opcode::Store(access), &[CHAIN], &[chain, value, place.address])
    }

    /// Refuses a scalable type, for code that needs to know its size.
    pub fn require_fixed(&self, ty: ValueType) {
        if ty.is_scalable() {
            self.refuse(format!("this use of the scalable type {ty}"));
        }
    }

    /// A chain that follows all of `chains`.
    pub fn token_factor(&self, chains: &[Value]) -> Value {
        match *chains {
            [] => Value::ENTRY,
            [only] => only,
            [first, second] if first == second => first,
            _ => self.unfolded(Opcode::TokenFactor, &[CHAIN], chains),
        }
    }
}
