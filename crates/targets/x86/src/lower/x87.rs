//! Operations on `x86_fp80`.
//!
//! A value rests in the low bits of an `xmm` register, so that the allocator never sees the x87's
//! stack. Arithmetic and plain conversions stay for selection. Whatever else has an exact result is
//! done in `fp128`, which holds every value, and the rest calls the C library.

use seldag_dag::Condition::{Eq, Ne, SLt};
use seldag_dag::Signedness::{self, Signed, Unsigned};
use seldag_dag::{
    Action, Builder, Extension, F32, F64, F80, Family, FloatCondition, FloatFormat, I32, I64, I128,
    MathFunction, Opcode, Operation, Value, ValueType, Values, one, two,
};

use crate::isa::table::op::MOVAPS_XX;
use crate::select::nodes::X87_COMPARE;

const QUAD: ValueType = ValueType::float(FloatFormat::Quad);
const REGISTER: ValueType = I64.vector(2);
const BITS: ValueType = ValueType::integer(80);

/// Whether the operation computes with the type, or moves it to or from memory.
pub fn takes(Operation { opcode, result, operand, .. }: Operation) -> bool {
    if result != F80 && operand != F80 {
        return false;
    }
    let is_known = matches!(
        opcode.family(),
        Family::Float(_) | Family::Sign(_) | Family::FloatTest(_) | Family::Convert(_)
    );
    is_known
        || matches!(
            opcode,
            Opcode::Load(..)
                | Opcode::Store(_)
                | Opcode::Bitcast
                | Opcode::Constant(_)
                | Opcode::WideConstant(_)
        )
}

pub fn action(Operation { opcode, result, operand, .. }: Operation) -> Action {
    use Opcode::*;
    match (opcode, if result == F80 { operand } else { result }) {
        (FAdd | FSub | FMul | FDiv | FNeg | FAbs | FMath(MathFunction::Sqrt), _)
        | (FpExtend | FpRound, F32 | F64)
        | (IntToFp(Signed) | FpToInt(Signed), I64) => Action::Legal,
        _ => Action::Custom,
    }
}

pub fn lower(b: &Builder, node: Value) -> Values {
    use Opcode::*;
    let ty = b.ty(node);
    let operands = b.operand_list(node);
    let call = |name, operands: &[Value]| b.call_function(name, ty, operands, Extension::Sign);
    one(match b.opcode(node) {
        Constant(_) | WideConstant(_) => from_bits(b, b.to_bits(node)),
        Load(..) => {
            let (bits, chain) = b.load(operands[0], BITS, b.place_of(node));
            return two(from_bits(b, bits), chain);
        }
        Store(_) => b.store(operands[0], to_bits(b, operands[1]), b.place_of(node)),
        Bitcast if ty == F80 => from_bits(b, b.bitcast(operands[0], BITS)),
        Bitcast => b.bitcast(to_bits(b, operands[0]), ty),
        FCopySign => {
            let magnitude = b.unary(FAbs, operands[0]);
            let is_negative = b.compare(SLt, b.to_bits(operands[1]), 0);
            b.select(is_negative, b.unary(FNeg, magnitude), magnitude)
        }
        FSetCC(condition) => b.zero_extend(compare(b, condition, operands[0], operands[1]), ty),
        FpExtend if ty == QUAD => call("__extendxftf2", &operands),
        FpRound if b.ty(operands[0]) == QUAD => call("__trunctfxf2", &operands),
        FpExtend if ty == F80 => b.node(FpExtend, ty, &[b.node(FpExtend, F32, &operands)]),
        IntToFp(sign) => from_integer(b, operands[0], sign),
        FpToInt(_) if ty.bits() < 64 => b.truncate(b.node(FpToInt(Signed), I64, &operands), ty),
        FRem => call("fmodl", &operands),
        Fma => call("fmal", &operands),
        FPowi => call("__powixf2", &[operands[0], as_int(b, operands[1])]),
        FLdexp => call("ldexpl", &[operands[0], as_int(b, operands[1])]),
        FMath(function) if let Some(name) = function.long_double_routine() => call(name, &operands),
        opcode => {
            let widened =
                |value| if b.ty(value) == F80 { b.node(FpExtend, QUAD, &[value]) } else { value };
            let operands: Values = operands.into_iter().map(widened).collect();
            if ty != F80 {
                return one(b.node(opcode, ty, &operands));
            }
            b.node(FpRound, F80, &[b.node(opcode, QUAD, &operands)])
        }
    })
}

