//! The algebraic rules. The IR has been through an optimiser, so most of them tidy up after
//! legalization.

use seldag_machine::Half::{High, Low};
use seldag_rules::rules;

use crate::combine::combiner::{CombineStage, Combiner};
use crate::combine::division;
use crate::graph::bits::low_mask;
use crate::graph::dag::Value;
use crate::graph::fields::Condition::*;
use crate::graph::fields::Extension::{Any, Sign, Zero};
use crate::graph::fields::Signedness::Unsigned;
use crate::graph::opcode::Opcode;
use crate::graph::opcode::Opcode::*;
use crate::graph::value_type::I1;

pub(super) fn simplify(c: &Combiner, node: Value) -> Option<Value> {
    let ty = c.ty(node);
    let bits = i64::from(ty.scalar_bits());
    let is_early = c.stage == CombineStage::BeforeLegalization;

    // Questions for the guards.
    let is_small = |value| c.ty(value).small_integer_bits().is_some();
    let is_boolean = |value| is_small(value) && c.known(value).unsigned_bits(c.bits(value)) <= 1;
    let is_natural = |value| c.known(value).bit(c.bits(value) - 1) == Some(false);
    let has_legal_type = |value| c.is_legal_type(c.ty(value));
    // Constants are sign-extended, so an `i1` that is true reads as -1.
    let is_true = |number| number == if bits == 1 { -1 } else { 1 };
    // Halves of a register pair cost nothing, and operations on them less than on the pair.
    let is_half_of = |value| {
        c.bits(value) == 2 * ty.bits() && c.is_legal_type(ty) && !ty.is_vector() && ty != I1
    };
    let is_immediate = |condition, value, number| {
        c.target.is_legal_compare_immediate(condition, c.ty(value), number)
    };

    let counts_slowly =
        |value| is_early && is_small(value) && c.bits(value) > 2 && !c.is_legal(Ctpop, c.ty(value));

    // Nodes of the type `ty` for the results.
    let low_bits = |count: i64| low_mask(count as u32) as i64;
    let logical_shift = |number: i64, amount: i64| {
        (number as u64 & low_mask(bits as u32)).wrapping_shr(amount as u32) as i64
    };
    let number = |value| c.constant(ty, value);
    let test = |condition, left, right| c.make(SetCC(condition), ty, &[left, right]);
    let against = |condition, left, right| test(condition, left, c.constant(c.ty(left), right));
    let resize = |value, extension| c.simplify(c.resize(value, ty, extension));
    let sign_extend = |value, low| c.make(SignExtendInReg(low), ty, &[value]);
    let narrow = |value| resize(value, Any);
    let half = |half, value| c.make(ExtractHalf(half), ty, &[value]);

    rules! { c, node;
        // Arithmetic.
        reassociate: And|Or|Xor|Mul(And|Or|Xor|Mul(x, #a), #k) if bits <= 64
            => And|Or|Xor|Mul(x, And|Or|Xor|Mul(number(a), k));
        add_negation: Add(x, &Sub(0, y)) => Sub(x, y);
        subtract_negation: Sub(x, &Sub(0, y)) => Add(x, y);
        undo_subtraction: Add(Sub(x, y), y) => x;
        undo_addition: Sub(Add(x, y), y) => x;
        offset_difference: Add(Sub(#a, x), #k) if bits <= 64 => Sub(a.wrapping_add(k), x);
        multiply_by_minus_one: Mul(x, -1) => Sub(0, x);
        divide_by_constant: Div[sign](x, y)
            if is_early && let Some(quotient) = division::quotient(c, x, y, sign)
            => quotient;
        unsigned_remainder_by_power: Rem[Unsigned](x, #k) if k > 0 && k.count_ones() == 1
            => And(x, k - 1);
        remainder_by_constant: Rem[sign](x, y)
            if is_early && let Some(quotient) = division::quotient(c, x, y, sign)
            => Sub(x, Mul(quotient, y));

        // Shifts and masks.
        shift_twice: Shl|Srl|Sra(Shl|Srl|Sra(x, #a), #k) if a + k < bits => Shl|Srl|Sra(x, a + k);
        sign_of_shift: Srl(Sra(x, _), #k) if k == bits - 1 => Srl(x, k);
        clear_high_bits: Srl(Shl(x, #k), #k) if bits <= 64 => And(x, low_bits(bits - k));
        clear_low_bits: Shl(Srl|Sra(x, #k), #k) if bits <= 64 => And(x, !low_bits(k));
        extend_by_shifts: Sra(Shl(x, #k), #k) => sign_extend(x, (bits - k) as u32);
        shift_mask: Srl(And(x, #mask), #k) if bits <= 64 => And(Srl(x, k), logical_shift(mask, k));
        parity: And(Ctpop(x), 1) => Parity(x);
        funnel_left_by_zero: FunnelLeft(x, _, 0) => x;
        funnel_right_by_zero: FunnelRight(_, x, 0) => x;

        // Changes of width.
        zero_extend_truncation: Extend[Zero](cut @ Truncate(x))
            if c.ty(x) == ty && bits <= 64 && c.ty(cut) != I1 && !has_legal_type(cut)
            => And(x, low_bits(c.bits(cut).into()));
        sign_extend_truncation: Extend[Sign](cut @ Truncate(x))
            if c.ty(x) == ty && !has_legal_type(cut)
            => sign_extend(x, c.bits(cut));
        needless_zero_extension: Extend[Zero](cut @ Truncate(x))
            if c.ty(x) == ty && c.known(x).unsigned_bits(bits as u32) <= c.bits(cut)
            => x;
        needless_sign_extension: Extend[Sign](cut @ Truncate(x))
            if c.ty(x) == ty && c.known(x).signed_bits(bits as u32) <= c.bits(cut)
            => x;
        extend_natural: Extend[Zero](x) if c.target.keeps_sign_extended(c.ty(x)) && is_natural(x)
            => resize(x, Sign);
        narrow_operation: Truncate(Add|Sub|Mul|And|Or|Xor(x, y)) if is_half_of(x)
            => Add|Sub|Mul|And|Or|Xor(narrow(x), narrow(y));
        narrow_shift: Truncate(Shl(x, #k)) if is_half_of(x) && k < bits => Shl(narrow(x), k);
        shift_high_half: Truncate(&Srl|Sra(x, #k)) if is_half_of(x) && k >= bits
            => Srl|Sra(half(High, x), k - bits);
        low_half: ExtractHalf[Low](x) if is_half_of(x) && has_legal_type(x) => narrow(x);
        high_half_of_shift: ExtractHalf[High](Shl(x, #k)) if k >= bits && is_half_of(x)
            => Shl(narrow(x), k - bits);

        // Compares and selects.
        invert_compare: Xor(SetCC[condition](x, y), #k) if is_true(k)
            => test(condition.inverse(), x, y);
        extension_is_set: SetCC[Ne](&Extend[Zero](x:I1), 0) => resize(x, Zero);
        extension_is_clear: SetCC[Eq](&Extend[Zero](x:I1), 0) => resize(Xor(x, -1), Zero);
        compare_boolean: SetCC[Ne](x, 0) if c.ty(x) == ty && is_boolean(x) => x;
        compare_difference: SetCC[condition](Sub|Xor(x, y), 0) if condition.signedness().is_none()
            => test(condition, x, y);
        compare_sum: SetCC[condition](Add(x, #a), #k)
            if condition.signedness().is_none() && is_small(x)
            => against(condition, x, k.wrapping_sub(a));
        at_most_one_bit: SetCC[condition](Ctpop(x), #k)
            if matches!((condition, k), (ULt, 2) | (UGt, 1)) && counts_slowly(x)
            => against(if condition == ULt { Eq } else { Ne }, And(x, Add(x, -1)), 0);
        // Taking one away changes every bit up to the lowest one.
        just_one_bit: SetCC[condition](Ctpop(x), 1)
            if condition.signedness().is_none() && counts_slowly(x)
            => test(if condition == Eq { UGt } else { ULe }, Xor(x, Add(x, -1)), Add(x, -1));
        compare_neighbour: SetCC[condition](x, #k)
            if is_small(x)
                && !is_immediate(condition, x, k)
                && let Some((other, k)) = condition.with_neighbour(k, c.bits(x))
                && is_immediate(other, x, k)
            => against(other, x, k);
        select_inverse: Select(&Xor:I1(condition, -1), x, y) => Select(condition, y, x);
    }
}
