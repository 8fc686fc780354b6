//! Names for addresses that only the linker will know.
//!
//! Functions compile apart from each other, so a name is either fixed before they start or local to one of them.

use std::borrow::Cow;

use seldag_base::IndexVec;

seldag_base::index! {
    /// A function, variable or alias of the module. It has the number of the IR global that it stands for.
    pub struct GlobalSymbol = "global";
}

seldag_base::index! {
    /// A place in one function's code or in its own data, such as a jump table.
    pub struct Label = "label";
}

/// Something with an address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalSymbol),
    /// A runtime routine, or a name from inline assembly. It is the module's global of that name, if there is one.
    Named(Cow<'static, str>),
    /// A label of the function that holds the reference.
    Label(Label),
    /// The target of a `blockaddress`, which any function or initializer may name.
    BlockAddress {
        function: GlobalSymbol,
        block: u32,
    },
    /// A label of any function, for debug information.
    LabelIn {
        function: GlobalSymbol,
        label: Label,
    },
    /// The start of a section of debug information, whose name no other section or symbol has.
    Section {
        id: crate::SectionId,
        name: &'static str,
    },
}

/// Which number the linker derives from a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Modifier {
    /// Its address; in a branch, the distance to it.
    #[default]
    None,
    /// The distance from the program counter.
    PcRelative,
    /// The rest of the distance that the instruction at this symbol began. `.` names the relocation's own place.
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
}

/// A symbol plus a constant, as an instruction or a data word refers to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub symbol: Symbol,
    pub offset: i64,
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
    Local,
    Global,
    /// Everyone, and another definition may replace it. If undefined, it may stay so.
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Object,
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
    pub binding: Binding,
    pub visibility: Visibility,
    pub kind: SymbolKind,
}

/// Every global of a module. One that is neither defined nor referred to stays out of the object.
pub type SymbolTable = IndexVec<GlobalSymbol, SymbolInfo>;
