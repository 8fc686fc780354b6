//! The type rules of the operations that can be constant expressions as well as instructions.

use super::verifier::Check;
use crate::code::instruction::Kind;
use crate::code::operators::CastOp;
use crate::code::values::{Value, Values};
use crate::macros::require;
use crate::types::table::Types;
use crate::types::ty::{Type, TypeKind};

pub(crate) fn check_operation(types: &Types, values: &Values, value: Value) -> Check {
    let result = values.ty(value);
    let ty = |operand| values.ty(operand);
    let compares = |left, right| ty(left) == ty(right) && result == ty(left).with_scalar(Type::I1);
    let is_valid = match (values.kind(value), values.operands(value)) {
        (Kind::Binary(op), &[left, right]) => {
            let (is_right_kind, kind) = if op.is_float() {
                (result.scalar().is_float(), "floats")
            } else {
                (result.scalar().is_int(), "integers")
            };
            require!(
                is_right_kind,
                "`{}` needs {kind}, not `{}`",
                op.keyword(),
                types.display(result)
            );
            ty(left) == result && ty(right) == result
        }
        (Kind::ICmp(_), &[left, right]) => {
            (ty(left).scalar().is_int() || ty(left).scalar().is_pointer()) && compares(left, right)
        }
        (Kind::FCmp(_), &[left, right]) => ty(left).scalar().is_float() && compares(left, right),
        (Kind::Cast(op), &[source]) => return check_cast(types, op, ty(source), result),
        (Kind::GetElementPtr(source), &[pointer, ref indices @ ..]) => {
            check_indices(types, values, source, indices)?;
            let mut vectors = values
                .operands(value)
                .iter()
                .map(|&operand| ty(operand))
                .filter(|ty| ty.is_vector());
            result.scalar().is_pointer()
                && ty(pointer).scalar() == result.scalar()
                && vectors.clone().next().is_some() == result.is_vector()
                && vectors.all(|vector| have_same_shape(vector, result))
        }
        (Kind::Splat, &[lane]) => result.is_vector() && ty(lane) == result.scalar(),
        (Kind::ExtractElement, &[vector, index]) => {
            ty(vector).is_vector() && ty(vector).scalar() == result && ty(index).is_int()
        }
        (Kind::InsertElement, &[vector, lane, index]) => {
            result.is_vector()
                && ty(vector) == result
                && ty(lane) == result.scalar()
                && ty(index).is_int()
        }
        (Kind::ShuffleVector, &[first, second, mask]) => {
            check_mask(values, mask, ty(first))?;
            ty(first).is_vector()
                && ty(first) == ty(second)
                && result == ty(mask).with_scalar(ty(first).scalar())
        }
        _ => false,
    };
    if is_valid { Ok(()) } else { Err(mismatch(types, values, value)) }
}

#[cold]
pub(super) fn mismatch(types: &Types, values: &Values, value: Value) -> String {
    let operands = values
        .operands(value)
        .iter()
        .take(8)
        .map(|&operand| types.display(values.ty(operand)).to_string());
    let operands = operands.collect::<Vec<_>>().join(", ");
    let result = types.display(values.ty(value));
    format!("this operation cannot take ({operands}) and give `{result}`")
}

pub(super) fn have_same_shape(first: Type, second: Type) -> bool {
    first.with_scalar(Type::I1) == second.with_scalar(Type::I1)
}

pub(super) fn check_cast(types: &Types, op: CastOp, from: Type, to: Type) -> Check {
    use TypeKind::{Float, Int, Pointer};
    let is_lane_wise = match (op, from.scalar().kind(), to.scalar().kind()) {
        (CastOp::Trunc, Int(from), Int(to)) => from > to,
        (CastOp::ZExt | CastOp::SExt, Int(from), Int(to)) => from < to,
        (CastOp::FPTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
        (CastOp::FPExt, Float(from), Float(to)) => from.bits() < to.bits(),
        (CastOp::FPToUI | CastOp::FPToSI, Float(_), Int(_))
        | (CastOp::UIToFP | CastOp::SIToFP, Int(_), Float(_)) => true,
        (CastOp::PtrToInt | CastOp::PtrToAddr, Pointer(_), Int(_))
        | (CastOp::IntToPtr, Int(_), Pointer(_)) => true,
        (CastOp::AddrSpaceCast, Pointer(from), Pointer(to)) => from != to,
        _ => false,
    };
    let keeps_bits = || match (from.scalar().kind(), to.scalar().kind()) {
        (Int(_) | Float(_), Int(_) | Float(_)) => types.bits(from) == types.bits(to),
        (Pointer(first), Pointer(second)) => first == second && from.lanes() == to.lanes(),
        _ => false,
    };
    let is_valid = match op {
        CastOp::BitCast => from.is_scalable() == to.is_scalable() && keeps_bits(),
        _ => is_lane_wise && have_same_shape(from, to),
    };
    require!(
        is_valid,
        "`{}` cannot turn `{}` into `{}`",
        op.keyword(),
        types.display(from),
        types.display(to)
    );
    Ok(())
}

fn check_indices(types: &Types, values: &Values, mut ty: Type, indices: &[Value]) -> Check {
    require!(types.is_sized(ty), "`{}` has no size to step by", types.display(ty));
    for (position, &index) in indices.iter().enumerate() {
        require!(values.ty(index).scalar().is_int(), "an index must be an integer");
        ty = match ty.kind() {
            _ if position == 0 => ty,
            TypeKind::Array | TypeKind::Vector { .. } => types.member(ty, 0),
            TypeKind::Struct => match values.field_number(index) {
                Some(_) if values.ty(index).scalar() != Type::I32 => {
                    return Err("the number of a struct's field must be an `i32`".into());
                }
                Some(field) if field < types.member_count(ty) => types.member(ty, field),
                _ => {
                    return Err(format!(
                        "an index is not the number of a field of `{}`",
                        types.display(ty)
                    ));
                }
            },
            _ => return Err(format!("`{}` cannot be indexed", types.display(ty))),
        };
    }
    Ok(())
}

fn check_mask(values: &Values, mask: Value, source: Type) -> Check {
    let is_lane = |&lane: &Value| match values.kind(lane) {
        Kind::Int(index) => index < 2 * u64::from(source.lanes()),
        kind => matches!(kind, Kind::Undef | Kind::Poison),
    };
    let ty = values.ty(mask);
    let is_constant = matches!(
        values.kind(mask),
        Kind::Aggregate | Kind::Splat | Kind::Zero | Kind::Undef | Kind::Poison
    );
    require!(
        is_constant
            && ty.is_vector()
            && ty.scalar() == Type::I32
            && ty.is_scalable() == source.is_scalable(),
        "the mask of a shuffle must be a constant vector of `i32`"
    );
    require!(
        values.operands(mask).iter().all(is_lane),
        "the mask of a shuffle picks a lane that does not exist"
    );
    Ok(())
}
