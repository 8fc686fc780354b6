//! Reads assembly text in the GNU dialect: all of it but the instructions, which the target parses.
//!
//! A [`Reader`] expands a [`SourceText`] into [`Statement`]s. A [`Collector`] sorts those into a
//! run of [`Item`]s for each subsection, which the target lays out and encodes. An [`AssemblyPass`]
//! repeats that if the text depends on its own layout, and carries macros and constants on to later
//! functions. Once all functions are compiled, [`declare_symbols`] enters the names that their text
//! defines.

mod alternate;
pub(crate) mod assembled;
mod assignments;
mod cfi;
mod collector;
mod conditionals;
mod cursor;
pub(crate) mod data;
mod declarations;
mod definitions;
mod dialect;
mod expansion;
mod expression;
mod files;
mod frames;
mod gaps;
mod inline_cfi;
mod input;
mod item;
mod macros;
mod notes;
mod pass;
mod reader;
mod scope;
mod sections;
mod source;
pub(crate) mod statement;
mod symbols;
mod tokens;
mod value;

pub use self::assembled::{Assembled, Fragment};
pub use self::collector::Collector;
pub use self::dialect::Dialect;
pub use self::inline_cfi::InlineCfi;
pub use self::item::Item;
pub use self::pass::AssemblyPass;
pub use self::reader::Reader;
pub use self::scope::Scope;
pub use self::source::{AddressOperands, SourceText};
pub use self::statement::{Declaration, Destination, ExplicitRelocation, Statement, Version};
pub use self::symbols::declare_symbols;
pub use self::value::Expression;
