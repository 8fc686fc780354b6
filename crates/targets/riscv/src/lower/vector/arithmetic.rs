//! The operations on integers that take several instructions, and reductions.

use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{
    Active, Condition, Extension, Fold, I1, I32, Opcode, Reduction, Value, ValueType,
};

use super::lowerer::VectorLowerer;
use crate::isa::subtarget::Features;
use crate::isa::vector::mode::Mode;
use crate::isa::vector::table::op::*;
use crate::select::vector::unit::one_register;

impl VectorLowerer<'_> {
    pub fn arithmetic(&self, node: Value) -> Option<Value> {
        use Opcode::*;
        let ty = self.ty(node);
        let operands = self.operand_list(node);
        let first = *operands.first()?;
        Some(match self.opcode(node) {
            Select => {
                let is_set = self.compare(Condition::Ne, first, 0);
                self.select(self.splat(ty.with_scalar(I1), is_set), operands[1], operands[2])
            }
            // Folding would join the steps again.
            Truncate => {
                let half = self.truncate(first, ty.with_bits(self.bits(first) / 2));
                if self.opcode(half) == Truncate
                    && self.bits(self.operand(half, 0)) == 2 * self.bits(half)
                {
                    return Some(self.narrowed(half, ty));
                }
                self.narrowed(first, ty)
            }
            Abs => self.binary(Max(Signed), first, self.neg(first)),
            FunnelLeft | FunnelRight
                if first == operands[1] && self.unit.subtarget.has(Features::ZVKB) =>
            {
                let is_left = self.opcode(node) == FunnelLeft;
                let bits = i64::from(ty.scalar_bits());
                match self.uniform_constant_of(operands[2]) {
                    Some(amount) => {
                        let right = if is_left { amount.wrapping_neg() } else { amount };
                        self.step(VROR, ty, &[first]).and_number(right & (bits - 1)).node(self, ty)
                    }
                    None => self.apply(if is_left { VROL } else { VROR }, &operands[1..]),
                }
            }
            FunnelLeft | FunnelRight => self.funnel(node),
            ActiveLength(lanes) => self.active_length(first, lanes),
            FoldLanes(fold) => self.fold_lanes(node, fold),
            _ => return None,
        })
    }

    /// A truncation, one half of the width at a time.
    fn narrowed(&self, mut vector: Value, ty: ValueType) -> Value {
        while self.ty(vector) != ty {
            let half = ty.with_bits(self.bits(vector) / 2);
            vector = self.step(VNSRL, half, &[vector]).and_number(0).node(self, half);
        }
        vector
    }

    fn funnel(&self, node: Value) -> Value {
        let [high, low, amount] = self.operands(node);
        let bits = i64::from(self.bits(node));
        let up = match (self.opcode(node), self.uniform_constant_of(amount)) {
            (_, Some(amount)) if amount & (bits - 1) == 0 => return self.expand(node)[0],
            (Opcode::FunnelLeft, Some(amount)) => amount & (bits - 1),
            (_, Some(amount)) => bits - (amount & (bits - 1)),
            (_, None) => return self.expand(node)[0],
        };
        self.or(self.shl(high, up), self.srl(low, bits - up))
    }

    fn active_length(&self, count: Value, lanes: u32) -> Value {
        let ty = I1.scalable(lanes);
        if lanes == 0 || !self.unit.holds(ty) {
            return self.binary(Opcode::Min(Unsigned), count, self.scaled(lanes.into()));
        }
        self.get_length(self.unit.mode(ty), count)
    }

    /// What `vsetvli` makes of `count`.
    pub fn get_length(&self, mode: Mode, count: Value) -> Value {
        let operands = [self.constant(I32, mode.pack()), count];
        self.unfolded(Opcode::Instruction(GET_LENGTH), &[self.pointer_type()], &operands)
    }

    fn fold_lanes(&self, node: Value, fold: Fold) -> Value {
        let [start, mut vector, mask, length] = self.operands(node);
        let sum_type = one_register(self.ty(vector));
        let mut opcode = match fold {
            Fold::Integers(Reduction::And) => VREDAND,
            Fold::Integers(Reduction::Or) => VREDOR,
            Fold::Integers(Reduction::Xor) => VREDXOR,
            Fold::Integers(Reduction::Min(sign)) => sign.pick(VREDMIN, VREDMINU),
            Fold::Integers(Reduction::Max(sign)) => sign.pick(VREDMAX, VREDMAXU),
            Fold::Integers(_) => VREDSUM,
            Fold::OrderedSum => VFREDOSUM,
            Fold::Sum => VFREDUSUM,
            Fold::Least => VFREDMIN,
            Fold::Greatest => VFREDMAX,
        };
        let widening = match (opcode, self.opcode(vector)) {
            (VREDSUM, Opcode::Extend(Extension::Sign)) => Some(VWREDSUM),
            (VREDSUM, Opcode::Extend(Extension::Zero)) => Some(VWREDSUMU),
            _ => None,
        };
        if let Some(widening) = widening
            && 2 * self.bits(self.operand(vector, 0)) == self.bits(vector)
        {
            opcode = widening;
            vector = self.operand(vector, 0);
        }

        let first = self
            .vector_starting_with(start, sum_type)
            .unwrap_or_else(|| self.first_lane(sum_type, start));
        let mut step =
            self.step(opcode, self.ty(vector), &[vector, first]).on(self, Active { mask, length });
        // With a length of zero nothing is written.
        if self.constant_of(length).is_none_or(|length| length == 0) {
            step = step.onto(first);
        }
        let lane = self.lane(step.node(self, sum_type), 0);
        self.resize(lane, self.ty(node), Extension::Any)
    }

    /// The vector that `scalar` is the first lane of, as a `ty`.
    fn vector_starting_with(&self, mut scalar: Value, ty: ValueType) -> Option<Value> {
        if self.opcode(scalar) == Opcode::Truncate {
            scalar = self.operand(scalar, 0);
        }
        if self.opcode(scalar) != Opcode::ExtractElement {
            return None;
        }
        let [vector, index] = self.operands(scalar);
        let fits = self.unit.holds(self.ty(vector)) && self.ty(vector).scalar() == ty.scalar();
        (fits && self.constant_of(index) == Some(0)).then(|| self.recast(vector, ty))
    }
}
