//! Removes each jump to the next block, and inverts a branch where that makes such a jump.
//!
//! ```text
//!    if p goto a              if !p goto b
//!    goto b           =>   a: ...
//! a: ...
//! ```
//!
//! Linear.

use crate::ir::function::Function;
use crate::ir::ids::Block;
use crate::ir::instruction::Operand;
use crate::target::hooks::MachineTarget;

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
        for operand in &mut inverted.operands {
            if let Operand::Block(destination) = operand {
                *destination = other;
            }
        }
        function[branch] = inverted;
        function.remove(jump);
    }
}
