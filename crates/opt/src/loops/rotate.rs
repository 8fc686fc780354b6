//! Loop rotation: moves the test of a loop from its start to its end.
//!
//! ```text
//! while (i < n) { body }      =>      if (i < n) do { body } while (i < n)
//! ```
//!
//! A trip then takes one branch, and the body is known to run, so that loads can leave it. The
//! preheader gets a copy of the header, which becomes the latch. Linear.

use seldag_base::{Cfg, Loop};
use seldag_ir::{Block, DebugRecordKind, FunctionFlags, Kind};

use super::shape::{give_shape, latch, preheader};
use crate::analysis::size::block_cost;
use crate::edit::duplicate::{Duplicator, can_duplicate};
use crate::edit::editor::Editor;

/// The most that a copied header may cost, and the same when size matters.
const MAX_COST: u32 = 16;
const MAX_COST_FOR_SIZE: u32 = 3;

pub(crate) fn rotate_loops(editor: &mut Editor) {
    if !give_shape(editor) {
        return;
    }
    let cfg = editor.cfg();
    let plans: Vec<_> = cfg.loops().iter().filter_map(|each| plan(editor, &cfg, each)).collect();
    let mut duplicator = Duplicator::default();
    for [preheader, header, latch] in plans {
        let [jump, test] = [latch, header].map(|block| editor.terminator(block));
        restate_variables(editor, &cfg, header);
        duplicator.duplicate(editor, header, &[preheader], None);
        editor.body.copy_loop_hints(jump, test);
    }
    duplicator.repair(editor);
}

/// The header and its copy will meet in its successors. What they say of variables is said again
/// there, where it will name the new phis.
fn restate_variables(editor: &mut Editor, cfg: &Cfg<Block>, header: Block) {
    for &next in cfg.successors(header).iter().filter(|&&next| cfg.predecessors(next).len() == 1) {
        let records = editor.instructions(header).iter().flat_map(|&it| editor.records.before(it));
        let records =
            records.filter(|record| record.kind == DebugRecordKind::Value).cloned().collect();
        let first = editor.after_phis(next)[0];
        editor.records.prepend(first, records);
    }
}

/// The preheader, the header and the latch of a loop that is to be rotated.
fn plan(editor: &Editor, cfg: &Cfg<Block>, each: Loop) -> Option<[Block; 3]> {
    let loops = cfg.loops();
    let header = loops.header(each);
    let latch = latch(cfg, header)?;
    // A latch that only leaves to panic does not end the loop.
    let ends_loop = |&next: &Block| {
        !loops.contains(each, next) && editor.kind(editor.terminator(next)) != Kind::Unreachable
    };
    let is_for_size = editor
        .function()
        .attributes
        .flags
        .intersects(FunctionFlags::OPT_SIZE | FunctionFlags::MIN_SIZE);
    let is_tested_at_end = editor.kind(editor.terminator(latch)) == Kind::Branch
        && cfg.successors(latch).iter().any(ends_loop);
    let pays = editor.kind(editor.terminator(header)) == Kind::Branch
        && header != latch
        && cfg.successors(header).iter().any(ends_loop)
        && !is_tested_at_end
        && block_cost(editor, header) <= if is_for_size { MAX_COST_FOR_SIZE } else { MAX_COST }
        && editor.instructions(header).iter().all(|&value| can_duplicate(editor, value));
    if pays { Some([preheader(editor, cfg, header)?, header, latch]) } else { None }
}
