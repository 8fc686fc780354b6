//! Address arithmetic, loads and stores.

use seldag_base::{Align, Base, MemRef};
use seldag_dag::{AddressingMode, Place, Value, Values};
use seldag_ir::{self as ir, Access, AddressStep};
use seldag_machine::Goal;

use crate::memory::describe::{IrAccess, Object};
use crate::translate::translator::Translator;

impl Translator<'_> {
    /// The constant part is added last if an addressing mode can take it, and otherwise first,
    /// where it is more likely to join a symbol or to leave a loop.
    pub(super) fn element_address(&self, address: ir::Value) -> Value {
        let b = self.b;
        let ty = self.value_type(self.body.ty(address));
        let in_every_lane = |value: Value| {
            if b.ty(value).is_vector() {
                value
            } else {
                b.splat(ty.with_scalar(b.ty(value)), value)
            }
        };
        let mut offset = 0i64;
        let mut indices = smallvec::SmallVec::<[_; 2]>::new();
        for step in self.body.address_steps(&self.module.types, address) {
            match (self.constant_step(step), step) {
                (None, AddressStep::Element { index, stride }) => indices.push((index, stride)),
                (constant, _) => offset = offset.wrapping_add(constant.unwrap_or(0)),
            }
        }
        let adds_offset_last =
            offset != 0 && b.target.is_legal_addressing(AddressingMode::new(0, offset), 1);
        let base = in_every_lane(self.value(self.body.operand(address, 0)));
        let start = if adds_offset_last || offset == 0 { base } else { b.add(base, offset) };
        let mut sum = start;
        for (index, stride) in indices {
            let index = b.sign_extend(in_every_lane(self.value(index)), ty);
            sum = b.add(sum, if stride == 1 { index } else { b.mul(index, stride) });
        }
        if adds_offset_last { b.add(sum, offset) } else { sum }
    }

    fn constant_step(&self, step: AddressStep) -> Option<i64> {
        match step {
            AddressStep::Field { offset } => Some(offset as i64),
            AddressStep::Element { index, stride } => {
                Some(self.body.as_i64(index)?.wrapping_mul(stride as i64))
            }
        }
    }

    pub(super) fn load(&mut self, load: ir::Value, access: Access) {
        let place =
            self.accessed_place(load, self.body.operand(load, 0), self.body.ty(load), access);
        let is_ordered = place.access.is_ordered();
        let chain = if is_ordered { self.root() } else { self.chain };
        let mut fields = Values::new();
        for field in self.field_types(self.body.ty(load)).iter() {
            let (value, after) =
                self.b.load(chain, field.ty, self.b.part_of(place, field.offset, 0));
            fields.push(value);
            self.loads.push(after);
        }
        if is_ordered {
            self.root();
        }
        self.define_fields(load, fields);
    }

    pub(super) fn store(&mut self, store: ir::Value, access: Access) {
        let [value, pointer] = [0, 1].map(|position| self.body.operand(store, position));
        let place = self.accessed_place(store, pointer, self.body.ty(value), access);
        let fields = self.field_types(self.body.ty(value));
        for (field, value) in fields.iter().zip(self.fields(value)) {
            self.chain = self.b.store(self.root(), value, self.b.part_of(place, field.offset, 0));
        }
    }

    fn accessed_place(
        &self,
        instruction: ir::Value,
        pointer: ir::Value,
        ty: ir::Type,
        access: Access,
    ) -> Place {
        if let Some(place) = self.place_in_segment(pointer, ty, access) {
            return place;
        }
        let size = self.module.types.store_size(ty) as u32;
        let mut place = self.place(instruction, pointer, size, access.align);
        place.access.is_volatile = access.is_volatile;
        place.access.ordering = access.ordering;
        place
    }

    /// The `size` bytes at `pointer`, as `instruction` touches them.
    pub(super) fn place(
        &self,
        instruction: ir::Value,
        pointer: ir::Value,
        size: u32,
        align: Align,
    ) -> Place {
        self.check_address_space(self.body.ty(pointer));
        if self.b.goal() == Goal::CompileTime {
            return Place {
                address: self.value(pointer),
                access: MemRef::new(Base::Unknown, None, size, align),
            };
        }
        let aliasing = self.aliasing(instruction, pointer);
        let access = IrAccess { block: self.ir_block, pointer, size, align, aliasing };
        let access = self.describer.describe(access, |alloca| {
            let slot = *self.slots.get(&alloca)?;
            let data = self.b.function().frame.slots[slot];
            let base = Base::Stack(slot.index() as u32);
            Some(Object { base, size: data.size, align: data.align })
        });
        Place { address: self.value(pointer), access }
    }

    /// Metadata tells objects apart by their types and scopes, which is false of two objects that
    /// take turns in one slot.
    fn aliasing(&self, instruction: ir::Value, pointer: ir::Value) -> ir::Aliasing {
        if self.may_touch_shared_slot(pointer) {
            return ir::Aliasing::default();
        }
        self.body.aliasing(instruction)
    }
}
