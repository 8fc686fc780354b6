//! Symbols as assembly text spells them. Whatever bytes a name has, it stays one name.

use std::io::Write;

use crate::ids::GlobalSymbol;
use crate::symbol::{Address, Binding, Symbol, SymbolTable};

/// Spells the symbols that one function or variable refers to.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    /// The module's globals.
    pub symbols: &'a SymbolTable,
    /// The function whose labels these are.
    pub owner: GlobalSymbol,
    /// See [`Target::is_reserved_word`](crate::Target::is_reserved_word).
    pub is_reserved_word: fn(&[u8]) -> bool,
}

impl Names<'_> {
    /// Appends the name by which code refers to `symbol`, in quotes if it needs them.
    pub fn write(&self, out: &mut Vec<u8>, symbol: &Symbol) {
        match *symbol {
            Symbol::Global(global) if self.symbols[global].has_local_alias => {
                out.extend(private_name(self.symbols, global));
            }
            _ => self.write_own_name(out, symbol),
        }
    }

    /// An operand of inline assembly: a name, and an offset unless that is zero.
    pub fn address(&self, Address { symbol, offset, .. }: &Address) -> String {
        let mut name = Vec::new();
        self.write(&mut name, symbol);
        let name = String::from_utf8_lossy(&name);
        if *offset == 0 { name.into() } else { format!("{name}{offset:+}") }
    }

    /// Appends the name of `symbol` itself, and not of its local alias.
    pub(crate) fn write_own_name(&self, out: &mut Vec<u8>, symbol: &Symbol) {
        // Writing to a vector cannot fail.
        let _ = match symbol {
            Symbol::Label(label) => write!(out, ".LBB{}_{}", self.owner.index(), label.index()),
            Symbol::BlockAddress { function, block } => {
                write!(out, ".LBA{}_{block}", function.index())
            }
            &Symbol::LabelIn { function, label } => {
                return Self { owner: function, ..*self }.write(out, &Symbol::Label(label));
            }
            Symbol::Definition(function) => write!(out, ".LD{}", function.index()),
            Symbol::Section { name, .. } => out.write_all(name.as_bytes()),
            Symbol::Named(name) => return self.write_name(out, name.as_bytes()),
            Symbol::Global(global) if self.symbols[*global].binding == Binding::Private => {
                out.write_all(&private_name(self.symbols, *global))
            }
            Symbol::Global(global) => return self.write_name(out, &self.symbols[*global].name),
        };
    }

    pub(crate) fn write_name(&self, out: &mut Vec<u8>, name: &[u8]) {
        let starts_plainly =
            matches!(name, [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] | [b'.', b'a'..=b'z', ..]);
        if starts_plainly && name.iter().all(is_plain) && !(self.is_reserved_word)(name) {
            return out.extend_from_slice(name);
        }
        out.push(b'"');
        for &byte in name {
            if matches!(byte, b'"' | b'\\') {
                out.push(b'\\');
            }
            out.push(byte);
        }
        out.push(b'"');
    }
}

/// A name that the assembler keeps out of the symbol table. The number makes it unique.
pub(crate) fn private_name(symbols: &SymbolTable, global: GlobalSymbol) -> Vec<u8> {
    let mut name = format!(".LG{}_", global.index()).into_bytes();
    name.extend(symbols[global].name.iter().filter(|byte| is_plain(byte)));
    name
}

fn is_plain(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}
