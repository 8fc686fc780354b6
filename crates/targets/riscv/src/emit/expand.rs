//! Turns the instructions of an allocated function into real ones. One pass.

use std::borrow::Cow;
use std::cell::OnceCell;

use seldag_base::BitSet;
use seldag_machine::{
    Function, Instruction, InstructionData, Liveness, Marks, Opcode, Operand, Units,
};
use seldag_object::assembler::{AssemblyPass, Scope};
use seldag_object::stack_map::Record;
use seldag_object::unwind::{FrameEdit, FrameRow, FrameRules};
use seldag_object::{Label, Names, PatchSite};
use seldag_target::{AssemblyError, Emission};
use smallvec::SmallVec;

use super::assembler::{Assembler, DIALECT, SYNTAX};
use super::operation::Operation;
use super::stream::{Code, Item, Shrinkage, Stream};
use crate::emit::vector::VectorEmitter;
use crate::isa::aliases::HIGH_HALF;
use crate::isa::registers::{self, RA, T0};
use crate::isa::relocation::{R_RISCV_HI20, R_RISCV_LO12_I};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::{self, op::*};
use crate::isa::vector;

pub struct Expander<'a> {
    function: &'a Function,
    pub stream: Stream<'a>,
    /// Once the function has shown inline assembly.
    pub assembler: Option<Assembler>,
    /// Tells the labels of its inline assembly from those of other functions.
    scope: usize,
    pass: Option<&'a AssemblyPass>,
    /// For assembly text.
    pub names: Option<Names<'a>>,
    pub records: Vec<Record>,
    pub patch_site: Option<PatchSite>,
    pub frame_rows: Vec<FrameRow>,
    pub frame_edits: Vec<FrameEdit>,
    liveness: OnceCell<Liveness>,
    /// The last select, if it left its condition as it was, and the length of the stream after it.
    open_select: Option<(Instruction, usize)>,
}

/// The number of a register, or an immediate as it is. An address is the linker's to fill in.
fn value(operand: &Operand) -> i32 {
    operand.physical_register().map_or(operand.immediate().unwrap_or(0) as i32, |register| {
        registers::number(register).into()
    })
}

/// Which of `s0` to `s11` the first two of `operands` are.
fn saved_indices(operands: &[Operand]) -> [i32; 2] {
    [0, 1].map(|position| {
        let index = operands[position].physical_register().and_then(registers::saved_index);
        index.expect("a paired move names saved registers").into()
    })
}

/// The size of `data`, if it is one real instruction.
pub fn encoded_bytes(data: &InstructionData, subtarget: Subtarget) -> Option<u32> {
    table::row(data.opcode)?;
    if data.uses().iter().any(|operand| matches!(operand, Operand::Address(_))) {
        return Some(4);
    }
    let values: SmallVec<[i32; 8]> = data.operands.iter().map(value).collect();
    Some(Operation::new(data.opcode, &values).compressed(subtarget).size())
}

impl<'a> Expander<'a> {
    pub fn new(
        function: &'a Function,
        subtarget: Subtarget,
        emission: &Emission<'a>,
        names: Option<Names<'a>>,
    ) -> Self {
        let stream = Stream {
            items: Vec::with_capacity(function.instruction_count()),
            subtarget,
            addresses: Cow::Borrowed(&function.addresses),
            next_label: function.packet_label(function.instruction_count()),
            shrinkage: Shrinkage::WhereMarked,
        };
        Self {
            function,
            stream,
            assembler: None,
            scope: emission.symbol.index(),
            pass: emission.assembly,
            names,
            records: Vec::new(),
            patch_site: None,
            frame_rows: Vec::new(),
            frame_edits: Vec::new(),
            liveness: OnceCell::new(),
            open_select: None,
        }
    }

