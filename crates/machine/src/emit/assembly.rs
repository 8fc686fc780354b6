//! Fills the template of inline assembly with its allocated operands.

use seldag_object::Names;
use seldag_object::assembler::{AddressOperands, SourceText};

use crate::ir::assembly::{Assembly, TemplatePiece};
use crate::ir::function::Function;
use crate::ir::ids::Instruction;
use crate::ir::instruction::Operand;

/// How a target's assembly text spells what goes into a template.
#[derive(Clone, Copy, Debug)]
pub struct TemplateSyntax {
    /// An operand under one of the target's own modifiers, if that suits it.
    pub modified: fn(Operand, char) -> Option<String>,
    /// The memory at the address in the register of this name.
    pub memory: fn(&str) -> String,
    /// Code that sets the register of this name to a number, and then jumps to a label if there is
    /// one.
    pub exit: fn(&str, u32, Option<&str>) -> String,
}

impl Function {
    /// The template of an `ASSEMBLY` instruction.
    pub fn assembly(&self, instruction: Instruction) -> &Assembly {
        &self.assemblies[self.template_number(instruction)]
    }

    fn template_number(&self, instruction: Instruction) -> usize {
        let number = self[instruction].uses().last().and_then(|number| number.immediate());
        number.expect("the last operand is the template's number") as usize
    }

    /// The text of an allocated `ASSEMBLY` instruction. `scope` is the function's number. Without
    /// `names`, the text is for our own assembler, and has a placeholder for each address.
    pub fn fill_template(
        &self,
        instruction: Instruction,
        syntax: TemplateSyntax,
        scope: &str,
        names: Option<Names>,
    ) -> Result<SourceText, String> {
        let Assembly { pieces, exits, selector } = self.assembly(instruction);
        let mut addresses = AddressOperands::default();
        let mut operand = |position: usize, modifier| {
            self.spell(
                self[instruction].operands[position],
                modifier,
                syntax,
                names,
                &mut addresses,
            )
        };
        // Digits only, since a numbered label may be made of it. The first says where the
        // template's number ends.
        let number = self.template_number(instruction).to_string();
        let unique = format!("{}{number}{scope}", number.len());
        let mut text = String::new();
        let own = if names.is_some() { ".L" } else { ".L\0" };
        for piece in pieces {
            text += &match *piece {
                TemplatePiece::Text(ref text) => text.clone(),
                TemplatePiece::Unique => unique.clone(),
                TemplatePiece::Exit(number) => format!("{own}exit{unique}_{number}"),
                TemplatePiece::Memory { position } => (syntax.memory)(&operand(position, None)?),
                TemplatePiece::Operand { position, modifier } => operand(position, modifier)?,
            };
        }
        // Each way out of an `asm goto` sets a register, and the compiler's code then branches on
        // that.
        if let Some(position) = *selector {
            let register = operand(position, None)?;
            let end = format!("{own}end{unique}");
            for number in 0..=*exits {
                let code = (syntax.exit)(&register, number, (number < *exits).then_some(&end));
                text += &format!("\n{own}exit{unique}_{number}: {code}");
            }
            text += &format!("\n{end}:");
        }
        Ok(SourceText { text, operands: addresses })
    }

    fn spell(
        &self,
        operand: Operand,
        modifier: Option<char>,
        syntax: TemplateSyntax,
        names: Option<Names>,
        addresses: &mut AddressOperands,
    ) -> Result<String, String> {
        Ok(match (operand, modifier, names) {
            (_, None, _) if let Some(register) = operand.physical_register() => {
                self.tables.registers[register].name.into()
            }
            (Operand::Immediate(number), None | Some('c'), _) => number.to_string(),
            (Operand::Immediate(number), Some('n'), _) => number.wrapping_neg().to_string(),
            (Operand::Address(address), None | Some('c' | 'l'), None) => {
                addresses.add(self.addresses[address].clone())
            }
            (Operand::Address(address), None | Some('c' | 'l'), Some(names)) => {
                names.address(&self.addresses[address])
            }
            _ => modifier.and_then(|modifier| (syntax.modified)(operand, modifier)).ok_or_else(
                || {
                    format!(
                        "the modifier `{}` does not suit its operand in inline assembly",
                        modifier.unwrap_or(' ')
                    )
                },
            )?,
        })
    }
}
