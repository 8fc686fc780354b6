//! The rules for addresses, and for loads that need no search of the code before them.
//!
//! A constant offset takes one form, `getelementptr i8`, so that equal addresses are one value.

use seldag_ir::{AddressStep, BinaryOp, CastOp, Flags, Kind, Type, Value};

use super::simplifier::Simplifier;
use crate::analysis::effects::is_plain;
use crate::analysis::initializers;
use crate::analysis::pointers::{constant_offset, is_always_readable, split};

impl Simplifier<'_, '_> {
    pub(super) fn address(&mut self, address: Value) -> Option<Value> {
        let step = constant_offset(self, self.types(), address)?;
        let parent = self.operand(address, 0);
        let ty = self.ty(address);
        if step == 0 {
            return Some(parent);
        }
        let is_first_step = !matches!(self.kind(parent), Kind::GetElementPtr(_));
        let (base, offset) = if is_first_step { (parent, step) } else { split(self, address) };
        if offset == 0 {
            return Some(base);
        }
        if self.as_global(base).is_some() {
            return Some(self.editor.constant_address(base, offset));
        }
        let index_type = self.index_type(ty);
        let is_usual = matches!(self.kind(address), Kind::GetElementPtr(Type::I8))
            && self.ty(self.operand(address, 1)) == index_type;
        if base == parent && is_usual {
            return None;
        }
        // Steps that all stay in bounds add up to one that does.
        let mut flags = self.flags(address);
        let mut between = parent;
        while between != base {
            flags &= self.flags(between);
            between = self.input(between, 0);
        }
        if !flags.contains(Flags::IN_BOUNDS) {
            flags = Flags::empty();
        }
        let index = self.number(index_type, offset as u64);
        Some(self.build(Kind::GetElementPtr(Type::I8), ty, &[base, index], flags))
    }

    /// The usual form of a constant `getelementptr`.
    pub(super) fn usual_constant_address(&mut self, address: Value) -> Option<Value> {
        let (base, offset) = split(self, address);
        self.as_global(base)?;
        Some(self.editor.constant_address(base, offset))
    }

    /// `ptrtoint (p + offset) - ptrtoint p` is the offset.
    pub(super) fn pointer_difference(&mut self, left: Value, right: Value) -> Option<Value> {
        let end = self.as_cast(left, CastOp::PtrToInt)?;
        let start = self.as_cast(right, CastOp::PtrToInt)?;
        let ty = self.ty(left);
        if !self.is_word(left) || ty != self.index_type(self.ty(end)) {
            return None;
        }
        let (end_base, end_offset) = split(self, end);
        let (start_base, start_offset) = split(self, start);
        if end_base == start_base {
            return Some(self.number(ty, (end_offset - start_offset) as u64));
        }
        let is_one_step = matches!(self.kind(end), Kind::GetElementPtr(_))
            && self.operands(end).len() == 2
            && self.operand(end, 0) == start
            && self.ty(self.operand(end, 1)) == ty;
        if !is_one_step {
            return None;
        }
        let step = self.address_steps(self.types(), end).next()?;
        let AddressStep::Element { index, stride } = step else { return None };
        // `nuw` and `nusw` promise the same of the product.
        let flags = self.flags(end) & (Flags::NO_UNSIGNED_WRAP | Flags::NO_SIGNED_WRAP);
        Some(self.flagged(BinaryOp::Mul, index, stride, flags))
    }

    pub(super) fn load(&mut self, load: Value) -> Option<Value> {
        let Kind::Load(access) = self.kind(load) else { return None };
        if !is_plain(access) {
            return None;
        }
        let pointer = self.operand(load, 0);
        let ty = self.ty(load);
        if let Some(known) = self.constant_at(pointer, ty) {
            return Some(known);
        }
        // `std::min` gives a reference to one of its arguments, which keeps both in memory.
        let [condition, first, second] = self.as_choice(pointer)?;
        let size = self.types().store_size(ty);
        let is_local = |side| matches!(self.kind(split(self, side).0), Kind::Alloca { .. });
        let is_safe = |side| is_always_readable(self, side, size, access.align);
        if !(is_local(first) || is_local(second)) || !is_safe(first) || !is_safe(second) {
            return None;
        }
        let first = self.build(Kind::Load(access), ty, &[first], Flags::empty());
        let second = self.build(Kind::Load(access), ty, &[second], Flags::empty());
        Some(self.select(condition, first, second))
    }

    fn constant_at(&mut self, pointer: Value, ty: Type) -> Option<Value> {
        if !self.is_constant(pointer) {
            return None;
        }
        let (base, offset) = split(self, pointer);
        let global = self.as_global(base)?;
        initializers::read(self.editor, global, offset, ty)
    }
}
