//! Small questions about debug metadata, and the limits on it.

use gimli::constants::*;
use seldag_base::Diagnostic;
use seldag_ir::{DebugFlags, Module, Node, NodeData, NodeKind};

pub(super) type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// The only format of the metadata that LLVM has had since 2015. It ignores any other.
const METADATA_VERSION: u64 = 3;

/// Scopes nested deeper than this are flattened, since `gimli` and debuggers recurse over them.
pub(super) const MAX_DEPTH: usize = 200;

/// A walk outwards through scopes looks for a cycle only after this many steps.
pub(super) const SHORT_PATH: usize = 8;

/// How many typedefs and qualifiers are looked through to find how a type is stored.
pub(super) const MAX_TYPEDEFS: usize = 64;

/// The values of a compile unit's `emissionKind`.
const FULL_DEBUG: u64 = 1;
const LINE_TABLES_ONLY: u64 = 2;
const DEBUG_DIRECTIVES_ONLY: u64 = 3;

/// How much a compile unit wants described.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// Lines, and the names of functions and inlined calls.
    Lines,
    Full,
}

impl Detail {
    pub(super) fn of(unit: &NodeData) -> Option<Self> {
        if unit.kind != NodeKind::CompileUnit {
            return None;
        }
        match unit.number("emissionKind") {
            FULL_DEBUG => Some(Self::Full),
            LINE_TABLES_ONLY | DEBUG_DIRECTIVES_ONLY => Some(Self::Lines),
            _ => None,
        }
    }
}

pub(super) fn has_debug_info(module: &Module) -> bool {
    !module.compile_units().is_empty()
        && module.flag("Debug Info Version") == Some(METADATA_VERSION)
}

/// The nodes in the tuple of a field.
pub(super) fn nodes_in(module: &Module, owner: &NodeData, field: &str) -> Result<Vec<Node>> {
    Ok(module.list(owner, field)?.iter().filter_map(|item| item.as_node()).collect())
}

/// The size of a type in bits, if it has a fixed one.
pub(super) fn size_of_type(module: &Module, mut ty: Node) -> Result<Option<u64>> {
    const ALIASES: [DwTag; 5] = [
        DW_TAG_typedef,
        DW_TAG_const_type,
        DW_TAG_volatile_type,
        DW_TAG_restrict_type,
        DW_TAG_atomic_type,
    ];
    for _ in 0..MAX_TYPEDEFS {
        let data = module.node(ty)?;
        let is_alias = ALIASES.contains(&DwTag(data.number("tag") as u16));
        match (data.number("size"), data.node("baseType")) {
            (0, Some(base)) if is_alias => ty = base,
            (0, _) => break,
            (size, _) => return Ok(Some(size)),
        }
    }
    Ok(None)
}

pub(super) fn cycle() -> Diagnostic {
    Diagnostic::new("the debug information has a scope that lies inside itself")
}

pub(super) fn flags(node: &NodeData) -> DebugFlags {
    DebugFlags::from_bits_retain(node.number("flags"))
}

/// A string up to its first zero, which is all that DWARF can hold.
pub(super) fn text<'a>(node: &'a NodeData, field: &str) -> &'a [u8] {
    node.string(field).split(|&byte| byte == 0).next().unwrap_or_default()
}
