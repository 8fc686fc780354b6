//! Patterns for Zfa: float constants, rounding to whole numbers, and extremes that keep NaNs.

use seldag_dag::MathFunction::{self, *};
use seldag_dag::{F16, F32, F64, Opcode, Selected, Value, ValueType, rules};

use super::patterns::Patterns;
use crate::isa::field::ROUNDINGS;
use crate::isa::float_constants;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;

/// The operand of the `fli` that loads the float with these bits, if the subtarget has one.
pub(super) fn constant_index(ty: ValueType, bits: u64, subtarget: Subtarget) -> Option<i32> {
    if !subtarget.has(Features::ZFA) || (ty == F16 && !subtarget.has(Features::ZFH)) {
        return None;
    }
    float_constants::index_of_bits(bits, ty.bits(), ty.float_format()?.fraction_bits())
}

/// The mode in which `fround` computes `function`.
fn rounding(function: MathFunction) -> Option<i32> {
    let name = match function {
        RoundEven => "rne",
        Trunc => "rtz",
        Floor => "rdn",
        Ceil => "rup",
        Round => "rmm",
        NearbyInt => "dyn",
        _ => return None,
    };
    Some(ROUNDINGS.iter().position(|&known| known == name)? as i32)
}

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    rules! { s, node;
        constant:      Constant[bits]:F16|F32|F64()
            if let Some(index) = constant_index(s.ty(node), bits, s.subtarget)
            => FLI_H|FLI_S|FLI_D(index);
        minimum:       FMath[Minimum]:F16|F32|F64(x, y) => FMINM_H|FMINM_S|FMINM_D(x, y);
        maximum:       FMath[Maximum]:F16|F32|F64(x, y) => FMAXM_H|FMAXM_S|FMAXM_D(x, y);
        round_inexact: FMath[Rint]:F16|F32|F64(x) => FROUNDNX_H|FROUNDNX_S|FROUNDNX_D(x);
        round:         FMath[function]:F16|F32|F64(x) if let Some(mode) = rounding(function)
            => FROUND_H|FROUND_S|FROUND_D(x, mode);
    }
}
