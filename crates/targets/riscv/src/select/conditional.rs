//! Selects without a branch, from Zicond's conditional zeros.
//!
//! ```text
//! select c, x, y     =>     or (czero.eqz x, c), (czero.nez y, c)
//! ```

use seldag_dag::Condition::{Eq, Ne, SGe, SLe, UGe, ULe};
use seldag_dag::{Opcode, Selected, Value, rules};
use seldag_machine::{Goal, Operand};

use super::compare::{difference, flag};
use super::patterns::Patterns;
use crate::isa::field::is_short;
use crate::isa::table::op::*;

/// A condition, as a register to compare with zero.
#[derive(Clone, Copy)]
struct Test {
    register: Operand,
    holds_if_zero: bool,
}

impl Test {
    fn of(s: &Patterns, condition: Value) -> Self {
        let Opcode::SetCC(relation) = s.opcode(condition) else {
            return Self { register: s.extended(condition), holds_if_zero: false };
        };
        let [left, right] = s.operands(condition);
        let number = s.constant_of(right).filter(|&number| is_short(number.wrapping_neg()));
        let (register, holds_if_zero) = match relation {
            Eq | Ne => (difference(s, left, right, number), relation == Eq),
            SGe | UGe | SLe | ULe => (flag(s, relation.inverse(), left, right), true),
            _ => (flag(s, relation, left, right), false),
        };
        Self { register, holds_if_zero }
    }

    /// `value` if the condition has this `outcome`, and otherwise zero.
    fn keep(self, s: &Patterns, outcome: bool, value: Operand) -> Operand {
        let opcode = if outcome == self.holds_if_zero { CZERO_NEZ } else { CZERO_EQZ };
        s.apply(opcode, &[value, self.register])
    }
}

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    if s.ty(node).is_float() {
        return None;
    }
    let keep = |condition, outcome, value| Test::of(s, condition).keep(s, outcome, value);
    let kept = |condition, outcome, value| keep(condition, outcome, s.register(value));
    let either = |condition, if_true, if_false| {
        let test = Test::of(s, condition);
        let if_true = test.keep(s, true, s.register(if_true));
        s.apply(OR, &[if_true, test.keep(s, false, s.register(if_false))])
    };
    let is_fast = s.goal() != Goal::Size;
    let both_short = |number: i64| is_short(number) && is_short(-number);
    let gap = |from: i64, to: i64| s.number(to.wrapping_sub(from));
    // On RV64 these keep an `i32` extended.
    let [add, subtract] = if s.is_narrow(node) { [ADDW, SUBW] } else { [ADD, SUB] };
    rules! { s, node;
        or_zero:        Select(c, x, 0) => kept(c, true, x);
        zero_or:        Select(c, 0, x) => kept(c, false, x);
        // A branch over a move is shorter than all of the rest.
        two_numbers:    Select(c, #a, #k) if is_fast && is_short(k)
            => ADDI(keep(c, true, gap(k, a)), k);
        or_number:      Select(c, x, #k) if is_fast && both_short(k)
            => ADDI(keep(c, true, ADDI(x, -k)), k);
        number_or:      Select(c, #k, x) if is_fast && both_short(k)
            => ADDI(keep(c, false, ADDI(x, -k)), k);
        add_if:         Select(c, Add(x, y), x) if is_fast
            => s.apply(add, &[s.register(x), kept(c, true, y)]);
        add_unless:     Select(c, x, Add(x, y)) if is_fast
            => s.apply(add, &[s.register(x), kept(c, false, y)]);
        subtract_if:    Select(c, Sub(x, y), x) if is_fast
            => s.apply(subtract, &[s.register(x), kept(c, true, y)]);
        subtract_unless: Select(c, x, Sub(x, y)) if is_fast
            => s.apply(subtract, &[s.register(x), kept(c, false, y)]);
        combine_if:     Select(c, Or|Xor(x, y), x) if is_fast => OR|XOR(x, kept(c, true, y));
        combine_unless: Select(c, x, Or|Xor(x, y)) if is_fast => OR|XOR(x, kept(c, false, y));
        either:         Select(c, x, y) if is_fast => either(c, x, y);
    }
}
