//! What assembly text leaves for all the text after it, in whichever function.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::assembler::macros::Macro;
use crate::assembler::value::Expression;
use crate::section::Section;

/// The definitions of some stretch of text.
#[derive(Clone, Debug, Default)]
pub(super) struct Definitions {
    /// By their names in lower case. A purged macro is `None`, which hides an earlier definition.
    pub macros: FxHashMap<String, Option<Arc<Macro>>>,
    /// Whether `.altmacro` is in force, if the text has switched it.
    pub has_alternate_macros: Option<bool>,
    /// The number or the address that each name was last set to.
    pub values: FxHashMap<String, Expression>,
    /// The text of each `.eqv`.
    pub formulas: FxHashMap<String, String>,
    /// How sections were first described, by their [identity](Section::identity).
    pub sections: FxHashMap<Section, Section>,
    /// The labels and other symbols, for `.ifdef`.
    pub symbols: FxHashSet<String>,
    /// How many macros have been expanded, for `\@`.
    pub expansions: usize,
}

impl Definitions {
    pub fn is_empty(&self) -> bool {
        self.macros.is_empty()
            && self.has_alternate_macros.is_none()
            && self.values.is_empty()
            && self.formulas.is_empty()
            && self.sections.is_empty()
            && self.symbols.is_empty()
            && self.expansions == 0
    }

    /// Adds those of the text that follows.
    pub fn extend(&mut self, later: Self) {
        self.macros.extend(later.macros);
        self.has_alternate_macros = later.has_alternate_macros.or(self.has_alternate_macros);
        self.values.extend(later.values);
        self.formulas.extend(later.formulas);
        self.sections.extend(later.sections);
        self.symbols.extend(later.symbols);
        self.expansions += later.expansions;
    }
}
