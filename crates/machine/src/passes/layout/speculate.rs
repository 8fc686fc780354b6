//! Speculates the few instructions on an edge: moves them before the branch, if what they write is
//! dead on the other edge.
//!
//! ```text
//!       if p goto edge            r1 = r2
//!       ...               =>      if p goto loop
//! edge: r1 = r2                   ...
//!       goto loop
//! ```
//!
//! Such blocks mostly hold the copies for phis. Each one costs a jump, and in a loop it costs one
//! in every trip. Linear.

use crate::analysis::liveness::Liveness;
use crate::ir::description::Properties;
use crate::ir::function::{Function, Goal, Position, Probability};
use crate::ir::ids::{Block, Instruction};
use crate::ir::registers::Units;
use crate::target::hooks::MachineTarget;

/// The most instructions on an edge that is likely, and on any other.
const MAX_IF_LIKELY: usize = 6;
const MAX_IF_UNLIKELY: usize = 1;
const LIKELY: Probability = 0.8;

/// Speculates the likelier edge of each two-way branch in allocated code.
pub fn speculate_edges(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    // Computed at the first candidate. Speculation changes nothing that is live into a block that
    // is still entered, so it stays valid.
    let mut liveness = None;
    let mut has_changed = false;
    for &block in cfg.reverse_postorder() {
        let Some([branch, _]) = function.two_way_branch(block) else { continue };
        let [first, second] = function.blocks[block].successors[..] else { continue };
        let [edge, other] =
            if first.probability >= second.probability { [first, second] } else { [second, first] };
        if cfg.predecessors(edge.to).len() != 1 || function.blocks[edge.to].address_taken.is_some()
        {
            continue;
        }
        let Some(next) = function.only_jump(edge.to) else { continue };
        let is_generous = edge.probability >= LIKELY || function.goal == Goal::Size;
        let limit = if is_generous { MAX_IF_LIKELY } else { MAX_IF_UNLIKELY };
        let Some((body, writes)) = harmless_body(function, edge.to, limit) else { continue };
        let is_loop_end = target.ends_hardware_loop(function[branch].opcode);
        if next == other.to || !(is_loop_end || target.invert(&function[branch]).is_some()) {
            continue;
        }
        let live = liveness.get_or_insert_with(|| Liveness::new(function)).live_in(other.to);
        if writes.intersects(live | function.units_read(branch) | function.units_written(branch)) {
            continue;
        }

        for instruction in body {
            function.move_to(instruction, Position::Before(branch));
        }
        let skip_edge = |to| if to == edge.to { next } else { to };
        function.redirect(block, skip_edge);
        if is_loop_end {
            function.rename_loop_starts(skip_edge);
        }
        has_changed = true;
    }
    if has_changed {
        function.merge_straight_lines();
    }
}

/// The instructions of `block` before its jump and what they write, if they are few and do nothing
/// else.
fn harmless_body(
    function: &Function,
    block: Block,
    most: usize,
) -> Option<(Vec<Instruction>, Units)> {
    let is_harmless = |&at: &Instruction| {
        function[at].opcode.row().is_some()
            && !function.has(at, Properties::EFFECTS | Properties::LOADS)
    };
    let body: Vec<Instruction> =
        function.instructions(block).take(most).take_while(is_harmless).collect();
    let writes = body
        .iter()
        .fold(Units::NONE, |writes, &instruction| writes | function.units_written(instruction));
    let is_whole = function.next(*body.last()?) == function.last(block);
    (is_whole && !writes.intersects(function.tables.registers.reserved | function.frame.reserved))
        .then_some((body, writes))
}
