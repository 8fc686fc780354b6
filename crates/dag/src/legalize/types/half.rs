//! Promote float and soft-promote half: `half` and `bfloat` compute in a wider format, and round
//! after each operation.
//!
//! ```text
//! t = fadd f16 x, y     =>     t = round (fadd f32 (extend x), (extend y))
//! ```
//!
//! The two actions differ only in how a value is held in between: as the wider float, or as its own
//! 16 bits. Moves and sign operations never round, so they keep a NaN's bits. A float has more than
//! twice the precision of either format, so rounding a basic operation twice gives what rounding
//! once would (Figueroa, "When is double rounding innocuous?", 1995).

use crate::graph::dag::{Value, Values, one};
use crate::graph::fields::{Condition, FloatCondition};
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::value_type::{F32, F64, FloatFormat, ValueType};
use crate::legalize::expand::float;
use crate::legalize::expand::float::convert::{between_floats, integer_to_float};
use crate::legalize::forms::Rewriter;
use crate::legalize::ieee::{FloatBits, Nan, change_format, format_of, widen_exactly};
use crate::legalize::types::soften_float::soften;
use crate::lowering::action::{Action, Operation, TypeAction};
use crate::lowering::hooks::Builder;

impl Builder<'_> {
    /// An operation on the legal 16-bit type `narrow`, computed in a wider format. The target must
    /// convert between that type and `float`.
    pub fn promote_float(&self, node: Value, narrow: ValueType) -> Values {
        promote(&Rewriter::new(self), node, narrow)
    }
}

/// Replaces a node that has a result or operand of the 16-bit type `narrow`.
pub(crate) fn promote(b: &Rewriter, node: Value, narrow: ValueType) -> Values {
    let opcode = b.opcode(node);
    let ty = b.ty(node);
    let widened = |wide| {
        let mut operands = b.operand_list(node);
        for operand in &mut operands {
            if b.ty(*operand) == narrow {
                *operand = extend(b, *operand, wide);
            }
        }
        operands
    };
    let in_float = |ty| b.node(opcode, ty, &widened(F32));
    let round = |value| b.node(Opcode::FpRound, narrow, &[value]);
    one(match opcode.family() {
        Family::Float(family::Float::Fma) => round(multiply_add_to_odd(b, &widened(F64))),
        Family::Float(_) => round(in_float(F32)),
        Family::Sign(_) | Family::FloatTest(family::FloatTest::IsFpClass(_)) => {
            return float::expand(b, node);
        }
        Family::FloatTest(family::FloatTest::FSetCC(_)) => in_float(ty),
        Family::Convert(opcode) => {
            use family::Convert::*;
            let value = b.operand(node, 0);
            match opcode {
                FpExtend => extend(b, value, ty),
                FpRound | FpNarrow => float::expand(b, node)[0],
                FpToInt(_) | FpToIntSat(_) | FExponent => in_float(ty),
                // A float holds any integer of 24 bits, and any larger one overflows a half all the
                // same.
                IntToFp(_) if b.bits(value) <= 24 || format_of(narrow) == FloatFormat::Half => {
                    round(in_float(F32))
                }
                IntToFp(signedness) => integer_to_float(b, value, ty, signedness),
            }
        }
        Family::Reinterpret(_) if let TypeAction::PromoteFloat(wide) = b.type_action(narrow) => {
            reinterpret(b, node, narrow, wide)
        }
        _ => return soften(b, node),
    })
}

fn extend(b: &Rewriter, value: Value, wide: ValueType) -> Value {
    let extension = Operation { opcode: Opcode::FpExtend, result: F32, operand: b.ty(value) };
    let float = match b.type_action(b.ty(value)) {
        TypeAction::PromoteFloat(_) => b.form_parts(value)[0],
        action if action == TypeAction::Legal || b.target.action(extension) == Action::Custom => {
            b.node(Opcode::FpExtend, F32, &[value])
        }
        _ => between_floats(b, value, F32),
    };
    match b.bits(float).cmp(&wide.bits()) {
        std::cmp::Ordering::Less => b.node(Opcode::FpExtend, wide, &[float]),
        std::cmp::Ordering::Equal => float,
        std::cmp::Ordering::Greater => b.node(Opcode::FpRound, wide, &[float]),
    }
}

/// A bitcast from or to a value that is held in the format `wide`.
fn reinterpret(b: &Rewriter, node: Value, narrow: ValueType, wide: ValueType) -> Value {
    let value = b.operand(node, 0);
    if b.ty(node) == narrow {
        let bits = b.bitcast(value, narrow.as_integer());
        return b.form(narrow, &[widen_exactly(b, bits, narrow, wide)]);
    }
    let bits =
        change_format(b, &FloatBits::of(b, b.form_parts(value)[0]), format_of(narrow), Nan::Kept);
    b.bitcast(bits, b.ty(node))
}

/// A fused multiply-add of 16-bit floats in doubles, in which the product is exact. The sum is
/// rounded to odd, so that the later rounding to 16 bits cannot mistake it for a tie (Boldo and
/// Melquiond, "Emulation of FMA and correctly rounded sums", 2008).
fn multiply_add_to_odd(b: &Rewriter, operands: &[Value]) -> Value {
    let plus = |left, right: Value| b.binary(Opcode::FAdd, left, right);
    let minus = |left, right: Value| b.binary(Opcode::FSub, left, right);
    let product = b.binary(Opcode::FMul, operands[0], operands[1]);
    let addend = operands[2];
    // Knuth's TwoSum finds the exact error of the addition.
    let sum = plus(product, addend);
    let absorbed = minus(sum, product);
    let error = plus(minus(product, minus(sum, absorbed)), minus(addend, absorbed));
    // An error of the other sign means that the magnitude was rounded up.
    let bits = b.to_bits(sum);
    let is_too_large = b.compare(Condition::SLt, b.xor(bits, b.to_bits(error)), 0);
    let odd = b.or(b.sub(bits, b.zero_extend(is_too_large, b.ty(bits))), 1);
    let is_inexact = b.compare_floats(FloatCondition::ONe, error, b.constant(F64, 0));
    b.bitcast(b.select(is_inexact, odd, bits), F64)
}
