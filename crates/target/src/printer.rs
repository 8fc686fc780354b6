//! Assembly text from a line of syntax for each instruction, for a target that has no encoder.
//!
//! Without sizes it cannot know how far a branch goes, so it counts lines, and lengthens whatever
//! might fall short. Two passes over the code.

use seldag_base::{Align, BitSet, IndexVec};
use seldag_machine::{
    Block, Function, Instruction, InstructionData, MachineTarget, Opcode, Operand, Properties,
    TemplatePiece,
};
use seldag_object::{Chunk, Modifier, Names, Symbol};

use crate::emission::{AssemblyError, Emission, Output};
use crate::hooks::FunctionTarget;

/// Prints functions in the GNU assembler's dialect.
///
/// In an instruction's syntax, `{0}` is its first operand, counting its declared results first: a
/// register's name, a number, a symbol or a block's label. `{#0}` is the same with `#` before all
/// but a register, as with any other sign in that place. A syntax may have several lines, or none.
#[derive(Clone, Copy, Debug)]
pub struct Printer {
    syntax: &'static [&'static str],
    align: Align,
    short_branches: Option<(usize, Opcode)>,
    inline_syntax: [&'static str; 2],
}

impl Printer {
    /// For instructions with this syntax, by row, whose addresses are multiples of `align`.
    pub const fn new(syntax: &'static [&'static str], align: Align) -> Self {
        Self { syntax, align, short_branches: None, inline_syntax: ["{0}", "({0})"] }
    }

    /// Says that a branch is only sure to reach across this many lines. One that goes further takes
    /// `far_jump`, an instruction of one line whose operand is a block.
    #[must_use]
    pub const fn with_short_branches(self, lines: usize, far_jump: Opcode) -> Self {
        Self { short_branches: Some((lines, far_jump)), ..self }
    }

    /// How inline assembly spells an operand, and the memory that a register points to. By default,
    /// `{0}` and `({0})`.
    #[must_use]
    pub const fn with_inline_syntax(self, operand: &'static str, memory: &'static str) -> Self {
        Self { inline_syntax: [operand, memory], ..self }
    }

    /// The text of a function, with its jump tables and constants.
    pub fn print(
        &self,
        function: &Function,
        target: &dyn FunctionTarget,
        emission: &Emission,
    ) -> Result<Chunk, AssemblyError> {
        let Output::Text(symbols) = emission.output else {
            return Err(AssemblyError {
                origin: None,
                message: "this target writes only assembly text".into(),
            });
        };
        let address_bytes = target.lowering().pointer_type().bytes() as u8;
        let target = target.machine();
        let names = Names { symbols, owner: emission.symbol, is_reserved_word: |_| false };
        let mut writer = Writer { printer: self, function, target, names, text: Vec::new() };
        let starts = writer.block_starts();
        for &number in &function.dead_addresses {
            writer.address_label(number);
        }
        // Debug information has no use for this text, but `seldag view` has.
        let is_listed = function.debugging.as_ref().is_some_and(|request| request.lists_code);
        let mut position = 0;
        for &block in &function.layout {
            writer.label(&Symbol::Label(function.block_label(block)));
            if let Some(number) = function.blocks[block].address_taken {
                writer.address_label(number);
            }
            let mut line = starts[block];
            for instruction in function.instructions(block) {
                if is_listed {
                    writer.label(&Symbol::Label(function.packet_label(position)));
                    position += 1;
                }
                line += writer.most_lines(instruction);
                let distance =
                    function[instruction].target().map_or(0, |to| starts[to].abs_diff(line));
                writer
                    .instruction(instruction, distance)
                    .map_err(AssemblyError::at(function, instruction))?;
            }
        }
        Ok(Chunk {
            map: is_listed
                .then(|| function.code_map(&function.marks(&BitSet::default())))
                .flatten(),
            data: function.local_data(address_bytes).collect(),
            ..Chunk::text(writer.text, self.align)
        })
    }
}

struct Writer<'a> {
    printer: &'a Printer,
    function: &'a Function,
    target: &'a dyn MachineTarget,
    names: Names<'a>,
    text: Vec<u8>,
}

