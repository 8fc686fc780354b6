//! Making the nodes that work on a number of lanes which only the running program knows.

use seldag_base::{Align, Base, MemRef};
use seldag_machine::SlotKind;

use crate::graph::builder::NodeBuilder;
use crate::graph::dag::{Value, Values};
use crate::graph::memory::Place;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::{CHAIN, I1, ValueType};

/// The size of an access of a scalable vector, for alias analysis. None is larger.
pub const SCALABLE_ACCESS: u32 = 1 << 30;

/// Which lanes an operation works on.
#[derive(Clone, Copy, Debug)]
pub struct Active {
    /// A vector of `i1`.
    pub mask: Value,
    /// No later lane is active. All ones stand for every lane.
    pub length: Value,
}

/// Where the lanes of a vector are in memory.
#[derive(Clone, Copy, Debug)]
pub struct LanePlaces {
    /// The base address. Its alignment holds for every lane, up to the size of one.
    pub place: Place,
    /// A vector of bytes from the base, or the scalar stride between lanes.
    pub offsets: Value,
}

impl NodeBuilder<'_> {
    /// `vscale` times `factor`.
    pub fn scaled(&self, factor: u64) -> Value {
        self.mul(self.unfolded(Opcode::VScale, &[self.pointer_type()], &[]), factor)
    }

    /// How many lanes a vector of type `ty` has.
    pub fn lane_count(&self, ty: ValueType) -> Value {
        if ty.is_scalable() {
            return self.scaled(ty.lanes().into());
        }
        self.constant(self.pointer_type(), ty.lanes().into())
    }

    /// Every lane of a vector of type `ty`.
    pub fn all_active(&self, ty: ValueType) -> Active {
        let mask = self.constant(ty.with_scalar(I1), 1);
        Active { mask, length: self.constant(self.pointer_type(), -1) }
    }

    /// `length` as a true number, for a vector of type `ty`.
    pub fn explicit_length(&self, length: Value, ty: ValueType) -> Value {
        if self.constant_of(length) == Some(-1) { self.lane_count(ty) } else { length }
    }

    /// The places of `fields` vectors of type `ty` that take turns at the elements of an array.
    pub fn contiguous(&self, place: Place, ty: ValueType, fields: u32) -> LanePlaces {
        let stride = fields * ty.scalar().bytes();
        LanePlaces { place, offsets: self.constant(self.pointer_type(), stride.into()) }
    }

    /// A `LoadLanes` of `fields` vectors. Its last result is the chain.
    pub fn load_lanes(
        &self,
        chain: Value,
        (ty, fields): (ValueType, usize),
        from: LanePlaces,
        active: Active,
    ) -> Value {
        let access = MemRef { is_dereferenceable: false, ..from.place.access };
        let opcode = Opcode::LoadLanes(self.function().accesses.push(access));
        let mut types = vec![ty; fields];
        types.push(CHAIN);
        let operands = [chain, from.place.address, from.offsets, active.mask, active.length];
        self.unfolded(opcode, &types, &operands)
    }

    /// A `StoreLanes`.
    pub fn store_lanes(
        &self,
        chain: Value,
        vectors: &[Value],
        to: LanePlaces,
        active: Active,
    ) -> Value {
        let opcode = Opcode::StoreLanes(self.function().accesses.push(to.place.access));
        let mut operands =
            Values::from_slice(&[chain, to.place.address, to.offsets, active.mask, active.length]);
        operands.extend_from_slice(vectors);
        self.unfolded(opcode, &[CHAIN], &operands)
    }

    /// The chain, the places and the active lanes of a `LoadLanes` or a `StoreLanes`.
    pub fn lane_access(&self, node: Value) -> (Value, LanePlaces, Active) {
        let (Opcode::LoadLanes(access) | Opcode::StoreLanes(access)) = self.opcode(node) else {
            unreachable!("{node} does not access lanes");
        };
        let [chain, address, offsets, mask, length] = self.operands(node);
        let place = Place { address, access: self.access(access) };
        (chain, LanePlaces { place, offsets }, Active { mask, length })
    }

    /// The active lanes of `new`, and the others of `old`.
    pub fn merge(&self, new: Value, old: Value, active: Active) -> Value {
        self.unfolded(Opcode::Merge, &[self.ty(new)], &[new, old, active.mask, active.length])
    }

    /// The lanes of `vector` that `indices` name.
    pub fn permute(&self, vector: Value, indices: Value) -> Value {
        let ty = self.ty(indices).with_scalar(self.ty(vector).scalar());
        self.unfolded(Opcode::Permute, &[ty], &[vector, indices])
    }

    /// `count` lanes of `first` from `start` on, and then `second`.
    pub fn splice(&self, first: Value, second: Value, start: Value, count: Value) -> Value {
        self.unfolded(Opcode::Splice, &[self.ty(first)], &[first, second, start, count])
    }

    /// The first lanes of `vector`, as a vector of type `ty`.
    pub fn recast(&self, vector: Value, ty: ValueType) -> Value {
        match self.opcode(vector) {
            _ if self.ty(vector) == ty => vector,
            Opcode::Undef => self.undef(ty),
            _ => self.unfolded(Opcode::Recast, &[ty], &[vector]),
        }
    }

    /// Integers in the shape of `ty`, in which every position of one of `lanes` lanes fits.
    pub fn index_type(&self, ty: ValueType, lanes: u32) -> ValueType {
        // No architecture has a `vscale` above 1024.
        let most = if ty.is_scalable() { 1024 * u64::from(lanes) } else { lanes.into() };
        ty.with_bits(if most <= 1 << 16 { 16 } else { 32 })
    }

    /// A stack slot of `vscale` times `size` bytes.
    pub fn scalable_temporary(&self, size: u64) -> Place {
        // Every slot keeps the next one aligned for a word, even where `vscale` is one.
        let size = size.next_multiple_of(8);
        let align = Align::of(8);
        let slot = self.function().frame.add_slot(SlotKind::Scalable, size, align);
        let address = self.unfolded(Opcode::FrameIndex(slot), &[self.pointer_type()], &[]);
        let base = Base::Stack(slot.index() as u32);
        Place { address, access: MemRef::new(base, Some(0), SCALABLE_ACCESS, align) }
    }
}
