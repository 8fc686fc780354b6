//! Trip counts: how often the latch of a loop runs if nothing else ends the loop, found from the
//! compare that closes it.
//!
//! ```text
//! i = 0; do { i += 4 } while i != n     =>     n / 4 trips, if i cannot step over n
//! ```
//!
//! A count is only found if it is below the size of the address space, so that it is a word other
//! than zero.

use seldag_dag::Signedness;
use seldag_ir::{BinaryOp, Block, CastOp, Flags, IntPredicate, Kind, Type, Value};

use super::induction::{LoopView, Recurrence, incoming};
use super::polynomial::Polynomial;
use crate::loops::edit::append;
use crate::predicates::{condition, inverse, mirrored};

/// How many blocks before a loop are searched for the test that keeps it from starting at its end.
const GUARD_DEPTH: usize = 10;

/// Why a loop has no known count, for a remark.
type Reason = &'static str;

/// The loop goes on while a value, which starts as `first` and grows by `step`, has not reached
/// `limit`.
pub(super) struct Trips {
    first: Polynomial,
    limit: Polynomial,
    /// Not zero.
    step: i64,
    /// The strict order that holds between the value and the limit while it goes on. Without one,
    /// they differ.
    order: Option<IntPredicate>,
    /// Whether the value may also equal the limit.
    is_inclusive: bool,
}

impl Trips {
    /// `is_bounded` says that the loop cannot run once for every word, for a reason other than its
    /// compare. A step that is no power of two needs `may_divide`.
    pub fn find(view: &mut LoopView, is_bounded: bool, may_divide: bool) -> Result<Self, Reason> {
        use IntPredicate::*;
        let (mut predicate, [mut value, mut limit]) = view
            .test(view.latch, view.header)
            .ok_or("its last branch does not test one compare of integers")?;
        if view.is_invariant(value) {
            std::mem::swap(&mut value, &mut limit);
            predicate = mirrored(predicate);
        }
        if ![view.nest.word, Type::PTR].contains(&view.body.ty(value)) {
            return Err("the value that it tests is not as wide as an address");
        }
        if !view.is_invariant(limit) {
            return Err("its limit changes, or is loaded, within it");
        }
        let recurrence =
            view.recurrence(value).ok_or("the value that it tests does not move in equal steps")?;
        let step = recurrence.step.as_constant().ok_or("its step is not a constant")?;
        if !step.unsigned_abs().is_power_of_two() && (step == 0 || !may_divide) {
            return Err("its step is not a power of two, so counting would take a division");
        }
        let order = match predicate {
            Ne => None,
            Slt | Sle if step > 0 => Some(Slt),
            Ult | Ule if step > 0 => Some(Ult),
            Sgt | Sge if step < 0 => Some(Sgt),
            Ugt | Uge if step < 0 => Some(Ugt),
            _ => return Err("the value that it tests does not move towards its limit"),
        };
        let is_inclusive = matches!(predicate, Sle | Ule | Sge | Uge);
        let trips = Self {
            first: recurrence.start,
            limit: view.polynomial(limit),
            step,
            order,
            is_inclusive,
        };
        if !trips.is_exact(view, value, is_bounded) {
            return Err("its counter may wrap, or step over its limit");
        }
        Ok(trips)
    }

    /// Whether the value cannot skip the limit or wrap past it, and the count is not that of all
    /// words.
    fn is_exact(&self, view: &mut LoopView, value: Value, is_bounded: bool) -> bool {
        let promises = view.promises(value, self.step);
        let is_unit = self.step.unsigned_abs() == 1;
        // With another exit, the trip that would wrap need never come.
        let is_finite = (is_bounded || !promises.is_empty()) && view.has_one_exit();
        let Some(order) = self.order else {
            // Such a value might meet its limit only after it has wrapped.
            if !self.step.unsigned_abs().is_power_of_two() {
                return !promises.is_empty() && view.has_one_exit();
            }
            return is_finite
                || if is_unit { self.is_guarded(view) } else { self.is_divisible(view) };
        };
        let is_signed = matches!(order, IntPredicate::Slt | IntPredicate::Sgt);
        if self.has_room_past_limit(view.bits(), is_signed) {
            return true;
        }
        let never_wraps = promises.contains(if is_signed {
            Flags::NO_SIGNED_WRAP
        } else {
            Flags::NO_UNSIGNED_WRAP
        });
        if is_unit && !self.is_inclusive {
            never_wraps || is_finite
        } else {
            never_wraps && view.has_one_exit()
        }
    }

