//! Gives each personality routine and each caught type one pointer, `DW.ref.NAME`, for
//! position-independent unwind tables.
//!
//! lld takes two common entries for one if their bytes are equal and they refer to the same symbol,
//! whatever the addend. So a pointer needs a symbol of its own, and not a section and an offset.

use rustc_hash::FxHashMap;
use seldag_base::Align;

use crate::chunk::{Chunk, DataPlace};
use crate::data::{Data, Reference};
use crate::ids::GlobalSymbol;
use crate::module::{Module, Placement};
use crate::section::{Group, Section, SectionFlags, SectionKind};
use crate::symbol::{Binding, Modifier, Symbol, SymbolInfo, SymbolKind, SymbolTable, Visibility};
use crate::text::names::private_name;

/// The pointers that a module's functions need.
#[derive(Default)]
pub struct PersonalityPointers {
    pointers: Vec<Pointer>,
    /// The symbol of the pointer to each global.
    known: FxHashMap<GlobalSymbol, GlobalSymbol>,
}

struct Pointer {
    symbol: GlobalSymbol,
    align: Align,
    data: Data,
}

impl PersonalityPointers {
    /// Replaces a function's own pointer to its routine by the shared one, and lets its exception
    /// table refer to those of its types. New ones are added to `symbols`.
    pub fn share(&mut self, symbols: &mut SymbolTable, chunk: &mut Chunk) {
        let Some(position) =
            chunk.data.iter().position(|local| local.place == DataPlace::UnwindPointers)
        else {
            return;
        };
        let own = chunk.data.remove(position);
        let Reference { size, address: routine, .. } =
            own.data.references().next().expect("it points to the routine");
        let tables = chunk.data.iter_mut().filter(|local| {
            matches!(local.place, DataPlace::UnwindFrames | DataPlace::ExceptionTable)
        });
        for Reference { address, .. } in tables.flat_map(|local| local.data.references_mut()) {
            let pointee = match address.modifier {
                Modifier::Got => &address.symbol,
                _ if address.symbol == Symbol::Label(own.label) => &routine.symbol,
                _ => continue,
            };
            let &Symbol::Global(pointee) = pointee else { unreachable!("the IR names both") };
            address.symbol = Symbol::Global(self.pointer_to(symbols, pointee, *size));
            address.modifier = Modifier::None;
        }
    }

    fn pointer_to(
        &mut self,
        symbols: &mut SymbolTable,
        pointee: GlobalSymbol,
        size: u8,
    ) -> GlobalSymbol {
        *self.known.entry(pointee).or_insert_with(|| {
            let symbol = symbols.push(pointer_symbol(symbols, pointee));
            let mut data = Data::default();
            data.push_reference(Reference {
                size,
                address: Symbol::Global(pointee).into(),
                minus: None,
            });
            self.pointers.push(Pointer { symbol, align: Align::of(size.into()), data });
            symbol
        })
    }

    /// Adds them to `module`. That of a global symbol is a comdat, so that a whole program has
    /// one.
    pub fn define(self, module: &mut Module) {
        for Pointer { symbol, align, data } in self.pointers {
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

fn pointer_symbol(symbols: &SymbolTable, pointee: GlobalSymbol) -> SymbolInfo {
    let (name, binding, visibility) = match symbols[pointee].binding {
        Binding::Private | Binding::Local => {
            (private_name(symbols, pointee), Binding::Local, Visibility::Default)
        }
        Binding::Global | Binding::Weak => {
            (symbols[pointee].name.to_vec(), Binding::Weak, Visibility::Hidden)
        }
    };
    let name = [b"DW.ref.", &name[..]].concat().into();
    SymbolInfo {
        name,
        binding,
        visibility,
        kind: SymbolKind::Object,
        has_local_alias: false,
        has_variant_convention: false,
    }
}
