//! The relocations of x86-64, as its psABI computes them, and the code of the stubs.

use object::elf::{self, *};

pub(crate) const NAME: &str = "x86_64";
pub(crate) const MACHINE: u16 = elf::EM_X86_64;
/// Where in a stub the address that it jumps to lies.
pub(crate) const STUB_TARGET: u64 = 8;

/// What a relocation refers to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// The symbol itself.
    Symbol,
    /// The same, or a stub that jumps to it.
    Callee,
    /// An entry of the table that holds its address.
    Pointer,
    /// The start of the table.
    Table,
    /// An entry of the table that describes it to `__tls_get_addr`.
    ThreadIndex,
    /// The same for the start of the image's own thread-local variables.
    OwnThreadIndex,
}

/// What a relocation measures from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Zero,
    /// The bytes that it patches.
    Place,
    Table,
    ThreadImage,
}

#[derive(Clone, Copy)]
pub(crate) struct Formula {
    pub(crate) subject: Subject,
    pub(crate) origin: Origin,
    pub(crate) bytes: usize,
    pub(crate) is_signed: bool,
}

pub(crate) fn formula(relocation: u32) -> Result<Formula, String> {
    let (subject, origin, bytes) = match relocation {
        R_X86_64_NONE => (Subject::Table, Origin::Table, 0),
        R_X86_64_64 => (Subject::Symbol, Origin::Zero, 8),
        R_X86_64_32 | R_X86_64_32S => (Subject::Symbol, Origin::Zero, 4),
        R_X86_64_PC64 => (Subject::Symbol, Origin::Place, 8),
        R_X86_64_PC32 => (Subject::Symbol, Origin::Place, 4),
        R_X86_64_PC16 => (Subject::Symbol, Origin::Place, 2),
        R_X86_64_PC8 => (Subject::Symbol, Origin::Place, 1),
        R_X86_64_PLT32 => (Subject::Callee, Origin::Place, 4),
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => {
            (Subject::Pointer, Origin::Place, 4)
        }
        R_X86_64_GOTOFF64 => (Subject::Symbol, Origin::Table, 8),
        R_X86_64_GOTPC32 => (Subject::Table, Origin::Place, 4),
        R_X86_64_TLSGD => (Subject::ThreadIndex, Origin::Place, 4),
        R_X86_64_TLSLD => (Subject::OwnThreadIndex, Origin::Place, 4),
        R_X86_64_DTPOFF32 => (Subject::Symbol, Origin::ThreadImage, 4),
        R_X86_64_DTPOFF64 => (Subject::Symbol, Origin::ThreadImage, 8),
        R_X86_64_GOTTPOFF | R_X86_64_TPOFF32 | R_X86_64_TPOFF64 => {
            return Err("the JIT has no initial-exec or local-exec thread-local storage".into());
        }
        R_X86_64_GOTPC32_TLSDESC | R_X86_64_TLSDESC_CALL => {
            return Err("the JIT has no TLS descriptors".into());
        }
        _ => return Err(format!("the JIT does not know the relocation {relocation}")),
    };
    Ok(Formula { subject, origin, bytes, is_signed: relocation != R_X86_64_32 })
}

/// `jmp *2(%rip)`, two traps, and the address.
pub(crate) fn stub(address: u64) -> [u8; 16] {
    let mut code = [0xff, 0x25, 2, 0, 0, 0, 0xcc, 0xcc, 0, 0, 0, 0, 0, 0, 0, 0];
    code[STUB_TARGET as usize..].copy_from_slice(&address.to_le_bytes());
    code
}

/// Code for the offset `at` that puts the image's address in an argument, and jumps to the offset
/// `stub`.
pub(crate) fn forwarder(at: u64, stub: u64, argument: usize) -> [u8; 16] {
    /// `rdi`, `rsi`, `rdx` and `rcx`.
    const ARGUMENTS: [u8; 4] = [7, 6, 2, 1];
    let distance = |to: u64, from: u64| (to.wrapping_sub(from) as u32).to_le_bytes();
    let mut code = [0xcc; 16];
    // `xor %esi, %esi` gives `__cxa_atexit` the argument that `atexit` lacks.
    code[..2].copy_from_slice(if argument == 2 { &[0x31, 0xf6] } else { &[0x66, 0x90] });
    // `lea image(%rip), argument`
    code[2..5].copy_from_slice(&[0x48, 0x8d, ARGUMENTS[argument] << 3 | 5]);
    code[5..9].copy_from_slice(&distance(0, at + 9));
    // `jmp stub`
    code[9] = 0xe9;
    code[10..14].copy_from_slice(&distance(stub, at + 14));
    code
}
