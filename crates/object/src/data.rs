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

/// What stands between two runs of plain bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Insert {
    Zeros(u64),
    Reference(Reference),
}

#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
    Bytes(&'a [u8]),
    Zeros(u64),
    Reference(&'a Reference),
}

/// Data under construction. A run of zeros takes no memory, however long.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    /// All the plain bytes, in one buffer: debug sections have a reference every few bytes.
    bytes: Vec<u8>,
    /// The rest, each with the number of plain bytes before it.
    inserts: Vec<(usize, Insert)>,
    size: u64,
}

impl Data {
    /// In bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether it could lie in a section of zeros.
    pub fn is_zero(&self) -> bool {
        self.bytes.iter().all(|&byte| byte == 0) && self.references().next().is_none()
    }

    /// The addresses in it.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.inserts.iter().filter_map(|(_, insert)| {
            if let Insert::Reference(found) = insert { Some(found) } else { None }
        })
    }

    pub(crate) fn references_mut(&mut self) -> impl Iterator<Item = &mut Reference> {
        self.inserts.iter_mut().filter_map(|(_, insert)| {
            if let Insert::Reference(found) = insert { Some(found) } else { None }
        })
    }

    /// The contents, in order.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let mut start = 0;
        let mut inserts = self.inserts.iter().peekable();
        std::iter::from_fn(move || {
            let end = inserts.peek().map_or(self.bytes.len(), |next| next.0);
            if start < end {
                return Some(Piece::Bytes(&self.bytes[std::mem::replace(&mut start, end)..end]));
            }
            Some(match &inserts.next()?.1 {
                Insert::Zeros(count) => Piece::Zeros(*count),
                Insert::Reference(reference) => Piece::Reference(reference),
            })
        })
    }

    /// Appends bytes.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.size += bytes.len() as u64;
        self.bytes.extend_from_slice(bytes);
    }

    /// Appends `count` zeros.
    pub fn push_zeros(&mut self, count: u64) {
        self.size += count;
        match self.inserts.last_mut() {
            _ if count == 0 => {}
            Some((place, Insert::Zeros(last))) if *place == self.bytes.len() => *last += count,
            _ => self.inserts.push((self.bytes.len(), Insert::Zeros(count))),
        }
    }

    /// Appends all of `other`.
    pub fn append(&mut self, other: Self) {
        for (place, insert) in other.inserts {
            self.inserts.push((self.bytes.len() + place, insert));
        }
        self.bytes.extend(other.bytes);
        self.size += other.size;
    }

    /// Appends an address.
    pub fn push_reference(&mut self, reference: Reference) {
        self.size += u64::from(reference.size);
        self.inserts.push((self.bytes.len(), Insert::Reference(reference)));
    }
}
