//! Qualcomm's notation for an instruction, such as `Rd32=add(Rs32,#s16)`, split into text and
//! operands.
//!
//! The build script and the table's generator share this file, so that they agree on what an
//! operand is.

pub use super::format::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
    pub kind: Option<Kind>,
}

pub fn tokens(syntax: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = syntax;
    while !rest.is_empty() {
        let hashes = rest.len() - rest.trim_start_matches('#').len();
        let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_' || (hashes > 0 && c == '-');
        let mut length =
            rest[hashes..].find(|c| !is_part(c)).map_or(rest.len(), |end| hashes + end).max(1);
        if hashes > 0 && matches!(rest.as_bytes()[length..], [b':', b'0'..=b'9', ..]) {
            length += 2;
        }
        let (text, after) = rest.split_at(length);
        tokens.push(Token {
            text,
            kind: if hashes > 0 { Some(immediate(text)) } else { register(text) },
        });
        rest = after;
    }
    tokens
}

/// The tokens that are operands.
pub fn operands(syntax: &str) -> Vec<(&str, Kind)> {
    tokens(syntax).into_iter().filter_map(|token| Some((token.text, token.kind?))).collect()
}

fn immediate(text: &str) -> Kind {
    let body = text.trim_start_matches('#');
    if let Ok(value) = body.parse() {
        return Kind::Fixed(value);
    }
    let (bits, scale) = body[1..].split_once(':').unwrap_or((&body[1..], "0"));
    let [bits, scale] = [bits, scale]
        .map(|number| number.parse().expect("an immediate's width and scale are numbers"));
    if body.starts_with('r') {
        return Kind::Target { bits };
    }
    Kind::Immediate {
        is_signed: body.starts_with(['s', 'S']),
        bits,
        scale,
        is_always_extended: text.starts_with("##"),
    }
}

fn register(word: &str) -> Option<Kind> {
    let (letters, count) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
    Some(Kind::Register(match (letters.chars().next()?, letters.len(), count.parse().ok()?) {
        ('r' | 'p', 1, number) => return Some(Kind::Fixed(number)),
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
        ('Q', 2, 4) => Format::VectorPredicate,
        ('O', 2, 8) => Format::NewVector,
        _ => return None,
    }))
}
