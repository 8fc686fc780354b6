//! The rules for comparing integers and pointers. A constant goes on the right, under a strict
//! order.

use seldag_ir::IntPredicate::{self, *};
use seldag_ir::{BinaryOp, CastOp, Flags, Intrinsic, Kind, Type, Value};

use super::simplifier::Simplifier;
use crate::analysis::conditions::{Range, Relation, mirrored, unsigned};
use crate::analysis::fold::{self, is_signed, mask, signed, small_width};
use crate::analysis::known::{is_non_null, possible_range};
use crate::analysis::pointers;

impl Simplifier<'_, '_> {
    pub(super) fn comparison(
        &mut self,
        instruction: Value,
        predicate: IntPredicate,
    ) -> Option<Value> {
        let [left, right] = *self.operands(instruction) else { return None };
        if self.ty(left).is_vector() {
            return None;
        }
        if self.is_constant(left) && !self.is_constant(right) {
            return Some(self.compare(mirrored(predicate), right, left));
        }
        let test = Relation { predicate, left, right };
        if let Some(truth) = self.decide(test) {
            return Some(self.truth(truth));
        }
        if let Some(simpler) = self.comparison_of_choice(test) {
            return Some(simpler);
        }
        match self.constant(right) {
            Some(number) => self.comparison_with_number(predicate, left, number),
            None => self.comparison_of_conversions(test),
        }
    }

    /// The outcome, if it is known without any new instruction.
    fn decide(&self, test: Relation) -> Option<bool> {
        let Relation { predicate, left, right } = test;
        if left == right {
            return Some(fold::compare(predicate, 1, 0, 0));
        }
        let known = if self.ty(left).is_pointer() {
            self.decide_for_pointers(test)
        } else {
            test.range(self).and_then(|tested| possible_range(self, left).decides(tested))
        };
        known.or_else(|| self.relations(left).find_map(|known| known.decides(self, test)))
    }

    fn decide_for_pointers(&self, Relation { predicate, left, right }: Relation) -> Option<bool> {
        if !matches!(predicate, Eq | Ne) {
            return None;
        }
        let is_null = |value| self.kind(value) == Kind::Zero;
        if (is_null(right) && is_non_null(self, left))
            || (is_null(left) && is_non_null(self, right))
        {
            return Some(predicate == Ne);
        }
        let (left_base, left_offset) = pointers::split(self, left);
        let (right_base, right_offset) = pointers::split(self, right);
        if left_base == right_base {
            Some((left_offset == right_offset) == (predicate == Eq))
        } else {
            None
        }
    }

    /// A choice that settles the comparison for one of its sides needs it only for the other.
    fn comparison_of_choice(&mut self, test: Relation) -> Option<Value> {
        let [condition, first, second] = self.as_choice(test.left)?;
        let outcome = |side| {
            let is_constant = self.is_constant(side) && self.is_constant(test.right);
            if is_constant { self.decide(Relation { left: side, ..test }) } else { None }
        };
        outcome(first).or(outcome(second))?;
        let first = self.compare(test.predicate, first, test.right);
        let second = self.compare(test.predicate, second, test.right);
        Some(self.select(condition, first, second))
    }

    fn comparison_with_number(
        &mut self,
        predicate: IntPredicate,
        left: Value,
        number: u64,
    ) -> Option<Value> {
        let bits = small_width(self.ty(left))?;
        // The test holds for some numbers but not for all, or it would have been decided.
        let range = Range::satisfying(predicate, number, bits);
        if bits == 1 {
            return Some(if range.first == 1 { left } else { self.not(left) });
        }
        let outside = range.complement();
        match predicate {
            Eq | Ne => {}
            _ if range.count == 1 => return Some(self.compare_with(Eq, left, range.first)),
            _ if outside.count == 1 => return Some(self.compare_with(Ne, left, outside.first)),
            Ule => return Some(self.compare_with(Ult, left, number.wrapping_add(1))),
            Sle => return Some(self.compare_with(Slt, left, number.wrapping_add(1))),
            Uge => return Some(self.compare_with(Ugt, left, number.wrapping_sub(1))),
            Sge => return Some(self.compare_with(Sgt, left, number.wrapping_sub(1))),
            _ => {}
        }
        match self.kind(left) {
            Kind::Cast(op) => self.comparison_before_cast(predicate, left, op, number),
            Kind::Intrinsic(order @ (Intrinsic::SCmp | Intrinsic::UCmp), _) => {
                self.comparison_of_order(left, order == Intrinsic::SCmp, range)
            }
            Kind::Intrinsic(Intrinsic::Ctpop, _) if number == 0 && matches!(predicate, Eq | Ne) => {
                Some(self.compare_with(predicate, self.operand(left, 0), 0))
            }
            Kind::Binary(op) if matches!(predicate, Eq | Ne) => {
                self.equation(predicate, left, op, number)
            }
            _ => None,
        }
    }

