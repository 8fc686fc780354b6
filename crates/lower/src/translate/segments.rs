//! Pointers that are offsets into a segment, such as those of `__seg_gs`.
//!
//! Such a pointer is an ordinary number, and only an access knows its segment. So the access is
//! volatile, which keeps every pass from taking it for another at the same number.

use seldag_base::{Base, MemRef, Ordering};
use seldag_dag::{F80, Place};
use seldag_ir::{self as ir, Access, TypeKind};

use crate::translate::translator::Translator;

/// Larger values may be copied by a call of the runtime.
const MAX_BYTES: u64 = 32;

impl Translator<'_> {
    /// The address space of `ty`, if it is such a pointer.
    pub(super) fn segment_of(&self, ty: ir::Type) -> Option<u32> {
        let TypeKind::Pointer(space @ 1..) = ty.kind() else { return None };
        self.b.target.is_segment(space).then_some(space)
    }

    /// The place of a plain load or store of a `ty`, if `pointer` goes through a segment.
    pub(super) fn place_in_segment(
        &self,
        pointer: ir::Value,
        ty: ir::Type,
        access: Access,
    ) -> Option<Place> {
        let space = self.segment_of(self.body.ty(pointer))?;
        let size = self.module.types.store_size(ty);
        if access.ordering != Ordering::NotAtomic
            || size > MAX_BYTES
            || self.field_types(ty).iter().any(|field| field.ty.scalar() == F80)
        {
            return None;
        }
        let plain = MemRef::new(Base::Segment(space), None, size as u32, access.align);
        Some(Place { address: self.value(pointer), access: MemRef { is_volatile: true, ..plain } })
    }

    /// Refuses an instruction that would take such a pointer for an address.
    pub(super) fn check_flat_operands(&self, instruction: ir::Value) {
        for &operand in self.body.operands(instruction) {
            let ty = self.body.ty(operand);
            self.check_address_space(match ty.kind() {
                TypeKind::Vector { element, .. } => element,
                _ => ty,
            });
        }
    }
}
