//! Dead code elimination: keeps what has an effect, and what that needs.
//!
//! ```text
//! a = alloca; lifetime.start a
//! i = phi 0, j; j = i + 1            =>     call f
//! call f
//! ```
//!
//! It marks from the effects, so dead cycles of phis go too. Linear.

use seldag_base::BitSet;
use seldag_ir::Value;

use crate::analysis::effects::{is_marker, is_removable};
use crate::edit::editor::Editor;

pub(crate) fn remove_dead_code(editor: &mut Editor) {
    let mut live = BitSet::new(editor.value_count());
    let mut pending = Vec::with_capacity(editor.value_count());
    let mut candidates = Vec::with_capacity(editor.value_count());
    for instruction in editor.all_instructions() {
        if is_removable(editor, instruction) || marked_object(editor, instruction).is_some() {
            candidates.push(instruction);
        } else {
            pending.push(instruction);
        }
    }
    while let Some(instruction) = pending.pop() {
        for &operand in editor.operands(instruction) {
            if live.insert(operand) {
                pending.push(operand);
            }
        }
    }
    for instruction in candidates {
        if !live.contains(marked_object(editor, instruction).unwrap_or(instruction)) {
            editor.remove(instruction);
        }
    }
    editor.commit_removals();
}

/// What a lifetime marker is about. It is no reason to keep that.
fn marked_object(editor: &Editor, instruction: Value) -> Option<Value> {
    if is_marker(editor.kind(instruction)) { Some(editor.operand(instruction, 0)) } else { None }
}
