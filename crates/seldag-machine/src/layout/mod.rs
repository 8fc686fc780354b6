//! Orders the blocks of allocated code, and leaves as few branches as it can.

mod duplicate;
mod fold;
mod merge;
mod place;
mod speculate;

use crate::{Block, Frequencies, Function, Goal, MachineTarget, Operand};

/// Runs after [`frame`](crate::frame). Afterwards a block may fall through to the next in the layout.
pub fn layout(function: &mut Function, target: &dyn MachineTarget) {
    if function.layout.len() == 1 {
        return;
    }
    if function.goal != Goal::CompileTime {
        fold::skip_empty_blocks(function, target);
        function.merge_straight_lines();
        speculate::speculate_edges(function, target);
        function.merge_straight_lines();
        merge::merge_tails(function, target);
        fold::skip_empty_blocks(function, target);
        duplicate::duplicate_tails(function, target);
        fold::return_conditionally(function, target);
        function.merge_straight_lines();
        let cfg = function.cfg();
        function.layout = place::order(function, target, &cfg, &Frequencies::new(function, &cfg));
    }
    for position in 1..function.layout.len() {
        fall_through(function, target, function.layout[position - 1], function.layout[position]);
    }
}

/// Drops the jump from `block` to `next`, after inverting the condition before it if that makes it one.
fn fall_through(function: &mut Function, target: &dyn MachineTarget, block: Block, next: Block) {
    let Some(jump) = function.terminators(block).next() else { return };
    let Some(other) = function[jump].target() else { return };
    if other == next {
        function.remove(jump);
    } else if let Some([branch, _]) = function.two_way_branch(block)
        && function[branch].target() == Some(next)
        && let Some(mut inverted) = target.invert(&function[branch])
    {
        inverted.operands.iter_mut().filter(|at| at.block().is_some()).for_each(|at| *at = Operand::Block(other));
        function[branch] = inverted;
        function.remove(jump);
    }
}
