//! The instructions of the vector extensions.

use super::row::Operand::{self, *};
use super::row::{Rows, Table, UNMASKED};
use super::system::{FD, FS1, RD, RS1, RS2};
use crate::isa::features::Features;

const VD: Operand = Vector(7);
const VS1: Operand = Vector(15);
const VS2: Operand = Vector(20);

const OPCODE: u32 = 0x57;
/// What the major opcode of the vector ciphers has more.
const CIPHER: u32 = 0x20;

/// The values of `funct3` for a vector, a scalar and an immediate as the last source.
type Group = [u32; 3];
const INTEGER: Group = [0, 4, 3];
const MULTIPLY: Group = [2, 6, 0];
const FLOAT: Group = [1, 5, 0];

/// A name, its `funct6`, and its suffixes. The second letter of a suffix tells the last source, and
/// a third letter `m` stands for a carry in `v0`.
type Family = (&'static str, u32, &'static str);

#[rustfmt::skip]
const INTEGER_FAMILIES: &[Family] = &[
    ("vadd", 0, "vv vx vi"), ("vsub", 2, "vv vx"), ("vrsub", 3, "vx vi"), ("vminu", 4, "vv vx"),
    ("vmin", 5, "vv vx"), ("vmaxu", 6, "vv vx"), ("vmax", 7, "vv vx"), ("vand", 9, "vv vx vi"),
    ("vor", 10, "vv vx vi"), ("vxor", 11, "vv vx vi"), ("vrgather", 12, "vv vx vi"),
    ("vrgatherei16", 14, "vv"), ("vslideup", 14, "vx vi"), ("vslidedown", 15, "vx vi"),
    ("vadc", 16, "vvm vxm vim"), ("vmadc", 17, "vvm vxm vim vv vx vi"), ("vsbc", 18, "vvm vxm"),
    ("vmsbc", 19, "vvm vxm vv vx"), ("vmerge", 23, "vvm vxm vim"), ("vmseq", 24, "vv vx vi"),
    ("vmsne", 25, "vv vx vi"), ("vmsltu", 26, "vv vx"), ("vmslt", 27, "vv vx"),
    ("vmsleu", 28, "vv vx vi"), ("vmsle", 29, "vv vx vi"), ("vmsgtu", 30, "vx vi"),
    ("vmsgt", 31, "vx vi"), ("vsaddu", 32, "vv vx vi"), ("vsadd", 33, "vv vx vi"),
    ("vssubu", 34, "vv vx"), ("vssub", 35, "vv vx"), ("vsll", 37, "vv vx vi"),
    ("vsmul", 39, "vv vx"), ("vsrl", 40, "vv vx vi"), ("vsra", 41, "vv vx vi"),
    ("vssrl", 42, "vv vx vi"), ("vssra", 43, "vv vx vi"), ("vnsrl", 44, "wv wx wi"),
    ("vnsra", 45, "wv wx wi"), ("vnclipu", 46, "wv wx wi"), ("vnclip", 47, "wv wx wi"),
    ("vwredsumu", 48, "vs"), ("vwredsum", 49, "vs"),
];

