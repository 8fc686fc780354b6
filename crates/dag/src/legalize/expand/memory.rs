//! Loads and stores that no instruction can do, because of their size or alignment, as several that
//! one can. Also the operations that go through a stack slot or the constant pool.
//!
//! ```text
//! v = load i32 p, align 2     =>     low = load i16 p
//!                                    high = load i16 p + 2
//!                                    v = or low, (shl high, 16)
//! ```

use seldag_base::{Align, Base, MemRef};
use seldag_machine::Data;
use seldag_object::Symbol;

use crate::graph::dag::{Value, Values, one, two};
use crate::graph::facts::ByteOrder;
use crate::graph::fields::Extension;
use crate::graph::memory::Place;
use crate::graph::opcode::{Opcode, family};
use crate::graph::value_type::ValueType;
use crate::legalize::forms::Rewriter;

/// The type of the value that a load gives or a store takes.
fn moved_type(b: &Rewriter, node: Value) -> ValueType {
    match b.opcode(node) {
        Opcode::Load(..) => b.ty(node),
        _ => b.ty(b.operand(node, 1)),
    }
}

/// The type in which a load or store of a legal type is done, if no one instruction does it as it
/// is.
pub(crate) fn carrier(b: &Rewriter, node: Value) -> Option<ValueType> {
    let ty = moved_type(b, node);
    let access = b.place_of(node).access;
    let pointer = b.pointer_type();
    let is_whole = access.size.is_power_of_two() && b.target.allows_access(&access);
    let is_scalar_integer = ty.is_integer() && !ty.is_vector();
    // Registers wider than an address are pairs, which have no extending loads or truncating
    // stores.
    if is_scalar_integer && ty.bits() > pointer.bits() && access.size <= pointer.bytes() {
        Some(pointer)
    } else if is_whole || (ty.is_vector() && b.target.has_scalable_vectors()) {
        None
    } else {
        Some(ValueType::integer(ty.bits()))
    }
}

/// The replacement for a load or store of a legal type, if it needs one.
pub(crate) fn legalize(b: &Rewriter, node: Value, opcode: family::Memory) -> Option<Values> {
    let carrier = carrier(b, node)?;
    let ty = moved_type(b, node);
    let chain = b.operand(node, 0);
    let place = b.place_of(node);
    Some(match opcode {
        family::Memory::Load(_, extension) if carrier == ty => {
            load_in_two(b, chain, ty, place, extension)
        }
        family::Memory::Load(_, extension) => {
            let (value, chain) = b.extending_load(chain, carrier, place, extension);
            two(b.bitcast(b.resize(value, ValueType::integer(ty.bits()), extension), ty), chain)
        }
        family::Memory::Store(_) if carrier == ty => {
            one(store_in_two(b, chain, b.operand(node, 1), place))
        }
        family::Memory::Store(_) => {
            let bits = b.bitcast(b.operand(node, 1), ValueType::integer(ty.bits()));
            one(b.truncating_store(chain, b.truncate(bits, carrier), place))
        }
    })
}

/// The size of the first piece: the greatest power of two below the whole.
fn low_size(place: Place) -> u32 {
    place.access.size.next_power_of_two() / 2
}

/// Whether `ty` lies in two registers of `bytes` bytes.
fn is_pair_of(b: &Rewriter, ty: ValueType, bytes: u32) -> bool {
    ty.bytes() == 2 * bytes
        && b.register_class(ValueType::integer(8 * bytes))
            .is_some_and(|half| Some(half) != b.register_class(ty))
}

fn load_in_two(
    b: &Rewriter,
    chain: Value,
    ty: ValueType,
    place: Place,
    extension: Extension,
) -> Values {
    let bytes = low_size(place);
    let piece = if is_pair_of(b, ty, bytes) { ValueType::integer(8 * bytes) } else { ty };
    let [low, high] = b.split_place(place, bytes);
    let (low, after_low) = b.extending_load(chain, piece, low, Extension::Zero);
    let (high, after_high) = b.extending_load(chain, piece, high, extension);
    let value = if piece == ty { b.or(low, b.shl(high, 8 * bytes)) } else { b.pair(low, high) };
    two(value, b.token_factor(&[after_low, after_high]))
}

fn store_in_two(b: &Rewriter, chain: Value, value: Value, place: Place) -> Value {
    let bytes = low_size(place);
    let pieces = if is_pair_of(b, b.ty(value), bytes) {
        b.halves(value)
    } else {
        [value, b.srl(value, 8 * bytes)]
    };
    let places = b.split_place(place, bytes);
    let low = b.truncating_store(chain, pieces[0], places[0]);
    let high = b.truncating_store(chain, pieces[1], places[1]);
    b.token_factor(&[low, high])
}

/// A bitcast as a store and a load, which is how it is defined. It is the last resort.
pub(crate) fn bitcast_through_memory(b: &Rewriter, node: Value) -> Value {
    let slot = b.temporary(b.ty(node).bytes());
    let chain = b.store(Value::ENTRY, b.operand(node, 0), slot);
    b.load(chain, b.ty(node), slot).0
}

/// A volatile store and load keep their place, so a value that passes through them does too.
pub(crate) fn pin(b: &Rewriter, node: Value) -> Values {
    let [chain, value] = b.operands(node);
    let mut slot = b.temporary(b.ty(value).bytes());
    slot.access.is_volatile = true;
    let (value, chain) = b.load(b.store(chain, value, slot), b.ty(value), slot);
    two(value, chain)
}

impl Rewriter<'_> {
    /// A constant of at most 64 bits, loaded from the function's constant pool.
    pub(super) fn pooled_constant(&self, ty: ValueType, bits: u64) -> Value {
        let mut bytes = bits.to_le_bytes()[..ty.bytes() as usize].to_vec();
        let align = Align::of(ty.bytes().into());
        if self.byte_order() == ByteOrder::Big {
            bytes.reverse();
        }
        let label = self.function().labels.push(Data::Constant { bytes, align });
        let access = MemRef {
            is_dereferenceable: true,
            ..MemRef::new(Base::Constant, None, ty.bytes(), align)
        };
        let address = self.local_address(Symbol::Label(label));
        self.load(Value::ENTRY, ty, Place { address, access }).0
    }
}
