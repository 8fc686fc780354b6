//! What one comparison says about another. Each question takes constant time.

use seldag_ir::IntPredicate::{self, *};
use seldag_ir::{Body, Kind, Value};

use super::fold::{constant, is_signed, mask, sign_bit, small_width};

/// The predicate that holds when this one does not.
pub(crate) fn inverse(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        Eq => Ne,
        Ne => Eq,
        Ugt => Ule,
        Uge => Ult,
        Ult => Uge,
        Ule => Ugt,
        Sgt => Sle,
        Sge => Slt,
        Slt => Sge,
        Sle => Sgt,
    }
}

/// The predicate for swapped operands.
pub(crate) fn mirrored(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        Eq | Ne => predicate,
        Ugt => Ult,
        Uge => Ule,
        Ult => Ugt,
        Ule => Uge,
        Sgt => Slt,
        Sge => Sle,
        Slt => Sgt,
        Sle => Sge,
    }
}

pub(crate) fn unsigned(predicate: IntPredicate) -> IntPredicate {
    match predicate {
        Sgt => Ugt,
        Sge => Uge,
        Slt => Ult,
        Sle => Ule,
        _ => predicate,
    }
}

/// Numbers in a row, which may wrap round from the greatest to zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) first: u64,
    pub(crate) count: u128,
    pub(crate) bits: u32,
}

impl Range {
    /// The numbers that stand in `predicate` to `limit`.
    pub(crate) fn satisfying(predicate: IntPredicate, limit: u64, bits: u32) -> Self {
        let least = if is_signed(predicate) { sign_bit(bits) } else { 0 };
        let below = u128::from(limit.wrapping_sub(least) & mask(bits));
        match predicate {
            Eq => Self { first: limit, count: 1, bits },
            Ult | Slt => Self { first: least, count: below, bits },
            Ule | Sle => Self { first: least, count: below + 1, bits },
            _ => Self::satisfying(inverse(predicate), limit, bits).complement(),
        }
    }

    pub(crate) fn complement(self) -> Self {
        let first = self.first.wrapping_add(self.count as u64) & mask(self.bits);
        Self { first, count: (1 << self.bits) - self.count, ..self }
    }

    /// Each number, less `amount`.
    pub(crate) fn lowered(self, amount: u64) -> Self {
        Self { first: self.first.wrapping_sub(amount) & mask(self.bits), ..self }
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        let start = u128::from(other.lowered(self.first).first);
        other.count == 0 || self.count == 1 << self.bits || start + other.count <= self.count
    }

    /// Whether all of these numbers are in `test`, or none of them is.
    pub(crate) fn decides(self, test: Self) -> Option<bool> {
        if test.contains(self) {
            Some(true)
        } else {
            if test.complement().contains(self) { Some(false) } else { None }
        }
    }

    /// The numbers in both, unless they lie in two rows.
    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        if self.contains(other) {
            return Some(other);
        }
        if other.contains(self) {
            return Some(self);
        }
        let start = u128::from(other.lowered(self.first).first);
        let wrapped = (start + other.count).saturating_sub(1 << self.bits);
        match (start < self.count, wrapped) {
            (true, 0) => Some(Self { count: self.count - start, ..other }),
            (false, _) => Some(Self { count: wrapped, ..self }),
            (true, _) => None,
        }
    }
}

/// That `left` stands in `predicate` to `right`.
#[derive(Clone, Copy)]
pub(crate) struct Relation {
    pub(crate) predicate: IntPredicate,
    pub(crate) left: Value,
    pub(crate) right: Value,
}

impl Relation {
    /// What it means that `condition` is `truth`, if that is a compare.
    pub(crate) fn of(body: &Body, condition: Value, truth: bool) -> Option<Self> {
        let Kind::ICmp(predicate) = body.kind(condition) else { return None };
        let predicate = if truth { predicate } else { inverse(predicate) };
        Some(Self {
            predicate,
            left: body.operand(condition, 0),
            right: body.operand(condition, 1),
        })
    }

    pub(crate) fn mirrored(self) -> Self {
        Self { predicate: mirrored(self.predicate), left: self.right, right: self.left }
    }

    /// What `left` can be, if `right` is a constant.
    pub(crate) fn range(self, body: &Body) -> Option<Range> {
        let bits = small_width(body.ty(self.left))?;
        Some(Range::satisfying(self.predicate, constant(body, self.right)?, bits))
    }

    /// Whether `test` holds, given that this does.
    pub(crate) fn decides(self, body: &Body, test: Self) -> Option<bool> {
        let known = if self.left == test.left { self } else { self.mirrored() };
        if known.left != test.left {
            return None;
        }
        if known.right == test.right {
            if implies(known.predicate, test.predicate) {
                return Some(true);
            }
            if implies(known.predicate, inverse(test.predicate)) {
                return Some(false);
            }
        }
        let tested = test.range(body)?;
        // Whatever the other operand is, a strict order rules out one end of the range.
        let widest = match known.predicate {
            Ult => mask(tested.bits),
            Ugt => 0,
            Slt => sign_bit(tested.bits) - 1,
            Sgt => sign_bit(tested.bits),
            _ => return known.range(body)?.decides(tested),
        };
        let limit = constant(body, known.right).unwrap_or(widest);
        Range::satisfying(known.predicate, limit, tested.bits).decides(tested)
    }
}

fn implies(known: IntPredicate, test: IntPredicate) -> bool {
    known == test
        || matches!(
            (known, test),
            (Eq, Uge | Ule | Sge | Sle)
                | (Ugt, Uge | Ne)
                | (Ult, Ule | Ne)
                | (Sgt, Sge | Ne)
                | (Slt, Sle | Ne)
        )
}

#[test]
fn ranges_agree_with_counting() {
    const BITS: u32 = 3;
    let members = |range: Range| {
        (0..range.count as u64).fold(0u8, |set, step| set | 1 << ((range.first + step) % 8))
    };
    let mut ranges = Vec::new();
    for limit in 0..8 {
        for predicate in [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle] {
            let range = Range::satisfying(predicate, limit, BITS);
            for number in 0..8 {
                let holds = super::fold::compare(predicate, BITS, number, limit);
                assert_eq!(members(range) >> number & 1 == 1, holds);
            }
            ranges.extend((0..8).map(|amount| range.lowered(amount)));
        }
    }
    for &first in &ranges {
        for &second in &ranges {
            let both = members(first) & members(second);
            assert_eq!(first.contains(second), both == members(second));
            assert!(first.intersection(second).is_none_or(|range| members(range) == both));
        }
    }
}
