//! What is left of assembly text once it has been encoded.

use seldag_base::Align;

use crate::assembler::statement::Declaration;
use crate::binary::Binary;
use crate::section::Section;
use crate::symbol::Symbol;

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
