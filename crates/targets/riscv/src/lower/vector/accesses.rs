//! Loads and stores that have a mask, a length, a stride, offsets or several fields.

use seldag_base::MemRef;
use seldag_dag::{Active, Extension, I8, LanePlaces, Opcode, Place, Value, ValueType, Values, one};

use super::lowerer::VectorLowerer;
use crate::isa::vector::table::op::*;

/// The fields of a segment take at most this many registers together.
pub const SEGMENT_REGISTERS: usize = 8;

impl VectorLowerer<'_> {
    pub fn lane_access(&self, node: Value) -> Values {
        let (chain, places, active) = self.b.lane_access(node);
        let stored = &self.operand_list(node)[5..];
        let ty = self.ty(*stored.first().unwrap_or(&node));
        let fields = stored.len().max(self.dag().results(node).len() - 1);
        if places.place.access.align.bytes() < ty.scalar().bytes().into() {
            return self.as_bytes(node, ty, stored);
        }
        if fields * usize::from(self.unit.registers(ty)) > SEGMENT_REGISTERS {
            return self.field_by_field(node, ty, stored, fields);
        }

        let base = places.place.address;
        let pick = |load, store| if stored.is_empty() { load } else { store };
        let segment_bytes = fields as i64 * i64::from(ty.scalar().bytes());
        let mut step = if ty.scalar_bits() == 1 {
            self.step(pick(VLM, VSM), ty, &[base])
        } else if self.ty(places.offsets).is_vector() {
            let offsets = self.narrow_offsets(places.offsets);
            let mut step = self.step(pick(VLUXEI, VSOXEI), ty, &[base, offsets]);
            step.mode.index_width = self.unit.mode(self.ty(offsets)).width;
            step
        } else if self.constant_of(places.offsets) == Some(segment_bytes) {
            self.step(pick(VLE, VSE), ty, &[base])
        } else {
            self.step(pick(VLSE, VSSE), ty, &[base, places.offsets])
        };
        step.mode.fields = fields as u8;
        step.olds = Values::from_slice(stored);
        let access = self.function().accesses.push(places.place.access);
        let results = vec![ty; fields - stored.len()];
        step.on(self, active).effect(self, chain, access, &results)
    }

    /// The instruction extends its offsets with zeros.
    fn narrow_offsets(&self, offsets: Value) -> Value {
        let is_extension = |value| {
            self.opcode(value) == Opcode::Extend(Extension::Zero)
                && self.bits(self.operand(value, 0)) >= 8
        };
        if is_extension(offsets) {
            return self.operand(offsets, 0);
        }
        // A scaled index of few bits is cheaper to compute in narrow lanes.
        if self.opcode(offsets) == Opcode::Shl
            && let [index, amount] = self.operands(offsets)
            && is_extension(index)
            && let Some(amount @ 0..8) = self.uniform_constant_of(amount)
        {
            let narrow = self.operand(index, 0);
            let ty = self.ty(narrow).with_bits(2 * self.bits(narrow));
            if ty.scalar_bits() < self.bits(offsets) {
                return self.shl(self.zero_extend(narrow, ty), amount);
            }
        }
        offsets
    }

    /// Lanes must be aligned to their size, but bytes need not be.
    fn as_bytes(&self, node: Value, ty: ValueType, stored: &[Value]) -> Values {
        let (chain, places, active) = self.b.lane_access(node);
        let size = ty.scalar().bytes();
        if self.constant_of(places.offsets) != Some(size.into())
            || self.uniform_constant_of(active.mask) != Some(-1)
        {
            self.refuse(format!("a masked or scattered access of a {ty} that is not aligned"));
            return self.dag().results(node).collect();
        }
        let bytes = ty.with_scalar(I8).vector(ty.bytes());
        let mut all = self.all_active(bytes);
        if self.constant_of(active.length) != Some(-1) {
            all = Active { length: self.mul(active.length, size), ..all };
        }
        let places = self.contiguous(places.place, bytes, 1);
        if let [vector] = *stored {
            return one(self.store_lanes(chain, &[self.bitcast(vector, bytes)], places, all));
        }
        let load = self.load_lanes(chain, (bytes, 1), places, all);
        seldag_dag::two(self.bitcast(load, ty), load.result(1))
    }

    /// A strided access for each field.
    fn field_by_field(
        &self,
        node: Value,
        ty: ValueType,
        stored: &[Value],
        fields: usize,
    ) -> Values {
        let (mut chain, whole, active) = self.b.lane_access(node);
        let mut results = Values::new();
        for field in 0..fields {
            let address = self.add(whole.place.address, field as u32 * ty.scalar().bytes());
            let access = MemRef { offset: None, ..whole.place.access };
            let places = LanePlaces { place: Place { address, access }, ..whole };
            if let Some(&vector) = stored.get(field) {
                chain = self.store_lanes(chain, &[vector], places, active);
            } else {
                let load = self.load_lanes(chain, (ty, 1), places, active);
                results.push(load);
                chain = load.result(1);
            }
        }
        results.push(chain);
        results
    }
}
