//! Reads assembly text in the GNU dialect: all of it but the instructions, which the target parses.
//!
//! A [`Reader`] gives one [`Statement`] at a time, with comments dropped, `.rept` unrolled and
//! numbered labels made unique. It is linear in the text that it yields, which is bounded.

mod directives;
mod expression;
mod runs;
mod source;
mod symbols;

use rustc_hash::FxHashMap;
use seldag_base::Align;

pub use self::expression::Expression;
pub use self::runs::{Collector, Item};
pub use self::source::{AddressOperands, SourceText};
pub use self::symbols::declare_symbols;
pub(crate) use self::symbols::is_temporary;
use crate::{Binary, Binding, Reference, Section, Symbol, SymbolKind, Visibility};

/// The most statements that one piece of assembly may yield, and the most bytes that one directive
/// may.
const MOST_STATEMENTS: usize = 1 << 22;
const MOST_BYTES: i64 = 1 << 26;

/// What a line asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement<'a> {
    /// Defines a name here.
    Label(String),
    /// An instruction, or one of the braces around a bundle. A closing brace includes what follows
    /// it.
    Instruction(&'a str),
    /// Data.
    Bytes(Vec<u8>),
    /// An address as data.
    Reference(Reference),
    /// Pads up to a multiple.
    Align(Align),
    /// What follows goes to this section; with none, to where the text began.
    Section(Option<Section>),
    /// Says something about a global or a name.
    Declare(Symbol, Declaration),
}

/// What a directive says about a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declaration {
    /// Who can refer to it.
    Binding(Binding),
    /// Which shared objects can see it.
    Visibility(Visibility),
    /// What it is.
    Kind(SymbolKind),
    /// How many bytes it has.
    Size(u64),
    /// Its size is the distance to this label.
    End(Symbol),
    /// It is so many bytes into another symbol.
    Alias(Symbol, i64),
}

/// Assembled text that lies outside any function.
#[derive(Clone, Debug)]
pub struct Fragment {
    /// Where it goes.
    pub section: Section,
    /// What its start needs.
    pub align: Align,
    /// Its contents.
    pub binary: Binary,
}

/// What assembly text adds to a module, besides code in the function that holds it.
#[derive(Clone, Debug, Default)]
pub struct Assembled {
    /// What goes to other sections.
    pub fragments: Vec<Fragment>,
    /// What the text says about each symbol.
    pub declarations: Vec<(Symbol, Declaration)>,
}

/// What one piece of text leaves for the next in the same function.
#[derive(Debug, Default)]
pub struct Scope {
    /// Makes the scope's own labels differ from all others.
    name: String,
    /// How often each numbered label has been defined.
    label_counts: FxHashMap<u32, u32>,
    constants: FxHashMap<String, i64>,
    /// Those of the piece that is being read.
    operands: AddressOperands,
}

impl Scope {
    /// `name` keeps its local labels apart from those of other scopes.
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Whether equal text is sure to mean the same wherever it stands, provided that it names no
    /// symbol.
    pub fn is_context_free(&self) -> bool {
        self.constants.is_empty()
    }

    /// The latest definition of a numbered label, or the one `ahead` of that. No symbol can have
    /// such a name.
    fn numbered_label(&self, number: u32, ahead: u32) -> String {
        format!(".L{} {number} {}", self.name, self.label_counts.get(&number).unwrap_or(&0) + ahead)
    }

    /// A new name for the place that `.` stands for.
    pub fn define_here(&mut self) -> String {
        self.define_numbered_label(u32::MAX)
    }

    fn define_numbered_label(&mut self, number: u32) -> String {
        *self.label_counts.entry(number).or_default() += 1;
        self.numbered_label(number, 0)
    }
}

/// How the assemblers of targets differ.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Whether a word before a colon is part of an instruction.
    pub is_mnemonic: fn(&str) -> bool,
    /// Whether `#` starts a comment anywhere, and not only before a statement.
    pub has_hash_comments: bool,
    /// Whether `.align` takes an exponent, and not a number of bytes.
    pub aligns_by_exponent: bool,
    /// The directives that the target reads as it does instructions.
    pub own_directives: &'static [&'static str],
}

