//! Random functions on scalable vectors. They hold only what the type legalizer does not refuse.

use seldag_base::MemRef;
use seldag_machine::Slot;

use super::{CONDITIONS, Generator, uniform_operations};
use crate::checks::inputs::Domain;
use crate::checks::interpret::at_run_time;
use crate::graph::dag::Value;
use crate::graph::fields::Signedness::{Signed, Unsigned};
use crate::graph::fields::{FloatCondition, Fold, Reduction};
use crate::graph::memory::Place;
use crate::graph::opcode::Opcode::*;
use crate::graph::scalable::{Active, LanePlaces, SCALABLE_ACCESS};
use crate::graph::value_type::{F32, F64, I1, I8, I16, I32, I64, ValueType};

/// The lanes that memory can hold.
const LANES: [ValueType; 6] = [I8, I16, I32, I64, F32, F64];

impl Generator<'_> {
    pub(super) fn scalable_function(&mut self) {
        let ty = self.pick(&LANES).scalable(self.pick(&[1, 2, 3, 4, 4, 6, 8]));
        let depth = self.random.u32(1..=3);
        let vector = self.vector(ty, depth);
        if self.one_in(4) {
            let scalar = self.summary(vector);
            self.output(scalar);
            return;
        }
        let (slot, places) = self.lanes_in_memory(ty);
        self.outputs.push((slot, at_run_time(ty, self.vscale)));
        let active = self.some_lanes(ty, 1);
        self.chain = self.m.b.store_lanes(self.chain, &[vector], places, active);
    }

    fn lanes_in_memory(&mut self, ty: ValueType) -> (Slot, LanePlaces) {
        let b = &self.m.b;
        let (slot, place) = self.slot(at_run_time(ty, self.vscale));
        let access = MemRef { size: SCALABLE_ACCESS, ..place.access };
        let mut places = b.contiguous(Place { access, ..place }, ty, 1);
        if self.one_in(4) {
            let offsets = ty.with_scalar(I64);
            let stride = b.splat(offsets, places.offsets);
            places.offsets = self.m.node(Mul, offsets, &[b.step_vector(offsets), stride]);
        }
        (slot, places)
    }

    /// An input below the number of lanes of a `ty` plus `spare`.
    fn position(&mut self, ty: ValueType, spare: u32) -> Value {
        let (slot, place) = self.slot(I64);
        self.inputs.push((slot, I64, Domain::Below(ty.lanes() * self.vscale + spare)));
        self.load(I64, place)
    }

    fn some_lanes(&mut self, ty: ValueType, depth: u32) -> Active {
        let mut active = self.m.b.all_active(ty);
        if self.one_in(2) {
            active.mask = self.mask(ty, depth);
        }
        if self.one_in(2) {
            active.length = self.position(ty, 1);
        }
        active
    }

    fn mask(&mut self, shape: ValueType, depth: u32) -> Value {
        let ty = shape.with_scalar(I1);
        if self.one_in(4) {
            let operands = [(); 2].map(|()| self.mask(shape, 1));
            return self.m.node(self.pick(&[And, Or, Xor]), ty, &operands);
        }
        let compared = shape.with_scalar(self.pick(&LANES));
        let operands = [(); 2].map(|()| self.vector(compared, depth - 1));
        let opcode = if compared.is_float() {
            FSetCC(FloatCondition::accepting(self.random.u8(..16)))
        } else {
            SetCC(self.pick(&CONDITIONS))
        };
        self.m.node(opcode, ty, &operands)
    }

    /// A scalar that depends on `vector`.
    fn summary(&mut self, vector: Value) -> Value {
        let ty = self.m.b.ty(vector);
        let Active { mask, length } = self.some_lanes(ty, 1);
        let s = self.pick(&[Signed, Unsigned]);
        match self.random.u8(..4) {
            0 => self.m.node(self.pick(&[CountActive, FirstActive]), I64, &[mask, length]),
            1 => {
                let index = self.position(ty, 0);
                self.m.node(ExtractElement, ty.scalar(), &[vector, index])
            }
            _ => {
                use Reduction::*;
                let integers = Fold::Integers(self.pick(&[Add, And, Or, Xor, Min(s), Max(s)]));
                let fold = if ty.is_float() { Fold::OrderedSum } else { integers };
                let start = self.leaf(ty.scalar(), Domain::All);
                self.m.node(FoldLanes(fold), ty.scalar(), &[start, vector, mask, length])
            }
        }
    }

    fn vector_leaf(&mut self, ty: ValueType, domain: Domain) -> Value {
        if self.one_in(4) {
            let scalar = self.leaf(ty.scalar(), domain);
            return self.m.node(Splat, ty, &[scalar]);
        }
        let b = &self.m.b;
        let (slot, places) = self.lanes_in_memory(ty);
        self.inputs.push((slot, at_run_time(ty, self.vscale), domain));
        let active = if self.one_in(8) { self.some_lanes(ty, 1) } else { b.all_active(ty) };
        let loaded = b.load_lanes(self.chain, (ty, 1), places, active);
        self.chain = loaded.result(1);
        loaded
    }

    /// A vector that is at most `depth` operations above the leaves.
    fn vector(&mut self, ty: ValueType, depth: u32) -> Value {
        if depth == 0 {
            return self.vector_leaf(ty, Domain::All);
        }
        let b = &self.m.b;
        let first = self.vector(ty, depth - 1);
        let (opcode, operands) = match self.random.u8(..16) {
            0 => (VSelect, vec![self.mask(ty, depth), first, self.vector(ty, depth - 1)]),
            1 => {
                let Active { mask, length } = self.some_lanes(ty, depth);
                (Merge, vec![first, self.vector(ty, depth - 1), mask, length])
            }
            2 => (
                InsertElement,
                vec![first, self.leaf(ty.scalar(), Domain::All), self.position(ty, 0)],
            ),
            3 => {
                let lanes = Domain::Below(ty.lanes() * self.vscale);
                (Permute, vec![first, self.vector_leaf(ty.with_scalar(I16), lanes)])
            }
            4 => {
                let start = self.position(ty, 0);
                (
                    Splice,
                    vec![first, self.vector(ty, depth - 1), start, b.sub(b.lane_count(ty), start)],
                )
            }
            5 if ty.lanes().is_power_of_two() => {
                let start = self.random.u32(..2) * ty.lanes();
                (ExtractSubvector(start), vec![self.vector(ty.vector(2 * ty.lanes()), depth - 1)])
            }
            6 if ty.lanes().is_power_of_two() && ty.lanes() > 1 => {
                let halves = [(); 2].map(|()| self.vector(ty.vector(ty.lanes() / 2), depth - 1));
                (ConcatVectors, halves.into())
            }
            7 if ty.is_integer() => (Add, vec![first, b.step_vector(ty)]),
            8 | 9 if ty.is_integer() => return self.by_way_of_other_lanes(first),
            _ if ty.is_float() => {
                (self.pick(&[FAdd, FSub, FMul, FCopySign]), vec![first, self.vector(ty, depth - 1)])
            }
            _ => return self.arithmetic(first, depth),
        };
        self.m.node(opcode, ty, &operands)
    }

    /// Resizes a vector, works on it, and resizes it back. Odd widths are promoted.
    fn by_way_of_other_lanes(&mut self, vector: Value) -> Value {
        let ty = self.m.b.ty(vector);
        let other = ty.with_bits(self.pick(&[3, 7, 8, 12, 16, 24, 32, 50, 64]));
        let extend = Extend(self.pick(&[Signed, Unsigned]).extension());
        let [there, back] =
            if other.bits() < ty.bits() { [Truncate, extend] } else { [extend, Truncate] };
        // An odd number of lanes of an odd width is refused.
        if other == ty || !(ty.lanes().is_power_of_two() || LANES.contains(&other.scalar())) {
            return vector;
        }
        let resized = self.m.node(there, other, &[vector]);
        let s = self.pick(&[Signed, Unsigned]);
        let opcode = self.pick(&[Add, Mul, Xor, Min(s), AddSat(s), SubSat(s)]);
        let result = self.m.node(opcode, other, &[resized, self.m.b.step_vector(other)]);
        self.m.node(back, ty, &[result])
    }

    fn arithmetic(&mut self, first: Value, depth: u32) -> Value {
        let ty = self.m.b.ty(first);
        let bits = ty.scalar_bits();
        let mut choices = uniform_operations(bits, self.pick(&[Signed, Unsigned]), bits / 2);
        // Fixed-point operations need lanes of twice the width. The interpreter traps on a
        // division in a lane of padding, which a target with scalable vectors does not.
        choices.retain(|choice| match choice.0 {
            MulFix(..) | DivFix(..) => false,
            Div(_) | Rem(_) => ty.lanes().is_power_of_two(),
            _ => true,
        });
        let (opcode, count) = self.pick(&choices);
        let mut operands = vec![first];
        for _ in 1..count {
            operands.push(match opcode {
                Shl | Srl | Sra | ShlSat(_) => self.vector_leaf(ty, Domain::Below(bits)),
                Div(_) | Rem(_) => self.vector_leaf(ty, Domain::NotZero),
                _ => self.vector(ty, depth - 1),
            });
        }
        self.m.node(opcode, ty, &operands)
    }
}
