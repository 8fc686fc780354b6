//! Making stack objects, addresses, loads, stores and atomic operations.

use seldag_base::{Align, Ordering};
use seldag_ir::{AtomicOp, Body, Kind, Type};

use super::build::Builder;
use super::handles::{Block, Value};
use super::module::Result;

/// How an instruction touches memory. By default it is plain, and has the usual alignment.
///
/// ```
/// # use seldag::ir::{Access, Ordering};
/// let register = Access::new().volatile();
/// let unaligned = Access::new().aligned(1);
/// let flag = Access::atomic(Ordering::Acquire);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Access {
    align: Option<u64>,
    ordering: Ordering,
    is_volatile: bool,
    is_single_thread: bool,
}

impl Access {
    /// A plain one.
    pub fn new() -> Self {
        Self::default()
    }

    /// An atomic one. Its usual alignment is its size.
    pub fn atomic(ordering: Ordering) -> Self {
        Self { ordering, ..Self::default() }
    }

    /// The address is a multiple of `bytes`.
    pub fn aligned(self, bytes: u64) -> Self {
        Self { align: Some(bytes), ..self }
    }

    /// It must happen just as it is written.
    pub fn volatile(self) -> Self {
        Self { is_volatile: true, ..self }
    }

    /// Its ordering holds only against signal handlers.
    pub fn single_thread(self) -> Self {
        Self { is_single_thread: true, ..self }
    }
}

