//! Which vectors are legal, and what becomes of each operation on them.
//!
//! Vectors of 128 bits are legal, and with AVX those of 256. A shorter one is the first lanes of a
//! register. A mask is legal if a legal vector has as many lanes.

mod idioms;
mod masks;
mod packs;
mod resize;
mod unit;
mod whole;

use seldag_dag::MathFunction::{Ceil, Floor, NearbyInt, Rint, RoundEven, Sqrt, Trunc};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{
    Action, Builder, F32, F64, F80, Family, I1, I8, I16, I32, I64, Opcode, Operation, Value,
    ValueType, Values, one,
};
use seldag_machine::RegisterClass;

pub use self::unit::VectorUnit;
use crate::isa::features::Features;
use crate::isa::registers::{GENERAL, XMM, YMM};
use crate::isa::subtarget::Subtarget;

const LANES: [ValueType; 6] = [I8, I16, I32, I64, F32, F64];

/// Those of SSE2, then those that AVX adds, and last the one of AVX2.
#[rustfmt::skip]
const LEGAL_TYPES: [(ValueType, RegisterClass); 22] = [
    (I64, GENERAL), (I32, GENERAL), (F32, XMM), (F64, XMM), (F80, XMM),
    (I8.vector(16), XMM), (I16.vector(8), XMM), (I32.vector(4), XMM), (I64.vector(2), XMM),
    (F32.vector(4), XMM), (F64.vector(2), XMM),
    (I1.vector(2), XMM), (I1.vector(4), XMM), (I1.vector(8), XMM), (I1.vector(16), XMM),
    (I8.vector(32), YMM), (I16.vector(16), YMM), (I32.vector(8), YMM), (I64.vector(4), YMM),
    (F32.vector(8), YMM), (F64.vector(4), YMM),
    (I1.vector(32), YMM),
];

/// The scalars and the vectors that registers hold.
pub fn legal_types(subtarget: Subtarget) -> &'static [(ValueType, RegisterClass)] {
    if subtarget.has(Features::AVX2) {
        &LEGAL_TYPES
    } else if subtarget.has(Features::AVX) {
        &LEGAL_TYPES[..21]
    } else {
        &LEGAL_TYPES[..15]
    }
}

fn is_mask(ty: ValueType) -> bool {
    ty.is_vector() && ty.scalar() == I1
}

/// The action for an operation whose result or first operand is a vector, legal or not.
pub fn action(subtarget: Subtarget, operation: Operation) -> Action {
    let action = action_for_lanes(subtarget, operation);
    if action == Action::Legal && needs_halves(subtarget, operation) {
        Action::Custom
    } else {
        action
    }
}

/// AVX without AVX2 has little more than moves and float arithmetic on 256 bits.
fn needs_halves(
    subtarget: Subtarget,
    Operation { opcode, result, operand, .. }: Operation,
) -> bool {
    let stays_whole = match opcode.family() {
        Family::Vector(_) => opcode != Opcode::VSelect,
        Family::Leaf(_) | Family::Move(_) | Family::Control(_) | Family::Memory(_) => true,
        Family::Reinterpret(_) | Family::Float(_) | Family::Convert(_) => true,
        _ => false,
    };
    !stays_whole && !subtarget.has(Features::AVX2) && result.bits().max(operand.bits()) == 256
}

fn action_for_lanes(subtarget: Subtarget, operation: Operation) -> Action {
    use Action::{Custom, Expand, Legal};
    use Opcode::*;
    let Operation { opcode, result, operand, .. } = operation;
    let legal_if = |condition| if condition { Legal } else { Expand };
    let has = |features| subtarget.has(features);
    let bits = operand.scalar_bits();
    match (opcode, opcode.family()) {
        (Select | Pin, _) => Expand,
        (_, Family::Leaf(_) | Family::Move(_) | Family::Control(_) | Family::Memory(_)) => Legal,
        (And | Or | Xor | VSelect | Shuffle(_) | ConcatVectors | ExtractSubvector(_), _) => {
            if matches!(opcode, Shuffle(_)) && result != operand { Expand } else { Legal }
        }
        _ if is_mask(result) || is_mask(operand) => masks::action(operation),
        (Splat | BuildVector, _) => Legal,
        _ if ![result, operand].iter().all(|ty| LANES.contains(&ty.scalar())) => Expand,
        (Bitcast, _) => legal_if(result.is_vector() && operand.is_vector()),
        (Extend(_) | Truncate, _) | (_, Family::Convert(_)) => resize::action(operation),
        (ExtractElement | InsertElement | Reduce(_), _) => Custom,
        (FunnelLeft | FunnelRight | ByteSwap, _) => Custom,
        (Add | Sub | Mul | Shl | Srl | Sra, _) => Legal,
        (MulHigh(_), _) => legal_if(bits == 16 || bits == 32),
        (AddSat(_) | SubSat(_), _) => legal_if(bits <= 16),
        (Min(Signed) | Max(Signed), _) if bits == 16 => Legal,
        (Min(Unsigned) | Max(Unsigned), _) if bits == 8 => Legal,
        (Min(_) | Max(_), _) => legal_if(bits <= 32 && has(Features::SSE4_1)),
        (Abs, _) => legal_if(bits <= 32 && has(Features::SSSE3)),
        (Ctpop, _) => legal_if(has(Features::SSSE3)),
        (FAdd | FSub | FMul | FDiv | FMath(Sqrt), _) => Legal,
        (Fma, _) => legal_if(has(Features::FMA)),
        (FMath(Floor | Ceil | Trunc | Rint | NearbyInt | RoundEven), _) => {
            legal_if(has(Features::SSE4_1))
        }
        _ => Expand,
    }
}

/// The custom lowering of such an operation. `None` leaves it to selection, or to the type
/// legalizer.
pub fn lower(b: &Builder, node: Value, subtarget: Subtarget) -> Option<Values> {
    let operation = Operation::of(&b.dag(), node);
    let Operation { opcode, result, operand, .. } = operation;
    let is_legal = b.is_legal_type(result) && b.is_legal_type(operand);
    if action_for_lanes(subtarget, operation) == Action::Legal {
        return is_legal.then(|| one(whole::in_halves(b, node)));
    }
    if is_mask(result) || is_mask(operand) {
        return masks::lower(b, node).map(one);
    }
    let has_fixed_lane = |position| b.constant_index(b.operand(node, position)).is_some();
    Some(one(match opcode {
        Opcode::ExtractElement if is_legal && !has_fixed_lane(1) => return Some(b.expand(node)),
        Opcode::InsertElement if is_legal && !has_fixed_lane(2) => return Some(b.expand(node)),
        Opcode::ExtractElement | Opcode::InsertElement => return None,
        Opcode::Reduce(reduction) => whole::reduce(b, node, reduction)?,
        Opcode::FunnelLeft | Opcode::FunnelRight => whole::funnel_shift(b, node),
        Opcode::ByteSwap => whole::swap_bytes(b, b.operand(node, 0)),
        _ => resize::lower(b, node, subtarget)?,
    }))
}
