//! Constrained float operations, which obey the rounding mode and raise just the exceptions that
//! IEEE 754 names.
//!
//! Each is the plain operation, pinned between its operands and its result so that it keeps its
//! place among the calls that change the mode or read the flags. It runs even if its result is not
//! used. Where the plain operation is free to differ, as in what a compare raises or in how
//! generated code rounds, more code makes up for that.

use seldag_dag::{
    Condition, F32, F64, FloatCondition, FloatFormat, I32, MathFunction, Opcode, Value, ValueType,
};
use seldag_ir::{self as ir, CastOp, FloatPredicate, Intrinsic, PlainOperation};

use crate::translate::translator::Translator;

/// The rounding modes, as `llvm.get.rounding` numbers them.
const TOWARDS_ZERO: i32 = 0;
const UPWARDS: i32 = 2;
const DOWNWARDS: i32 = 3;
const TIES_AWAY: i32 = 4;

impl Translator<'_> {
    pub(in crate::translate) fn constrained(&mut self, call: ir::Value, operation: PlainOperation) {
        // If-conversion would run the operation on both paths, and predicate only the pins.
        self.compiler_barrier();
        let body = self.body;
        let operands = body
            .operands(call)
            .iter()
            .take_while(|&&operand| body.ty(operand) != ir::Type::METADATA);
        // The plain translation looks its operands up, so the pinned ones stand in while it runs.
        let mut unpinned = Vec::new();
        for &operand in operands.filter(|&&operand| body.kind(operand) != ir::Kind::Poison) {
            let pinned = self.pin(self.value(operand));
            unpinned.push((operand, self.values[operand].replace(pinned)));
        }
        let result = self.strict_operation(call, operation);
        for (operand, value) in unpinned.into_iter().rev() {
            self.values[operand] = value;
        }
        let result = result.unwrap_or_else(|| self.refuse(call, "this constrained operation"));
        let pinned = self.pin(result);
        self.define(call, pinned);
    }

    fn strict_operation(&mut self, call: ir::Value, operation: PlainOperation) -> Option<Value> {
        let b = self.b;
        let ty = self.value_type(self.body.ty(call));
        let [first] = self.operands(call);
        let widened = |value| b.node(Opcode::FpExtend, ty.with_scalar(F32), &[value]);
        Some(match operation {
            PlainOperation::Binary(operation) if ty.scalar_bits() == 16 => {
                let operands = self.operands(call).map(widened);
                self.narrow(self.binary(operation, ir::Flags::empty(), operands), ty)
            }
            PlainOperation::Binary(operation) => {
                self.binary(operation, ir::Flags::empty(), self.operands(call))
            }
            PlainOperation::Cast(CastOp::FPTrunc) if ty.scalar_bits() == 16 => {
                self.narrow(first, ty)
            }
            // A double holds the integer, or else a half overflows all the same.
            PlainOperation::Cast(cast @ (CastOp::SIToFP | CastOp::UIToFP))
                if ty.scalar_bits() == 16
                    && (b.bits(first) <= 53 || ty.float_format() == Some(FloatFormat::Half)) =>
            {
                self.narrow(self.cast(cast, first, ty.with_scalar(F64)), ty)
            }
            PlainOperation::Intrinsic(Intrinsic::Sqrt) if ty.scalar_bits() == 16 => {
                self.narrow(b.unary(Opcode::FMath(MathFunction::Sqrt), widened(first)), ty)
            }
            PlainOperation::Cast(cast) => self.cast(cast, first, ty),
            PlainOperation::FCmp | PlainOperation::FCmpSignaling => {
                let keyword = self.body.as_metadata_string(self.body.operand(call, 2))?;
                let predicate = FloatPredicate::from_keyword(keyword)?;
                let condition = FloatCondition::accepting(predicate as u8);
                let is_signaling = operation == PlainOperation::FCmpSignaling;
                self.strict_compare(condition, self.operands(call), is_signaling)
            }
            PlainOperation::Intrinsic(intrinsic)
                if b.ty(first).float_format() == Some(FloatFormat::Quad) =>
            {
                match intrinsic {
                    Intrinsic::NearbyInt => self.round_by_mode(first),
                    Intrinsic::Rint => self.round_and_raise(first),
                    Intrinsic::Lrint | Intrinsic::Llrint => {
                        let whole = self.round_and_raise(first);
                        self.cast(CastOp::FPToSI, whole, ty)
                    }
                    _ => self.pure_intrinsic(call, intrinsic)?,
                }
            }
            PlainOperation::Intrinsic(intrinsic) => self.pure_intrinsic(call, intrinsic)?,
            PlainOperation::FNeg | PlainOperation::ICmp | PlainOperation::Select => return None,
        })
    }

    /// A plain test of order may or may not raise the invalid exception for a quiet NaN. So NaNs
    /// are replaced by zeros before it, and a signalling compare raises the exception separately.
    fn strict_compare(
        &mut self,
        condition: FloatCondition,
        operands: [Value; 2],
        is_signaling: bool,
    ) -> Value {
        let b = self.b;
        let is_unordered = b.compare_floats(FloatCondition::Unordered, operands[0], operands[1]);
        if is_signaling {
            let infinity = f32::INFINITY;
            self.raise_if(is_unordered, Opcode::FSub, [infinity, infinity]);
        }
        let [left, right] =
            operands.map(|value| b.select(is_unordered, b.constant(b.ty(value), 0), value));
        let holds = b.compare_floats(condition, left, right);
        if condition as u8 & FloatCondition::Unordered as u8 == 0 {
            b.and(holds, b.not(is_unordered))
        } else {
            b.or(holds, is_unordered)
        }
    }

    /// Raises the exceptions of an operation on `operands` if `condition` holds. Otherwise it runs
    /// on zeros.
    fn raise_if(&mut self, condition: Value, opcode: Opcode, operands: [f32; 2]) {
        let b = self.b;
        let ty = b.ty(condition).with_scalar(F32);
        let operands =
            operands.map(|number| b.select(condition, b.constant(ty, number.to_bits().into()), 0));
        self.pin(b.node(opcode, ty, &operands));
    }

    fn raise_inexact_if(&mut self, condition: Value) {
        self.raise_if(condition, Opcode::FAdd, [1.0, f32::MIN_POSITIVE]);
    }

    fn rounding_mode(&mut self) -> Value {
        self.effect_with_result(Opcode::GetRounding, I32, &[])
    }

    /// `nearbyint`, for a format whose plain one is generated and rounds to the nearest.
    fn round_by_mode(&mut self, value: Value) -> Value {
        use MathFunction::{Ceil, Floor, Round, RoundEven, Trunc};
        let b = self.b;
        let mode = self.rounding_mode();
        let mut whole = b.unary(Opcode::FMath(RoundEven), value);
        for (number, function) in
            [(TOWARDS_ZERO, Trunc), (UPWARDS, Ceil), (DOWNWARDS, Floor), (TIES_AWAY, Round)]
        {
            let is_mode = b.compare(Condition::Eq, mode, number);
            whole = b.select(is_mode, b.unary(Opcode::FMath(function), value), whole);
        }
        whole
    }

    /// The same for `rint`.
    fn round_and_raise(&mut self, value: Value) -> Value {
        let b = self.b;
        let whole = self.round_by_mode(value);
        self.raise_inexact_if(b.compare(Condition::Ne, b.to_bits(whole), b.to_bits(value)));
        whole
    }

    /// `value` in a format of 16 bits. The plain conversion may round to the nearest in any mode
    /// and raise nothing, so its result moves by one place if it lies on the wrong side.
    fn narrow(&mut self, value: Value, ty: ValueType) -> Value {
        let b = self.b;
        if !ty.is_vector() && b.is_legal_type(ty) && b.is_legal_type(b.ty(value)) {
            return b.node(Opcode::FpRound, ty, &[value]); // An instruction does all that.
        }
        let mode = self.rounding_mode();
        let near = b.node(Opcode::FpRound, ty, &[value]);
        let is_number = b.compare_floats(FloatCondition::Ordered, value, value);
        // Magnitudes order as their bits do.
        let magnitude = |value| b.to_bits(b.unary(Opcode::FAbs, value));
        let [exact, rounded] =
            [value, b.node(Opcode::FpExtend, b.ty(value), &[near])].map(magnitude);
        let is_large = b.and(is_number, b.compare(Condition::UGt, rounded, exact));
        let is_small = b.and(is_number, b.compare(Condition::ULt, rounded, exact));

        let bits = b.to_bits(near);
        let is_negative = b.compare(Condition::SLt, bits, 0);
        let is_mode = |number| b.splat(b.ty(is_negative), b.compare(Condition::Eq, mode, number));
        // Whether the mode rounds this value away from zero, and whether towards it.
        let goes_out = b.select(is_negative, is_mode(DOWNWARDS), is_mode(UPWARDS));
        let truncates = is_mode(TOWARDS_ZERO);
        let goes_in = b.or(truncates, b.select(is_negative, is_mode(UPWARDS), is_mode(DOWNWARDS)));
        let step = |is_taken| b.zero_extend(is_taken, b.ty(bits));
        let bits =
            b.sub(b.add(bits, step(b.and(is_small, goes_out))), step(b.and(is_large, goes_in)));

        let result = b.bitcast(bits, ty);
        let is_inexact = b.or(is_large, is_small);
        let is_class = |classes| {
            b.and(is_inexact, b.node(Opcode::IsFpClass(classes), b.ty(is_inexact), &[result]))
        };
        // The classes of `llvm.is.fpclass`: the infinities, and the zeros and subnormals.
        let infinite = 0b10_0000_0100;
        let tiny = 0b00_1111_0000;
        self.raise_inexact_if(is_inexact);
        self.raise_if(is_class(infinite), Opcode::FMul, [f32::MAX; 2]);
        self.raise_if(is_class(tiny), Opcode::FMul, [f32::MIN_POSITIVE; 2]);
        result
    }

    fn pin(&mut self, value: Value) -> Value {
        self.effect_with_result(Opcode::Pin, self.b.ty(value), &[value])
    }
}
