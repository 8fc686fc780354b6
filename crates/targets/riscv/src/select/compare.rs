//! Compares, as branches and as values, and selects.
//!
//! There is no conditional move, so a select is a branch over a move. It stays one instruction
//! until it is emitted, which keeps blocks whole for the passes in between.

use seldag_dag::Condition::{self, *};
use seldag_dag::{Opcode, Selected, Signedness, Value, low_mask, rules};
use seldag_machine::{self as machine, Operand};

use super::patterns::{Patterns, ZERO};
use crate::isa::constants;
use crate::isa::field::is_short;
use crate::isa::table::op::*;
use crate::isa::table::opposite;

/// The branch that is taken if `condition` holds, and the two registers that it compares.
pub(super) fn branch(s: &Patterns, condition: Value) -> (machine::Opcode, [Operand; 2]) {
    let (condition, left, right) = match s.opcode(condition) {
        Opcode::SetCC(relation) => {
            (relation, s.operand(condition, 0), Some(s.operand(condition, 1)))
        }
        Opcode::Xor
            if is_flag(s, s.operand(condition, 0))
                && s.constant_of(s.operand(condition, 1)) == Some(1) =>
        {
            (Eq, s.operand(condition, 0), None)
        }
        _ => (Ne, condition, None),
    };
    if matches!(condition, Eq | Ne) && right.is_none_or(|right| s.constant_of(right) == Some(0)) {
        let (opcode, tested) = is_set(s, left);
        return (
            if condition == Ne { opcode } else { opposite(opcode).expect("it is a branch") },
            [tested, ZERO],
        );
    }
    let (condition, right) = match right {
        Some(right) => cheapest_bound(s, condition, right),
        None => (condition, ZERO),
    };
    let left = s.extended(left);
    match condition {
        Eq => (BEQ, [left, right]),
        Ne => (BNE, [left, right]),
        SLt => (BLT, [left, right]),
        SGe => (BGE, [left, right]),
        ULt => (BLTU, [left, right]),
        UGe => (BGEU, [left, right]),
        SGt => (BLT, [right, left]),
        SLe => (BGE, [right, left]),
        UGt => (BLTU, [right, left]),
        ULe => (BGEU, [right, left]),
    }
}

/// The register to compare with, and the condition for that. `x < 4097` is `x <= 4096`, whose
/// constant takes one instruction less.
fn cheapest_bound(s: &Patterns, condition: Condition, bound: Value) -> (Condition, Operand) {
    let cost =
        |number| (constants::shortest(number, s.subtarget).len(), !(-32..32).contains(&number));
    if let Some(number) = s.constant_of(bound)
        && let Some((other, neighbour)) = condition.with_neighbour(number, s.bits(bound))
        && cost(neighbour) < cost(number)
    {
        return (other, s.number(neighbour));
    }
    (condition, s.extended(bound))
}

fn is_flag(s: &Patterns, value: Value) -> bool {
    matches!(s.opcode(value), Opcode::SetCC(_) | Opcode::FSetCC(_))
}

/// The branch that is taken if `value` is not zero, and the register to compare with zero for it.
fn is_set(s: &Patterns, value: Value) -> (machine::Opcode, Operand) {
    let mut mask = None;
    if s.opcode(value) == Opcode::And && s.has_one_use(value) {
        mask = s.constant_of(s.operand(value, 1));
    }
    // A mask that no immediate holds may give way to a shift that drops the other bits.
    let Some(mask) = mask.filter(|&mask| !is_short(mask)) else {
        return (BNE, s.extended(value));
    };
    let mask = mask as u64 & low_mask(s.bits(value));
    let shifted =
        |opcode, amount: u32| s.with_number(opcode, s.register(s.operand(value, 0)), amount.into());
    let above = s.subtarget.word().bits() - 1 - mask.ilog2();
    let below = mask.trailing_zeros();
    if mask.is_power_of_two() {
        (BLT, shifted(SLLI, above))
    } else if mask == low_mask(mask.count_ones()) {
        (BNE, shifted(SLLI, above))
    } else if mask | low_mask(below) == low_mask(s.subtarget.word().bits()) {
        (BNE, shifted(SRLI, below))
    } else {
        (BNE, s.extended(value))
    }
}

/// One or zero.
pub(super) fn flag(s: &Patterns, condition: Condition, left: Value, right: Value) -> Operand {
    let sign = condition.signedness().unwrap_or(Signedness::Unsigned);
    let less = |left, right| s.apply(sign.pick(SLT, SLTU), &[s.extended(left), s.extended(right)]);
    let below = |bound| s.with_number(sign.pick(SLTI, SLTIU), s.extended(left), bound);
    let not = |flag| s.with_number(XORI, flag, 1);
    // The immediate may be negated, or raised by one.
    let number = s
        .constant_of(right)
        .filter(|&number| is_short(number) && number != 2047 && number != -2048);
    match (condition, number) {
        (Eq, _) => s.with_number(SLTIU, difference(s, left, right, number), 1),
        (Ne, _) => s.apply(SLTU, &[ZERO, difference(s, left, right, number)]),
        (SLt | ULt, Some(number)) => below(number),
        (SGe | UGe, Some(number)) => not(below(number)),
        (SLe | ULe, Some(number)) if condition == SLe || number != -1 => below(number + 1),
        (SLt | ULt, _) => less(left, right),
        (SGt | UGt, _) => less(right, left),
        (SGe | UGe, _) => not(less(left, right)),
        (SLe | ULe, _) => not(less(right, left)),
    }
}

/// A register that is zero just if the two are equal. `number` is the right one, if that is small.
pub(super) fn difference(s: &Patterns, left: Value, right: Value, number: Option<i64>) -> Operand {
    let [add, subtract] = if s.is_narrow(left) { [ADDIW, SUBW] } else { [ADDI, XOR] };
    match number {
        Some(0) => s.extended(left),
        Some(number) => s.with_number(add, s.register(left), -number),
        None => s.apply(subtract, &[s.register(left), s.register(right)]),
    }
}

fn choose(s: &Patterns, condition: Value, if_true: Value, if_false: Value) -> Operand {
    // The result overwrites one of the two values. Best is one that needs a register anyway, then a
    // phi, which the result may replace in the next trip, then one with no other use.
    let rank = |value| {
        (
            s.constant_of(value).is_none(),
            matches!(s.opcode(s.definition(value)), Opcode::Phi(_)),
            s.has_one_use(value),
        )
    };
    let (taken, [left, right]) = branch(s, condition);
    let (old, new, keeps) = if rank(if_true) > rank(if_false) {
        (if_true, if_false, taken)
    } else {
        (if_false, if_true, opposite(taken).expect("it is a branch"))
    };
    let old = s.register(old);
    let row = Operand::Immediate(keeps.row().unwrap_or_default() as i64);
    let number = s.constant_of(new).filter(|&number| i32::try_from(number).is_ok());
    let opcode = if s.ty(new).is_float() { MOVE_FLOAT_UNLESS } else { MOVE_UNLESS };
    s.apply(
        opcode,
        &[old, number.map_or_else(|| s.register(new), Operand::Immediate), row, left, right],
    )
}

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    rules! { s, node;
        compare: SetCC[condition](x, y) => flag(s, condition, x, y);
        select:  Select(condition, x, y) => choose(s, condition, x, y);
    }
}
