//! The patterns for vectors of floats.

use seldag_dag::MathFunction::{MaxNum, MaximumNum, MinNum, MinimumNum, Sqrt};
use seldag_dag::{FloatCondition, Opcode, Signedness, Value};

use super::emit::VectorPatterns;
use super::step::Step;
use super::unit::BF16;
use crate::isa::vector::table::op::*;

impl VectorPatterns<'_> {
    pub(super) fn float_step(&self, node: Value) -> Option<Step> {
        use Opcode::*;
        let step = |opcode, sources: &[Value]| self.unit.step(opcode, self.ty(node), sources);
        let operands = self.operand_list(node);
        let first = operands[0];
        Some(match self.opcode(node) {
            FAdd | FSub | FMul if let Some(step) = self.float_widening(node) => step,
            FAdd => step(VFADD, &self.splat_last(node)),
            FMul => step(VFMUL, &self.splat_last(node)),
            FSub if self.is_splat(first) => step(VFRSUB, &[operands[1], first]),
            FSub => step(VFSUB, &operands),
            FDiv if self.is_splat(first) => step(VFRDIV, &[operands[1], first]),
            FDiv => step(VFDIV, &operands),
            Fma => self.float_multiply_add(node),
            FMath(Sqrt) => step(VFSQRT_V, &operands),
            FMath(MinNum | MinimumNum) => step(VFMIN, &self.splat_last(node)),
            FMath(MaxNum | MaximumNum) => step(VFMAX, &self.splat_last(node)),
            FNeg => step(VFSGNJN, &[first, first]),
            FAbs => step(VFSGNJX, &[first, first]),
            FCopySign => step(VFSGNJ, &operands),
            FSetCC(condition) => self.float_compare(condition, first, operands[1]),
            _ => return self.conversion(node),
        })
    }

    /// "Greater" exists only of a scalar.
    fn float_compare(&self, condition: FloatCondition, left: Value, right: Value) -> Step {
        use FloatCondition::*;
        let opcode = match condition {
            _ if self.is_splat(left)
                && !self.is_splat(right)
                && !matches!(condition, OGt | OGe) =>
            {
                return self.float_compare(condition.swapped(), right, left);
            }
            OGt | OGe if !self.is_splat(right) => {
                let opcode = if condition == OGt { VMFLT } else { VMFLE };
                return self.unit.step(opcode, self.ty(left), &[right, left]);
            }
            OGt => VMFGT,
            OGe => VMFGE,
            OLt => VMFLT,
            OLe => VMFLE,
            OEq => VMFEQ,
            _ => VMFNE,
        };
        self.unit.step(opcode, self.ty(left), &[left, right])
    }

    /// It runs in the mode of the narrower type.
    fn conversion(&self, node: Value) -> Option<Step> {
        let source = self.operand(node, 0);
        let [to, from] = [self.ty(node), self.ty(source)];
        let by_width = |sign: Signedness, signed: [_; 3], unsigned: [_; 3]| {
            sign.pick(signed, unsigned)[(to.bits().cmp(&from.bits()) as isize + 1) as usize]
        };
        let opcode = match self.opcode(node) {
            Opcode::FpExtend if from.scalar() == BF16 => VFWCVTBF16_F_F_V,
            Opcode::FpExtend => VFWCVT_F_F_V,
            Opcode::FpRound if to.scalar() == BF16 => VFNCVTBF16_F_F_W,
            Opcode::FpRound => VFNCVT_F_F_W,
            Opcode::FpToInt(sign) => by_width(
                sign,
                [VFNCVT_RTZ_X_F_W, VFCVT_RTZ_X_F_V, VFWCVT_RTZ_X_F_V],
                [VFNCVT_RTZ_XU_F_W, VFCVT_RTZ_XU_F_V, VFWCVT_RTZ_XU_F_V],
            ),
            Opcode::IntToFp(sign) => by_width(
                sign,
                [VFNCVT_F_X_W, VFCVT_F_X_V, VFWCVT_F_X_V],
                [VFNCVT_F_XU_W, VFCVT_F_XU_V, VFWCVT_F_XU_V],
            ),
            _ => return None,
        };
        Some(self.unit.step(opcode, if to.bits() < from.bits() { to } else { from }, &[source]))
    }

    /// The vector that `value` extends, if a widening instruction can take it.
    fn narrow_float(&self, value: Value) -> Option<Value> {
        self.under(Opcode::FpExtend, value).filter(|&narrow| self.unit.computes(self.ty(narrow)))
    }

    fn float_widening(&self, node: Value) -> Option<Step> {
        let [left, right] = self.operands(node);
        let (opcode, sources) =
            match (self.opcode(node), self.narrow_float(left), self.narrow_float(right)) {
                (Opcode::FAdd, Some(left), Some(right)) => (VFWADD, [left, right]),
                (Opcode::FSub, Some(left), Some(right)) => (VFWSUB, [left, right]),
                (Opcode::FMul, Some(left), Some(right)) => (VFWMUL, [left, right]),
                _ if self.is_splat(left) || self.is_splat(right) => return None,
                (Opcode::FAdd, None, Some(right)) => (VFWADD_W, [left, right]),
                (Opcode::FAdd, Some(left), None) => (VFWADD_W, [right, left]),
                (Opcode::FSub, None, Some(right)) => (VFWSUB_W, [left, right]),
                _ => return None,
            };
        Some(self.unit.step(opcode, self.ty(sources[1]), &sources))
    }

    fn float_multiply_add(&self, node: Value) -> Step {
        let unsigned = |value| match self.under(Opcode::FNeg, value) {
            Some(inner) => (inner, true),
            None => (value, false),
        };
        let [(left, first), (right, second), (addend, subtracts)] =
            self.operands(node).map(unsigned);
        let (opcodes, widening) = match (first != second, subtracts) {
            (false, false) => ([VFMACC, VFMADD], VFWMACC),
            (false, true) => ([VFMSAC, VFMSUB], VFWMSAC),
            (true, false) => ([VFNMSAC, VFNMSUB], VFWNMSAC),
            (true, true) => ([VFNMACC, VFNMADD], VFWNMACC),
        };
        if let (Some(left), Some(right)) = (self.narrow_float(left), self.narrow_float(right)) {
            return self.unit.step(widening, self.ty(left), &[left, right]).onto(addend);
        }
        self.fused(opcodes, if self.is_splat(left) { [right, left] } else { [left, right] }, addend)
    }
}
