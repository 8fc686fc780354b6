//! The rules for selects, aggregates and intrinsics.

use seldag_ir::{BinaryOp, CastOp, IntPredicate, Intrinsic, Kind, Type, Value};
use smallvec::SmallVec;

use super::simplifier::Simplifier;
use crate::analysis::conditions::Range;
use crate::analysis::fold::{mask, signed, small_width};
use crate::analysis::known::{is_undefined, is_well_defined};
use crate::analysis::pointers::{fixed_object, global_object, split};
use crate::edit::editor::Stage;

/// How many insertions into an aggregate are looked through.
const MAX_INSERTIONS: usize = 32;

impl Simplifier<'_, '_> {
    /// The condition and the sides of a select that has one condition.
    pub(super) fn as_choice(&self, value: Value) -> Option<[Value; 3]> {
        let operands: [Value; 3] = self.operands(value).try_into().ok()?;
        if self.kind(value) == Kind::Select && self.ty(operands[0]) == Type::I1 {
            Some(operands)
        } else {
            None
        }
    }

    pub(super) fn choice(&mut self, select: Value) -> Option<Value> {
        let [condition, first, second] = self.as_choice(select)?;
        let ty = self.ty(select);
        if let Some(truth) = self.constant(condition) {
            return Some(if truth == 1 { first } else { second });
        }
        if first == second || is_undefined(self, condition) || self.yields_to(second, first) {
            return Some(first);
        }
        if self.yields_to(first, second) {
            return Some(second);
        }
        if let Some((opposite, 1)) = self.as_with_constant(condition, BinaryOp::Xor) {
            return Some(self.select(opposite, second, first));
        }
        match (self.constant(first), self.constant(second)) {
            (Some(1), Some(0)) => Some(self.cast(CastOp::ZExt, ty, condition)),
            (Some(0), Some(1)) => {
                let opposite = self.not(condition);
                Some(self.cast(CastOp::ZExt, ty, opposite))
            }
            // These become `and` and `or`, which the code generator can split into branches.
            (Some(0), None) | (None, Some(1)) if ty == Type::I1 => {
                let opposite = self.not(condition);
                let is_simple = self.as_binary(opposite, BinaryOp::Xor).is_none();
                if is_simple { Some(self.select(opposite, second, first)) } else { None }
            }
            (None, Some(0)) if ty == Type::I1 => self.range_test(condition, first, true),
            (Some(1), None) if ty == Type::I1 => self.range_test(condition, second, false),
            _ => self.choice_of_equals([condition, first, second]),
        }
    }

    /// Whether `other` refines a side of a select.
    fn yields_to(&self, side: Value, other: Value) -> bool {
        self.kind(side) == Kind::Poison
            || (self.kind(side) == Kind::Undef && is_well_defined(self, other))
    }

    /// The value that a compare with a constant tests, and what it is if the compare is `truth`.
    fn tested_range(&self, condition: Value, truth: bool) -> Option<(Value, Range)> {
        let relation = crate::analysis::conditions::Relation::of(self, condition, truth)?;
        Some((relation.left, relation.range(self)?))
    }

    /// One compare for two of the same value, which are both `truth` if the result is.
    fn range_test(&mut self, first: Value, second: Value, truth: bool) -> Option<Value> {
        let (value, one) = self.tested_range(first, truth)?;
        let (_, other) = self.tested_range(second, truth).filter(|tested| tested.0 == value)?;
        let both = one.intersection(other)?;
        let range = if truth { both } else { both.complement() };
        if range.count == 1 << range.bits {
            return Some(self.truth(true));
        }
        let distance = self.with_constant(BinaryOp::Add, value, range.first.wrapping_neg());
        Some(self.compare_with(IntPredicate::Ult, distance, range.count as u64))
    }

    /// `x == y ? x : y` is `y`, for integers.
    fn choice_of_equals(&mut self, [condition, first, second]: [Value; 3]) -> Option<Value> {
        let Kind::ICmp(predicate) = self.kind(condition) else { return None };
        let compared = self.operands(condition);
        if !self.ty(first).is_int() || (compared != [first, second] && compared != [second, first])
        {
            return None;
        }
        match predicate {
            IntPredicate::Eq => Some(second),
            IntPredicate::Ne => Some(first),
            _ => None,
        }
    }

    pub(super) fn freeze(&mut self, freeze: Value) -> Option<Value> {
        let source = self.operand(freeze, 0);
        if is_undefined(self, source) {
            let ty = self.ty(freeze);
            return Some(self.editor.body.zero(ty));
        }
        if is_well_defined(self, source) { Some(source) } else { None }
    }

