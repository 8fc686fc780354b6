//! Making vectors and taking them apart, with the folds that see through such nodes.
//!
//! These folds are how the type legalizer reads the parts of a form. Each costs at most the length
//! of its result.

use crate::graph::bits::{low_mask, sign_extend};
use crate::graph::builder::{IntoValue, NodeBuilder};
use crate::graph::dag::{Extra, Value, Values};
use crate::graph::facts::ByteOrder;
use crate::graph::fields::{Extension, ExtraId};
use crate::graph::opcode::{Opcode, family};
use crate::graph::value_type::ValueType;

/// How many joins and cuts a lane is followed through. Forms nest less deeply than this.
const TRACE_DEPTH: usize = 32;

/// A vector up to this long is cheap to list again whenever a lane changes.
pub const SHORT_VECTOR: u32 = 16;

impl NodeBuilder<'_> {
    /// `scalar` in every lane of `ty`, which may be a scalar type.
    pub fn splat(&self, ty: ValueType, scalar: Value) -> Value {
        if ty.is_vector() { self.node(Opcode::Splat, ty, &[scalar]) } else { scalar }
    }

    /// The vector that has `lane(index)` in each lane.
    pub fn build_vector(&self, ty: ValueType, lane: impl FnMut(u32) -> Value) -> Value {
        self.require_fixed(ty);
        self.node(Opcode::BuildVector, ty, &(0..ty.lanes()).map(lane).collect::<Values>())
    }

    /// The vector that counts up from zero.
    pub fn step_vector(&self, ty: ValueType) -> Value {
        if ty.is_scalable() {
            return self.unfolded(Opcode::StepVector, &[ty], &[]);
        }
        self.build_vector(ty, |index| self.constant(ty.scalar(), index.into()))
    }

    /// One lane of a vector.
    pub fn lane(&self, vector: Value, index: impl IntoValue) -> Value {
        let index = index.into_value(self, self.pointer_type());
        self.node(Opcode::ExtractElement, self.ty(vector).scalar(), &[vector, index])
    }

    /// Every lane of a vector.
    pub fn lanes(&self, vector: Value) -> Values {
        self.require_fixed(self.ty(vector));
        (0..self.ty(vector).lanes()).map(|index| self.lane(vector, index)).collect()
    }

    /// The vector with one lane replaced.
    pub fn with_lane(&self, vector: Value, scalar: Value, index: impl IntoValue) -> Value {
        let index = index.into_value(self, self.pointer_type());
        self.node(Opcode::InsertElement, self.ty(vector), &[vector, scalar, index])
    }

    /// `lanes` lanes of a vector, from `start` on.
    pub fn subvector(&self, vector: Value, start: u32, lanes: u32) -> Value {
        self.node(Opcode::ExtractSubvector(start), self.ty(vector).vector(lanes), &[vector])
    }

    /// Two vectors, end to end.
    pub fn concat(&self, first: Value, second: Value) -> Value {
        let ty = self.ty(first).vector(self.ty(first).lanes() + self.ty(second).lanes());
        self.node(Opcode::ConcatVectors, ty, &[first, second])
    }

    /// One or more vectors, end to end.
    pub fn concat_all(&self, vectors: &[Value]) -> Value {
        if let [only] = *vectors {
            return only;
        }
        let (first, second) = vectors.split_at(vectors.len().next_power_of_two() / 2);
        self.concat(self.concat_all(first), self.concat_all(second))
    }

    /// `vector`, followed by junk up to `lanes` lanes.
    pub fn padded(&self, vector: Value, lanes: u32) -> Value {
        match lanes - self.ty(vector).lanes() {
            0 => vector,
            extra => self.concat(vector, self.undef(self.ty(vector).vector(extra))),
        }
    }

    /// The lanes that `mask` picks from two vectors laid end to end. `None` picks junk.
    pub fn shuffle(&self, first: Value, second: Value, mask: Vec<Option<u32>>) -> Value {
        let ty = self.ty(first).vector(mask.len() as u32);
        self.require_fixed(ty);
        let length = self.ty(first).lanes();
        let picks = || mask.iter().zip(0..).filter_map(|(&pick, position)| Some((pick?, position)));
        let Some((leader, leader_position)) = picks().next() else { return self.undef(ty) };
        let source = if leader < length { first } else { second };
        // Consecutive lanes of one operand are a subvector, and one repeated lane is a splat.
        let is_run = picks().all(|(pick, position)| pick + leader_position == leader + position);
        if is_run
            && let Some(start) = (leader % length).checked_sub(leader_position)
            && start + ty.lanes() <= length
        {
            return self.subvector(source, start, ty.lanes());
        }
        if picks().all(|(pick, _)| pick == leader) {
            return self.splat(ty, self.lane(source, leader % length));
        }
        self.node(Opcode::Shuffle(self.add_extra(Extra::Mask(mask))), ty, &[first, second])
    }

    /// Which lane each lane of a `Shuffle` picks, if any.
    pub fn shuffle_mask(&self, mask: ExtraId) -> Vec<Option<u32>> {
        let Extra::Mask(mask) = &*self.extra(mask) else { unreachable!("a shuffle names a mask") };
        mask.clone()
    }

    /// The scalar in every lane, if `value` is a `Splat`. It may be wider than a lane.
    pub fn splat_of(&self, value: Value) -> Option<Value> {
        let value = self.definition(value);
        match self.opcode(value) {
            Opcode::Splat => Some(self.operand(value, 0)),
            _ => None,
        }
    }

    /// Like [`Self::constant_of`], but also for a vector that has one number in every lane.
    pub fn uniform_constant_of(&self, value: Value) -> Option<i64> {
        if self.ty(value).is_vector() {
            self.splat_constant_of(value)
        } else {
            self.constant_of(value)
        }
    }

    fn splat_constant_of(&self, vector: Value) -> Option<i64> {
        let number = self.constant_of(self.splat_of(vector)?)?;
        Some(sign_extend(number as u64, self.bits(vector).min(64)))
    }

    /// The lane that an index names, if it is a constant.
    pub fn constant_index(&self, index: Value) -> Option<u32> {
        if let Opcode::Constant(index) = self.opcode(index) {
            Some(index.try_into().unwrap_or(u32::MAX))
        } else {
            None
        }
    }

    /// How many bits lie below `count` lanes from `start` on, when a vector of type `ty` is read as
    /// an integer.
    #[doc(hidden)]
    pub fn bits_below(&self, ty: ValueType, start: u32, count: u32) -> u32 {
        let lanes_below = match self.byte_order() {
            ByteOrder::Little => start,
            ByteOrder::Big => ty.lanes() - start - count,
        };
        lanes_below * ty.scalar_bits()
    }

    /// The bits of a constant vector of at most 64, read as an integer. Undefined lanes are zero.
    pub fn packed_constant(&self, vector: Value) -> Option<u64> {
        let ty = self.ty(vector);
        let opcode = self.opcode(vector);
        if ty.bits() > 64
            || ty.is_scalable()
            || !matches!(opcode, Opcode::Splat | Opcode::BuildVector)
        {
            return None;
        }
        let mut packed = 0;
        for index in 0..ty.lanes() {
            let position = if opcode == Opcode::Splat { 0 } else { index as usize };
            match self.opcode(self.operand(vector, position)) {
                Opcode::Constant(bits) => {
                    packed |= (bits & low_mask(ty.scalar_bits())) << self.bits_below(ty, index, 1);
                }
                Opcode::Undef => {}
                _ => return None,
            }
        }
        Some(packed)
    }

    /// The vector that `count` lanes from `start` on were cut or joined from, and where they start
    /// in it.
    pub(crate) fn trace(&self, mut vector: Value, mut start: u32, count: u32) -> (Value, u32) {
        for _ in 0..TRACE_DEPTH {
            match self.opcode(vector) {
                Opcode::ExtractSubvector(skipped) => {
                    vector = self.operand(vector, 0);
                    start += skipped;
                }
                Opcode::ConcatVectors => {
                    let [first, second] = self.operands(vector);
                    let border = self.ty(first).lanes();
                    if start >= border {
                        vector = second;
                        start -= border;
                    } else if start + count <= border {
                        vector = first;
                    } else {
                        break;
                    }
                }
                _ => break,
            }
        }
        (vector, start)
    }

    pub(crate) fn fold_vector(
        &self,
        opcode: family::Vector,
        ty: ValueType,
        operands: &[Value],
    ) -> Option<Value> {
        use family::Vector::*;
        match (opcode, operands) {
            (BuildVector | Splat | ConcatVectors, _)
                if operands.iter().all(|&operand| self.is_undefined(operand)) =>
            {
                Some(self.undef(ty))
            }
            // Where a lane lies in a scalable vector depends on `vscale`.
            (ExtractElement, &[vector, _]) if self.ty(vector).is_scalable() => {
                Some(self.resize(self.splat_of(vector)?, ty, Extension::Any))
            }
            (InsertElement, _) if ty.is_scalable() => None,
            (ExtractElement, &[vector, index]) => self.fold_extract(ty, vector, index),
            (InsertElement, &[vector, scalar, index]) => {
                self.fold_insert(vector, scalar, self.constant_index(index)?)
            }
            (ExtractSubvector(start), &[vector]) => self.fold_subvector(ty, vector, start),
            (ConcatVectors, &[first, second]) => self.fold_concat(ty, first, second),
            (VSelect, &[condition, if_true, if_false]) => match self.uniform_constant_of(condition)
            {
                Some(0) => Some(if_false),
                Some(_) => Some(if_true),
                None => (if_true == if_false).then_some(if_true),
            },
            _ => None,
        }
    }

    fn is_undefined(&self, value: Value) -> bool {
        self.opcode(value) == Opcode::Undef
    }

    fn fold_extract(&self, ty: ValueType, vector: Value, index: Value) -> Option<Value> {
        let found = |source, position| {
            Some(self.resize(self.operand(source, position), ty, Extension::Any))
        };
        let lanes = self.ty(vector).lanes();
        let lane = match self.constant_index(index) {
            Some(lane) => lane,
            // All lanes are equal, so any index will do.
            None if lanes == 1 || self.opcode(vector) == Opcode::Splat => 0,
            None => return None,
        };
        if lane >= lanes {
            return Some(self.undef(ty));
        }
        let (source, lane) = self.trace(vector, lane, 1);
        match self.opcode(source) {
            Opcode::Undef => Some(self.undef(ty)),
            Opcode::Splat => found(source, 0),
            Opcode::BuildVector => found(source, lane as usize),
            Opcode::InsertElement if self.constant_index(self.operand(source, 2)) == Some(lane) => {
                found(source, 1)
            }
            _ if source == vector => None,
            _ => {
                let index = self.constant(self.pointer_type(), lane.into());
                Some(self.unfolded(Opcode::ExtractElement, &[ty], &[source, index]))
            }
        }
    }

    fn fold_insert(&self, vector: Value, scalar: Value, lane: u32) -> Option<Value> {
        let ty = self.ty(vector);
        let lane_type = self.ty(scalar);
        if lane >= ty.lanes() {
            return Some(self.undef(ty));
        }
        let old = |index: u32| match self.opcode(vector) {
            Opcode::Undef => self.undef(lane_type),
            _ => self.resize(self.operand(vector, index as usize), lane_type, Extension::Any),
        };
        let is_listed = ty.lanes() <= SHORT_VECTOR
            && matches!(self.opcode(vector), Opcode::Undef | Opcode::BuildVector);
        if !is_listed {
            return None;
        }
        Some(self.build_vector(ty, |index| if index == lane { scalar } else { old(index) }))
    }

    fn fold_subvector(&self, ty: ValueType, vector: Value, start: u32) -> Option<Value> {
        if self.ty(vector) == ty {
            return Some(vector);
        }
        let (source, start) = self.trace(vector, start, ty.lanes());
        match self.opcode(source) {
            _ if self.ty(source) == ty => Some(source),
            Opcode::Undef => Some(self.undef(ty)),
            Opcode::Splat => Some(self.splat(ty, self.operand(source, 0))),
            Opcode::BuildVector => {
                Some(self.build_vector(ty, |index| self.operand(source, (start + index) as usize)))
            }
            _ if source == vector => None,
            _ => Some(self.unfolded(Opcode::ExtractSubvector(start), &[ty], &[source])),
        }
    }

    fn fold_concat(&self, ty: ValueType, first: Value, second: Value) -> Option<Value> {
        let whole = *self.dag().operands(first).first()?;
        let continues = || match self.opcode(second) {
            Opcode::ExtractSubvector(start) => {
                start == self.ty(first).lanes() && self.operand(second, 0) == whole
            }
            opcode => opcode == Opcode::Undef,
        };
        match self.opcode(first) {
            Opcode::ExtractSubvector(0) if self.ty(whole) == ty && continues() => Some(whole),
            Opcode::Splat if self.is_undefined(second) || self.splat_of(second) == Some(whole) => {
                Some(self.splat(ty, whole))
            }
            _ => None,
        }
    }
}
