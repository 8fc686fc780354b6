//! Sections, symbols and fixups for seldag, written as ELF or assembly text.

mod symbol;

pub use symbol::{Address, GlobalSymbol, Label, Modifier, Symbol};
