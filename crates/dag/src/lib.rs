//! The SelectionDAG of seldag: from a graph of generic nodes to machine instructions in SSA form.
//!
//! A [`Builder`] holds the function, and `seldag-lower` gives it its first [`Dag`]. [`combine`],
//! [`legalize_types`] and [`legalize_operations`] each replace that by a fresh one, and [`select`]
//! covers the last with instructions. Nothing here reads LLVM IR.
//!
//! | module | holds |
//! |---|---|
//! | `graph` | nodes, types, the builder, folding, known bits, the printer and the verifier |
//! | `combine` | the simplifying rules |
//! | `legalize` | both legalizers |
//! | `call` | both sides of a call, for any calling convention |
//! | `select` | the driver for a target's patterns |
//! | `lowering` | [`TargetLowering`]: all that the phases know of a target |
//! | `checks` | an interpreter, property tests and proofs |

mod call;
#[cfg(test)]
mod checks;
mod combine;
mod graph;
mod legalize;
mod lowering;
mod select;

pub use call::carriers::Carrier;
pub use call::lowerer::CallLowering;
pub use call::parts::{Assignment, Attributes, Field, Location, Part, Passing};
pub use call::{Call, Entry, Incoming, ResultPassing};
pub use combine::{Stage, combine};
pub use graph::builder::{Builder, IntoValue, Relocation};
pub use graph::dag::{Dag, Extra, Value, Values, one, two};
pub use graph::fields::*;
pub use graph::firing::Firing;
pub use graph::fold::{low_mask, sign_extend};
pub use graph::glossary::{CONCEPTS, Role};
pub use graph::known_bits::KnownBits;
pub use graph::math::MathFunction;
pub use graph::memory::Place;
pub use graph::opcode::{Declaration, Family, Listing, Opcode, family};
pub use graph::print::{Line, Link};
pub use graph::value_type::*;
pub use graph::vectors::SHORT_VECTOR;
pub use graph::verify::{Legality, verify};
pub use legalize::actions::TypeAction;
pub use legalize::integer::wide::{DIVIDE_ROUTINE, MULTIPLY_ROUTINE};
pub use legalize::trace::Rule;
pub use legalize::{legalize_operations, legalize_types};
pub use lowering::action::{Action, Operation};
pub use lowering::vectors::{Pick, VectorLowering};
pub use lowering::{
    AddressingMode, Atomics, ByteOrder, Constraint, FloatStatus, IntrinsicCall, Preservation,
    TargetLowering,
};
pub use seldag_rules::rules;
pub use select::operand::IntoOperand;
pub use select::{Selected, Selector, select};
