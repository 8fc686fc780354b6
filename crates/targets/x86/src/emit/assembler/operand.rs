//! The operands of assembly text, and what both of its syntaxes have in common.

use seldag_object::Symbol;
use seldag_object::assembler::Scope;

use crate::emit::operation::{Addressing, HIGH_BYTE, Number, SEGMENTS, SUFFIXES, Suffix};
use crate::isa::register_names::{HIGH_BYTES, general_named};
use crate::isa::registers::{self, RSP};
use crate::isa::row::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedRegister {
    pub kind: Kind,
    pub number: u8,
    /// Zero unless it is a general or a vector register.
    pub bytes: u8,
}

/// A [`Number`] that owns its symbol.
#[derive(Clone, Debug, Default)]
pub struct Term {
    pub offset: i64,
    pub symbol: Option<Symbol>,
    pub suffix: Suffix,
}

#[derive(Clone, Debug, Default)]
pub struct MemoryOperand {
    pub addressing: Addressing,
    pub displacement: Term,
    /// Its size, if the text gives one.
    pub bytes: Option<u8>,
    /// The size of its index, if that is a vector.
    pub index_bytes: u8,
    /// It is nothing but an expression, so a branch takes it as its target.
    pub is_bare: bool,
}

#[derive(Clone, Debug)]
pub enum Parsed {
    Register(NamedRegister),
    Memory(MemoryOperand),
    Immediate(Term),
}

impl Parsed {
    pub fn constant(offset: i64) -> Self {
        Self::Immediate(Term { offset, ..Term::default() })
    }

    pub fn register(kind: Kind, number: u8, bytes: u8) -> Self {
        Self::Register(NamedRegister { kind, number, bytes })
    }
}

impl NamedRegister {
    /// `name` has no `%`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase().replace(' ', "");
        let numbered = |stem: &str, count: u8| {
            name.strip_prefix(stem)?.parse::<u8>().ok().filter(|&number| number < count)
        };
        let (kind, number, bytes) = if let Some((number, bytes)) = general_named(&name) {
            (Kind::General, number, bytes)
        } else if let Some(position) = HIGH_BYTES.iter().position(|&high| high == name) {
            (Kind::General, HIGH_BYTE + 4 + position as u8, 1)
        } else if let Some(position) = SEGMENTS.iter().position(|segment| segment.0 == name) {
            (Kind::Segment, position as u8, 0)
        } else if let Some(number) = numbered("xmm", 16) {
            (Kind::Vector, number, 16)
        } else if let Some(number) = numbered("ymm", 16) {
            (Kind::Vector, number, 32)
        } else if let Some(number) = numbered("cr", 16) {
            (Kind::Control, number, 0)
        } else if let Some(number) = numbered("dr", 8).or(numbered("db", 8)) {
            (Kind::Debug, number, 0)
        } else {
            let number = match *name.as_bytes() {
                [b's', b't'] => 0,
                [b's', b't', b'(', digit @ b'0'..=b'7', b')'] => digit - b'0',
                _ => return None,
            };
            (Kind::Stack, number, 0)
        };
        Some(Self { kind, number, bytes })
    }
}

/// Whether `name` is a register of MMX, AVX-512 or AMX, which must not pass for a symbol.
pub fn is_unsupported_register(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let count = match stem {
        "xmm" | "ymm" | "zmm" => 32,
        "mm" | "k" | "tmm" => 8,
        _ => 0,
    };
    name[stem.len()..].parse().is_ok_and(|number: u8| number < count)
}

pub fn unknown_register(name: &str) -> String {
    format!("the register `{name}` is not supported")
}

impl Term {
    /// Reads all of `text`, in which `@suffix` may follow the symbol.
    pub fn parse(text: &str, scope: &Scope) -> Result<Self, String> {
        let mut suffix = Suffix::None;
        let mut plain = text.to_owned();
        if let Some((before, after)) = split_outside(text, |letter| letter == '@', false) {
            let rest = after[1..].trim_start_matches(|letter: char| letter.is_ascii_alphanumeric());
            let name = &after[1..after.len() - rest.len()];
            let known = SUFFIXES[1..].iter().find(|known| known.1.eq_ignore_ascii_case(name));
            suffix = known.ok_or_else(|| format!("`@{name}` is not supported"))?.0;
            plain = format!("{before}{rest}");
        }
        let mut rest = plain.as_str();
        let value = scope.expression(&mut rest)?;
        if !rest.trim().is_empty() {
            return Err(format!("`{}` is not expected here", rest.trim()));
        }
        if value.minus.is_some() {
            return Err("a symbol cannot be negated".into());
        }
        Ok(Self { offset: value.number, symbol: value.plus, suffix })
    }

