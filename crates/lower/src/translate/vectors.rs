//! The instructions and intrinsics that build, rearrange and reduce vectors of a known length.

use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{Condition, Opcode, Reduction, Value, ValueType, Values, one};
use seldag_ir::{self as ir, CallSite, Intrinsic, Kind};

use crate::translate::floats::math_function;
use crate::translate::translator::Translator;

impl Translator<'_> {
    /// A vector constant, `extractelement`, `insertelement` or `shufflevector`.
    pub(super) fn vector_operation(&self, value: ir::Value, ty: ValueType) -> Value {
        let b = self.b;
        let body = self.body;
        let operand = |position| self.value(body.operand(value, position));
        let index = |position| b.zero_extend(operand(position), b.pointer_type());
        match body.kind(value) {
            Kind::ExtractElement => b.lane(operand(0), index(1)),
            Kind::InsertElement if let Some(lanes) = self.inserted_lanes(value) => {
                b.build_vector(ty, |lane| self.value(lanes[lane as usize]))
            }
            Kind::InsertElement => b.with_lane(operand(0), operand(1), index(2)),
            Kind::ShuffleVector => {
                b.shuffle(operand(0), operand(1), body.shuffle_mask(value).collect())
            }
            _ => b.build_vector(ty, |lane| operand(lane as usize)),
        }
    }

    /// The scalar for each lane, if `insertion` fills the last lane and those before it have filled
    /// the others in turn.
    fn inserted_lanes(&self, mut insertion: ir::Value) -> Option<Vec<ir::Value>> {
        let body = self.body;
        if self.is_scalable(body.ty(insertion)) {
            return None;
        }
        let mut lanes = Vec::new();
        for lane in (0..body.ty(insertion).lanes()).rev() {
            let is_next = body.kind(insertion) == Kind::InsertElement
                && body.as_u64(body.operand(insertion, 2)) == Some(lane.into());
            if !is_next {
                return None;
            }
            lanes.push(body.operand(insertion, 1));
            insertion = body.operand(insertion, 0);
        }
        lanes.reverse();
        Some(lanes)
    }

    /// Translates an intrinsic that is about vectors, and tells whether it was one.
    pub(super) fn vector_intrinsic(
        &mut self,
        call: ir::Value,
        intrinsic: Intrinsic,
        site: &CallSite,
    ) -> bool {
        if self.has_scalable_operands(call) {
            return false;
        }
        let fields = if let Some(fields) = self.deinterleave(call, intrinsic) {
            fields
        } else if let Some(value) = self.rearrangement(call, intrinsic) {
            one(value)
        } else if let Some(value) = self.vector_query(call, intrinsic) {
            one(value)
        } else if let Some(fields) = self.masked_intrinsic(call, intrinsic, site) {
            fields
        } else {
            return false;
        };
        self.define_fields(call, fields);
        true
    }

    fn deinterleave(&self, call: ir::Value, intrinsic: Intrinsic) -> Option<Values> {
        let factor = match intrinsic {
            Intrinsic::Deinterleave2 => 2,
            Intrinsic::Deinterleave3 => 3,
            Intrinsic::Deinterleave4 => 4,
            Intrinsic::Deinterleave5 => 5,
            Intrinsic::Deinterleave6 => 6,
            Intrinsic::Deinterleave7 => 7,
            Intrinsic::Deinterleave8 => 8,
            _ => return None,
        };
        let [vector] = self.operands(call);
        let lanes = self.b.ty(vector).lanes();
        let mut fields = Values::new();
        for first in 0..factor {
            fields.push(self.permute(vector, (first..lanes).step_by(factor as usize)));
        }
        Some(fields)
    }

    fn permute(&self, vector: Value, lanes: impl Iterator<Item = u32>) -> Value {
        self.b.shuffle(vector, self.b.undef(self.b.ty(vector)), lanes.map(Some).collect())
    }

    fn rearrangement(&self, call: ir::Value, intrinsic: Intrinsic) -> Option<Value> {
        use Intrinsic::*;
        let b = self.b;
        let operand = |position| self.value(self.body.operand(call, position));
        let number = |position| {
            self.body.as_i64(self.body.operand(call, position)).expect("an immediate argument")
        };
        let ty = || self.value_type(self.body.ty(call));
        let splice = |start: u32| {
            b.shuffle(operand(0), operand(1), (start..start + ty().lanes()).map(Some).collect())
        };
        // A fixed part may lie beyond the end of a scalable whole, which gives poison.
        let start_of = |part: ValueType, whole: ValueType, position| {
            u32::try_from(number(position))
                .ok()
                .filter(|start| start.saturating_add(part.lanes()) <= whole.lanes())
        };
        Some(match intrinsic {
            VectorReverse => self.permute(operand(0), (0..ty().lanes()).rev()),
            VectorSplice => splice(number(2).rem_euclid(ty().lanes().into()) as u32),
            VectorSpliceLeft => splice(number(2) as u32),
            VectorSpliceRight => splice(ty().lanes() - number(2) as u32),
            VectorExtract => match start_of(ty(), b.ty(operand(0)), 1) {
                Some(start) => b.subvector(operand(0), start, ty().lanes()),
                None => b.undef(ty()),
            },
            VectorInsert => match start_of(b.ty(operand(1)), ty(), 2) {
                Some(start) => self.insert_subvector(operand(0), operand(1), start),
                None => b.undef(ty()),
            },
            Interleave2 | Interleave3 | Interleave4 | Interleave5 | Interleave6 | Interleave7
            | Interleave8 => {
                let parts: Values =
                    self.body.operands(call).iter().map(|&part| self.value(part)).collect();
                let factor = parts.len() as u32;
                let length = b.ty(parts[0]).lanes();
                self.permute(
                    b.concat_all(&parts),
                    (0..factor * length).map(|at| at % factor * length + at / factor),
                )
            }
            StepVector => b.step_vector(ty()),
            _ => return None,
        })
    }

    fn insert_subvector(&self, whole: Value, part: Value, start: u32) -> Value {
        let b = self.b;
        let end = start + b.ty(part).lanes();
        let length = b.ty(whole).lanes();
        let mut parts = Values::new();
        if start > 0 {
            parts.push(b.subvector(whole, 0, start));
        }
        parts.push(part);
        if end < length {
            parts.push(b.subvector(whole, end, length - end));
        }
        b.concat_all(&parts)
    }

    /// Reductions, and the intrinsics that count or pick lanes.
    fn vector_query(&self, call: ir::Value, intrinsic: Intrinsic) -> Option<Value> {
        use Intrinsic::*;
        let b = self.b;
        let operand = |position| self.value(self.body.operand(call, position));
        let ty = || self.value_type(self.body.ty(call));
        let number_of_lanes =
            || b.zero_extend(operand(1), ValueType::integer(b.bits(operand(0)).max(32)));
        // At least as wide as any count of lanes.
        let count = |position| {
            b.zero_extend(operand(position), ValueType::integer(b.bits(operand(position)).max(32)))
        };
        Some(match intrinsic {
            VScale => b.constant(ty(), 1),
            GetVectorLength => {
                b.truncate(b.binary(Opcode::Min(Unsigned), count(0), number_of_lanes()), ty())
            }
            ActiveLaneMask => {
                self.first_lanes(b.binary(Opcode::SubSat(Unsigned), count(1), count(0)), ty())
            }
            CttzElements => self.count_trailing_zero_lanes(
                operand(0),
                b.constant(ty(), b.ty(operand(0)).lanes().into()),
            ),
            ExtractLastActive => {
                let lanes = b.lanes(operand(0)).into_iter().zip(b.lanes(operand(1)));
                let mut last = operand(2);
                for (lane, is_active) in lanes {
                    last = b.select(is_active, lane, last);
                }
                last
            }
            WriteAfterReadMask | ReadAfterWriteMask => self.dependence_mask(call, intrinsic, ty()),
            VectorMatch => {
                let mut found = b.constant(ty(), 0);
                for needle in b.lanes(operand(1)) {
                    found = b.or(
                        found,
                        b.compare(Condition::Eq, operand(0), b.splat(b.ty(operand(0)), needle)),
                    );
                }
                b.and(found, operand(2))
            }
            PartialReduceAdd | PartialReduceFAdd => {
                let add = if intrinsic == PartialReduceAdd { Opcode::Add } else { Opcode::FAdd };
                let mut sum = operand(0);
                for start in (0..b.ty(operand(1)).lanes()).step_by(ty().lanes() as usize) {
                    sum = b.binary(add, sum, b.subvector(operand(1), start, ty().lanes()));
                }
                sum
            }
            ReduceFAdd | ReduceFMul => {
                self.reduce(intrinsic, Some(operand(0)), operand(1), None)?
            }
            _ if intrinsic.name().starts_with("vector.reduce.") => {
                self.reduce(intrinsic, None, operand(0), None)?
            }
            _ => return None,
        })
    }

    /// The lanes that a vector loop may run at once, if it uses two pointers: those that start
    /// before the distance between them, or all if there is no hazard.
    fn dependence_mask(&self, call: ir::Value, intrinsic: Intrinsic, ty: ValueType) -> Value {
        let b = self.b;
        let [first, second] = self.operands(call);
        let mut distance = b.sub(second, first);
        if intrinsic == Intrinsic::ReadAfterWriteMask {
            distance = b.unary(Opcode::Abs, distance);
        }
        let element_size = b.constant(b.pointer_type(), self.immediate(call, 2).into());
        let count = b.add(b.binary(Opcode::Div(Unsigned), b.sub(distance, 1), element_size), 1);
        let count = b.zero_extend(count, ValueType::integer(b.bits(count).max(32)));
        let all = b.constant(b.ty(count), ty.lanes().into());
        self.first_lanes(b.select(b.compare(Condition::SGt, distance, 0), count, all), ty)
    }

    /// The mask of type `ty` in which the first `count` lanes are set. `count` has at least 32
    /// bits.
    pub(super) fn first_lanes(&self, count: Value, ty: ValueType) -> Value {
        let b = self.b;
        if ty.is_scalable() {
            return self.first_scalable_lanes(count, ty);
        }
        if b.constant_of(count).is_some_and(|count| count >= ty.lanes().into()) {
            return b.constant(ty, 1);
        }
        let indices = ty.with_bits((ty.lanes().ilog2() + 1).next_power_of_two().max(8));
        let count =
            b.truncate(b.binary(Opcode::Min(Unsigned), count, ty.lanes()), indices.scalar());
        b.compare(Condition::ULt, b.step_vector(indices), b.splat(indices, count))
    }

    /// The index of the first lane that is not zero, or else `if_none`.
    pub(super) fn count_trailing_zero_lanes(&self, vector: Value, if_none: Value) -> Value {
        let b = self.b;
        let mut first = if_none;
        for index in (0..b.ty(vector).lanes()).rev() {
            let is_set = b.compare(Condition::Ne, b.lane(vector, index), 0);
            first = b.select(is_set, b.constant(b.ty(if_none), index.into()), first);
        }
        first
    }

    /// Combines `start` with the lanes that `mask` allows. Floats go in order, which suits an
    /// unordered reduction too.
    pub(super) fn reduce(
        &self,
        intrinsic: Intrinsic,
        start: Option<Value>,
        vector: Value,
        mask: Option<Value>,
    ) -> Option<Value> {
        let b = self.b;
        let ty = b.ty(vector);
        b.require_fixed(ty);
        if let Some(reduction) = integer_reduction(intrinsic) {
            let active = mask.map_or(vector, |mask| {
                b.select(mask, vector, &reduction.neutral(ty.scalar_bits()))
            });
            let regrouped = self.regrouped(reduction, active);
            let reduced = b.node(Opcode::Reduce(reduction), ty.scalar(), &[regrouped]);
            return Some(
                start.map_or(reduced, |start| b.binary(reduction.opcode(), start, reduced)),
            );
        }
        let opcode = float_reduction(intrinsic)?;
        let first_lane = if start.is_some() { 0 } else { 1 };
        let mut so_far = start.unwrap_or_else(|| b.lane(vector, 0));
        for index in first_lane..ty.lanes() {
            let next = b.binary(opcode, so_far, b.lane(vector, index));
            so_far = match mask {
                Some(mask) => b.select(b.lane(mask, index), next, so_far),
                None => next,
            };
        }
        Some(so_far)
    }
}

