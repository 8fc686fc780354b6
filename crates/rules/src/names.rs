//! Gives each rule a name of its own, made from its declaration.
//!
//! ```text
//! arithmetic: Add|Sub(x, y) => ADD|SUB(x, y)      arithmetic.ADD and arithmetic.SUB
//! branch: BrCond(_, c) => branch(s, c)            branch.BrCond
//! ```
//!
//! The label says what a group of rules is for, and the instruction tells them apart. Where that is
//! not enough, the later ones are numbered: `saturate.A2_sath.2`.

use proc_macro2::{Delimiter, Ident, TokenTree};

use crate::expression::is_punctuation;
use crate::parse::Rule;

/// The name of each rule.
pub fn of(rules: &[Rule]) -> Vec<String> {
    let mut stems = Vec::new();
    let mut names = Vec::new();
    for rule in rules {
        let subject = rule.instruction.as_ref().unwrap_or(&rule.root.opcode);
        let stem = format!("{}.{subject}", rule.name);
        let earlier = stems.iter().filter(|&other| *other == stem).count();
        names.push(if earlier == 0 { stem.clone() } else { format!("{stem}.{}", earlier + 1) });
        stems.push(stem);
    }
    names
}

/// The first instruction that a result names.
pub fn first_instruction(tokens: &[TokenTree]) -> Option<Ident> {
    for (position, token) in tokens.iter().enumerate() {
        let follows_path = position > 0 && is_punctuation(&tokens[position - 1], ':');
        let found = match token {
            // A block emits several, of which none is the one that matters.
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => None,
            TokenTree::Group(group) => first_instruction(&Vec::from_iter(group.stream())),
            TokenTree::Ident(name) if !follows_path && is_instruction(&name.to_string()) => {
                Some(name.clone())
            }
            _ => None,
        };
        if found.is_some() {
            return found;
        }
    }
    None
}

/// Instructions are spelt as `ADDI` or `A2_addi`, unlike nodes (`Add`) and types (`I32`).
fn is_instruction(name: &str) -> bool {
    let mut letters = name.chars();
    let is_capitalised = letters.next().is_some_and(char::is_uppercase);
    let is_type = name.len() > 1 && letters.all(|letter| letter.is_ascii_digit());
    is_capitalised && !is_type && (name.contains('_') || !name.contains(char::is_lowercase))
}

#[cfg(test)]
mod tests {
    use crate::parse::RuleSet;

    #[test]
    fn rules_with_one_label_get_names_of_their_own() {
        let text = "s, node; a: Add|Sub(x, y) => ADD|SUB(x, y); a: Or(x, y) => f(I32, A2_or, x);
            a: Or(x, 1) => A2_or(x, x); a: Shl(x, y) => f(Kind::ONE, High, x);";
        let rules = syn::parse_str::<RuleSet>(text).unwrap().rules;
        assert_eq!(super::of(&rules), ["a.ADD", "a.SUB", "a.A2_or", "a.A2_or.2", "a.Shl"]);
    }
}
