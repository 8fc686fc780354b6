//! The text that is being read, with the expansions that are under way in it.
//!
//! All expansion passes through here, so this is where its depth and size are bounded.

use std::rc::Rc;

use crate::assembler::cursor::Cursor;
use crate::assembler::dialect::Dialect;
use crate::assembler::tokens::split_word;

/// How deep macros, repetitions and included files may nest.
const MAX_DEPTH: usize = 100;
/// The most statements that one piece of assembly may have, once expanded.
const MAX_STATEMENTS: usize = 1 << 22;
/// The most bytes of text that its expansions may have together.
const MAX_TEXT_BYTES: usize = 1 << 26;
/// The most bytes of data and padding that it may ask for.
const MAX_DATA_BYTES: u64 = 1 << 28;

/// A label, or the text of a statement.
pub(super) enum Line {
    Label(String),
    Statement(Rc<str>),
}

/// Where a stretch of text comes from.
pub(super) enum Origin {
    /// The piece of assembly itself.
    Source,
    /// Copies of a body that starts at this offset of the enclosing text, and has so many lines.
    Repetition {
        start: usize,
        lines: usize,
    },
    /// The macro of this name.
    Macro(String),
    File(String),
}

struct Level {
    text: String,
    origin: Origin,
    /// Where the last statement starts.
    start: usize,
    /// Where the next one is looked for.
    position: usize,
    /// How many conditionals were open when it began.
    conditionals: usize,
}

pub(super) struct Input {
    dialect: Dialect,
    /// The source first, and the innermost expansion last.
    levels: Vec<Level>,
    /// The statement that is being read.
    current: Rc<str>,
    statements: usize,
    text_bytes: usize,
    data_bytes: u64,
    /// Whether there was an error past which nothing can be read.
    pub has_failed: bool,
}

impl Input {
    pub fn new(text: &str, dialect: Dialect) -> Self {
        let source = Level {
            text: text.into(),
            origin: Origin::Source,
            start: 0,
            position: 0,
            conditionals: 0,
        };
        Self {
            dialect,
            levels: vec![source],
            current: "".into(),
            statements: 0,
            text_bytes: 0,
            data_bytes: 0,
            has_failed: false,
        }
    }

    /// The next label or statement, until the source ends.
    pub fn next(&mut self) -> Result<Option<Line>, String> {
        loop {
            let line = self.next_in_level()?;
            if line.is_some() || self.levels.len() == 1 {
                return Ok(line);
            }
            self.levels.pop();
        }
    }

    fn next_in_level(&mut self) -> Result<Option<Line>, String> {
        self.statements += 1;
        self.expect_statements(0)?;
        self.cut().or_else(|fault| self.fail(fault))
    }

    fn cut(&mut self) -> Result<Option<Line>, String> {
        let level = self.levels.last_mut().expect("the source is never popped");
        let mut cursor = Cursor { rest: &level.text[level.position..], dialect: &self.dialect };
        if !cursor.skip_space()? {
            return Ok(None);
        }
        let start = level.text.len() - cursor.rest.len();
        let line = match cursor.label() {
            Some(name) => Line::Label(name),
            None => {
                level.start = start;
                self.current = cursor.statement()?.trim_end().into();
                Line::Statement(self.current.clone())
            }
        };
        level.position = level.text.len() - cursor.rest.len();
        Ok(Some(line))
    }

    /// Takes the text up to the directive among `closers` that matches the current statement. Gives
    /// its offset too.
    pub fn take_body(
        &mut self,
        openers: &[&str],
        closers: &[&str],
    ) -> Result<(usize, String), String> {
        let opener = self.current.clone();
        let innermost = self.levels.len() - 1;
        let Level { start, position, .. } = self.levels[innermost];
        let mut depth = 1;
        while depth > 0 {
            let statement = match self.next_in_level()? {
                Some(Line::Statement(statement)) => statement,
                Some(Line::Label(_)) => continue,
                None => break,
            };
            let is_first_word = |name: &&str| split_word(&statement).0.eq_ignore_ascii_case(name);
            depth += i32::from(openers.iter().any(is_first_word));
            depth -= i32::from(closers.iter().any(is_first_word));
        }
        // An error is still about the directive that opens the body.
        self.current = opener;
        let level = &mut self.levels[innermost];
        let end = std::mem::replace(&mut level.start, start);
        if depth > 0 {
            return self.fail(format!("`{}` has no `{}`", split_word(&self.current).0, closers[0]));
        }
        Ok((position, level.text[position..end].into()))
    }

