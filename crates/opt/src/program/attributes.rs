//! Infers what a function does to memory and to control, and what it does with its pointers.
//!
//! Only an exact definition counts. Another module's copy of an inline function may have been
//! optimised less, and still do what this one no longer does. Linear.

use seldag_base::BitSet;
use seldag_ir::{Body, FunctionFlags, Kind, Linkage, ParameterFlags, Value};

use super::summary::Summary;
use crate::analysis::alias::{PointerUse, escaping_pointers, pointer_uses};
use crate::analysis::effects::{MemoryOperation, call_flags, is_marker, is_plain, may_unwind};
use crate::analysis::initializers::is_definitive;
use crate::analysis::pointers::object;
use crate::edit::editor::Editor;

pub(super) fn infer(editor: &Editor, summary: &mut Summary) {
    let linkage = editor.module.globals[editor.global].linkage;
    let is_exact = linkage.is_local()
        || (linkage == Linkage::External && is_definitive(editor.module, editor.global));
    if !is_exact || editor.function().attributes.flags.contains(FunctionFlags::OPT_NONE) {
        return;
    }
    let mut flags = FunctionFlags::NO_MEMORY | FunctionFlags::NO_UNWIND | FunctionFlags::NO_RETURN;
    flags.set(FunctionFlags::WILL_RETURN, !editor.cfg().has_cycle());
    for instruction in editor.all_instructions() {
        flags &= allowed_by(editor, instruction);
    }
    if flags.contains(FunctionFlags::NO_RETURN) {
        flags -= FunctionFlags::WILL_RETURN;
    }
    summary.flags = flags;
    if editor.parameters().iter().any(|&parameter| editor.ty(parameter).is_pointer()) {
        summary.parameters = pointer_attributes(editor);
    }
    // Outside code may call any other with what the ABI demands, and another copy may need it.
    if linkage.is_local() {
        summary.unused_parameters = unused_parameters(editor);
    }
}

/// The attributes that a function can have if it has this instruction.
fn allowed_by(editor: &Editor, instruction: Value) -> FunctionFlags {
    let all = FunctionFlags::all();
    let reading = |pointer| access(editor, pointer, FunctionFlags::NEVER_READS);
    let writing = |pointer| access(editor, pointer, FunctionFlags::NEVER_WRITES);
    match editor.kind(instruction) {
        Kind::Return => all - FunctionFlags::NO_RETURN,
        Kind::Resume => all - FunctionFlags::NO_UNWIND,
        Kind::Load(how) if is_plain(how) => reading(editor.operand(instruction, 0)),
        Kind::Store(how) if is_plain(how) => writing(editor.operand(instruction, 1)),
        Kind::Load(_)
        | Kind::Store(_)
        | Kind::AtomicRmw(..)
        | Kind::CmpXchg { .. }
        | Kind::Fence { .. }
        | Kind::VaArg => all - FunctionFlags::NO_MEMORY - FunctionFlags::WILL_RETURN,
        // A pad that does not stop for every exception lets the others pass.
        Kind::LandingPad { is_cleanup: false } => all - FunctionFlags::NO_UNWIND,
        kind if is_marker(kind) => all,
        kind if kind.call().is_some() => match MemoryOperation::of(editor, instruction) {
            Some(operation) => {
                writing(operation.destination) & operation.source.map_or(all, reading)
            }
            None => allowed_by_call(editor, instruction),
        },
        _ => all,
    }
}

/// The same for an access through `pointer`, which would rule out `never`.
fn access(editor: &Editor, pointer: Value, never: FunctionFlags) -> FunctionFlags {
    let all = FunctionFlags::all();
    match object(editor, pointer).map(|object| editor.kind(object)) {
        Some(Kind::Alloca { .. }) => all,
        Some(Kind::Parameter(_)) => all - never,
        _ => all - never - FunctionFlags::ONLY_ARGUMENT_MEMORY,
    }
}

fn allowed_by_call(editor: &Editor, call: Value) -> FunctionFlags {
    let inherited = FunctionFlags::NO_MEMORY | FunctionFlags::WILL_RETURN;
    let mut allowed = FunctionFlags::all() - (inherited - call_flags(editor, call));
    // An unwinder looks for a handler in the callers before it runs any cleanup.
    if may_unwind(editor, call) {
        allowed -= FunctionFlags::NO_UNWIND;
    }
    let site = editor.call_site(editor.kind(call).call().expect("it is a call"));
    if site.flags.intersects(FunctionFlags::CONVERGENT | FunctionFlags::RETURNS_TWICE) {
        allowed -= inherited;
    }
    for (&argument, stated) in editor.arguments(call).iter().zip(&site.arguments) {
        if stated.flags.contains(ParameterFlags::BY_VALUE) {
            allowed &= access(editor, argument, FunctionFlags::NEVER_READS);
        } else if editor.ty(argument).scalar().is_pointer()
            && !allowed.contains(FunctionFlags::NO_MEMORY)
        {
            allowed &= access(editor, argument, FunctionFlags::empty());
        }
    }
    allowed
}

fn pointer_attributes(editor: &Editor) -> Vec<ParameterFlags> {
    let mut pointers = editor.parameters().to_vec();
    pointers.retain(|&parameter| editor.ty(parameter).is_pointer());
    let uses = pointer_uses(editor, &editor.cfg(), &pointers);
    let escaped = escaping_pointers(editor, &uses);
    let mut written = BitSet::default();
    for PointerUse { user, position, root } in uses {
        if !only_reads(editor, user, position) {
            written.insert(root);
        }
    }
    let attributes = |&parameter: &Value| {
        let mut flags = ParameterFlags::empty();
        if editor.ty(parameter).is_pointer() && !escaped.contains(parameter) {
            flags |= ParameterFlags::NO_CAPTURE;
            flags.set(ParameterFlags::READ_ONLY, !written.contains(parameter));
        }
        flags
    };
    editor.parameters().iter().map(attributes).collect()
}

fn only_reads(body: &Body, user: Value, position: usize) -> bool {
    match body.kind(user) {
        Kind::Load(_) | Kind::GetElementPtr(_) | Kind::ICmp(_) => true,
        _ if MemoryOperation::of(body, user).is_some() => position == 1,
        Kind::Call(call) | Kind::Invoke(call) => {
            let harmless = ParameterFlags::READ_ONLY | ParameterFlags::BY_VALUE;
            body.call_site(call)
                .arguments
                .get(position)
                .is_some_and(|it| it.flags.intersects(harmless))
                || call_flags(body, user).contains(FunctionFlags::NEVER_WRITES)
        }
        _ => false,
    }
}

fn unused_parameters(editor: &Editor) -> Vec<usize> {
    let uses = editor.use_counts();
    // These say where an argument goes, or that the call itself looks at it.
    let needed = ParameterFlags::BY_VALUE
        | ParameterFlags::STRUCT_RETURN
        | ParameterFlags::RETURNED
        | ParameterFlags::NEST
        | ParameterFlags::IN_REGISTER;
    let is_unused = |&position: &usize| {
        uses[editor.parameters()[position]] == 0
            && !editor.function().parameters[position].flags.intersects(needed)
    };
    (0..editor.parameters().len()).filter(is_unused).collect()
}
