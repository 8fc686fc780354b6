//! The instructions of the scalar extensions.

use super::row::Operand::{self, *};
use super::row::{Rows, Table};
use crate::isa::features::Features;
use crate::isa::field::{Field, ORDERINGS};

pub(super) const RD: Operand = Plain(Field::Rd);
pub(super) const RS1: Operand = Plain(Field::Rs1);
pub(super) const RS2: Operand = Plain(Field::Rs2);
pub(super) const FD: Operand = Plain(Field::Fd);
pub(super) const FS1: Operand = Plain(Field::Fs1);
const FS2: Operand = Plain(Field::Fs2);

const UNARY: &[Operand] = &[RD, RS1];
const BINARY: &[Operand] = &[RD, RS1, RS2];
const SHIFT: &[Operand] = &[RD, RS1, Plain(Field::Shift)];
const WORD_SHIFT: &[Operand] = &[RD, RS1, Plain(Field::WordShift)];
const BYTE_SELECT: &[Operand] = &[RD, RS1, RS2, Unsigned(30, 2)];

pub(super) fn add_rows(table: &mut Table) {
    bits(table);
    cryptography(table);
    system(table);
    halves(table);
    atomics(table);
}

/// Bit manipulation, and conditional zeros.
#[rustfmt::skip]
fn bits(table: &mut Table) {
    Rows::of(table, Features::ZBA)
        .all(BINARY, &[("sh1add", 0x2000_2033), ("sh2add", 0x2000_4033), ("sh3add", 0x2000_6033)])
        .needing(Features::RV64)
        .all(BINARY, &[
            ("add.uw", 0x0800_003b), ("sh1add.uw", 0x2000_203b), ("sh2add.uw", 0x2000_403b),
            ("sh3add.uw", 0x2000_603b),
        ])
        .all(SHIFT, &[("slli.uw", 0x0800_101b)])
        .all(UNARY, &[("zext.w", 0x0800_003b)]);
    Rows::of(table, Features::ZBB)
        .all(BINARY, &[
            ("min", 0x0a00_4033), ("minu", 0x0a00_5033), ("max", 0x0a00_6033),
            ("maxu", 0x0a00_7033),
        ])
        .all(UNARY, &[
            ("clz", 0x6000_1013), ("ctz", 0x6010_1013), ("cpop", 0x6020_1013),
            ("sext.b", 0x6040_1013), ("sext.h", 0x6050_1013), ("orc.b", 0x2870_5013),
        ])
        .needing(Features::RV64)
        .all(UNARY, &[("clzw", 0x6000_101b), ("ctzw", 0x6010_101b), ("cpopw", 0x6020_101b)]);
    Rows::of(table, Features::ROTATIONS)
        .all(BINARY, &[
            ("andn", 0x4000_7033), ("orn", 0x4000_6033), ("xnor", 0x4000_4033),
            ("rol", 0x6000_1033), ("ror", 0x6000_5033),
        ])
        .all(SHIFT, &[("rori", 0x6000_5013), ("ror", 0x6000_5013)])
        .needing(Features::RV32)
        .all(UNARY, &[("rev8", 0x6980_5013), ("zext.h", 0x0800_4033)])
        .needing(Features::RV64)
        .all(UNARY, &[("rev8", 0x6b80_5013), ("zext.h", 0x0800_403b)])
        .all(BINARY, &[("rolw", 0x6000_103b), ("rorw", 0x6000_503b)])
        .all(WORD_SHIFT, &[("roriw", 0x6000_501b), ("rorw", 0x6000_501b)]);
    Rows::of(table, Features::ZBS)
        .all(BINARY, &[
            ("bclr", 0x4800_1033), ("bext", 0x4800_5033), ("binv", 0x6800_1033),
            ("bset", 0x2800_1033),
        ])
        .all(SHIFT, &[
            ("bclri", 0x4800_1013), ("bclr", 0x4800_1013), ("bexti", 0x4800_5013),
            ("bext", 0x4800_5013), ("binvi", 0x6800_1013), ("binv", 0x6800_1013),
            ("bseti", 0x2800_1013), ("bset", 0x2800_1013),
        ]);
    Rows::of(table, Features::CARRYLESS_PRODUCTS)
        .all(BINARY, &[("clmul", 0x0a00_1033), ("clmulh", 0x0a00_3033)]);
    Rows::of(table, Features::ZBC)
        .all(BINARY, &[("clmulr", 0x0a00_2033)]);
    Rows::of(table, Features::ZICOND)
        .all(BINARY, &[("czero.eqz", 0x0e00_5033), ("czero.nez", 0x0e00_7033)]);
}