pub(super) fn integer_reduction(intrinsic: Intrinsic) -> Option<Reduction> {
    Some(match intrinsic {
        Intrinsic::ReduceAdd => Reduction::Add,
        Intrinsic::ReduceMul => Reduction::Mul,
        Intrinsic::ReduceAnd => Reduction::And,
        Intrinsic::ReduceOr => Reduction::Or,
        Intrinsic::ReduceXor => Reduction::Xor,
        Intrinsic::ReduceSMin => Reduction::Min(Signed),
        Intrinsic::ReduceUMin => Reduction::Min(Unsigned),
        Intrinsic::ReduceSMax => Reduction::Max(Signed),
        Intrinsic::ReduceUMax => Reduction::Max(Unsigned),
        _ => return None,
    })
}

pub(super) fn float_reduction(intrinsic: Intrinsic) -> Option<Opcode> {
    let like = |scalar| math_function(scalar).map(Opcode::FMath);
    match intrinsic {
        Intrinsic::ReduceFAdd => Some(Opcode::FAdd),
        Intrinsic::ReduceFMul => Some(Opcode::FMul),
        Intrinsic::ReduceFMin => like(Intrinsic::MinNum),
        Intrinsic::ReduceFMax => like(Intrinsic::MaxNum),
        Intrinsic::ReduceFMinimum => like(Intrinsic::Minimum),
        Intrinsic::ReduceFMaximum => like(Intrinsic::Maximum),
        _ => None,
    }
}
