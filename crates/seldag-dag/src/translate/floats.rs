//! The float intrinsics that are more than one node, and the constrained forms of all float operations.

use seldag_ir::{self as ir, FloatPredicate, Intrinsic, Operation};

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
        if b.is_legal(Opcode::Fma, ty) {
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

    /// The plain operation, pinned between its operands and its result so that it keeps its place among the calls
    /// that change the rounding mode or read the exception flags. It runs even if its result is not used.
    pub(super) fn constrained(&mut self, call: ir::Value, operation: Operation) {
        let (body, ty) = (self.body, self.value_type(self.body.ty(call)));
        let operands =
            body.operands(call).iter().copied().take_while(|&operand| body.ty(operand) != ir::Type::METADATA);
        let mut unpinned = Vec::new();
        for operand in operands.filter(|&operand| !matches!(body.kind(operand), ir::Kind::Undef | ir::Kind::Poison)) {
            let pinned = self.pin(self.value(operand));
            unpinned.push((operand, self.values[operand].replace(pinned)));
        }
        let result = match operation {
            Operation::Binary(operation) => Some(self.binary(operation, ir::Flags::empty(), self.operands(call))),
            Operation::Cast(cast) => Some(self.cast(cast, self.operands::<1>(call)[0], ty)),
            Operation::FCmp | Operation::FCmpSignaling => {
                let predicate = body.as_metadata_string(body.operand(call, 2)).and_then(FloatPredicate::from_keyword);
                predicate.map(|predicate| {
                    self.b.node(
                        Opcode::FSetCC(FloatCondition::accepting(predicate as u8)),
                        ty,
                        &self.operands::<2>(call),
                    )
                })
            }
            Operation::Intrinsic(intrinsic) => self.pure_intrinsic(call, intrinsic),
            Operation::FNeg | Operation::ICmp | Operation::Select => None,
        };
        unpinned.into_iter().rev().for_each(|(operand, value)| self.values[operand] = value);
        let result = result.unwrap_or_else(|| self.refuse(call, "this constrained operation"));
        let pinned = self.pin(result);
        self.define(call, pinned);
    }

    fn pin(&mut self, value: Value) -> Value {
        self.effect_with_result(Opcode::Pin, self.b.ty(value), &[value])
    }
}