    /// `marks` count the instructions in the order of the code.
    pub fn run(&mut self, marks: &Marks) -> Result<(), AssemblyError> {
        let function = self.function;
        // A deleted block whose address is taken still needs some address.
        for &number in &function.dead_addresses {
            self.stream.add(Code::BlockAddress(number));
        }
        let end_labels = function.end_labels();
        if let Some([start, _]) = end_labels {
            self.stream.add(Code::Label(start));
        }
        self.patch_site = self.open_patch_site();

        let is_entered = function.entered_blocks();
        let mut is_listed = BitSet::default();
        for block in function.jump_table_targets() {
            is_listed.insert(block);
        }
        let mut labelled = marks.labelled.iter().peekable();
        let mut position = 0;
        let frame_rules = function.end_labels().map(|_| function.frame_rules_by_block());
        for &block in &function.layout {
            let label = function.block_label(block);
            if is_listed.contains(block) || function.unwinding.personality.is_some() {
                self.stream.add(Code::Label(label));
            } else if is_entered[block] {
                self.stream.add(Code::Target(label));
            }
            if let Some(number) = function.blocks[block].address_taken {
                self.stream.add(Code::BlockAddress(number));
            }
            let mut rules = frame_rules.as_ref().map(|by_block| by_block[block]);
            for instruction in function.instructions(block) {
                if let Some(before) = rules {
                    self.describe_frame(before);
                    rules = Some(function.frame_rules_after(instruction, before));
                }
                if labelled.next_if_eq(&&position).is_some() {
                    self.stream.add(Code::Label(function.packet_label(position)));
                }
                position += 1;
                self.instruction(instruction).map_err(AssemblyError::at(function, instruction))?;
            }
        }
        if let Some([_, end]) = end_labels {
            self.stream.add(Code::Label(end));
        }
        Ok(())
    }

    /// Tells an unwinder that `rules` hold from here on.
    fn describe_frame(&mut self, rules: FrameRules) {
        if self.frame_rows.last().map_or(self.function.frame_rules_at_entry(), |row| row.rules)
            != rules
        {
            let label = self.stream.new_label();
            self.stream.add(Code::Label(label));
            self.frame_rows.push(FrameRow { label, delay: 0, rules });
        }
    }

    /// Emits the no-ops that a tracer may overwrite, if the function has any. They come before all
    /// else.
    fn open_patch_site(&mut self) -> Option<PatchSite> {
        let [nops_before, nops_after] = self.function.frame.patchable_nops?;
        let nop = Operation::new(ADDI, &[]).compressed(self.stream.subtarget);
        let entry = self.stream.new_label();
        self.stream.add(Code::Label(entry));
        for _ in 0..nops_after {
            self.stream.push(nop);
        }
        let bytes = nop.half.map_or(nop.word, u32::from).to_le_bytes();
        Some(PatchSite { entry, nop: bytes[..nop.size() as usize].into(), nops_before })
    }

    pub fn liveness(&self) -> &Liveness {
        self.liveness.get_or_init(|| Liveness::new(self.function))
    }

    fn instruction(&mut self, instruction: Instruction) -> Result<(), String> {
        let function = self.function;
        let stream = &mut self.stream;
        let data = &function[instruction];
        let values: SmallVec<[i32; 8]> = data.operands.iter().take(8).map(value).collect();
        match (data.opcode, data.uses()) {
            (Opcode::LABEL, _) => stream.add(Code::Label(function.label_of(instruction))),
            (Opcode::UNWIND, _) => stream.add(Code::Label(function.instruction_label(instruction))),
            (Opcode::ASSEMBLY, _) => return self.inline_assembly(instruction),
            (STACK_MAP | PATCH_POINT, _) => return self.stack_map(instruction),
            (MOVE_UNLESS | MOVE_FLOAT_UNLESS, _) => self.select(instruction, &values),
            (COMPARE_EXCHANGE, _) => compare_exchange(stream, &values),
            (COMPARE_AND_SWAP, _) => {
                let opcode = [AMOCAS_B, AMOCAS_H, AMOCAS_W, AMOCAS_D][values[5].ilog2() as usize];
                stream.emit(opcode, &values[1..5])
            }
            (READ_COUNTER, _) => read_counter(stream, &values),
            (LI, &[Operand::Immediate(number)]) => stream.load_number(values[0], number),
            (LA, &[Operand::Address(address)]) => {
                stream.load_address(stream.high_relocation(address), address, values[0])
            }
            // Only if `remove-extensions` is disabled.
            (EXTENDED, _) => stream.emit(ADDI, &[values[0], values[1], 0]),
            (ZERO_EXTEND, _) if stream.subtarget.has(Features::ZBA) => {
                stream.emit(if values[2] == 0 { ADD_UW } else { SLLI_UW }, &values)
            }
            (ZERO_EXTEND, _) => {
                stream.emit(SLLI, &[values[0], values[1], 32]);
                stream.emit(SRLI, &[values[0], values[0], 32 - values[2]]);
            }
            (J, &[Operand::Block(to)]) => stream.branch(JAL, &[0], function.block_label(to)),
            (JR, _) => stream.emit(JALR, &[0, values[0]]),
            (RET, _) => stream.emit(JALR, &[0, value(&RA.into())]),
            (CALL, &[Operand::Address(callee), ..]) => stream.call(callee),
            (CALL, [callee, ..]) => stream.emit(JALR, &[value(&RA.into()), value(callee)]),
            (CALL_OUTLINED, &[Operand::Address(callee), ..]) => {
                stream.jump_far(callee, value(&T0.into()), value(&T0.into()))
            }
            (RETURN_FROM_OUTLINED, _) => stream.emit(JALR, &[0, value(&T0.into())]),
            (TAIL, &[Operand::Address(callee), ..]) => stream.tail_call(callee),
            (TAIL, [callee, ..]) => stream.emit(JALR, &[0, value(callee)]),
            (SAVE_BY_CALL, &[Operand::Address(routine), ..]) => {
                stream.jump_far(routine, value(&T0.into()), value(&T0.into()))
            }
            (RESTORE_BY_JUMP, &[Operand::Address(routine), ..]) => stream.tail_call(routine),
            (CM_PUSH | CM_POP | CM_POPRET | CM_POPRETZ, [list, steps, ..]) => {
                stream.emit(data.opcode, &[value(list), value(steps)])
            }
            (CM_MVSA01, _) => stream.emit(CM_MVSA01, &saved_indices(data.definitions())),
            (CM_MVA01S, saved) => stream.emit(CM_MVA01S, &saved_indices(saved)),
            (opcode, _) if vector::table::is_vector(opcode) => {
                VectorEmitter { stream, prints: self.names.is_some() }.emit(data)
            }
            _ => self.real(data, &values),
        }
        Ok(())
    }

