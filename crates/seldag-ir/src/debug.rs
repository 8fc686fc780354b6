//! Debug information: what the code says about its source, kept beside the instructions so that it changes no code.
//!
//! Start from [`Module::compile_units`], [`Module::debug_nodes`], an instruction's [`Origin`](crate::Origin) or
//! [`Body::debug_records`](crate::Body::debug_records), and decode each node with [`Module::node`].

use seldag_base::{Diagnostic, WideInt};
use smallvec::SmallVec;

use crate::module::{BodySource, Source};
use crate::{Global, Module, Node, Value};

/// Where a source variable is, from one point of the code on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    pub kind: DebugRecordKind,
    /// The instruction that follows it in the input.
    pub before: Value,
    /// One value, unless the expression picks them with [`DW_OP_LLVM_ARG`].
    pub values: SmallVec<[DebugValue; 1]>,
    /// A `DILocalVariable`.
    pub variable: Node,
    pub expression: Node,
    pub location: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugRecordKind {
    /// The value is the address of the variable, for all of its life.
    Declare,
    /// The variable has the value until the next record. `#dbg_assign` reads as this.
    Value,
}

/// An operand of a debug record. Constants are not among the body's values, whose numbers they would shift.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DebugValue {
    /// A parameter or an instruction.
    Local(Value),
    /// The bits of an integer or a float. A null pointer is a 64-bit zero.
    Bits(WideInt),
    Global(Global),
    /// Poison, or a constant with parts.
    Unknown,
}

/// The operators that LLVM adds to those of DWARF in an expression. This one takes an offset and a size in bits.
pub const DW_OP_LLVM_FRAGMENT: u64 = 0x1000;
/// It takes a size in bits and a `DW_ATE_*` encoding.
pub const DW_OP_LLVM_CONVERT: u64 = 0x1001;
/// It takes a position in [`DebugRecord::values`].
pub const DW_OP_LLVM_ARG: u64 = 0x1005;

bitflags::bitflags! {
    /// The `flags` field of a node. Text spells each with `DIFlag` before it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct DebugFlags: u64 {
        const Private = 1;
        const Protected = 2;
        /// Also the mask of the three.
        const Public = 3;
        const FwdDecl = 1 << 2;
        const AppleBlock = 1 << 3;
        const Virtual = 1 << 5;
        const Artificial = 1 << 6;
        const Explicit = 1 << 7;
        const Prototyped = 1 << 8;
        const ObjcClassComplete = 1 << 9;
        const ObjectPointer = 1 << 10;
        const Vector = 1 << 11;
        const StaticMember = 1 << 12;
        const LValueReference = 1 << 13;
        const RValueReference = 1 << 14;
        const ExportSymbols = 1 << 15;
        const SingleInheritance = 1 << 16;
        const MultipleInheritance = 2 << 16;
        const VirtualInheritance = 3 << 16;
        const IntroducedVirtual = 1 << 18;
        const BitField = 1 << 19;
        const NoReturn = 1 << 20;
        const TypePassByValue = 1 << 22;
        const TypePassByReference = 1 << 23;
        const EnumClass = 1 << 24;
        const Thunk = 1 << 25;
        const NonTrivial = 1 << 26;
        const BigEndian = 1 << 27;
        const LittleEndian = 1 << 28;
        const AllCallsDescribed = 1 << 29;
        const IndirectVirtualBase = 1 << 2 | 1 << 5;
    }

    /// The `spFlags` field of a subprogram. Text spells each with `DISPFlag` before it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SubprogramFlags: u64 {
        const Virtual = 1;
        const PureVirtual = 1 << 1;
        const LocalToUnit = 1 << 2;
        const Definition = 1 << 3;
        const Optimized = 1 << 4;
        const Pure = 1 << 5;
        const Elemental = 1 << 6;
        const Recursive = 1 << 7;
        const MainSubprogram = 1 << 8;
        const Deleted = 1 << 9;
        const ObjCDirect = 1 << 11;
    }
}

/// The names of the `emissionKind` of a compile unit, by number.
pub const EMISSION_KINDS: [&str; 4] = ["NoDebug", "FullDebug", "LineTablesOnly", "DebugDirectivesOnly"];

impl Module {
    /// The `DICompileUnit` nodes. A module without debug information has none.
    pub fn compile_units(&self) -> &[Node] {
        self.named_metadata("llvm.dbg.cu")
    }

    /// The `!dbg` nodes of a global: a function's `DISubprogram`, or a variable's `DIGlobalVariableExpression`s.
    pub fn debug_nodes(&self, global: Global) -> Result<Vec<Node>, Diagnostic> {
        let global = &self.globals[global];
        match (global.as_function().and_then(|function| function.source.as_ref()), &self.source) {
            (Some(BodySource::Bitcode(bits)), Source::Bitcode(tables)) => {
                let nodes = tables.function_debug_nodes(&self.input, *bits);
                nodes.map_err(|error| error.in_file(&self.file_name).in_function(&global.name))
            }
            _ => Ok(global.debug_nodes.clone()),
        }
    }
}
