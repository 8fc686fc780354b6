//! The contents of a variable or a table: bytes, runs of zeros, and addresses.

use crate::symbol::{Address, Symbol};

/// An address in data, or the distance between two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// In bytes: 1, 2, 4 or 8.
    pub size: u8,
    /// It has no modifier.
    pub address: Address,
    /// What to subtract. It lies in the same section as the address, or as the reference itself.
    pub minus: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Bytes(Vec<u8>),
    Zeros(u64),
    Reference(Reference),
}

/// Data under construction. A run of zeros takes no memory, however long.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    pub(crate) pieces: Vec<Piece>,
    size: u64,
}

impl Data {
    /// In bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether it could lie in a section of zeros.
    pub fn is_zero(&self) -> bool {
        self.pieces.iter().all(|piece| match piece {
            Piece::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
            Piece::Zeros(_) => true,
            Piece::Reference(_) => false,
        })
    }

    /// The addresses in it.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.pieces.iter().filter_map(|piece| {
            if let Piece::Reference(found) = piece { Some(found) } else { None }
        })
    }

    /// Appends bytes.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.size += bytes.len() as u64;
        match self.pieces.last_mut() {
            Some(Piece::Bytes(last)) => last.extend_from_slice(bytes),
            _ => self.pieces.push(Piece::Bytes(bytes.into())),
        }
    }

    /// Appends `count` zeros.
    pub fn push_zeros(&mut self, count: u64) {
        self.size += count;
        match self.pieces.last_mut() {
            _ if count == 0 => {}
            Some(Piece::Zeros(last)) => *last += count,
            _ => self.pieces.push(Piece::Zeros(count)),
        }
    }

    /// Appends all of `other`.
    pub fn append(&mut self, other: Self) {
        self.size += other.size;
        self.pieces.extend(other.pieces);
    }

    /// Appends an address.
    pub fn push_reference(&mut self, reference: Reference) {
        self.size += u64::from(reference.size);
        self.pieces.push(Piece::Reference(reference));
    }
}