/// A plain `Bitcast` would come back here.
fn retyped(b: &Builder, value: Value, ty: ValueType) -> Value {
    b.unfolded(Opcode::Instruction(MOVAPS_XX), &[ty], &[value])
}

fn from_bits(b: &Builder, bits: Value) -> Value {
    let words = b.halves(b.resize(bits, I128, Extension::Any));
    retyped(b, b.build_vector(REGISTER, |lane| words[lane as usize]), F80)
}

fn to_bits(b: &Builder, value: Value) -> Value {
    let words = retyped(b, value, REGISTER);
    b.truncate(b.pair(b.lane(words, 0), b.lane(words, 1)), BITS)
}

/// The nearest `int`.
fn as_int(b: &Builder, mut power: Value) -> Value {
    if b.bits(power) > 32 {
        power = b.binary(Opcode::Min(Signed), power, i32::MAX);
        power = b.binary(Opcode::Max(Signed), power, i32::MIN);
    }
    b.sign_extend(power, I32)
}

/// Each outcome but "greater" has a bit in the status word, and "unordered" sets all three.
fn compare(b: &Builder, condition: FloatCondition, left: Value, right: Value) -> Value {
    use FloatCondition::*;
    const LESS: i32 = 0x100;
    const UNORDERED: i32 = 0x400;
    const EQUAL: i32 = 0x4000;
    let (bits, relation, expected) = match condition {
        OLt | OLe | UGt | UGe => return compare(b, condition.swapped(), right, left),
        Never => (0, Ne, 0),
        Always => (0, Eq, 0),
        OGt => (LESS | EQUAL, Eq, 0),
        ULe => (LESS | EQUAL, Ne, 0),
        OGe => (LESS, Eq, 0),
        ULt => (LESS, Ne, 0),
        ONe => (EQUAL, Eq, 0),
        UEq => (EQUAL, Ne, 0),
        Ordered => (UNORDERED, Eq, 0),
        Unordered => (UNORDERED, Ne, 0),
        OEq => (EQUAL | UNORDERED, Eq, EQUAL),
        UNe => (EQUAL | UNORDERED, Ne, EQUAL),
    };
    let status = b.unfolded(Opcode::Target(X87_COMPARE), &[I32], &[left, right]);
    b.compare(relation, b.and(status, bits), expected)
}

fn from_integer(b: &Builder, value: Value, sign: Signedness) -> Value {
    let resized = |ty| b.resize(value, ty, sign.extension());
    let exactly = || b.node(Opcode::IntToFp(Signed), F80, &[resized(I64)]);
    match b.bits(value) {
        ..64 => exactly(),
        64 => {
            let excess = b.constant(F32, 2f32.powi(64).to_bits().into());
            let sum = b.binary(Opcode::FAdd, exactly(), b.node(Opcode::FpExtend, F80, &[excess]));
            b.select(b.compare(SLt, value, 0), sum, exactly())
        }
        65..=128 => {
            let name = sign.pick("__floattixf", "__floatuntixf");
            b.call_function(name, F80, &[resized(I128)], Extension::Any)
        }
        _ if sign == Unsigned => from_wide(b, value),
        _ => {
            let magnitude = from_wide(b, b.unary(Opcode::Abs, value));
            b.select(b.compare(SLt, value, 0), b.unary(Opcode::FNeg, magnitude), magnitude)
        }
    }
}

/// Converts the leading 128 bits, the last of which stands for all that follow, and scales that.
fn from_wide(b: &Builder, value: Value) -> Value {
    let length = b.add(b.neg(b.unary(Opcode::Ctlz, value)), b.bits(value));
    let dropped = b.binary(Opcode::Max(Signed), b.sub(length, 128), 0);
    let leading = b.srl(value, dropped);
    let is_inexact = b.compare(Ne, b.shl(leading, dropped), value);
    let leading = b.or(b.truncate(leading, I128), b.zero_extend(is_inexact, I128));
    b.node(Opcode::FLdexp, F80, &[from_integer(b, leading, Unsigned), b.truncate(dropped, I32)])
}
