//! The float intrinsics that are more than one node.

mod strict;

use seldag_ir::{self as ir, Intrinsic};

use super::Translator;
use crate::Signedness::{Signed, Unsigned};
use crate::{FloatCondition, MathFunction, Opcode, Value, Values};

impl Translator<'_> {
    /// An intrinsic with one result.
    pub(super) fn float_intrinsic(&self, call: ir::Value, intrinsic: Intrinsic) -> Option<Value> {
        use Intrinsic::*;
        let b = self.b;
        let first = || self.value(self.body.operand(call, 0));
        let node = |opcode, operands: &[Value]| b.node(opcode, self.value_type(self.body.ty(call)), operands);
        let rounded = |function| node(Opcode::FpToInt(Signed), &[b.unary(Opcode::FMath(function), first())]);
        Some(match intrinsic {
            // Nothing here reassociates floats, so there is nothing to hold back.
            ArithmeticFence => first(),
            FMulAdd => self.multiply_add(self.operands(call)),
            Powi => {
                let [base, power] = self.operands(call);
                node(Opcode::FPowi, &[base, b.splat(b.ty(base).with_scalar(b.ty(power)), power)])
            }
            Ldexp => node(Opcode::FLdexp, &self.operands::<2>(call)),
            Lround | Llround => rounded(MathFunction::Round),
            Lrint | Llrint => rounded(MathFunction::Rint),
            FPToSISat => node(Opcode::FpToIntSat(Signed), &[first()]),
            FPToUISat => node(Opcode::FpToIntSat(Unsigned), &[first()]),
            IsFPClass => node(Opcode::IsFpClass(self.immediate(call, 1) as u16), &[first()]),
            _ => return None,
        })
    }

    /// Fused where that is one instruction.
    fn multiply_add(&self, [left, right, addend]: [Value; 3]) -> Value {
        let (b, ty) = (self.b, self.b.ty(left));
        if b.may_fuse && b.is_legal(Opcode::Fma, ty) {
            return b.node(Opcode::Fma, ty, &[left, right, addend]);
        }
        b.binary(Opcode::FAdd, b.binary(Opcode::FMul, left, right), addend)
    }

    /// `frexp`, `modf` or `sincos`.
    pub(super) fn float_pair(&mut self, call: ir::Value, intrinsic: Intrinsic) {
        let (b, [value]) = (self.b, self.operands(call));
        let function = |function| b.unary(Opcode::FMath(function), value);
        let pair = match intrinsic {
            Intrinsic::Frexp => [
                b.unary(Opcode::FFraction, value),
                b.node(Opcode::FExponent, self.field_types(self.body.ty(call))[1].ty, &[value]),
            ],
            Intrinsic::Modf => {
                let whole = function(MathFunction::Trunc);
                // An infinity has no fraction, though it less itself is a NaN.
                let is_whole = b.compare_floats(FloatCondition::OEq, value, whole);
                let fraction = b.select(is_whole, b.constant(b.ty(value), 0), b.binary(Opcode::FSub, value, whole));
                [b.binary(Opcode::FCopySign, fraction, value), whole]
            }
            _ => [function(MathFunction::Sin), function(MathFunction::Cos)],
        };
        self.define_fields(call, Values::from_slice(&pair));
    }
}
