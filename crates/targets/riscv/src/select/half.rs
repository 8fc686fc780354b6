//! Patterns for `half`, with Zfhmin and Zfh.

use seldag_dag::FloatCondition::{OEq, OLe, OLt};
use seldag_dag::MathFunction::{MaxNum, MaximumNum, MinNum, MinimumNum, Sqrt};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{F16, F32, F64, I32, I64, Opcode, Selected, Value, rules};

use super::patterns::{Patterns, ZERO};
use crate::isa::field::TOWARDS_ZERO;
use crate::isa::table::op::*;

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    let number = |bits: u64| if bits == 0 { ZERO } else { s.number((bits as i16).into()) };
    rules! { s, node;
        constant:       Constant[bits]:F16() => FMV_H_X(number(bits));
        // A poison may lack the ones above its bits, which this adds.
        freeze:         Freeze:F16(x) => FMV_H_X(FMV_X_H(x));
        extend:         FpExtend:F32|F64(x:F16) => FCVT_S_H|FCVT_D_H(x);
        round:          FpRound:F16(x:F32|F64) => FCVT_H_S|FCVT_H_D(x);

        negate_both:    Fma:F16(&FNeg(x), y, &FNeg(z)) => FNMADD_H(x, y, z);
        negate_product: Fma:F16(&FNeg(x), y, z) => FNMSUB_H(x, y, z);
        negate_addend:  Fma:F16(x, y, &FNeg(z)) => FMSUB_H(x, y, z);
        multiply_add:   Fma:F16(x, y, z) => FMADD_H(x, y, z);
        arithmetic:     FAdd|FSub|FMul|FDiv|FCopySign:F16(x, y)
            => FADD_H|FSUB_H|FMUL_H|FDIV_H|FSGNJ_H(x, y);
        half_sign:      FNeg|FAbs:F16(x) => { let x = s.register(x); FSGNJN_H|FSGNJX_H(x, x) };
        square_root:    FMath[Sqrt]:F16(x) => FSQRT_H(x);
        extreme:        FMath[MinNum|MaxNum|MinimumNum|MaximumNum]:F16(x, y)
            => FMIN_H|FMAX_H|FMIN_H|FMAX_H(x, y);
        compare:        FSetCC[OEq|OLt|OLe](x:F16, y) => FEQ_H|FLT_H|FLE_H(x, y);
        to_signed:      FpToInt[Signed]:I32|I64(x:F16) => FCVT_W_H|FCVT_L_H(x, TOWARDS_ZERO);
        to_unsigned:    FpToInt[Unsigned]:I32|I64(x:F16) => FCVT_WU_H|FCVT_LU_H(x, TOWARDS_ZERO);
        from_signed:    IntToFp[Signed]:F16(x:I32|I64) => FCVT_H_W|FCVT_H_L(x);
        from_unsigned:  IntToFp[Unsigned]:F16(x:I32|I64) => FCVT_H_WU|FCVT_H_LU(x);
    }
}
