//! The rules for conversions. An integer never turns back into the pointer that it came from, since
//! the two may differ in provenance.

use seldag_ir::CastOp::{self, *};
use seldag_ir::{BinaryOp, Flags, Kind, Type, Value};

use super::simplifier::Simplifier;
use crate::analysis::fold::{mask, small_width};
use crate::analysis::known::{is_non_negative, is_undefined};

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
            _ if let Some(wide) = self.widened(source, ty) => Some(wide),
            _ if is_non_negative(self, source) => {
                Some(self.build(Kind::Cast(ZExt), ty, &[source], Flags::NON_NEGATIVE))
            }
            _ => self.cast_of_choice(SExt, source, ty),
        }
    }

    /// The sign extension of a value that was wide, or of arithmetic on one that cannot overflow.
    fn widened(&mut self, narrow: Value, ty: Type) -> Option<Value> {
        use BinaryOp::{Add, Mul, Shl, Sub};
        let never_wraps = |value| self.has(value, Flags::NO_SIGNED_WRAP);
        let was_wide = |value| self.as_cast(value, Trunc).filter(|_| never_wraps(value));
        if let Some(wide) = was_wide(narrow) {
            return Some(self.resize(SExt, ty, wide));
        }
        let Kind::Binary(op @ (Add | Sub | Mul | Shl)) = self.kind(narrow) else { return None };
        let (left, right) = self.as_binary(narrow, op)?;
        let has_wide_operand = was_wide(left).is_some() || (op != Shl && was_wide(right).is_some());
        if !never_wraps(narrow) || !has_wide_operand {
            return None;
        }
        let operands =
            [self.cast(SExt, ty, left), self.cast(if op == Shl { ZExt } else { SExt }, ty, right)];
        Some(self.build(Kind::Binary(op), ty, &operands, Flags::NO_SIGNED_WRAP))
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
