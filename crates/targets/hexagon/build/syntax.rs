//! Qualcomm's notation for an instruction, such as `Rd32=add(Rs32,#s16)`, split into text and
//! operands.
//!
//! The build script and the table's generator share this file, so that they agree on what an
//! operand is.

use super::format::Format;

/// What an operand of the syntax stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Register(Format),
    /// `#s11:2` holds 11 bits of a multiple of four; `##U6` never goes without an extender.
    Immediate {
        is_signed: bool,
        bits: u8,
        scale: u8,
        is_always_extended: bool,
    },
    /// `#r22:2`, a distance from the packet.
    Target {
        bits: u8,
    },
    /// A register or number that the instruction spells out, such as `r29` or `#0`.
    Fixed(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub text: &'a str,
    /// `None` for plain text.
    pub kind: Option<OperandKind>,
}

/// Splits `syntax` into words, immediates and single signs.
pub fn tokens(syntax: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = syntax;
    while !rest.is_empty() {
        let (text, after) = rest.split_at(first_token_length(rest));
        let kind = if text.starts_with('#') { Some(immediate(text)) } else { register(text) };
        tokens.push(Token { text, kind });
        rest = after;
    }
    tokens
}

fn first_token_length(text: &str) -> usize {
    let body = text.trim_start_matches('#');
    let is_immediate = body.len() < text.len();
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || (is_immediate && c == '-');
    let after = body.trim_start_matches(is_part);
    let length = text.len() - after.len();
    // An immediate may end in a scale, as `#s11:2` does.
    if is_immediate && matches!(after.as_bytes(), [b':', b'0'..=b'9', ..]) {
        return length + 2;
    }
    length.max(1)
}

/// The tokens that are operands.
pub fn operands(syntax: &str) -> Vec<(&str, OperandKind)> {
    tokens(syntax).into_iter().filter_map(|token| Some((token.text, token.kind?))).collect()
}

fn immediate(text: &str) -> OperandKind {
    let body = text.trim_start_matches('#');
    if let Ok(value) = body.parse() {
        return OperandKind::Fixed(value);
    }
    let (bits, scale) = body[1..].split_once(':').unwrap_or((&body[1..], "0"));
    let bits = bits.parse().expect("an immediate's width is a number");
    let scale = scale.parse().expect("an immediate's scale is a number");
    if body.starts_with('r') {
        return OperandKind::Target { bits };
    }
    OperandKind::Immediate {
        is_signed: body.starts_with(['s', 'S']),
        bits,
        scale,
        is_always_extended: text.starts_with("##"),
    }
}

/// In `Rdd32`, `R` is the register file, the doubled letter makes a pair, and 32 is how many
/// registers the field can name. `r29` is that very register.
fn register(word: &str) -> Option<OperandKind> {
    let (letters, digits) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
    let file = letters.chars().next()?;
    let format = match (file, letters.len(), digits.parse().ok()?) {
        ('r' | 'p', 1, number) => return Some(OperandKind::Fixed(number)),
        ('R', 2, 32) => Format::Word,
        ('R', 3, 32) => Format::Pair,
        ('R', 2, 16) => Format::ShortWord,
        ('R', 3, 8) => Format::ShortPair,
        ('P', 2, 4) => Format::Predicate,
        ('M', 2, 2) => Format::Modifier,
        ('C', 2, 32) => Format::Control,
        ('C', 3, 32) => Format::ControlPair,
        ('N', 2, 8) => Format::New,
        ('R', 2, 8) => Format::LowWord,
        ('V', 2, 32) => Format::Vector,
        ('V', 3, 32) => Format::VectorPair,
        ('V', 5, 32) => Format::VectorQuad,
        ('S', 2, 128) => Format::System,
        ('S', 3, 128) => Format::SystemPair,
        ('G', 2, 32) => Format::Guest,
        ('G', 3, 32) => Format::GuestPair,
        ('Q', 2, 4) => Format::VectorPredicate,
        ('O', 2, 8) => Format::NewVector,
        _ => return None,
    };
    Some(OperandKind::Register(format))
}
