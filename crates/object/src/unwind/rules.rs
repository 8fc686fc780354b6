//! The rules for finding the caller's registers at each address of a compiled function.
//!
//! Each row is written as its difference from the row before. Linear in the number of rows.

use gimli::constants::DW_CFA_restore;

use crate::data::Data;
use crate::ids::Label;
use crate::relaxation::Relaxation;
use crate::symbol::Symbol;
use crate::target::Target;
use crate::unwind::directive::FrameEdit;
use crate::unwind::program::FrameProgram;

/// How many rows ahead a state is sought again. An epilogue takes no more.
const LONGEST_EPILOGUE: usize = 4;

/// Where the caller's registers are at one place. All registers go by their DWARF numbers, which
/// are below 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRules {
    /// The canonical frame address (CFA), which is the stack pointer at entry, is this register
    /// plus `offset`.
    pub base: u8,
    /// The distance from `base` to the CFA.
    pub offset: i64,
    /// A register of any number that is added to `offset`, and how many times. It holds the size of
    /// a scalable register.
    pub scaled: Option<(u16, u16)>,
    /// Inline assembly has borrowed `base`, whose own value waits at the stack pointer.
    pub is_base_parked: bool,
    /// A bit for each register that lies in its slot.
    pub saved: u64,
    /// The pointer of the shadow call stack, and how far it has moved since the entry.
    pub shadow_stack: Option<(u8, i8)>,
}

impl FrameRules {
    /// The rules at a function's first instruction.
    pub fn at_entry(stack_pointer: u8) -> Self {
        Self {
            base: stack_pointer,
            offset: 0,
            scaled: None,
            is_base_parked: false,
            saved: 0,
            shadow_stack: None,
        }
    }
}

/// Rules that hold from one place in the code up to the next row.
#[derive(Clone, Copy, Debug)]
pub struct FrameRow {
    /// The row starts `delay` bytes after this.
    pub label: Label,
    /// See `label`.
    pub delay: u8,
    /// What holds from there on.
    pub rules: FrameRules,
}

/// A function's frame at each of its instructions.
#[derive(Clone, Copy, Debug)]
pub struct FrameTable<'a> {
    /// The rules before the first row. If the CFA has an offset there, the call has pushed the
    /// return address, which takes those bytes.
    pub at_entry: FrameRules,
    /// In the order of the code.
    pub rows: &'a [FrameRow],
    /// What inline assembly adds between the rows, in the same order.
    pub edits: &'a [FrameEdit],
    /// Each register that is ever saved, with the offset of its slot from the CFA.
    pub slots: &'a [(u8, i32)],
    /// The offset of each row's label. Assembly text has none, and leaves the distances to the
    /// assembler.
    pub label_offsets: Option<&'a [u32]>,
    /// Where the linker may change those offsets.
    pub relaxation: &'a Relaxation,
}

impl FrameTable<'_> {
    /// The instructions for a function whose code begins at `start`.
    pub(super) fn encode(&self, target: &Target, start: Label) -> Data {
        let mut program = FrameProgram::new(Symbol::Label(start), self.at_entry.offset);
        // The offsets of the edits' labels are not known.
        let label_offsets = self.label_offsets.filter(|_| self.edits.is_empty());
        let mut edits = self.edits.iter().peekable();
        let mut address = 0;
        let mut current = self.at_entry;
        let mut remembered = None;
        for (index, row) in self.rows.iter().enumerate() {
            while let Some(edit) = edits.next_if(|edit| edit.row == index) {
                follow(&mut program, edit);
            }
            let label = Symbol::Label(row.label);
            if let Some(offsets) = label_offsets {
                let next = offsets[index] + u32::from(row.delay);
                if self.relaxation.keeps_distance(address, next) {
                    program.advance_by(label, row.delay, next - address, target);
                } else {
                    program.advance_to(label, row.delay, next - address);
                }
                address = next;
            } else {
                program.advance_to(label, row.delay, u32::MAX);
            }
            if remembered == Some(row.rules) {
                program.restore_state();
                remembered = None;
            } else {
                if remembered.is_none() && self.comes_back(current, index) {
                    program.remember_state();
                    remembered = Some(current);
                }
                self.push_changes(&mut program, current, row.rules);
            }
            current = row.rules;
        }
        for edit in edits {
            follow(&mut program, edit);
        }
        program.data
    }

    /// Whether `rules` hold again soon after the row at `index`, as they usually do in the code
    /// after an epilogue.
    fn comes_back(&self, rules: FrameRules, index: usize) -> bool {
        // Going back to a remembered state would undo what the borrowing assembly has said.
        if rules.saved == 0 || self.rows[index].rules.is_base_parked {
            return false;
        }
        self.rows[index + 1..].iter().take(LONGEST_EPILOGUE).any(|later| later.rules == rules)
    }

    fn push_changes(&self, program: &mut FrameProgram, old: FrameRules, new: FrameRules) {
        if new.is_base_parked {
            program.define_cfa_through(self.at_entry.base, new.offset);
        } else if let Some((register, count)) = new.scaled {
            if (new.base, new.offset, new.scaled) != (old.base, old.offset, old.scaled) {
                program.define_scaled_cfa(new.base, new.offset, register, count);
            }
        } else if new.base != old.base || old.is_base_parked || old.scaled.is_some() {
            program.define_cfa(new.base.into(), new.offset);
        } else if new.offset != old.offset {
            program.set_cfa_offset(new.offset);
        }
        for &(register, offset) in self.slots {
            let bit = 1 << register;
            if new.saved & !old.saved & bit != 0 {
                program.save(register.into(), offset.into());
            } else if old.saved & !new.saved & bit != 0 {
                program.push(&[DW_CFA_restore.0 | register]);
            }
        }
        match (old.shadow_stack, new.shadow_stack) {
            (None, Some((pointer, moved))) => program.moved(pointer, -i64::from(moved)),
            (Some((pointer, _)), None) => program.push(&[DW_CFA_restore.0 | pointer]),
            _ => {}
        }
    }
}

fn follow(program: &mut FrameProgram, edit: &FrameEdit) {
    for directive in &edit.directives {
        program.follow(directive);
    }
}
