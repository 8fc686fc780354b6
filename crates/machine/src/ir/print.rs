//! Machine code as text for people, at any stage: what `-print-after-all` shows.

use std::fmt::{self, Display, Formatter};

use seldag_object::{GlobalSymbol, Modifier, Symbol};

use crate::ir::description::Properties;
use crate::ir::function::{Data, Function};
use crate::ir::ids::Instruction;
use crate::ir::instruction::{Constraint, Operand, RegisterOperand};
use crate::ir::registers::Half;

/// Gives a global's name.
type Names<'a> = &'a dyn Fn(GlobalSymbol) -> String;

impl Function {
    /// The whole function, with globals called by `names`.
    pub fn display<'a>(&'a self, names: Names<'a>) -> impl Display {
        fmt::from_fn(move |out| self.write(out, names))
    }

    /// One instruction, with globals called by their numbers.
    pub fn display_instruction(&self, instruction: Instruction) -> impl Display {
        fmt::from_fn(move |out| {
            self.write_instruction(out, instruction, &|global| global.to_string())
        })
    }

    /// One instruction, with globals called by `names`.
    pub fn display_named<'a>(&'a self, instruction: Instruction, names: Names<'a>) -> impl Display {
        fmt::from_fn(move |out| self.write_instruction(out, instruction, names))
    }

    /// What a remark calls an instruction that it blames. A routine of the runtime is named here,
    /// since the IR has no call of it.
    pub(crate) fn name_as_cause(&self, instruction: Instruction) -> String {
        for operand in self[instruction].uses() {
            if let Operand::Address(address) = *operand
                && let Symbol::Named(routine) = &self.addresses[address].symbol
                && self.has(instruction, Properties::CALL)
            {
                return format!("the call of `{routine}` for {{cause}}");
            }
        }
        "{cause}".into()
    }

    fn write(&self, out: &mut Formatter<'_>, names: Names<'_>) -> fmt::Result {
        for (slot, data) in self.frame.slots.enumerate() {
            writeln!(
                out,
                "{slot}: {:?}, {} bytes, align {}",
                data.kind,
                data.size,
                data.align.bytes()
            )?;
        }
        for (label, data) in self.labels.enumerate() {
            if let Data::JumpTable { targets, .. } = data {
                writeln!(out, "{label}: jump table {targets:?}")?;
            }
        }
        for &block in &self.layout {
            write!(out, "{block}:")?;
            for (position, edge) in self.blocks[block].successors.iter().enumerate() {
                let lead = if position == 0 { "  ; to" } else { "," };
                write!(out, "{lead} {} ({:.0}%)", edge.to, 100.0 * edge.probability)?;
            }
            for instruction in self.instructions(block) {
                write!(out, "\n    ")?;
                self.write_instruction(out, instruction, names)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn write_instruction(
        &self,
        out: &mut Formatter<'_>,
        instruction: Instruction,
        names: Names<'_>,
    ) -> fmt::Result {
        let data = &self[instruction];
        for (position, operand) in data.definitions().iter().enumerate() {
            self.write_operand(out, operand, names)?;
            if let Some(register) = operand.virtual_register() {
                write!(out, ":{}", self.tables.registers[self.classes[register]].name)?;
            }
            out.write_str(if position + 1 < data.definitions().len() { ", " } else { " = " })?;
        }
        out.write_str(self.tables.name(self[instruction].opcode))?;
        for (position, operand) in data.uses().iter().enumerate() {
            out.write_str(if position == 0 { " " } else { ", " })?;
            if position == 0 && self.has(instruction, Properties::CARRIES_OPCODE) {
                out.write_str(self.tables.name(operand.opcode()))?;
            } else if let Some(number) = operand.immediate()
                && let Some(word) = self.tables.condition(data.opcode, position, number)
            {
                out.write_str(word)?;
            } else {
                self.write_operand(out, operand, names)?;
            }
        }
        self.access(instruction).map_or(Ok(()), |access| write!(out, "  ; {access}"))
    }

    fn write_operand(
        &self,
        out: &mut Formatter<'_>,
        operand: &Operand,
        names: Names<'_>,
    ) -> fmt::Result {
        match *operand {
            Operand::Register(register) => self.write_register(out, register),
            Operand::Immediate(value) => write!(out, "{value}"),
            Operand::Block(block) => write!(out, "{block}"),
            Operand::Slot(slot) => write!(out, "{slot}"),
            Operand::Address(address) => {
                let address = &self.addresses[address];
                match &address.symbol {
                    Symbol::Global(global) => write!(out, "@{}", names(*global))?,
                    Symbol::Named(name) => write!(out, "@{name}")?,
                    Symbol::Label(label) => write!(out, "{label}")?,
                    Symbol::BlockAddress { function, block } => {
                        write!(out, "@{}.{block}", names(*function))?
                    }
                    other => write!(out, "{other:?}")?,
                }
                if address.offset != 0 {
                    write!(out, "{:+}", address.offset)?;
                }
                if address.modifier == Modifier::None {
                    Ok(())
                } else {
                    write!(out, "({:?})", address.modifier)
                }
            }
        }
    }

    fn write_register(&self, out: &mut Formatter<'_>, operand: RegisterOperand) -> fmt::Result {
        match operand.register.as_physical() {
            Some(register) => out.write_str(self.tables.registers[register].name)?,
            None => write!(out, "{:?}", operand.register)?,
        }
        out.write_str(match operand.half {
            None => "",
            Some(Half::Low) => ".low",
            Some(Half::High) => ".high",
        })?;
        out.write_str(match operand.constraint {
            Constraint::None => "",
            Constraint::Tied(_) => "(tied)",
            Constraint::EarlyClobber => "(early)",
        })
    }
}
