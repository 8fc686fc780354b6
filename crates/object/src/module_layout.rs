//! Where the symbols of a module lie, for assembly text that measures beyond its own function.

use rustc_hash::FxHashMap;

use crate::ids::SectionId;
use crate::symbol::Symbol;

/// The place of each symbol that a module defines.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ModuleLayout {
    pub(crate) places: FxHashMap<Symbol, ModulePlace>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ModulePlace {
    pub section: SectionId,
    pub offset: i64,
    /// For a label, the offset of the function or the run of text that has it.
    pub run_start: i64,
    /// How many places before it the linker may shorten.
    pub shrinkable_before: usize,
}
