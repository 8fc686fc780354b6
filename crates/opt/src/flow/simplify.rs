//! Simplifies the control-flow graph.
//!
//! ```text
//! a: invoke f to b unwind pad         a: call f
//! b: br c                      =>        ret
//! c: ret
//! ```
//!
//! It drops the edges that cannot be taken, merges a block with its only successor, and leads
//! edges past empty blocks. Each step is linear.

use seldag_ir::Kind;

use super::{empty_blocks, terminators};
use crate::edit::editor::Editor;

/// Leading edges past a block may leave a branch with one target, and so another block empty.
const MAX_ROUNDS: usize = 3;

pub(crate) fn simplify_cfg(editor: &mut Editor) {
    for round in 1..=MAX_ROUNDS {
        terminators::drop_needless_edges(editor);
        editor.commit();
        merge_chains(editor);
        editor.commit();
        if round == MAX_ROUNDS || !empty_blocks::skip_empty_blocks(editor) {
            return;
        }
        editor.commit();
    }
}

fn merge_chains(editor: &mut Editor) {
    let cfg = editor.cfg();
    for &block in cfg.reverse_postorder() {
        let mut last = block;
        while let Some(&jump) = editor.instructions(block).last()
            && matches!(editor.kind(jump), Kind::Jump)
            && let next = editor.targets(jump)[0]
            && cfg.predecessors(next).len() == 1
            && editor.address_number(next).is_none()
        {
            editor.remove(jump);
            for instruction in editor.body.take_instructions(next) {
                if matches!(editor.kind(instruction), Kind::Phi) {
                    editor.replace(instruction, editor.operand(instruction, 0));
                }
                editor.body.push(block, instruction);
            }
            last = next;
        }
        if last != block {
            editor.take_over_edges(last, block);
        }
    }
}
