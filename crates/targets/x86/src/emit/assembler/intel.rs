//! Reads one operand in Intel's syntax: `rax`, `1`, `offset name`, or
//! `qword ptr fs:[rax + rcx*4 + 8]`.

use seldag_object::assembler::Scope;

use super::operand::{
    MemoryOperand, NamedRegister, Parsed, Term, is_unsupported_register, split_outside,
    unknown_register,
};
use crate::isa::registers::{self, RSP};
use crate::isa::row::Kind;

const SIZES: [(&str, u8); 10] = [
    ("byte", 1),
    ("word", 2),
    ("dword", 4),
    ("qword", 8),
    ("mmword", 8),
    ("tbyte", 10),
    ("xword", 10),
    ("oword", 16),
    ("xmmword", 16),
    ("ymmword", 32),
];

/// Whether a symbol of this name needs quotes.
pub fn is_reserved_word(name: &[u8]) -> bool {
    str::from_utf8(name).is_ok_and(|name| {
        let is_size = SIZES.iter().any(|size| size.0.eq_ignore_ascii_case(name));
        is_size || is_register(name) || name.eq_ignore_ascii_case("offset")
    })
}

pub fn operand(mut text: &str, scope: &Scope) -> Result<Parsed, String> {
    if let Some(register) = NamedRegister::named(text.trim_start_matches('%')) {
        return Ok(Parsed::Register(register));
    }
    if take_word(&mut text, "offset") {
        take_word(&mut text, "flat:");
        return Term::parse(text, scope).map(Parsed::Immediate);
    }
    take_word(&mut text, "short");
    let mut memory = MemoryOperand::default();
    for (name, bytes) in SIZES {
        let mut rest = text;
        if take_word(&mut rest, name) && take_word(&mut rest, "ptr") {
            memory.bytes = Some(bytes);
            text = rest;
        }
    }
    memory.take_segment(&mut text);
    let has_brackets = split_outside(text, |letter| letter == '[', true).is_some();
    memory.is_bare = !has_brackets && memory.bytes.is_none() && memory.addressing.segment.is_none();
    memory.displacement = Term::parse(&take_registers(&mut memory, text, scope)?, scope)?;
    if memory.is_bare && memory.displacement.symbol.is_none() {
        return Ok(Parsed::Immediate(memory.displacement));
    }
    Ok(Parsed::Memory(memory))
}

/// Takes `word` from the start of `text`, in either case.
fn take_word(text: &mut &str, word: &str) -> bool {
    let Some((first, rest)) = text.split_at_checked(word.len()) else { return false };
    let is_whole = word.ends_with(':') || rest.starts_with([' ', '\t', '[']);
    if !first.eq_ignore_ascii_case(word) || !is_whole {
        return false;
    }
    *text = rest.trim_start();
    true
}

fn is_register(text: &str) -> bool {
    let name = text.trim().trim_start_matches('%');
    name.eq_ignore_ascii_case("rip")
        || NamedRegister::named(name).is_some()
        || is_unsupported_register(name)
}

/// Gives the registers in the sum `text` to `memory`, and the rest as an expression. A bracket adds
/// what it encloses.
fn take_registers(
    memory: &mut MemoryOperand,
    mut text: &str,
    scope: &Scope,
) -> Result<String, String> {
    let mut rest = String::new();
    let mut sign = "";
    loop {
        let (term, after) =
            split_outside(text, |letter| "+-[]".contains(letter), true).unwrap_or((text, ""));
        let term = term.trim();
        let (register, scale) = match term.split_once('*') {
            Some((register, scale)) if is_register(register) => (register, Some(scale)),
            _ => term.rsplit_once('*').map_or((term, None), |(scale, last)| (last, Some(scale))),
        };
        if !is_register(register) {
            rest += term;
        } else if memory.is_bare || sign == "-" {
            return Err(unknown_register(term));
        } else {
            add_register(memory, register.trim().trim_start_matches('%'), scale, scope)?;
            rest += "0";
        }
        let Some((separator, next)) = after.split_at_checked(1) else { break };
        sign = separator;
        text = next;
        rest += match separator {
            "[" => "+(",
            "]" => ")",
            _ => separator,
        };
    }
    Ok(rest)
}

fn add_register(
    memory: &mut MemoryOperand,
    name: &str,
    scale: Option<&str>,
    scope: &Scope,
) -> Result<(), String> {
    if let Some(scale) = scale {
        let scale = Term::parse(scale, scope)?.number().constant().unwrap_or(0);
        return memory.add_register(name, Some(scale));
    }
    let register = NamedRegister::named(name).ok_or(()).map(|it| (it.kind, it.number));
    let addressing = &mut memory.addressing;
    // The stack pointer can only be the base, so the register before it becomes the index.
    let stack_pointer = registers::number(RSP);
    if register == Ok((Kind::General, stack_pointer))
        && addressing.index.is_none()
        && addressing.base != Some(stack_pointer)
    {
        addressing.index = addressing.base.take();
        addressing.scale = 1;
    }
    let is_index = addressing.base.is_some() || matches!(register, Ok((Kind::Vector, _)));
    memory.add_register(name, is_index.then_some(1))
}

/// `text`, with `noprefix` after each `.intel_syntax`. GNU's assembler otherwise wants a `%` before
/// each register, while LLVM's and seldag's never do.
pub fn without_prefix(text: &str) -> String {
    const DIRECTIVE: &str = ".intel_syntax";
    let mut result = String::new();
    for line in text.split_inclusive('\n') {
        let mut is_quoted = false;
        for statement in line.split_inclusive(';') {
            let code = statement.split(['#', ';']).next().unwrap_or_default().trim_end();
            match code.split_once(DIRECTIVE) {
                Some((before, mode))
                    if !is_quoted
                        && !before.contains('"')
                        && matches!(mode.trim(), "" | "prefix") =>
                {
                    result += &format!("{before}{DIRECTIVE} noprefix{}", &statement[code.len()..]);
                }
                _ => result += statement,
            }
            is_quoted ^=
                (statement.matches('"').count() - statement.matches("\\\"").count()) % 2 == 1;
        }
    }
    result
}
