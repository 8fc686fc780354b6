//! Says why a call was or was not inlined.

use std::fmt;

use seldag_base::{Remarks, Topic, Verdict};
use seldag_ir::{Global, Kind, Origin, Value};

use crate::edit::editor::Editor;

/// What becomes of a call, and why.
#[derive(Clone, Copy)]
pub(super) enum Decision {
    Forced,
    OnlyCall,
    Small { cost: u32, limit: u32 },
    TooLarge { cost: u32, limit: u32 },
    Barred(&'static str),
}

impl Decision {
    pub(super) fn inlines(self) -> bool {
        matches!(self, Self::Forced | Self::OnlyCall | Self::Small { .. })
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Forced => write!(out, "it is `alwaysinline`"),
            Self::OnlyCall => write!(out, "this is its only call"),
            Self::Small { cost, limit } if cost > limit => {
                write!(out, "these arguments bring its cost of {cost} within the limit of {limit}")
            }
            Self::Small { cost, limit } => write!(out, "it costs {cost}, and the limit is {limit}"),
            Self::TooLarge { cost, limit } => {
                write!(out, "it costs {cost}, and the limit here is {limit}")
            }
            Self::Barred(reason) => out.write_str(reason),
        }
    }
}

#[cold]
pub(super) fn note(
    remarks: &mut Remarks<Origin>,
    editor: &Editor,
    call: Value,
    callee: Global,
    decision: Decision,
) {
    let name = String::from_utf8_lossy(&editor.module.globals[callee].name);
    let (verdict, not) =
        if decision.inlines() { (Verdict::Passed, "") } else { (Verdict::Missed, "not ") };
    let text = format!("`{name}` is {not}inlined: {decision}");
    remarks.add(Topic::Inline, verdict, Some(editor.origin(call)), text);
}

/// Explains an instruction that is no direct call of a function, if it is a call at all.
#[cold]
pub(super) fn note_other(remarks: &mut Remarks<Origin>, editor: &Editor, instruction: Value) {
    let (Kind::Call(_) | Kind::Invoke(_)) = editor.kind(instruction) else { return };
    let Some(callee) = editor.callee(instruction) else { return };
    if let Some(global) = editor.as_global(callee) {
        let reason = "it is no plain function of the type and the convention of this call";
        note(remarks, editor, instruction, global, Decision::Barred(reason));
    } else if !matches!(editor.kind(callee), Kind::InlineAsm { .. }) {
        let text = "the call is not inlined: it goes through a pointer";
        remarks.add(Topic::Inline, Verdict::Missed, Some(editor.origin(instruction)), text);
    }
}
