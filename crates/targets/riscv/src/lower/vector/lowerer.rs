//! What all lowerings of vectors use: the unit, and the ways between a scalar and a lane.

use seldag_base::{Align, Base, MemRef};
use seldag_dag::{Builder, Extension, Opcode, Place, Value, ValueType};
use seldag_machine::{self as machine, Data};
use seldag_object::Symbol;

use crate::isa::vector::table::op::*;
use crate::select::vector::step::Step;
use crate::select::vector::unit::Unit;

/// A builder with a vector unit.
pub(super) struct VectorLowerer<'a> {
    pub b: &'a Builder<'a>,
    pub unit: Unit,
}

impl<'a> std::ops::Deref for VectorLowerer<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        self.b
    }
}

impl VectorLowerer<'_> {
    pub fn step(&self, opcode: machine::Opcode, ty: ValueType, sources: &[Value]) -> Step {
        self.unit.step(opcode, ty, sources)
    }

    /// One instruction whose result has the type of its first source.
    pub fn apply(&self, opcode: machine::Opcode, sources: &[Value]) -> Value {
        let ty = self.ty(sources[0]);
        self.step(opcode, ty, sources).node(self, ty)
    }

    pub fn word(&self, number: i64) -> Value {
        self.constant(self.pointer_type(), number)
    }

    /// Whether no one register can hold a lane of `ty`: an `i64` on RV32.
    pub fn is_wide(&self, ty: ValueType) -> bool {
        ty.is_integer() && ty.scalar_bits() > self.pointer_type().bits()
    }

    /// A scalar for a lane, in a legal type.
    pub fn in_register(&self, scalar: Value) -> Value {
        if self.ty(scalar).is_float() {
            return scalar;
        }
        self.resize(scalar, self.pointer_type(), Extension::Any)
    }

    /// A vector of type `ty` that starts with `scalar`.
    pub fn first_lane(&self, ty: ValueType, scalar: Value) -> Value {
        match self.opcode(scalar) {
            _ if self.is_wide(ty) => self.splat(ty, scalar),
            Opcode::Constant(0) => self.step(VMV_S_X, ty, &[]).and_number(0).node(self, ty),
            _ => self.to_lane(ty, scalar).node(self, ty),
        }
    }

    pub fn to_lane(&self, ty: ValueType, scalar: Value) -> Step {
        self.step(if ty.is_float() { VFMV_S_F } else { VMV_S_X }, ty, &[self.in_register(scalar)])
    }

    /// The vector of type `ty` that has these bytes, from the constant pool.
    pub fn pooled(&self, ty: ValueType, bytes: Vec<u8>) -> Value {
        let align = Align::of(ty.scalar().bytes().into());
        let label = self.function().labels.push(Data::Constant { bytes, align });
        let access = MemRef::new(Base::Constant, None, ty.bytes(), align);
        let access = MemRef { is_dereferenceable: true, ..access };
        let address = self.local_address(Symbol::Label(label));
        self.load(Value::ENTRY, ty, Place { address, access }).0
    }
}
