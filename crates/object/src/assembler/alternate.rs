//! What `.altmacro` adds to the syntax of macros.
//!
//! | written | means |
//! |---|---|
//! | `%1+2` as an argument | `3` |
//! | `<a, !>>` as an argument | `a, >` |
//! | `x` in a body | `\x`; a `&` after it is dropped |
//! | `LOCAL x` at the start of a body | `x` is a new label in each expansion |

use crate::assembler::scope::Scope;
use crate::assembler::tokens::{expect_name, split_word, take_comma};

/// Takes an argument that has one of the alternate forms, if one comes next.
pub(super) fn take_argument(text: &mut &str, scope: &Scope) -> Result<Option<String>, String> {
    let start = text.trim_start();
    if let Some(rest) = start.strip_prefix('%') {
        *text = rest;
        return Ok(Some(scope.number(text)?.to_string()));
    }
    let Some(rest) = start.strip_prefix('<') else { return Ok(None) };
    let mut characters = rest.chars();
    let mut argument = String::new();
    let mut depth = 1;
    while let Some(character) = characters.next() {
        match character {
            '<' => depth += 1,
            '>' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            *text = characters.as_str();
            return Ok(Some(argument));
        }
        argument.extend(if character == '!' { characters.next() } else { Some(character) });
    }
    Err("expected `>`".into())
}

/// Takes the `LOCAL` statements that `body` starts with, and gives their names.
pub(super) fn take_locals(body: &mut &str) -> Result<Vec<String>, String> {
    let mut names = Vec::new();
    loop {
        let start = body.trim_start_matches(|it: char| it.is_whitespace() || it == ';');
        let (word, mut rest) = split_word(start);
        if !word.eq_ignore_ascii_case("local") || !rest.starts_with([' ', '\t']) {
            return Ok(names);
        }
        names.push(expect_name(&mut rest)?);
        while take_comma(&mut rest) {
            names.push(expect_name(&mut rest)?);
        }
        *body = rest;
    }
}

/// `body` with a backslash before each bare mention of one of `values`.
pub(super) fn mark_parameters(mut body: &str, values: &[(&str, String)]) -> String {
    let mut marked = String::new();
    while let Some(first) = body.chars().next() {
        let (word, rest) = split_word(body);
        if word.is_empty() {
            marked.push(first);
            body = &body[first.len_utf8()..];
        } else if values.iter().any(|(name, _)| *name == word) {
            let backslash = if marked.ends_with('\\') { "" } else { "\\" };
            marked += &format!("{backslash}{word}\\()");
            body = rest.strip_prefix('&').unwrap_or(rest);
        } else {
            marked += word;
            body = rest;
        }
    }
    marked
}
