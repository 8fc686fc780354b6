//! Emits an allocated function in one pass, with the labels that its tables refer to.

use seldag_base::{Align, BitSet};
use seldag_machine::{
    Block, Function, Goal, Instruction, Marks, Opcode, Operand, Properties, Units, UnwindRules,
};
use seldag_object::unwind::{FrameEdit, FrameRow, FrameRules};
use seldag_object::{Chunk, Code, Label, Names, PatchSite};
use seldag_target::{AssemblyError, Emission, Output};

use super::assembler::{self, Assembler};
use super::encode::NOP_BYTE;
use super::format::{RETURN_ADDRESS, object_format};
use super::layout::Layout;
use super::operation::{Operation, Suffix, Value};
use super::output::Writer;
use super::print::Printer;
use super::{loops, operands, stack_map, threads, zmm};
use crate::isa::condition::ConditionCode;
use crate::isa::registers::{self, RCX, RSP};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::{self, op::*};

/// That of functions and of loops, unless size matters more.
const CODE_ALIGN: Align = Align::of(16);
/// The size of an absolute entry of a jump table.
const ENTRY_BYTES: u8 = 8;
/// The prefix `notrack`.
const NO_TRACK: u8 = 0x3e;

struct Emitter<'a> {
    function: &'a Function,
    emission: &'a Emission<'a>,
    has_avx: bool,
    subtarget: Subtarget,
    /// The registers of parameters, or of a call's results, that may be whole `zmm` ones still.
    arrived: Units,
    out: Writer<'a>,
    /// It and all after it are unused.
    next_label: Label,
    has_code: bool,
    align: Align,
    /// Once the function has shown inline assembly.
    assembler: Option<Assembler>,
    patch_site: Option<PatchSite>,
    stack_map_sites: Vec<Instruction>,
    frame_rows: Vec<FrameRow>,
    frame_edits: Vec<FrameEdit>,
}

/// Emits a function that has only physical registers, its frame, and its final order of blocks.
pub fn emit_function(
    function: &Function,
    subtarget: Subtarget,
    emission: &Emission,
) -> Result<Chunk, AssemblyError> {
    let aligned = loops::aligned_blocks(function);
    let marks = function.marks(&aligned);
    emission.settle(function, |emission| {
        let mut emitter = Emitter::new(function, subtarget, emission);
        emitter.run(&marks, &aligned)?;
        emitter.finish(&marks).map_err(|message| AssemblyError { origin: None, message })
    })
}

/// The blocks that an indirect jump or an unwinder may enter.
fn landings(function: &Function) -> BitSet<Block> {
    let mut landings = BitSet::default();
    for block in function.jump_table_targets() {
        landings.insert(block);
    }
    for &block in &function.layout {
        if function.blocks[block].address_taken.is_some() {
            landings.insert(block);
        }
        let unwinds =
            function.instructions(block).filter(|&at| function[at].opcode == Opcode::UNWIND);
        for pad in unwinds.filter_map(|unwind| function[unwind].target()) {
            landings.insert(pad);
        }
    }
    landings
}

impl<'a> Emitter<'a> {
    fn new(function: &'a Function, subtarget: Subtarget, emission: &'a Emission<'a>) -> Self {
        let out = match emission.output {
            Output::Binary => Writer::Binary(Layout::default()),
            Output::Text(symbols) => {
                let names = Names { symbols, owner: emission.symbol, is_reserved_word: |_| false };
                Writer::Text(Printer { text: Vec::new(), names })
            }
        };
        Self {
            function,
            emission,
            has_avx: subtarget.has(Features::AVX),
            subtarget,
            arrived: function.frame.parameter_registers,
            out,
            next_label: function.packet_label(function.instruction_count() + function.layout.len()),
            has_code: false,
            align: if function.goal == Goal::Size { Align::BYTE } else { CODE_ALIGN },
            assembler: None,
            patch_site: None,
            stack_map_sites: Vec::new(),
            frame_rows: Vec::new(),
            frame_edits: Vec::new(),
        }
    }

    /// Puts a new label here.
    fn mark_place(&mut self) -> Label {
        let label = self.next_label;
        self.next_label = Label::new(label.index() + 1);
        self.out.label(label);
        label
    }

