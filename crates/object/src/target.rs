//! What the writers need to know about a target.

use crate::relaxation::ShrinkablePadding;

/// An ELF target and its assembler.
#[derive(Clone, Debug)]
pub struct Target {
    /// `e_machine`.
    pub machine: u16,
    /// `e_flags`.
    pub flags: u32,
    /// Whether it is ELF64.
    pub is_64_bit: bool,
    /// Whether the most significant byte comes first.
    pub is_big_endian: bool,
    /// The relocation that stores an address in data, for each size in bytes that has one.
    pub absolute_relocations: &'static [(u8, u32)],
    /// The same, for the distance from the place itself.
    pub relative_relocations: &'static [(u8, u32)],
    /// The relocation that stores the offset of a variable among its module's thread-local data, as
    /// wide as an address, and the suffix that asks for it in text.
    pub thread_local_offset: Option<(u32, &'static str)>,
    /// What the linker should know about the code.
    pub attributes: Option<Attributes>,
    /// Whether the assembler would take a name for something else, such as a register, unless it is
    /// quoted.
    pub is_reserved_word: fn(&[u8]) -> bool,
}

/// What a target's linker does beyond filling in addresses.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Linker {
    /// Whether it deletes bytes from code. It then moves symbols but not addends, so a section and
    /// an offset cannot name a place in code: `ld -r` may put relaxable code before it.
    pub relaxes_code: bool,
    /// The relocations that add an address to data and subtract one from it, for each size in bytes
    /// that has them.
    pub difference_relocations: &'static [(u8, [u32; 2])],
    /// How it aligns code after any that it has shortened.
    pub padding: Option<ShrinkablePadding>,
    /// The byte that fills the gaps in a section of code. Where instructions vary in length, zeros
    /// would put a disassembler out of step.
    pub code_filler: u8,
}

/// Which writable variables a target addresses from its global pointer. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct SmallData {
    /// The size of the largest.
    pub max_bytes: u32,
    /// Whether arrays may be among them.
    pub takes_arrays: bool,
    /// Whether variables that no other module can name may be among them.
    pub takes_local_variables: bool,
}

/// Build attributes, which tell the linker what the code needs.
#[derive(Clone, Debug)]
pub struct Attributes {
    /// The name of their section.
    pub section: &'static str,
    /// Whose tags they are.
    pub vendor: &'static str,
    /// Tags, all below 128, and their values.
    pub entries: Vec<(u8, Attribute)>,
}

/// The value of a build attribute.
#[derive(Clone, Debug)]
pub enum Attribute {
    /// Below 128.
    Number(u8),
    /// Of letters, digits and underscores.
    Text(String),
}

impl Target {
    pub(crate) fn pointer_size(&self) -> u8 {
        if self.is_64_bit { 8 } else { 4 }
    }

    /// The low `size` bytes of `value`, in the target's byte order.
    pub(crate) fn bytes(&self, value: u64, size: u8) -> impl Iterator<Item = u8> + use<> {
        let is_big_endian = self.is_big_endian;
        (0..size).map(move |index| {
            (value >> (8 * if is_big_endian { size - 1 - index } else { index })) as u8
        })
    }
}