    /// Whether the limit is a constant, and so far from the end of the value's range that the step
    /// which passes it cannot wrap.
    fn has_room_past_limit(&self, bits: u32, is_signed: bool) -> bool {
        let Some(limit) = self.limit.as_constant() else { return false };
        let words = 1i128 << bits;
        let least = if is_signed { -words / 2 } else { 0 };
        let above_least = (i128::from(limit) - least).rem_euclid(words);
        let margin = 2 * i128::from(self.step);
        (0..words).contains(&(above_least + margin))
    }

    /// How far the value goes, from a step before its first to the limit.
    fn distance(&self, view: &LoopView) -> Polynomial {
        self.limit
            .clone()
            .minus(&self.first)
            .plus(&self.step.into())
            .scaled(self.step.signum())
            .wrapped(view.bits())
    }

    /// Whether the distance is not zero, by its value or by a test on the way to the loop.
    fn is_guarded(&self, view: &mut LoopView) -> bool {
        let distance = self.distance(view);
        distance.as_constant().map_or_else(|| view.is_nonzero(&distance), |distance| distance != 0)
    }

    /// Whether the distance is certain to be a multiple of the step.
    fn is_divisible(&self, view: &LoopView) -> bool {
        let distance = self.distance(view);
        let zeros = self.step.trailing_zeros();
        let zeros_of = |&factor: &Value| match (view.body.kind(factor), view.body.operands(factor))
        {
            (Kind::Binary(BinaryOp::And), &[_, mask]) => {
                view.body.as_i64(mask).map_or(0, i64::trailing_zeros)
            }
            _ => 0,
        };
        let mut terms = distance.terms.iter();
        distance.constant.trailing_zeros() >= zeros
            && terms.all(|term| {
                term.coefficient.trailing_zeros() + term.factors.iter().map(zeros_of).sum::<u32>()
                    >= zeros
            })
    }

    /// The count, with what it takes computed in the preheader.
    pub fn count(&self, view: &mut LoopView) -> Polynomial {
        let size = self.step.abs();
        // What is left to go after the first trip, rounded up to whole steps.
        let remaining = match self.order {
            None => self.distance(view).minus(&size.into()),
            Some(order) => {
                let mut beyond = self.limit.clone();
                if self.is_inclusive {
                    beyond = beyond.plus(&self.step.signum().into());
                }
                let first = view.integer(&self.first);
                let limit = view.integer(&beyond);
                // If the value starts past its limit, the first trip is the only one.
                let goes_on = view.before_loop(Kind::ICmp(order), Type::I1, &[first, limit]);
                let last = view.before_loop(Kind::Select, view.nest.word, &[goes_on, limit, first]);
                Polynomial::from(last)
                    .minus(&self.first)
                    .scaled(self.step.signum())
                    .plus(&(size - 1).into())
            }
        };
        if size == 1 {
            return remaining.plus(&1.into());
        }
        // `remaining + size` is the distance, which overflows to zero if the loop crosses the whole
        // address space. Where a guard rules that out, dividing the distance saves adding one.
        let is_whole = self.order.is_none() && self.is_guarded(view);
        let dividend = view.integer(&if is_whole { self.distance(view) } else { remaining });
        let (operation, amount) = match size.count_ones() {
            1 => (BinaryOp::LShr, size.trailing_zeros().into()),
            _ => (BinaryOp::UDiv, size),
        };
        let amount = view.number(amount);
        let steps = Polynomial::from(view.binary(operation, dividend, amount));
        if is_whole { steps } else { steps.plus(&1.into()) }
    }

    /// Closes the loop on a new counter that runs down to zero.
    pub fn count_down(&self, view: &mut LoopView) {
        let count = self.count(view).wrapped(view.bits());
        let start = view.integer(&count);
        let zero = view.number(0);
        let (_, next) = view.add_variable(start, &(-1).into());
        view.close_on(next, zero);
    }

    /// Whether the loop ends when a counter just like `variable` meets its limit. The optimiser
    /// gives each loop that it unrolls such a counter of its own.
    pub fn has_twin(&self, variable: &Recurrence) -> bool {
        self.order.is_none()
            && variable.step.as_constant() == Some(self.step)
            && variable.start.clone().plus(&variable.step) == self.first
    }

    /// Closes the loop on that `phi`, so that the other counter is not needed.
    pub fn end_with_twin(&self, view: &mut LoopView, phi: Value) {
        let next = incoming(view.body, phi, view.latch);
        let compare = view.body.operand(view.body.terminator(view.latch), 0);
        if !view.body.operands(compare).contains(&next) {
            let limit = view.integer(&self.limit);
            view.close_on(next, limit);
        }
    }

