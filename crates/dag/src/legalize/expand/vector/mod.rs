//! Operations on vectors in terms of shorter vectors, of single lanes, or of a stack slot.

pub(crate) mod bitcast;
pub(crate) mod element;
pub(crate) mod rearrange;
pub(crate) mod reduce;
pub(crate) mod unroll;

use crate::graph::dag::{Value, Values, one};
use crate::graph::opcode::{Family, family};
use crate::legalize::expand::vector::bitcast::bitcast;
use crate::legalize::expand::vector::reduce::reduce;
use crate::legalize::expand::vector::unroll::{expands_whole, unroll};
use crate::legalize::forms::Rewriter;
use crate::lowering::action::Operation;

/// A node of the vector family in terms of simpler ones. It also serves where only the scalars have
/// illegal types.
pub(crate) fn expand(b: &Rewriter, node: Value, opcode: family::Vector) -> Values {
    use family::Vector::*;
    let operation = Operation::of(&b.dag(), node);
    if operation.result.is_scalable() || operation.operand.is_scalable() {
        return b.refuse_node(node);
    }
    one(match opcode {
        BuildVector => element::build(b, node),
        Shuffle(_) if b.ty(node) != b.ty(b.operand(node, 0)) => rearrange::rearrange(b, node),
        Splat | Shuffle(_) | ConcatVectors | ExtractSubvector(_) => {
            rearrange::lane_by_lane(b, node)
        }
        ExtractElement => element::extract(b, node),
        InsertElement => element::insert(b, node),
        Reduce(reduction) => reduce(b, node, reduction),
        VSelect => return unroll(b, node),
    })
}

/// The expansion of a node of another family, if it has vectors and the one for scalars does not
/// serve.
pub(crate) fn expand_specially(b: &Rewriter, node: Value) -> Option<Values> {
    let Operation { opcode, result, operand } = Operation::of(&b.dag(), node);
    match opcode.family() {
        _ if !result.is_vector() && !operand.is_vector() => None,
        Family::Leaf(_)
        | Family::Move(_)
        | Family::Control(_)
        | Family::Memory(_)
        | Family::Vector(_) => None,
        Family::Scalable(_) => None,
        Family::Reinterpret(_) if result.is_scalable() => Some(b.refuse_node(node)),
        Family::Reinterpret(_) => Some(one(bitcast(b, node))),
        _ if expands_whole(b, opcode, operand) => None,
        _ => Some(unroll(b, node)),
    }
}