    fn comparison_before_cast(
        &mut self,
        predicate: IntPredicate,
        cast: Value,
        op: CastOp,
        number: u64,
    ) -> Option<Value> {
        let source = self.operand(cast, 0);
        let bits = small_width(self.ty(cast))?;
        if op == CastOp::PtrToInt {
            let is_null_test = number == 0 && matches!(predicate, Eq | Ne);
            if !is_null_test || self.ty(source) != Type::PTR || !self.is_word(cast) {
                return None;
            }
            let null = self.editor.body.zero(Type::PTR);
            return Some(self.compare(predicate, source, null));
        }
        let narrow = small_width(self.ty(source))?;
        match op {
            CastOp::ZExt if number <= mask(narrow) => {
                Some(self.compare_with(unsigned(predicate), source, number))
            }
            CastOp::SExt if signed(number, bits) == signed(number & mask(narrow), narrow) => {
                Some(self.compare_with(predicate, source, number))
            }
            _ => None,
        }
    }

    /// `llvm.scmp` and `llvm.ucmp` give -1, 0 or 1. A test for some of those is a plain compare.
    fn comparison_of_order(
        &mut self,
        order: Value,
        is_signed: bool,
        range: Range,
    ) -> Option<Value> {
        let has = |number: u64| {
            range.contains(Range { first: number & mask(range.bits), count: 1, ..range })
        };
        let predicate = match (has(u64::MAX), has(0), has(1)) {
            (true, false, false) => Slt,
            (true, true, false) => Sle,
            (false, true, false) => Eq,
            (true, false, true) => Ne,
            (false, true, true) => Sge,
            (false, false, true) => Sgt,
            (all, ..) => return Some(self.truth(all)),
        };
        let predicate = if is_signed { predicate } else { unsigned(predicate) };
        Some(self.compare(predicate, self.operand(order, 0), self.operand(order, 1)))
    }

    /// Solves `operation == number` for the operands.
    fn equation(
        &mut self,
        predicate: IntPredicate,
        operation: Value,
        op: BinaryOp,
        number: u64,
    ) -> Option<Value> {
        let (first, second) = self.as_binary(operation, op)?;
        let is_lossless = !self.flags(operation).is_empty();
        match op {
            BinaryOp::Xor if let Some(flipped) = self.constant(second) => {
                Some(self.compare_with(predicate, first, number ^ flipped))
            }
            BinaryOp::Sub | BinaryOp::Xor if number == 0 => {
                Some(self.compare(predicate, first, second))
            }
            BinaryOp::LShr | BinaryOp::AShr | BinaryOp::UDiv | BinaryOp::SDiv
                if number == 0 && is_lossless =>
            {
                Some(self.compare_with(predicate, first, 0))
            }
            // A stepped counter is live anyway, and testing the old one would keep that alive too.
            BinaryOp::Add if self.kind(first) != Kind::Phi && number != 0 => {
                let step = self.constant(second)?;
                Some(self.compare_with(predicate, first, number.wrapping_sub(step)))
            }
            _ => None,
        }
    }

    fn comparison_of_conversions(&mut self, test: Relation) -> Option<Value> {
        let Relation { predicate, left, right } = test;
        let Kind::Cast(op) = self.kind(left) else { return None };
        let first = self.operand(left, 0);
        if op == CastOp::IntToPtr && self.ty(left) == Type::PTR && self.kind(right) == Kind::Zero {
            return if self.is_word(first) {
                Some(self.compare_with(predicate, first, 0))
            } else {
                None
            };
        }
        let second = self.as_cast(right, op).filter(|&second| self.ty(second) == self.ty(first))?;
        let both_have = |flags| self.has(left, flags) && self.has(right, flags);
        let predicate = match op {
            CastOp::ZExt => unsigned(predicate),
            CastOp::SExt => predicate,
            CastOp::Trunc if both_have(Flags::NO_SIGNED_WRAP) => predicate,
            CastOp::Trunc if both_have(Flags::NO_UNSIGNED_WRAP) && !is_signed(predicate) => {
                predicate
            }
            CastOp::PtrToInt if self.is_word(left) && self.ty(first) == Type::PTR => predicate,
            _ => return None,
        };
        Some(self.compare(predicate, first, second))
    }
}
