//! What a target may ask to be done with an operation on legal types.

use crate::graph::dag::{Dag, Value};
use crate::graph::fields::Extension;
use crate::graph::opcode::{Family, Opcode};
use crate::graph::value_type::ValueType;

/// How to make an operation on legal types selectable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// A pattern covers it.
    Legal,
    /// Do it in this wider integer type.
    Promote(ValueType),
    /// Build it from simpler operations, or call the runtime if there is no such way.
    Expand,
    /// Call the runtime's routine for it.
    LibCall,
    /// Ask [`TargetLowering::lower`](crate::TargetLowering::lower).
    Custom,
}

/// A node, as far as its action depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operation {
    /// What the node does.
    pub opcode: Opcode,
    /// The type of the first result.
    pub result: ValueType,
    /// The type of the first operand that is not a chain; with none, the result's.
    pub operand: ValueType,
}

impl Operation {
    /// An operation whose operand and result have one type.
    pub fn new(opcode: Opcode, ty: ValueType) -> Self {
        Self { opcode, result: ty, operand: ty }
    }

    /// [`Action::Expand`] for whatever simpler nodes can express, and [`Action::Legal`] for the few
    /// that they cannot.
    pub fn usual_action(self) -> Action {
        use Opcode::*;
        match (self.opcode, self.opcode.family()) {
            (
                Select | Pin | BrJumpTable(_) | DynamicAlloca(_) | VaStart | VaCopy | Trap
                | DebugTrap,
                _,
            ) => Action::Expand,
            (Prefetch | ReadCycleCounter | ReadSteadyCounter, _) => Action::Expand,
            (Add | AssertZext(_) | AssertSext(_) | Truncate | Extend(Extension::Any), _) => {
                Action::Legal
            }
            (_, Family::Leaf(_) | Family::Move(_) | Family::Control(_)) => Action::Legal,
            (_, Family::Bitwise(_) | Family::Compare(_) | Family::Memory(_)) => Action::Legal,
            _ => Action::Expand,
        }
    }

    /// That of a node.
    #[inline(always)]
    pub fn of(dag: &Dag, node: Value) -> Self {
        let result = dag.ty(node);
        let operand = match *dag.operands(node) {
            [first, ..] if !dag.ty(first).is_token() => dag.ty(first),
            [_, second, ..] if !dag.ty(second).is_token() => dag.ty(second),
            _ => result,
        };
        Self { opcode: dag.opcode(node), result, operand }
    }
}
