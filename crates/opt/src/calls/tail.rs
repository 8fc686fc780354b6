//! Marks the calls that may reuse their caller's frame.
//!
//! ```text
//! r = call f(x); ret r      =>      r = tail call f(x); ret r
//! ```
//!
//! The mark promises that the callee needs no stack object of the caller, so it is given only in a
//! function that has none. Linear.

use seldag_ir::{FunctionFlags, Intrinsic, Kind, ParameterFlags, TailCall, Value};

use crate::edit::editor::Editor;

pub(crate) fn mark_tail_calls(editor: &mut Editor) {
    let function = editor.function();
    let is_copy = |it: &seldag_ir::ParameterAttributes| it.flags.contains(ParameterFlags::BY_VALUE);
    if function.parameters.iter().any(is_copy)
        || editor.all_instructions().any(|it| needs_frame(editor, it))
    {
        return;
    }
    for block in editor.blocks() {
        let [.., last, _] = *editor.instructions(block) else { continue };
        let Kind::Call(call) = editor.kind(last) else { continue };
        let is_assembly =
            editor.callee(last).is_some_and(|it| matches!(editor.kind(it), Kind::InlineAsm { .. }));
        let site = editor.body.call_site_mut(call);
        if site.tail == TailCall::Unmarked && !is_assembly && !site.arguments.iter().any(is_copy) {
            site.tail = TailCall::Allowed;
        }
    }
}

/// Whether an instruction makes a pointer into the frame, or may come back to it.
fn needs_frame(editor: &Editor, instruction: Value) -> bool {
    use Intrinsic::{
        AddressOfReturnAddress, EhDwarfCfa, FrameAddress, StackAddress, StackSave, VaStart,
    };
    match editor.kind(instruction) {
        Kind::Alloca { .. } => true,
        Kind::Intrinsic(intrinsic, _) => matches!(
            intrinsic,
            AddressOfReturnAddress | EhDwarfCfa | FrameAddress | StackAddress | StackSave | VaStart
        ),
        kind => kind.call().is_some_and(|call| {
            editor.call_site(call).flags.contains(FunctionFlags::RETURNS_TWICE)
        }),
    }
}
