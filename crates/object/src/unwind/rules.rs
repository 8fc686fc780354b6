//! Call frame instructions (DWARF 5, section 6.4.2): how to find the caller's registers at each
//! address of a function.
//!
//! Each row is written as its difference from the row before. Linear in the number of rows.

use crate::data::Data;
use crate::ids::Label;
use crate::target::Target;
use crate::unwind::encoding::{DATA_FACTOR, distance, signed, unsigned};

const ADVANCE: u8 = 0x40;
const ADVANCE_1: u8 = 0x02;
const ADVANCE_2: u8 = 0x03;
const ADVANCE_4: u8 = 0x04;
const OFFSET: u8 = 0x80;
const RESTORE: u8 = 0xc0;
const REMEMBER_STATE: u8 = 0x0a;
const RESTORE_STATE: u8 = 0x0b;
pub(super) const DEFINE_CFA: u8 = 0x0c;
const DEFINE_CFA_OFFSET: u8 = 0x0e;
const VALUE_EXPRESSION: u8 = 0x16;
const REGISTER_PLUS_OFFSET: u8 = 0x70;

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
    /// A bit for each register that lies in its slot.
    pub saved: u64,
    /// The pointer of the shadow call stack, and how far it has moved since the entry.
    pub shadow_stack: Option<(u8, i8)>,
}

impl FrameRules {
    /// The rules at a function's first instruction.
    pub fn at_entry(stack_pointer: u8) -> Self {
        Self { base: stack_pointer, offset: 0, saved: 0, shadow_stack: None }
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
    /// The rules before the first row.
    pub at_entry: FrameRules,
    /// In the order of the code.
    pub rows: &'a [FrameRow],
    /// Each register that is ever saved, with the offset of its slot from the CFA.
    pub slots: &'a [(u8, i32)],
    /// The offset of each row's label. Assembly text has none, and leaves the distances to the
    /// assembler.
    pub label_offsets: Option<&'a [u32]>,
}

impl FrameTable<'_> {
    /// The instructions for a function whose code begins at `start`.
    pub(super) fn encode(&self, target: &Target, start: Label) -> Data {
        let mut program = Data::default();
        let mut current = self.at_entry;
        let mut remembered = None;
        for (index, row) in self.rows.iter().enumerate() {
            self.push_advance(&mut program, target, start, index);
            if remembered == Some(row.rules) {
                program.push_bytes(&[RESTORE_STATE]);
                remembered = None;
            } else {
                // The code after an epilogue usually has the whole frame again.
                let mut later = self.rows[index + 1..].iter().take(LONGEST_EPILOGUE);
                if remembered.is_none()
                    && current.saved != 0
                    && later.any(|later| later.rules == current)
                {
                    program.push_bytes(&[REMEMBER_STATE]);
                    remembered = Some(current);
                }
                self.push_changes(&mut program, current, row.rules);
            }
            current = row.rules;
        }
        program
    }

    /// Moves on to the row at `index` from the one before.
    fn push_advance(&self, program: &mut Data, target: &Target, start: Label, index: usize) {
        let row = &self.rows[index];
        let previous = index.checked_sub(1);
        let Some(offsets) = self.label_offsets else {
            let (label, delay) =
                previous.map_or((start, 0), |at| (self.rows[at].label, self.rows[at].delay));
            program.push_bytes(&[ADVANCE_4]);
            program.push_reference(distance(
                label,
                row.label,
                i64::from(row.delay) - i64::from(delay),
            ));
            return;
        };
        let address = |at: usize| offsets[at] + u32::from(self.rows[at].delay);
        let bytes = address(index) - previous.map_or(0, address);
        let (opcode, size) = match bytes {
            0..0x40 => return program.push_bytes(&[ADVANCE | bytes as u8]),
            0x40..0x100 => (ADVANCE_1, 1),
            0x100..0x1_0000 => (ADVANCE_2, 2),
            _ => (ADVANCE_4, 4),
        };
        program.push_bytes(&[opcode]);
        program.push_bytes(&target.bytes(bytes.into(), size).collect::<Vec<u8>>());
    }

    fn push_changes(&self, program: &mut Data, old: FrameRules, new: FrameRules) {
        if new.base != old.base {
            program.push_bytes(&[DEFINE_CFA, new.base]);
            program.push_bytes(&unsigned(new.offset as u64));
        } else if new.offset != old.offset {
            program.push_bytes(&[DEFINE_CFA_OFFSET]);
            program.push_bytes(&unsigned(new.offset as u64));
        }
        for &(register, offset) in self.slots {
            let bit = 1 << register;
            if new.saved & !old.saved & bit != 0 {
                program.push_bytes(&[OFFSET | register]);
                program.push_bytes(&unsigned((offset / DATA_FACTOR) as u64));
            } else if old.saved & !new.saved & bit != 0 {
                program.push_bytes(&[RESTORE | register]);
            }
        }
        match (old.shadow_stack, new.shadow_stack) {
            (None, Some((pointer, moved))) => {
                let back = signed(-i64::from(moved));
                program.push_bytes(&[
                    VALUE_EXPRESSION,
                    pointer,
                    1 + back.len() as u8,
                    REGISTER_PLUS_OFFSET + pointer,
                ]);
                program.push_bytes(&back);
            }
            (Some((pointer, _)), None) => program.push_bytes(&[RESTORE | pointer]),
            _ => {}
        }
    }
}
