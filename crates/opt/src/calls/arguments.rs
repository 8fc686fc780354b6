//! What the calls of a function and its parameters tell one another. No signature changes.
//!
//! ```text
//! static f(a, b) { use a }                 static f(a, b) { use 7 }
//! f(7, x); f(7, y)                 =>      f(poison, poison); f(poison, poison)
//! ```
//!
//! A parameter takes the constant that every call passes, and an argument that the callee does not
//! use becomes poison, which takes no code. Both need a function whose callers are all known.
//! Linear.

use seldag_ir::{Kind, ParameterAttributes};

use crate::edit::editor::Editor;
use crate::program::summary::{Argument, Knowledge, direct_callee};

pub(crate) fn use_constants(editor: &mut Editor, knowledge: &Knowledge) {
    for (position, &argument) in knowledge.functions[editor.global].arguments.iter().enumerate() {
        if let Argument::Always(kind) = argument {
            let parameter = editor.parameters()[position];
            let ty = editor.ty(parameter);
            let constant = editor.body.constant(kind, ty, &[]);
            editor.replace(parameter, constant);
        }
    }
}

pub(crate) fn drop_unused(editor: &mut Editor, knowledge: &Knowledge) {
    for call in editor.all_instructions().collect::<Vec<_>>() {
        let Some(callee) = direct_callee(editor.module, editor, call) else { continue };
        let Some(summary) = &knowledge.functions[callee].summary else { continue };
        for &position in &summary.unused_parameters {
            let argument = editor.operand(call, position);
            if editor.kind(argument) == Kind::Poison {
                continue;
            }
            let ty = editor.ty(argument);
            editor.body.operands_mut(call)[position] = editor.body.poison(ty);
            let site = editor.kind(call).call().expect("it is a call");
            editor.body.call_site_mut(site).arguments[position] = ParameterAttributes::default();
            editor.note_change();
        }
    }
}
