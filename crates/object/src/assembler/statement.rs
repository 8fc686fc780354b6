//! What assembly text can say.

use seldag_base::Align;

use crate::data::Reference;
use crate::section::Section;
use crate::symbol::{Binding, Symbol, SymbolKind, Visibility};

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
