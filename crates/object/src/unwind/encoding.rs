//! How unwind tables spell numbers and distances.

use gimli::leb128::write::Leb128;
use smallvec::SmallVec;

use crate::data::Reference;
use crate::symbol::{Address, Symbol};

/// Offsets of saved registers are multiples of this.
pub(super) const DATA_FACTOR: i64 = -4;

/// The distance from one symbol to `offset` bytes after another, in four bytes.
pub(super) fn distance(from: Symbol, to: Symbol, offset: i64) -> Reference {
    Reference { size: 4, address: Address { offset, ..to.into() }, minus: Some(from) }
}

/// A LEB128 number, which has at most ten bytes.
type Number = SmallVec<[u8; 10]>;

pub(crate) fn unsigned(number: u64) -> Number {
    Leb128::unsigned(number).bytes().into()
}

/// A LEB128 number that takes `length` bytes, however small it is.
pub(super) fn padded_unsigned(mut number: u64, length: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(length);
    for remaining in (0..length).rev() {
        let continues = if remaining > 0 { 0x80 } else { 0 };
        bytes.push(number as u8 & 0x7f | continues);
        number >>= 7;
    }
    bytes
}

pub(crate) fn signed(number: i64) -> Number {
    Leb128::signed(number).bytes().into()
}
