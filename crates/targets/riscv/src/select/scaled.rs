//! Patterns for Zba: sums with an index that is scaled by 2, 4 or 8, and products made of those.
//!
//! ```text
//! add (shl (zero_extend i), 2), p     =>     sh2add.uw i, p
//! mul x, 5                            =>     sh2add x, x
//! ```

use seldag_dag::{Extension, I64, Opcode, Selected, Value, low_mask, rules};
use seldag_machine::{self as machine, Goal, Operand};

use super::patterns::Patterns;
use crate::isa::field::is_short;
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;

/// By the amount of their shift.
const SUMS: [machine::Opcode; 4] = [ADD, SH1ADD, SH2ADD, SH3ADD];
const WORD_SUMS: [machine::Opcode; 4] = [ADD_UW, SH1ADD_UW, SH2ADD_UW, SH3ADD_UW];

/// A term that a sum can scale or extend for nothing.
#[derive(Clone, Copy)]
struct Index {
    value: Value,
    /// Whether only the low 32 bits of `value` count.
    is_word: bool,
    shift: usize,
}

/// The operand and the constant of `value`, if it is such an `opcode`. It may have other users,
/// since a sum that does its work again takes no longer for that.
fn with_constant(s: &Patterns, value: Value, opcode: Opcode) -> Option<(Value, i64)> {
    let value = s.definition(value);
    if s.opcode(value) != opcode {
        return None;
    }
    Some((s.operand(value, 0), s.constant_of(s.operand(value, 1))?))
}

/// The value whose low 32 bits `value` is the zero extension of.
fn unsigned_word(s: &Patterns, value: Value) -> Option<Value> {
    let value = s.definition(value);
    match s.opcode(value) {
        Opcode::Extend(Extension::Zero) => Some(s.operand(value, 0)),
        _ => with_constant(s, value, Opcode::And).filter(|it| it.1 == 0xffff_ffff).map(|it| it.0),
    }
}

/// The operand and the amount of `(x << amount) & (0xffff_ffff << amount)`.
fn masked_shift(s: &Patterns, value: Value) -> Option<(Value, i64)> {
    let (shifted, mask) = with_constant(s, value, Opcode::And)?;
    let (word, amount) = with_constant(s, shifted, Opcode::Shl)?;
    let fits = s.ty(value) == I64 && (1..32).contains(&amount);
    (fits && mask as u64 | low_mask(amount as u32) == low_mask(32 + amount as u32))
        .then_some((word, amount))
}

/// Where `mask` starts, if it is 32 ones with zeros on both sides.
fn word_mask_start(mask: i64) -> Option<u32> {
    let start = mask.trailing_zeros();
    ((1..32).contains(&start) && mask >> start == 0xffff_ffff).then_some(start)
}

fn index(s: &Patterns, term: Value) -> Option<Index> {
    if let Some((value, shift @ 1..=3)) = masked_shift(s, term) {
        return Some(Index { value, is_word: true, shift: shift as usize });
    }
    let (value, shift) = match with_constant(s, term, Opcode::Shl) {
        Some((value, shift @ 1..=3)) => (value, shift as usize),
        _ => (term, 0),
    };
    match unsigned_word(s, value) {
        Some(value) => Some(Index { value, is_word: true, shift }),
        None => (shift > 0).then_some(Index { value, is_word: false, shift }),
    }
}

/// `term + other`, with the scale and the extension of `term` in the same instruction if possible.
pub(super) fn sum(s: &Patterns, term: Value, other: Operand) -> Operand {
    let found = if s.subtarget.has(Features::ZBA) { index(s, term) } else { None };
    let Some(Index { value, is_word, shift }) = found else {
        return s.apply(ADD, &[s.register(term), other]);
    };
    s.apply(if is_word { WORD_SUMS[shift] } else { SUMS[shift] }, &[s.register(value), other])
}

/// The sum of a register with itself that multiplies it by `factor`, which is then 3, 5 or 9.
fn self_sum(factor: i64) -> Option<machine::Opcode> {
    Some(SUMS[[3, 5, 9].iter().position(|&known| known == factor)? + 1])
}

/// `factor` without its trailing zeros as a [`self_sum`], and how many those are.
fn shifted_self_sum(factor: i64) -> Option<(machine::Opcode, usize)> {
    let zeros = factor.trailing_zeros();
    Some((self_sum(factor.checked_shr(zeros)?)?, zeros as usize))
}

/// The two self sums that multiply by `factor`.
fn two_self_sums(factor: i64) -> Option<[machine::Opcode; 2]> {
    let mut divisors = [3, 5, 9].into_iter().filter(|first| factor % first == 0);
    divisors.find_map(|first| Some([self_sum(first)?, self_sum(factor / first)?]))
}

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    // A small number and `mul` are shorter than two sums.
    let is_fast = s.goal() != Goal::Size;
    let times = |opcode, register| s.apply(opcode, &[register, register]);
    let is_scaled = |term, other| index(s, term).is_some() && s.constant_of(other).is_none();
    // Up to twice an immediate, two of those are as good.
    let is_far = |offset: i64| !is_short(offset / 2) && offset % 8 == 0 && is_short(offset / 8);
    rules! { s, node;
        scaled_sum:     Add(x, y) if is_scaled(x, y) => sum(s, x, s.register(y));
        scaled_sum:     Add(y, x) if is_scaled(x, y) => sum(s, x, s.register(y));
        scaled_product: Add(Mul(x, #k), y)
            if is_fast
                && let Some((opcode, shift @ 1..=3)) = shifted_self_sum(k)
                && s.constant_of(y).is_none()
            => s.apply(SUMS[shift], &[times(opcode, s.register(x)), s.register(y)]);
        far_offset:     Add(x, #k) if is_far(k) && k % 4096 != 0 => SH3ADD(s.number(k / 8), x);
        small_product:  Mul(x, #k) if let Some(opcode) = self_sum(k)
            => times(opcode, s.register(x));
        shifted_product: Mul(x, #k) if is_fast && let Some((opcode, shift)) = shifted_self_sum(k)
            => SLLI(times(opcode, s.register(x)), shift as i64);
        double_product: Mul(x, #k) if is_fast && let Some([first, second]) = two_self_sums(k)
            => times(second, times(first, s.register(x)));
        scale_low:      And(_, _) if let Some((word, amount)) = masked_shift(s, node)
            => ZERO_EXTEND(word, amount);
        inner_word:     And:I64(x, #mask) if let Some(start) = word_mask_start(mask)
            => ZERO_EXTEND(SRLI(x, start), start);
        scale_low:      Shl:I64(x, #k) if k < 32 && let Some(word) = unsigned_word(s, x)
            => ZERO_EXTEND(word, k);
    }
}