/// A cursor over one piece of text.
pub struct Reader<'a> {
    /// The names that the text has defined so far.
    pub scope: &'a mut Scope,
    rest: &'a str,
    /// The statement that is being read.
    current: &'a str,
    dialect: Dialect,
    /// Statements that the last directive has still to yield, the next one last.
    pending: Vec<Statement<'a>>,
    /// For each open `.rept`, where its body starts and how many more times it runs.
    repeats: Vec<(&'a str, u64)>,
    /// For each `.pushsection` and for the start, the current and the previous section.
    sections: Vec<[Option<Section>; 2]>,
    count: usize,
}

impl<'a> Reader<'a> {
    /// A reader at the start of `source`.
    pub fn new(source: &'a SourceText, scope: &'a mut Scope, dialect: Dialect) -> Self {
        scope.operands.clone_from(&source.operands);
        let sections = vec![[None, None]];
        Self {
            scope,
            rest: &source.text,
            current: "",
            dialect,
            pending: Vec::new(),
            repeats: Vec::new(),
            sections,
            count: 0,
        }
    }

    /// The text of the last statement, for an error to show.
    pub fn current(&self) -> &'a str {
        self.current
    }

    /// The next statement, until the text ends.
    pub fn read(&mut self) -> Result<Option<Statement<'a>>, String> {
        while self.pending.is_empty() {
            self.count += 1;
            if self.count > MOST_STATEMENTS {
                return Err(format!("there are more than {MOST_STATEMENTS} statements"));
            }
            if !self.skip_space()? {
                return if self.repeats.is_empty() {
                    Ok(None)
                } else {
                    Err("`.rept` has no `.endr`".into())
                };
            }
            if let Some(label) = self.label() {
                return Ok(Some(Statement::Label(label)));
            }
            self.current = self.take_statement();
            let first_word = self.current.split_ascii_whitespace().next().unwrap_or_default();
            if !self.current.starts_with('.') || self.dialect.own_directives.contains(&first_word) {
                return Ok(Some(Statement::Instruction(self.current)));
            }
            self.pending = self.directive(self.current)?;
            self.pending.reverse();
        }
        Ok(self.pending.pop())
    }

    /// Skips to the next statement, and tells whether there is one.
    fn skip_space(&mut self) -> Result<bool, String> {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_ascii_whitespace() || c == ';');
            self.rest = match self.rest.as_bytes() {
                [b'/', b'*', ..] => {
                    self.rest[2..].split_once("*/").ok_or("a comment has no end")?.1
                }
                [b'/', b'/', ..] | [b'#', ..] => {
                    self.rest.split_once('\n').map_or("", |(_, rest)| rest)
                }
                rest => return Ok(!rest.is_empty()),
            };
        }
    }

    fn label(&mut self) -> Option<String> {
        let mut rest = self.rest;
        let name = expression::name(&mut rest).filter(|name| !(self.dialect.is_mnemonic)(name))?;
        self.rest = rest.trim_start_matches([' ', '\t']).strip_prefix(':')?;
        Some(name.parse().map_or(name, |number| self.scope.define_numbered_label(number)))
    }

    fn take_statement(&mut self) -> &'a str {
        let bytes = self.rest.as_bytes();
        let (mut end, mut is_quoted) = (1, false);
        while bytes[0] != b'{' && end < bytes.len() {
            match bytes[end..] {
                [b'\\', _, ..] if is_quoted => end += 1,
                [b'"', ..] => is_quoted = !is_quoted,
                [b'\n', ..] => break,
                [b';' | b'{' | b'}', ..] | [b'/', b'/' | b'*', ..] if !is_quoted => break,
                [b'#', ..]
                    if !is_quoted && self.dialect.has_hash_comments && bytes[end - 1] != b'\'' =>
                {
                    break;
                }
                _ => {}
            }
            end += 1;
        }
        let statement;
        (statement, self.rest) = self.rest.split_at(end);
        statement.trim_end()
    }
}
