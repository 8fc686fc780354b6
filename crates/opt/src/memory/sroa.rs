//! Scalar replacement of aggregates (SROA): turns stack objects into SSA values.
//!
//! ```text
//! a = alloca {i32, ptr}
//! memcpy a, p, 16                       n = load p
//! n = load a; q = load a + 8     =>     q = load p + 8
//! ```
//!
//! It takes an object whose every use is an access at a constant offset, in four steps. Each is
//! right by itself, and near linear.
//!
//! 1. `aggregates.rs` turns loads and stores of structs into those of their fields.
//! 2. `expand.rs` does the same for `memcpy` and `memset`, by the types of the other accesses.
//! 3. `split.rs` cuts the object into one for each field.
//! 4. `promote.rs` puts each that holds one scalar into SSA form.

use seldag_ir::{Body, Kind};

use super::objects::Objects;
use super::{aggregates, expand, promote, split};
use crate::edit::editor::Editor;

/// An object may hold the address of another, which can then be taken in the next round.
const MAX_ROUNDS: usize = 4;

pub(crate) fn replace_aggregates(editor: &mut Editor) {
    if !has_objects(editor) {
        return;
    }
    promote::promote(editor);
    if has_objects(editor) {
        aggregates::split_accesses(editor);
    }
    for _ in 0..MAX_ROUNDS {
        if !has_objects(editor) {
            return;
        }
        let version = editor.version();
        let mut objects = Objects::find(editor);
        if objects.is_empty() {
            return;
        }
        if expand::expand_operations(editor, &objects) {
            objects = Objects::find(editor);
        }
        split::split_objects(editor, &objects);
        promote::promote(editor);
        if editor.version() == version {
            return;
        }
    }
}

fn has_objects(editor: &Editor) -> bool {
    let mut entry = editor.instructions(Body::ENTRY).iter();
    entry.any(|&value| matches!(editor.kind(value), Kind::Alloca { .. }))
}
