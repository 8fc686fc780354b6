//! Encoded code, before it has a place in a section.

use crate::data::{Data, Piece, Reference};
use crate::ids::Label;
use crate::relaxation::Relaxation;
use crate::symbol::Address;

/// Encoded instructions, and the places in them that matter to others.
#[derive(Clone, Debug, Default)]
pub struct Binary {
    /// The encoding.
    pub bytes: Vec<u8>,
    /// What the linker must fill in.
    pub relocations: Vec<Relocation>,
    /// The offset of each label in the code that something may refer to.
    pub labels: Vec<(Label, u32)>,
    /// The number and the offset of each block whose address is taken.
    pub block_addresses: Vec<(u32, u32)>,
    /// The symbols that assembly text defines, with their offsets.
    pub names: Vec<(String, u32)>,
    /// The addresses that it has as data, with their offsets.
    pub references: Vec<(u32, Reference)>,
    /// Where the linker may shorten it.
    pub relaxation: Relaxation,
}

impl From<Data> for Binary {
    fn from(data: Data) -> Self {
        let mut binary = Self::default();
        for piece in data.pieces() {
            let offset = binary.bytes.len();
            match piece {
                Piece::Bytes(bytes) => binary.bytes.extend(bytes),
                Piece::Zeros(count) => binary.bytes.resize(offset + count as usize, 0),
                Piece::Reference(reference) => {
                    binary.bytes.resize(offset + usize::from(reference.size), 0);
                    binary.references.push((offset as u32, reference.clone()));
                }
            }
        }
        binary
    }
}

/// A place in the code for the linker to fill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// From the start of the code.
    pub offset: u32,
    /// The target's ELF number.
    pub kind: u32,
    /// Its offset is the addend.
    pub address: Address,
}
