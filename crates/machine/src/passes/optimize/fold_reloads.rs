//! Folds the reloads and spills of allocated code into the instructions that they serve.
//!
//! ```text
//! r1 = load [slot]                r0 = add r0, [slot]
//! r0 = add r0, r1                 add [other], 1
//! r2 = load [other]        =>
//! r2 = add r2, 1
//! store [other], r2
//! ```
//!
//! A reload stands just before its user, or among the other reloads there. It goes if its register
//! is dead after that user. Linear.

use seldag_base::{AliasTables, Base, IndexVec, MemRef};

use crate::analysis::liveness::Liveness;
use crate::ir::description::Properties;
use crate::ir::function::{Function, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::InstructionData;
use crate::ir::registers::Units;
use crate::target::hooks::MachineTarget;
use crate::target::memory_operands::MemoryOperands;

/// How far before its user a reload may stand.
const MAX_DISTANCE: usize = 5;

/// Folds reloads in final code. A target lists this among its late passes, after those that split
/// its pseudo-instructions.
pub fn fold_reloads(function: &mut Function, target: &dyn MachineTarget, _: &AliasTables) {
    let Some(hooks) = target.memory_operands() else { return };
    // Folding changes nothing that is live between blocks.
    let mut liveness = None;
    let mut may_fold = IndexVec::filled(false, function.instruction_count());
    for block in function.layout.clone() {
        if !mark_candidates(function, block, &mut may_fold) {
            continue;
        }
        let liveness = liveness.get_or_insert_with(|| Liveness::new(function));
        let mut live = liveness.live_out(function, block);
        let mut next = function.last(block);
        while let Some(mut instruction) = next {
            if may_fold[instruction]
                && let Some(folded) = fold_update(function, hooks, instruction, live)
                    .or_else(|| fold_into_user(function, hooks, instruction, live))
            {
                instruction = folded;
            }
            live = liveness.before(function, instruction, live);
            next = function.previous(instruction);
        }
    }
}

/// Marks the first reader of each reload in `block`, and tells whether there is any.
fn mark_candidates(
    function: &Function,
    block: Block,
    may_fold: &mut IndexVec<Instruction, bool>,
) -> bool {
    let mut has_any = false;
    let mut reloaded = Units::NONE;
    let mut follows_reader = false;
    for instruction in function.instructions(block) {
        let is_reader =
            reloaded != Units::NONE && function.units_read(instruction).intersects(reloaded);
        // The store of an update comes just after the reader.
        may_fold[instruction] = is_reader || follows_reader;
        has_any |= is_reader;
        follows_reader = is_reader;
        if is_reader {
            reloaded = reloaded & !function.units_read(instruction);
        }
        if is_reload(function, instruction) {
            reloaded |= function.units_written(instruction);
        }
    }
    has_any
}

/// Whether `instruction` loads a spilled value, or a constant that had no register.
fn is_reload(function: &Function, instruction: Instruction) -> bool {
    let is_home = |access: &MemRef| matches!(access.base, Base::Private(_) | Base::Constant);
    function.access(instruction).is_some_and(is_home) && function.is_plain_load(instruction)
}

/// The reloads that could stand just before `user`, and that nothing else on the way reads. Each
/// comes with the position of the one use that reads it.
fn reloads_for(
    function: &Function,
    user: Instruction,
) -> impl Iterator<Item = (Instruction, usize)> {
    let earlier = std::iter::successors(function.previous(user), |&at| function.previous(at));
    let harmless =
        earlier.take(MAX_DISTANCE).take_while(|&at| !function.has(at, Properties::EFFECTS));
    harmless.filter(|&at| is_reload(function, at)).filter_map(move |reload| {
        let loaded = function.units_written(reload);
        let mut between = function.next(reload)?;
        while between != user {
            let written = function.units_written(between);
            if loaded.intersects(function.units_read(between) | written)
                || written.intersects(function.units_read(reload))
            {
                return None;
            }
            between = function.next(between)?;
        }
        let uses = function[user].uses();
        let mut reading =
            (0..uses.len()).filter(|&at| function.units_of(&uses[at..=at]).intersects(loaded));
        let position = reading.next()?;
        let is_only_use = reading.next().is_none()
            && uses[position].untied() == function[reload].operands[0]
            && !function.describe(user).implicit_uses.intersects(loaded);
        is_only_use.then_some((reload, position))
    })
}

/// `live` is what is live after `user`. Gives the new instruction.
fn fold_into_user(
    function: &mut Function,
    hooks: &dyn MemoryOperands,
    user: Instruction,
    live: Units,
) -> Option<Instruction> {
    let needed = live & !function.units_written(user);
    let (reload, folded) = reloads_for(function, user).find_map(|(reload, position)| {
        // The result stays in its register, so the operands cannot be exchanged any more.
        let is_tied = function[user].uses()[position].tied_to().is_some();
        if is_tied || function.units_written(reload).intersects(needed) {
            return None;
        }
        Some((reload, hooks.with_load(function, &function[reload], &function[user], position)?))
    })?;
    let data = InstructionData { access: function[reload].access, ..folded };
    function.remove(reload);
    Some(replace(function, user, data))
}

/// `live` is what is live after `store`. Gives the new instruction.
fn fold_update(
    function: &mut Function,
    hooks: &dyn MemoryOperands,
    store: Instruction,
    live: Units,
) -> Option<Instruction> {
    function.access(store).filter(|access| matches!(access.base, Base::Private(_)))?;
    let operation = function.previous(store)?;
    let result = function.units_written(operation);
    if result.intersects(live) || !result.intersects(function.units_read(store)) {
        return None;
    }
    let (reload, update) = reloads_for(function, operation).find_map(|(reload, position)| {
        if function.units_written(reload) != result
            || function.units_read(reload).intersects(result)
        {
            return None;
        }
        let [loading, operating, storing] = [reload, operation, store].map(|at| &function[at]);
        Some((reload, hooks.as_update(function, loading, operating, position, storing)?))
    })?;
    let data = InstructionData { access: function[store].access, ..update };
    function.remove(reload);
    function.remove(operation);
    Some(replace(function, store, data))
}

fn replace(function: &mut Function, old: Instruction, data: InstructionData) -> Instruction {
    let origin = function[old].origin;
    let new = function.insert(Position::Before(old), InstructionData { origin, ..data });
    function.pass_results(old, new);
    function.remove(old);
    new
}
