//! What the writers of objects and of text must know about x86-64.

use seldag_target::{ObjectFormat, Settings};

use crate::isa::relocation::*;

const EM_X86_64: u16 = 62;

/// The DWARF number of the column that has the return address.
pub const RETURN_ADDRESS: u8 = 16;

pub fn object_format() -> ObjectFormat {
    ObjectFormat {
        machine: EM_X86_64,
        flags: 0,
        is_64_bit: true,
        is_big_endian: false,
        absolute_relocations: &[
            (8, R_X86_64_64 as u32),
            (4, R_X86_64_32 as u32),
            (2, R_X86_64_16 as u32),
            (1, R_X86_64_8 as u32),
        ],
        relative_relocations: &[
            (4, R_X86_64_PC32 as u32),
            (8, R_X86_64_PC64 as u32),
            (2, R_X86_64_PC16 as u32),
            (1, R_X86_64_PC8 as u32),
        ],
        thread_local_offset: Some((R_X86_64_DTPOFF64 as u32, "DTPOFF")),
        attributes: None,
        // Registers have a `%`.
        is_reserved_word: |_| false,
    }
}

/// The note that lets a loader turn on indirect branch tracking and the shadow stack.
pub fn protection_note(module: &Settings) -> Vec<u8> {
    const NT_GNU_PROPERTY_TYPE_0: u32 = 5;
    const GNU_PROPERTY_X86_FEATURE_1_AND: u32 = 0xc000_0002;
    let owner = u32::from_le_bytes(*b"GNU\0");
    let features = u32::from(module.protects_branches) | u32::from(module.protects_returns) << 1;
    let header = [4, 16, NT_GNU_PROPERTY_TYPE_0, owner];
    let property = [GNU_PROPERTY_X86_FEATURE_1_AND, 4, features, 0];
    header.into_iter().chain(property).flat_map(u32::to_le_bytes).collect()
}