    pub fn number(&self) -> Number<'_> {
        Number { offset: self.offset, symbol: self.symbol.as_ref(), suffix: self.suffix }
    }
}

impl MemoryOperand {
    /// Makes the register `name` the base, or with a `scale` the index.
    pub fn add_register(&mut self, name: &str, scale: Option<i64>) -> Result<(), String> {
        let addressing = &mut self.addressing;
        let is_first = addressing.base.is_none() && addressing.index.is_none();
        let fault = || format!("`{name}` cannot have this place in an address");
        if name.eq_ignore_ascii_case("rip") && is_first && scale.is_none() {
            addressing.is_relative = true;
            return Ok(());
        }
        let register = NamedRegister::named(name).ok_or_else(|| unknown_register(name))?;
        let has_general = addressing.base.is_some() || (!is_first && self.index_bytes == 0);
        let is_narrow = register.bytes == 4;
        match register.kind {
            _ if addressing.is_relative => return Err(fault()),
            Kind::Vector if scale.is_some() => self.index_bytes = register.bytes,
            Kind::General if register.bytes < 4 => return Err(fault()),
            Kind::General if has_general && addressing.is_narrow != is_narrow => {
                return Err(fault());
            }
            Kind::General => addressing.is_narrow = is_narrow,
            _ => return Err(fault()),
        }
        let is_stack = register.kind == Kind::General && register.number == registers::number(RSP);
        match scale {
            None if addressing.base.is_none() => addressing.base = Some(register.number),
            Some(scale @ (1 | 2 | 4 | 8)) if addressing.index.is_none() && !is_stack => {
                addressing.index = Some(register.number);
                addressing.scale = scale as u8;
            }
            Some(1 | 2 | 4 | 8) | None => return Err(fault()),
            Some(_) => return Err("a scale must be 1, 2, 4 or 8".into()),
        }
        Ok(())
    }

    /// Takes a segment and its colon from the start of `text`.
    pub fn take_segment(&mut self, text: &mut &str) {
        if let Some((name, rest)) = text.split_once(':')
            && let Some(register) = NamedRegister::named(name.trim().trim_start_matches('%'))
            && register.kind == Kind::Segment
        {
            self.addressing.segment = Some(register.number);
            *text = rest.trim_start();
        }
    }
}

/// Parts `text` before the first character that `is_wanted` and lies outside quotes, and outside
/// parentheses too if it `skips_nested`.
pub fn split_outside(
    text: &str,
    is_wanted: impl Fn(char) -> bool,
    skips_nested: bool,
) -> Option<(&str, &str)> {
    let mut depth = 0;
    let mut is_quoted = false;
    let mut is_escaped = false;
    for (position, letter) in text.char_indices() {
        if is_escaped {
            is_escaped = letter == '\\' && !is_quoted;
            continue;
        }
        match letter {
            '"' => is_quoted = !is_quoted,
            '\\' => is_escaped = true,
            _ if is_quoted => {}
            // The quote that opens a character constant.
            '\'' if text[position + 1..].chars().take(3).skip(1).any(|it| it == '\'') => {
                is_escaped = true
            }
            _ if is_wanted(letter) && (depth == 0 || !skips_nested) => {
                return Some(text.split_at(position));
            }
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The operands in `text`, which commas separate.
pub fn split_operands(mut text: &str) -> Vec<&str> {
    let mut operands = Vec::new();
    while let Some((operand, rest)) = split_outside(text, |letter| letter == ',', true) {
        operands.push(operand.trim());
        text = &rest[1..];
    }
    if !operands.is_empty() || !text.trim().is_empty() {
        operands.push(text.trim());
    }
    operands
}
