//! Patterns for `float` and `double`, which lie in the first lane of an `xmm` register.
//!
//! A scalar instruction keeps the other lanes of its first use, and so waits for that. Where it is
//! no input, the first use is the operand itself or a fresh zero.

use seldag_dag::MathFunction::{self, Sqrt};
use seldag_dag::{F32, F64, I32, I64, Opcode, Selected, Value, rules};
use seldag_machine::Operand;

use super::patterns::Patterns;
use crate::isa::table::op::*;

/// The immediate of `roundsd` for a function. Its bit 3 keeps it from raising "inexact".
pub fn rounding_control(function: MathFunction) -> Option<i64> {
    Some(match function {
        MathFunction::RoundEven => 8,
        MathFunction::Floor => 9,
        MathFunction::Ceil => 10,
        MathFunction::Trunc => 11,
        MathFunction::Rint => 4,
        MathFunction::NearbyInt => 12,
        _ => return None,
    })
}

/// A vector whose lanes of `bits` bits have only their sign set, or all but that.
fn sign_mask(s: &Patterns, bits: u32, is_inverted: bool) -> Operand {
    let signs: u128 = if bits == 32 { 0x8000_0000_8000_0000 } else { 1 << 63 };
    let signs = signs << 64 | signs;
    s.pooled(MOVAPS_XM, &if is_inverted { !signs } else { signs }.to_le_bytes())
}

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    let sign = || sign_mask(s, s.bits(node), false);
    let magnitude = || sign_mask(s, s.bits(node), true);
    rules! { s, node;
        zero:           Constant[0]() => ZERO_XMM();
        single:         Constant[bits]:F32() => s.pooled(MOVSS_XM, &(bits as u32).to_le_bytes());
        double:         Constant[bits]:F64() => s.pooled(MOVSD_XM, &bits.to_le_bytes());
        move_bits:      Bitcast:F32|F64|I32|I64(x) => MOVD_XR|MOVQ_XR|MOVD_RX|MOVQ_RX(x);

        arithmetic:     FAdd|FSub|FMul|FDiv:F32(x, y) => ADDSS_XX|SUBSS_XX|MULSS_XX|DIVSS_XX(x, y);
        arithmetic:     FAdd|FSub|FMul|FDiv:F64(x, y) => ADDSD_XX|SUBSD_XX|MULSD_XX|DIVSD_XX(x, y);
        negate_both:    Fma:F32|F64(&FNeg(x), y, &FNeg(z))
            => VFNMSUB213SS_XX|VFNMSUB213SD_XX(x, y, z);
        negate_product: Fma:F32|F64(&FNeg(x), y, z) => VFNMADD213SS_XX|VFNMADD213SD_XX(x, y, z);
        negate_product: Fma:F32|F64(x, &FNeg(y), z) => VFNMADD213SS_XX|VFNMADD213SD_XX(x, y, z);
        negate_addend:  Fma:F32|F64(x, y, &FNeg(z)) => VFMSUB213SS_XX|VFMSUB213SD_XX(x, y, z);
        multiply_add:   Fma:F32|F64(x, y, z) => VFMADD213SS_XX|VFMADD213SD_XX(x, y, z);
        square_root:    FMath[Sqrt]:F32|F64(x)
            => { let x = s.register(x); SQRTSS_XX|SQRTSD_XX(x, x) };
        round:          FMath[function]:F32|F64(x) if let Some(control) = rounding_control(function)
            => { let x = s.register(x); ROUNDSS_XXI|ROUNDSD_XXI(x, x, control) };

        negate:         FNeg(x) => XORPS_XX(x, sign());
        magnitude:      FAbs(x) => ANDPS_XX(x, magnitude());
        copy_sign:      FCopySign(x, y) => ORPS_XX(ANDPS_XX(x, magnitude()), ANDPS_XX(y, sign()));

        resize:         FpExtend|FpRound(x)
            => { let x = s.register(x); CVTSS2SD_XX|CVTSD2SS_XX(x, x) };
        to_nearest:     FpToInt:I32|I64|I32|I64(FMath[MathFunction::Rint](x:F32|F32|F64|F64))
            => CVTSS2SI32_RX|CVTSS2SI64_RX|CVTSD2SI32_RX|CVTSD2SI64_RX(x);
        to_integer:     FpToInt:I32|I64|I32|I64(x:F32|F32|F64|F64)
            => CVTTSS2SI32_RX|CVTTSS2SI64_RX|CVTTSD2SI32_RX|CVTTSD2SI64_RX(x);
        from_integer:   IntToFp:F32|F32|F64|F64(x:I32|I64|I32|I64)
            => CVTSI2SS32_XR|CVTSI2SS64_XR|CVTSI2SD32_XR|CVTSI2SD64_XR(ZERO_XMM(), x);
    }
}
