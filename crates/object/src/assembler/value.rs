//! What an expression comes to.

use crate::symbol::Symbol;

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
            // The names of numbered labels, which mean nothing to the user.
            Some(Symbol::Named(name)) if name.starts_with(".L") && name.contains(' ') => {
                Err("expected a number, but this is a label".into())
            }
            Some(Symbol::Named(name)) => {
                Err(format!("expected a number, but `{name}` is a symbol"))
            }
            Some(_) => Err("expected a number, but the operand is an address".into()),
            None => Ok(self.number),
        }
    }

    pub(super) fn of(number: i64) -> Self {
        Self { number, ..Self::default() }
    }

    pub(super) fn at(symbol: Symbol) -> Self {
        Self { plus: Some(symbol), ..Self::default() }
    }

    pub(super) fn negated(self) -> Self {
        Self { number: self.number.wrapping_neg(), plus: self.minus, minus: self.plus }
    }

    /// Whether the sum of the two would have too many symbols.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        (self.plus.is_some() && other.plus.is_some())
            || (self.minus.is_some() && other.minus.is_some())
    }
}
