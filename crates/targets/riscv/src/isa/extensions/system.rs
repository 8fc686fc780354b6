//! The scalar instructions that the compiler never makes.

use super::row::{Rows, Table};
use crate::isa::features::Features;
use crate::isa::field::{Field, ORDERINGS};
use crate::isa::syntax::Operand::{self, *};

pub(super) const RD: Operand = Plain(Field::Rd);
pub(super) const RS1: Operand = Plain(Field::Rs1);
pub(super) const RS2: Operand = Plain(Field::Rs2);

const RA: Operand = Register(1);
const T0: Operand = Register(5);

pub(super) fn add_rows(table: &mut Table) {
    system(table);
    control_flow(table);
    hints(table);
    ordered_accesses(table);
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
    Rows::of(table, Features::empty())
        .all(&[], &[("dret", 0x7b20_0073)]);
    Rows::of(table, Features::SMRNMI)
        .all(&[], &[("mnret", 0x7020_0073)]);
    Rows::of(table, Features::TRANSFER_RECORDS)
        .all(&[], &[("sctrclr", 0x1040_0073)]);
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

/// Landing pads, the shadow stack, and jumps through a table.
#[rustfmt::skip]
fn control_flow(table: &mut Table) {
    Rows::of(table, Features::ZICFILP)
        .all(&[Unsigned(12, 20)], &[("lpad", 0x0000_0017)]);
    // The compressed forms come first, so that they are preferred.
    Rows::of(table, Features::ZICFISS | Features::ZCMOP)
        .all(&[RA], &[("sspush", 0x6081), ("c.sspush", 0x6081)])
        .all(&[T0], &[("sspopchk", 0x6281), ("c.sspopchk", 0x6281)]);
    Rows::of(table, Features::ZICFISS)
        .all(&[RA], &[("sspush", 0xce10_4073), ("sspopchk", 0xcdc0_c073)])
        .all(&[T0], &[("sspush", 0xce50_4073), ("sspopchk", 0xcdc2_c073)])
        .all(&[RD], &[("ssrdp", 0xcdc0_4073)]);
    Rows::of(table, Features::ZCMT)
        .all(&[Unsigned(2, 5)], &[("cm.jt", 0xa002)])
        .all(&[CallIndex], &[("cm.jalt", 0xa002)]);
}

/// Hints about locality, and the compressed may-be-operations.
fn hints(table: &mut Table) {
    let mut rows = Rows::of(table, Features::ZIHINTNTL);
    // Each adds a register to `x0`.
    for (register, level) in (2..).zip(["p1", "pall", "s1", "all"]) {
        rows.needing(Features::ZCA).add(&format!("c.ntl.{level}"), 0x9002 | register << 2, &[]);
        rows.needing(Features::empty()).add(&format!("ntl.{level}"), 0x33 | register << 20, &[]);
    }
    let mut rows = Rows::of(table, Features::ZCMOP);
    for number in (1..16).step_by(2) {
        rows.add(&format!("c.mop.{number}"), 0x6001 | number << 7, &[]);
    }
}

/// Loads that acquire, stores that release, and swaps on the shadow stack.
fn ordered_accesses(table: &mut Table) {
    for (size, letter) in (0..).zip(["b", "h", "w", "d"]) {
        let needs = if letter == "d" { Features::RV64 } else { Features::empty() };
        for (bits, ordering) in (0..).zip(ORDERINGS) {
            let word = bits << 25 | size << 12 | 0x2f;
            let mut rows = Rows::of(table, Features::ZALASR | needs);
            if ordering.contains("aq") {
                rows.add(&format!("l{letter}{ordering}"), 6 << 27 | word, &[RD, Address]);
            }
            if ordering.contains("rl") {
                rows.add(&format!("s{letter}{ordering}"), 7 << 27 | word, &[RS2, Address]);
            }
            if size >= 2 {
                let name = format!("ssamoswap.{letter}{ordering}");
                let mut rows = Rows::of(table, Features::ZICFISS | needs);
                rows.add(&name, 9 << 27 | word, &[RD, RS2, Address]);
            }
        }
    }
}
