//! The handles of debug information, and the records that say where a variable is.

use seldag_base::WideInt;
use seldag_ir::{Body, DebugRecord, DebugRecordKind, DebugValue, Kind};

use super::handles::{Global, Node};

/// A file of source code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceFile(pub(super) Node);

/// A function of the source, or a block in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub(super) node: Node,
    pub(super) file: SourceFile,
    pub(super) function: Global,
}

/// A type as a debugger shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceType {
    pub(super) node: Node,
    pub(super) bits: u64,
}

/// A local variable or a parameter of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceVariable {
    pub(super) node: Node,
    pub(super) function: Global,
    /// Where it is declared.
    pub(super) location: Node,
    pub(super) expression: Node,
}

macro_rules! nodes {
    ($($handle:ty => $field:tt,)*) => {
        $(impl From<$handle> for Node {
            fn from(handle: $handle) -> Self {
                handle.$field
            }
        })*
    };
}

nodes! { SourceFile => 0, Scope => node, SourceType => node, SourceVariable => node, }

/// The compile unit that all the built debug information belongs to.
#[derive(Clone, Copy)]
pub(super) struct CompileUnit {
    pub(super) node: Node,
    pub(super) globals: Node,
}

impl SourceVariable {
    pub(super) fn value_record(self, value: DebugValue, before: seldag_ir::Value) -> DebugRecord {
        DebugRecord {
            kind: DebugRecordKind::Value,
            before,
            values: [value].into(),
            variable: self.node.0,
            expression: self.expression.0,
            location: self.location.0,
            assignment: None,
        }
    }
}

/// A value as the operand of a debug record.
pub(super) fn debug_value(body: &Body, value: seldag_ir::Value) -> DebugValue {
    match body.kind(value) {
        _ if !body.is_constant(value) => DebugValue::Local(value),
        Kind::Global(global) => DebugValue::Global(global),
        Kind::Zero if body.ty(value).is_pointer() => DebugValue::Bits(WideInt::zero(64)),
        _ => body.as_bits(value).map_or(DebugValue::Unknown, DebugValue::Bits),
    }
}
