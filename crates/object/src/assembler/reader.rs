//! Turns assembly text into statements.
//!
//! A [`Reader`] gives one [`Statement`] at a time, with macros expanded, conditionals decided and
//! numbered labels made unique. It is linear in the text that it reads, which is bounded. Each
//! family of directives has a module of its own.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::assembler::cfi::CfiParser;
use crate::assembler::conditionals::Conditionals;
use crate::assembler::frames::Frames;
use crate::assembler::inline_cfi::{Entry, Transcript};
use crate::assembler::input::{Input, Line};
use crate::assembler::scope::Scope;
use crate::assembler::source::SourceText;
use crate::assembler::statement::{Destination, Statement};
use crate::assembler::tokens::{expect_end, split_word, take_comma, take_text};
use crate::symbol::Symbol;

/// The most warnings that are kept for one function. Finding the line of each takes a scan.
const MAX_WARNINGS: usize = 100;

/// A cursor over one piece of text.
pub struct Reader<'a> {
    /// The names that the text has defined so far.
    pub scope: &'a mut Scope,
    frames: &'a mut Frames,
    pub(super) input: Input,
    pub(super) conditionals: Conditionals,
    /// Statements that the last directive has still to yield.
    pub(super) pending: VecDeque<Statement>,
    pub(super) sections: Sections,
    pub(super) pushed_sections: Vec<Sections>,
    /// The labels of the `.cfi_*` directives since the last statement. They are no statements
    /// themselves, since they may stand inside a packet.
    pub(super) frame_labels: Vec<String>,
    pub(super) transcript: Transcript,
    /// The names that `.eqv` has defined in this piece.
    pub(super) new_formulas: Vec<String>,
}

/// What `.pushsection` saves.
#[derive(Clone, Default)]
pub(super) struct Sections {
    pub current: Destination,
    pub previous: Destination,
    /// The offset of the last `.org` since the current section was entered.
    pub last_origin: u32,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &SourceText, scope: &'a mut Scope, frames: &'a mut Frames) -> Self {
        scope.operands.clone_from(&source.operands);
        Self {
            input: Input::new(&source.text, scope.dialect),
            scope,
            frames,
            conditionals: Conditionals::default(),
            pending: VecDeque::new(),
            sections: Sections::default(),
            pushed_sections: Vec::new(),
            frame_labels: Vec::new(),
            new_formulas: Vec::new(),
            transcript: Transcript::default(),
        }
    }

    /// The next statement, until the text ends.
    pub fn read(&mut self) -> Result<Option<Statement>, String> {
        while self.pending.is_empty() {
            match self.input.next()? {
                Some(Line::Label(_)) if self.conditionals.is_skipping() => {}
                Some(Line::Label(name)) => {
                    self.transcript.add(Entry::Label(name.clone()));
                    return Ok(Some(Statement::Label(self.scope.define_label(name))));
                }
                Some(Line::Statement(text)) => {
                    if self.statement(&text)? {
                        return Ok(Some(Statement::Instruction(text.to_string())));
                    }
                    self.place_here();
                }
                None if self.conditionals.len() > 0 => {
                    return self.input.fail("`.if` has no `.endif`".into());
                }
                None => match self.new_formulas.pop() {
                    Some(name) => self.settle_formula(name)?,
                    None => return Ok(None),
                },
            }
        }
        Ok(self.pending.pop_front())
    }

    /// Yields `statement`, which `.` is the start of.
    pub(super) fn emit(&mut self, statement: Statement) {
        self.place_here();
        self.pending.push_back(statement);
    }

    pub(super) fn place_here(&mut self) {
        self.pending.extend(self.scope.take_here().map(Statement::Label));
    }

    /// Reads items with commas between them. There may be none.
    pub(super) fn list(
        &mut self,
        text: &mut &str,
        item: impl Fn(&mut Self, &mut &str) -> Result<(), String>,
    ) -> Result<(), String> {
        if text.trim_start().is_empty() {
            return Ok(());
        }
        item(self, text)?;
        while take_comma(text) {
            self.input.count_statements(1)?;
            item(self, text)?;
        }
        Ok(())
    }

    /// Acts on a statement, unless it is for the target. Tells whether it is.
    fn statement(&mut self, statement: &Rc<str>) -> Result<bool, String> {
        let (word, mut text) = split_word(statement);
        let name = word.to_ascii_lowercase();
        let dialect = self.scope.dialect;
        let value = text.trim_start().strip_prefix('=');
        if value.is_none() && self.conditionals.directive(&name, text, self.scope)? {
            return Ok(false);
        }
        if self.conditionals.is_skipping() {
            return Ok(false);
        }
        self.transcript.add(Entry::Statement(statement.clone()));
        if let Some(value) = value.filter(|_| !word.is_empty() && !(dialect.is_mnemonic)(word)) {
            let symbol = self.subject(&mut { word })?;
            if let Some(formula) = value.strip_prefix('=') {
                return self.define_formula(symbol, formula).map(|()| false);
            }
            text = value;
            self.assign(symbol, &mut text)?;
        } else if let Some(callee) = self.scope.find_macro(&name).cloned() {
            self.call(name, &callee, std::mem::take(&mut text))?;
        } else if name.starts_with('.') && !dialect.own_directives.contains(&name.as_str()) {
            self.directive(&name, &mut text)?;
        } else {
            return Ok(true);
        }
        expect_end(text)?;
        Ok(false)
    }

    fn directive(&mut self, directive: &str, text: &mut &str) -> Result<(), String> {
        if self.data_directive(directive, text)?
            || self.gap_directive(directive, text)?
            || self.section_directive(directive, text)?
            || self.symbol_directive(directive, text)?
            || self.assignment_directive(directive, text)?
            || self.note_directive(directive, text)?
            || self.expansion_directive(directive, text)?
        {
            return Ok(());
        }
        match directive {
            ".error" | ".err" | ".abort" => return Err(message(directive, text)?),
            ".warning" => {
                let message = message(directive, text)?;
                if self.scope.findings.warnings.len() < MAX_WARNINGS {
                    self.scope.findings.warnings.push(self.input.locate(&message));
                }
            }
            _ if let Some(name) = directive.strip_prefix(".cfi_") => self.frame(name, text)?,
            _ => return Err(format!("the directive `{directive}` is not supported")),
        }
        Ok(())
    }

    /// `name` is what follows `.cfi_`.
    fn frame(&mut self, name: &str, text: &mut &str) -> Result<(), String> {
        let statement = CfiParser { text, scope: self.scope }.statement(name)?;
        let label = self.scope.define_frame_label();
        let is_away = self.sections.current != Destination::default();
        let loose_count = self.frames.loose.len();
        let place = Symbol::Named(label.clone().into());
        self.frames.add(statement, place, is_away, self.scope.dialect)?;
        if self.frames.loose.len() > loose_count {
            self.transcript.retract();
            self.transcript.add(Entry::FrameLabel(label.clone()));
        }
        self.frame_labels.push(label);
        Ok(())
    }
}

/// The message of `.error` or `.warning`, which is optional.
fn message(directive: &str, text: &mut &str) -> Result<String, String> {
    if text.trim().is_empty() { Ok(format!("the text has `{directive}`")) } else { take_text(text) }
}
