//! Constant expressions. An expression is a number, plus at most one symbol and minus another.

use crate::assembler::scope::Scope;
use crate::assembler::tokens::take_name;
use crate::symbol::Symbol;

/// How deep parentheses and signs may nest.
const MAX_DEPTH: u32 = 100;

/// Each operator with its precedence, as the GNU assembler has them.
const OPERATORS: [(&str, u32); 10] = [
    ("+", 1),
    ("-", 1),
    ("|", 2),
    ("&", 2),
    ("^", 2),
    ("*", 3),
    ("/", 3),
    ("%", 3),
    ("<<", 3),
    (">>", 3),
];

/// `plus - minus + number`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Expression {
    /// The constant part.
    pub number: i64,
    /// A symbol that is added.
    pub plus: Option<Symbol>,
    /// A symbol that is subtracted.
    pub minus: Option<Symbol>,
}

impl Expression {
    /// The number, if no symbol takes part.
    pub fn constant(&self) -> Result<i64, String> {
        match self.plus.as_ref().or(self.minus.as_ref()) {
            Some(Symbol::Named(name)) => {
                Err(format!("expected a number, but `{name}` is a symbol"))
            }
            Some(_) => Err("expected a number, but the operand is an address".into()),
            None => Ok(self.number),
        }
    }

    fn of(number: i64) -> Self {
        Self { number, ..Self::default() }
    }

    fn named(name: String) -> Self {
        Self { plus: Some(Symbol::Named(name.into())), ..Self::default() }
    }

    fn negated(self) -> Self {
        Self { number: self.number.wrapping_neg(), plus: self.minus, minus: self.plus }
    }

    fn apply(self, operator: &str, right: Self) -> Result<Self, String> {
        if operator == "-" {
            return self.apply("+", right.negated());
        }
        if operator == "+" {
            let either = |first: Option<Symbol>, second| match (first, second) {
                (Some(_), Some(_)) => Err("two symbols cannot be added".to_string()),
                (first, second) => Ok(first.or(second)),
            };
            let number = self.number.wrapping_add(right.number);
            return Ok(Self {
                number,
                plus: either(self.plus, right.plus)?,
                minus: either(self.minus, right.minus)?,
            });
        }
        let left = self.constant()?;
        let right = right.constant()?;
        let result = match operator {
            "|" => Some(left | right),
            "&" => Some(left & right),
            "^" => Some(left ^ right),
            "*" => Some(left.wrapping_mul(right)),
            "/" => left.checked_div(right),
            "%" => left.checked_rem(right),
            "<<" => u32::try_from(right).ok().and_then(|amount| left.checked_shl(amount)),
            _ => u32::try_from(right).ok().and_then(|amount| left.checked_shr(amount)),
        };
        result.map(Self::of).ok_or_else(|| format!("`{left} {operator} {right}` has no value"))
    }
}

impl Scope {
    /// Reads as much of `text` as makes an expression. An operator before a `#` belongs to the
    /// instruction.
    pub fn expression(&self, text: &mut &str) -> Result<Expression, String> {
        self.operations(text, 0, 0)
    }

    fn operations(&self, text: &mut &str, least: u32, depth: u32) -> Result<Expression, String> {
        let mut value = self.term(text, depth)?;
        loop {
            let following = |&(operator, precedence): &(&'static str, u32)| {
                let rest = text.trim_start().strip_prefix(operator)?.trim_start();
                (precedence > least && !rest.starts_with(['#', '=']))
                    .then_some((operator, precedence, rest))
            };
            let Some((operator, precedence, rest)) = OPERATORS.iter().find_map(following) else {
                return Ok(value);
            };
            *text = rest;
            value = value.apply(operator, self.operations(text, precedence, depth)?)?;
        }
    }

    fn term(&self, text: &mut &str, depth: u32) -> Result<Expression, String> {
        *text = text.trim_start();
        if depth > MAX_DEPTH {
            return Err("an expression is nested too deeply".into());
        }
        let is_quoted = text.starts_with('"');
        if let Some(word) = take_name(text) {
            return if is_quoted { Ok(Expression::named(word)) } else { self.word(word) };
        }
        let mut characters = text.chars();
        let first = characters.next();
        *text = characters.as_str();
        match first {
            Some('+') => self.term(text, depth + 1),
            Some('-') => Ok(self.term(text, depth + 1)?.negated()),
            Some('~') => Ok(Expression::of(!self.term(text, depth + 1)?.constant()?)),
            Some('(') => {
                let inner = self.operations(text, 0, depth + 1)?;
                *text = text.trim_start().strip_prefix(')').ok_or("expected `)`")?;
                Ok(inner)
            }
            Some('\'') if let [character, b'\'', ..] = *text.as_bytes() => {
                *text = &text[2..];
                Ok(Expression::of(character.into()))
            }
            _ => Err("expected an expression".into()),
        }
    }

    fn word(&self, word: String) -> Result<Expression, String> {
        if let Some(operand) = self.operands.get(&word) {
            let plus = Some(operand.symbol.clone());
            return Ok(Expression { number: operand.offset, plus, minus: None });
        }
        if !word.starts_with(|first: char| first.is_ascii_digit()) {
            return Ok(match self.constants.get(&word) {
                Some(&number) => Expression::of(number),
                None => Expression::named(word),
            });
        }
        for (suffix, ahead) in [('b', 0), ('f', 1)] {
            if let Some(Ok(number)) = word.strip_suffix(suffix).map(str::parse) {
                return Ok(Expression::named(self.numbered_label(number, ahead)));
            }
        }
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', ..] => (&word[..], 8),
            _ => (&word[..], 10),
        };
        let number =
            u64::from_str_radix(digits, radix).map_err(|_| format!("`{word}` is not a number"))?;
        Ok(Expression::of(number as i64))
    }
}
