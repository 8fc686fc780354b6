//! The SelectionDAG of seldag: from a function of IR to machine instructions in SSA form.
//!
//! [`prepare`] reshapes its loops. A [`Builder`] holds the function. [`translate`] gives it its
//! first [`Dag`]; [`combine`], [`legalize_types`] and [`legalize_operations`] each replace that by
//! a fresh one; and [`select`] covers the last with instructions. All that they know of the target
//! comes from its [`TargetLowering`].

mod builder;
mod call;
#[cfg(test)]
mod checks;
mod combine;
mod dag;
mod fields;
mod firing;
mod fold;
mod glossary;
#[cfg(test)]
mod interpret;
mod known_bits;
mod legalize;
mod lowering;
mod math;
mod memory;
mod opcode;
mod prepare;
mod print;
mod routines;
mod select;
mod sweep;
mod translate;
mod value_type;
mod vectors;
mod verify;

pub use builder::{Addressing, Builder, IntoValue, Relocation};
pub use call::{Assignment, Attributes, Call, Carrier, Field, Location, Part, Passing};
pub use combine::{Stage, combine};
pub use dag::{Dag, Extra, Value, Values};
pub use fields::*;
pub use firing::Firing;
pub use fold::{low_mask, sign_extend};
pub use glossary::{CONCEPTS, Role};
pub use known_bits::KnownBits;
pub use legalize::Rule;
pub use legalize::{TypeAction, legalize_operations, legalize_types, one, two};
pub use lowering::{
    Action, AddressingMode, ByteOrder, Constraint, FloatStatus, IntrinsicCall, Operation, Pick,
    Preservation, TargetLowering,
};
pub use math::MathFunction;
pub use memory::Place;
pub use opcode::Listing;
pub use opcode::{Declaration, Family, Opcode, family};
pub use prepare::{LoopFacts, prepare, split_conditions};
pub use print::{Line, Link};
pub use routines::{ROUTINES, Routine};
pub use seldag_rules::rules;
pub use select::{IntoOperand, Selected, Selector, select};
pub use translate::{Home, Homes, translate};
pub use translate::{Placement, place_signature};
pub use value_type::*;
pub use verify::{Legality, verify};
