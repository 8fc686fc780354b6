//! Register allocation: from machine SSA to physical registers and spill slots.
//!
//! The global allocator is priority-based, with eviction and live range splitting, in the tradition
//! of Chow and Hennessy, "The Priority-Based Coloring Approach to Register Allocation", 1990.
//!
//! 1. [`program`] numbers the code, and reduces phis, copies, pairs and ties to transfers.
//! 2. [`webs`] computes live ranges, and coalesces the ends of transfers.
//! 3. [`assign`] gives a register to each piece. A web starts as one piece. One that finds no
//!    register evicts pieces of a lower spill weight, or is cut by [`split`]. What no piece covers
//!    is spilled or rematerialized.
//! 4. [`resolve`] rewrites operands, and adds a copy, spill or reload wherever a value changes
//!    place. [`moves`] puts those in order.
//! 5. [`copy_propagation`] removes some of the copies that are left, and [`constant_reuse`] some
//!    of the constants.
//!
//! | term | meaning |
//! |---|---|
//! | point | a position in the code; an instruction reads at an even one and writes at the next |
//! | lane | a virtual register that is no pair, or one half of a pair |
//! | transfer | a copy between lanes or physical registers, free if both ends share a place |
//! | web | the virtual registers that coalescing has joined |
//! | piece | a part of a web's live range that stays in one register |
//! | unit | the smallest part of a physical register; registers alias if they share one |
//!
//! The code is not touched before step 4, so no analysis is ever updated. The cost is linear in the
//! size of the live ranges: evictions are counted for each piece, and splitting draws on a budget.
//!
//! Unoptimised code goes to the much quicker [`local`] allocator, unless it constrains physical
//! registers or has scalable values.

mod assign;
mod atoms;
mod check;
mod compact;
mod constant_reuse;
mod copy_propagation;
mod cut;
mod local;
mod moves;
mod occupancy;
mod piece;
mod program;
mod remarks;
mod resolve;
mod spill_code;
mod split;
mod webs;

use seldag_base::Cfg;

use crate::analysis::frequency::Frequencies;
use crate::debug::naming;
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
    remove_unreachable_blocks(function, &cfg);
    let abrupt = abrupt_blocks(function, &cfg);
    let is_unoptimized = function.goal == Goal::CompileTime;
    // The local allocator knows no phis, and an edge into an abrupt block has no room for copies.
    let without_phis = if is_unoptimized { cfg.reverse_postorder() } else { &abrupt };
    for &block in without_phis {
        spill_code::demote_phis(function, target, &cfg, block);
    }
    naming::name_contents(function);
    let original = is_checked.then(|| function.clone());
    let reserved = function.tables.registers.reserved
        | function.frame.reserved
        | target.reserved_registers(function);
    let is_local = is_unoptimized && !function.has_scalable_values();
    let survey = if is_local { local::Survey::new(function, reserved) } else { None };
    match survey {
        Some(survey) => local::allocate(function, &cfg, survey, reserved)?,
        None => allocate_globally(function, target, &abrupt, reserved)?,
    }
    if let Some(original) = original {
        check::check(&original, function, reserved).map_err(Error::Fault)?;
    }
    // The checker follows no reserved register and expects every instruction, so these follow it.
    copy_propagation::propagate_stack_pointer(function, target.stack_pointer(), reserved);
    constant_reuse::reuse_constants(function);
    spill_code::expand_moves(function, target);
    compact::rank_saved_registers(function, target.compact_registers(), reserved);
    naming::place_results(function);
    Ok(())
}

fn remove_unreachable_blocks(function: &mut Function, cfg: &Cfg<Block>) {
    for block in function.blocks.indices().filter(|&block| !cfg.is_reachable(block)) {
        while let Some(dead) = function.first(block) {
            function.remove(dead);
        }
    }
    function.layout.retain(|&block| cfg.is_reachable(block));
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
    let assignment = assign::assign(function, &program, &webs, target)?;
    if function.remarks.are_wanted() {
        remarks::explain_spills(function, &program, &webs, &assignment);
    }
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
