//! The `.cfi_*` directives by which inline assembly changes the unwind table of its function.
//!
//! That table is written as data, also in assembly text. So no `.cfi_startproc` is open there, and
//! each directive gives way to the label that the table refers to. A macro may hold the directive,
//! so such a piece of text is printed as it was read, with its macros expanded:
//!
//! ```text
//! push 16    =>    addi sp, sp, -16
//!                  .Lcfi.0.1:
//! ```

use std::rc::Rc;

use crate::assembler::source::AddressOperands;
use crate::assembler::tokens::is_in_name;
use crate::text::names::Names;
use crate::unwind::directive::{FrameEdit, PlacedDirective};

/// The directives of one piece of text that lie outside any procedure of its own.
#[derive(Clone, Debug, Default)]
pub struct InlineCfi {
    pub(super) directives: Vec<PlacedDirective>,
    /// If there are any: the text with their labels in their place, and its operands.
    pub(super) rewritten: Option<(String, AddressOperands)>,
}

impl InlineCfi {
    /// The change to the table, if the compiler has made `row` rows before this text.
    pub fn edit(&self, row: usize) -> Option<FrameEdit> {
        if self.directives.is_empty() {
            return None;
        }
        Some(FrameEdit { row, directives: self.directives.clone() })
    }

    /// What to print for `text`, which is what the directives were read from.
    pub fn with_labels(&self, text: String, names: Names) -> String {
        match &self.rewritten {
            Some((rewritten, operands)) => operands.spell(rewritten, names),
            None => text,
        }
    }
}

/// What has been read of one piece of text, but for conditionals and what expands to more text.
#[derive(Default)]
pub(super) struct Transcript {
    entries: Vec<Entry>,
    /// How many calls of macros it lacks.
    pub calls: usize,
}

pub(super) enum Entry {
    Label(String),
    Statement(Rc<str>),
    /// The label that stands for a `.cfi_*` directive.
    FrameLabel(String),
}

impl Transcript {
    pub fn add(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    /// Takes out the current statement.
    pub fn retract(&mut self) {
        self.entries.pop();
    }

    /// The text, if it has a label that stands for a directive.
    pub fn rewritten(&self) -> Option<String> {
        if !self.entries.iter().any(|entry| matches!(entry, Entry::FrameLabel(_))) {
            return None;
        }
        let mut text = String::new();
        // The labels that wait for the end of a packet.
        let mut waiting = String::new();
        let mut is_in_packet = false;
        for entry in &self.entries {
            match entry {
                Entry::Label(name) if name.chars().all(is_in_name) => text += &format!("{name}:\n"),
                Entry::Label(name) => text += &format!("{name:?}:\n"),
                Entry::FrameLabel(name) => waiting += &format!("{name}:\n"),
                Entry::Statement(statement) => {
                    if statement.starts_with(['{', '}']) {
                        is_in_packet = &**statement == "{";
                    }
                    text += &format!("\t{statement}\n");
                }
            }
            if !is_in_packet {
                text += &std::mem::take(&mut waiting);
            }
        }
        // Later text may make labels from `\@`, so the assembler must count these calls too.
        if self.calls > 0 {
            let calls = self.calls;
            text += &format!(
                "\t.macro .Lcall\n\t.endm\n\t.rept {calls}\n\t.Lcall\n\t.endr\n\t.purgem .Lcall\n"
            );
        }
        Some(text)
    }
}
