//! The instructions of the vector extensions, as the assembler looks them up.

use super::row::{Rows, Table};
use super::system::{RD, RS1, RS2};
use crate::isa::features::Features;
use crate::isa::syntax::Operand::{Address, Unsigned, VectorType};
use crate::isa::vector::spelling::{self, VD, VS2, VSETIVLI, VSETVLI};
use crate::isa::vector::table;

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

pub(super) fn add_rows(rows: &mut Table) {
    for (_, row) in table::rows() {
        for variant in spelling::variants(row) {
            Rows::of(rows, row.needs()).add(&variant.mnemonic(), variant.word(), &variant.syntax());
        }
    }
    let mut rows = Rows::of(rows, Features::ZVE32X);
    rows.add("vsetvli", VSETVLI, &[RD, RS1, VectorType]);
    rows.add("vsetivli", VSETIVLI, &[RD, Unsigned(15, 5), VectorType]);
    rows.add("vsetvl", 0x8000_7057, &[RD, RS1, RS2]);
    for count in [1, 2, 4, 8] {
        rows.add(&format!("vmv{count}r.v"), spelling::whole_move(count), &[VD, VS2]);
        rows.add(&format!("vs{count}r.v"), spelling::whole_store(count), &[VD, Address]);
        rows.add(&format!("vl{count}r.v"), spelling::whole_load(count, 0), &[VD, Address]);
        for width in 0..4 {
            let word = spelling::whole_load(count, width);
            rows.add(&format!("vl{count}re{}.v", 8 << width), word, &[VD, Address]);
        }
    }
}
