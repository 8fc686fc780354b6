//! Turns a branch on equality with a constant into one on a difference with zero, which has a
//! compressed form.
//!
//! ```text
//! li   a1, 69              addi   a1, a0, -69
//! beq  a0, a1, to    =>    c.beqz a1, to
//! ```
//!
//! The branch then waits one cycle longer for `a0`, so loops of fast code are left alone. Linear.

use seldag_base::AliasTables;
use seldag_machine::{
    Function, Goal, Instruction, InstructionData, Liveness, MachineTarget, Operand, Units,
};

use crate::isa::field::is_short;
use crate::isa::registers::units;
use crate::isa::table::op::*;

/// The immediates of `c.li` and `c.addi`.
const TINY: std::ops::Range<i64> = -32..32;

/// `li constant, number`, and then a branch that compares `constant` with `tested`.
struct Test {
    load: Instruction,
    branch: Instruction,
    constant: Operand,
    number: i64,
    tested: Operand,
}

pub fn compare_with_zero(function: &mut Function, target: &dyn MachineTarget, _: &AliasTables) {
    let compact = target.compact_registers();
    let cfg = function.cfg();
    // No change makes a register live where a block starts, so this stays valid.
    let mut liveness = None;
    for block in function.layout.clone() {
        let Some(test) = function.terminators(block).last().and_then(|at| as_test(function, at))
        else {
            continue;
        };
        if function.goal == Goal::Speed && cfg.loops().innermost(block).is_some() {
            continue;
        }
        let live =
            liveness.get_or_insert_with(|| Liveness::new(function)).live_out(function, block);
        rewrite(function, &test, compact & !live, live);
    }
}

fn as_test(function: &Function, branch: Instruction) -> Option<Test> {
    let data = &function[branch];
    let (BEQ | BNE, &[left, right, _]) = (data.opcode, data.uses()) else { return None };
    let load = function.previous(branch)?;
    let (LI, &[constant, Operand::Immediate(number)]) =
        (function[load].opcode, &function[load].operands[..])
    else {
        return None;
    };
    let tested = if constant == right { left } else { right };
    let is_suitable = (constant == left) != (constant == right)
        && tested.register().is_some()
        && is_short(number.wrapping_neg());
    is_suitable.then_some(Test { load, branch, constant, number, tested })
}

/// `free` are the compact registers that are dead after the branch.
fn rewrite(function: &mut Function, test: &Test, free: Units, live: Units) {
    let is_among = |operand: Operand, set: Units| {
        operand.physical_register().is_some_and(|register| set.intersects(units(register)))
    };
    if is_among(test.constant, live) {
        return;
    }
    // The addition must be no longer than the load, since the branch may turn out to be too far.
    let difference = if is_among(test.tested, free) && TINY.contains(&-test.number) {
        test.tested
    } else if is_among(test.constant, free) && !TINY.contains(&test.number) {
        test.constant
    } else {
        return;
    };
    let subtraction =
        InstructionData::new(ADDI, &[difference], &[test.tested, Operand::Immediate(-test.number)]);
    function[test.load] = InstructionData { origin: function[test.branch].origin, ..subtraction };
    function[test.branch].operands[..2].copy_from_slice(&[difference, Operand::Immediate(0)]);
}
