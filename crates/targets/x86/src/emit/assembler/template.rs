//! How the operands of inline assembly are spelled, under each modifier and in each syntax.

use seldag_machine::{PhysicalRegister, TemplateOperand};

use crate::isa::register_names::{HIGH_BYTES, general_name};
use crate::isa::registers::{self, GENERAL};

/// Gives nothing if the modifier does not suit the operand.
pub fn spell(operand: &TemplateOperand, is_intel: bool) -> Option<String> {
    let TemplateOperand { modifier, bytes, is_memory, .. } = *operand;
    let sigil = if is_intel { "" } else { "%" };
    if modifier == Some('z') {
        let suffix = ["b", "w", "l", "q"].get(bytes.checked_ilog2()? as usize)?;
        return Some(if is_intel { "" } else { suffix }.into());
    }
    if is_memory {
        return match modifier {
            Some('H') => memory(operand, operand.displacement + 8, is_intel),
            None | Some('b' | 'h' | 'w' | 'k' | 'q' | 'P' | 'a') => {
                memory(operand, operand.displacement, is_intel)
            }
            _ => None,
        };
    }
    let Some(register) = operand.operand.physical_register() else {
        return constant(operand, is_intel);
    };
    Some(match modifier {
        Some('a') if registers::class(register) == GENERAL => memory(operand, 0, is_intel)?,
        Some('A') if !is_intel => format!("*%{}", register_name(register, None, bytes)?),
        Some('V') => register_name(register, None, bytes)?,
        Some('A' | 'P') => format!("{sigil}{}", register_name(register, None, bytes)?),
        _ => format!("{sigil}{}", register_name(register, modifier, bytes)?),
    })
}

/// The memory at `offset` from a register or a symbol.
fn memory(operand: &TemplateOperand, offset: i64, is_intel: bool) -> Option<String> {
    let plus = if offset == 0 { String::new() } else { format!("{offset:+}") };
    if let Some(symbol) = &operand.address {
        return Some(if is_intel {
            format!("[rip + {symbol}{plus}]")
        } else {
            format!("{symbol}{plus}(%rip)")
        });
    }
    let base = general_name(registers::number(operand.operand.physical_register()?), 8);
    let before = plus.trim_start_matches('+');
    Some(if is_intel { format!("[{base}{plus}]") } else { format!("{before}(%{base})") })
}

fn register_name(register: PhysicalRegister, modifier: Option<char>, bytes: u32) -> Option<String> {
    let number = registers::number(register);
    if registers::class(register) != GENERAL {
        let letter = match modifier {
            None if bytes > 16 => 'y',
            None | Some('x') => 'x',
            Some('t') => 'y',
            Some('g') => 'z',
            _ => return None,
        };
        return Some(format!("{letter}mm{number}"));
    }
    let bytes = match modifier {
        None => bytes.next_power_of_two().min(8) as u8,
        Some('b') => 1,
        Some('h') => return HIGH_BYTES.get(usize::from(number)).map(|&name| name.into()),
        Some('w') => 2,
        Some('k') => 4,
        Some('q') => 8,
        _ => return None,
    };
    Some(general_name(number, bytes).into())
}

/// A number, or the address of a symbol.
fn constant(operand: &TemplateOperand, is_intel: bool) -> Option<String> {
    let number = operand.operand.immediate();
    let text = number.map(|number| number.to_string()).or(operand.address.clone())?;
    Some(match operand.modifier {
        Some('c' | 'p' | 'P' | 'l') => text,
        Some('a') if number.is_some() => text,
        Some('a') if is_intel => format!("[rip + {text}]"),
        Some('a') => format!("{text}(%rip)"),
        Some('n') => number?.wrapping_neg().to_string(),
        None | Some('b' | 'h' | 'w' | 'k' | 'q') => match number {
            Some(_) if is_intel => text,
            None if is_intel => format!("offset {text}"),
            _ => format!("${text}"),
        },
        _ => return None,
    })
}

/// Code that sets `register` to `number`, and then jumps to `end` if there is one.
pub fn exit(register: &str, number: u32, end: Option<&str>) -> String {
    let jump = end.map_or(String::new(), |end| format!("; jmp {end}"));
    if register.starts_with('%') {
        format!("mov ${number}, {register}{jump}")
    } else {
        format!("mov {register}, {number}{jump}")
    }
}