impl Writer<'_> {
    /// The line that each block would start at if every branch were long.
    fn block_starts(&self) -> IndexVec<Block, usize> {
        let mut starts = IndexVec::filled(0, self.function.blocks.len());
        let mut line = 0;
        for &block in &self.function.layout {
            starts[block] = line;
            line += self
                .function
                .instructions(block)
                .map(|instruction| self.most_lines(instruction))
                .sum::<usize>();
        }
        starts
    }

    fn most_lines(&self, instruction: Instruction) -> usize {
        let opcode = self.function[instruction].opcode;
        match (opcode.row(), self.printer.short_branches) {
            (Some(row), _) => {
                self.printer.syntax[row].lines().count()
                    + usize::from(self.function.has(instruction, Properties::BRANCH))
            }
            // Directives can make inline assembly any size.
            (None, Some((reach, _))) if opcode == Opcode::ASSEMBLY => reach + 1,
            (None, _) => 0,
        }
    }

    fn instruction(&mut self, instruction: Instruction, distance: usize) -> Result<(), String> {
        let data = &self.function[instruction];
        match (data.opcode, self.printer.short_branches) {
            (Opcode::ASSEMBLY, _) => self.inline_assembly(instruction),
            (Opcode::LABEL, _) => {
                self.label(&Symbol::Label(self.function.label_of(instruction)));
                Ok(())
            }
            (_, Some((reach, far_jump))) if distance > reach => {
                self.long_branch(instruction, far_jump)
            }
            _ => self.lines(data, None),
        }
    }

    /// A far jump, after a branch on the opposite condition that skips it.
    fn long_branch(&mut self, branch: Instruction, far_jump: Opcode) -> Result<(), String> {
        let data = &self.function[branch];
        let jump =
            InstructionData::new(far_jump, &[], data.target().map(Operand::Block).as_slice());
        if !self.function.has(branch, Properties::CONDITIONAL) {
            return self.lines(&jump, None);
        }
        let skip = Symbol::Label(self.function.instruction_label(branch));
        self.lines(
            &self.target.invert(data).ok_or("a branch that has no opposite goes too far")?,
            Some(&skip),
        )?;
        self.lines(&jump, None)?;
        self.label(&skip);
        Ok(())
    }

    /// `destination` takes the place of the block that a branch names.
    fn lines(
        &mut self,
        data: &InstructionData,
        destination: Option<&Symbol>,
    ) -> Result<(), String> {
        let unprintable = || {
            format!("the instruction `{}` has no syntax", self.function.tables.name(data.opcode))
        };
        // A call also defines the registers of its result, which its syntax cannot count.
        let results = self.function.tables.describe(data.opcode).results.len();
        let operands: Vec<_> =
            data.definitions().iter().take(results).chain(data.uses()).copied().collect();
        for line in self.printer.syntax[data.opcode.row().ok_or_else(unprintable)?].lines() {
            self.text.push(b'\t');
            self.fill(line.trim(), &operands, destination)?;
            self.text.push(b'\n');
        }
        Ok(())
    }

    fn fill(
        &mut self,
        mut syntax: &str,
        operands: &[Operand],
        destination: Option<&Symbol>,
    ) -> Result<(), String> {
        while let Some((before, (hole, after))) =
            syntax.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            let (sign, position) =
                hole.split_at(hole.find(|letter: char| letter.is_ascii_digit()).unwrap_or(0));
            let operand = position.parse().ok().and_then(|position: usize| operands.get(position));
            let operand =
                *operand.ok_or_else(|| format!("the syntax `{syntax}` has no operand `{hole}`"))?;
            self.text.extend(
                before.bytes().chain(sign.bytes().filter(|_| operand.register().is_none())),
            );
            match destination.filter(|_| operand.block().is_some()) {
                Some(label) => self.names.write(&mut self.text, label),
                None => self.operand(operand)?,
            }
            syntax = after;
        }
        self.text.extend(syntax.bytes());
        Ok(())
    }

    fn operand(&mut self, operand: Operand) -> Result<(), String> {
        match operand {
            Operand::Immediate(number) => self.text.extend(number.to_string().bytes()),
            Operand::Block(block) => {
                self.names.write(&mut self.text, &Symbol::Label(self.function.block_label(block)))
            }
            Operand::Address(address) => {
                let address = &self.function.addresses[address];
                if address.modifier != Modifier::None {
                    let what = "a thread-local or position-independent address";
                    return Err(format!("this target has no syntax for {what}"));
                }
                self.names.write(&mut self.text, &address.symbol);
                if address.offset != 0 {
                    self.text.extend(format!("{:+}", address.offset).bytes());
                }
            }
            Operand::Register(_) | Operand::Slot(_) => {
                let register = operand
                    .physical_register()
                    .expect("registers and slots have been given their places");
                self.text.extend(self.function.tables.registers[register].name.bytes());
            }
        }
        Ok(())
    }

    fn inline_assembly(&mut self, instruction: Instruction) -> Result<(), String> {
        let assembly = self.function.assembly(instruction);
        let operands = &self.function[instruction].operands;
        let [plain, memory] = self.printer.inline_syntax;
        if assembly.exits > 0 {
            return Err("this target has no `asm goto`".into());
        }
        self.text.push(b'\t');
        for piece in &assembly.pieces {
            match *piece {
                TemplatePiece::Text(ref text) => self.text.extend(text.bytes()),
                TemplatePiece::Operand { position, modifier: None } => {
                    self.fill(plain, &[operands[position]], None)?
                }
                TemplatePiece::Operand { position, modifier: Some('c') } => {
                    self.operand(operands[position])?
                }
                TemplatePiece::Operand { modifier: Some(letter), .. } => {
                    return Err(format!("the modifier `{letter}` in inline assembly is not known"));
                }
                TemplatePiece::Memory { position, .. } => {
                    self.fill(memory, &[operands[position]], None)?
                }
                TemplatePiece::Unique | TemplatePiece::Exit(_) => {
                    self.text.extend(
                        format!("{}_{}", self.names.owner.index(), instruction.index()).bytes(),
                    );
                }
            }
        }
        self.text.push(b'\n');
        Ok(())
    }

    fn address_label(&mut self, block: u32) {
        self.label(&Symbol::BlockAddress { function: self.names.owner, block });
    }

    fn label(&mut self, symbol: &Symbol) {
        self.names.write(&mut self.text, symbol);
        self.text.extend(b":\n");
    }
}
