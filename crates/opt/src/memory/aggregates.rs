//! Turns a load or a store of a small struct or array into one for each of its scalars.
//!
//! ```text
//! store {i64, ptr} v, p     =>     store (extractvalue v, 0), p
//!                                  store (extractvalue v, 1), p + 8
//! ```

use seldag_ir::{Kind, Type, Types, Value};

use crate::analysis::effects::is_plain;
use crate::edit::build::Builder;
use crate::edit::editor::Editor;

/// The most members that an aggregate may have, counting those of its members.
const MAX_MEMBERS: u64 = 24;

struct Leaf {
    path: Vec<u32>,
    offset: u64,
    ty: Type,
}

pub(super) fn split_accesses(editor: &mut Editor) {
    for block in editor.blocks() {
        let is_split = |&value: &Value| aggregate_of(editor, value).is_some();
        if !editor.instructions(block).iter().any(is_split) {
            continue;
        }
        let mut list = Vec::new();
        for instruction in editor.body.take_instructions(block) {
            list.push(instruction);
            let ty = aggregate_of(editor, instruction);
            if let Some(leaves) = ty.and_then(|ty| leaves(editor.types(), ty)) {
                split(&mut Builder::new(editor, &mut list, instruction), instruction, &leaves);
            }
        }
        editor.body.set_instructions(block, list);
    }
    editor.commit();
}

fn aggregate_of(editor: &Editor, instruction: Value) -> Option<Type> {
    let ty = match editor.kind(instruction) {
        Kind::Load(access) if is_plain(access) => editor.ty(instruction),
        Kind::Store(access) if is_plain(access) => editor.ty(editor.operand(instruction, 0)),
        _ => return None,
    };
    if ty.is_aggregate() { Some(ty) } else { None }
}

fn leaves(types: &Types, ty: Type) -> Option<Vec<Leaf>> {
    let mut found = Vec::new();
    let mut pending = vec![Leaf { path: Vec::new(), offset: 0, ty }];
    let mut budget = MAX_MEMBERS;
    while let Some(part) = pending.pop() {
        if !part.ty.is_aggregate() {
            found.push(part);
            continue;
        }
        let count = types.member_count(part.ty);
        budget = budget.checked_sub(count)?;
        for index in (0..count).rev() {
            pending.push(Leaf {
                path: [&part.path[..], &[index as u32]].concat(),
                offset: part.offset + types.member_offset(part.ty, index),
                ty: types.member(part.ty, index),
            });
        }
    }
    Some(found)
}

fn split(builder: &mut Builder, instruction: Value, leaves: &[Leaf]) {
    match (builder.editor.kind(instruction), builder.editor.operands(instruction)) {
        (Kind::Load(access), &[pointer]) => {
            let ty = builder.editor.ty(instruction);
            let mut whole = builder.editor.undef(ty);
            for leaf in leaves {
                let address = builder.offset(pointer, leaf.offset);
                let part =
                    builder.load(leaf.ty, address, access.align.at_offset(leaf.offset as i64));
                whole = builder.add(Kind::InsertValue, ty, &[whole, part]);
                builder.editor.body.set_indices(whole, &leaf.path);
            }
            builder.editor.replace(instruction, whole);
        }
        (Kind::Store(access), &[whole, pointer]) => {
            for leaf in leaves {
                let part = builder.add(Kind::ExtractValue, leaf.ty, &[whole]);
                builder.editor.body.set_indices(part, &leaf.path);
                let address = builder.offset(pointer, leaf.offset);
                builder.store(part, address, access.align.at_offset(leaf.offset as i64));
            }
            builder.editor.remove(instruction);
        }
        _ => unreachable!("it is a load or a store"),
    }
}
