//! What every target emits alike for a finished function: its labels, its own data, and its tables
//! for unwinding.

use rustc_hash::FxHashMap;
use seldag_base::{Align, IndexVec};
use seldag_object::dwarf::{CodeMap, CodePoint};
use seldag_object::relaxation::Relaxation;
use seldag_object::unwind::{
    CallSite, FrameEdit, FrameRow, FrameTable, ThrowingCall, UnwindTables,
};
use seldag_object::{Code, DataPlace, Label, LocalData, Reference, Symbol};

use super::debug_marks::{Mark, Marks};
use crate::ir::description::Opcode;
use crate::ir::function::{Data, Function};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::ir::registers::PhysicalRegister;

/// The late labels before this one are the ends of the code and the unwind tables.
const FIRST_MARK: usize = 5;

/// What unwind tables need to know about a target.
#[derive(Clone, Copy, Debug)]
pub struct UnwindRules<'a> {
    /// The output's format.
    pub format: &'a seldag_object::Target,
    /// Whether the code may be loaded at any address.
    pub is_position_independent: bool,
    /// The DWARF number of the register that holds the return address.
    pub return_address: u8,
    /// The places in `code` at which the frame changes.
    pub rows: &'a [FrameRow],
    /// What inline assembly says about the frame.
    pub edits: &'a [FrameEdit],
    /// The finished code, which defines the labels of those rows.
    pub code: &'a Code,
}

impl Function {
    /// Blocks take the labels after the function's own.
    pub fn block_label(&self, block: Block) -> Label {
        Label::new(self.labels.len() + block.index())
    }

    /// Then each instruction has one, for the place just before it.
    pub fn instruction_label(&self, instruction: Instruction) -> Label {
        Label::new(self.labels.len() + self.blocks.len() + instruction.index())
    }

    fn late_label(&self, number: usize) -> Label {
        self.instruction_label(Instruction::new(self.instruction_count() + number))
    }

    /// The labels for the start and the end of the code, if an unwinder or a debugger needs them.
    pub fn end_labels(&self) -> Option<[Label; 2]> {
        (self.unwinding.needs_table || self.debugging.is_some())
            .then(|| [0, 1].map(|number| self.late_label(number)))
    }

    /// The label for a packet of the [`Marks`], by its position. Those past the last packet are
    /// free for a target.
    pub fn packet_label(&self, packet: usize) -> Label {
        self.late_label(FIRST_MARK + packet)
    }

    /// The label that a `LABEL` instruction defines.
    pub fn label_of(&self, instruction: Instruction) -> Label {
        match self[instruction].uses() {
            &[Operand::Address(address)]
                if let Symbol::Label(label) = self.addresses[address].symbol =>
            {
                label
            }
            _ => panic!("`{}` names no label", self.display_instruction(instruction)),
        }
    }

    /// Whether each block is entered other than by falling into it.
    pub fn entered_blocks(&self) -> IndexVec<Block, bool> {
        let mut is_entered = IndexVec::filled(false, self.blocks.len());
        for (position, &block) in self.layout.iter().enumerate() {
            let next = self.layout.get(position + 1).copied();
            is_entered[block] |= self.blocks[block].address_taken.is_some();
            let far = self.successors(block).filter(|&successor| Some(successor) != next);
            let unreached =
                next.filter(|&next| self.successors(block).all(|successor| successor != next));
            for block in far.chain(unreached) {
                is_entered[block] = true;
            }
        }
        let branches = self.layout.iter().flat_map(|&block| self.terminators(block));
        for instruction in branches.chain(self.namers()) {
            for block in self[instruction].operands.iter().filter_map(Operand::block) {
                is_entered[block] = true;
            }
        }
        for target in self.jump_table_targets() {
            is_entered[target] = true;
        }
        is_entered
    }

    /// The entries of all its jump tables.
    pub fn jump_table_targets(&self) -> impl Iterator<Item = Block> {
        self.labels
            .iter()
            .flat_map(
                |data| if let Data::JumpTable { targets, .. } = data { &targets[..] } else { &[] },
            )
            .copied()
    }

