//! Joins two instructions into one of Zcmp: the moves of `a0` and `a1` to or from saved registers,
//! and a zero result with the pop that returns it.
//!
//! ```text
//! mv s1, a0                    cm.mvsa01 s1, s0
//! mv s0, a1
//! ...                    =>    ...
//! li a0, 0
//! cm.popret {ra, s0-s1}, 16    cm.popretz {ra, s0-s1}, 16
//! ```
//!
//! One pass, which looks a few instructions away for a partner.

use seldag_base::AliasTables;
use seldag_machine::{
    Function, Instruction, InstructionData, MachineTarget, Operand, PhysicalRegister, Properties,
    Units,
};

use crate::isa::registers::{FIRST_ARGUMENT, units, x};
use crate::isa::table::op::*;

const A0: PhysicalRegister = x(FIRST_ARGUMENT);
const A1: PhysicalRegister = x(FIRST_ARGUMENT + 1);
/// `s0` to `s7`, which the paired moves can name.
const NAMEABLE: Units = Units::range(8, 2).union(Units::range(18, 6));
/// How many instructions away a partner is sought.
const REACH: usize = 12;

/// A move between `a0` or `a1` and a saved register.
#[derive(Clone, Copy)]
struct Move {
    argument: PhysicalRegister,
    saved: PhysicalRegister,
    is_to_saved: bool,
}

pub fn pair_moves(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    for block in function.layout.clone() {
        let mut next = function.first(block);
        while let Some(instruction) = next {
            if function[instruction].opcode == CM_POPRET {
                absorb_zero(function, instruction);
            }
            next = match pair_with_later(function, instruction) {
                Some(resume) => Some(resume),
                None => function.next(instruction),
            };
        }
    }
}

fn as_move(data: &InstructionData) -> Option<Move> {
    let (ADDI, &[to, from, Operand::Immediate(0)]) = (data.opcode, &data.operands[..]) else {
        return None;
    };
    let to = to.physical_register()?;
    let from = from.physical_register()?;
    let is_to_saved = NAMEABLE.intersects(units(to));
    let (argument, saved) = if is_to_saved { (from, to) } else { (to, from) };
    let is_suitable = (argument == A0 || argument == A1) && NAMEABLE.intersects(units(saved));
    is_suitable.then_some(Move { argument, saved, is_to_saved })
}

/// Whether a move may change places with `other`.
fn may_pass(function: &Function, moving: Instruction, other: Instruction) -> bool {
    let written = function.units_written(moving);
    !function.has(other, Properties::SIDE_EFFECTS | Properties::CALL | Properties::BRANCH)
        && !function.units_written(other).intersects(written | function.units_read(moving))
        && !function.units_read(other).intersects(written)
}

/// Joins `first` with a later move, if it can. Gives the instruction that is then in its place.
fn pair_with_later(function: &mut Function, first: Instruction) -> Option<Instruction> {
    let one = as_move(&function[first])?;
    let later = || std::iter::successors(function.next(first), |&at| function.next(at));
    let (second, other) = later().take(REACH).find_map(|at| {
        let other = as_move(&function[at])?;
        (other.is_to_saved == one.is_to_saved && other.argument != one.argument)
            .then_some((at, other))
    })?;
    if one.is_to_saved && one.saved == other.saved {
        return None;
    }
    let between = || later().take_while(|&at| at != second);
    let (kept, dropped) = if between().all(|at| may_pass(function, second, at)) {
        (first, second)
    } else if between().all(|at| may_pass(function, first, at)) {
        (second, first)
    } else {
        return None;
    };

    let saved =
        if one.argument == A0 { [one.saved, other.saved] } else { [other.saved, one.saved] };
    let saved = saved.map(Operand::from);
    let arguments = [A0, A1].map(Operand::from);
    let pair = if one.is_to_saved {
        InstructionData::new(CM_MVSA01, &saved, &arguments)
    } else {
        InstructionData::new(CM_MVA01S, &arguments, &saved)
    };
    let resume = if kept == first { Some(first) } else { function.next(first) };
    function[kept] = InstructionData { origin: function[kept].origin, ..pair };
    function.remove(dropped);
    resume
}

/// Has the pop `exit` set `a0` to zero, if an instruction before it does that.
fn absorb_zero(function: &mut Function, exit: Instruction) {
    let earlier = || std::iter::successors(function.previous(exit), |&at| function.previous(at));
    let is_zero = |&at: &Instruction| {
        function[at].opcode == LI
            && function[at].definitions()[0].physical_register() == Some(A0)
            && function[at].uses() == [Operand::Immediate(0)]
    };
    let Some(zero) = earlier().take(REACH).find(is_zero) else { return };
    if earlier().take_while(|&at| at != zero).all(|at| may_pass(function, zero, at)) {
        function.remove(zero);
        function[exit].opcode = CM_POPRETZ;
        function[exit].operands.retain(|operand| operand.physical_register() != Some(A0));
    }
}
