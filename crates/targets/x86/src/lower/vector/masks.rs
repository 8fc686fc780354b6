//! Operations on masks, other than compares and logic: by way of an integer with a bit for each
//! lane, or of a vector of integers.

use seldag_dag::Condition::{Eq, Ne, SLt};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{
    Action, Builder, Extension, I1, I8, I32, Opcode, Operation, Reduction, Value, ValueType,
};

use crate::select::nodes::MASK_BITS;

/// The numbers of lanes that a legal mask may have.
const LENGTHS: [u32; 5] = [2, 4, 8, 16, 32];

/// The vector of integers that fills the same register as a mask.
fn as_integers(mask: ValueType) -> ValueType {
    mask.with_bits((128 / mask.lanes()).max(8))
}

pub fn action(Operation { opcode, result, operand, .. }: Operation) -> Action {
    use Opcode::*;
    let has_lanes_of_bytes = |ty: ValueType| [8, 16, 32, 64].contains(&ty.scalar_bits());
    let is_integer = |ty: ValueType| ty.is_integer() && !ty.is_vector();
    match opcode {
        SetCC(_) | FSetCC(_) if has_lanes_of_bytes(operand) => Action::Legal,
        Extend(_) if has_lanes_of_bytes(result) && result.bits() >= 128 => Action::Legal,
        Extend(_) if has_lanes_of_bytes(result) => Action::Custom,
        Truncate if has_lanes_of_bytes(operand) => Action::Custom,
        Bitcast if is_integer(result) || is_integer(operand) => {
            if LENGTHS.contains(&result.bits()) { Action::Custom } else { Action::Expand }
        }
        Splat | BuildVector | ExtractElement | Reduce(_) => Action::Custom,
        _ => Action::Expand,
    }
}

pub fn lower(b: &Builder, node: Value) -> Option<Value> {
    let ty = b.ty(node);
    let first = b.operand(node, 0);
    if b.opcode(node) == Opcode::Truncate {
        return Some(b.compare(SLt, b.shl(first, b.ty(first).scalar_bits() - 1), 0));
    }
    let mask = if ty.is_vector() && ty.scalar() == I1 { ty } else { b.ty(first) };
    if !b.is_legal_type(mask) {
        return None;
    }
    Some(match b.opcode(node) {
        // Folding would give this same node again.
        Opcode::Extend(extension) => {
            b.unfolded(Opcode::Truncate, &[ty], &[b.resize(first, as_integers(mask), extension)])
        }
        Opcode::Bitcast if ty == mask => from_bits(b, b.resize(first, I32, Extension::Any), ty),
        Opcode::Bitcast => b.truncate(to_bits(b, first), ty),
        Opcode::ExtractElement => {
            let index = b.resize(b.operand(node, 1), I32, Extension::Any);
            b.resize(b.srl(to_bits(b, first), index), ty, Extension::Any)
        }
        Opcode::Reduce(reduction) => b.resize(reduce(b, first, reduction), ty, Extension::Any),
        _ => build(b, node)?,
    })
}

fn to_bits(b: &Builder, mask: Value) -> Value {
    let bits = b.unfolded(Opcode::Target(MASK_BITS), &[I32], &[mask]);
    match b.ty(mask).lanes() {
        32 => bits,
        lanes => b.unary(Opcode::AssertZext(lanes), bits),
    }
}

/// Each lane gets the part of `bits` that has its own, and tests that.
fn from_bits(b: &Builder, bits: Value, mask: ValueType) -> Value {
    let ty = as_integers(mask);
    let spread = if ty.scalar() == I8 {
        let bytes = b.bitcast(b.splat(I32.vector(ty.lanes() / 4), bits), ty);
        // Each half of a register has all four bytes.
        let source_of = |lane| Some(lane / 16 * 16 + lane / 8);
        b.shuffle(bytes, b.undef(ty), (0..ty.lanes()).map(source_of).collect())
    } else {
        b.splat(ty, b.resize(bits, ty.scalar(), Extension::Any))
    };
    let own = b.build_vector(ty, |lane| b.constant(ty.scalar(), 1 << (lane % 8)));
    b.compare(Eq, b.and(spread, own), own)
}

fn reduce(b: &Builder, mask: Value, reduction: Reduction) -> Value {
    use Reduction::*;
    let bits = to_bits(b, mask);
    match reduction {
        And | Mul | Min(Unsigned) | Max(Signed) => {
            b.compare(Eq, bits, u32::MAX >> (32 - b.ty(mask).lanes()))
        }
        Or | Max(Unsigned) | Min(Signed) => b.compare(Ne, bits, 0),
        _ => b.unary(Opcode::Parity, bits),
    }
}

/// A `Splat` or a `BuildVector`, unless it is a constant.
fn build(b: &Builder, node: Value) -> Option<Value> {
    let scalars = b.operand_list(node);
    if scalars.iter().all(|&scalar| matches!(b.opcode(scalar), Opcode::Constant(_) | Opcode::Undef))
    {
        return None;
    }
    let ty = as_integers(b.ty(node));
    let lane = |index: u32| b.resize(scalars[index as usize], ty.scalar(), Extension::Any);
    let integers = if scalars.len() == 1 { b.splat(ty, lane(0)) } else { b.build_vector(ty, lane) };
    Some(b.truncate(integers, b.ty(node)))
}
