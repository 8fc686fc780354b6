//! Sections, symbols and fixups for seldag, written as ELF or assembly text.
//!
//! The [`SymbolTable`] is fixed first. Worker threads then compile each function to a [`Chunk`],
//! and a [`Module`] collects chunks and [`Data`] in input order and writes them out. Everything is
//! linear in the size of the output.
//!
//! | module | its job |
//! |---|---|
//! | [`buffer`] | label offsets and branch relaxation |
//! | [`relaxation`] | the places in code that the linker may shorten |
//! | [`assembler`] | reads inline and module assembly |
//! | [`dwarf`], [`unwind`], [`stack_map`] | tables that describe the code |
//! | `elf`, `text` | write a module out |

pub mod assembler;
mod binary;
pub mod buffer;
mod chunk;
mod data;
pub mod dwarf;
mod elf;
mod ids;
mod module;
mod module_layout;
pub mod relaxation;
mod section;
pub mod stack_map;
mod symbol;
mod target;
mod text;
pub mod unwind;

pub use binary::{Binary, Relocation};
pub use chunk::{Chunk, Code, DataPlace, LocalData, PatchSite};
pub use data::{Data, Reference};
pub use ids::{GlobalSymbol, Label, SectionId};
pub use module::{Annex, Error, Module, Placement};
pub use module_layout::ModuleLayout;
pub use section::{Group, Section, SectionFlags, SectionKind};
pub use symbol::{
    Address, Binding, Modifier, Symbol, SymbolInfo, SymbolKind, SymbolTable, Visibility,
};
pub use target::{Attribute, Attributes, Linker, SmallData, Target};
pub use text::names::Names;
