//! The action for each operation on scalars, and the custom lowerings of those on floats.

use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{
    Action, Builder, CHAIN, Condition, Extension, F16, F32, F64, Family, FloatCondition, I16, I32,
    I64, MathFunction, Opcode, Operation, Reduction, Update, Value, ValueType, Values, one, two,
};
use seldag_machine::Half;

use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;
use crate::lower::atomics;
use crate::lower::wide::{self, I128};
use crate::select::float::rounding_control;

/// The immediate of `vcvtps2ph` that leaves rounding to `mxcsr`.
const BY_ROUNDING_MODE: i64 = 4;
/// Where the two bits of the rounding control lie in `mxcsr`, and in the x87's control word.
const SSE_ROUNDING: u32 = 13;
const X87_ROUNDING: u32 = 10;
/// Two bits for each rounding control: its number in `FLT_ROUNDS`. And the other way round.
const MODES: i64 = 0b00_10_11_01;
const CONTROLS: i64 = 0b01_10_00_11;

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
        FpExtend | FpRound
            if [operand, result] == [F16, F32] || [operand, result] == [F32, F16] =>
        {
            if subtarget.has(Features::F16C) { Custom } else { LibCall }
        }
        GetRounding | SetRounding => Custom,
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
        Opcode::GetRounding => return Some(get_rounding(b, first())),
        Opcode::SetRounding => set_rounding(b, b.operands(node)),
        Opcode::FpExtend if operand == F16 => {
            let bits = b.bitcast(b.resize(b.to_bits(first()), I32, Extension::Zero), F32);
            b.node(Opcode::Instruction(VCVTPH2PS_XX), F32, &[bits])
        }
        Opcode::FpRound if result == F16 => {
            let operands = [first(), b.constant(I32, BY_ROUNDING_MODE)];
            let bits = b.to_bits(b.node(Opcode::Instruction(VCVTPS2PH_XXI), F32, &operands));
            b.bitcast(b.truncate(bits, I16), F16)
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

fn look_up(b: &Builder, table: i64, index: Value) -> Value {
    b.and(b.srl(b.constant(I32, table), b.shl(index, 1)), 3)
}

fn get_rounding(b: &Builder, chain: Value) -> Values {
    let slot = b.temporary(4);
    let chain = b.unfolded(Opcode::Effect(STMXCSR_M, None), &[CHAIN], &[chain, slot.address]);
    let (status, chain) = b.load(chain, I32, slot);
    two(look_up(b, MODES, b.and(b.srl(status, SSE_ROUNDING), 3)), chain)
}

/// Each of the two units has a mode of its own.
fn set_rounding(b: &Builder, [mut chain, mode]: [Value; 2]) -> Value {
    let control = look_up(b, CONTROLS, mode);
    for (store, load, ty, position) in
        [(STMXCSR_M, LDMXCSR_M, I32, SSE_ROUNDING), (FNSTCW_M, FLDCW_M, I16, X87_ROUNDING)]
    {
        let slot = b.temporary(ty.bytes());
        let effect = |opcode, chain| {
            b.unfolded(Opcode::Effect(opcode, None), &[CHAIN], &[chain, slot.address])
        };
        let (old, after) = b.load(effect(store, chain), ty, slot);
        let new = b.or(b.and(old, !(3 << position)), b.truncate(b.shl(control, position), ty));
        chain = effect(load, b.store(after, new, slot));
    }
    chain
}
