//! Builds the frame entries and the exception table of one compiled function.

use gimli::constants::{DW_EH_PE_absptr, DW_EH_PE_indirect};
use rustc_hash::FxHashMap;
use seldag_base::Align;

use crate::chunk::{DataPlace, LocalData};
use crate::data::{Data, Reference};
use crate::ids::Label;
use crate::symbol::Symbol;
use crate::target::Target;
use crate::unwind::directive::EncodedPointer;
use crate::unwind::entry::{FrameEntry, RELATIVE};
use crate::unwind::exceptions::{ExceptionTable, Personality, ThrowingCall};
use crate::unwind::rules::FrameTable;

/// All that the tables of one function say.
pub struct UnwindTables<'a> {
    /// The output's format.
    pub target: &'a Target,
    /// Whether the code may be loaded at any address.
    pub is_position_independent: bool,
    /// The ends of the code.
    pub code: [Label; 2],
    /// Where the caller's registers are.
    pub frame: FrameTable<'a>,
    /// A DWARF number.
    pub return_address_register: u8,
    /// Given if the function has landing pads.
    pub personality: Option<&'a Personality>,
    /// In the order of the code.
    pub calls: &'a [ThrowingCall],
    /// Where the labels lie, if the code is encoded.
    pub label_offsets: Option<&'a FxHashMap<Label, u32>>,
    /// Three labels in a row, from this one, are free for the tables.
    pub first_free_label: Label,
}

impl UnwindTables<'_> {
    /// The function's entry in `.eh_frame`, and its exception table.
    pub fn build(&self) -> Vec<LocalData> {
        let [entry_label, table_label, pointer_label] =
            [0, 1, 2].map(|index| Label::new(self.first_free_label.index() + index));
        let mut entry = self.frame_entry();
        let mut tables = Vec::new();
        // Landing pads that no call reaches still show that the personality is in use.
        if let Some(personality) = self.personality
            && !personality.clauses.is_empty()
        {
            let mut table = ExceptionTable::new(self.target, self.code, personality, self.calls);
            if self.is_position_independent {
                table = table.position_independent(table_label);
            }
            let table = match self.label_offsets {
                Some(offsets) if self.frame.relaxation.shrinkable.is_empty() => {
                    table.with_offsets(offsets)
                }
                Some(offsets) => table.with_labels(offsets[&self.code[1]]),
                None => table.with_labels(u32::MAX),
            };
            tables.push(self.local(table_label, DataPlace::ExceptionTable, table));
            let address = Symbol::Label(table_label).into();
            entry.exception_table = Some(EncodedPointer { encoding: RELATIVE, address });

            let address = personality.routine.clone().into();
            if self.is_position_independent {
                // `.eh_frame` is read-only, so the loader fills in a pointer elsewhere.
                let size = self.target.pointer_size();
                let mut pointer = Data::default();
                pointer.push_reference(Reference { size, address, minus: None });
                tables.push(self.local(pointer_label, DataPlace::UnwindPointers, pointer));
                let encoding = DW_EH_PE_indirect.0 | RELATIVE;
                let address = Symbol::Label(pointer_label).into();
                entry.personality = Some(EncodedPointer { encoding, address });
            } else {
                entry.personality = Some(EncodedPointer { encoding: DW_EH_PE_absptr.0, address });
            }
        }
        self.follow_edits(&mut entry);
        let data = entry.for_unwinder(&Symbol::Label(entry_label));
        tables.insert(0, self.local(entry_label, DataPlace::UnwindFrames, data));
        tables
    }

    /// The frame alone, for a debugger, in a section that the program does not load.
    pub fn build_for_debugger(&self) -> LocalData {
        let mut entry = self.frame_entry();
        self.follow_edits(&mut entry);
        let data = entry.for_debugger(&Symbol::Label(self.first_free_label));
        self.local(self.first_free_label, DataPlace::DebugFrames, data)
    }

    fn frame_entry(&self) -> FrameEntry<'_> {
        FrameEntry::new(
            self.target,
            self.code.map(Symbol::Label),
            Some((self.frame.at_entry.base, self.frame.at_entry.offset as u8)),
            self.return_address_register,
            self.frame.encode(self.target, self.code[0]),
        )
    }

    fn follow_edits(&self, entry: &mut FrameEntry) {
        for directive in self.frame.edits.iter().flat_map(|edit| &edit.directives) {
            entry.follow(directive);
        }
    }

    fn local(&self, label: Label, place: DataPlace, data: Data) -> LocalData {
        LocalData { label, align: Align::of(self.target.pointer_size().into()), place, data }
    }
}
