//! Cuts text into labels and statements, without looking at what they mean.

use std::borrow::Cow;

use crate::assembler::dialect::Dialect;
use crate::assembler::tokens::{literal_length, take_name};

/// A position between two statements.
pub(super) struct Cursor<'a> {
    pub rest: &'a str,
    pub dialect: &'a Dialect,
}

impl<'a> Cursor<'a> {
    /// Skips to the next label or statement, and tells whether there is one.
    pub fn skip_space(&mut self) -> Result<bool, String> {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
            self.rest = match self.rest.as_bytes() {
                [b'/', b'*', ..] => after_comment(self.rest)?,
                [b'/', b'/', ..] | [b'#', ..] => {
                    self.rest.split_once('\n').map_or("", |(_, rest)| rest)
                }
                rest => return Ok(!rest.is_empty()),
            };
        }
    }

    /// Takes a name and its colon, if they come next.
    pub fn label(&mut self) -> Option<String> {
        let mut rest = self.rest;
        let name = take_name(&mut rest)?;
        let rest = rest.trim_start_matches([' ', '\t']).strip_prefix(':')?;
        // No instruction ends in a colon.
        let ends_line = rest.trim_start_matches([' ', '\t']).starts_with(['\n', '/']);
        if !self.rest.starts_with('"') && !ends_line && (self.dialect.is_mnemonic)(&name) {
            return None;
        }
        self.rest = rest;
        Some(name)
    }

    /// Takes the text up to a separator or the end of the line, without its comments. The braces of
    /// a bundle are statements of their own.
    pub fn statement(&mut self) -> Result<Cow<'a, str>, String> {
        if self.dialect.has_bundles && self.rest.starts_with('{') {
            return Ok(self.take(1).into());
        }
        if self.dialect.has_bundles && self.rest.starts_with('}') {
            return Ok(self.take(closing_brace_length(self.rest)).into());
        }
        let mut statement = Cow::from(self.take(self.plain_length()));
        while self.rest.starts_with("/*") {
            self.rest = after_comment(self.rest)?;
            statement += " ";
            statement += self.take(self.plain_length());
        }
        Ok(statement)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken.trim_end()
    }

    /// The distance to the next separator, brace or comment.
    fn plain_length(&self) -> usize {
        let bytes = self.rest.as_bytes();
        let mut end = 0;
        loop {
            match bytes[end..] {
                [] | [b'\n' | b';', ..] | [b'/', b'/' | b'*', ..] => return end,
                [b'{' | b'}', ..] if self.dialect.has_bundles => return end,
                [b'#', ..] if self.dialect.has_hash_comments => return end,
                [b'"' | b'\'', ..] => end += literal_length(&bytes[end..]),
                _ => end += 1,
            }
        }
    }
}

fn after_comment(text: &str) -> Result<&str, String> {
    Ok(text[2..].split_once("*/").ok_or("a comment has no end")?.1)
}

/// The length of `}` with its suffixes, such as `:endloop0`.
fn closing_brace_length(text: &str) -> usize {
    let mut rest = &text[1..];
    while let Some(suffix) = rest.trim_start_matches([' ', '\t']).strip_prefix(':') {
        rest = suffix.trim_start_matches([' ', '\t']);
        take_name(&mut rest);
    }
    text.len() - rest.len()
}
