//! The numbers of Hexagon's ELF relocations.

use seldag_object::Modifier;

pub const R_HEX_B22_PCREL: u8 = 1;
pub const R_HEX_LO16: u8 = 4;
pub const R_HEX_HI16: u8 = 5;
pub const R_HEX_32: u8 = 6;
pub const R_HEX_16: u8 = 7;
pub const R_HEX_8: u8 = 8;
/// For an access of one byte. The next three numbers are for two, four and eight bytes.
pub const R_HEX_GPREL16_0: u8 = 9;
pub const R_HEX_B13_PCREL: u8 = 14;
pub const R_HEX_B32_PCREL_X: u8 = 16;
pub const R_HEX_32_6_X: u8 = 17;
pub const R_HEX_B22_PCREL_X: u8 = 18;
pub const R_HEX_B15_PCREL_X: u8 = 19;
pub const R_HEX_B9_PCREL_X: u8 = 21;
pub const R_HEX_B7_PCREL_X: u8 = 22;
pub const R_HEX_16_X: u8 = 23;
pub const R_HEX_12_X: u8 = 24;
pub const R_HEX_11_X: u8 = 25;
pub const R_HEX_10_X: u8 = 26;
pub const R_HEX_9_X: u8 = 27;
pub const R_HEX_8_X: u8 = 28;
pub const R_HEX_6_X: u8 = 30;
pub const R_HEX_32_PCREL: u8 = 31;
pub const R_HEX_DTPREL_32: u8 = 47;
pub const R_HEX_GD_PLT_B22_PCREL: u8 = 49;
pub const R_HEX_6_PCREL_X: u8 = 65;
pub const R_HEX_GOT_32_6_X: u8 = 69;
pub const R_HEX_GOT_16_X: u8 = 70;
pub const R_HEX_GOT_11_X: u8 = 71;
pub const R_HEX_GD_GOT_32_6_X: u8 = 75;
pub const R_HEX_GD_GOT_16_X: u8 = 76;
pub const R_HEX_GD_GOT_11_X: u8 = 77;
pub const R_HEX_IE_32_6_X: u8 = 78;
pub const R_HEX_IE_16_X: u8 = 79;
pub const R_HEX_IE_GOT_32_6_X: u8 = 80;
pub const R_HEX_IE_GOT_16_X: u8 = 81;
pub const R_HEX_IE_GOT_11_X: u8 = 82;
pub const R_HEX_TPREL_32_6_X: u8 = 83;
pub const R_HEX_TPREL_16_X: u8 = 84;
pub const R_HEX_TPREL_11_X: u8 = 85;
pub const R_HEX_GD_PLT_B22_PCREL_X: u8 = 95;
pub const R_HEX_GD_PLT_B32_PCREL_X: u8 = 96;

/// How assembly text spells each modifier, after an `@`.
pub(crate) const SUFFIXES: [(Modifier, &str); 8] = [
    (Modifier::PcRelative, "PCREL"),
    (Modifier::Got, "GOT"),
    (Modifier::Plt, "PLT"),
    (Modifier::ThreadOffset, "TPREL"),
    (Modifier::InitialExec, "IE"),
    (Modifier::InitialExecGot, "IEGOT"),
    (Modifier::GeneralDynamicGot, "GDGOT"),
    (Modifier::GeneralDynamicCall, "GDPLT"),
];

/// The names that the ABI gives them after `R_HEX_`, in the order of their numbers.
pub const NAMES: &str = "\
    NONE B22_PCREL B15_PCREL B7_PCREL LO16 HI16 32 16 8 GPREL16_0 GPREL16_1 GPREL16_2 GPREL16_3 \
    HL16 B13_PCREL B9_PCREL B32_PCREL_X 32_6_X B22_PCREL_X B15_PCREL_X B13_PCREL_X B9_PCREL_X \
    B7_PCREL_X 16_X 12_X 11_X 10_X 9_X 8_X 7_X 6_X 32_PCREL COPY GLOB_DAT JMP_SLOT RELATIVE \
    PLT_B22_PCREL GOTREL_LO16 GOTREL_HI16 GOTREL_32 GOT_LO16 GOT_HI16 GOT_32 GOT_16 DTPMOD_32 \
    DTPREL_LO16 DTPREL_HI16 DTPREL_32 DTPREL_16 GD_PLT_B22_PCREL GD_GOT_LO16 GD_GOT_HI16 \
    GD_GOT_32 GD_GOT_16 IE_LO16 IE_HI16 IE_32 IE_GOT_LO16 IE_GOT_HI16 IE_GOT_32 IE_GOT_16 \
    TPREL_LO16 TPREL_HI16 TPREL_32 TPREL_16 6_PCREL_X GOTREL_32_6_X GOTREL_16_X GOTREL_11_X \
    GOT_32_6_X GOT_16_X GOT_11_X DTPREL_32_6_X DTPREL_16_X DTPREL_11_X GD_GOT_32_6_X GD_GOT_16_X \
    GD_GOT_11_X IE_32_6_X IE_16_X IE_GOT_32_6_X IE_GOT_16_X IE_GOT_11_X TPREL_32_6_X TPREL_16_X \
    TPREL_11_X LD_PLT_B22_PCREL LD_GOT_LO16 LD_GOT_HI16 LD_GOT_32 LD_GOT_16 LD_GOT_32_6_X \
    LD_GOT_16_X LD_GOT_11_X 23_REG GD_PLT_B22_PCREL_X GD_PLT_B32_PCREL_X LD_PLT_B22_PCREL_X \
    LD_PLT_B32_PCREL_X 27_REG";