    fn real(&mut self, data: &InstructionData, values: &[i32]) {
        let stream = &mut self.stream;
        let opcode = data.opcode;
        match *data.uses() {
            [.., Operand::Block(to)] => {
                stream.branch(opcode, values, self.function.block_label(to))
            }
            [Operand::Address(address)] if opcode == LUI => {
                stream.push(Operation::new(LUI, values).linked(R_RISCV_HI20, Some(address)))
            }
            // A load with no base forms the address in its own result.
            [Operand::Address(address)] => {
                stream.split_address(
                    stream.high_relocation(address),
                    address,
                    values[0],
                    Operation::new(opcode, &[values[0]; 2]),
                );
            }
            [.., Operand::Address(address)] => {
                stream.push(Operation::new(opcode, values).linked(R_RISCV_LO12_I, Some(address)))
            }
            _ => stream.emit(opcode, values),
        }
    }

    /// Selects in a row that have one condition share a branch.
    fn select(&mut self, instruction: Instruction, values: &[i32]) {
        let function = self.function;
        let stream = &mut self.stream;
        let data = &function[instruction];
        let &[result, _, new, row, left, right] = values else {
            unreachable!("a select has six operands")
        };
        let condition = &data.uses()[2..];
        // Only a debugger's label may stand between the two, and it must not change the code.
        let is_open = |&(last, length): &(Instruction, usize)| {
            let is_next = function.next(last) == Some(instruction);
            let is_label = |item: &_| matches!(item, Item::Instruction(Code::Label(_)));
            (length == stream.items.len() || is_next && stream.items[length..].iter().all(is_label))
                && function[last].uses()[2..] == *condition
        };
        let end = if let Some((_, length)) = self.open_select.filter(is_open) {
            stream.items.remove(length - 1)
        } else {
            let end = stream.new_label();
            stream.branch(Opcode::target(row as usize), &[left, right], end);
            Item::Instruction(Code::Target(end))
        };
        match data.uses()[1] {
            Operand::Immediate(number) => stream.load_number(result, number),
            _ if data.opcode == MOVE_UNLESS => stream.emit(ADDI, &[result, new]),
            _ => stream.emit(
                if stream.subtarget.has(Features::D) { FSGNJ_D } else { FSGNJ_S },
                &[result, new, new],
            ),
        }
        stream.items.push(end);
        self.open_select =
            (!condition.contains(&data.operands[0])).then_some((instruction, stream.items.len()));
    }

