//! Moves an instruction into the one successor that leads to all its uses, when that runs much less
//! often.
//!
//! Blocks are visited in reverse postorder and their instructions backwards, so a chain sinks
//! together. An instruction sinks a few blocks at most, which keeps the cost linear.

use seldag_base::{Dominators, IndexVec};

use crate::analysis::def_use::Users;
use crate::ir::description::Opcode;
use crate::ir::function::{Function, Position, Probability};
use crate::ir::ids::{Block, Instruction};
use crate::target::hooks::MachineTarget;

/// On a likelier edge, an instruction gains more from the idle slots before the branch than from
/// being skipped.
const LIKELIEST: Probability = 0.4;
const MOST_MOVES: u8 = 4;
const MOST_USERS: usize = 8;

pub fn sink(function: &mut Function, _: &dyn MachineTarget) {
    let cfg = function.cfg();
    let mut users = None;
    let mut moves = IndexVec::filled(0, function.instruction_count());
    for &block in cfg.reverse_postorder().iter().filter(|&&block| cfg.successors(block).len() == 2)
    {
        let edges = function.blocks[block].successors.iter();
        let mut unlikely = edges
            .filter(|edge| edge.probability <= LIKELIEST && cfg.predecessors(edge.to).len() == 1);
        let Some(successor) = unlikely.next().map(|edge| edge.to) else { continue };
        let start =
            function.phis(successor).last().map_or(Position::Start(successor), Position::After);
        let (users, mut previous) =
            (users.get_or_insert_with(|| Users::new(function)), function.last(block));
        while let Some(instruction) = previous {
            previous = function.previous(instruction);
            if moves[instruction] < MOST_MOVES
                && is_only_needed_in(function, cfg.dominators(), users, instruction, successor)
            {
                moves[instruction] += 1;
                function.move_to(instruction, start);
            }
        }
    }
}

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
        Opcode::PHI => {
            let mut edges = function[user]
                .incoming()
                .filter(|(value, _)| value.virtual_register() == Some(result));
            function[user].uses().len() <= 2 * MOST_USERS
                && edges.all(|(_, from)| dominators.dominates(region, from))
        }
        _ => function.block_of(user).is_some_and(|block| dominators.dominates(region, block)),
    };
    users[result].len() <= MOST_USERS && users[result].iter().all(is_inside)
}
