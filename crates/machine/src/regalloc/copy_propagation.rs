//! Copy propagation after allocation, within each block.
//!
//! ```text
//! r1 = r0           =>      r2 = r0 + 1
//! r2 = r1 + 1
//! ```
//!
//! A reader of a copy reads its source instead, while that is intact, and so need not wait for the
//! copy. A copy that nothing then reads is removed. Near the entry, a copy into a callee-saved
//! register sinks into the one successor that needs it, so that shrink-wrapping can leave the other
//! paths without a frame. Linear.

use seldag_base::Cfg;
use smallvec::SmallVec;

use super::program::is_transfer;
use crate::analysis::liveness::Liveness;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Goal, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{Constraint, InstructionData, Operand};
use crate::ir::registers::{PhysicalRegister, RegisterFile, Units};

/// How many copies are remembered at once, and through how many blocks one sinks.
const MAX_COPIES: usize = 8;
const MAX_SINKING: usize = 4;

/// Two registers that hold the same value, because `from` was copied to `to`.
#[derive(Clone, Copy)]
struct AvailableCopy {
    to: PhysicalRegister,
    from: PhysicalRegister,
}

type AvailableCopies = SmallVec<[AvailableCopy; MAX_COPIES + 2]>;

/// What propagation has found in a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Copies {
    None,
    /// They have the readers that they had.
    Intact,
    /// One has lost a reader, and may be dead.
    Bypassed,
}

pub fn propagate_copies(function: &mut Function, reserved: Units) {
    let cfg = function.cfg();
    let mut liveness = None;
    // The blocks that copies may sink from, each with its distance from the entry.
    let mut sinking = SmallVec::<[(Block, usize); 4]>::from_slice(&[(function.entry(), 0)]);
    let is_copy = |function: &Function, instruction| is_move(function, instruction, reserved);
    for &block in cfg.reverse_postorder() {
        let copies = propagate_in_block(function, block, is_copy);
        if copies == Copies::Bypassed {
            let liveness = liveness.get_or_insert_with(|| Liveness::before_frame(function));
            remove_dead_copies(function, liveness, block, is_copy);
        }
        if copies != Copies::None
            && function.goal == Goal::Speed
            && let Some(&(_, depth)) = sinking.iter().find(|&&(from, _)| from == block)
            && depth < MAX_SINKING
            && let Some(successor) = sink(function, &cfg, &mut liveness, block)
        {
            sinking.push((successor, depth + 1));
        }
    }
}

/// Lets the stores of outgoing arguments name the stack pointer itself, and not a copy of it.
pub fn propagate_stack_pointer(
    function: &mut Function,
    pointer: PhysicalRegister,
    reserved: Units,
) {
    if function.frame.outgoing_bytes == 0 {
        return;
    }
    let others = reserved & !function.tables.registers[pointer].units;
    let is_copy = |function: &Function, instruction: Instruction| {
        function[instruction].uses() == [pointer.into()] && is_move(function, instruction, others)
    };
    let liveness = Liveness::before_frame(function);
    for block in function.layout.clone() {
        if propagate_in_block(function, block, is_copy) != Copies::None {
            remove_dead_copies(function, &liveness, block, is_copy);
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

/// Makes the readers of each copy read its source.
fn propagate_in_block(
    function: &mut Function,
    block: Block,
    is_copy: impl Fn(&Function, Instruction) -> bool,
) -> Copies {
    let registers = &function.tables.registers;
    let mut copies = AvailableCopies::new();
    let mut found = Copies::None;
    let mut next = function.first(block);
    while let Some(instruction) = next {
        next = function.next(instruction);
        if !copies.is_empty() {
            if may_change_uses(function, instruction)
                && replace_uses(&mut function[instruction], &copies)
            {
                found = Copies::Bypassed;
            }
            let written = function.units_written(instruction);
            copies.retain(|copy| {
                !written.intersects(registers[copy.to].units | registers[copy.from].units)
            });
        }
        if is_copy(function, instruction) {
            found = found.max(Copies::Intact);
            record_copies(registers, &function[instruction], &mut copies);
        }
    }
    found
}

/// Whether `instruction` can read any register of the right class.
fn may_change_uses(function: &Function, instruction: Instruction) -> bool {
    let fixed_operands = Properties::CALL
        | Properties::RETURN
        | Properties::SIDE_EFFECTS
        | Properties::RESTRICTED_USES;
    // An early clobber might overwrite the new source before that is read.
    let is_early_clobber = |result: &Operand| match result {
        Operand::Register(named) => named.constraint == Constraint::EarlyClobber,
        _ => false,
    };
    !function.has(instruction, fixed_operands)
        && !function[instruction].definitions().iter().any(is_early_clobber)
}

/// Tells whether any was replaced.
fn replace_uses(data: &mut InstructionData, copies: &[AvailableCopy]) -> bool {
    let mut has_changed = false;
    for operand in data.uses_mut() {
        if operand.tied_to().is_none()
            && let Some(register) = operand.physical_register()
            && let Some(copy) = copies.iter().find(|copy| copy.to == register)
        {
            *operand = copy.from.into();
            has_changed = true;
        }
    }
    has_changed
}

/// Adds the copy that a `COPY` makes, or the two of a `PAIR`, and forgets the oldest.
fn record_copies(registers: &RegisterFile, data: &InstructionData, copies: &mut AvailableCopies) {
    let Some(result) = data.operands[0].physical_register() else { return };
    let destinations = match registers[result].halves {
        Some(halves) if data.opcode == Opcode::PAIR => halves,
        _ => [result; 2],
    };
    let sources = data.uses().iter().filter_map(Operand::physical_register);
    for (to, from) in destinations.into_iter().zip(sources) {
        if !registers[from].units.intersects(registers[result].units) {
            copies.push(AvailableCopy { to, from });
        }
    }
    while copies.len() > MAX_COPIES {
        copies.remove(0);
    }
}

fn remove_dead_copies(
    function: &mut Function,
    liveness: &Liveness,
    block: Block,
    is_copy: impl Fn(&Function, Instruction) -> bool,
) {
    let mut live = liveness.live_out(function, block);
    let mut previous = function.last(block);
    while let Some(instruction) = previous {
        previous = function.previous(instruction);
        let data = &function[instruction];
        let is_useless = || {
            !function.units_of(data.definitions()).intersects(live)
                || data.uses() == data.definitions()
        };
        if is_copy(function, instruction) && is_useless() {
            function.remove(instruction);
        } else {
            live = liveness.before(function, instruction, live);
        }
    }
}

/// Moves all writes of callee-saved registers in `block` into one successor, if they are all copies
/// or constants that only it needs. Returns that successor. Its liveness is then out of date, and
/// that of later blocks is not.
fn sink(
    function: &mut Function,
    cfg: &Cfg<Block>,
    liveness: &mut Option<Liveness>,
    block: Block,
) -> Option<Block> {
    let registers = &function.tables.registers;
    let &[first, second] = cfg.successors(block) else { return None };
    let mut read = Units::NONE;
    let mut written = Units::NONE;
    let mut destination = None;
    let mut copies = SmallVec::<[Instruction; 8]>::new();
    for instruction in function.instructions_backwards(block) {
        let reads = function.units_read(instruction);
        let writes = function.units_written(instruction);
        if function.has(instruction, Properties::CALL) {
            return None;
        }
        if !writes.intersects(registers.callee_saved) {
            read |= reads;
            written |= writes;
            continue;
        }
        let liveness = liveness.get_or_insert_with(|| Liveness::before_frame(function));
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
    for copy in copies {
        function.move_to(copy, Position::Start(destination));
    }
    Some(destination)
}
