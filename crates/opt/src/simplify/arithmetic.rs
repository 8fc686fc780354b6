//! The rules for integer arithmetic. A constant goes on the right, and subtracting one is adding.
//!
//! No rule makes more instructions than it needs operands for, so none has to count uses.

use seldag_ir::BinaryOp::{self, *};
use seldag_ir::{CastOp, Flags, IntPredicate, Kind, Value};

use super::simplifier::Simplifier;
use crate::analysis::fold::{self, mask, sign_bit, signed, small_width};
use crate::analysis::known::{is_non_negative, possible_ones};

const NUW: Flags = Flags::NO_UNSIGNED_WRAP;
const NSW: Flags = Flags::NO_SIGNED_WRAP;

/// An operation whose right operand is a constant.
#[derive(Clone, Copy)]
struct WithConstant {
    op: BinaryOp,
    left: Value,
    number: u64,
    bits: u32,
    flags: Flags,
}

impl Simplifier<'_, '_> {
    pub(super) fn arithmetic(&mut self, instruction: Value, op: BinaryOp) -> Option<Value> {
        let [mut left, mut right] = *self.operands(instruction) else { return None };
        if op.is_float() || !self.ty(instruction).is_int() {
            return None;
        }
        if matches!(op, Add | Mul | And | Or | Xor)
            && self.is_constant(left)
            && !self.is_constant(right)
        {
            std::mem::swap(&mut left, &mut right);
            self.editor.body.operands_mut(instruction).swap(0, 1);
        }
        if self.as_u64(right) == Some(0) && matches!(op, Add | Sub | Or | Xor | Shl | LShr | AShr) {
            return Some(left);
        }
        if self.as_u64(left) == Some(0) && !matches!(op, Add | Sub | Or | Xor) {
            return Some(left);
        }
        let bits = small_width(self.ty(instruction))?;
        let flags = self.flags(instruction);
        let Some(number) = self.constant(right) else { return self.of_variables(op, left, right) };
        let operation = WithConstant { op, left, number, bits, flags };
        let simpler = match op {
            Add | Sub => self.sum(operation),
            Mul | UDiv | SDiv | URem | SRem => self.product(operation),
            Shl | LShr | AShr if number < bits.into() => self.shift(operation),
            And | Or | Xor => self.logic(operation),
            _ => None,
        };
        if simpler.is_none() && op == Add && number == 1 {
            self.infer_no_wrap(instruction, left);
        }
        simpler
    }

    /// A number that is less than another has a successor.
    fn infer_no_wrap(&mut self, increment: Value, value: Value) {
        let mut flags = self.flags(increment);
        for relation in self.relations(value) {
            match relation.predicate {
                IntPredicate::Ult => flags |= NUW,
                IntPredicate::Slt => flags |= NSW,
                _ => {}
            }
        }
        self.editor.body.set_flags(increment, flags);
    }

