//! Loads and stores that have a mask, a length, a stride or an address for each lane.

use seldag_base::{Align, Base, MemRef, Ordering};
use seldag_dag::{
    Active, LanePlaces, Opcode, Place, SCALABLE_ACCESS, Value, ValueType, Values, one,
};
use seldag_ir::{self as ir, Access, CallSite, Intrinsic, Kind};

use super::interleaving;
use crate::translate::translator::Translator;

impl Translator<'_> {
    /// A plain load of a scalable vector, or of an aggregate of those.
    pub(super) fn whole_load(&mut self, load: ir::Value, access: Access) -> Option<Values> {
        let places = self.field_places(load, self.body.ty(load), access)?;
        let mut fields = Values::new();
        for (ty, lanes) in places {
            fields.push(self.read_active((ty, 1), lanes, self.b.all_active(ty)));
        }
        Some(fields)
    }

    pub(super) fn whole_store(&mut self, store: ir::Value, access: Access) -> Option<Values> {
        let b = self.b;
        let value = self.body.operand(store, 0);
        let places = self.field_places(store, self.body.ty(value), access)?;
        for ((ty, lanes), vector) in places.into_iter().zip(self.fields(value)) {
            self.write_active(&[vector], lanes, b.all_active(ty));
        }
        Some(Values::new())
    }

    /// The type and the place of each field of a `ty` that a load or a store moves, if that is
    /// scalable.
    fn field_places(
        &self,
        instruction: ir::Value,
        ty: ir::Type,
        access: Access,
    ) -> Option<Vec<(ValueType, LanePlaces)>> {
        let b = self.b;
        if !self.is_scalable(ty) {
            return None;
        }
        if access.ordering != Ordering::NotAtomic {
            b.refuse("an atomic access of a scalable vector");
        }
        let pointer = *self.body.operands(instruction).last()?;
        let mut whole = self.place(instruction, pointer, SCALABLE_ACCESS, access.align);
        whole.access.is_volatile = access.is_volatile;
        let mut places = Vec::new();
        for field in self.field_types(ty) {
            let address = b.add(whole.address, b.scaled(field.offset.into()));
            let align = whole.access.align.at_offset(field.offset.into());
            let place = Place { address, access: MemRef { align, ..whole.access } };
            places.push((field.ty, b.contiguous(place, field.ty, 1)));
        }
        Some(places)
    }

    /// The result of a masked or predicated access, which is empty for a store.
    pub(super) fn lane_access(
        &mut self,
        call: ir::Value,
        intrinsic: Intrinsic,
        site: &CallSite,
    ) -> Option<Values> {
        use Intrinsic::*;
        let b = self.b;
        let body = self.body;
        let (is_store, is_predicated) = match intrinsic {
            MaskedLoad | MaskedGather => (false, false),
            MaskedStore | MaskedScatter => (true, false),
            VpLoad | VpGather | VpStridedLoad => (false, true),
            VpStore | VpScatter | VpStridedStore => (true, true),
            _ => return None,
        };
        let position = usize::from(is_store);
        let vector = if is_store { body.ty(body.operand(call, 0)) } else { body.ty(call) };
        let ty = self.value_type(vector);
        let default =
            if is_predicated { self.module.types.align(vector.scalar()) } else { Align::BYTE };
        let align = site.arguments[position].align.unwrap_or(default);
        let is_aligned = align.bytes() >= ty.scalar().bytes().into();
        if !self.has_lanes(ty) || ty.scalar_bits() == 1 || !(is_aligned || ty.is_scalable()) {
            return None;
        }

        self.check_flat_operands(call);
        let lanes = self.lane_places(call, intrinsic, position, ty, align);
        let active = if is_predicated {
            self.trailing_active(call)
        } else {
            Active { mask: self.value(body.operand(call, position + 1)), ..b.all_active(ty) }
        };
        if is_store {
            self.write_active(&[self.value(body.operand(call, 0))], lanes, active);
            return Some(Values::new());
        }
        let loaded = self.read_active((ty, 1), lanes, active);
        if is_predicated || matches!(body.kind(body.operand(call, 2)), Kind::Poison | Kind::Undef) {
            return Some(one(loaded));
        }
        Some(one(b.select(active.mask, loaded, self.value(body.operand(call, 2)))))
    }

    /// Where the lanes of a `ty` are, by the pointer at `position` among the arguments.
    fn lane_places(
        &self,
        call: ir::Value,
        intrinsic: Intrinsic,
        position: usize,
        ty: ValueType,
        align: Align,
    ) -> LanePlaces {
        let b = self.b;
        let pointer = self.body.operand(call, position);
        let anywhere = |address| Place {
            address,
            access: MemRef::new(Base::Unknown, None, SCALABLE_ACCESS, align),
        };
        if self.body.ty(pointer).is_vector() {
            let (base, offsets) = self.base_and_offsets(self.value(pointer));
            return LanePlaces { place: anywhere(base), offsets };
        }
        if matches!(intrinsic, Intrinsic::VpStridedLoad | Intrinsic::VpStridedStore) {
            let stride = self.value(self.body.operand(call, position + 1));
            let offsets = b.sign_extend(stride, b.pointer_type());
            return LanePlaces { place: anywhere(self.value(pointer)), offsets };
        }
        let size = if ty.is_scalable() { SCALABLE_ACCESS } else { ty.bytes() };
        b.contiguous(self.place(call, pointer, size, align), ty, 1)
    }

    /// Takes what all lanes share out of a vector of addresses.
    fn base_and_offsets(&self, addresses: Value) -> (Value, Value) {
        let b = self.b;
        let mut base = b.constant(b.pointer_type(), 0);
        let mut offsets = addresses;
        // An address is a base and a few indices, so this ends soon.
        while b.opcode(b.definition(offsets)) == Opcode::Add {
            let [left, right] = b.operands(b.definition(offsets));
            let shared = match (b.splat_of(left), b.splat_of(right)) {
                (Some(shared), _) => (shared, right),
                (_, Some(shared)) => (shared, left),
                _ => break,
            };
            base = b.add(base, shared.0);
            offsets = shared.1;
        }
        match b.splat_of(offsets) {
            Some(shared) => (b.add(base, shared), b.constant(b.pointer_type(), 0)),
            None => (base, offsets),
        }
    }

    fn read_active(
        &mut self,
        shape: (ValueType, usize),
        from: LanePlaces,
        active: Active,
    ) -> Value {
        let is_ordered = from.place.access.is_ordered();
        let chain = if is_ordered { self.root() } else { self.chain };
        let load = self.b.load_lanes(chain, shape, from, active);
        self.loads.push(load.result(shape.1));
        if is_ordered {
            self.root();
        }
        load
    }

    /// A store of an `interleave` takes its parts as they are.
    fn write_active(&mut self, vectors: &[Value], to: LanePlaces, active: Active) {
        let b = self.b;
        let chain = self.root();
        if let [vector] = *vectors
            && let Some(parts) = self.interleaved.get(&vector)
            && let Some((to, active)) = self.by_segments(to, active, b.ty(parts[0]), parts.len())
        {
            self.chain = b.store_lanes(chain, parts, to, active);
            return;
        }
        self.chain = b.store_lanes(chain, vectors, to, active);
    }

    /// The parts that a `deinterleave` gives, from one load, if it reads what was just loaded.
    pub(super) fn deinterleaved_load(&mut self, call: ir::Value, ty: ValueType) -> Option<Values> {
        let b = self.b;
        let Kind::Intrinsic(intrinsic, _) = self.body.kind(call) else { return None };
        let fields = interleaving(intrinsic)?.0 as usize;
        let [whole] = self.operands(call);
        // No store may have come between.
        let position = self.loads.iter().position(|&chain| chain == whole.result(1))?;
        if !matches!(b.opcode(whole), Opcode::LoadLanes(_)) {
            return None;
        }
        let (chain, from, active) = b.lane_access(whole);
        let (from, active) = self.by_segments(from, active, ty, fields)?;
        let load = b.load_lanes(chain, (ty, fields), from, active);
        // Any other user of the first load keeps it alive, and in its place.
        self.loads.insert(position, load.result(fields));
        Some((0..fields).map(|field| load.result(field)).collect())
    }

    /// A contiguous access as one of `fields` vectors of type `ty`, if it takes whole segments.
    fn by_segments(
        &self,
        whole: LanePlaces,
        active: Active,
        ty: ValueType,
        fields: usize,
    ) -> Option<(LanePlaces, Active)> {
        let b = self.b;
        let lane_bytes = ty.scalar().bytes();
        let is_plain = b.constant_of(whole.offsets) == Some(lane_bytes.into())
            && whole.place.access.align.bytes() >= lane_bytes.into()
            && !whole.place.access.is_ordered()
            && ty.scalar_bits() > 1;
        let mask = match self.interleaved.get(&active.mask) {
            _ if b.uniform_constant_of(active.mask) == Some(-1) => b.all_active(ty).mask,
            Some(parts) if parts.len() == fields && parts.iter().all(|&it| it == parts[0]) => {
                parts[0]
            }
            _ => return None,
        };
        let length = self.segment_count(active.length, fields as i64)?;
        is_plain.then(|| (b.contiguous(whole.place, ty, fields as u32), Active { mask, length }))
    }

    /// `length` divided by `fields`, if it is a product that cannot have wrapped.
    fn segment_count(&self, mut length: Value, fields: i64) -> Option<Value> {
        let b = self.b;
        if b.constant_of(length) == Some(-1) {
            return Some(length);
        }
        if matches!(b.opcode(length), Opcode::Extend(_)) {
            length = b.operand(length, 0);
        }
        let factor = match b.opcode(length) {
            Opcode::Mul => b.constant_of(b.operand(length, 1))?,
            Opcode::Shl => 1i64.checked_shl(b.constant_of(b.operand(length, 1))? as u32)?,
            _ => return None,
        };
        let count = self.length(b.operand(length, 0));
        let is_small = matches!(b.opcode(b.definition(count)), Opcode::AssertZext(..=24));
        (factor == fields && is_small).then_some(count)
    }
}
