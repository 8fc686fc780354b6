//! From an allocated function to its bytes or its assembly text.

use seldag_machine::Function;
use seldag_object::Chunk;
use seldag_target::{AssemblyError, Emission, ObjectFormat};

use crate::isa::relocation::*;
use crate::isa::subtarget::Subtarget;

const EM_X86_64: u16 = 62;

pub fn object_format() -> ObjectFormat {
    ObjectFormat {
        machine: EM_X86_64,
        flags: 0,
        is_64_bit: true,
        is_big_endian: false,
        absolute_relocations: &[(4, R_X86_64_32 as u32), (8, R_X86_64_64 as u32)],
        relative_relocations: &[(4, R_X86_64_PC32 as u32), (8, R_X86_64_PC64 as u32)],
        thread_local_offset: None,
        attributes: None,
        is_reserved_word: |_| false,
    }
}

pub fn emit_function(_: &Function, _: Subtarget, _: &Emission) -> Result<Chunk, AssemblyError> {
    Err(AssemblyError { origin: None, message: "x86-64 code cannot be emitted".into() })
}
