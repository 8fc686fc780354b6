//! Register allocation: from machine SSA to physical registers and spill slots.
//!
//! 1. [`program`] numbers the code and reduces phis, copies, pairs and ties to *transfers* between
//!    *lanes*. A lane is a register that is no pair, or one half of a pair.
//! 2. [`webs`] finds where each lane is live, and coalesces the ends of transfers into *webs*.
//! 3. [`assign`] gives registers to *pieces* of webs. A web starts as one piece; one that finds no
//!    register evicts lighter pieces, or is cut by [`split`]. What no piece covers lives on the
//!    stack or is rematerialized.
//! 4. [`resolve`] rewrites operands and adds a move wherever a value changes place, ordered by
//!    [`moves`].
//!
//! The code is not touched until the last step, so no analysis is ever updated. The cost is linear
//! in the size of the live ranges: evictions are counted for each piece, and splitting draws on a
//! budget.
//!
//! Unoptimised code takes the much quicker way of [`local`], unless it constrains physical
//! registers.

mod assign;
mod check;
mod compact;
mod copy_propagation;
mod cut;
mod local;
mod moves;
mod occupancy;
mod piece;
mod program;
mod resolve;
mod spill_code;
mod split;
mod webs;

use seldag_base::Cfg;

use crate::analysis::frequency::Frequencies;
use crate::error::Error;
use crate::ir::function::{Function, Goal};
use crate::ir::ids::Block;
use crate::ir::registers::Units;
use crate::target::hooks::MachineTarget;

/// Replaces every virtual register, and every generic instruction but `LABEL` and `ASSEMBLY`.
///
/// With `is_checked`, an independent checker then proves that each instruction reads the values
/// that it read before.
pub fn allocate(
    function: &mut Function,
    target: &dyn MachineTarget,
    is_checked: bool,
) -> Result<(), Error> {
    let cfg = function.cfg();
    for block in function.blocks.indices().filter(|&block| !cfg.is_reachable(block)) {
        while let Some(dead) = function.first(block) {
            function.remove(dead);
        }
    }
    function.layout.retain(|&block| cfg.is_reachable(block));
    let abrupt = abrupt_blocks(function, &cfg);
    let is_quick = function.goal == Goal::CompileTime;
    for &block in if is_quick { cfg.reverse_postorder() } else { &abrupt } {
        spill_code::demote_phis(function, target, &cfg, block);
    }
    let original = is_checked.then(|| function.clone());
    let reserved = function.tables.registers.reserved
        | function.frame.reserved
        | target.reserved_registers(function);
    match is_quick.then(|| local::Survey::new(function, reserved)).flatten() {
        Some(survey) => local::allocate(function, &cfg, survey, reserved)?,
        None => allocate_globally(function, target, &abrupt, reserved)?,
    }
    if let Some(original) = original {
        check::check(&original, function, reserved).map_err(Error::Fault)?;
    }
    spill_code::expand_moves(function, target);
    compact::rank_saved_registers(function, target.compact_registers(), reserved);
    Ok(())
}

fn allocate_globally(
    function: &mut Function,
    target: &dyn MachineTarget,
    abrupt: &[Block],
    reserved: Units,
) -> Result<(), Error> {
    let cfg = function.cfg();
    let frequencies = Frequencies::new(function, &cfg);
    let program = program::Program::new(function, cfg, frequencies, reserved);
    let webs = webs::Webs::new(function, &program, abrupt);
    let assignment = assign::assign(function, &program, &webs, target.compact_registers())?;
    resolve::resolve(function, target, &program, &webs, &assignment);
    copy_propagation::propagate_copies(function, reserved);
    Ok(())
}

/// The blocks with an incoming edge that can hold no code: those that several computed gotos reach.
/// Values enter them on the stack.
fn abrupt_blocks(function: &Function, cfg: &Cfg<Block>) -> Vec<Block> {
    let is_abrupt = |&block: &Block| {
        let mut gotos =
            cfg.predecessors(block).iter().filter(|&&from| function.ends_in_computed_goto(from));
        function.blocks[block].address_taken.is_some() && gotos.nth(1).is_some()
    };
    function.layout.iter().copied().filter(is_abrupt).collect()
}