#[rustfmt::skip]
const MULTIPLY_FAMILIES: &[Family] = &[
    ("vredsum", 0, "vs"), ("vredand", 1, "vs"), ("vredor", 2, "vs"), ("vredxor", 3, "vs"),
    ("vredminu", 4, "vs"), ("vredmin", 5, "vs"), ("vredmaxu", 6, "vs"), ("vredmax", 7, "vs"),
    ("vaaddu", 8, "vv vx"), ("vaadd", 9, "vv vx"), ("vasubu", 10, "vv vx"), ("vasub", 11, "vv vx"),
    ("vslide1up", 14, "vx"), ("vslide1down", 15, "vx"), ("vcompress", 23, "vm"),
    ("vmandn", 24, "mm"), ("vmand", 25, "mm"), ("vmor", 26, "mm"), ("vmxor", 27, "mm"),
    ("vmorn", 28, "mm"), ("vmnand", 29, "mm"), ("vmnor", 30, "mm"), ("vmxnor", 31, "mm"),
    ("vdivu", 32, "vv vx"), ("vdiv", 33, "vv vx"), ("vremu", 34, "vv vx"), ("vrem", 35, "vv vx"),
    ("vmulhu", 36, "vv vx"), ("vmul", 37, "vv vx"), ("vmulhsu", 38, "vv vx"),
    ("vmulh", 39, "vv vx"), ("vmadd", 41, "vv vx"), ("vnmsub", 43, "vv vx"), ("vmacc", 45, "vv vx"),
    ("vnmsac", 47, "vv vx"), ("vwaddu", 48, "vv vx"), ("vwadd", 49, "vv vx"),
    ("vwsubu", 50, "vv vx"), ("vwsub", 51, "vv vx"), ("vwaddu", 52, "wv wx"),
    ("vwadd", 53, "wv wx"), ("vwsubu", 54, "wv wx"), ("vwsub", 55, "wv wx"),
    ("vwmulu", 56, "vv vx"), ("vwmulsu", 58, "vv vx"), ("vwmul", 59, "vv vx"),
    ("vwmaccu", 60, "vv vx"), ("vwmacc", 61, "vv vx"), ("vwmaccus", 62, "vx"),
    ("vwmaccsu", 63, "vv vx"),
];

#[rustfmt::skip]
const FLOAT_FAMILIES: &[Family] = &[
    ("vfadd", 0, "vv vf"), ("vfredusum", 1, "vs"), ("vfsub", 2, "vv vf"), ("vfredosum", 3, "vs"),
    ("vfmin", 4, "vv vf"), ("vfredmin", 5, "vs"), ("vfmax", 6, "vv vf"), ("vfredmax", 7, "vs"),
    ("vfsgnj", 8, "vv vf"), ("vfsgnjn", 9, "vv vf"), ("vfsgnjx", 10, "vv vf"),
    ("vfslide1up", 14, "vf"), ("vfslide1down", 15, "vf"), ("vfmerge", 23, "vfm"),
    ("vmfeq", 24, "vv vf"), ("vmfle", 25, "vv vf"), ("vmflt", 27, "vv vf"), ("vmfne", 28, "vv vf"),
    ("vmfgt", 29, "vf"), ("vmfge", 31, "vf"), ("vfdiv", 32, "vv vf"), ("vfrdiv", 33, "vf"),
    ("vfmul", 36, "vv vf"), ("vfrsub", 39, "vf"), ("vfmadd", 40, "vv vf"), ("vfnmadd", 41, "vv vf"),
    ("vfmsub", 42, "vv vf"), ("vfnmsub", 43, "vv vf"), ("vfmacc", 44, "vv vf"),
    ("vfnmacc", 45, "vv vf"), ("vfmsac", 46, "vv vf"), ("vfnmsac", 47, "vv vf"),
    ("vfwadd", 48, "vv vf"), ("vfwredusum", 49, "vs"), ("vfwsub", 50, "vv vf"),
    ("vfwredosum", 51, "vs"), ("vfwadd", 52, "wv wf"), ("vfwsub", 54, "wv wf"),
    ("vfwmul", 56, "vv vf"), ("vfwmacc", 60, "vv vf"), ("vfwnmacc", 61, "vv vf"),
    ("vfwmsac", 62, "vv vf"), ("vfwnmsac", 63, "vv vf"),
];

