//! The patterns for vectors.
//!
//! Most operations have an instruction only for some widths of lanes, or with some extension. The
//! sequences for the others are made here and not in legalization, since selection still sees that
//! an operand is a splat, a constant or a compare.

mod gather;
mod integer;
mod lanes;
mod mask;
mod shift;
mod shuffle;
mod simd;

use seldag_dag::Extension::Zero;
use seldag_dag::MathFunction::{Ceil, Floor, NearbyInt, Rint, RoundEven, Sqrt, Trunc};
use seldag_dag::{Opcode, Selected, Value, rules};
use seldag_machine::Operand;

pub use self::gather::MIDDLE_QUADS_EXCHANGED;
use self::gather::gather;
pub use self::lanes::lane_to_store;
use self::simd::{HALF, Simd, register_bytes};
use crate::isa::table::op::*;
use crate::select::nodes::{MASK_BITS, TEST_VECTORS};
use crate::select::patterns::Patterns;

/// `node` has a vector as its result or as its first operand, and is no access.
pub fn select(patterns: &Patterns, node: Value) -> Option<Selected> {
    let ty = patterns.ty(node);
    let bytes = if ty.is_vector() { register_bytes(ty) } else { HALF };
    let v = &Simd { patterns, bytes };
    moves(v, node).or_else(|| match ty.scalar_bits() {
        1 => mask::select(v, node),
        _ if ty.is_float() => floats(v, node),
        _ => integer::select(v, node),
    })
}

fn moves(v: &Simd, node: Value) -> Option<Selected> {
    let ty = v.ty(node);
    let constant = || v.constant_bytes(node);
    let packs_masks = ty.scalar_bits() == 1 && v.bytes == HALF;
    let defined = |value, other| if v.opcode(value) == Opcode::Undef { other } else { value };
    let low_bit =
        |mask| shift::by_number(v, Opcode::Srl, ty.scalar_bits(), mask, ty.scalar_bits() - 1);
    rules! { v, node;
        constant:     Splat|BuildVector() if let Some(bytes) = constant() => v.constant(&bytes);
        splat:        Splat(x) => lanes::splat(v, ty, x);
        build:        BuildVector() => lanes::build(v, node);
        extract:      ExtractElement(x, #lane) => lanes::extract(v, x, lane as u8 as u32);
        insert:       InsertElement(x, y, #lane) => lanes::insert(v, x, y, lane as u8 as u32);
        join_masks:   ConcatVectors(x, y) if packs_masks => PACKSSWB_XX(x, defined(y, x));
        shuffle:      Shuffle|ConcatVectors|ExtractSubvector() => gather(v, &v.picks(node));
        choose:       VSelect(condition, x, y) => mask::choose(v, condition, [x, y]);
        mask_to_ones: Extend[Zero](x) => low_bit(mask::filling(v, x));
        mask_to_lanes: Extend(x) => mask::filling(v, x);
        mask_to_bits: Target[MASK_BITS](x) => mask::to_bits(v, x);
        test:         Target[TEST_VECTORS](x, y, #opcode, #code) => SET_IF(opcode, code, x, y);
        shift:        Shl|Srl|Sra(x, amounts) => shift::shift(v, v.opcode(node), x, amounts);
        to_floats:    IntToFp(x) => CVTDQ2PS_XX(x);
        to_integers:  FpToInt(x) => CVTTPS2DQ_XX(x);
    }
}

fn floats(v: &Simd, node: Value) -> Option<Selected> {
    let pick = |single, double| if v.ty(node).scalar_bits() == 32 { single } else { double };
    let both = |single, double, x, y| v.op(pick(single, double), v.register(x), v.register(y));
    // The immediate says which way to round, and whether an inexact result goes unreported.
    let rounding = |function| match function {
        RoundEven => Some(8),
        Floor => Some(9),
        Ceil => Some(10),
        Trunc => Some(11),
        Rint => Some(4),
        NearbyInt => Some(12),
        _ => None,
    };
    let all = |values: [Value; 3]| -> [Operand; 3] { values.map(|value| v.register(value)) };
    rules! { v, node;
        add:          FAdd(x, y) => both(ADDPS_XX, ADDPD_XX, x, y);
        subtract:     FSub(x, y) => both(SUBPS_XX, SUBPD_XX, x, y);
        multiply:     FMul(x, y) => both(MULPS_XX, MULPD_XX, x, y);
        divide:       FDiv(x, y) => both(DIVPS_XX, DIVPD_XX, x, y);
        multiply_add: Fma(x, y, z) => v.apply(pick(VFMADD231PS_XX, VFMADD231PD_XX), &all([z, x, y]));
        square_root:  FMath[Sqrt](x) => v.apply(pick(SQRTPS_XX, SQRTPD_XX), &[v.register(x)]);
        round:        FMath[function](x) if let Some(mode) = rounding(function)
            => v.with_number(pick(ROUNDPS_XXI, ROUNDPD_XXI), v.register(x), mode);
    }
}
