//! Code sinking: moves an instruction into the one successor that dominates all its uses, when that
//! is the unlikely one. Where code is not scheduled, any successor will do.
//!
//! ```text
//!       a = x * y                     if p goto rare
//!       if p goto rare      =>        ...
//!       ...                     rare: a = x * y
//! rare: store q, a                    store q, a
//! ```
//!
//! Blocks are visited in reverse postorder and their instructions backwards, so a chain sinks
//! together. An instruction sinks through a few blocks at most, which keeps the cost linear.

use seldag_base::{Dominators, IndexVec};

use crate::analysis::def_use::Users;
use crate::ir::description::Opcode;
use crate::ir::function::{Edge, Function, Position, Probability};
use crate::ir::ids::{Block, Instruction};
use crate::target::hooks::MachineTarget;

/// On a likelier edge, an instruction gains more from the idle slots before the branch than from
/// being skipped.
const MAX_PROBABILITY: Probability = 0.4;
/// These two limits keep the cost linear.
const MAX_MOVES: u8 = 4;
const MAX_USERS: usize = 8;

/// Sinks instructions in SSA form.
pub fn sink(function: &mut Function, target: &dyn MachineTarget) {
    let has_idle_slots = target.scheduling().is_some();
    let cfg = function.cfg();
    // Many functions have no unlikely edge, so the chains are computed at the first one.
    let mut users = None;
    let mut moves = IndexVec::filled(0, function.instruction_count());
    for &block in cfg.reverse_postorder() {
        if cfg.successors(block).len() != 2 {
            continue;
        }
        for position in 0..2 {
            let Edge { to: successor, probability } = function.blocks[block].successors[position];
            if has_idle_slots && probability > MAX_PROBABILITY
                || cfg.predecessors(successor).len() > 1
            {
                continue;
            }
            let start =
                function.phis(successor).last().map_or(Position::Start(successor), Position::After);
            let users = users.get_or_insert_with(|| Users::new(function));
            let mut previous = function.last(block);
            while let Some(instruction) = previous {
                previous = function.previous(instruction);
                if moves[instruction] < MAX_MOVES
                    && is_only_needed_in(function, cfg.dominators(), users, instruction, successor)
                {
                    moves[instruction] += 1;
                    function.move_to(instruction, start);
                }
            }
        }
    }
}

/// Whether `instruction` is pure, and `region` dominates all uses of its result.
fn is_only_needed_in(
    function: &Function,
    dominators: &Dominators<Block>,
    users: &Users,
    instruction: Instruction,
    region: Block,
) -> bool {
    let [result] = function[instruction].definitions() else { return false };
    let Some(result) = result.virtual_register().filter(|_| function.is_pure(instruction)) else {
        return false;
    };
    let is_inside = |&user: &Instruction| match function[user].opcode {
        // A phi reads its input at the end of the predecessor.
        Opcode::PHI => {
            let mut edges = function[user]
                .incoming()
                .filter(|(value, _)| value.virtual_register() == Some(result));
            function[user].uses().len() <= 2 * MAX_USERS
                && edges.all(|(_, from)| dominators.dominates(region, from))
        }
        _ => function.block_of(user).is_some_and(|block| dominators.dominates(region, block)),
    };
    users[result].len() <= MAX_USERS && users[result].iter().all(is_inside)
}