/// Memory.
impl Builder<'_> {
    /// The address of room on the stack for one `element`. In a loop it takes more room each time,
    /// so a local variable wants a [`stack_slot`](Self::stack_slot).
    pub fn alloca(&mut self, element: Type) -> Result<Value> {
        let one = self.integer(Type::I32, 1)?;
        self.alloca_array(element, one, None)
    }

    /// The same for `count` elements, which need not be a constant, with an alignment in bytes or
    /// the usual one.
    pub fn alloca_array(
        &mut self,
        element: Type,
        count: Value,
        align: Option<u64>,
    ) -> Result<Value> {
        self.alloca_in(0, element, count, align)
    }

    /// The same, as a pointer of another address space.
    pub fn alloca_in(
        &mut self,
        address_space: u32,
        element: Type,
        count: Value,
        align: Option<u64>,
    ) -> Result<Value> {
        if address_space >= 1 << 24 {
            return Err(self.error("the address space is past the limit of 24 bits"));
        }
        let align = match align {
            Some(bytes) => self.module.alignment(bytes).map_err(|error| self.blame(error))?,
            None => self.module.ir.types.preferred_align(self.module.checked(element)?),
        };
        let pointer = Type::pointer(address_space);
        self.add(Kind::Alloca { element, align }, pointer, &[self.as_it_is(count)], &[])
    }

    /// The address of room for one `ty` in the function's frame. Its `alloca` goes in the entry
    /// block, wherever the builder is.
    pub fn stack_slot(&mut self, ty: Type) -> Result<Value> {
        self.aligned_slot(ty, None)
    }

    pub(super) fn aligned_slot(&mut self, ty: Type, align: Option<u64>) -> Result<Value> {
        let one = self.integer(Type::I32, 1)?;
        let entry = Block { function: self.function(), block: Body::ENTRY };
        if self.block() == entry {
            return self.alloca_array(ty, one, align);
        }
        self.module.builder_before_exit(entry)?.alloca_array(ty, one, align)
    }

    /// Reads a `ty` from an address that has its usual alignment.
    pub fn load(&mut self, ty: Type, address: Value) -> Result<Value> {
        self.load_with(ty, address, Access::new())
    }

    /// A load that is volatile, atomic or aligned otherwise.
    pub fn load_with(&mut self, ty: Type, address: Value, access: Access) -> Result<Value> {
        self.add(Kind::Load(self.access(ty, access)?), ty, &[self.as_pointer(address)], &[])
    }

    /// Writes to an address that has the value's usual alignment.
    pub fn store(&mut self, value: Value, address: Value) -> Result<Value> {
        self.store_with(value, address, Access::new())
    }

    /// A store that is volatile, atomic or aligned otherwise.
    pub fn store_with(&mut self, value: Value, address: Value, access: Access) -> Result<Value> {
        let kind = Kind::Store(self.access(self.module.ty(value), access)?);
        self.add(kind, Type::VOID, &[self.as_it_is(value), self.as_pointer(address)], &[])
    }

    /// Copies one `ty` between addresses that have its usual alignment. The two are equal, or do
    /// not overlap.
    pub fn copy(&mut self, ty: Type, to: Value, from: Value) -> Result<Value> {
        // The checks come first, so that a failure leaves no declaration behind.
        self.check_open()?;
        self.check_operand((to, Type::PTR))?;
        self.check_operand((from, Type::PTR))?;
        let size_type = self.module.size_type();
        let size = self.integer(size_type, self.module.size_of(ty)?.cast_signed())?;
        let is_volatile = self.integer(Type::I1, 0)?;
        let parameters = [Type::PTR, Type::PTR, size_type, Type::I1];
        let signature = self.module.function_type(Type::VOID, &parameters)?;
        let name = format!("llvm.memcpy.p0.p0.{size_type:?}");
        let memcpy = self.module.function_or_add(&name, signature)?;
        let call = self.call(memcpy, &[to, from, size, is_volatile])?;
        let align = self.module.ir.types.align(ty);
        for pointer in &mut self.module.call_site_mut(call)?.arguments[..2] {
            pointer.align = Some(align);
        }
        Ok(call)
    }

    /// An `atomicrmw`, which gives the old value.
    pub fn atomic_update(
        &mut self,
        op: AtomicOp,
        address: Value,
        operand: Value,
        access: Access,
    ) -> Result<Value> {
        let ty = self.module.ty(operand);
        let kind = Kind::AtomicRmw(op, self.access(ty, access)?);
        self.add(kind, ty, &[self.as_pointer(address), (operand, ty)], &[])
    }

    /// A `cmpxchg`, which gives a struct of the old value and whether it was replaced. `failure` is
    /// the ordering if it was not. A weak one may fail for no reason.
    pub fn compare_exchange(
        &mut self,
        address: Value,
        [expected, replacement]: [Value; 2],
        access: Access,
        failure: Ordering,
        is_weak: bool,
    ) -> Result<Value> {
        let ty = self.module.ty(expected);
        let kind = Kind::CmpXchg { access: self.access(ty, access)?, failure, is_weak };
        let operands = [self.as_pointer(address), (expected, ty), (replacement, ty)];
        self.add(kind, self.module.struct_type(&[ty, Type::I1])?, &operands, &[])
    }

    /// A `fence`, with the ordering and the scope of an atomic access.
    pub fn fence(&mut self, Access { ordering, is_single_thread, .. }: Access) -> Result<Value> {
        self.add(Kind::Fence { ordering, is_single_thread }, Type::VOID, &[], &[])
    }

    /// A `getelementptr`. The first index steps over whole `element`s, and the others go into one.
    /// With a vector of pointers or of indices it gives a vector.
    pub fn element_address(
        &mut self,
        element: Type,
        base: Value,
        indices: &[Value],
    ) -> Result<Value> {
        let mut ty = self.module.ty(base);
        if !ty.scalar().is_pointer() {
            ty = Type::PTR;
        }
        let mut operands = vec![(base, ty)];
        for &index in indices {
            operands.push(self.as_it_is(index));
            if self.module.ty(index).is_vector() {
                ty = self.module.ty(index).with_scalar(ty.scalar());
            }
        }
        self.add(Kind::GetElementPtr(self.module.checked(element)?), ty, &operands, &[])
    }

    /// The address of one member of the struct or the array at `base`.
    pub fn field_address(&mut self, aggregate: Type, base: Value, index: u32) -> Result<Value> {
        self.module.member_type(aggregate, index.into()).map_err(|error| self.blame(error))?;
        let indices = [self.integer(Type::I32, 0)?, self.integer(Type::I32, index.into())?];
        self.element_address(aggregate, base, &indices)
    }

    fn access(&self, ty: Type, access: Access) -> Result<seldag_ir::Access> {
        let types = &self.module.ir.types;
        self.require(types.is_sized(self.module.checked(ty)?), ty, "cannot be in memory")?;
        let Access { align, ordering, is_volatile, is_single_thread } = access;
        let is_atomic = ordering != Ordering::NotAtomic;
        let align = match align {
            Some(bytes) => self.module.alignment(bytes).map_err(|error| self.blame(error))?,
            None if is_atomic => Align::of(types.store_size(ty)),
            None => types.align(ty),
        };
        let is_single_thread = is_single_thread && is_atomic;
        Ok(seldag_ir::Access { align, ordering, is_volatile, is_single_thread })
    }
}