    /// Its constant pool and its jump tables. An absolute entry of those has `address_bytes` bytes.
    pub fn local_data(&self, address_bytes: u8) -> impl Iterator<Item = LocalData> {
        self.labels.enumerate().filter_map(move |(label, source)| {
            let mut data = seldag_object::Data::default();
            let align = match *source {
                Data::Code => return None,
                Data::Constant { ref bytes, align } => {
                    data.push_bytes(bytes);
                    align
                }
                Data::JumpTable { ref targets, is_relative } => {
                    let size = if is_relative { 4 } else { address_bytes };
                    for &target in targets {
                        let address = Symbol::Label(self.block_label(target)).into();
                        data.push_reference(Reference {
                            size,
                            address,
                            minus: is_relative.then_some(Symbol::Label(label)),
                        });
                    }
                    Align::of(size.into())
                }
            };
            Some(LocalData { label, align, place: DataPlace::Constants, data })
        })
    }

    /// Its frame for an unwinder or a debugger, and its exception table. They refer to the
    /// [ends](Self::end_labels) of the code, and to the labels of each `UNWIND` and of its landing
    /// pad.
    pub fn unwind_tables(&self, rules: UnwindRules) -> Vec<LocalData> {
        let Some(code) = self.end_labels() else { return Vec::new() };
        let dwarf_number = |register: PhysicalRegister| self.tables.registers[register].encoding;
        let slots: Vec<_> =
            self.unwinding.saved.iter().map(|at| (dwarf_number(at.register), at.offset)).collect();
        let label_offsets = label_offsets(rules.code);
        let row_offsets: Option<Vec<u32>> = label_offsets
            .as_ref()
            .map(|offsets| rules.rows.iter().map(|row| offsets[&row.label]).collect());
        let relaxation = match rules.code {
            Code::Binary(binary) => &binary.relaxation,
            Code::Text(_) => &Relaxation::default(),
        };
        let tables = UnwindTables {
            target: rules.format,
            is_position_independent: rules.is_position_independent,
            code,
            frame: FrameTable {
                at_entry: self.frame_rules_at_entry(),
                rows: rules.rows,
                edits: rules.edits,
                slots: &slots,
                label_offsets: row_offsets.as_deref(),
                relaxation,
            },
            return_address_register: self
                .unwinding
                .link_register
                .map_or(rules.return_address, dwarf_number),
            personality: self.unwinding.personality.as_ref(),
            calls: &self.throwing_calls(),
            label_offsets: label_offsets.as_ref(),
            first_free_label: self.late_label(2),
        };
        if self.unwinding.needs_table { tables.build() } else { vec![tables.build_for_debugger()] }
    }

    /// What may throw, in the order of the code, if the function has landing pads. Where a signal
    /// may throw, all the code between those that have a pad counts as a plain call.
    fn throwing_calls(&self) -> Vec<ThrowingCall> {
        let mut calls = Vec::new();
        if self.unwinding.personality.is_none() {
            return calls;
        }
        for &block in &self.layout {
            let mut has_plain_call = self.unwinding.is_asynchronous;
            let mut has_last_call = false;
            let mut site = None;
            for instruction in self.instructions(block) {
                if self.may_throw(instruction) {
                    has_plain_call |= has_last_call;
                    has_last_call = true;
                } else if self[instruction].opcode == Opcode::UNWIND {
                    site = self.call_site(instruction);
                }
            }
            // An `UNWIND` speaks for the last call of its block.
            if has_plain_call || (has_last_call && site.is_none()) {
                calls.push(ThrowingCall::Plain);
            }
            calls.extend(site.map(ThrowingCall::Caught));
        }
        if self.unwinding.is_asynchronous {
            calls.push(ThrowingCall::Plain);
        }
        calls
    }

    fn call_site(&self, unwind: Instruction) -> Option<CallSite> {
        let (landing, clauses) = self.landing_pad(unwind)?;
        Some(CallSite {
            start: self.start_of_assembly(unwind),
            return_address: self.instruction_label(unwind),
            landing_pad: self.block_label(landing),
            clauses,
        })
    }

    /// The labels that debug information refers to, if the function has any.
    pub fn code_map(&self, marks: &Marks) -> Option<CodeMap> {
        let point = |mark: &Mark| CodePoint {
            label: self.packet_label(mark.packet),
            origin: mark.origin.index(),
            ends_prologue: mark.ends_prologue,
        };
        let [start, end] = self.debugging.as_ref().and(self.end_labels())?;
        Some(CodeMap {
            start,
            end,
            points: marks.rows.iter().map(point).collect(),
            steps: marks.steps.clone(),
        })
    }
}

/// Where each label lies, if the code is encoded.
fn label_offsets(code: &Code) -> Option<FxHashMap<Label, u32>> {
    let Code::Binary(binary) = code else { return None };
    Some(binary.labels.iter().copied().collect())
}
