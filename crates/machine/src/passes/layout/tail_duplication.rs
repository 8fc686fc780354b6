//! Tail duplication: replaces a jump to a small block by a copy of that block.
//!
//! ```text
//! a: x = 1                a: x = 1
//!    goto c        =>        return
//! c: return               c: return
//! ```
//!
//! That saves the jump, and lets the two blocks be scheduled together. A copy of an indirect branch
//! also gets a prediction of its own. One pass, within a budget of edges.

use smallvec::SmallVec;

use crate::analysis::frequency::Frequencies;
use crate::ir::function::{Function, Goal};
use crate::ir::ids::Block;
use crate::target::hooks::MachineTarget;

/// The most instructions in a block that is copied wherever it is jumped to, and in one copied on
/// hot paths.
const TINY: usize = 1;
const SMALL: usize = 5;
/// The most instructions in an interpreter's dispatch.
const DISPATCH: usize = 10;
/// A jump is hot if it runs this often for each run of the function.
const HOT: f32 = 2.0;
/// The same where a copy also fills packets.
const HOT_WITH_PACKETS: f32 = 0.3;
/// Copies of indirect branches may add this many edges to a function.
const MAX_NEW_EDGES: usize = 1 << 14;

/// Duplicates tails in allocated code.
pub fn duplicate_tails(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    let frequencies = Frequencies::new(function, &cfg);
    let hot = if target.has_packets() { HOT_WITH_PACKETS } else { HOT };
    let mut spare_edges = MAX_NEW_EDGES + function.layout.len();
    for &tail in cfg.reverse_postorder().iter().rev() {
        let jumps_here = |&from: &Block| from != tail && function.only_jump(from) == Some(tail);
        let mut sources: SmallVec<[Block; 4]> =
            cfg.predecessors(tail).iter().copied().filter(jumps_here).collect();
        if sources.is_empty() || function.successors(tail).any(|to| to == tail) {
            continue;
        }
        // The jump that ends a block is often dropped, so it does not count.
        let ends_in_jump =
            function.last(tail).is_some_and(|last| function[last].target().is_some());
        let size =
            function.instructions(tail).take(DISPATCH + 2).count() - usize::from(ends_in_jump);
        if size > DISPATCH || !function.can_duplicate(target, tail) {
            continue;
        }
        sources.sort_by(|&first, &second| frequencies[second].total_cmp(&frequencies[first]));
        let is_fast = function.goal == Goal::Speed;
        let is_dispatch = is_fast && function.ends_in_computed_goto(tail);
        // Code that never returns runs once. A branch may be longer than the jump that it replaces.
        let is_small = is_fast && size <= SMALL && function.terminators(tail).next().is_some();
        let is_tiny = size <= TINY && (is_fast || function.successors(tail).count() < 2);
        let stays = sources.len() < cfg.predecessors(tail).len();
        let mut heads_loop =
            cfg.predecessors(tail).iter().any(|&from| cfg.position(from) >= cfg.position(tail));
        for (rank, from) in sources.into_iter().enumerate() {
            // The hottest source can fall through instead.
            let is_hot = is_small && frequencies[from] >= hot && rank > 0;
            let is_free = is_tiny && (rank > 0 || !stays || target.has_packets());
            let edges = function.blocks[tail].successors.len();
            if (is_free || is_dispatch || is_hot) && edges <= spare_edges {
                spare_edges -= edges.saturating_sub(2);
                if std::mem::take(&mut heads_loop) {
                    function.note_copied_loop_head(tail, &cfg);
                }
                function.remove_terminators(from);
                function.append_duplicate(from, tail);
            }
        }
    }
}
