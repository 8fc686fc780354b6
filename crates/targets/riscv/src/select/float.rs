//! Patterns for the F and D extensions.

use seldag_dag::FloatCondition::{OEq, OLe, OLt};
use seldag_dag::MathFunction::{MaxNum, MaximumNum, MinNum, MinimumNum, Sqrt};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{F32, F64, I32, I64, Opcode, Selected, Value, ValueType, rules};

use super::patterns::{Patterns, ZERO};
use super::zfa;
use crate::isa::constants;
use crate::isa::field::TOWARDS_ZERO;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;

/// The integer that equals a double, if one instruction can build it.
fn as_integer(bits: u64) -> Option<i64> {
    let number = f64::from_bits(bits) as i32;
    (f64::from(number).to_bits() == bits && constants::steps(number.into(), false).len() == 1)
        .then_some(number.into())
}

/// Whether building a constant is no longer than loading it.
pub fn is_float_immediate(ty: ValueType, bits: u64, subtarget: Subtarget) -> bool {
    ty != F64
        || zfa::constant_index(ty, bits, subtarget).is_some()
        || as_integer(bits).is_some()
        || (subtarget.is_64_bit() && constants::steps(bits as i64, true).len() <= 2)
}

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    let number = |number: i64| if number == 0 { ZERO } else { s.number(number) };
    rules! { s, node;
        single:           Constant[bits]:F32() => FMV_W_X(number((bits as i32).into()));
        whole_double:     Constant[bits]() if let Some(whole) = as_integer(bits)
            => FCVT_D_W(number(whole));
        double:           Constant[bits]() => FMV_D_X(number(bits as i64));
        move_bits:        Bitcast:F32|F64|I32|I64(x) => FMV_W_X|FMV_D_X|FMV_X_W|FMV_X_D(x);
        // A poison may lack the ones above a float. It is then a NaN to arithmetic, and its low
        // bits to a store.
        freeze:           Freeze:F32(x) if s.subtarget.has(Features::D)
            => { let x = s.register(x); FSGNJ_S(x, x) };

        negate_both:      Fma:F32|F64(&FNeg(x), y, &FNeg(z)) => FNMADD_S|FNMADD_D(x, y, z);
        negate_product:   Fma:F32|F64(&FNeg(x), y, z) => FNMSUB_S|FNMSUB_D(x, y, z);
        negate_product:   Fma:F32|F64(x, &FNeg(y), z) => FNMSUB_S|FNMSUB_D(x, y, z);
        negate_addend:    Fma:F32|F64(x, y, &FNeg(z)) => FMSUB_S|FMSUB_D(x, y, z);
        multiply_add:     Fma:F32|F64(x, y, z) => FMADD_S|FMADD_D(x, y, z);
        arithmetic:       FAdd|FSub|FMul|FDiv|FCopySign:F32(x, y)
            => FADD_S|FSUB_S|FMUL_S|FDIV_S|FSGNJ_S(x, y);
        arithmetic:       FAdd|FSub|FMul|FDiv|FCopySign:F64(x, y)
            => FADD_D|FSUB_D|FMUL_D|FDIV_D|FSGNJ_D(x, y);
        sign:             FNeg|FAbs:F32(x) => { let x = s.register(x); FSGNJN_S|FSGNJX_S(x, x) };
        sign:             FNeg|FAbs:F64(x) => { let x = s.register(x); FSGNJN_D|FSGNJX_D(x, x) };
        square_root:      FMath[Sqrt]:F32|F64(x) => FSQRT_S|FSQRT_D(x);
        extreme:          FMath[MinNum|MaxNum|MinimumNum|MaximumNum]:F32(x, y)
            => FMIN_S|FMAX_S|FMIN_S|FMAX_S(x, y);
        extreme:          FMath[MinNum|MaxNum|MinimumNum|MaximumNum]:F64(x, y)
            => FMIN_D|FMAX_D|FMIN_D|FMAX_D(x, y);
        compare:          FSetCC[OEq|OLt|OLe](x:F32, y) => FEQ_S|FLT_S|FLE_S(x, y);
        compare:          FSetCC[OEq|OLt|OLe](x:F64, y) => FEQ_D|FLT_D|FLE_D(x, y);

        resize:           FpExtend|FpRound(x) => FCVT_D_S|FCVT_S_D(x);
        to_signed:        FpToInt[Signed]:I32|I64|I32|I64(x:F32|F32|F64|F64)
            => FCVT_W_S|FCVT_L_S|FCVT_W_D|FCVT_L_D(x, TOWARDS_ZERO);
        to_unsigned:      FpToInt[Unsigned]:I32|I64|I32|I64(x:F32|F32|F64|F64)
            => FCVT_WU_S|FCVT_LU_S|FCVT_WU_D|FCVT_LU_D(x, TOWARDS_ZERO);
        from_signed:      IntToFp[Signed]:F32|F32|F64|F64(x:I32|I64|I32|I64)
            => FCVT_S_W|FCVT_S_L|FCVT_D_W|FCVT_D_L(x);
        from_unsigned:    IntToFp[Unsigned]:F32|F32|F64|F64(x:I32|I64|I32|I64)
            => FCVT_S_WU|FCVT_S_LU|FCVT_D_WU|FCVT_D_LU(x);
    }
}
