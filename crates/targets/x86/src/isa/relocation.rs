//! The relocation types of the x86-64 psABI.

pub const R_X86_64_64: u8 = 1;
pub const R_X86_64_PC32: u8 = 2;
pub const R_X86_64_PLT32: u8 = 4;
pub const R_X86_64_GOTPCREL: u8 = 9;
pub const R_X86_64_32: u8 = 10;
pub const R_X86_64_32S: u8 = 11;
pub const R_X86_64_16: u8 = 12;
pub const R_X86_64_PC16: u8 = 13;
pub const R_X86_64_8: u8 = 14;
pub const R_X86_64_PC8: u8 = 15;
pub const R_X86_64_DTPOFF64: u8 = 17;
pub const R_X86_64_TPOFF64: u8 = 18;
pub const R_X86_64_TLSGD: u8 = 19;
pub const R_X86_64_TLSLD: u8 = 20;
pub const R_X86_64_DTPOFF32: u8 = 21;
pub const R_X86_64_GOTTPOFF: u8 = 22;
pub const R_X86_64_TPOFF32: u8 = 23;
pub const R_X86_64_PC64: u8 = 24;
pub const R_X86_64_GOTOFF64: u8 = 25;
pub const R_X86_64_GOTPC32_TLSDESC: u8 = 34;
pub const R_X86_64_TLSDESC_CALL: u8 = 35;
pub const R_X86_64_GOTPCRELX: u8 = 41;
pub const R_X86_64_REX_GOTPCRELX: u8 = 42;
