//! Moves the few instructions on an edge to before the branch, where the other way does not mind
//! them.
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
const MOST_IF_LIKELY: usize = 6;
const MOST: usize = 1;
const LIKELY: Probability = 0.8;

pub fn speculate_edges(function: &mut Function, target: &dyn MachineTarget) {
    let (cfg, mut liveness) = (function.cfg(), None);
    for &block in cfg.reverse_postorder() {
        let (Some([branch, _]), &[first, second]) =
            (function.two_way_branch(block), &function.blocks[block].successors[..])
        else {
            continue;
        };
        let [edge, other] =
            if first.probability >= second.probability { [first, second] } else { [second, first] };
        let is_loop_end = target.ends_hardware_loop(function[branch].opcode);
        let is_private = cfg.predecessors(edge.to).len() == 1
            && function.blocks[edge.to].address_taken.is_none();
        let Some(next) = function.only_jump(edge.to).filter(|_| is_private) else { continue };
        let most = if edge.probability >= LIKELY || function.goal == Goal::Size {
            MOST_IF_LIKELY
        } else {
            MOST
        };
        let Some((body, writes)) = harmless_body(function, edge.to, most) else { continue };
        if next == other.to || !(is_loop_end || target.invert(&function[branch]).is_some()) {
            continue;
        }
        // Nothing changes what is live into a block that is still entered.
        let live = liveness.get_or_insert_with(|| Liveness::new(function)).live_in(other.to);
        if !writes.intersects(live | function.units_read(branch) | function.units_written(branch)) {
            body.into_iter()
                .for_each(|instruction| function.move_to(instruction, Position::Before(branch)));
            function.redirect(block, |to| if to == edge.to { next } else { to });
            if is_loop_end {
                function.rename_loop_starts(|start| if start == edge.to { next } else { start });
            }
        }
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
