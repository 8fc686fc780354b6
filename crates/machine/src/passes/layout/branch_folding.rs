//! Branch folding: removes the branches that no order of the blocks needs.
//!
//! ```text
//!    if p goto a       =>      if p goto b
//! a: goto b
//!
//!    if p goto a       =>      if p: return
//! a: return
//! ```
//!
//! Each pass is linear.

use seldag_base::IndexVec;

use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Position, Probability};
use crate::ir::ids::Block;
use crate::ir::instruction::InstructionData;
use crate::target::hooks::MachineTarget;
use crate::target::predication::Predication;

/// From this probability on, the edge that does not return probably closes a loop. That is better
/// done by a conditional branch than by a jump after a conditional return.
const LOOP_PROBABILITY: Probability = 0.9;

/// Sends branches past empty blocks, and joins blocks that always run one after the other.
pub fn simplify_branches(function: &mut Function, target: &dyn MachineTarget) {
    skip_empty_blocks(function, target);
    function.merge_straight_lines();
}

/// Sends every branch past the blocks that hold only a jump.
pub fn skip_empty_blocks(function: &mut Function, target: &dyn MachineTarget) {
    let destinations = final_destinations(function);
    for block in function.layout.clone() {
        function.redirect(block, |to| destinations[to]);
        // Where both ways now lead to one block, the condition is of no use.
        if let Some([branch, jump]) = function.two_way_branch(block)
            && function[branch].target() == function[jump].target()
            && !target.ends_hardware_loop(function[branch].opcode)
            && function[branch].opcode != Opcode::UNWIND
        {
            function.remove(branch);
        }
    }
}

/// For each block, the end of the chain of empty blocks that starts there.
fn final_destinations(function: &Function) -> IndexVec<Block, Block> {
    // Named blocks must stay, so they count as visited. Visiting once also ends a cycle of jumps.
    let mut visited = function.named_blocks();
    let mut destinations: IndexVec<Block, Block> = function.blocks.indices().collect();
    let mut chain = Vec::new();
    for &start in &function.layout {
        let mut block = start;
        while visited.insert(block)
            && function.first(block) == function.last(block)
            && let Some(next) = function.only_jump(block)
        {
            chain.push(block);
            block = next;
        }
        let destination = destinations[block];
        for skipped in chain.drain(..) {
            destinations[skipped] = destination;
        }
    }
    destinations
}

/// Turns a branch to a lone return into a conditional return, and then joins blocks that always run
/// one after the other.
pub fn return_conditionally(function: &mut Function, target: &dyn MachineTarget) {
    if let Some(predication) = target.predication() {
        for block in function.layout.clone() {
            if let Some((exit, to)) = conditional_return(function, target, predication, block)
                && let Some(&edge) =
                    function.blocks[block].successors.iter().find(|edge| edge.to == to)
                && edge.probability < LOOP_PROBABILITY
            {
                function.remove_terminators(block);
                function.insert(Position::End(block), exit);
                function.end_with_jump(target, block, to);
                function.blocks[block].successors[0] = edge;
            }
        }
    }
    // Tail duplication leaves such blocks on every target.
    function.merge_straight_lines();
}

/// The conditional return that can replace one way out of `block`, and the block on the other way.
fn conditional_return(
    function: &Function,
    target: &dyn MachineTarget,
    predication: &dyn Predication,
    block: Block,
) -> Option<(InstructionData, Block)> {
    let [branch, jump] = function.two_way_branch(block)?;
    let taken = function[branch].target()?;
    let not_taken = function[jump].target()?;
    if let Some(exit) = lone_return(function, taken)
        && let Some(folded) = predication.conditional_return(&function[branch], exit)
    {
        return Some((folded, not_taken));
    }
    let exit = lone_return(function, not_taken)?;
    let inverted = target.invert(&function[branch])?;
    Some((predication.conditional_return(&inverted, exit)?, taken))
}

/// The return of a block that holds nothing else.
fn lone_return(function: &Function, block: Block) -> Option<&InstructionData> {
    let first = function.first(block)?;
    let is_lone_return =
        function.has(first, Properties::RETURN) && function.last(block) == Some(first);
    is_lone_return.then(|| &function[first])
}
