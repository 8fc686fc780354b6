//! Removes an instruction that makes a constant in a register which holds it already.
//!
//! ```text
//! r1 = 0                       r1 = 0
//! if p goto join       =>      if p goto join
//! r1 = 0                       if q goto join
//! if q goto join
//! ```
//!
//! Each edge into a phi makes its own constant, and so does each use in unoptimised code. Only
//! allocation shows that they meet in one register. A block knows what its only predecessor left,
//! so this is value numbering over extended basic blocks. Linear.

use seldag_base::IndexVec;
use smallvec::SmallVec;

use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::registers::Units;

/// How many constants are remembered at once.
const MAX_CONSTANTS: usize = 4;

/// The instructions whose results are still intact, each with the units of its result.
type HeldConstants = SmallVec<[(Instruction, Units); MAX_CONSTANTS]>;

pub fn reuse_constants(function: &mut Function) {
    let cfg = function.cfg();
    let mut at_ends: IndexVec<Block, _> =
        function.blocks.indices().map(|_| HeldConstants::new()).collect();
    for &block in cfg.reverse_postorder() {
        let mut held = match cfg.predecessors(block) {
            &[only] => HeldConstants::from_slice(&at_ends[only]),
            _ => HeldConstants::new(),
        };
        reuse_in_block(function, block, &mut held);
        at_ends[block] = held;
    }
}

fn reuse_in_block(function: &mut Function, block: Block, held: &mut HeldConstants) {
    let mut next = function.first(block);
    while let Some(instruction) = next {
        next = function.next(instruction);
        let is_constant = function.is_rematerializable(instruction);
        if !is_constant && held.is_empty() {
            continue;
        }
        let data = &function[instruction];
        let is_same = |&(earlier, _): &(Instruction, Units)| {
            function[earlier].opcode == data.opcode && function[earlier].operands == data.operands
        };
        if is_constant && held.iter().any(is_same) {
            function.remove(instruction);
            continue;
        }
        let written = function.units_written(instruction);
        held.retain(|(_, units)| !units.intersects(written));
        if is_constant {
            if held.len() == MAX_CONSTANTS {
                held.remove(0);
            }
            held.push((instruction, written));
        }
    }
}
