//! Copies of a lane-wise operation for other shapes of vector, down to one copy for each lane.
//!
//! ```text
//! sdiv v2i32 x, y     =>     build_vector (sdiv x[0], y[0]), (sdiv x[1], y[1])
//! ```
//!
//! Nothing here looks at what the operation does. Scalar operands and chains go to every copy.

use crate::graph::dag::{Value, Values, one};
use crate::graph::fields::Condition;
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::value_type::{CHAIN, I1, ValueType};
use crate::graph::vectors::SHORT_VECTOR;
use crate::legalize::forms::{Rewriter, has};
use crate::lowering::action::TypeAction;

/// One scalar operation for each lane.
pub(crate) fn unroll(b: &Rewriter, node: Value) -> Values {
    if b.ty(node).is_scalable() {
        return b.refuse_node(node);
    }
    let copy = |index| reshaped(b, node, ValueType::scalar, |vector| b.lane(vector, index));
    let copies: Vec<_> = (0..b.ty(node).lanes()).map(copy).collect();
    joined(b, node, &copies, |ty, lanes| b.node(Opcode::BuildVector, ty, lanes))
}

/// Whether the expansion for scalars needs only operations that the target has for vectors like
/// `ty`.
pub(crate) fn expands_whole(b: &Rewriter, opcode: Opcode, ty: ValueType) -> bool {
    use family::Derived::*;
    let ty = match b.type_action(ty) {
        TypeAction::WidenVector(wide) => wide.as_integer(),
        _ => ty.as_integer(),
    };
    let has_all = |opcodes: &[Opcode]| opcodes.iter().all(|&opcode| has(b, opcode, ty, ty));
    // Such a unit has every plain operation, and its vectors may have no known lanes to unroll.
    let is_complete = b.target.has_scalable_vectors() && b.is_legal_type(ty.vector(1));
    match opcode.family() {
        Family::Derived(_) | Family::Bits(_) | Family::FloatTest(_)
            if is_complete && ty.scalar_bits() > 1 =>
        {
            true
        }
        Family::Derived(
            Min(_) | Max(_) | Abs | ThreeWayCompare(_) | AddOverflows(_) | SubOverflows(_)
            | AddSat(_) | SubSat(_),
        ) => {
            let mask = ty.with_scalar(I1);
            has_all(&[Opcode::Add, Opcode::Sub, Opcode::Xor, Opcode::Sra])
                && has(b, Opcode::SetCC(Condition::SLt), mask, ty)
                && has(b, Opcode::VSelect, ty, mask)
        }
        // These take shifts by lanes or products, which a target with short vectors does lane by
        // lane anyway.
        Family::Derived(
            FunnelLeft | FunnelRight | ShlSat(_) | MulOverflows(_) | Parity | MulFix(..),
        ) => ty.lanes() >= SHORT_VECTOR && has_all(&[Opcode::Shl, Opcode::Srl, Opcode::Mul]),
        // The expansion has a step for each doubling of the width, so it pays only for more lanes
        // than that.
        Family::Bits(_) => {
            ty.scalar_bits() >= 8
                && ty.lanes() > ty.scalar_bits().ilog2()
                && has_all(&[Opcode::Add, Opcode::And, Opcode::Shl, Opcode::Srl])
        }
        Family::Resize(family::Resize::SignExtendInReg(_)) => has_all(&[Opcode::Shl, Opcode::Sra]),
        Family::Sign(_) => has_all(&[Opcode::And, Opcode::Or, Opcode::Xor]),
        _ => false,
    }
}

/// The results of a copy of `node` whose vector types and vector operands are changed.
pub(crate) fn reshaped(
    b: &Rewriter,
    node: Value,
    shape: impl Fn(ValueType) -> ValueType,
    change: impl Fn(Value) -> Value,
) -> Values {
    let mut types = b.dag().result_types(node);
    let mut operands = b.operand_list(node);
    for ty in &mut types {
        if ty.is_vector() {
            *ty = shape(*ty);
        }
    }

    for operand in &mut operands {
        if b.ty(*operand).is_vector() {
            *operand = change(*operand);
        }
    }
    match (b.opcode(node), &types[..]) {
        (Opcode::VSelect, _) => one(b.select(operands[0], operands[1], operands[2])),
        (opcode, &[ty]) => one(b.node(opcode, ty, &operands)),
        (opcode, _) => {
            let copy = b.unfolded(opcode, &types, &operands);
            b.dag().results(copy).collect()
        }
    }
}

/// Each result of `node`, put together from that result of every copy.
pub(crate) fn joined(
    b: &Rewriter,
    node: Value,
    copies: &[Values],
    join: impl Fn(ValueType, &[Value]) -> Value,
) -> Values {
    let types = b.dag().result_types(node);
    let mut results = Values::new();
    for (position, ty) in types.into_iter().enumerate() {
        let parts: Values = copies.iter().map(|copy| copy[position]).collect();
        results.push(if ty == CHAIN { b.token_factor(&parts) } else { join(ty, &parts) });
    }
    results
}