    fn of_variables(&mut self, op: BinaryOp, left: Value, right: Value) -> Option<Value> {
        match op {
            And | Or if left == right => Some(left),
            Sub | Xor if left == right => Some(self.number(self.ty(left), 0)),
            Add => self.cancel_in_sum(left, right).or_else(|| self.cancel_in_sum(right, left)),
            Sub => self.cancel_in_difference(left, right),
            Or => {
                let (first, first_mask) = self.as_with_constant(left, And)?;
                let (second, second_mask) = self.as_with_constant(right, And)?;
                if first == second {
                    Some(self.with_constant(And, first, first_mask | second_mask))
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// `(x - y) + y` is `x`, and `(0 - x) + y` is `y - x`.
    fn cancel_in_sum(&mut self, difference: Value, other: Value) -> Option<Value> {
        let (minuend, subtrahend) = self.as_binary(difference, Sub)?;
        if subtrahend == other {
            return Some(minuend);
        }
        if self.constant(minuend) == Some(0) {
            Some(self.binary(Sub, other, subtrahend))
        } else {
            None
        }
    }

    fn cancel_in_difference(&mut self, left: Value, right: Value) -> Option<Value> {
        match (self.as_binary(left, Add), self.as_binary(right, Sub)) {
            (Some((first, second)), _) if second == right => Some(first),
            (Some((first, second)), _) if first == right => Some(second),
            (_, Some((first, second))) if first == left => Some(second),
            _ => self.pointer_difference(left, right),
        }
    }

    fn sum(&mut self, operation: WithConstant) -> Option<Value> {
        let WithConstant { op, left, number, bits, flags } = operation;
        if op == Sub {
            let flags = if number == sign_bit(bits) { Flags::empty() } else { flags & NSW };
            return Some(self.flagged(Add, left, number.wrapping_neg(), flags));
        }
        let (inner, first) = self.as_with_constant(left, Add)?;
        let total = first.wrapping_add(number) & mask(bits);
        let mut flags = flags & self.flags(left);
        if signed(first, bits).checked_add(signed(number, bits)) != Some(signed(total, bits)) {
            flags -= NSW;
        }
        Some(self.flagged(Add, inner, total, flags))
    }

    fn product(&mut self, operation: WithConstant) -> Option<Value> {
        let WithConstant { op, left, number, bits, flags } = operation;
        let is_positive = signed(number, bits) > 0;
        let power = u64::from(number.trailing_zeros());
        let is_power = number.is_power_of_two();
        Some(match op {
            Mul if number == 0 => self.number(self.ty(left), 0),
            Mul if is_power => {
                self.flagged(Shl, left, power, if is_positive { flags } else { flags & NUW })
            }
            Mul if let Some((inner, first)) = self.as_with_constant(left, Mul) => {
                self.with_constant(Mul, inner, first.wrapping_mul(number))
            }
            Mul => {
                let quotient =
                    self.as_with_constant(left, SDiv).or(self.as_with_constant(left, UDiv));
                let (dividend, divisor) = quotient?;
                return if divisor == number && self.has(left, Flags::EXACT) {
                    Some(dividend)
                } else {
                    None
                };
            }
            UDiv if is_power => self.flagged(LShr, left, power, flags),
            URem if is_power => self.with_constant(And, left, number - 1),
            SDiv if is_power && is_positive && (number == 1 || flags.contains(Flags::EXACT)) => {
                self.flagged(AShr, left, power, flags)
            }
            SDiv if is_positive && is_non_negative(self, left) => {
                self.flagged(UDiv, left, number, flags)
            }
            SRem if is_positive && is_non_negative(self, left) => {
                self.with_constant(URem, left, number)
            }
            UDiv => {
                let (factor, other) = self.as_with_constant(left, Mul)?;
                return if other == number && self.has(left, NUW) { Some(factor) } else { None };
            }
            _ => return None,
        })
    }

    fn shift(&mut self, operation: WithConstant) -> Option<Value> {
        let WithConstant { op, left, number, bits, flags } = operation;
        let ty = self.ty(left);
        if op == LShr && possible_ones(self, left) >> number == 0 {
            return Some(self.number(ty, 0));
        }
        if op == AShr && is_non_negative(self, left) {
            return Some(self.flagged(LShr, left, number, flags));
        }
        if op == LShr
            && let Some(rest) = self.without_idle_part(left, mask(bits) << number)
        {
            return Some(self.with_constant(LShr, rest, number));
        }
        let Kind::Binary(inner_op @ (Shl | LShr | AShr)) = self.kind(left) else { return None };
        let (inner, first) = self.as_with_constant(left, inner_op)?;
        if inner_op == op {
            let total = first.saturating_add(number);
            return if total < bits.into() {
                Some(self.with_constant(op, inner, total))
            } else {
                None
            };
        }
        match (inner_op, op) {
            _ if first != number => None,
            (Shl, LShr) if self.has(left, NUW) => Some(inner),
            (Shl, AShr) if self.has(left, NSW) => Some(inner),
            (_, Shl) if self.has(left, Flags::EXACT) => Some(inner),
            (Shl, LShr) => Some(self.with_constant(And, inner, mask(bits) >> number)),
            (_, Shl) => Some(self.with_constant(And, inner, mask(bits) << number)),
            _ => None,
        }
    }

    fn logic(&mut self, operation: WithConstant) -> Option<Value> {
        let WithConstant { op, left, number, bits, .. } = operation;
        let ty = self.ty(left);
        if let Some((inner, first)) = self.as_with_constant(left, op) {
            return Some(self.with_constant(op, inner, fold::binary(op, bits, first, number)?));
        }
        match op {
            And => {
                let ones = possible_ones(self, left);
                if ones & !number == 0 {
                    return Some(left);
                }
                if ones & number == 0 {
                    return Some(self.number(ty, 0));
                }
                if let Some((_, set)) = self.as_with_constant(left, Or)
                    && set & number == number
                {
                    return Some(self.number(ty, number));
                }
                let rest = self.without_idle_part(left, number)?;
                Some(self.with_constant(And, rest, number))
            }
            Or => {
                if possible_ones(self, left) & !number == 0 {
                    Some(self.number(ty, number))
                } else {
                    None
                }
            }
            _ => self.negation(left, number),
        }
    }

    /// Moves the flip of a condition into the condition.
    fn negation(&mut self, value: Value, flipped: u64) -> Option<Value> {
        if let Kind::ICmp(predicate) = self.kind(value) {
            let inverse = crate::analysis::conditions::inverse(predicate);
            return Some(self.compare(inverse, self.operand(value, 0), self.operand(value, 1)));
        }
        let condition = self.as_cast(value, CastOp::ZExt)?;
        if flipped != 1 || !matches!(self.kind(condition), Kind::ICmp(_)) {
            return None;
        }
        let opposite = self.not(condition);
        Some(self.cast(CastOp::ZExt, self.ty(value), opposite))
    }

    /// One side of an `or`, if the other has none of the `wanted` bits.
    pub(super) fn without_idle_part(&self, value: Value, wanted: u64) -> Option<Value> {
        small_width(self.ty(value))?;
        let (first, second) = self.as_binary(value, Or)?;
        if possible_ones(self, second) & wanted == 0 {
            return Some(first);
        }
        if possible_ones(self, first) & wanted == 0 { Some(second) } else { None }
    }
}
