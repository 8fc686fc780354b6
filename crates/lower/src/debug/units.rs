//! Describes each compile unit of a module, once all its functions are compiled.

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::Diagnostic;
use seldag_ir::{Global, GlobalKind, Module, Node};
use seldag_object::dwarf::{Dwarf, SplitSections};

use super::entries::UnitBuilder;
use super::function_info::FunctionInfo;
use super::metadata::{Detail, Result, has_debug_info};

/// Adds the sections that describe `functions` and the module's variables.
///
/// With a `dwo_name`, most of that is split off for the file of that name, and given back.
pub fn describe_module(
    module: &Module,
    functions: &[FunctionInfo],
    dwo_name: Option<&[u8]>,
    object: &mut seldag_object::Module,
) -> Result<SplitSections> {
    if !has_debug_info(module) {
        return Ok(SplitSections::default());
    }
    let version = if module.flag("Dwarf Version") > Some(4) { 5 } else { 4 };
    let mut dwarf = Dwarf::new(object, version, dwo_name);
    let globals = located_globals(module, object.target.thread_local_offset.is_some())?;
    let mut by_unit: FxHashMap<Node, Vec<&FunctionInfo>> = FxHashMap::default();
    for function in functions {
        by_unit.entry(function.unit).or_default().push(function);
    }
    let mut seen = FxHashSet::default();
    for &node in module.compile_units() {
        if !seen.insert(node) {
            continue;
        }
        let unit = module.node(node)?;
        let Some(detail) = Detail::of(&unit) else { continue };
        let mut builder =
            UnitBuilder::new(module, &mut dwarf, &unit, detail, object.target.is_big_endian)?;
        builder.add_functions(&by_unit.remove(&node).unwrap_or_default())?;
        if detail == Detail::Full {
            builder.add_globals(&unit, &globals)?;
            builder.add_retained(&unit)?;
        }
        builder.finish()?;
    }
    dwarf.finish(object).map_err(|error| Diagnostic::new(error.message))
}

/// The variable of this module that each `DIGlobalVariableExpression` is attached to.
fn located_globals(
    module: &Module,
    locates_thread_locals: bool,
) -> Result<FxHashMap<Node, Global>> {
    let mut globals = FxHashMap::default();
    for (global, data) in module.globals.enumerate() {
        let is_emitted = matches!(data.kind, GlobalKind::Variable { .. })
            && !data.is_declaration()
            && data.section.as_deref() != Some(b"llvm.metadata");
        if is_emitted && (locates_thread_locals || data.thread_local.is_none()) {
            globals.extend(module.debug_nodes(global)?.into_iter().map(|node| (node, global)));
        }
    }
    Ok(globals)
}
