//! The symbol of each global: its name, binding, visibility and kind.

use seldag_base::Diagnostic;
use seldag_ir::{
    ComdatSelection, Global, GlobalData, GlobalKind, Linkage, Module, TypeKind, Value, Visibility,
};
use seldag_object::{Binding, GlobalSymbol, Symbol, SymbolInfo, SymbolKind, SymbolTable};

pub(super) fn symbol(global: Global) -> GlobalSymbol {
    GlobalSymbol::new(global.index())
}

pub(super) fn global_of(symbol: &Symbol) -> Option<Global> {
    if let Symbol::Global(symbol) = symbol { Some(Global::new(symbol.index())) } else { None }
}

/// An error that points at the definition of `global`.
pub fn blame(module: &Module, global: Global, problem: &str) -> Diagnostic {
    let global = &module.globals[global];
    let name = String::from_utf8_lossy(&global.name);
    module.error_at(global.offset, format!("`@{name}`: {problem}"))
}

/// One symbol for each global, with the same number.
pub fn symbol_table(module: &Module, is_position_independent: bool) -> SymbolTable {
    let is_executable = module.flag("PIE Level").is_some_and(|level| level != 0);
    let may_be_shared = is_position_independent && !is_executable;
    let mut unnamed = 0;
    let mut symbols = Vec::with_capacity(module.globals.len());
    for global in module.globals.iter() {
        let name = if global.name.is_empty() && global.linkage != Linkage::Private {
            unnamed += 1;
            format!("__unnamed_{unnamed}").as_bytes().into()
        } else {
            // This byte asks for the name as it is, which ELF gives anyway.
            global.name.strip_prefix(b"\x01").unwrap_or(&global.name).into()
        };
        symbols.push(SymbolInfo {
            name,
            binding: binding(global),
            visibility: visibility(global),
            kind: kind(module, global),
            has_local_alias: may_be_shared && binds_locally_though_exported(module, global),
            has_variant_convention: false,
        });
    }
    symbols.into()
}

fn binding(global: &GlobalData) -> Binding {
    match global.linkage {
        Linkage::Private => Binding::Private,
        Linkage::Internal => Binding::Local,
        Linkage::ExternWeak | Linkage::Weak | Linkage::WeakOdr => Binding::Weak,
        Linkage::LinkOnce | Linkage::LinkOnceOdr => Binding::Weak,
        // ELF cannot make it common, and other modules may define it too.
        Linkage::Common if !can_be_common(global) => Binding::Weak,
        _ => Binding::Global,
    }
}

fn visibility(global: &GlobalData) -> seldag_object::Visibility {
    match global.visibility {
        Visibility::Default => seldag_object::Visibility::Default,
        Visibility::Hidden => seldag_object::Visibility::Hidden,
        Visibility::Protected => seldag_object::Visibility::Protected,
    }
}

fn kind(module: &Module, global: &GlobalData) -> SymbolKind {
    match global.kind {
        GlobalKind::IFunc { .. } => SymbolKind::IndirectFunction,
        _ if global.thread_local.is_some() => SymbolKind::ThreadLocal,
        _ if global.value_type.kind() == TypeKind::Function => SymbolKind::Function,
        GlobalKind::Alias { aliasee } if is_function(module, aliasee) => SymbolKind::Function,
        _ => SymbolKind::Object,
    }
}

pub(super) fn can_be_common(variable: &GlobalData) -> bool {
    variable.thread_local.is_none() && variable.section.is_none()
}

fn is_function(module: &Module, pointer: Value) -> bool {
    module
        .constants
        .as_global(pointer)
        .is_some_and(|global| module.globals[global].as_function().is_some())
}

/// Whether other modules can see `global`, but references from this one always reach this
/// definition. Those can go through a local alias, and need no dynamic relocation.
///
/// A comdat is left out: the linker may drop it for another module's, which the alias cannot
/// follow.
fn binds_locally_though_exported(module: &Module, global: &GlobalData) -> bool {
    let is_deduplicated = global
        .comdat
        .is_some_and(|comdat| module.comdats[comdat].selection != ComdatSelection::NoDeduplicate);
    global.is_dso_local
        && global.linkage == Linkage::External
        && global.visibility == Visibility::Default
        && global.thread_local.is_none()
        && !global.is_declaration()
        && !is_deduplicated
        && !matches!(global.kind, GlobalKind::IFunc { .. })
}
