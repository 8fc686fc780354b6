//! Which operations can make which promises.

use super::attributes::holds_only_floats;
use crate::code::instruction::{Flags, Kind};
use crate::code::operators::{BinaryOp, CastOp};
use crate::code::values::{Value, Values};
use crate::types::table::Types;

impl Types {
    /// The flags that an instruction or a constant expression may have.
    pub fn allowed_flags(&self, values: &Values, value: Value) -> Flags {
        use BinaryOp::{AShr, Add, LShr, Mul, Or, SDiv, Shl, Sub, UDiv};
        let wrapping = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
        let is_float = || holds_only_floats(self, values.ty(value));
        match values.kind(value) {
            Kind::Binary(Add | Sub | Mul | Shl) | Kind::Cast(CastOp::Trunc) => wrapping,
            Kind::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Kind::Binary(Or) => Flags::DISJOINT,
            Kind::Cast(CastOp::ZExt | CastOp::UIToFP) => Flags::NON_NEGATIVE,
            Kind::ICmp(_) => Flags::SAME_SIGN,
            Kind::GetElementPtr(_) => wrapping | Flags::IN_BOUNDS,
            Kind::FNeg | Kind::FCmp(_) | Kind::Cast(CastOp::FPTrunc | CastOp::FPExt) => Flags::FAST,
            Kind::Binary(_) | Kind::Phi | Kind::Select if is_float() => Flags::FAST,
            kind if kind.call().is_some() && !kind.is_terminator() && is_float() => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}
