//! Reductions, and the intrinsics that count or pick lanes.

use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{Active, Condition, Fold, I1, Opcode, Reduction, Value, ValueType};
use seldag_ir::{self as ir, Flags, Intrinsic};

use crate::translate::translator::Translator;
use crate::translate::vectors::integer_reduction;

/// `vscale` has no more bits than this.
const VSCALE_BITS: u32 = 11;

impl Translator<'_> {
    pub(super) fn scalable_query(&self, call: ir::Value, intrinsic: Intrinsic) -> Option<Value> {
        use Intrinsic::*;
        let b = self.b;
        let operand = |position| self.value(self.body.operand(call, position));
        let ty = || self.value_type(self.body.ty(call));
        let all = |position| b.all_active(b.ty(operand(position)));
        // The length of a count that may be wider than an address.
        let capped = |count: Value| {
            if b.bits(count) <= b.pointer_type().bits() {
                return self.length(count);
            }
            self.length(b.binary(Opcode::Min(Unsigned), count, i32::MAX))
        };
        Some(match intrinsic {
            VScale => b.zero_extend(b.scaled(1), ty()),
            GetVectorLength if self.immediate(call, 2) != 0 => {
                let lanes = self.immediate(call, 1);
                let length = b.unary(Opcode::ActiveLength(lanes), capped(operand(0)));
                let bits = VSCALE_BITS + lanes.checked_ilog2().unwrap_or(0) + 1;
                b.zero_extend(b.unary(Opcode::AssertZext(bits), length), ty())
            }
            ReduceFAdd => self.fold(call, intrinsic, Some(operand(0)), operand(1), all(1))?,
            _ if intrinsic.name().starts_with("vector.reduce.") && intrinsic != ReduceFMul => {
                self.fold(call, intrinsic, None, operand(0), all(0))?
            }
            VpMerge if self.has_lanes(ty()) => {
                let active = Active { mask: operand(0), length: self.length(operand(3)) };
                b.merge(operand(1), operand(2), active)
            }
            _ if !self.has_scalable_operands(call) => return None,
            StepVector => b.step_vector(ty()),
            ActiveLaneMask => {
                let count = b.binary(Opcode::SubSat(Unsigned), operand(1), operand(0));
                self.first_scalable_lanes(capped(count), ty())
            }
            CttzElements => b.zero_extend(self.first_set(operand(0), all(0)), ty()),
            VpCttzElements => {
                b.zero_extend(self.first_set(operand(0), self.trailing_active(call)), ty())
            }
            ExtractLastActive => self.last_active(self.operands(call)),
            PartialReduceAdd | PartialReduceFAdd => {
                let add = if intrinsic == PartialReduceAdd { Opcode::Add } else { Opcode::FAdd };
                let mut sum = operand(0);
                for start in (0..b.ty(operand(1)).lanes()).step_by(ty().lanes() as usize) {
                    sum = b.binary(add, sum, b.subvector(operand(1), start, ty().lanes()));
                }
                sum
            }
            _ => return None,
        })
    }

    /// The value of `call`, if it is a `vp.reduce` that the unit has.
    pub(super) fn predicated_fold(&self, call: ir::Value, reduction: Intrinsic) -> Option<Value> {
        if !reduction.name().starts_with("vector.reduce.") {
            return None;
        }
        let [start, vector] = self.operands(call);
        self.fold(call, reduction, Some(start), vector, self.trailing_active(call))
    }

    fn fold(
        &self,
        call: ir::Value,
        intrinsic: Intrinsic,
        start: Option<Value>,
        vector: Value,
        active: Active,
    ) -> Option<Value> {
        let b = self.b;
        let ty = b.ty(vector);
        let lane = ty.scalar();
        if !self.has_lanes(ty) || (ty.is_float() && !b.is_legal(Opcode::FAdd, ty.vector(1))) {
            return None;
        }
        let may_reorder = self.body.flags(call).contains(Flags::REASSOCIATE);
        let fold = match (intrinsic, integer_reduction(intrinsic)) {
            (_, Some(reduction)) if lane == I1 => {
                let folded = self.fold_mask(reduction, vector, active);
                return Some(start.map_or(folded, |it| b.binary(reduction.opcode(), it, folded)));
            }
            (_, Some(Reduction::Mul)) => return None,
            (_, Some(reduction)) => Fold::Integers(reduction),
            (Intrinsic::ReduceFAdd, _) if may_reorder => Fold::Sum,
            (Intrinsic::ReduceFAdd, _) => Fold::OrderedSum,
            (Intrinsic::ReduceFMin, _) => Fold::Least,
            (Intrinsic::ReduceFMax, _) => Fold::Greatest,
            _ => return None,
        };
        let start = start.unwrap_or_else(|| match fold {
            Fold::Integers(Reduction::Add | Reduction::Xor) => b.constant(lane, 0),
            // It does no harm to meet one lane twice.
            _ => b.lane(vector, 0),
        });
        Some(b.node(Opcode::FoldLanes(fold), lane, &[start, vector, active.mask, active.length]))
    }

    /// Every reduction of bits follows from how many are set, or how many are clear.
    fn fold_mask(&self, reduction: Reduction, bits: Value, active: Active) -> Value {
        let b = self.b;
        let count = |bits| {
            let operands = [b.and(bits, active.mask), active.length];
            b.node(Opcode::CountActive, b.pointer_type(), &operands)
        };
        match reduction {
            Reduction::Add | Reduction::Xor => b.truncate(count(bits), I1),
            Reduction::Or | Reduction::Max(Unsigned) | Reduction::Min(Signed) => {
                b.compare(Condition::Ne, count(bits), 0)
            }
            _ => b.compare(Condition::Eq, count(b.not(bits)), 0),
        }
    }

    /// The position of the first active lane that is not zero, or else the length.
    fn first_set(&self, vector: Value, active: Active) -> Value {
        let b = self.b;
        let is_set = if b.bits(vector) == 1 { vector } else { b.compare(Condition::Ne, vector, 0) };
        let operands = [b.and(is_set, active.mask), active.length];
        let first = b.node(Opcode::FirstActive, b.pointer_type(), &operands);
        b.binary(Opcode::Min(Unsigned), first, b.explicit_length(active.length, b.ty(vector)))
    }

    fn last_active(&self, [vector, mask, otherwise]: [Value; 3]) -> Value {
        let b = self.b;
        let all = b.all_active(b.ty(vector));
        let ty = b.index_type(b.ty(vector), b.ty(vector).lanes());
        let greatest = Opcode::FoldLanes(Fold::Integers(Reduction::Max(Unsigned)));
        let operands = [b.constant(ty.scalar(), 0), b.step_vector(ty), mask, all.length];
        let last = b.zero_extend(b.node(greatest, ty.scalar(), &operands), b.pointer_type());
        b.select(self.fold_mask(Reduction::Or, mask, all), b.lane(vector, last), otherwise)
    }

    /// The scalable mask of type `ty` in which the first `count` lanes are set.
    pub(in crate::translate) fn first_scalable_lanes(&self, count: Value, ty: ValueType) -> Value {
        let b = self.b;
        let indices = b.index_type(ty, ty.lanes() + 1);
        let count = b.binary(Opcode::Min(Unsigned), self.length(count), b.lane_count(ty));
        let bound = b.splat(indices, b.zero_extend(count, indices.scalar()));
        b.compare(Condition::ULt, b.step_vector(indices), bound)
    }
}