    /// Closes the loop on a pointer or an index that some access of every trip goes through. `next`
    /// is its value after a trip.
    pub fn end_at(&self, view: &mut LoopView, next: Value, start: &Polynomial, step: i64) {
        let length = if self.order.is_none() && step % self.step == 0 {
            self.distance(view).scaled(step / self.step.abs())
        } else {
            self.count(view).scaled(step)
        };
        let mut end = view.integer(&start.clone().plus(&length).wrapped(view.bits()));
        if view.body.ty(next).is_pointer() {
            end = view.before_loop(Kind::Cast(CastOp::IntToPtr), Type::PTR, &[end]);
        }
        view.close_on(next, end);
    }
}

impl LoopView<'_, '_> {
    /// The compare that holds when `from` branches to `to`.
    fn test(&self, from: Block, to: Block) -> Option<(IntPredicate, [Value; 2])> {
        let branch = self.body.terminator(from);
        if self.body.kind(branch) != Kind::Branch {
            return None;
        }
        let &[taken, otherwise] = self.body.targets(branch) else { return None };
        let compare = self.body.operand(branch, 0);
        let Kind::ICmp(predicate) = self.body.kind(compare) else { return None };
        let other = if taken == to { otherwise } else { taken };
        if ![taken, otherwise].contains(&to) || other == to || self.contains(other) {
            return None;
        }
        let predicate = if taken == to { predicate } else { inverse(predicate) };
        Some((predicate, [0, 1].map(|at| self.body.operand(compare, at))))
    }

    /// The ways in which `value` cannot wrap, if it is the next value of an induction variable.
    fn promises(&self, value: Value, step: i64) -> Flags {
        let is_advanced = |&(phi, _): &(Value, _)| {
            self.body.operands(value).first() == Some(&phi)
                && incoming(self.body, phi, self.latch) == value
        };
        let flags = self.body.flags(value);
        match self.body.kind(value) {
            _ if !self.variables.iter().any(is_advanced) => Flags::empty(),
            Kind::GetElementPtr(_) if flags.contains(Flags::NO_SIGNED_WRAP) => {
                Flags::NO_UNSIGNED_WRAP
            }
            Kind::Binary(BinaryOp::Add) if step > 0 => {
                flags & (Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP)
            }
            Kind::Binary(BinaryOp::Add) => flags & Flags::NO_SIGNED_WRAP,
            _ => Flags::empty(),
        }
    }

    /// Whether a branch on the only way to the loop has shown that the invariant `number` is not
    /// zero.
    fn is_nonzero(&mut self, number: &Polynomial) -> bool {
        let cfg = self.nest.cfg;
        let dominators = self.nest.dominators;
        let ancestors = std::iter::successors(Some(self.header), |&block| dominators.parent(block));
        for block in ancestors.take(GUARD_DEPTH) {
            let mut sources =
                cfg.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from));
            // A test holds in `block` only if its edge is the one way in, back edges aside.
            let Some(&from) = sources.next() else { continue };
            if sources.next().is_some() {
                continue;
            }
            let to = if block == self.header { self.preheader } else { block };
            if let Some((predicate, operands)) = self.test(from, to)
                && self.excludes_zero(number, predicate, operands)
            {
                return true;
            }
        }
        false
    }

    /// Whether the compare would fail if `number` were zero.
    fn excludes_zero(
        &mut self,
        number: &Polynomial,
        predicate: IntPredicate,
        [left, right]: [Value; 2],
    ) -> bool {
        if ![self.nest.word, Type::PTR].contains(&self.body.ty(left)) {
            return false;
        }
        // If `left - right` is `number + gap` or `gap - number`, a zero makes `left` equal to
        // `right + gap`.
        let bits = self.bits();
        let difference = self.polynomial(left).minus(&self.polynomial(right));
        let gap_with = |sign| {
            difference.clone().minus(&number.clone().scaled(sign)).wrapped(bits).as_constant()
        };
        let Some(gap) = gap_with(1).or_else(|| gap_with(-1)) else { return false };
        let bound = match self.body.as_i64(right) {
            Some(bound) => bound,
            // Equal operands compare alike whatever they are.
            None if gap == 0 => 0,
            None => return false,
        };
        let value = seldag_dag::sign_extend(bound.wrapping_add(gap) as u64, bits);
        let condition = condition(predicate);
        let order = match condition.signedness() {
            Some(Signedness::Unsigned) => (value as u64).cmp(&(bound as u64)),
            _ => value.cmp(&bound),
        };
        !condition.accepts(order)
    }

    /// Makes the latch go on until `value` equals `end`.
    fn close_on(&mut self, value: Value, end: Value) {
        let branch = self.body.terminator(self.latch);
        let predicate = if self.body.targets(branch)[0] == self.header {
            IntPredicate::Ne
        } else {
            IntPredicate::Eq
        };
        self.body.operands_mut(branch)[0] =
            append(self.body, self.latch, Kind::ICmp(predicate), Type::I1, &[value, end]);
    }
}
