//! Names for addresses that only the linker will know.
//!
//! Functions compile apart from each other, so a name is either fixed before they start or local to
//! one of them.

use std::borrow::Cow;

use seldag_base::IndexVec;

use crate::ids::{GlobalSymbol, Label, SectionId};

/// Something with an address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symbol {
    /// A global of the module.
    Global(GlobalSymbol),
    /// In an [`Annex`](crate::Annex), the start of its function, even if the linker gives the name
    /// to another.
    Definition(GlobalSymbol),
    /// A runtime routine, or a name from inline assembly. It is the module's global of that name,
    /// if there is one.
    Named(Cow<'static, str>),
    /// A label of the function that holds the reference.
    Label(Label),
    /// The target of a `blockaddress`, which any function or initializer may name.
    BlockAddress {
        /// The function that has the block.
        function: GlobalSymbol,
        /// The number by which it is named.
        block: u32,
    },
    /// A label of any function, for debug information.
    LabelIn {
        /// The function that has the label.
        function: GlobalSymbol,
        /// One of its labels.
        label: Label,
    },
    /// The start of a section of debug information, whose name no other section or symbol has.
    Section {
        /// Which section.
        id: SectionId,
        /// Its name.
        name: &'static str,
    },
}

/// Which number the linker derives from a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Modifier {
    /// Its address; in a branch, the distance to it.
    #[default]
    None,
    /// Its address, in parts that the code uses apart from each other. The linker must not put a
    /// shorter sequence in their place.
    Unrelaxed,
    /// The distance from the program counter.
    PcRelative,
    /// The rest of the distance that the instruction at this symbol began. `.` names the
    /// relocation's own place.
    PairedLow,
    /// Its entry in the global offset table.
    Got,
    /// Its entry in the procedure linkage table.
    Plt,
    /// The distance from the small-data pointer.
    GpRelative,
    /// The distance from the thread pointer (local-exec).
    ThreadOffset,
    /// The address of a word that holds the thread offset (initial-exec, static code).
    InitialExec,
    /// The entry in the global offset table that holds the thread offset (initial-exec).
    InitialExecGot,
    /// The entry in the global offset table to pass to `__tls_get_addr` (general-dynamic).
    GeneralDynamicGot,
    /// The call of `__tls_get_addr` for this symbol.
    GeneralDynamicCall,
    /// The entry in the global offset table from which `__tls_get_addr` finds the thread's block of
    /// the symbol's module (local-dynamic).
    LocalDynamicGot,
    /// The distance from the start of that block.
    ModuleOffset,
}

/// A symbol plus a constant, as an instruction or a data word refers to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// What it is relative to.
    pub symbol: Symbol,
    /// In bytes.
    pub offset: i64,
    /// Which number the linker makes of it.
    pub modifier: Modifier,
}

impl From<Symbol> for Address {
    fn from(symbol: Symbol) -> Self {
        Self { symbol, offset: 0, modifier: Modifier::None }
    }
}

/// Who can refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// This module, and the symbol table leaves it out.
    Private,
    /// This module.
    Local,
    /// Everyone.
    Global,
    /// Everyone, and another definition may replace it. If undefined, it may stay so.
    Weak,
}

/// Whether other shared objects can see or replace a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// They can do both.
    #[default]
    Default,
    /// They can do neither.
    Hidden,
    /// They can see it, but not replace it.
    Protected,
    /// It is hidden, and they never get its address either.
    Internal,
}

/// What a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// Code.
    Function,
    /// Data.
    Object,
    /// Data of which each thread has its own copy.
    ThreadLocal,
    /// A function that returns the address to use.
    IndirectFunction,
    /// A label from assembly text.
    Unknown,
}

/// What is known of a global before anything is compiled.
#[derive(Clone, Debug)]
pub struct SymbolInfo {
    /// As the object file spells it. Only a private symbol's may be empty.
    pub name: Box<[u8]>,
    /// Who can refer to it.
    pub binding: Binding,
    /// Which shared objects can see it.
    pub visibility: Visibility,
    /// What it stands for.
    pub kind: SymbolKind,
    /// Whether code refers to this module's definition, although a shared object exports the name.
    /// The linker allows that only through a local symbol.
    pub has_local_alias: bool,
    /// Whether it is a function whose calls need more registers intact than lazy binding keeps.
    pub has_variant_convention: bool,
}

/// Every global of a module. One that is neither defined nor referred to stays out of the object.
pub type SymbolTable = IndexVec<GlobalSymbol, SymbolInfo>;

/// Whether a name from assembly text stays out of the object's symbol table.
pub(crate) fn is_temporary(name: &[u8]) -> bool {
    name.starts_with(b".L")
}
