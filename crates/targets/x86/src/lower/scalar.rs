//! The action for each operation on scalars, and the custom lowerings of those on floats.

use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{
    Action, Builder, Condition, F32, F64, Family, FloatCondition, I32, I64, MathFunction, Opcode,
    Operation, Reduction, Update, Value, ValueType, Values, one,
};
use seldag_machine::Half;

use crate::isa::subtarget::{Features, Subtarget};
use crate::lower::atomics;
use crate::lower::wide::{self, I128};
use crate::select::float::rounding_control;

pub fn action(subtarget: Subtarget, operation: Operation) -> Action {
    use Action::*;
    use MathFunction::*;
    use Opcode::*;
    let Operation { opcode, result, operand, .. } = operation;
    let with = |feature| if subtarget.has(feature) { Legal } else { Expand };
    match opcode {
        AtomicUpdate(Update::Exchange, _) | CompareExchange(_) => Custom,
        AtomicUpdate(Update::Combine(Reduction::Min(_) | Reduction::Max(_)), _) => Expand,
        AtomicUpdate(..) if result == I128 => Expand,
        AtomicUpdate(..) => Custom,
        Load(..) | Add | Sub | Mul if result == I128 => Custom,
        Store(_) | SetCC(_) if operand == I128 => Custom,

        Select | Trap | DebugTrap | Prefetch | ReadCycleCounter => Legal,
        MulHigh(_) if result == I32 => Expand,
        ExtractHalf(Half::Low) | BuildPair => Expand,
        Ctlz | Cttz | ByteSwap | Abs | FunnelLeft | FunnelRight => Legal,
        Ctpop => with(Features::POPCNT),
        AddOverflows(Signed) | SubOverflows(Signed) | MulOverflows(Signed) => Legal,

        FAdd | FSub | FMul | FDiv | FMath(Sqrt) | FNeg | FAbs | FCopySign => Legal,
        Fma => with(Features::FMA),
        FMath(MinNum | MaxNum) => Custom,
        FMath(function) if rounding_control(function).is_some() => with(Features::SSE4_1),
        FSetCC(FloatCondition::Never | FloatCondition::Always) => Expand,
        FSetCC(_) | FpExtend | FpRound | FpToInt(Signed) | IntToFp(Signed) => Legal,
        FpToInt(Unsigned) if result == I32 => Promote(I64),
        IntToFp(Unsigned) if operand == I32 => Promote(I64),
        FpToInt(Unsigned) | IntToFp(Unsigned) => Custom,
        _ => match opcode.family() {
            Family::Arithmetic(_) | Family::Shift(_) | Family::Carry(_) => Legal,
            Family::Resize(_) | Family::Reinterpret(_) => Legal,
            _ => operation.usual_action(),
        },
    }
}

pub fn lower(b: &Builder, node: Value) -> Option<Values> {
    let Operation { opcode, result, operand, .. } = Operation::of(&b.dag(), node);
    let is_float = |ty| ty == F32 || ty == F64;
    let first = || b.operand(node, 0);
    Some(one(match opcode {
        Opcode::AtomicUpdate(..)
        | Opcode::CompareExchange(_)
        | Opcode::Load(..)
        | Opcode::Store(_) => {
            return atomics::lower(b, node);
        }
        Opcode::FMath(function) if is_float(result) => extreme(b, function, b.operands(node)),
        Opcode::FpToInt(_) if is_float(operand) && result == I64 => to_unsigned(b, first()),
        Opcode::IntToFp(_) if is_float(result) && operand == I64 => {
            from_unsigned(b, first(), result)
        }
        _ => wide::lower(b, node)?,
    }))
}

/// The first choice is a `minsd` or a `maxsd`, which gives `left` if either is a NaN.
fn extreme(b: &Builder, function: MathFunction, [left, right]: [Value; 2]) -> Value {
    let order =
        if function == MathFunction::MinNum { FloatCondition::OLt } else { FloatCondition::OGt };
    let unless_nan =
        |number, other| b.select(b.compare_floats(order, other, number), other, number);
    let is_number = |value| match b.opcode(value) {
        Opcode::Constant(bits) if b.ty(value) == F32 => !f32::from_bits(bits as u32).is_nan(),
        Opcode::Constant(bits) => !f64::from_bits(bits).is_nan(),
        _ => false,
    };
    if is_number(right) {
        return unless_nan(right, left);
    }
    let is_nan = b.compare_floats(FloatCondition::Unordered, left, left);
    b.select(is_nan, right, unless_nan(left, right))
}

/// A float from 2^63 on is first lowered by that. No step raises an exception of its own.
fn to_unsigned(b: &Builder, value: Value) -> Value {
    let ty = b.ty(value);
    let bits = if ty == F32 { 0x5f00_0000 } else { 0x43e0_0000_0000_0000 };
    let limit = b.constant(ty, bits);
    let lowering = b.select(b.compare_floats(FloatCondition::OLe, limit, value), limit, 0);
    let low = b.node(Opcode::FpToInt(Signed), I64, &[b.binary(Opcode::FSub, value, lowering)]);
    let is_large = b.compare_floats(FloatCondition::OGe, value, limit);
    b.xor(low, b.shl(b.zero_extend(is_large, I64), 63))
}

/// An integer from 2^63 on is halved first, and keeps its lowest bit so that it rounds the same
/// way.
fn from_unsigned(b: &Builder, value: Value, ty: ValueType) -> Value {
    let convert = |integer| b.node(Opcode::IntToFp(Signed), ty, &[integer]);
    if b.known_bits(value).bit(63) == Some(false) {
        return convert(value);
    }
    let is_large = b.compare(Condition::SLt, value, 0);
    let float = convert(b.select(is_large, b.or(b.srl(value, 1), b.and(value, 1)), value));
    b.select(is_large, b.binary(Opcode::FAdd, float, float), float)
}
