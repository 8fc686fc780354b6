//! Operations on widened lanes that one instruction does on the narrow ones.
//!
//! ```text
//! truncate((zext x + zext y + 1) >> 1)     =>     pavgb x, y
//! truncate((sext x * sext y) >> 16)        =>     pmulhw x, y
//! ```

use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{Builder, Extension, Opcode, Value, ValueType};

use crate::isa::table::op::*;

pub fn combine(b: &Builder, node: Value) -> Option<Value> {
    if b.opcode(node) != Opcode::Truncate {
        return None;
    }
    let ty = b.ty(node);
    let shift = b.operand(node, 0);
    if !matches!(b.opcode(shift), Opcode::Srl | Opcode::Sra) || !b.is_legal_type(ty) {
        return None;
    }
    let [wide, amount] = b.operands(shift);
    let has_room = b.ty(wide).scalar_bits() >= 2 * ty.scalar_bits();
    match (b.opcode(wide), b.uniform_constant_of(amount)?, ty.scalar_bits()) {
        (Opcode::Add, 1, 8 | 16) if has_room && ty.bits() == 128 => average(b, wide, ty),
        (Opcode::Mul, 16, 16) if has_room => high_product(b, wide, ty),
        _ => None,
    }
}

/// The `ty` that `wide` is this extension of.
fn narrow(b: &Builder, wide: Value, extension: Extension, ty: ValueType) -> Option<Value> {
    let is_extension = b.opcode(wide) == Opcode::Extend(extension);
    is_extension.then(|| b.operand(wide, 0)).filter(|&source| b.ty(source) == ty)
}

fn average(b: &Builder, sum: Value, ty: ValueType) -> Option<Value> {
    let [mut inner, mut third] = b.operands(sum);
    if b.opcode(inner) != Opcode::Add {
        std::mem::swap(&mut inner, &mut third);
    }
    if b.opcode(inner) != Opcode::Add {
        return None;
    }
    let [first, second] = b.operands(inner);
    let [left, right] = match [second, third].map(|term| b.uniform_constant_of(term)) {
        [Some(1), _] => [first, third],
        [_, Some(1)] => [first, second],
        _ => return None,
    };
    let sides = [narrow(b, left, Extension::Zero, ty)?, narrow(b, right, Extension::Zero, ty)?];
    let opcode = if ty.scalar_bits() == 8 { PAVGB_XX } else { PAVGW_XX };
    Some(b.unfolded(Opcode::Instruction(opcode), &[ty], &sides))
}

fn high_product(b: &Builder, product: Value, ty: ValueType) -> Option<Value> {
    let [left, right] = b.operands(product);
    [Signed, Unsigned].into_iter().find_map(|sign| {
        let left = narrow(b, left, sign.extension(), ty)?;
        let right = narrow(b, right, sign.extension(), ty)?;
        Some(b.binary(Opcode::MulHigh(sign), left, right))
    })
}
