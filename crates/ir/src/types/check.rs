//! The rules and the limits of types, which the readers apply as they make each one.

use super::table::Types;
use super::ty::{Type, TypeKind};
use crate::limits::{MAX_ELEMENTS, MAX_INTEGER_BITS, MAX_NESTING};
use crate::macros::require;

pub(crate) const TYPED_POINTERS: &str =
    "typed pointers are from LLVM 16 or older; write `ptr`, or use a newer front end";
pub(crate) const FOREIGN: &str = "this type belongs to another target";

pub(crate) fn too_deep() -> String {
    format!("this is nested deeper than the limit of {MAX_NESTING}")
}

pub(crate) fn integer(bits: u64) -> Result<Type, String> {
    require!(
        (1..=MAX_INTEGER_BITS.into()).contains(&bits),
        "`i{bits}` is outside the limit of 1 to {MAX_INTEGER_BITS} bits"
    );
    Ok(Type::int(bits as u32))
}

pub(crate) fn vector(
    types: &Types,
    lanes: u64,
    element: Type,
    is_scalable: bool,
) -> Result<Type, String> {
    require!(
        (1..=MAX_ELEMENTS.into()).contains(&lanes),
        "a vector of {lanes} elements is outside the limit of 1 to {MAX_ELEMENTS}"
    );
    require!(
        element.is_primitive() && !element.is_vector(),
        "a vector cannot hold `{}`",
        types.display(element)
    );
    Ok(if is_scalable {
        Type::scalable_vector(element, lanes as u32)
    } else {
        Type::vector(element, lanes as u32)
    })
}

pub(crate) fn member(types: &Types, ty: Type) -> Result<Type, String> {
    require!(
        ty.is_primitive() || ty.is_aggregate(),
        "an aggregate cannot hold `{}`",
        types.display(ty)
    );
    Ok(ty)
}

pub(crate) fn depth(types: &Types, ty: Type) -> Result<Type, String> {
    if types.depth(ty) > MAX_NESTING { Err(too_deep()) } else { Ok(ty) }
}

pub(crate) fn function(
    types: &Types,
    result: Type,
    parameters: &[Type],
    is_variadic: bool,
) -> Result<Type, String> {
    let is_valid =
        !matches!(result.kind(), TypeKind::Function | TypeKind::Label | TypeKind::Metadata);
    require!(is_valid, "a function cannot return `{}`", types.display(result));
    Ok(types.function(result, parameters, is_variadic))
}

/// That a value has the type that its use states.
pub(crate) fn same(types: &Types, found: Type, expected: Type) -> Result<(), String> {
    require!(found == expected, "this {}", types.mismatch(found, expected));
    Ok(())
}

impl Types {
    /// Checks a type that was put together by hand, and not by a reader. Its members have been
    /// checked.
    pub fn check(&self, ty: Type) -> Result<Type, String> {
        match ty.kind() {
            TypeKind::Int(bits) => integer(bits.into()),
            TypeKind::Vector { element, lanes, is_scalable } => {
                vector(self, lanes.into(), self.check(element)?, is_scalable)
            }
            TypeKind::Array => {
                member(self, self.member(ty, 0))?;
                depth(self, ty)
            }
            TypeKind::Struct => {
                for &field in self.fields(ty) {
                    member(self, field)?;
                }
                depth(self, ty)
            }
            TypeKind::Function => {
                let signature = self.signature(ty);
                for &parameter in signature.parameters {
                    // An intrinsic may take these two.
                    if !matches!(parameter, Type::METADATA | Type::TOKEN) {
                        member(self, parameter)?;
                    }
                }
                function(self, signature.result, signature.parameters, signature.is_variadic)
            }
            _ => Ok(ty),
        }
    }

    /// What to say of a value of type `found` where `expected` is wanted, after naming it: the
    /// cast, if there is one.
    pub fn mismatch(&self, found: Type, expected: Type) -> String {
        use TypeKind::{Float, Int, Pointer};
        let same_shape = found.with_scalar(Type::I1) == expected.with_scalar(Type::I1);
        let order = self.bits(found).cmp(&self.bits(expected));
        let cast = match (found.scalar().kind(), expected.scalar().kind()) {
            (Int(_) | Float(_), Int(_) | Float(_)) if !same_shape && order.is_eq() => {
                Some("`bitcast`")
            }
            _ if !same_shape => None,
            (Int(_), Int(_)) => Some(if order.is_gt() { "`trunc`" } else { "`zext` or `sext`" }),
            (Float(_), Float(_)) if order.is_eq() => Some("`bitcast`"),
            (Float(_), Float(_)) => Some(if order.is_gt() { "`fptrunc`" } else { "`fpext`" }),
            (Int(_), Float(_)) => Some("`sitofp` or `uitofp`"),
            (Float(_), Int(_)) => Some("`fptosi` or `fptoui`"),
            (Pointer(_), Int(_)) => Some("`ptrtoint`"),
            (Int(_), Pointer(_)) => Some("`inttoptr`"),
            (Pointer(_), Pointer(_)) => Some("`addrspacecast`"),
            _ => None,
        };
        let advice = match (cast, found.scalar().kind()) {
            // A `trunc` would test only the lowest bit.
            (_, Int(_) | Pointer(_)) if same_shape && expected.scalar() == Type::I1 => {
                "; compare it with zero, by `icmp ne`".into()
            }
            (_, Float(_)) if same_shape && expected.scalar() == Type::I1 => {
                "; compare it with zero, by `fcmp une`".into()
            }
            (Some(cast), _) => format!("; convert it with {cast}"),
            (None, _) => String::new(),
        };
        format!(
            "has type `{}`, but `{}` is expected{advice}",
            self.display(found),
            self.display(expected)
        )
    }
}