/// Those with one source: a `funct6`, and names by the number in the place of `vs1`.
type Unary = (u32, &'static str);

const MULTIPLY_UNARY: &[Unary] = &[
    (18, "- - vzext.vf8 vsext.vf8 vzext.vf4 vsext.vf4 vzext.vf2 vsext.vf2"),
    (20, "- vmsbf.m vmsof.m vmsif.m - - - - - - - - - - - - viota.m"),
];

const FLOAT_UNARY: &[Unary] = &[
    (
        18,
        "vfcvt.xu.f.v vfcvt.x.f.v vfcvt.f.xu.v vfcvt.f.x.v - - vfcvt.rtz.xu.f.v vfcvt.rtz.x.f.v \
         vfwcvt.xu.f.v vfwcvt.x.f.v vfwcvt.f.xu.v vfwcvt.f.x.v vfwcvt.f.f.v - vfwcvt.rtz.xu.f.v \
         vfwcvt.rtz.x.f.v vfncvt.xu.f.w vfncvt.x.f.w vfncvt.f.xu.w vfncvt.f.x.w vfncvt.f.f.w \
         vfncvt.rod.f.f.w vfncvt.rtz.xu.f.w vfncvt.rtz.x.f.w",
    ),
    (19, "vfsqrt.v - - - vfrsqrt7.v vfrec7.v - - - - - - - - - - vfclass.v"),
];

/// Other names, each with the instruction that it stands for. `$1` and so on are its operands, and
/// a mask may follow those.
#[rustfmt::skip]
pub const VECTOR_ALIASES: &[(&str, &str)] = &[
    ("vneg.v", "vrsub.vx $1 $2 x0"), ("vnot.v", "vxor.vi $1 $2 -1"),
    ("vwcvt.x.x.v", "vwadd.vx $1 $2 x0"), ("vwcvtu.x.x.v", "vwaddu.vx $1 $2 x0"),
    ("vncvt.x.x.w", "vnsrl.wx $1 $2 x0"),
    ("vfneg.v", "vfsgnjn.vv $1 $2 $2"), ("vfabs.v", "vfsgnjx.vv $1 $2 $2"),
    ("vmsgt.vv", "vmslt.vv $1 $3 $2"), ("vmsgtu.vv", "vmsltu.vv $1 $3 $2"),
    ("vmsge.vv", "vmsle.vv $1 $3 $2"), ("vmsgeu.vv", "vmsleu.vv $1 $3 $2"),
    ("vmfgt.vv", "vmflt.vv $1 $3 $2"), ("vmfge.vv", "vmfle.vv $1 $3 $2"),
    ("vmmv.m", "vmand.mm $1 $2 $2"), ("vmnot.m", "vmnand.mm $1 $2 $2"),
    ("vmclr.m", "vmxor.mm $1 $1 $1"), ("vmset.m", "vmxnor.mm $1 $1 $1"),
    // The names of the drafts.
    ("vle1.v", "vlm.v $1 $2"), ("vse1.v", "vsm.v $1 $2"), ("vpopc.m", "vcpop.m $1 $2"),
    ("vmandnot.mm", "vmandn.mm $1 $2 $3"), ("vmornot.mm", "vmorn.mm $1 $2 $3"),
    ("vfredsum.vs", "vfredusum.vs $1 $2 $3"), ("vfwredsum.vs", "vfwredusum.vs $1 $2 $3"),
];

pub(super) fn add_rows(table: &mut Table) {
    let rows = &mut Rows::of(table, Features::ZVE32X);
    families(rows, INTEGER, INTEGER_FAMILIES);
    families(rows, MULTIPLY, MULTIPLY_FAMILIES);
    unary(rows, MULTIPLY, MULTIPLY_UNARY);
    irregular(rows);
    accesses(rows);

    let rows = &mut Rows::of(table, Features::ZVE32F);
    families(rows, FLOAT, FLOAT_FAMILIES);
    unary(rows, FLOAT, FLOAT_UNARY);
    rows.add("vfmv.f.s", word(16, 1), &[FD, VS2]);
    rows.add("vfmv.s.f", word(16, 5), &[VD, FS1]);
    rows.add("vfmv.v.f", word(23, 5), &[VD, FS1]);

    let rows = &mut Rows::of(table, Features::ZVFBFMIN);
    rows.add("vfwcvtbf16.f.f.v", word(18, 1) | 13 << 15, &[VD, VS2, Mask]);
    rows.add("vfncvtbf16.f.f.w", word(18, 1) | 29 << 15, &[VD, VS2, Mask]);
    families(&mut Rows::of(table, Features::ZVFBFWMA), FLOAT, &[("vfwmaccbf16", 59, "vv vf")]);
    bits(table);
    ciphers(table);
}

/// Bit manipulation and carry-less products.
fn bits(table: &mut Table) {
    let rows = &mut Rows::of(table, Features::ZVKB);
    families(rows, INTEGER, &[("vandn", 1, "vv vx"), ("vror", 20, "vv vx"), ("vrol", 21, "vv vx")]);
    rows.add("vror.vi", word(20, 3), &[VD, VS2, Rotation, Mask]);
    unary(rows, MULTIPLY, &[(18, "- - - - - - - - vbrev8.v vrev8.v")]);

    let rows = &mut Rows::of(table, Features::ZVBB);
    families(rows, INTEGER, &[("vwsll", 53, "vv vx vi")]);
    unary(rows, MULTIPLY, &[(18, "- - - - - - - - - - vbrev.v - vclz.v vctz.v vcpop.v")]);

    let rows = &mut Rows::of(table, Features::ZVBC);
    families(rows, MULTIPLY, &[("vclmul", 12, "vv vx"), ("vclmulh", 13, "vv vx")]);
}

/// Ciphers and hashes, which take no mask.
fn ciphers(table: &mut Table) {
    let cipher = |funct6| word(funct6, 2) | CIPHER;
    for (extension, name, funct6) in [
        (Features::ZVKG, "vghsh.vv", 44),
        (Features::VECTOR_SHA2, "vsha2ms.vv", 45),
        (Features::VECTOR_SHA2, "vsha2ch.vv", 46),
        (Features::VECTOR_SHA2, "vsha2cl.vv", 47),
        (Features::ZVKSH, "vsm3me.vv", 32),
        (Features::ZVKSH, "vsm3c.vi", 43),
        (Features::ZVKNED, "vaeskf1.vi", 34),
        (Features::ZVKNED, "vaeskf2.vi", 42),
        (Features::ZVKSED, "vsm4k.vi", 33),
    ] {
        let last = if name.ends_with('i') { Unsigned(15, 5) } else { VS1 };
        Rows::of(table, extension).add(name, cipher(funct6), &[VD, VS2, last]);
    }
    // These differ by the number in the place of `vs1`.
    for (extension, name, number, suffixes) in [
        (Features::ZVKNED, "vaesdm", 0, "vv vs"),
        (Features::ZVKNED, "vaesdf", 1, "vv vs"),
        (Features::ZVKNED, "vaesem", 2, "vv vs"),
        (Features::ZVKNED, "vaesef", 3, "vv vs"),
        (Features::ZVKNED, "vaesz", 7, "vs"),
        (Features::ZVKSED, "vsm4r", 16, "vv vs"),
        (Features::ZVKG, "vgmul", 17, "vv"),
    ] {
        for suffix in suffixes.split(' ') {
            let word = cipher(if suffix == "vv" { 40 } else { 41 }) | number << 15;
            Rows::of(table, extension).add(&format!("{name}.{suffix}"), word, &[VD, VS2]);
        }
    }
}

fn word(funct6: u32, funct3: u32) -> u32 {
    funct6 << 26 | UNMASKED | funct3 << 12 | OPCODE
}

fn families(rows: &mut Rows, group: Group, families: &[Family]) {
    for &(name, funct6, suffixes) in families {
        // Shift amounts and indices have no sign.
        let immediate = if matches!(funct6, 12..=15 | 37..) { Unsigned(15, 5) } else { Signed };
        // A multiplication that adds to its destination names its sources the other way round.
        let accumulates = match group {
            INTEGER => false,
            FLOAT => matches!(funct6, 40..48 | 59..),
            _ => matches!(funct6, 40..48 | 60..),
        };
        let only_makes_carries = group == INTEGER && matches!(funct6, 17 | 19);
        for suffix in suffixes.split(' ') {
            let (funct3, last) = match &suffix[1..2] {
                "x" => (group[1], RS1),
                "f" => (group[1], FS1),
                "i" => (group[2], immediate),
                _ => (group[0], VS1),
            };
            let mut operands = if accumulates { vec![VD, last, VS2] } else { vec![VD, VS2, last] };
            let mut word = word(funct6, funct3);
            if suffix.len() == 3 {
                operands.push(Carry);
                word &= !UNMASKED;
            } else if !only_makes_carries && !suffix.ends_with('m') {
                operands.push(Mask);
            }
            rows.add(&format!("{name}.{suffix}"), word, &operands);
        }
    }
}

fn unary(rows: &mut Rows, group: Group, lists: &[Unary]) {
    for &(funct6, names) in lists {
        for (number, name) in (0..).zip(names.split(' ')).filter(|entry| entry.1 != "-") {
            rows.add(name, word(funct6, group[0]) | number << 15, &[VD, VS2, Mask]);
        }
    }
}

fn irregular(rows: &mut Rows) {
    rows.add("vsetvli", 0x0000_7057, &[RD, RS1, VectorType]);
    rows.add("vsetivli", 0xc000_7057, &[RD, Unsigned(15, 5), VectorType]);
    rows.add("vsetvl", 0x8000_7057, &[RD, RS1, RS2]);
    rows.add("vmv.v.v", word(23, 0), &[VD, VS1]);
    rows.add("vmv.v.x", word(23, 4), &[VD, RS1]);
    rows.add("vmv.v.i", word(23, 3), &[VD, Signed]);
    rows.add("vmv.x.s", word(16, 2), &[RD, VS2]);
    rows.add("vmv.s.x", word(16, 6), &[VD, RS1]);
    rows.add("vcpop.m", word(16, 2) | 16 << 15, &[RD, VS2, Mask]);
    rows.add("vfirst.m", word(16, 2) | 17 << 15, &[RD, VS2, Mask]);
    rows.add("vid.v", word(20, 2) | 17 << 15, &[VD, Mask]);
    for count in [1, 2, 4, 8] {
        rows.add(&format!("vmv{count}r.v"), word(39, 3) | (count - 1) << 15, &[VD, VS2]);
    }
}

fn accesses(rows: &mut Rows) {
    const LOAD: u32 = 0x07 | UNMASKED;
    const STORE: u32 = 0x27 | UNMASKED;
    /// In the place of `rs2`, for accesses that have no stride and no index.
    const WHOLE_REGISTERS: u32 = 8 << 20;
    const ONE_MASK: u32 = 11 << 20;
    const ONLY_FIRST_FAULTS: u32 = 16 << 20;

    rows.all(&[VD, Address], &[("vlm.v", LOAD | ONE_MASK), ("vsm.v", STORE | ONE_MASK)]);
    for count in 1..=8u32 {
        let fields = (count - 1) << 29;
        let segment = if count == 1 { String::new() } else { format!("seg{count}") };
        if count.is_power_of_two() {
            rows.add(&format!("vl{count}r.v"), LOAD | fields | WHOLE_REGISTERS, &[VD, Address]);
            rows.add(&format!("vs{count}r.v"), STORE | fields | WHOLE_REGISTERS, &[VD, Address]);
        }
        for (bits, width) in [(8, 0), (16, 5), (32, 6), (64, 7)] {
            let shape = fields | width << 12;
            if count.is_power_of_two() {
                let word = LOAD | shape | WHOLE_REGISTERS;
                rows.add(&format!("vl{count}re{bits}.v"), word, &[VD, Address]);
            }
            let word = LOAD | shape | ONLY_FIRST_FAULTS;
            rows.add(&format!("vl{segment}e{bits}ff.v"), word, &[VD, Address, Mask]);
            for (stem, opcode) in [("vl", LOAD), ("vs", STORE)] {
                let word = opcode | shape;
                let indexed = [VD, Address, VS2, Mask];
                let strided = [VD, Address, RS2, Mask];
                rows.add(&format!("{stem}{segment}e{bits}.v"), word, &[VD, Address, Mask]);
                rows.add(&format!("{stem}ux{segment}ei{bits}.v"), word | 1 << 26, &indexed);
                rows.add(&format!("{stem}s{segment}e{bits}.v"), word | 2 << 26, &strided);
                rows.add(&format!("{stem}ox{segment}ei{bits}.v"), word | 3 << 26, &indexed);
            }
        }
    }
}
