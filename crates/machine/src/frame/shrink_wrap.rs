//! Shrink-wrapping: sets the frame up only on the paths that need it.
//!
//! ```text
//! prologue                      if p: return
//! if p goto exit        =>      prologue
//! call f                        call f
//! exit: epilogue                epilogue
//!       return                  return
//! ```
//!
//! The prologue opens the latest block that dominates all that need the frame and lies on no cycle.
//! The frame then lasts until the function returns. A few small blocks that are reached both with
//! and without it are duplicated. The idea is from Chow, "Minimizing Register Usage Penalty at
//! Procedure Calls", 1988. Each candidate costs a walk of the graph, and only a few are tried.

use rustc_hash::FxHashMap;
use seldag_base::{BitSet, Cfg};

use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::registers::Units;
use crate::ir::unwind::FrameStep;
use crate::target::frame::FrameLayout;
use crate::target::hooks::MachineTarget;

const MAX_CANDIDATES: usize = 4;
/// The most instructions that are duplicated for the paths without a frame.
const MAX_DUPLICATED: usize = 8;

pub struct Wrapping {
    pub prologue: Block,
    /// The returns and tail calls that need an epilogue.
    pub exits: Vec<Instruction>,
}

pub fn wrap(
    function: &mut Function,
    target: &dyn MachineTarget,
    needs_frame: &BitSet<Block>,
    layout: &FrameLayout,
) -> Wrapping {
    let frame = &function.frame;
    // Probes take registers that are only sure to be free at the entry.
    let is_fixed = frame.has_dynamic_objects
        || frame.calls_returns_twice
        || frame.saves_all_registers
        || frame.also_preserved != Units::NONE
        || layout.header.is_only_for_entry
        || layout.probes(frame, layout.bytes).is_some()
        || frame.first_variadic_register.is_some();
    let may_move = frame.may_shrink_wrap && !is_fixed && !needs_frame.contains(function.entry());
    let late = if may_move { wrap_late(function, target, needs_frame) } else { None };
    let (prologue, framed) = late.unwrap_or_else(|| (function.entry(), function.layout.clone()));
    let lasts = framed.into_iter().filter_map(|block| function.last(block));
    Wrapping {
        prologue,
        exits: lasts.filter(|&last| function.has(last, Properties::RETURN)).collect(),
    }
}

/// A block other than the entry for the prologue, and the blocks that then have a frame.
fn wrap_late(
    function: &mut Function,
    target: &dyn MachineTarget,
    needs_frame: &BitSet<Block>,
) -> Option<(Block, Vec<Block>)> {
    let cfg = function.cfg();
    let dominators = cfg.dominators();
    let loops = cfg.loops();
    let latest = needs_frame.iter().reduce(|common, block| dominators.common(common, block))?;
    let candidates = std::iter::successors(Some(latest), |&block| dominators.parent(block));
    let candidates =
        candidates.filter(|&block| loops.innermost(block).is_none() && block != function.entry());
    let named = function.named_blocks();
    let (prologue, framed, shared) = candidates.take(MAX_CANDIDATES).find_map(|prologue| {
        let framed = reached_once(&cfg, prologue)?;
        let shared: Vec<Block> = framed
            .iter()
            .copied()
            .filter(|&block| !dominators.dominates(prologue, block))
            .collect();
        let is_small = shared
            .iter()
            .flat_map(|&block| function.instructions(block))
            .nth(MAX_DUPLICATED)
            .is_none();
        let is_plain = |&block: &Block| {
            !named.contains(block)
                && function.can_duplicate(target, block)
                && !function.ends_in_indirect_branch(block)
        };
        (is_small && shared.iter().all(is_plain)).then_some((prologue, framed, shared))
    })?;
    let mut is_framed = BitSet::new(function.blocks.len());
    for &block in &framed {
        is_framed.insert(block);
    }
    let mut duplicates = FxHashMap::default();
    for block in shared {
        let duplicate = function.add_block();
        function.append_duplicate(duplicate, block);
        duplicates.insert(block, duplicate);
    }
    for block in function.layout.clone().into_iter().filter(|&block| !is_framed.contains(block)) {
        function.redirect(block, |to| duplicates.get(&to).copied().unwrap_or(to));
        mark_dead_end(function, target, block);
    }
    Some((prologue, framed))
}

/// Notes that `block` has no frame if it ends in a trap, so that it is never merged with a trap
/// that has one.
fn mark_dead_end(function: &mut Function, target: &dyn MachineTarget, block: Block) {
    let Some(last) = function.last(block) else { return };
    if function.successors(block).next().is_none() && !function.has(last, Properties::RETURN) {
        let data = function[last].clone();
        function[last] =
            function.with_frame_step(data, FrameStep::release(target.stack_pointer(), 0));
    }
}

/// The blocks that `start` reaches, itself included, unless it lies on a cycle.
fn reached_once(cfg: &Cfg<Block>, start: Block) -> Option<Vec<Block>> {
    let mut reached = vec![start];
    let mut seen = BitSet::new(cfg.block_count());
    let mut next = 0;
    while let Some(&block) = reached.get(next) {
        for &successor in cfg.successors(block) {
            if seen.insert(successor) {
                reached.push(successor);
            }
        }
        if seen.contains(start) {
            return None;
        }
        next += 1;
    }
    Some(reached)
}
