//! What is left of assembly text once it has been encoded.

use rustc_hash::FxHashMap;
use seldag_base::Align;

use crate::assembler::definitions::Definitions;
use crate::assembler::statement::{Declaration, Destination};
use crate::assembler::value::Expression;
use crate::binary::Binary;
use crate::symbol::Symbol;

/// Assembled text that lies outside any function.
#[derive(Clone, Debug)]
pub struct Fragment {
    /// Where it goes.
    pub destination: Destination,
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
    /// What `.file` names.
    pub file_names: Vec<Vec<u8>>,
    /// Given if there was any text.
    pub(super) findings: Option<Box<Findings>>,
}

/// What reading has found that is no part of the output.
#[derive(Clone, Debug, Default)]
pub(super) struct Findings {
    /// For the text that follows.
    pub definitions: Definitions,
    pub warnings: Vec<String>,
    /// The first value of each name that was used before it was set.
    pub late_constants: FxHashMap<String, Expression>,
    /// Whether the output rests on a guess, or lacks a statement that had an error.
    pub is_provisional: bool,
    /// Whether the text measures beyond its own run.
    pub needs_module_layout: bool,
}

impl Assembled {
    /// What is left if the output has the text itself, and not its bytes.
    pub fn without_contents(self) -> Self {
        Self { findings: self.findings, ..Self::default() }
    }

    /// Whether any assembly text was read to make it.
    pub fn is_from_text(&self) -> bool {
        self.findings.is_some()
    }

    /// Whether the text measures to another function, or from the start of a section.
    pub fn needs_module_layout(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| findings.needs_module_layout)
    }

    /// The messages of `.warning`.
    pub fn warnings(&self) -> &[String] {
        self.findings.as_ref().map_or(&[], |findings| &findings.warnings)
    }
}
