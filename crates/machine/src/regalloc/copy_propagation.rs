//! Loosens the copies that allocation leaves. Linear.
//!
//! A reader of a copy reads its source instead, while that is intact, and so need not wait for it.
//! A copy that nothing then reads goes. Near the entry, a copy into a callee-saved register sinks
//! into the one successor that needs it, so that the other ways through the function need no frame.

use seldag_base::Cfg;
use smallvec::SmallVec;

use super::program::is_transfer;
use crate::analysis::liveness::Liveness;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Goal, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{Constraint, Operand};
use crate::ir::registers::{PhysicalRegister, Units};

/// How many copies are remembered at once, and through how many blocks one sinks.
const MOST_COPIES: usize = 8;
const MOST_SINKING: usize = 4;

pub fn propagate_copies(function: &mut Function, reserved: Units) {
    let (cfg, liveness) = (function.cfg(), Liveness::before_frame(function));
    let mut sinking = SmallVec::<[(Block, usize); 4]>::from_slice(&[(function.entry(), 0)]);
    for &block in cfg.reverse_postorder() {
        if !forward(function, block, reserved) {
            continue;
        }
        remove_unread(function, &liveness, block, reserved);
        let depth = sinking.iter().find(|entry| entry.0 == block).map(|entry| entry.1);
        if let Some(depth) =
            depth.filter(|&depth| depth < MOST_SINKING && function.goal == Goal::Speed)
        {
            sinking.extend(sink(function, &cfg, &liveness, block).map(|to| (to, depth + 1)));
        }
    }
}

fn is_move(function: &Function, instruction: Instruction, reserved: Units) -> bool {
    let data = &function[instruction];
    match data.opcode {
        Opcode::PAIR => !function.units_of(&data.operands).intersects(reserved),
        opcode => opcode == Opcode::COPY && is_transfer(function, instruction, reserved),
    }
}

/// Tells whether the block has any copies.
fn forward(function: &mut Function, block: Block, reserved: Units) -> bool {
    let registers = &function.tables.registers;
    let mut copies: SmallVec<[[PhysicalRegister; 2]; MOST_COPIES + 2]> = SmallVec::new();
    let (mut next, mut has_copies) = (function.first(block), false);
    while let Some(instruction) = next {
        next = function.next(instruction);
        if !copies.is_empty() {
            let is_early = |result: &Operand| matches!(result, Operand::Register(at) if at.constraint == Constraint::EarlyClobber);
            let has_fixed_operands = function.has(
                instruction,
                Properties::CALL
                    | Properties::RETURN
                    | Properties::SIDE_EFFECTS
                    | Properties::RESTRICTED_USES,
            );
            if !has_fixed_operands && !function[instruction].definitions().iter().any(is_early) {
                for operand in function[instruction]
                    .uses_mut()
                    .iter_mut()
                    .filter(|operand| operand.tied_to().is_none())
                {
                    if let Some(copy) =
                        copies.iter().find(|copy| operand.physical_register() == Some(copy[0]))
                    {
                        *operand = copy[1].into();
                    }
                }
            }
            let written = function.units_written(instruction);
            copies.retain(|copy| {
                !copy.iter().any(|&register| registers[register].units.intersects(written))
            });
        }
        if is_move(function, instruction, reserved) {
            has_copies = true;
            let data = &function[instruction];
            let Some(to) = data.operands[0].physical_register() else { continue };
            let whole = [to; 2];
            let parts = registers[to]
                .halves
                .as_ref()
                .filter(|_| data.opcode == Opcode::PAIR)
                .unwrap_or(&whole);
            let sources = data.uses().iter().filter_map(Operand::physical_register);
            let is_intact = |copy: &[PhysicalRegister; 2]| {
                !registers[copy[1]].units.intersects(registers[to].units)
            };
            copies.extend(
                parts.iter().zip(sources).map(|(&part, from)| [part, from]).filter(is_intact),
            );
            copies.drain(..copies.len().saturating_sub(MOST_COPIES));
        }
    }
    has_copies
}

fn remove_unread(function: &mut Function, liveness: &Liveness, block: Block, reserved: Units) {
    let (mut live, mut previous) = (liveness.live_out(function, block), function.last(block));
    while let Some(instruction) = previous {
        previous = function.previous(instruction);
        let data = &function[instruction];
        let is_useless = || {
            !function.units_of(data.definitions()).intersects(live)
                || data.uses() == data.definitions()
        };
        if is_move(function, instruction, reserved) && is_useless() {
            function.remove(instruction);
        } else {
            live = liveness.before(function, instruction, live);
        }
    }
}

/// Returns the successor that got the copies. Its liveness is then out of date, and that of later
/// blocks is not.
fn sink(
    function: &mut Function,
    cfg: &Cfg<Block>,
    liveness: &Liveness,
    block: Block,
) -> Option<Block> {
    let registers = &function.tables.registers;
    let &[first, second] = cfg.successors(block) else { return None };
    let (mut read, mut written, mut destination) = (Units::NONE, Units::NONE, None);
    let mut copies = SmallVec::<[Instruction; 8]>::new();
    for instruction in function.instructions_backwards(block) {
        let (reads, writes) =
            (function.units_read(instruction), function.units_written(instruction));
        if function.has(instruction, Properties::CALL) {
            return None;
        } else if !writes.intersects(registers.callee_saved) {
            (read, written) = (read | reads, written | writes);
            continue;
        }
        let to = match [first, second].map(|to| liveness.live_in(to).intersects(writes)) {
            [true, false] => first,
            [false, true] => second,
            _ => return None,
        };
        let is_free = !writes.intersects(read | written) && !reads.intersects(written);
        let is_plain = is_move(function, instruction, registers.reserved)
            || function.is_rematerializable(instruction);
        if !is_free
            || !is_plain
            || *destination.get_or_insert(to) != to
            || cfg.predecessors(to).len() > 1
        {
            return None;
        }
        copies.push(instruction);
    }
    let destination = destination?;
    copies.into_iter().for_each(|copy| function.move_to(copy, Position::Start(destination)));
    Some(destination)
}
