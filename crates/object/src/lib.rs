//! Sections, symbols and fixups for seldag, written as ELF or assembly text.
//!
//! The [`SymbolTable`] is fixed first. Worker threads then compile each function to a [`Chunk`],
//! and a [`Module`] collects chunks and [`Data`] in input order and writes them out. Everything is
//! linear in the size of the output.

pub mod assembler;
mod assembly;
pub mod buffer;
mod chunk;
mod data;
pub mod dwarf;
mod elf;
mod link;
mod module;
mod names;
mod section;
pub mod stack_map;
mod symbol;
mod target;
pub mod unwind;

pub use chunk::{Binary, Chunk, Code, DataPlace, LocalData, PatchSite, Relocation};
pub use data::{Data, Reference};
pub use module::{Annex, Error, Module, Placement};
pub use names::Names;
pub use section::{Group, Section, SectionFlags, SectionId, SectionKind};
pub use symbol::{
    Address, Binding, GlobalSymbol, Label, Modifier, Symbol, SymbolInfo, SymbolKind, SymbolTable,
    Visibility,
};
pub use target::{Attribute, Attributes, Linker, Target};
