//! The two strings of LLVM's inline assembly: the list of constraints, and the template with `$`
//! for operands.

use seldag_machine::TemplatePiece;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstraintRole {
    Output,
    Input,
    Clobber,
    /// A block that an `asm goto` may jump to.
    Label,
}

#[derive(Clone, Copy, Debug)]
pub struct ConstraintText<'a> {
    pub role: ConstraintRole,
    pub is_early_clobber: bool,
    /// Its argument is the address of the operand.
    pub is_indirect: bool,
    /// Letters to choose from, a register's name in braces, or the number of an output. Bars
    /// separate alternatives.
    pub code: &'a str,
}

impl<'a> ConstraintText<'a> {
    pub fn parse(text: &'a str) -> Self {
        let code = text.trim_start_matches(['=', '~', '!', '&', '*', '%']);
        let has = |sign| text[..text.len() - code.len()].contains(sign);
        let role = if has('=') {
            ConstraintRole::Output
        } else if has('~') {
            ConstraintRole::Clobber
        } else if has('!') {
            ConstraintRole::Label
        } else {
            ConstraintRole::Input
        };
        Self { role, is_early_clobber: text.contains('&'), is_indirect: has('*'), code }
    }

    pub fn alternative_count(&self) -> usize {
        self.code.split('|').count()
    }

    /// The same with only one of its alternatives. The last one stands for any that are missing.
    pub fn alternative(self, number: usize) -> Self {
        Self { code: self.code.split('|').take(number + 1).last().unwrap_or_default(), ..self }
    }

    /// The number of the output whose place this input shares.
    pub fn tied_output(&self) -> Option<usize> {
        self.code.parse().ok().filter(|_| self.role == ConstraintRole::Input)
    }

    pub fn register_name(&self) -> Option<&'a str> {
        Some(self.code.split_once('{')?.1.split_once('}')?.0)
    }

    pub fn allows(&self, letters: &str) -> bool {
        self.letters().any(|letter| letters.contains(letter))
    }

    /// The letters that are constraints by themselves.
    pub fn letters(&self) -> impl Iterator<Item = char> + use<'a> {
        let outside_braces = self.code.split(['{', '}']).step_by(2);
        let parts = outside_braces.flat_map(|code| code.split('^').enumerate());
        parts.flat_map(|(position, part)| part.chars().skip(if position == 0 { 0 } else { 2 }))
    }

    /// The constraints of two letters, each of which follows a `^`.
    pub fn letter_pairs(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.code.split('^').skip(1).filter_map(|part| part.get(..2))
    }
}

/// The directives that take a name, and not an address.
const NAMING_DIRECTIVES: [&str; 10] = [
    ".globl",
    ".global",
    ".weak",
    ".local",
    ".hidden",
    ".protected",
    ".type",
    ".size",
    ".set",
    ".equ",
];

/// Whether what follows `pieces` is in a string, or in a directive that takes a name.
pub fn expects_name(pieces: &[TemplatePiece]) -> bool {
    let mut line = String::new();
    for piece in pieces.iter().rev() {
        let TemplatePiece::Text(text) = piece else { continue };
        line.insert_str(0, text.rsplit('\n').next().unwrap_or_default());
        if text.contains('\n') {
            break;
        }
    }
    let is_in_string = line.replace("\\\"", "").matches('"').count() % 2 == 1;
    let directive =
        line.rsplit([';', ':']).next().and_then(|statement| statement.split_whitespace().next());
    is_in_string || directive.is_some_and(|word| NAMING_DIRECTIVES.contains(&word))
}

/// Cuts a template into pieces. `operand` gives the piece for an operand's number and modifier,
/// after those so far. Among the dialects of `$(a$|b$)`, the second is kept if the text `is_intel`,
/// and otherwise the first.
pub fn template(
    mut text: &str,
    is_intel: bool,
    operand: impl Fn(usize, Option<char>, &[TemplatePiece]) -> Option<TemplatePiece>,
) -> Result<Vec<TemplatePiece>, String> {
    if text.contains('\0') {
        return Err("it has a null character".into());
    }
    let mut pieces = Vec::new();
    let mut is_among_dialects = false;
    let literal = |text: &str| TemplatePiece::Text(text.into());
    while let Some((before, after)) = text.split_once('$') {
        let digits = after.len() - after.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let (reference, rest) = braced.unwrap_or_else(|| {
            after.split_at(after.ceil_char_boundary(digits.max(1).min(after.len())))
        });
        let (number, modifier) = reference.split_once(':').unwrap_or((reference, ""));
        text = rest;
        pieces.push(literal(before));
        let piece = match (number, modifier) {
            ("$", _) => literal("$"),
            // clang escapes these signs wherever they stand, as in `.byte 1 | 2`.
            ("|", _) if !is_among_dialects => literal("|"),
            (")", _) if !is_among_dialects => literal("}"),
            ("(" | ")", _) => {
                is_among_dialects = number == "(";
                if is_among_dialects && is_intel {
                    let end = text.find("$)").ok_or("`$(` has no `$)`")?;
                    text = &text[text[..end].find("$|").map_or(end, |bar| bar + 2)..];
                }
                continue;
            }
            ("|", _) => {
                text = text.split_once("$)").ok_or("`$(` has no `$)`")?.1;
                is_among_dialects = false;
                continue;
            }
            ("", "uid") => TemplatePiece::Unique,
            ("", "comment") => literal("//"),
            ("", "private") => literal(".L"),
            _ => {
                let piece = number
                    .parse()
                    .ok()
                    .and_then(|number| operand(number, modifier.chars().next(), &pieces));
                piece.ok_or_else(|| format!("`${reference}` names no operand"))?
            }
        };
        pieces.push(piece);
    }
    pieces.push(literal(text));
    Ok(pieces)
}