/// Scalar cryptography.
#[rustfmt::skip]
fn cryptography(table: &mut Table) {
    Rows::of(table, Features::ZBKB)
        .all(BINARY, &[("pack", 0x0800_4033), ("packh", 0x0800_7033)])
        .all(UNARY, &[("brev8", 0x6870_5013)])
        .needing(Features::RV32)
        .all(UNARY, &[("zip", 0x08f0_1013), ("unzip", 0x08f0_5013)])
        .needing(Features::RV64)
        .all(BINARY, &[("packw", 0x0800_403b)]);
    Rows::of(table, Features::ZBKX)
        .all(BINARY, &[("xperm4", 0x2800_2033), ("xperm8", 0x2800_4033)]);
    Rows::of(table, Features::ZKND)
        .needing(Features::RV32)
        .all(BYTE_SELECT, &[("aes32dsi", 0x2a00_0033), ("aes32dsmi", 0x2e00_0033)])
        .needing(Features::RV64)
        .all(BINARY, &[("aes64ds", 0x3a00_0033), ("aes64dsm", 0x3e00_0033)])
        .all(UNARY, &[("aes64im", 0x3000_1013)]);
    Rows::of(table, Features::ZKNE)
        .needing(Features::RV32)
        .all(BYTE_SELECT, &[("aes32esi", 0x2200_0033), ("aes32esmi", 0x2600_0033)])
        .needing(Features::RV64)
        .all(BINARY, &[("aes64es", 0x3200_0033), ("aes64esm", 0x3600_0033)]);
    Rows::of(table, Features::AES_KEYS)
        .needing(Features::RV64)
        .all(BINARY, &[("aes64ks2", 0x7e00_0033)])
        .all(&[RD, RS1, Unsigned(20, 4)], &[("aes64ks1i", 0x3100_1013)]);
    Rows::of(table, Features::ZKNH)
        .all(UNARY, &[
            ("sha256sum0", 0x1000_1013), ("sha256sum1", 0x1010_1013), ("sha256sig0", 0x1020_1013),
            ("sha256sig1", 0x1030_1013),
        ])
        .needing(Features::RV32)
        .all(BINARY, &[
            ("sha512sum0r", 0x5000_0033), ("sha512sum1r", 0x5200_0033),
            ("sha512sig0l", 0x5400_0033), ("sha512sig1l", 0x5600_0033),
            ("sha512sig0h", 0x5c00_0033), ("sha512sig1h", 0x5e00_0033),
        ])
        .needing(Features::RV64)
        .all(UNARY, &[
            ("sha512sum0", 0x1040_1013), ("sha512sum1", 0x1050_1013), ("sha512sig0", 0x1060_1013),
            ("sha512sig1", 0x1070_1013),
        ]);
    Rows::of(table, Features::ZKSED)
        .all(BYTE_SELECT, &[("sm4ed", 0x3000_0033), ("sm4ks", 0x3400_0033)]);
    Rows::of(table, Features::ZKSH)
        .all(UNARY, &[("sm3p0", 0x1080_1013), ("sm3p1", 0x1090_1013)]);
}

/// Caches, waiting, address translation and the hypervisor.
#[rustfmt::skip]
fn system(table: &mut Table) {
    Rows::of(table, Features::ZICBOM)
        .all(&[Address], &[
            ("cbo.inval", 0x0000_200f), ("cbo.clean", 0x0010_200f), ("cbo.flush", 0x0020_200f),
        ]);
    Rows::of(table, Features::ZICBOZ)
        .all(&[Address], &[("cbo.zero", 0x0040_200f)]);
    Rows::of(table, Features::ZICBOP)
        .all(&[LineOffset], &[
            ("prefetch.i", 0x0000_6013), ("prefetch.r", 0x0010_6013), ("prefetch.w", 0x0030_6013),
        ]);
    Rows::of(table, Features::ZAWRS)
        .all(&[], &[("wrs.nto", 0x00d0_0073), ("wrs.sto", 0x01d0_0073)]);
    Rows::of(table, Features::SVINVAL)
        .all(&[], &[("sfence.w.inval", 0x1800_0073), ("sfence.inval.ir", 0x1810_0073)])
        .all(&[RS1, RS2], &[
            ("sinval.vma", 0x1600_0073), ("hinval.vvma", 0x2600_0073), ("hinval.gvma", 0x6600_0073),
        ]);
    Rows::of(table, Features::H)
        .all(&[RS1, RS2], &[("hfence.vvma", 0x2200_0073), ("hfence.gvma", 0x6200_0073)])
        .all(&[RS1], &[("hfence.vvma", 0x2200_0073), ("hfence.gvma", 0x6200_0073)])
        .all(&[], &[("hfence.vvma", 0x2200_0073), ("hfence.gvma", 0x6200_0073)])
        .all(&[RD, Address], &[
            ("hlv.b", 0x6000_4073), ("hlv.bu", 0x6010_4073), ("hlv.h", 0x6400_4073),
            ("hlv.hu", 0x6410_4073), ("hlvx.hu", 0x6430_4073), ("hlv.w", 0x6800_4073),
            ("hlvx.wu", 0x6830_4073),
        ])
        .all(&[RS2, Address], &[
            ("hsv.b", 0x6200_4073), ("hsv.h", 0x6600_4073), ("hsv.w", 0x6a00_4073),
        ])
        .needing(Features::RV64)
        .all(&[RD, Address], &[("hlv.wu", 0x6810_4073), ("hlv.d", 0x6c00_4073)])
        .all(&[RS2, Address], &[("hsv.d", 0x6e00_4073)]);
}

