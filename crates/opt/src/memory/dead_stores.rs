//! Dead store elimination.
//!
//! ```text
//! store 0, p; store x, p                 store x, p
//! store y, a; lifetime.end a      =>     lifetime.end a
//! ```
//!
//! A write goes if its stack object is never read, or if later in its block the bytes are written
//! again or cease to exist. Each block is walked backwards once, with a bounded list of dead bytes.

use seldag_base::{BitSet, Cfg};
use seldag_ir::{Block, Intrinsic, Kind, Value};

use crate::analysis::alias::{AliasAnalysis, Location, PointerUse, uses_of_own_objects};
use crate::analysis::effects::{MemoryOperation, always_continues, is_marker, is_plain, is_pure};
use crate::edit::editor::Editor;

/// How many locations are remembered as dead.
const MAX_DEAD: usize = 16;

pub(crate) fn remove_dead_stores(editor: &mut Editor) {
    let cfg = editor.cfg();
    if !editor.all_instructions().any(|instruction| is_write(editor, instruction)) {
        return;
    }
    let read = objects_in_use(editor, &cfg);
    let aliases = AliasAnalysis::new(editor, &cfg);
    for &block in cfg.reverse_postorder() {
        sweep(editor, &aliases, &read, block);
    }
}

fn is_write(editor: &Editor, instruction: Value) -> bool {
    matches!(editor.kind(instruction), Kind::Store(access) if is_plain(access))
        || MemoryOperation::of(editor, instruction).is_some()
}

fn written(editor: &Editor, write: Value) -> Location {
    match MemoryOperation::of(editor, write) {
        Some(operation) => Location::new(editor, operation.destination, operation.size),
        None => Location::of(editor, write),
    }
}

/// The function's own objects with which anything happens but writes.
fn objects_in_use(editor: &Editor, cfg: &Cfg<Block>) -> BitSet<Value> {
    let mut used = BitSet::new(editor.value_count());
    for PointerUse { user, position, root } in uses_of_own_objects(editor, cfg) {
        let is_idle = match editor.kind(user) {
            Kind::GetElementPtr(_) => editor.ty(user).is_pointer(),
            Kind::Store(access) => is_plain(access) && position == 1,
            kind => is_marker(kind) || (position == 0 && is_write(editor, user)),
        };
        if !is_idle {
            used.insert(root);
        }
    }
    used
}

fn sweep(editor: &mut Editor, aliases: &AliasAnalysis, read: &BitSet<Value>, block: Block) {
    // One without a size stands for its whole object.
    let mut dead: Vec<Location> = Vec::new();
    // Whether the function returns before anything can read its stack.
    let mut is_leaving = editor.kind(editor.terminator(block)) == Kind::Return;
    for position in (0..editor.instructions(block).len() - 1).rev() {
        let instruction = editor.instructions(block)[position];
        let kind = editor.kind(instruction);
        if let Kind::Intrinsic(Intrinsic::LifetimeEnd, _) = kind {
            let object = editor.operand(instruction, 0);
            if matches!(editor.kind(object), Kind::Alloca { .. }) && dead.len() < MAX_DEAD {
                dead.push(Location::new(editor, object, None));
            }
            continue;
        }
        if is_pure(editor, instruction) {
            continue;
        }
        let location =
            if is_write(editor, instruction) { Some(written(editor, instruction)) } else { None };
        if let Some(location) = location {
            let stack_object =
                location.object.filter(|&it| matches!(editor.kind(it), Kind::Alloca { .. }));
            let is_covered = |later: &Location| match later.size {
                Some(_) => later.covers(&location),
                None => Some(later.base) == stack_object,
            };
            if stack_object.is_some_and(|it| is_leaving || !read.contains(it))
                || dead.iter().any(is_covered)
            {
                editor.remove(instruction);
                continue;
            }
        }
        if let Some(location) = location.filter(|it| it.size.is_some() && dead.len() < MAX_DEAD) {
            // The type of a later store says nothing of what may read the earlier one.
            dead.push(Location { tag: None, ..location });
        }
        if !matches!(kind, Kind::Store(access) if is_plain(access)) {
            is_leaving &= is_marker(kind);
            // If control leaves here, a caller or a handler may see what was stored.
            let may_leave = !always_continues(editor, instruction);
            let is_private = |it: &Location| {
                it.object.is_some_and(|object| {
                    matches!(editor.kind(object), Kind::Alloca { .. })
                        && aliases.is_private(editor, object)
                })
            };
            dead.retain(|it| {
                (!may_leave || is_private(it)) && !aliases.may_read(editor, instruction, it)
            });
        }
    }
}
