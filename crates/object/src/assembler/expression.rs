//! Expressions. The value of one is a number, plus at most one symbol and minus another.
//!
//! Where that is not enough, as in `(2f - 1f) / 4`, a distance is turned into a number with the
//! layout of the last pass.

use crate::assembler::scope::Scope;
use crate::assembler::tokens::{digits_of, take_character, take_comma, take_name};
use crate::assembler::value::Expression;
use crate::symbol::Symbol;

/// How deep parentheses and signs may nest.
const MAX_DEPTH: u32 = 100;

/// Each operator with its precedence, as the GNU assembler has them. The long ones come first.
const OPERATORS: [(&str, u32); 20] = [
    ("||", 1),
    ("&&", 2),
    ("==", 3),
    ("!=", 3),
    ("<>", 3),
    ("<=", 3),
    (">=", 3),
    ("<<", 6),
    (">>", 6),
    ("<", 3),
    (">", 3),
    ("+", 4),
    ("-", 4),
    ("|", 5),
    ("&", 5),
    ("^", 5),
    ("!", 5),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];

impl Scope {
    /// Reads as much of `text` as makes an expression, in which a distance counts as a number. An
    /// operator before a `#` belongs to the instruction.
    pub fn expression(&self, text: &mut &str) -> Result<Expression, String> {
        self.measured(self.relocatable(text)?)
    }

    /// Reads an expression whose distance, if it has one, may be left to the linker.
    pub(super) fn relocatable(&self, text: &mut &str) -> Result<Expression, String> {
        self.operations(text, 0, 0)
    }

    pub(super) fn number(&self, text: &mut &str) -> Result<i64, String> {
        self.expression(text)?.constant()
    }

    /// Reads a comma and a number, either of which may be missing.
    pub(super) fn next_number(&self, text: &mut &str) -> Result<Option<i64>, String> {
        if !take_comma(text) || text.trim_start().starts_with(',') {
            return Ok(None);
        }
        self.number(text).map(Some)
    }

    /// `value` as a number, if it is a distance.
    pub(super) fn measured(&self, value: Expression) -> Result<Expression, String> {
        let (Some(plus), Some(minus)) = (&value.plus, &value.minus) else { return Ok(value) };
        let [to, from] = self.offsets([plus, minus])?.unwrap_or_default();
        Ok(Expression::of(value.number.wrapping_add(to.wrapping_sub(from))))
    }

    fn sum(&self, mut left: Expression, mut right: Expression) -> Result<Expression, String> {
        if left.plus == right.minus {
            left.plus = None;
            right.minus = None;
        }
        if left.minus == right.plus {
            left.minus = None;
            right.plus = None;
        }
        if left.clashes_with(&right) {
            right = self.measured(right)?;
        }
        if left.clashes_with(&right) {
            left = self.measured(left)?;
        }
        if left.clashes_with(&right) {
            return Err("two symbols cannot be added".into());
        }
        Ok(Expression {
            number: left.number.wrapping_add(right.number),
            plus: left.plus.or(right.plus),
            minus: left.minus.or(right.minus),
        })
    }

    fn apply(
        &self,
        left: Expression,
        operator: &str,
        right: Expression,
    ) -> Result<Expression, String> {
        let has_two_labels = left.plus.is_some() && right.plus.is_some();
        let (left, right) = match operator {
            "+" => return self.sum(left, right),
            "-" => return self.sum(left, right.negated()),
            "==" | "!=" | "<>" | "<" | "<=" | ">" | ">=" if has_two_labels => {
                (self.sum(left, right.negated())?, Expression::of(0))
            }
            _ => (left, right),
        };
        let left = self.measured(left)?.constant()?;
        let right = self.measured(right)?.constant()?;
        let result = self.compute(left, operator, right);
        result
            .map(Expression::of)
            .ok_or_else(|| format!("`{left} {operator} {right}` has no value"))
    }