/// Floats of 16 bits.
#[rustfmt::skip]
fn halves(table: &mut Table) {
    Rows::of(table, Features::ZFHMIN)
        .all(&[FD, Offset(Field::Immediate)], &[("flh", 0x0000_1007)])
        .all(&[FS2, Offset(Field::StoreOffset)], &[("fsh", 0x0000_1027)])
        .all(&[RD, FS1], &[("fmv.x.h", 0xe400_0053)])
        .all(&[FD, RS1], &[("fmv.h.x", 0xf400_0053)])
        .all(&[FD, FS1, Rounding], &[("fcvt.s.h", 0x4020_0053), ("fcvt.h.s", 0x4400_7053)])
        .needing(Features::D)
        .all(&[FD, FS1, Rounding], &[("fcvt.d.h", 0x4220_0053), ("fcvt.h.d", 0x4410_7053)]);
    Rows::of(table, Features::ZFH)
        .all(&[FD, FS1, FS2, Rounding], &[
            ("fadd.h", 0x0400_7053), ("fsub.h", 0x0c00_7053), ("fmul.h", 0x1400_7053),
            ("fdiv.h", 0x1c00_7053),
        ])
        .all(&[FD, FS1, FS2, Plain(Field::Fs3), Rounding], &[
            ("fmadd.h", 0x0400_7043), ("fmsub.h", 0x0400_7047), ("fnmsub.h", 0x0400_704b),
            ("fnmadd.h", 0x0400_704f),
        ])
        .all(&[FD, FS1, Rounding], &[("fsqrt.h", 0x5c00_7053)])
        .all(&[FD, FS1, FS2], &[
            ("fsgnj.h", 0x2400_0053), ("fsgnjn.h", 0x2400_1053), ("fsgnjx.h", 0x2400_2053),
            ("fmin.h", 0x2c00_0053), ("fmax.h", 0x2c00_1053),
        ])
        .all(&[RD, FS1, FS2], &[
            ("fle.h", 0xa400_0053), ("flt.h", 0xa400_1053), ("feq.h", 0xa400_2053),
        ])
        .all(&[RD, FS1], &[("fclass.h", 0xe400_1053)])
        .all(&[RD, FS1, Rounding], &[("fcvt.w.h", 0xc400_7053), ("fcvt.wu.h", 0xc410_7053)])
        .all(&[FD, RS1, Rounding], &[("fcvt.h.w", 0xd400_7053), ("fcvt.h.wu", 0xd410_7053)])
        .needing(Features::RV64)
        .all(&[RD, FS1, Rounding], &[("fcvt.l.h", 0xc420_7053), ("fcvt.lu.h", 0xc430_7053)])
        .all(&[FD, RS1, Rounding], &[("fcvt.h.l", 0xd420_7053), ("fcvt.h.lu", 0xd430_7053)]);
}

/// Atomic updates of bytes and halves, and compare-and-swap.
fn atomics(table: &mut Table) {
    const UPDATES: [(&str, u32); 9] = [
        ("add", 0),
        ("swap", 1),
        ("xor", 4),
        ("or", 8),
        ("and", 12),
        ("min", 16),
        ("max", 20),
        ("minu", 24),
        ("maxu", 28),
    ];
    const COMPARE_AND_SWAP: u32 = 5;
    let mut add = |extension, name: &str, function: u32, size: usize| {
        for (bits, ordering) in (0..).zip(ORDERINGS) {
            let mnemonic = format!("amo{name}.{}{ordering}", &"bhwd"[size..=size]);
            let word = function << 27 | bits << 25 | (size as u32) << 12 | 0x2f;
            // On RV32, eight bytes would take pairs of registers.
            let needs = if size == 3 { Features::RV64 } else { Features::empty() };
            Rows::of(table, extension).needing(needs).add(&mnemonic, word, &[RD, RS2, Address]);
        }
    };
    for (name, function) in UPDATES {
        add(Features::ZABHA, name, function, 0);
        add(Features::ZABHA, name, function, 1);
    }
    add(Features::ZACAS, "cas", COMPARE_AND_SWAP, 2);
    add(Features::ZACAS, "cas", COMPARE_AND_SWAP, 3);
}
