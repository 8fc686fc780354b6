//! The intrinsics that move the lanes of scalable vectors about, as splices and permutations.

use seldag_dag::{Active, Condition, Opcode, Signedness::Unsigned, Value, ValueType, Values, one};
use seldag_ir::{self as ir, Intrinsic};

use super::interleaving;
use crate::translate::translator::Translator;

impl Translator<'_> {
    pub(super) fn scalable_rearrangement(
        &mut self,
        call: ir::Value,
        intrinsic: Intrinsic,
    ) -> Option<Values> {
        if !self.has_scalable_operands(call) {
            return None;
        }
        let ty = self.field_types(self.body.ty(call)).first()?.ty;
        match interleaving(intrinsic) {
            Some((_, true)) => {
                let parts = self.arguments_of(call);
                let whole = self.interleave(&parts, ty);
                self.interleaved.insert(whole, parts);
                Some(one(whole))
            }
            Some((factor, false)) => self.deinterleaved_load(call, ty).or_else(|| {
                let b = self.b;
                let [whole] = self.operands(call);
                let starts = b.mul(b.step_vector(b.index_type(ty, factor * ty.lanes())), factor);
                Some((0..factor).map(|field| b.permute(whole, b.add(starts, field))).collect())
            }),
            None => self.moved_lanes(call, intrinsic, ty).map(one),
        }
    }

    fn interleave(&self, parts: &[Value], ty: ValueType) -> Value {
        let b = self.b;
        let factor = parts.len() as u32;
        let steps = b.step_vector(b.index_type(ty, ty.lanes()));
        let positions = b.binary(Opcode::Div(Unsigned), steps, factor);
        let fields = b.sub(steps, b.mul(positions, factor));
        let mut whole = b.permute(parts[0], positions);
        for (&part, field) in parts.iter().zip(0u32..).skip(1) {
            let is_own = b.compare(Condition::Eq, fields, field);
            whole = b.select(is_own, b.permute(part, positions), whole);
        }
        whole
    }

    fn moved_lanes(&self, call: ir::Value, intrinsic: Intrinsic, ty: ValueType) -> Option<Value> {
        use Intrinsic::*;
        let b = self.b;
        let operand = |position| self.value(self.body.operand(call, position));
        let number = |position| {
            self.body.as_i64(self.body.operand(call, position)).expect("an immediate argument")
        };
        let word = |number| b.constant(b.pointer_type(), number);
        let from_start = |skipped, length| {
            b.splice(operand(0), operand(1), word(skipped), b.sub(length, skipped))
        };
        let from_end =
            |kept, length| b.splice(operand(0), operand(1), b.sub(length, kept), word(kept));
        let by_sign = |offset: i64, length| {
            if offset < 0 { from_end(-offset, length) } else { from_start(offset, length) }
        };
        Some(match intrinsic {
            VectorReverse => self.reverse(operand(0), b.lane_count(ty)),
            VpReverse => self.reverse(operand(0), self.length(operand(2))),
            VectorSplice => by_sign(number(2), b.lane_count(ty)),
            VectorSpliceLeft => from_start(number(2), b.lane_count(ty)),
            VectorSpliceRight => from_end(number(2), b.lane_count(ty)),
            VpSplice => by_sign(number(2), self.length(operand(4))),
            VectorExtract if ty.is_scalable() => {
                b.subvector(operand(0), number(1) as u32, ty.lanes())
            }
            VectorExtract if number(1) == 0 => b.recast(operand(0), ty),
            VectorExtract => {
                let junk = b.undef(b.ty(operand(0)));
                b.recast(b.splice(operand(0), junk, word(number(1)), b.lane_count(ty)), ty)
            }
            VectorInsert => self.with_subvector(operand(0), operand(1), number(2) as u64),
            _ => return None,
        })
    }

    /// The first `length` lanes of `vector`, from the last to the first.
    fn reverse(&self, vector: Value, length: Value) -> Value {
        let b = self.b;
        let ty = b.index_type(b.ty(vector), b.ty(vector).lanes());
        let last = b.splat(ty, b.zero_extend(b.sub(length, 1), ty.scalar()));
        b.permute(vector, b.sub(last, b.step_vector(ty)))
    }

    fn with_subvector(&self, whole: Value, part: Value, index: u64) -> Value {
        let b = self.b;
        let ty = b.ty(whole);
        let zero = b.constant(b.pointer_type(), 0);
        let start = if b.ty(part).is_scalable() { b.scaled(index) } else { b.add(zero, index) };
        let mut placed = b.recast(part, ty);
        if index > 0 {
            placed = b.splice(whole, placed, zero, start);
        }
        if b.opcode(whole) == Opcode::Undef {
            return placed;
        }
        // A fixed part may lie beyond the end, which gives poison.
        let end = b.add(start, b.lane_count(b.ty(part)));
        b.merge(placed, whole, Active { length: end, ..b.all_active(ty) })
    }
}