    /// `marks` count the instructions and the padding of the `aligned` blocks, in the order of the
    /// code.
    fn run(&mut self, marks: &Marks, aligned: &BitSet<Block>) -> Result<(), AssemblyError> {
        let function = self.function;
        // A deleted block whose address is taken still needs some address.
        for &number in &function.dead_addresses {
            self.out.block_address(number);
        }
        let end_labels = function.end_labels();
        if let Some([start, _]) = end_labels {
            self.out.label(start);
        }
        self.mark_landing();
        self.open_patch_site();
        self.split_arrived();

        let is_entered = function.entered_blocks();
        let mut is_listed = BitSet::default();
        for block in function.jump_table_targets() {
            is_listed.insert(block);
        }
        let landings =
            if self.subtarget.protects_branches { landings(function) } else { BitSet::default() };
        let mut labelled = marks.labelled.iter().peekable();
        let mut position = 0;
        let mut next_label = || {
            position += 1;
            labelled.next_if(|&&at| at + 1 == position).map(|&at| function.packet_label(at))
        };
        let frame_rules = end_labels.map(|_| function.frame_rules_by_block());
        for &block in &function.layout {
            if aligned.contains(block) {
                if let Some(label) = next_label() {
                    self.out.label(label);
                }
                self.out.align(CODE_ALIGN);
            }
            let is_public = is_listed.contains(block) || function.unwinding.personality.is_some();
            if is_public || is_entered[block] {
                self.out.target(function.block_label(block), is_public);
            }
            if let Some(number) = function.blocks[block].address_taken {
                self.out.block_address(number);
            }
            // The rules from here on, if they may have changed.
            let mut rules = frame_rules.as_ref().map(|by_block| by_block[block]);
            for instruction in function.instructions(block) {
                if let Some(changed) = rules.take() {
                    self.describe_frame(changed);
                }
                if let Some(label) = next_label() {
                    self.out.label(label);
                }
                if landings.contains(block) && function.first(block) == Some(instruction) {
                    self.mark_landing();
                }
                if end_labels.is_some() && function[instruction].frame_step.is_some() {
                    rules = Some(function.frame_rules_after(instruction, self.frame_rules()));
                }
                self.instruction(instruction).map_err(AssemblyError::at(function, instruction))?;
            }
            self.split_arrived();
            if landings.contains(block) && function.first(block).is_none() {
                self.mark_landing();
            }
            // The padding before the next block may run.
            if let Some(changed) = rules.filter(|_| function.successors(block).next().is_some()) {
                self.describe_frame(changed);
            }
        }
        if let Some([_, end]) = end_labels {
            self.out.label(end);
        }
        Ok(())
    }

    fn split_arrived(&mut self) {
        zmm::split(std::mem::replace(&mut self.arrived, Units::NONE), &mut self.out);
    }

    /// Lets an indirect branch land here.
    fn mark_landing(&mut self) {
        if self.subtarget.protects_branches {
            let mark = Operation::new(table::row(ENDBR64).expect("it is real"), false);
            self.out.operation(&mark).expect("it has no operands");
        }
    }

    fn frame_rules(&self) -> FrameRules {
        self.frame_rows.last().map_or_else(|| self.function.frame_rules_at_entry(), |row| row.rules)
    }

    /// Tells an unwinder that `rules` hold from here on.
    fn describe_frame(&mut self, rules: FrameRules) {
        if self.frame_rules() != rules {
            let label = self.mark_place();
            self.frame_rows.push(FrameRow { label, delay: 0, rules });
        }
    }

    /// Emits the no-ops that a tracer may overwrite, if the function has any. They come before all
    /// else.
    fn open_patch_site(&mut self) {
        let Some([nops_before, nops_after]) = self.function.frame.patchable_nops else { return };
        let entry = self.mark_place();
        self.out.bytes(&vec![NOP_BYTE; nops_after as usize]);
        self.patch_site = Some(PatchSite { entry, nop: vec![NOP_BYTE], nops_before });
    }

