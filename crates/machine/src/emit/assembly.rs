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

/// An operand where a template names it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TemplateOperand {
    /// A physical register, an immediate or an address.
    pub operand: Operand,
    /// The letter in `${0:c}`.
    pub modifier: Option<char>,
    /// The size of the value.
    pub bytes: u32,
    /// Whether the value lies in memory, and the operand is the register with its address.
    pub is_memory: bool,
    /// How far beyond that address the memory lies.
    pub displacement: i64,
    /// The text for an operand that is an address.
    pub address: Option<String>,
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
        let spell = |operand: &TemplateOperand| {
            if operand.is_memory {
                return self.spell(operand, None, syntax).map(|base| (syntax.memory)(&base));
            }
            self.spell(operand, operand.modifier, syntax)
        };
        self.fill_template_with(instruction, spell, syntax.exit, scope, names)
    }

    /// The same for a target that spells all operands itself. `spell` gives nothing if a modifier
    /// does not suit its operand, and `exit` is as in [`TemplateSyntax`].
    pub fn fill_template_with(
        &self,
        instruction: Instruction,
        spell: impl Fn(&TemplateOperand) -> Option<String>,
        exit: fn(&str, u32, Option<&str>) -> String,
        scope: &str,
        names: Option<Names>,
    ) -> Result<SourceText, String> {
        let Assembly { pieces, exits, selector, sizes, has_displacements, .. } =
            self.assembly(instruction);
        let mut addresses = AddressOperands::default();
        let mut operand = |position: usize, modifier: Option<char>, is_memory| {
            let operand = self[instruction].operands[position];
            let address = match (operand, names) {
                (Operand::Address(id), None) => Some(addresses.add(self.addresses[id].clone())),
                (Operand::Address(id), Some(names)) => Some(names.address(&self.addresses[id])),
                _ => None,
            };
            let bytes = sizes.get(position).copied().unwrap_or(0);
            let next = || self[instruction].operands[position + 1].immediate();
            let displacement = (is_memory && *has_displacements).then(next).flatten().unwrap_or(0);
            spell(&TemplateOperand { operand, modifier, bytes, is_memory, displacement, address })
                .ok_or_else(|| {
                    let letter = modifier.unwrap_or(' ');
                    format!("the modifier `{letter}` does not suit its operand in inline assembly")
                })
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
                TemplatePiece::Memory { position, modifier } => operand(position, modifier, true)?,
                TemplatePiece::Operand { position, modifier } => {
                    operand(position, modifier, false)?
                }
            };
        }
        // Each way out of an `asm goto` sets a register, and the compiler's code then branches on
        // that.
        if let Some(position) = *selector {
            let register = operand(position, None, false)?;
            let end = format!("{own}end{unique}");
            for number in 0..=*exits {
                let code = exit(&register, number, (number < *exits).then_some(&end));
                text += &format!("\n{own}exit{unique}_{number}: {code}");
            }
            text += &format!("\n{end}:");
        }
        Ok(SourceText { text, operands: addresses })
    }

    fn spell(
        &self,
        operand: &TemplateOperand,
        modifier: Option<char>,
        syntax: TemplateSyntax,
    ) -> Option<String> {
        match (operand.operand, modifier) {
            (_, None) if let Some(register) = operand.operand.physical_register() => {
                Some(self.tables.registers[register].name.into())
            }
            (Operand::Immediate(number), None | Some('c')) => Some(number.to_string()),
            (Operand::Immediate(number), Some('n')) => Some(number.wrapping_neg().to_string()),
            (Operand::Address(_), None | Some('c' | 'l')) => operand.address.clone(),
            _ => (syntax.modified)(operand.operand, modifier?),
        }
    }
}
