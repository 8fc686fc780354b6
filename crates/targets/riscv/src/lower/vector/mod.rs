//! Lowering for the vector unit: what becomes of each operation on legal vectors.
//!
//! One that is a single instruction stays for the patterns, which can then join it with its
//! neighbours. The others become several such operations, or instructions outright. What is left
//! to expand goes lane by lane, and so is refused if it is scalable.

pub mod abi;
mod accesses;
mod arithmetic;
mod build;
mod floats;
pub mod intrinsics;
mod lowerer;
mod masks;
mod rearrange;

use seldag_dag::Action::{self, Custom, Expand, Legal, Promote};
use seldag_dag::{Builder, Family, I8, Opcode, Operation, Value, Values, one};

use self::lowerer::VectorLowerer;
use crate::isa::subtarget::Features;
use crate::select::vector::unit::Unit;

/// The action for an operation, if it is the unit's.
pub fn action(unit: Unit, operation: Operation) -> Option<Action> {
    use Opcode::*;
    let Operation { opcode, result, operand, .. } = operation;
    let is_scalable = matches!(opcode.family(), Family::Scalable(_));
    if !result.is_vector() && !operand.is_vector() && !is_scalable {
        return None;
    }
    let has_masks = result.scalar_bits() == 1 && result.is_vector();
    let legal_if = |condition| if condition { Legal } else { Custom };
    // Whether an instruction moves a scalar to or from a lane of `ty`.
    let moves = |ty: seldag_dag::ValueType| {
        unit.computes(ty)
            && (ty.is_float() || (8..=unit.subtarget.word().bits()).contains(&ty.scalar_bits()))
    };
    Some(match opcode {
        Select => Custom,
        Pin | Reduce(_) => Expand,
        VScale | Recast | Load(..) | Store(_) => Legal,
        StepVector | Merge | VSelect => legal_if(!has_masks),
        // Only a constant stays as a mask.
        Splat => legal_if(moves(result)),
        ExtractElement => legal_if(moves(operand)),
        Bitcast if result.is_vector() && operand.is_vector() => Legal,
        Bitcast if result.bits() <= unit.subtarget.word().bits() => Custom,
        Bitcast => Expand,
        _ => match opcode.family() {
            Family::Leaf(_) | Family::Move(_) | Family::Control(_) | Family::Bitwise(_) => Legal,
            Family::Vector(_) | Family::Scalable(_) => Custom,
            Family::Float(_) | Family::Sign(_) | Family::FloatTest(_) | Family::Convert(_) => {
                floats::action(unit, operation)
            }
            _ => integer_action(unit, operation),
        },
    })
}

fn integer_action(unit: Unit, operation: Operation) -> Action {
    use Opcode::*;
    let Operation { opcode, result, operand, .. } = operation;
    let is_of_masks = operand.scalar_bits() == 1;
    let with = |extension| if unit.subtarget.has(extension) { Legal } else { Expand };
    match opcode {
        Extend(_) if !is_of_masks => Legal,
        Truncate if operand.scalar_bits() == 2 * result.scalar_bits() => Legal,
        Extend(_) | Truncate => Custom,
        Add | Sub | Mul if is_of_masks => Custom,
        _ if is_of_masks => Promote(operand.with_scalar(I8)),
        Add | Sub | Mul | MulHigh(_) | Div(_) | Rem(_) | Shl | Srl | Sra | SetCC(_) => Legal,
        Min(_) | Max(_) | AddSat(_) | SubSat(_) => Legal,
        Ctlz | Cttz | Ctpop | BitReverse => with(Features::ZVBB),
        ByteSwap => with(Features::ZVKB),
        Abs | FunnelLeft | FunnelRight => Custom,
        _ => Expand,
    }
}

/// The replacement for a node to which [`action`] has given `Custom`. One with an illegal vector
/// is left to the type legalizer.
pub fn lower(unit: Unit, b: &Builder, node: Value) -> Option<Values> {
    let results: Values = b.dag().results(node).collect();
    let mut types = b.operand_list(node).into_iter().chain(results).map(|value| b.ty(value));
    if types.any(|ty| ty.is_vector() && !unit.holds(ty)) {
        return None;
    }
    let v = VectorLowerer { b, unit };
    let value = match b.opcode(node) {
        Opcode::LoadLanes(_) | Opcode::StoreLanes(_) => return Some(v.lane_access(node)),
        _ if v.is_about_masks(node) => v.masks(node)?,
        opcode => match opcode.family() {
            Family::Float(_) | Family::FloatTest(_) | Family::Convert(_) => v.floats(node),
            _ => {
                v.building(node).or_else(|| v.rearrangement(node)).or_else(|| v.arithmetic(node))?
            }
        },
    };
    Some(one(value))
}
