//! Puts the allocated operands into the text of inline assembly.

use std::fmt::Write;

use seldag_machine::{AddressId, Assembly, Function, Instruction, Operand, TemplatePiece};

use crate::registers;

/// With a number after it, a name that stands for one of the function's addresses.
pub const OPERAND_PREFIX: &str = ".Loperand";

/// The text of an `ASSEMBLY` instruction. `scope` differs for each function. Without `spell`, addresses
/// get names that only our own assembler knows.
pub fn fill_template(
    function: &Function,
    instruction: Instruction,
    scope: &str,
    spell: Option<&dyn Fn(AddressId) -> String>,
) -> Result<String, String> {
    let Assembly { pieces, exits, selector } = function.assembly(instruction);
    let operands = &function[instruction].operands;
    let (mut text, unique) = (String::new(), format!("{scope}_{}", instruction.index()));
    for piece in pieces {
        text += &match *piece {
            TemplatePiece::Text(ref text) => text.clone(),
            TemplatePiece::Unique => unique.clone(),
            TemplatePiece::Exit(number) => format!(".Lexit{unique}_{number}"),
            TemplatePiece::Memory { position } => format!("{}+#0", operand(operands[position], None, spell)?),
            TemplatePiece::Operand { position, modifier } => operand(operands[position], modifier, spell)?,
        };
    }
    // Each way out of an `asm goto` sets a register, and the compiler's code then branches on that.
    if let Some(position) = *selector {
        let register = operand(operands[position], None, spell)?;
        for number in 0..=*exits {
            let _ = write!(text, "\n.Lexit{unique}_{number}: {{ {register} = #{number}");
            let _ = if number < *exits {
                write!(text, "; jump .Lend{unique} }}")
            } else {
                write!(text, " }}\n.Lend{unique}:")
            };
        }
    }
    Ok(text)
}

fn operand(
    operand: Operand,
    modifier: Option<char>,
    spell: Option<&dyn Fn(AddressId) -> String>,
) -> Result<String, String> {
    Ok(match (operand, operand.physical_register().map(registers::info), modifier) {
        (_, Some(register), None) => register.name.into(),
        (_, Some(register), Some(half @ ('L' | 'H'))) => {
            register.halves.map_or(register, |halves| registers::info(halves[usize::from(half == 'H')])).name.into()
        }
        (_, _, Some('I')) => if operand.immediate().is_some() { "i" } else { "" }.into(),
        (Operand::Immediate(number), _, None | Some('c')) => number.to_string(),
        (Operand::Immediate(number), _, Some('n')) => number.wrapping_neg().to_string(),
        (Operand::Address(address), _, None | Some('c' | 'l')) => {
            spell.map_or(format!("{OPERAND_PREFIX}{}", address.index()), |spell| spell(address))
        }
        _ => {
            return Err(format!(
                "the modifier `{}` does not suit its operand in inline assembly",
                modifier.unwrap_or(' ')
            ));
        }
    })
}
