//! Operations on widened lanes that one instruction does on the narrow ones.
//!
//! ```text
//! truncate((zext x + zext y + 1) >> 1)     =>     pavgb x, y
//! truncate((sext x * sext y) >> 16)        =>     pmulhw x, y
//! ```

use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{Builder, Extension, I32, Opcode, Value, ValueType};

use crate::isa::table::op::*;

pub fn combine(b: &Builder, node: Value) -> Option<Value> {
    if b.ty(node).scalar() == I32
        && matches!(b.opcode(node), Opcode::Add | Opcode::Sub | Opcode::Sra | Opcode::Srl)
    {
        return with_products_of_words(b, node);
    }
    if b.opcode(node) == Opcode::Abs {
        return distance(b, b.operand(node, 0));
    }
    if b.opcode(node) != Opcode::Truncate {
        return None;
    }
    let ty = b.ty(node);
    let shift = b.operand(node, 0);
    if b.opcode(shift) == Opcode::SubSat(Unsigned) {
        return narrow_difference(b, shift, ty);
    }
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

/// The magnitude of a difference of unsigned bytes or words, which needs no wider lanes. One of the
/// two clamped differences is zero.
fn distance(b: &Builder, difference: Value) -> Option<Value> {
    if b.opcode(difference) != Opcode::Sub {
        return None;
    }
    let wide = b.ty(difference);
    let [left, right] = b.operands(difference);
    [8, 16].into_iter().find_map(|bits| {
        let source = |side| narrow(b, side, Extension::Zero, wide.with_bits(bits));
        let [left, right] = [source(left)?, source(right)?];
        let clamped = |first, second| b.binary(Opcode::SubSat(Unsigned), first, second);
        Some(b.zero_extend(b.or(clamped(left, right), clamped(right, left)), wide))
    })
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

/// What is subtracted can be clamped before a loop, if it comes from there.
fn narrow_difference(b: &Builder, difference: Value, ty: ValueType) -> Option<Value> {
    let [left, right] = b.operands(difference);
    let is_invariant = b.definition(right) != right || b.splat_of(right).is_some();
    if !is_invariant || !matches!(ty.scalar_bits(), 8 | 16) {
        return None;
    }
    let left = narrow(b, left, Extension::Zero, ty)?;
    let clamped = |value| b.binary(Opcode::Min(Unsigned), value, (1 << ty.scalar_bits()) - 1);
    let right = match b.splat_of(b.definition(right)).filter(|&lane| b.bits(lane) == b.bits(right))
    {
        Some(lane) => b.splat(ty, b.truncate(clamped(lane), ty.scalar())),
        None => b.truncate(clamped(right), ty),
    };
    Some(b.binary(Opcode::SubSat(Unsigned), left, right))
}

/// Whether each lane of 32 bits is known to be the sign extension of its low word.
fn is_word(b: &Builder, vector: Value) -> bool {
    let vector = b.definition(vector);
    let second = || b.uniform_constant_of(b.operand(vector, 1));
    match b.opcode(vector) {
        Opcode::Extend(Extension::Sign) => b.bits(b.operand(vector, 0)) <= 16,
        Opcode::Extend(Extension::Zero) => b.bits(b.operand(vector, 0)) < 16,
        Opcode::SignExtendInReg(bits) => bits <= 16,
        Opcode::Sra => second() >= Some(16),
        Opcode::And => second().is_some_and(|mask| (0..=0x7fff).contains(&mask)),
        _ => b
            .splat_of(vector)
            .is_some_and(|lane| b.bits(lane) == 32 && b.known_bits(lane).signed_bits(32) <= 16),
    }
}

/// `node`, with cheaper products as its operands. A product is not replaced where it is made, since
/// a user that keeps only its high word has a better instruction still.
fn with_products_of_words(b: &Builder, node: Value) -> Option<Value> {
    let operands: [Value; 2] = b.operands(node);
    if b.uniform_constant_of(operands[1]) == Some(16) {
        return None;
    }
    let cheaper = operands
        .map(|operand| (b.opcode(operand) == Opcode::Mul).then(|| product_of_words(b, operand))?);
    cheaper[0].or(cheaper[1])?;
    Some(b.binary(
        b.opcode(node),
        cheaper[0].unwrap_or(operands[0]),
        cheaper[1].unwrap_or(operands[1]),
    ))
}

/// `pmaddwd` adds the products of two pairs of words. With the high word of one factor clear, that
/// of the other does not matter.
fn product_of_words(b: &Builder, product: Value) -> Option<Value> {
    let ty = b.ty(product);
    let factors = b.operands(product);
    if ty.scalar() != I32
        || !ty.lanes().is_multiple_of(4)
        || !factors.iter().all(|&at| is_word(b, at))
    {
        return None;
    }
    let [left, right] = factors.map(|factor| {
        let source = b.operand_list(factor).first().copied();
        let is_extension = b.opcode(factor) == Opcode::Extend(Extension::Sign);
        source.filter(|&source| is_extension && b.bits(source) == 16)
    });
    let cleared = right.map_or_else(|| b.and(factors[1], 0xffff), |words| b.zero_extend(words, ty));
    let other = left.map_or(factors[0], |words| b.resize(words, ty, Extension::Any));
    let is_long = ty.lanes().is_multiple_of(8) && b.is_legal(Opcode::Mul, I32.vector(8));
    let (opcode, lanes) = if is_long { (PMADDWD_YY, 8) } else { (PMADDWD_XX, 4) };
    let mut parts = Vec::new();
    for start in (0..ty.lanes()).step_by(lanes as usize) {
        let sides = [other, cleared].map(|side| b.subvector(side, start, lanes));
        parts.push(b.unfolded(Opcode::Instruction(opcode), &[I32.vector(lanes)], &sides));
    }
    Some(b.concat_all(&parts))
}

fn high_product(b: &Builder, product: Value, ty: ValueType) -> Option<Value> {
    let [left, right] = b.operands(product);
    [Signed, Unsigned].into_iter().find_map(|sign| {
        let left = narrow(b, left, sign.extension(), ty)?;
        let right = narrow(b, right, sign.extension(), ty)?;
        Some(b.binary(Opcode::MulHigh(sign), left, right))
    })
}
