//! Enters what assembly text defines and declares into a module's symbol table, so that the writers
//! see ordinary symbols.

use rustc_hash::FxHashMap;

use crate::assembler::statement::Declaration;
use crate::chunk::{Chunk, Code};
use crate::ids::GlobalSymbol;
use crate::symbol::{
    Binding, Symbol, SymbolInfo, SymbolKind, SymbolTable, Visibility, is_temporary,
};

/// Adds the symbols that `chunks` define, and applies their directives. As in an assembler, a label
/// is local unless a directive says otherwise, even if the module declares it.
pub fn declare_symbols<'a>(
    symbols: &mut SymbolTable,
    chunks: impl Iterator<Item = &'a Chunk> + Clone,
) {
    let mut labels = chunks.clone().flat_map(labels).peekable();
    let mut declarations = chunks.flat_map(|chunk| &chunk.assembled.declarations).peekable();
    if labels.peek().is_none() && declarations.peek().is_none() {
        return;
    }
    let named = symbols.enumerate().filter(|(_, info)| info.binding != Binding::Private);
    let mut by_name: FxHashMap<Box<[u8]>, GlobalSymbol> =
        named.map(|(symbol, info)| (info.name.clone(), symbol)).collect();
    let mut find = |symbols: &mut SymbolTable, name: &str| {
        let new = |name: &[u8]| SymbolInfo {
            name: name.into(),
            binding: Binding::Global,
            visibility: Visibility::Default,
            kind: SymbolKind::Unknown,
            has_local_alias: false,
            has_variant_convention: false,
        };
        *by_name.entry(name.as_bytes().into()).or_insert_with_key(|name| symbols.push(new(name)))
    };
    for name in labels {
        let symbol = find(symbols, name);
        symbols[symbol].binding =
            if is_temporary(name.as_bytes()) { Binding::Private } else { Binding::Local };
    }
    let mut versions = Vec::new();
    let mut aliases = Vec::new();
    for (subject, declaration) in declarations {
        let symbol = match subject {
            Symbol::Global(global) => *global,
            Symbol::Named(name) => find(symbols, name),
            _ => unreachable!("a directive is about a global or a name"),
        };
        match *declaration {
            Declaration::Binding(binding) => symbols[symbol].binding = binding,
            Declaration::Visibility(visibility) => symbols[symbol].visibility = visibility,
            Declaration::VariantConvention => symbols[symbol].has_variant_convention = true,
            Declaration::Kind(kind) => symbols[symbol].kind = kind,
            Declaration::Common(..) => symbols[symbol].kind = SymbolKind::Object,
            Declaration::Version(ref version) => versions.push((symbol, version)),
            _ => match declaration.target() {
                Some((&Symbol::Global(target), _)) => aliases.push((symbol, target)),
                Some((Symbol::Named(name), _)) => aliases.push((symbol, find(symbols, name))),
                _ => {}
            },
        }
    }
    for (alias, target) in aliases {
        if symbols[alias].kind == SymbolKind::Unknown {
            symbols[alias].kind = symbols[target].kind;
        }
    }
    // A name with a version is like the plain one, wherever the directives about that stand.
    for (plain, version) in versions {
        for name in version.if_undefined.iter().chain([&version.if_defined]) {
            let symbol = find(symbols, name);
            symbols[symbol] = SymbolInfo { name: name.as_bytes().into(), ..symbols[plain].clone() };
        }
    }
}

/// The names that the text of `chunk` defines, as labels, aliases or constants.
fn labels(chunk: &Chunk) -> impl Iterator<Item = &str> {
    let own = if let Code::Binary(binary) = &chunk.code { Some(binary) } else { None };
    let elsewhere = chunk.assembled.fragments.iter().map(|fragment| &fragment.binary);
    let labels = own.into_iter().chain(elsewhere).flat_map(|binary| &binary.names);
    let aliases = chunk.assembled.declarations.iter().filter_map(|entry| match entry {
        (Symbol::Named(name), declaration) if declaration.sets_value() => Some(name.as_ref()),
        _ => None,
    });
    labels.map(|(name, _)| name.as_str()).chain(aliases)
}
