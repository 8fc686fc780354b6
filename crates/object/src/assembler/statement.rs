//! What assembly text can say.

use seldag_base::Align;

use crate::buffer::Padding;
use crate::data::Reference;
use crate::section::Section;
use crate::symbol::{Binding, Symbol, SymbolKind, Visibility};

/// What a line asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement {
    /// Defines a name here.
    Label(String),
    /// An instruction, or one of the braces around a bundle. A closing brace includes its
    /// suffixes.
    Instruction(String),
    /// Data.
    Bytes(Vec<u8>),
    /// An address as data.
    Reference(Reference),
    /// Fills a gap.
    Padding(Padding),
    /// What follows goes there.
    Section(Destination),
    /// Says something about a global or a name.
    Declare(Symbol, Declaration),
}

/// Where statements go. The default is where the text began.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Destination {
    /// With none, it is the section in which the text began.
    pub section: Option<Section>,
    /// A section holds its subsections in the order of their numbers. Compiled code is in 0.
    pub subsection: u32,
}

/// What a directive says about a symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Declaration {
    /// Who can refer to it.
    Binding(Binding),
    /// Which shared objects can see it.
    Visibility(Visibility),
    /// `.variant_cc`.
    VariantConvention,
    /// What it is.
    Kind(SymbolKind),
    /// How many bytes it has.
    Size(u64),
    /// Its size is the distance to this label.
    End(Symbol),
    /// It is so many bytes into another symbol.
    Alias(Symbol, i64),
    /// It has been set to an address. The given name is an alias that keeps that value, even if
    /// this one is set again.
    Assigned(Symbol),
    /// It stands for another symbol, which need not be defined.
    WeakReference(Symbol),
    /// It is a number, and lies in no section.
    Value(i64),
    /// It has so many zeros, which the linker allocates and merges by name.
    Common(u64, Align),
    /// It has another name, with a version.
    Version(Version),
    /// The linker has work to do at a place near it.
    Relocation(ExplicitRelocation),
}

impl Declaration {
    /// The symbol that it sets its subject to, and the offset from that.
    pub(crate) fn target(&self) -> Option<(&Symbol, i64)> {
        match self {
            Self::Alias(target, offset) => Some((target, *offset)),
            Self::Assigned(target) | Self::WeakReference(target) => Some((target, 0)),
            _ => None,
        }
    }

    /// Whether it sets its subject to a symbol or a number.
    pub(crate) fn sets_value(&self) -> bool {
        self.target().is_some() || matches!(self, Self::Value(_))
    }
}

/// What `.symver` says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    /// The name that a definition gains, such as `open@@V2`.
    pub if_defined: String,
    /// The name to refer to if the module has no definition. A default version has none.
    pub if_undefined: Option<String>,
    /// Whether a definition loses its plain name.
    pub replaces_name: bool,
}

/// What `.reloc` says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExplicitRelocation {
    /// The distance of its place from the symbol.
    pub offset: i64,
    /// The target's ELF number.
    pub kind: u32,
    /// What it refers to.
    pub symbol: Option<Symbol>,
    /// What to add to that.
    pub addend: i64,
}
