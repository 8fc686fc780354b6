//! Orders the blocks of allocated code, and leaves as few branches as it can.
//!
//! These passes run after [`frame`](crate::frame). Any but [`remove_jumps`] may be left out.

mod duplicate;
mod fold;
mod merge;
mod place;
mod speculate;

use crate::analysis::frequency::Frequencies;
use crate::ir::function::Function;
use crate::ir::ids::Block;
use crate::ir::instruction::Operand;
use crate::target::hooks::MachineTarget;

/// Sends branches past empty blocks, and joins blocks that always run one after the other.
pub fn simplify_branches(function: &mut Function, target: &dyn MachineTarget) {
    fold::skip_empty_blocks(function, target);
    function.merge_straight_lines();
}

/// Moves the few instructions on an edge to before its branch.
pub fn speculate_edges(function: &mut Function, target: &dyn MachineTarget) {
    speculate::speculate_edges(function, target);
    function.merge_straight_lines();
}

/// Keeps one copy of the code that several blocks end in.
pub fn merge_tails(function: &mut Function, target: &dyn MachineTarget) {
    merge::merge_tails(function, target);
    fold::skip_empty_blocks(function, target);
}

/// Replaces a jump to a small block by a copy of that block.
pub fn duplicate_tails(function: &mut Function, target: &dyn MachineTarget) {
    duplicate::duplicate_tails(function, target);
}

/// Turns a branch to a lone return into a conditional return.
pub fn return_conditionally(function: &mut Function, target: &dyn MachineTarget) {
    fold::return_conditionally(function, target);
    function.merge_straight_lines();
}

/// Orders the blocks so that the hottest edges can fall through.
pub fn place_blocks(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    function.layout = place::order(function, target, &cfg, &Frequencies::new(function, &cfg));
}

/// Drops each jump to the next block. Afterwards a block may fall through, so the order is final.
pub fn remove_jumps(function: &mut Function, target: &dyn MachineTarget) {
    for position in 1..function.layout.len() {
        fall_through(function, target, function.layout[position - 1], function.layout[position]);
    }
}

/// Drops the jump from `block` to `next`, after inverting the condition before it if that makes it
/// one.
fn fall_through(function: &mut Function, target: &dyn MachineTarget, block: Block, next: Block) {
    let Some(jump) = function.terminators(block).next() else { return };
    let Some(other) = function[jump].target() else { return };
    if other == next {
        function.remove(jump);
    } else if let Some([branch, _]) = function.two_way_branch(block)
        && function[branch].target() == Some(next)
        && let Some(mut inverted) = target.invert(&function[branch])
    {
        inverted
            .operands
            .iter_mut()
            .filter(|at| at.block().is_some())
            .for_each(|at| *at = Operand::Block(other));
        function[branch] = inverted;
        function.remove(jump);
    }
}