    /// Reads `text` before the rest. `conditionals` is the number of those that are open.
    pub fn push(
        &mut self,
        text: String,
        origin: Origin,
        conditionals: usize,
    ) -> Result<(), String> {
        if self.levels.len() > MAX_DEPTH {
            return self.fail(format!("expansions nest more than {MAX_DEPTH} deep"));
        }
        self.expect_text(text.len())?;
        self.text_bytes += text.len();
        self.levels.push(Level { text, origin, start: 0, position: 0, conditionals });
        Ok(())
    }

    /// Drops the rest of the innermost macro or repetition. Gives the number of conditionals that
    /// were open when it began.
    pub fn leave_expansion(&mut self) -> Option<usize> {
        let level = self.levels.last_mut()?;
        if matches!(level.origin, Origin::Source | Origin::File(_)) {
            return None;
        }
        level.position = level.text.len();
        Some(level.conditionals)
    }

    /// Drops all that is left.
    pub fn leave_all(&mut self) {
        for level in &mut self.levels {
            level.position = level.text.len();
        }
    }

    /// How many more bytes of text may be pushed.
    pub fn room(&self) -> usize {
        MAX_TEXT_BYTES - self.text_bytes
    }

    /// Fails if there is no room for so much more text.
    pub fn expect_text(&mut self, bytes: usize) -> Result<(), String> {
        if bytes > self.room() {
            return self.fail(format!("the expansions take more than {MAX_TEXT_BYTES} bytes"));
        }
        Ok(())
    }

    /// Fails if there is no room for so many more statements.
    pub fn expect_statements(&mut self, count: usize) -> Result<(), String> {
        if self.statements.saturating_add(count) > MAX_STATEMENTS {
            return self.fail(format!("there are more than {MAX_STATEMENTS} statements"));
        }
        Ok(())
    }

    /// Counts work that is like reading so many statements.
    pub fn count_statements(&mut self, count: usize) -> Result<(), String> {
        self.expect_statements(count)?;
        self.statements += count;
        Ok(())
    }

    /// Counts bytes that are about to be made.
    pub fn count_data(&mut self, bytes: u64) -> Result<(), String> {
        self.data_bytes = self.data_bytes.saturating_add(bytes);
        if self.data_bytes > MAX_DATA_BYTES {
            return self.fail(format!("the data takes more than {MAX_DATA_BYTES} bytes"));
        }
        Ok(())
    }

    /// Gives an error that no later pass can cure.
    pub fn fail<T>(&mut self, fault: String) -> Result<T, String> {
        self.has_failed = true;
        Err(fault)
    }

    /// Adds to `message` the current statement, and its line.
    pub fn locate(&self, message: &str) -> String {
        let inside = self.levels.iter().rev().find_map(|level| match &level.origin {
            Origin::Macro(name) => Some(format!(" in the macro `{name}`, from")),
            Origin::File(name) => Some(format!(" in the file `{name}`, from")),
            Origin::Source | Origin::Repetition { .. } => None,
        });
        format!(
            "{message}, at `{}`{} line {} of the assembly text",
            self.current.escape_debug(),
            inside.as_deref().unwrap_or(" in"),
            self.line()
        )
    }

    /// The line of the source that has the current statement, or the call that led to it.
    fn line(&self) -> usize {
        let mut line = 1;
        for (position, level) in self.levels.iter().enumerate() {
            let lines_before = |offset: usize| {
                let count = level.text[..offset].matches('\n').count();
                match level.origin {
                    Origin::Repetition { lines, .. } => count % lines,
                    _ => count,
                }
            };
            match self.levels.get(position + 1).map(|inner| &inner.origin) {
                Some(&Origin::Repetition { start, .. }) => line += lines_before(start),
                _ => return line + lines_before(level.start),
            }
        }
        line
    }
}
