//! From the name of an intrinsic to its instruction.

use seldag_dag::{Builder, IntrinsicCall};
use seldag_machine::Opcode;

use crate::isa::vector::shape::Shape;
use crate::isa::vector::table::{self, op::*};

/// What the name of an intrinsic says.
#[derive(Clone, Copy)]
pub(super) struct Name {
    pub opcode: Opcode,
    /// Whether it takes a mask, be that to disable lanes or as an input.
    pub is_masked: bool,
    /// Whether the instruction has the two sources the other way round.
    pub is_swapped: bool,
    pub fields: u8,
}

/// The name without `llvm.riscv.`, and without the types that follow it.
pub(super) fn stem(name: &str) -> Option<&str> {
    let name = name.strip_prefix("llvm.riscv.")?;
    let is_type = |rest: &str| {
        let is_sized = |kind| {
            rest.strip_prefix(kind)
                .is_some_and(|it: &str| it.starts_with(|c: char| c.is_ascii_digit()))
        };
        ["nxv", "i", "f", "bf", "p"].into_iter().any(is_sized) || rest.starts_with("triscv")
    };
    let end = name.match_indices('.').find(|&(dot, _)| is_type(&name[dot + 1..]));
    Some(end.map_or(name, |(dot, _)| &name[..dot]))
}

/// The bytes in a field of the tuple that `name` mentions, for each unit of `vscale`. Its type
/// does not tell a fraction of a register.
pub(super) fn field_bytes(name: &str) -> Option<u32> {
    let (_, rest) = name.split_once("tuple_nxv")?;
    rest.split_once('i')?
        .0
        .parse()
        .ok()
        .filter(|bytes: &u32| bytes.is_power_of_two() && *bytes <= 32)
}

impl Name {
    pub fn of(stem: &str, call: &IntrinsicCall, b: &Builder) -> Option<Self> {
        let plain = stem
            .strip_suffix(".mask")
            .or(stem.strip_suffix(".carry.in"))
            .or(stem.strip_suffix(".borrow.in"));
        let mut this =
            Self { opcode: VMV, is_masked: plain.is_some(), is_swapped: false, fields: 1 };
        let mut stem = plain.unwrap_or(stem).to_owned();
        // `vlsseg3` is `vlse` with three fields, and `vluxseg3` is `vluxei`.
        if let Some((start, rest)) = stem.split_once("seg") {
            let (digit, end) = rest.split_at_checked(1)?;
            this.fields = digit.parse().ok().filter(|fields| (2..=8).contains(fields))?;
            stem = format!("{start}e{}", if start.ends_with('x') { "i" } else { end });
        }
        this.opcode = match &stem[..] {
            "vmsge" | "vmsgeu" => {
                this.is_swapped = true;
                if stem == "vmsge" { VMSLE } else { VMSLEU }
            }
            "vsext" | "vzext" => {
                let growth = call.results.first()?.scalar_bits() / b.bits(*call.arguments.get(1)?);
                by_name(&format!("{stem}.vf{growth}"))?
            }
            "vcpop" => VCPOP_M,
            "vcpopv" => VCPOP_V,
            "vmv.v.v" | "vmv.v.x" => VMV,
            "vfmv.v.f" => VFMV,
            "vrgather.vv" | "vrgather.vx" => VRGATHER,
            "vrgatherei16.vv" => VRGATHEREI16,
            _ => by_name(&stem)?,
        };
        let shape = table::row(this.opcode)?.shape;
        let is_access = matches!(shape, Shape::Load(_) | Shape::Store(_));
        let is_possible = (shape.is_maskable() || shape == Shape::CarryOut || !this.is_masked)
            && (this.fields == 1 || (is_access && shape.is_maskable()));
        this.is_masked |= shape == Shape::Carry;
        is_possible.then_some(this)
    }
}

/// The name of an instruction with one source may have lost its suffix, and that of one with a
/// wide source has gained `.w`.
fn by_name(name: &str) -> Option<Opcode> {
    let found = table::rows().find(|(_, row)| match row.name().strip_prefix(name) {
        _ if row.shape == Shape::WidenOne => name.strip_suffix(".w") == Some(row.name()),
        Some(suffix) => matches!(suffix, "" | ".v" | ".m"),
        None => false,
    });
    Some(found?.0)
}

/// The instruction that does the same to the bits of a float.
pub(super) fn for_integers(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        VFMV => VMV,
        VFMV_S_F => VMV_S_X,
        VFMERGE => VMERGE,
        _ => return None,
    })
}

/// The relative of an instruction that has only a scalar form. All but a merge take their sources
/// the other way round.
pub(super) fn for_two_vectors(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        VMSGT => VMSLT,
        VMSGTU => VMSLTU,
        VMFGT => VMFLT,
        VMFGE => VMFLE,
        VRSUB => VSUB,
        VFMERGE => VMERGE,
        _ => return None,
    })
}