    pub(super) fn extraction(&mut self, extraction: Value) -> Option<Value> {
        let ty = self.ty(extraction);
        let indices: SmallVec<[u32; 4]> = self.indices(extraction).into();
        let mut path = &indices[..];
        let mut whole = self.operand(extraction, 0);
        for _ in 0..MAX_INSERTIONS {
            let Some((&index, rest)) = path.split_first() else { return Some(whole) };
            match self.kind(whole) {
                Kind::Undef | Kind::Poison => return Some(self.editor.undef(ty)),
                Kind::Zero => return Some(self.editor.body.zero(ty)),
                Kind::Aggregate => {
                    whole = self.operand(whole, index as usize);
                    path = rest;
                }
                Kind::InsertValue if let Some(rest) = path.strip_prefix(self.indices(whole)) => {
                    whole = self.operand(whole, 1);
                    path = rest;
                }
                Kind::InsertValue if !self.indices(whole).starts_with(path) => {
                    whole = self.operand(whole, 0);
                }
                Kind::Intrinsic(intrinsic, _) => {
                    return self.checked_result(whole, intrinsic, index);
                }
                _ => return None,
            }
        }
        None
    }

    /// The result or the flag of arithmetic with overflow, on constants.
    fn checked_result(&mut self, call: Value, intrinsic: Intrinsic, index: u32) -> Option<Value> {
        use Intrinsic::*;
        let [left, right] = *self.operands(call) else { return None };
        let ty = self.ty(left);
        let bits = small_width(ty)?;
        let is_signed = matches!(intrinsic, SAddWithOverflow | SSubWithOverflow | SMulWithOverflow);
        let widen =
            |number| if is_signed { signed(number, bits).into() } else { i128::from(number) };
        let left = widen(self.constant(left)?);
        let right = widen(self.constant(right)?);
        let exact = match intrinsic {
            SAddWithOverflow | UAddWithOverflow => left + right,
            SSubWithOverflow | USubWithOverflow => left - right,
            SMulWithOverflow | UMulWithOverflow => left.checked_mul(right)?,
            _ => return None,
        };
        let wrapped = exact as u64 & mask(bits);
        Some(if index == 0 {
            self.number(ty, wrapped)
        } else {
            self.truth(widen(wrapped) != exact)
        })
    }

    /// A pair that is put together from the two parts of another is that one.
    pub(super) fn insertion(&mut self, insertion: Value) -> Option<Value> {
        let earlier = self.operand(insertion, 0);
        let source = |step: Value, index: u32| {
            if self.kind(step) != Kind::InsertValue || self.indices(step) != [index] {
                return None;
            }
            let member = self.operand(step, 1);
            let is_same_part =
                self.kind(member) == Kind::ExtractValue && self.indices(member) == [index];
            if is_same_part { Some(self.operand(member, 0)) } else { None }
        };
        let ty = self.ty(insertion);
        let whole = source(insertion, 1).filter(|&whole| source(earlier, 0) == Some(whole))?;
        if self.ty(whole) == ty && self.types().member_count(ty) == 2 { Some(whole) } else { None }
    }

    pub(super) fn intrinsic(&mut self, call: Value, intrinsic: Intrinsic) -> Option<Value> {
        // Until then, inlining may still tell more.
        let is_last_chance = self.stage == Stage::Late;
        match intrinsic {
            Intrinsic::IsConstant => {
                let kind = self.kind(self.operand(call, 0));
                let is_number =
                    matches!(kind, Kind::Int(_) | Kind::Float(_) | Kind::Wide(_) | Kind::Zero);
                if is_number || is_last_chance { Some(self.truth(is_number)) } else { None }
            }
            Intrinsic::ObjectSize => {
                let wants_least = self.constant(self.operand(call, 1)) == Some(1);
                let unknown = if is_last_chance {
                    Some(if wants_least { 0 } else { u64::MAX })
                } else {
                    None
                };
                let size = self.bytes_after(self.operand(call, 0)).or(unknown)?;
                Some(self.number(self.ty(call), size))
            }
            Intrinsic::UMin | Intrinsic::UMax | Intrinsic::SMin | Intrinsic::SMax => {
                if self.operand(call, 0) == self.operand(call, 1) {
                    Some(self.operand(call, 0))
                } else {
                    None
                }
            }
            Intrinsic::Fshl | Intrinsic::Fshr => self.constant_funnel(call, intrinsic),
            _ => None,
        }
    }

    fn constant_funnel(&mut self, call: Value, intrinsic: Intrinsic) -> Option<Value> {
        let bits = small_width(self.ty(call))?;
        let number = |position| self.constant(self.operand(call, position));
        let pair = u128::from(number(0)?) << bits | u128::from(number(1)?);
        let amount = (number(2)? % u64::from(bits)) as u32;
        let down = if intrinsic == Intrinsic::Fshl { bits - amount } else { amount };
        Some(self.number(self.ty(call), (pair >> down) as u64))
    }

    /// How many bytes there are from a pointer to the end of its object.
    fn bytes_after(&self, pointer: Value) -> Option<u64> {
        let (base, offset) = split(self, pointer);
        // A declaration may leave out the length of an array.
        let is_defined =
            self.as_global(base).is_none_or(|it| !self.module.globals[it].is_declaration());
        let (size, _) =
            fixed_object(self, self.types(), base).or_else(|| global_object(self, base))?;
        Some(size.saturating_sub(u64::try_from(offset).ok()?)).filter(|_| is_defined)
    }
}
