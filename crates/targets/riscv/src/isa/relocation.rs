//! The numbers of RISC-V's ELF relocations, and how assembly text asks for them.

use crate::isa::field::Field;

pub const R_RISCV_32: u8 = 1;
pub const R_RISCV_64: u8 = 2;
pub const R_RISCV_BRANCH: u8 = 16;
pub const R_RISCV_JAL: u8 = 17;
/// For an `auipc` and the `jalr` after it.
pub const R_RISCV_CALL_PLT: u8 = 19;
pub const R_RISCV_GOT_HI20: u8 = 20;
pub const R_RISCV_TLS_GOT_HI20: u8 = 21;
pub const R_RISCV_TLS_GD_HI20: u8 = 22;
pub const R_RISCV_PCREL_HI20: u8 = 23;
/// After each of the three for an immediate comes the one for a store's offset.
pub const R_RISCV_PCREL_LO12_I: u8 = 24;
pub const R_RISCV_HI20: u8 = 26;
pub const R_RISCV_LO12_I: u8 = 27;
pub const R_RISCV_TPREL_HI20: u8 = 29;
pub const R_RISCV_TPREL_LO12_I: u8 = 30;
pub const R_RISCV_TPREL_ADD: u8 = 32;
pub const R_RISCV_ADD8: u8 = 33;
pub const R_RISCV_ADD16: u8 = 34;
pub const R_RISCV_ADD32: u8 = 35;
pub const R_RISCV_ADD64: u8 = 36;
pub const R_RISCV_SUB8: u8 = 37;
pub const R_RISCV_SUB16: u8 = 38;
pub const R_RISCV_SUB32: u8 = 39;
pub const R_RISCV_SUB64: u8 = 40;
pub const R_RISCV_ALIGN: u8 = 43;
pub const R_RISCV_RVC_BRANCH: u8 = 44;
pub const R_RISCV_RVC_JUMP: u8 = 45;
/// Lets the linker shorten the instruction of the relocation before it.
pub const R_RISCV_RELAX: u8 = 51;
pub const R_RISCV_32_PCREL: u8 = 57;

/// Each operator, as in `%hi(name)`, with its relocation and the field that it fills.
pub const OPERATORS: [(&str, u8, Field); 12] = [
    ("hi", R_RISCV_HI20, Field::Upper),
    ("lo", R_RISCV_LO12_I, Field::Immediate),
    ("lo", R_RISCV_LO12_I + 1, Field::StoreOffset),
    ("pcrel_hi", R_RISCV_PCREL_HI20, Field::Upper),
    ("pcrel_lo", R_RISCV_PCREL_LO12_I, Field::Immediate),
    ("pcrel_lo", R_RISCV_PCREL_LO12_I + 1, Field::StoreOffset),
    ("tprel_hi", R_RISCV_TPREL_HI20, Field::Upper),
    ("tprel_lo", R_RISCV_TPREL_LO12_I, Field::Immediate),
    ("tprel_lo", R_RISCV_TPREL_LO12_I + 1, Field::StoreOffset),
    ("got_pcrel_hi", R_RISCV_GOT_HI20, Field::Upper),
    ("tls_ie_pcrel_hi", R_RISCV_TLS_GOT_HI20, Field::Upper),
    ("tls_gd_pcrel_hi", R_RISCV_TLS_GD_HI20, Field::Upper),
];

/// Whether it begins a distance from the program counter, which a later instruction completes.
pub fn begins_distance(relocation: u8) -> bool {
    (R_RISCV_GOT_HI20..=R_RISCV_PCREL_HI20).contains(&relocation)
}

pub fn completes_distance(relocation: u8) -> bool {
    (R_RISCV_PCREL_LO12_I..=R_RISCV_PCREL_LO12_I + 1).contains(&relocation)
}

/// Whether a linker that relaxes may shorten or delete its instruction.
pub fn may_shrink(relocation: u8) -> bool {
    matches!(
        relocation,
        R_RISCV_CALL_PLT
            | R_RISCV_GOT_HI20
            | R_RISCV_PCREL_HI20
            | R_RISCV_HI20
            | R_RISCV_TPREL_HI20
            | R_RISCV_TPREL_ADD
    )
}

/// Whether such a linker may change its instruction at all. A low part takes another base register
/// when its high part goes.
pub fn may_relax(relocation: u8) -> bool {
    may_shrink(relocation) || (R_RISCV_PCREL_LO12_I..R_RISCV_TPREL_ADD).contains(&relocation)
}

/// The names that the ABI gives them after `R_RISCV_`, in the order of their numbers.
pub const NAMES: &str = "\
    NONE 32 64 RELATIVE COPY JUMP_SLOT TLS_DTPMOD32 TLS_DTPMOD64 TLS_DTPREL32 TLS_DTPREL64 \
    TLS_TPREL32 TLS_TPREL64 TLSDESC - - - BRANCH JAL CALL CALL_PLT GOT_HI20 TLS_GOT_HI20 \
    TLS_GD_HI20 PCREL_HI20 PCREL_LO12_I PCREL_LO12_S HI20 LO12_I LO12_S TPREL_HI20 TPREL_LO12_I \
    TPREL_LO12_S TPREL_ADD ADD8 ADD16 ADD32 ADD64 SUB8 SUB16 SUB32 SUB64 GOT32_PCREL - ALIGN \
    RVC_BRANCH RVC_JUMP - - - - - RELAX SUB6 SET6 SET8 SET16 SET32 32_PCREL IRELATIVE PLT32 \
    SET_ULEB128 SUB_ULEB128 TLSDESC_HI20 TLSDESC_LOAD_LO12 TLSDESC_ADD_LO12 TLSDESC_CALL";
