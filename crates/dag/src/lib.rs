//! The SelectionDAG of seldag: from a graph of generic nodes to machine instructions in SSA form.
//!
//! `seldag-lower` gives a [`Builder`] its first [`Dag`]. [`combine`], [`legalize_types`] and
//! [`legalize_operations`] each replace that by a fresh one, and [`select`] covers the last with
//! instructions. Nothing here reads LLVM IR.
//!
//! Each module uses only those above it:
//!
//! | module | holds |
//! |---|---|
//! | `graph` | nodes, types, the [`NodeBuilder`], folding, known bits and the printer |
//! | `log` | the record of which rules applied |
//! | `lowering` | [`TargetLowering`]: all that the phases know of a target |
//! | `call` | both sides of a call, for any calling convention |
//! | `plain` | which code can do without the first combine and the first legalizer |
//! | `combine` | the simplifying rules |
//! | `legalize` | both legalizers |
//! | `select` | the driver for a target's patterns |
//! | `verify` | the checker of a DAG's shape, types and legality |
//! | `checks` | an interpreter, property tests and proofs |

mod call;
#[cfg(test)]
mod checks;
mod combine;
mod graph;
mod legalize;
mod log;
mod lowering;
mod plain;
mod select;
mod verify;

pub use call::lowerer::CallLowering;
pub use call::{Call, FunctionEntry, Incoming, ResultPassing};
pub use combine::combine;
pub use combine::combiner::CombineStage;
pub use graph::bits::{low_mask, sign_extend};
pub use graph::builder::{IntoValue, NodeBuilder};
pub use graph::dag::{Dag, Extra, Value, Values, one, two};
pub use graph::facts::{ByteOrder, RelocationModel};
pub use graph::fields::*;
pub use graph::glossary::{CONCEPTS, Role};
pub use graph::known_bits::KnownBits;
pub use graph::math::MathFunction;
pub use graph::memory::Place;
pub use graph::opcode::{Declaration, Family, Listing, Opcode, family};
pub use graph::print::{EdgeKind, Line};
pub use graph::scalable::{Active, LanePlaces, SCALABLE_ACCESS};
pub use graph::value_type::*;
pub use graph::vectors::SHORT_VECTOR;
pub use legalize::driver::{legalize_operations, legalize_types};
pub use legalize::types::wide::{DIVIDE_ROUTINE, MULTIPLY_ROUTINE};
pub use log::{Covering, Firing, RuleLog, RuleStep};
pub use lowering::action::{Action, Operation, TypeAction};
pub use lowering::blocks::INLINE_STORES;
pub use lowering::convention::{Assignment, Attributes, Carrier, Field, Location, Part, Passing};
pub use lowering::hooks::{Builder, Selector, TargetLowering, VectorLowering};
pub use lowering::properties::{
    AddressingMode, Atomics, Constraint, FastMath, FloatStatus, Interrupts, IntrinsicCall, Pick,
    Preservation, WrappedOperand, Wrapping,
};
pub use lowering::selection::Selected;
pub use plain::{needs_early_combine, needs_type_legalizer};
pub use seldag_rules::rules;
pub use select::operand::IntoOperand;
pub use select::select;
pub use verify::{Legality, verify};