    fn instruction(&mut self, instruction: Instruction) -> Result<(), String> {
        let function = self.function;
        let data = &function[instruction];
        let fault = |what: &str| format!("{what}: {}", function.display_instruction(instruction));
        self.has_code |= data.opcode.row().is_some();
        // The labels after a call must stay at its return address.
        if self.arrived != Units::NONE && !matches!(data.opcode, Opcode::LABEL | Opcode::UNWIND) {
            self.split_arrived();
        }
        match (data.opcode, data.uses()) {
            (Opcode::LABEL, _) => self.out.label(function.label_of(instruction)),
            (Opcode::UNWIND, _) => self.out.label(function.instruction_label(instruction)),
            (Opcode::ASSEMBLY, _) => self.inline_assembly(instruction)?,
            (STACK_MAP | PATCH_POINT, _) => {
                self.stack_map_sites.push(instruction);
                stack_map::emit_site(function, instruction, &mut self.out)?
            }
            (JMP, &[Operand::Block(to), ..]) => self.out.branch(None, function.block_label(to)),
            (JCC, &[Operand::Block(to), condition, ..]) => {
                self.out.branch(Some(ConditionCode::of(condition)), function.block_label(to))
            }
            (CALL, &[callee, ..])
                if let Some(variable) = operands::number(function, callee)
                    && matches!(variable.suffix, Suffix::TlsGd | Suffix::TlsLd) =>
            {
                threads::find(variable, self.subtarget, &mut self.out)?
            }
            (RETURN_TO_HANDLER, _) => self.return_to_handler()?,
            (mut opcode, _) => {
                let may_pass_zmm = self.subtarget.has(Features::AVX512F)
                    && function.has(instruction, Properties::CALL | Properties::RETURN);
                if may_pass_zmm {
                    zmm::join(function.units_of(data.uses()), &mut self.out);
                    self.arrived = function.units_of(data.definitions());
                }
                if matches!(opcode, UNTRACKED_CALL | UNTRACKED_TAIL_JMP) {
                    self.out.bytes(&[NO_TRACK]);
                    opcode = if opcode == UNTRACKED_CALL { CALL_R } else { TAIL_JMP_R };
                }
                let row = table::row(opcode).ok_or_else(|| fault("this is no real instruction"))?;
                let operation = operands::operation(function, data, row, self.has_avx)
                    .ok_or_else(|| fault("the operands do not suit the instruction"))?;
                self.out.operation(&operation).map_err(fault)?;
                // `longjmp` comes back here by a jump.
                if function.frame.calls_returns_twice && function.has(instruction, Properties::CALL)
                {
                    self.mark_landing();
                }
            }
        }
        Ok(())
    }

    fn inline_assembly(&mut self, instruction: Instruction) -> Result<(), String> {
        let Emission { symbol, assembly: pass, .. } = *self.emission;
        let assembler =
            self.assembler.get_or_insert_with(|| Assembler::of_function(symbol.index(), pass));
        let (items, cfi) = assembler.inline(self.function, instruction)?;
        self.frame_edits.extend(cfi.edit(self.frame_rows.len()));
        self.align = self.align.max(assembler::alignment(&items));
        self.has_code |= items.iter().any(|item| item.size(0, |_| 1) > 0);
        match &mut self.out {
            Writer::Binary(layout) => layout.append(items),
            Writer::Text(printer) => {
                let text =
                    assembler.inline_text(self.function, instruction, &cfi, printer.names)?;
                writeln!(printer, "\t# inline assembly\n\t{text}");
            }
        }
        Ok(())
    }

    /// Goes to the address at `rcx`, with the stack above that. A shadow stack would refuse a
    /// `ret`.
    fn return_to_handler(&mut self) -> Result<(), &'static str> {
        let [rsp, rcx] = [RSP, RCX].map(|register| Value::Register(registers::number(register)));
        self.out.operation(&Operation::of(MOV64_RR, &[rsp, rcx]))?;
        self.out.operation(&Operation::of(POP64_R, &[rcx]))?;
        self.out.operation(&Operation::of(JMP_R, &[rcx]))
    }

    fn finish(mut self, marks: &Marks) -> Result<Chunk, String> {
        let function = self.function;
        let code = match self.out {
            Writer::Binary(mut layout) => {
                // Only blocks are the targets of branches, and their labels come first.
                let mut label_count = function.instruction_label(Instruction::new(0)).index();
                if let Some(assembler) = &self.assembler {
                    label_count = layout.bind_names(label_count, &assembler.exported());
                }
                Code::Binary(layout.finish(label_count, true)?)
            }
            Writer::Text(printer) => Code::Text(printer.text),
        };
        let mut chunk = Chunk::new(code, self.align);
        if let Some(assembler) = &mut self.assembler {
            let assembled = assembler.finish()?;
            let is_text = matches!(chunk.code, Code::Text(_));
            chunk.assembled = if is_text { assembled.without_contents() } else { assembled };
        }
        chunk.data.extend(function.local_data(ENTRY_BYTES));
        if function.end_labels().is_some() {
            let tables = function.unwind_tables(UnwindRules {
                format: &object_format(),
                is_position_independent: self.emission.is_position_independent,
                return_address: RETURN_ADDRESS,
                rows: &self.frame_rows,
                edits: &self.frame_edits,
                code: &chunk.code,
            });
            chunk.data.extend(tables);
        }
        chunk.map = function.code_map(marks).filter(|_| self.has_code);
        chunk.stack_map =
            function.stack_map(stack_map::records(function, &self.stack_map_sites, self.has_avx));
        chunk.patch_site = self.patch_site;
        Ok(chunk)
    }
}
