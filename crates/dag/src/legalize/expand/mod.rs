//! Expansions: each builds an operation from simpler ones, or leaves it to the runtime.
//!
//! ```text
//! t = abs x     =>     s = sra x, 31
//!                      t = sub (xor x, s), s
//! ```
//!
//! They hold at every width, so they serve both for an operation that the target lacks and for one
//! on a type that it lacks.

mod bits;
mod control;
pub(crate) mod derived;
pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod memory;
pub(crate) mod runtime;
pub(crate) mod vector;

use crate::graph::dag::{Value, Values, one};
use crate::graph::opcode::{Family, family};
use crate::legalize::expand::derived::derive;
use crate::legalize::expand::integer::{arithmetic, carry, resize_by_shifts, select_by_mask};
use crate::legalize::expand::memory::bitcast_through_memory;
use crate::legalize::expand::runtime::call_runtime;
use crate::legalize::forms::Rewriter;

/// A node in terms of simpler ones.
pub(crate) fn expand(b: &Rewriter, node: Value) -> Values {
    if let Some(replacements) = vector::expand_specially(b, node) {
        return replacements;
    }
    one(match b.opcode(node).family() {
        Family::Move(family::Move::Pin) => return memory::pin(b, node),
        Family::Leaf(family::Leaf::Constant(bits)) => b.pooled_constant(b.ty(node), bits),
        Family::Vector(opcode) => return vector::expand(b, node, opcode),
        Family::Move(family::Move::Select) => select_by_mask(b, node),
        Family::Leaf(_)
        | Family::Move(_)
        | Family::Bitwise(_)
        | Family::Compare(_)
        | Family::Scalable(_)
        | Family::Memory(_) => {
            return b.refuse_node(node);
        }
        Family::Control(opcode) => return control::expand(b, node, opcode),
        Family::Arithmetic(opcode) => return arithmetic(b, node, opcode),
        Family::Carry(opcode) => return carry(b, node, opcode),
        Family::Bits(opcode) => bits::expand(b, b.operand(node, 0), opcode),
        Family::Derived(opcode) => derive(b, node, opcode),
        Family::Resize(opcode) => resize_by_shifts(b, node, opcode, b.ty(node)),
        Family::Reinterpret(_) => bitcast_through_memory(b, node),
        Family::Shift(_) => return call_runtime(b, node),
        Family::Float(_) | Family::Sign(_) | Family::FloatTest(_) | Family::Convert(_) => {
            return float::expand(b, node);
        }
    })
}
