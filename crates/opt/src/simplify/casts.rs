//! The rules for conversions. An integer never turns back into the pointer that it came from, since
//! the two may differ in provenance.

use seldag_ir::CastOp::{self, *};
use seldag_ir::{BinaryOp, Flags, Kind, Type, Value};

use super::simplifier::Simplifier;
use crate::analysis::fold::{mask, small_width};
use crate::analysis::known::{is_non_negative, is_undefined};

/// How many operations on an index are done wide, as in `a[2 * i + k + 1]`.
const MAX_WIDENED_STEPS: u32 = 3;

impl Simplifier<'_, '_> {
    pub(super) fn conversion(&mut self, instruction: Value, op: CastOp) -> Option<Value> {
        let source = self.operand(instruction, 0);
        let ty = self.ty(instruction);
        if is_undefined(self, source) {
            let keeps_all_values = matches!(op, Trunc | BitCast | PtrToInt | IntToPtr)
                && self.types().bits(ty) <= self.types().bits(self.ty(source));
            return Some(if keeps_all_values {
                self.editor.undef(ty)
            } else {
                self.editor.body.zero(ty)
            });
        }
        match op {
            BitCast => self.bit_cast(source, ty),
            _ if ty.is_vector() => None,
            Trunc => self.truncation(source, ty),
            ZExt => self.zero_extension(source, ty),
            SExt => self.sign_extension(source, ty),
            PtrToInt if self.ty(source) == Type::PTR => {
                if self.kind(source) == Kind::Zero {
                    return Some(self.number(ty, 0));
                }
                let number = self.as_cast(source, IntToPtr).filter(|&it| self.is_word(it))?;
                Some(self.resize(ZExt, ty, number))
            }
            IntToPtr if ty == Type::PTR && self.constant(source) == Some(0) => {
                Some(self.editor.body.zero(ty))
            }
            _ => None,
        }
    }

    /// Whether it is an integer that is as wide as a pointer.
    pub(super) fn is_word(&self, value: Value) -> bool {
        self.ty(value).int_bits().map(u64::from) == Some(self.types().bits(Type::PTR))
    }

    fn bit_cast(&mut self, source: Value, ty: Type) -> Option<Value> {
        if self.ty(source) == ty {
            return Some(source);
        }
        if let Some(bits) =
            self.as_bits(source).filter(|_| !ty.is_vector() && self.types().bits(ty) <= 64)
        {
            return Some(self.editor.body.number(ty, &bits));
        }
        let inner = self.as_cast(source, BitCast)?;
        // Poison in one lane would have spread to others, which only makes this more defined.
        Some(self.cast(BitCast, ty, inner))
    }

    fn truncation(&mut self, source: Value, ty: Type) -> Option<Value> {
        if let Some(bits) = self.as_bits(source) {
            return Some(self.editor.body.number(ty, &bits.truncate(ty.int_bits()?)));
        }
        let wanted = small_width(ty).map(mask);
        match self.kind(source) {
            Kind::Cast(op @ (ZExt | SExt | Trunc)) => {
                Some(self.resize(op, ty, self.operand(source, 0)))
            }
            Kind::Binary(BinaryOp::And) => {
                let (inner, kept) = self.as_with_constant(source, BinaryOp::And)?;
                if wanted? & !kept == 0 { Some(self.cast(Trunc, ty, inner)) } else { None }
            }
            Kind::Binary(BinaryOp::Or) => {
                let rest = self.without_idle_part(source, wanted?)?;
                Some(self.cast(Trunc, ty, rest))
            }
            Kind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)) => {
                // C widens a small counter to step it.
                let (wide, step) = self.as_with_constant(source, op)?;
                let narrow = self.as_cast(wide, ZExt).or(self.as_cast(wide, SExt))?;
                if self.ty(narrow) == ty {
                    Some(self.with_constant(op, narrow, step))
                } else {
                    None
                }
            }
            _ => self.cast_of_choice(Trunc, source, ty),
        }
    }

    fn zero_extension(&mut self, source: Value, ty: Type) -> Option<Value> {
        if let Some(bits) = self.as_bits(source) {
            return Some(self.editor.body.number(ty, &bits.zero_extend(ty.int_bits()?)));
        }
        if let Some(inner) = self.as_cast(source, ZExt) {
            return Some(self.cast(ZExt, ty, inner));
        }
        let Some(wide) = self.as_cast(source, Trunc) else {
            return self.cast_of_choice(ZExt, source, ty);
        };
        if self.has(source, Flags::NO_UNSIGNED_WRAP) {
            return Some(self.resize(ZExt, ty, wide));
        }
        small_width(ty)?;
        let kept = mask(self.ty(source).int_bits()?);
        if self.ty(wide) == ty { Some(self.with_constant(BinaryOp::And, wide, kept)) } else { None }
    }

    fn sign_extension(&mut self, source: Value, ty: Type) -> Option<Value> {
        if let Some(bits) = self.as_bits(source) {
            return Some(self.editor.body.number(ty, &bits.sign_extend(ty.int_bits()?)));
        }
        match self.kind(source) {
            Kind::Cast(op @ (ZExt | SExt)) => Some(self.cast(op, ty, self.operand(source, 0))),
            _ if self.was_wide(source, MAX_WIDENED_STEPS) => Some(self.widened(source, ty)),
            _ if is_non_negative(self, source) => {
                Some(self.build(Kind::Cast(ZExt), ty, &[source], Flags::NON_NEGATIVE))
            }
            _ => self.cast_of_choice(SExt, source, ty),
        }
    }

    /// Whether a value was wide, or comes from one by at most `steps` operations, and has lost
    /// nothing to overflow.
    fn was_wide(&self, value: Value, steps: u32) -> bool {
        use BinaryOp::{Add, Mul, Shl, Sub};
        let holds = |position| self.was_wide(self.operand(value, position), steps - 1);
        match self.kind(value) {
            _ if !self.has(value, Flags::NO_SIGNED_WRAP) => false,
            Kind::Cast(Trunc) => true,
            Kind::Binary(Shl) if steps > 0 => holds(0),
            Kind::Binary(Add | Sub | Mul) if steps > 0 => holds(0) || holds(1),
            _ => false,
        }
    }

    /// The sign extension of such a value, computed wide.
    fn widened(&mut self, narrow: Value, ty: Type) -> Value {
        let left = self.operand(narrow, 0);
        let Kind::Binary(op) = self.kind(narrow) else { return self.resize(SExt, ty, left) };
        let extension = if op == BinaryOp::Shl { ZExt } else { SExt };
        let left = self.cast(SExt, ty, left);
        let right = self.cast(extension, ty, self.operand(narrow, 1));
        self.build(Kind::Binary(op), ty, &[left, right], Flags::NO_SIGNED_WRAP)
    }

    /// Converts a choice between two constants by converting those.
    fn cast_of_choice(&mut self, op: CastOp, source: Value, ty: Type) -> Option<Value> {
        let [condition, first, second] = self.as_choice(source)?;
        self.constant(first)?;
        self.constant(second)?;
        let first = self.cast(op, ty, first);
        let second = self.cast(op, ty, second);
        Some(self.select(condition, first, second))
    }
}
