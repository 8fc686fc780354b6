//! A module: its functions, variables and aliases, and all that their bodies share.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use seldag_base::{AliasTables, Diagnostic, IndexVec};

use super::added_nodes::AddedNode;
use super::global::{Function, GlobalData};
use super::linkage::ComdatData;
use crate::bitcode::tables::BitcodeTables;
use crate::code::values::Values;
use crate::ids::{Comdat, Global, Node};
use crate::metadata::aliasing::AliasNodes;
use crate::metadata::built::BuiltNode;
use crate::text::tables::TextTables;
use crate::types::table::Types;

/// A module flag whose value is a number or a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModuleFlag {
    /// A number.
    Int(u64),
    /// A string.
    String(Box<[u8]>),
}

/// One translation unit.
#[derive(Clone)]
pub struct Module {
    /// What diagnostics call the input.
    pub file_name: String,
    /// The file that the front end read.
    pub source_filename: Option<Box<[u8]>>,
    /// The `target triple`.
    pub triple: Option<String>,
    /// The `target datalayout`, as the input spells it.
    pub stated_layout: Option<String>,
    /// Every line of `module asm`, each with its newline.
    pub assembly: Vec<u8>,
    /// Its compound types and its data layout.
    pub types: Types,
    /// Its variables, aliases and functions.
    pub globals: IndexVec<Global, GlobalData>,
    /// The groups that globals are in.
    pub comdats: IndexVec<Comdat, ComdatData>,
    /// The initializers and the other constants that globals refer to.
    pub constants: Values,
    /// What its aliasing metadata says.
    pub alias_tables: AliasTables,
    /// By name, such as `PIC Level` and `PIE Level`.
    pub flags: Vec<(Box<[u8]>, ModuleFlag)>,
    pub(crate) alias_nodes: AliasNodes,
    pub(crate) named_metadata: FxHashMap<Box<[u8]>, Vec<Node>>,
    /// The globals that were not in the input.
    pub(crate) added_names: FxHashMap<Box<[u8]>, Global>,
    pub(crate) added_nodes: boxcar::Vec<AddedNode>,
    pub(crate) built_nodes: Vec<BuiltNode>,
    pub(crate) input: Vec<u8>,
    pub(crate) source: InputTables,
}

/// What the names and numbers in the input stand for.
#[derive(Clone)]
pub(crate) enum InputTables {
    Text(Arc<TextTables>),
    Bitcode(Arc<BitcodeTables>),
}

impl Module {
    pub(crate) fn new(types: Types) -> Self {
        Self {
            file_name: String::new(),
            source_filename: None,
            triple: None,
            stated_layout: None,
            assembly: Vec::new(),
            types,
            globals: IndexVec::new(),
            comdats: IndexVec::new(),
            constants: Values::default(),
            alias_tables: AliasTables::default(),
            flags: Vec::new(),
            alias_nodes: AliasNodes::default(),
            named_metadata: FxHashMap::default(),
            added_names: FxHashMap::default(),
            added_nodes: boxcar::Vec::new(),
            built_nodes: Vec::new(),
            input: Vec::new(),
            source: InputTables::Text(Arc::default()),
        }
    }

    /// The global with this name, which has no `@`.
    pub fn global_named(&self, name: &[u8]) -> Option<Global> {
        let read = match &self.source {
            InputTables::Text(tables) => tables.globals.get_text(name),
            InputTables::Bitcode(tables) => tables.names.get(name).copied(),
        };
        read.or_else(|| self.added_names.get(name).copied())
    }

    /// The value of a numeric module flag.
    pub fn flag(&self, name: &str) -> Option<u64> {
        self.flags.iter().find_map(|flag| match flag {
            (key, ModuleFlag::Int(value)) if **key == *name.as_bytes() => Some(*value),
            _ => None,
        })
    }

    /// The value of a module flag that is a string.
    pub fn string_flag(&self, name: &str) -> Option<&[u8]> {
        self.flags.iter().find_map(|flag| match flag {
            (key, ModuleFlag::String(value)) if **key == *name.as_bytes() => Some(&value[..]),
            _ => None,
        })
    }

    /// Panics if `global` is not a function.
    pub fn function(&self, global: Global) -> &Function {
        self.globals[global].as_function().expect("the global is a function")
    }

    /// The functions whose code goes into the object file.
    pub fn defined_functions(&self) -> impl Iterator<Item = Global> {
        let is_defined =
            |global: &GlobalData| global.as_function().is_some() && !global.is_declaration();
        self.globals.indices().filter(move |&global| is_defined(&self.globals[global]))
    }

    /// What it was read from, in which an offset is a position.
    pub fn input(&self) -> &[u8] {
        &self.input
    }

    /// An error at the offset of a global or of an instruction's [`Origin`](crate::Origin).
    #[cold]
    pub fn error_at(&self, offset: u32, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::new(message).in_file(&self.file_name);
        if offset == 0 { error } else { error.at(&self.input, offset as usize) }
    }
}
