//! Where source variables are. The records are kept beside the instructions, so that they change no
//! code.

use seldag_base::WideInt;
use smallvec::SmallVec;

use super::values::Value;
use crate::ids::{Global, Node};

/// Where a source variable is, from one point of the code on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    /// What it says about the value.
    pub kind: DebugRecordKind,
    /// The instruction that follows it in the input.
    pub before: Value,
    /// One value, unless the expression picks them with [`DW_OP_LLVM_ARG`](crate::DW_OP_LLVM_ARG).
    pub values: SmallVec<[DebugValue; 1]>,
    /// A `DILocalVariable`.
    pub variable: Node,
    /// A `DIExpression`.
    pub expression: Node,
    /// A `DILocation`.
    pub location: Node,
    /// The `DIAssignID` of a `#dbg_assign`. The stores or the `alloca` that it stands for have the
    /// same, if they are still there.
    pub assignment: Option<Node>,
}

/// What a [`DebugRecord`] says about its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugRecordKind {
    /// The value is the address of the variable, for all of its life.
    Declare,
    /// The variable has the value until the next record. `#dbg_assign` reads as this.
    Value,
}

/// An operand of a debug record. Constants are not among the body's values, whose numbers they
/// would shift.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DebugValue {
    /// A parameter or an instruction.
    Local(Value),
    /// The bits of an integer or a float. A null pointer is a 64-bit zero.
    Bits(WideInt),
    /// The address of a global.
    Global(Global),
    /// Poison, or a constant with parts.
    Unknown,
}

impl DebugRecordKind {
    /// By the name of a record, or of the intrinsic that did its job until LLVM 19.
    pub(crate) fn from_name(name: &[u8]) -> Option<Self> {
        match name.strip_prefix(b"llvm.dbg.").or(name.strip_prefix(b"dbg_"))? {
            b"declare" => Some(Self::Declare),
            b"value" | b"assign" => Some(Self::Value),
            _ => None,
        }
    }
}