    fn inline_assembly(&mut self, instruction: Instruction) -> Result<(), String> {
        let scope = self.scope.to_string();
        let fill = |names| self.function.fill_template(instruction, SYNTAX, &scope, names);
        let assembler = self.assembler.get_or_insert_with(|| {
            Assembler::new(Scope::of_function(scope.clone(), DIALECT, self.pass))
        });
        let items = assembler.assemble(&fill(None)?, &mut self.stream)?;
        let cfi = assembler.take_inline_cfi();
        self.frame_edits.extend(cfi.edit(self.frame_rows.len()));
        if let Some(names) = self.names {
            let text = cfi.with_labels(fill(self.names)?.text, names);
            self.stream.add(Code::Verbatim(text.into(), items.len() as u32));
        }
        self.stream.items.extend(items);
        Ok(())
    }

    fn stack_map(&mut self, instruction: Instruction) -> Result<(), String> {
        let function = self.function;
        let label = self.function.instruction_label(instruction);
        let site = function.stack_map_site(instruction);
        let stream = &mut self.stream;
        stream.add(Code::Label(label));
        let start = stream.items.len();
        let link = value(&RA.into());
        match function[instruction].uses()[1] {
            Operand::Address(callee) => {
                // The site keeps all of its bytes.
                let outer = stream.subtarget;
                stream.subtarget.features -= Features::RELAX;
                stream.call(callee);
                stream.subtarget = outer;
            }
            Operand::Immediate(address) if address != 0 => {
                stream.load_number(link, address);
                stream.emit(JALR, &[link, link]);
            }
            _ => {}
        }
        let used: u32 = stream.items[start..].iter().map(|item| item.size(0, Code::size)).sum();
        let filler = Operation::new(ADDI, &[]).compressed(stream.subtarget);
        let spare = site
            .bytes
            .checked_sub(used)
            .filter(|spare| spare.is_multiple_of(filler.size()))
            .ok_or_else(|| {
                format!(
                    "this stack map needs at least {used} bytes, in steps of {}, and has {}",
                    filler.size(),
                    site.bytes
                )
            })?;
        for _ in 0..spare / filler.size() {
            stream.push(filler);
        }
        let live = if site.is_patch_point { self.live_after(instruction) } else { Units::NONE };
        self.records.push(function.stack_map_record(instruction, label, live));
        Ok(())
    }

    /// Of the registers that are always live, only the stack pointer counts.
    fn live_after(&self, instruction: Instruction) -> Units {
        let function = self.function;
        let liveness = self.liveness();
        let block = function.block_of(instruction).expect("it is being emitted");
        let later =
            function.instructions_backwards(block).take_while(|&later| later != instruction);
        let live = later.fold(liveness.live_out(function, block), |live, later| {
            liveness.before(function, later, live)
        });
        live & !function.tables.registers.reserved | registers::units(registers::SP)
    }

    /// A temporary that is dead at the block with this label.
    pub fn dead_register(&self, label: Label) -> Option<u8> {
        let first = self.function.block_label(seldag_machine::Block::new(0)).index();
        let block =
            label.index().checked_sub(first).filter(|&index| index < self.function.blocks.len())?;
        let taken = self.liveness().live_in(seldag_machine::Block::new(block))
            | self.stream.subtarget.reserved();
        [31, 30, 29, 28, 7, 6]
            .into_iter()
            .find(|&number| !taken.intersects(registers::units(registers::x(number))))
    }
}

/// The loop is short and touches no other memory, so the architecture promises that it succeeds in
/// the end.
fn compare_exchange(stream: &mut Stream, values: &[i32]) {
    let &[old, scratch, address, expected, replacement, bytes, load_ordering, store_ordering] =
        values
    else {
        unreachable!("a compare-and-exchange has eight operands")
    };
    let [load, store] = if bytes == 8 { [LR_D, SC_D] } else { [LR_W, SC_W] };
    let again = stream.new_label();
    let done = stream.new_label();
    stream.add(Code::Target(again));
    stream.emit(load, &[old, address, load_ordering]);
    stream.branch(BNE, &[old, expected], done);
    stream.emit(store, &[scratch, replacement, address, store_ordering]);
    stream.branch(BNE, &[scratch, 0], again);
    stream.add(Code::Target(done));
}

/// Reads again if the low half has overflowed in between.
fn read_counter(stream: &mut Stream, values: &[i32]) {
    let &[low, high, scratch, counter] = values else { unreachable!("it has four operands") };
    let again = stream.new_label();
    stream.add(Code::Target(again));
    stream.emit(CSRRS, &[high, counter + HIGH_HALF]);
    stream.emit(CSRRS, &[low, counter]);
    stream.emit(CSRRS, &[scratch, counter + HIGH_HALF]);
    stream.branch(BNE, &[high, scratch], again);
}