    fn compute(&self, left: i64, operator: &str, right: i64) -> Option<i64> {
        // A comparison that holds has all bits set.
        let mask = |holds: bool| -i64::from(holds);
        Some(match operator {
            "||" => (left != 0 || right != 0).into(),
            "&&" => (left != 0 && right != 0).into(),
            "==" => mask(left == right),
            "!=" | "<>" => mask(left != right),
            "<" => mask(left < right),
            "<=" => mask(left <= right),
            ">" => mask(left > right),
            ">=" => mask(left >= right),
            "|" => left | right,
            "&" => left & right,
            "^" => left ^ right,
            "!" => left | !right,
            "*" => left.wrapping_mul(right),
            "/" => left.checked_div(right)?,
            "%" => left.checked_rem(right)?,
            "<<" => left.checked_shl(right.try_into().ok()?)?,
            _ if self.dialect.shifts_in_sign => left.checked_shr(right.try_into().ok()?)?,
            _ => (left as u64).checked_shr(right.try_into().ok()?)? as i64,
        })
    }

    fn operations(&self, text: &mut &str, least: u32, depth: u32) -> Result<Expression, String> {
        let mut value = self.term(text, depth)?;
        loop {
            let next = text.trim_start();
            let found = OPERATORS.iter().find(|(operator, _)| next.starts_with(operator));
            let Some(&(operator, precedence)) = found else { return Ok(value) };
            let rest = next[operator.len()..].trim_start();
            if precedence <= least || rest.starts_with(['#', '=']) {
                return Ok(value);
            }
            *text = rest;
            value = self.apply(value, operator, self.operations(text, precedence, depth)?)?;
        }
    }

    fn term(&self, text: &mut &str, depth: u32) -> Result<Expression, String> {
        *text = text.trim_start();
        if depth > MAX_DEPTH {
            return Err("an expression is nested too deeply".into());
        }
        let is_quoted = text.starts_with('"');
        if let Some(word) = take_name(text) {
            return if is_quoted { self.name(word, depth) } else { self.word(word, depth) };
        }
        let mut characters = text.chars();
        let first = characters.next();
        *text = characters.as_str();
        match first {
            Some('+') => self.term(text, depth + 1),
            Some('-') => Ok(self.term(text, depth + 1)?.negated()),
            Some(sign @ ('~' | '!')) => {
                let number = self.measured(self.term(text, depth + 1)?)?.constant()?;
                Ok(Expression::of(if sign == '~' { !number } else { (number == 0).into() }))
            }
            Some('(') => {
                let inner = self.operations(text, 0, depth + 1)?;
                *text = text.trim_start().strip_prefix(')').ok_or("expected `)`")?;
                Ok(inner)
            }
            Some('\'') => Ok(Expression::of(take_character(text)?.into())),
            _ => Err("expected an expression".into()),
        }
    }

    fn name(&self, name: String, depth: u32) -> Result<Expression, String> {
        if let Some(mut formula) = self.use_formula(&name)? {
            return self.operations(&mut formula, 0, depth + 1);
        }
        Ok(self.value(&name)?.unwrap_or_else(|| Expression::at(Symbol::Named(name.into()))))
    }

    fn word(&self, word: String, depth: u32) -> Result<Expression, String> {
        if let Some(operand) = self.operands.get(&word) {
            return Ok(Expression {
                number: operand.offset,
                ..Expression::at(operand.symbol.clone())
            });
        }
        if word == "." {
            return Ok(Expression::at(self.here()));
        }
        if !word.starts_with(|first: char| first.is_ascii_digit()) {
            return self.name(word, depth);
        }
        for (suffix, ahead) in [('b', 0), ('f', 1)] {
            if let Some(Ok(number)) = word.strip_suffix(suffix).map(str::parse::<u32>) {
                let name = self.numbered_label(number.into(), ahead);
                return Ok(Expression::at(Symbol::Named(name.into())));
            }
        }
        let (digits, radix) = digits_of(&word);
        let number =
            u64::from_str_radix(digits, radix).map_err(|_| format!("`{word}` is not a number"))?;
        Ok(Expression::of(number as i64))
    }
}
