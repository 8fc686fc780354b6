//! Gives each personality routine one pointer, `DW.ref.NAME`, for position-independent unwind
//! tables.
//!
//! lld takes two common entries for one if their bytes are equal and they refer to the same symbol,
//! whatever the addend. So a pointer needs a symbol of its own, and not a section and an offset.

use seldag_base::Align;

use crate::chunk::{Chunk, DataPlace};
use crate::data::{Data, Piece};
use crate::ids::GlobalSymbol;
use crate::module::{Module, Placement};
use crate::section::{Group, Section, SectionFlags, SectionKind};
use crate::symbol::{Binding, Symbol, SymbolInfo, SymbolKind, SymbolTable, Visibility};
use crate::text::names::private_name;

/// The pointers that a module's functions need.
#[derive(Default)]
pub struct PersonalityPointers(Vec<Pointer>);

struct Pointer {
    routine: GlobalSymbol,
    symbol: GlobalSymbol,
    align: Align,
    data: Data,
}

impl PersonalityPointers {
    /// Replaces a function's own pointer by the shared one, which is added to `symbols` if it is
    /// new.
    pub fn share(&mut self, symbols: &mut SymbolTable, chunk: &mut Chunk) {
        let Some(position) =
            chunk.data.iter().position(|local| local.place == DataPlace::UnwindPointers)
        else {
            return;
        };
        let named = chunk.data[position]
            .data
            .references()
            .next()
            .map(|reference| &reference.address.symbol);
        let Some(&Symbol::Global(routine)) = named else { return };
        let own = chunk.data.remove(position);
        let symbol = match self.0.iter().find(|pointer| pointer.routine == routine) {
            Some(pointer) => pointer.symbol,
            None => {
                let symbol = symbols.push(pointer_symbol(symbols, routine));
                self.0.push(Pointer { routine, symbol, align: own.align, data: own.data });
                symbol
            }
        };
        for piece in chunk.data.iter_mut().flat_map(|local| &mut local.data.pieces) {
            if let Piece::Reference(reference) = piece
                && reference.address.symbol == Symbol::Label(own.label)
            {
                reference.address.symbol = Symbol::Global(symbol);
            }
        }
    }

    /// Adds them to `module`. That of a global routine is a comdat, so that a whole program has
    /// one.
    pub fn define(self, module: &mut Module) {
        for Pointer { symbol, align, data, .. } in self.0 {
            let SymbolInfo { name, binding, .. } = &module.symbols[symbol];
            let flags = SectionFlags::ALLOCATED | SectionFlags::WRITABLE;
            let mut section =
                Section::new([b".data.rel.ro.", &name[..]].concat(), SectionKind::Bytes, flags);
            section.group =
                (*binding == Binding::Weak).then(|| Group { name: name.clone(), is_comdat: true });
            let placement = Placement { section: module.section(section), align };
            module.define_data(Some(symbol), placement, data);
        }
    }
}

fn pointer_symbol(symbols: &SymbolTable, routine: GlobalSymbol) -> SymbolInfo {
    let (name, binding, visibility) = match symbols[routine].binding {
        Binding::Private | Binding::Local => {
            (private_name(symbols, routine), Binding::Local, Visibility::Default)
        }
        Binding::Global | Binding::Weak => {
            (symbols[routine].name.to_vec(), Binding::Weak, Visibility::Hidden)
        }
    };
    let name = [b"DW.ref.", &name[..]].concat().into();
    SymbolInfo { name, binding, visibility, kind: SymbolKind::Object, has_local_alias: false }
}
