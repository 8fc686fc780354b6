//! Conditions as values, and choices between two values.

use seldag_dag::Condition::SLt;
use seldag_dag::FloatCondition::{self, OEq, OGt, OLt, UNe};
use seldag_dag::{F32, F64, I32, Opcode, Selected, Value, rules};
use seldag_machine::Operand;

use super::patterns::Patterns;
use crate::isa::registers::{GENERAL, XMM};
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;
use crate::select::test::{Outcome, Test};

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    let is_zero = |value| s.opcode(value) == Opcode::Constant(0);
    let ty = s.ty(node);
    rules! { s, node;
        sign_bit:     SetCC[SLt](x:I32, 0) => SHR32_RI(x, 31);
        compare:      SetCC() => set_if(s, s.test(node));
        floats_equal: FSetCC[condition @ (OEq | UNe)](x, y)
            => AND32_RI(MOVD_RX(float_mask(s, condition, [x, y])?), 1);
        floats:       FSetCC() => set_if(s, s.test(node));

        // `minsd` gives its second operand unless the first is less.
        minimum:      Select:F32|F64(FSetCC[OLt](x, y), x, y) => MINSS_XX|MINSD_XX(x, y);
        minimum:      Select:F32|F64(FSetCC[OGt](y, x), x, y) => MINSS_XX|MINSD_XX(x, y);
        maximum:      Select:F32|F64(FSetCC[OGt](x, y), x, y) => MAXSS_XX|MAXSD_XX(x, y);
        maximum:      Select:F32|F64(FSetCC[OLt](y, x), x, y) => MAXSS_XX|MAXSD_XX(x, y);
        keep_or_zero: Select(FSetCC[condition](a, b), x, y)
            if is_zero(y) && s.ty(a) == ty
                && let Some(mask) = float_mask(s, condition, [a, b])
            => ANDPS_XX(mask, x);
        blend:        Select(FSetCC[condition](a, b), x, y)
            if s.ty(a) == ty && let Some(mask) = float_mask(s, condition, [a, b])
            => ORPS_XX(ANDPS_XX(x, mask), ANDNPS_XX(mask, y));
        choose:       Select(condition, x, y) => choose(s, node, s.test(condition), [x, y]);
    }
}

/// One or zero.
fn set_if(s: &Patterns, test: Test) -> Operand {
    s.apply(SET_IF, &test.uses(&[], &[]))
}

/// All ones or all zeros, if one compare can tell.
fn float_mask(s: &Patterns, condition: FloatCondition, operands: [Value; 2]) -> Option<Operand> {
    use FloatCondition::*;
    let [left, right] = operands;
    let predicate = match condition {
        OGt | OGe | ULt | ULe => return float_mask(s, condition.swapped(), [right, left]),
        OEq => 0,
        OLt => 1,
        OLe => 2,
        Unordered => 3,
        UNe => 4,
        UGe => 5,
        UGt => 6,
        Ordered => 7,
        UEq if s.has(Features::AVX) => 8,
        ONe if s.has(Features::AVX) => 12,
        _ => return None,
    };
    let opcode = if s.ty(left) == F32 { CMPSS_XXI } else { CMPSD_XXI };
    Some(s.apply(opcode, &[s.register(left), s.register(right), Operand::Immediate(predicate)]))
}

fn choose(s: &Patterns, node: Value, test: Test, [value, otherwise]: [Value; 2]) -> Operand {
    // Two moves can test for either of two flags, but not for both.
    if test.outcome == Outcome::OrderedEqual {
        return choose(s, node, test.inverse(), [otherwise, value]);
    }
    let opcode = match s.register_class(s.ty(node)) {
        Some(GENERAL) if s.ty(node) == I32 => MOVE32_IF,
        Some(GENERAL) => MOVE64_IF,
        Some(XMM) => SELECT_XMM,
        _ => SELECT_YMM,
    };
    s.apply(opcode, &test.uses(&[s.register(otherwise), s.register(value)], &[]))
}
