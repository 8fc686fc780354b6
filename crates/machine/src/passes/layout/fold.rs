//! Removes the branches that no order of the blocks needs. Each pass is linear.

use seldag_base::{BitSet, IndexVec};

use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Edge, Function, Position};
use crate::ir::ids::Block;
use crate::ir::instruction::InstructionData;
use crate::target::hooks::MachineTarget;

/// Sends every branch past the blocks that hold only a jump.
pub fn skip_empty_blocks(function: &mut Function, target: &dyn MachineTarget) {
    let mut settled: BitSet<Block> = function.named_blocks();
    let mut destinations: IndexVec<Block, Block> = function.blocks.indices().collect();
    let mut path = Vec::new();
    for &start in &function.layout {
        let mut block = start;
        while settled.insert(block)
            && let Some(next) =
                function.only_jump(block).filter(|_| function.first(block) == function.last(block))
        {
            path.push(std::mem::replace(&mut block, next));
        }
        let destination = destinations[block];
        path.drain(..).for_each(|skipped| destinations[skipped] = destination);
    }
    for block in function.layout.clone() {
        function.redirect(block, |to| destinations[to]);
        if let Some([branch, jump]) = function.two_way_branch(block)
            && function[branch].target() == function[jump].target()
            && !target.ends_hardware_loop(function[branch].opcode)
            && function[branch].opcode != Opcode::UNWIND
        {
            function.remove(branch);
        }
    }
}

/// Turns a branch to a lone return into a conditional return.
pub fn return_conditionally(function: &mut Function, target: &dyn MachineTarget) {
    let Some(predication) = target.predication() else { return };
    for block in function.layout.clone() {
        let Some([branch, jump]) = function.two_way_branch(block) else { continue };
        let exit = |to: Block| {
            function
                .first(to)
                .filter(|&first| function.has(first, Properties::RETURN))
                .filter(|&first| function.last(to) == Some(first))
        };
        let fold = |condition: &InstructionData, to| {
            predication.conditional_return(condition, &function[exit(to)?])
        };
        let Some((taken, other)) = function[branch].target().zip(function[jump].target()) else {
            continue;
        };
        let direct = fold(&function[branch], taken).map(|folded| (folded, other));
        let inverted = || Some((fold(&target.invert(&function[branch])?, other)?, taken));
        let Some((folded, to)) = direct.or_else(inverted) else { continue };
        // A loop is better closed by its conditional branch than by a jump after a return.
        let staying = function.blocks[block].successors.iter().find(|edge| edge.to == to).copied();
        if let Some(edge @ Edge { probability: ..0.9, .. }) = staying {
            function.remove_terminators(block);
            function.insert(Position::End(block), folded);
            function.end_with_jump(target, block, to);
            function.blocks[block].successors[0] = edge;
        }
    }
}
