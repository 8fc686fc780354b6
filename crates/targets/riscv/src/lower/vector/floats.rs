//! The operations on float vectors that take several instructions. One instruction at most doubles
//! or halves the width, and without Zvfh, floats of 16 bits are computed as `float`.

use seldag_dag::Action::{self, Custom, Expand, Legal};
use seldag_dag::FloatCondition::{OEq, OGe, OGt, OLe, OLt, UNe, Unordered};
use seldag_dag::MathFunction::{self, *};
use seldag_dag::Signedness::{self, Signed, Unsigned};
use seldag_dag::{Condition, F32, Family, Opcode, Operation, Value, ValueType, Values};

use super::lowerer::VectorLowerer;
use crate::isa::vector::mode::{self, DYNAMIC};
use crate::isa::vector::table::op::*;
use crate::select::vector::unit::{BF16, Unit};

/// The mode in which `function` rounds to an integer, if it does so.
fn rounding(function: MathFunction) -> Option<u8> {
    Some(match function {
        Floor => mode::DOWNWARDS,
        Ceil => mode::UPWARDS,
        Trunc => mode::TOWARDS_ZERO,
        Round => mode::TIES_AWAY,
        RoundEven => mode::TO_NEAREST_EVEN,
        Rint | NearbyInt => DYNAMIC,
        _ => return None,
    })
}

pub(super) fn action(unit: Unit, operation: Operation) -> Action {
    use Opcode::*;
    let Operation { opcode, result, operand, .. } = operation;
    let computes = unit.computes(result) && unit.computes(operand);
    let [to, from] = [result, operand].map(ValueType::scalar_bits);
    let is_one_step = to <= 2 * from && from <= 2 * to;
    let legal_if = |condition| if condition { Legal } else { Custom };
    match opcode {
        FpExtend | FpRound => legal_if(is_one_step),
        // Rounding to a `float` first could move a large integer across a tie.
        IntToFp(_) if result.scalar() == BF16 && from > 16 => Expand,
        FpToInt(_) | IntToFp(_) => legal_if(computes && is_one_step),
        FpToIntSat(_) => Custom,
        FAdd | FSub | FMul | FDiv | FMath(Sqrt | MinNum | MaxNum | MinimumNum | MaximumNum) => {
            legal_if(computes)
        }
        FSetCC(OEq | OLt | OLe | OGt | OGe | UNe) => legal_if(computes),
        FSetCC(_) if !computes => Custom,
        Fma | FNeg | FAbs | FCopySign if computes => Legal,
        FMath(Minimum | Maximum | Canonicalize) => Custom,
        FMath(function) if rounding(function).is_some() => Custom,
        _ => Expand,
    }
}

impl VectorLowerer<'_> {
    pub fn floats(&self, node: Value) -> Value {
        use Opcode::*;
        let ty = self.ty(node);
        let opcode = self.opcode(node);
        let first = self.operand(node, 0);
        let single = |value| self.node(FpExtend, ty.with_scalar(F32), &[value]);
        match opcode {
            FpExtend => self.node(FpExtend, ty, &[single(first)]),
            // Rounding to odd keeps what the second rounding needs to know.
            FpRound => {
                let middle = ty.with_scalar(F32);
                let odd = self.step(VFNCVT_ROD_F_F_W, middle, &[first]).node(self, middle);
                self.node(FpRound, ty, &[odd])
            }
            IntToFp(sign) => self.float_from(first, sign, ty),
            _ if !self.unit.computes(self.ty(first)) => {
                let operands: Values = self.operand_list(node).into_iter().map(single).collect();
                if !matches!(opcode.family(), Family::Float(_)) {
                    return self.node(opcode, ty, &operands);
                }
                self.node(FpRound, ty, &[self.node(opcode, ty.with_scalar(F32), &operands)])
            }
            FpToInt(_) | FpToIntSat(_) if ty.scalar_bits() > 2 * self.bits(first) => {
                self.node(opcode, ty, &[single(first)])
            }
            FpToInt(_) => self
                .truncate(self.node(FpToInt(Signed), ty.with_bits(self.bits(first)), &[first]), ty),
            FpToIntSat(sign) => self.saturated(first, sign, ty),
            FMath(Canonicalize) => self.binary(FMath(MinNum), first, first),
            FMath(function @ (Minimum | Maximum)) => {
                let second = self.operand(node, 1);
                let plain = FMath(if function == Minimum { MinNum } else { MaxNum });
                // Where either is a NaN both become that, and the instruction then gives one.
                let has_nan = self.compare_floats(Unordered, first, second);
                let [first, second] =
                    [first, second].map(|it| self.select(has_nan, self.constant(ty, -1), it));
                self.binary(plain, first, second)
            }
            FMath(function) => self.rounded(first, function),
            _ => unreachable!("{opcode:?} has no custom action"),
        }
    }

    fn float_from(&self, integers: Value, sign: Signedness, ty: ValueType) -> Value {
        let bits = self.bits(integers);
        // An integer that a `float` cannot hold exactly overflows a `half` all the same.
        if ty.scalar_bits() == 16 && (bits > 32 || !self.unit.computes(ty)) {
            let single = self.node(Opcode::IntToFp(sign), ty.with_scalar(F32), &[integers]);
            return self.node(Opcode::FpRound, ty, &[single]);
        }
        let half = self.resize(integers, ty.with_bits(ty.scalar_bits() / 2), sign.extension());
        self.node(Opcode::IntToFp(sign), ty, &[half])
    }

    /// The instruction clamps, but makes a NaN the greatest value.
    fn saturated(&self, floats: Value, sign: Signedness, ty: ValueType) -> Value {
        let bits = ty.scalar_bits();
        let wide = ty.with_bits(bits.max(self.bits(floats) / 2));
        let mut integers = self.node(Opcode::FpToInt(sign), wide, &[floats]);
        if wide != ty {
            let greatest = (1i64 << (bits - sign.pick(1, 0))) - 1;
            integers = self.binary(Opcode::Min(sign), integers, greatest);
            if sign != Unsigned {
                integers = self.binary(Opcode::Max(Signed), integers, !greatest);
            }
        }
        let is_nan = self.compare_floats(UNe, floats, floats);
        self.select(is_nan, self.constant(ty, 0), self.truncate(integers, ty))
    }

    /// Through an integer, in the lanes that are small enough to have a fraction.
    fn rounded(&self, floats: Value, function: MathFunction) -> Value {
        let ty = self.ty(floats);
        let fraction = ty.float_format().expect("it is a float").fraction_bits();
        let bias = (1i64 << (ty.scalar_bits() - fraction - 2)) - 1;
        let limit = (bias + i64::from(fraction)) << fraction;
        let magnitude = self.to_bits(self.unary(Opcode::FAbs, floats));
        let is_small = self.compare(Condition::ULt, magnitude, limit);
        let mut convert = self.step(VFCVT_X_F_V, ty, &[floats]).masked(is_small);
        convert.mode.rounding = rounding(function).expect("it has a custom action");
        convert.mode.is_quiet = function != Rint;
        let integers = convert.node(self, ty.as_integer());
        let whole = self.step(VFCVT_F_X_V, ty, &[integers]).masked(is_small).node(self, ty);
        self.select(is_small, self.binary(Opcode::FCopySign, whole, floats), floats)
    }
}
