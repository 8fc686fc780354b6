//! Scalars into lanes, and lanes into scalars.

use seldag_dag::{Extension, Opcode, Pick, Value, ValueType};
use seldag_machine::{self as machine, Operand};

use super::gather::{gather, half_register, spread};
use super::shuffle::{ByteMask, permute, shuffle};
use super::simd::{HALF, Simd, by_width, register_bytes};
use crate::isa::features::Features;
use crate::isa::table::op::*;
use crate::select::patterns::Patterns;

/// An `xmm` register whose first lane, of `bits` bits, is `scalar`.
fn in_first_lane(v: &Simd, scalar: Value, bits: u32) -> Operand {
    let register = v.register(scalar);
    if v.ty(scalar).is_float() {
        return register;
    }
    v.patterns.apply(if bits == 64 { MOVQ_XR } else { MOVD_XR }, &[register])
}

/// The lane that `scalar` is, if it has been read from a vector with lanes like those of `ty`.
fn as_lane(v: &Simd, scalar: Value, ty: ValueType) -> Option<Pick> {
    match v.opcode(scalar) {
        Opcode::Undef => Some(Pick::Junk),
        Opcode::ExtractElement => {
            let [vector, index] = v.operands(scalar);
            let lane = v.constant_index(index).filter(|&lane| lane < v.ty(vector).lanes())?;
            (v.ty(vector).scalar() == ty.scalar()).then_some(Pick::Lane(vector, lane))
        }
        _ => None,
    }
}

pub fn splat(v: &Simd, ty: ValueType, scalar: Value) -> Operand {
    match as_lane(v, scalar, ty) {
        Some(pick) => gather(v, &vec![pick; ty.lanes() as usize]),
        None => spread(v, in_first_lane(v, scalar, ty.scalar_bits()), ty.scalar_bits()),
    }
}

pub fn build(v: &Simd, node: Value) -> Operand {
    let ty = v.ty(node);
    let scalars = v.operand_list(node);
    let picks: Option<Vec<Pick>> = scalars.iter().map(|&scalar| as_lane(v, scalar, ty)).collect();
    if let Some(picks) = picks {
        return gather(v, &picks);
    }
    let half = v.with_bytes(HALF);
    let mut halves = scalars.chunks((HALF / ty.scalar().bytes()) as usize);
    let mut next = || halves.next().and_then(|scalars| build_half(&half, ty, scalars));
    let low = next().unwrap_or_else(|| half.zero());
    if v.bytes == HALF { low } else { v.join(low, next()) }
}

/// The instruction that replaces a lane by a general register.
fn insertion(v: &Simd, ty: ValueType) -> Option<machine::Opcode> {
    let exists = !ty.is_float() && (ty.scalar_bits() == 16 || v.has(Features::SSE4_1));
    let opcodes = [PINSRB_XRI, PINSRW_XRI, PINSRD_XRI, PINSRQ_XRI];
    exists.then(|| by_width(ty.scalar_bits(), opcodes))
}

/// `None` if all lanes are undefined.
fn build_half(v: &Simd, ty: ValueType, scalars: &[Value]) -> Option<Operand> {
    let bits = ty.scalar_bits();
    let is_undefined = |scalar| v.opcode(scalar) == Opcode::Undef;
    let may_be_zero = |&scalar: &Value| is_undefined(scalar) || v.constant_of(scalar) == Some(0);
    // A move from a general register clears the other lanes.
    if !ty.is_float() && bits >= 32 && scalars[1..].iter().all(may_be_zero) {
        return Some(in_first_lane(v, scalars[0], bits));
    }
    if bits == 8 && insertion(v, ty).is_none() && scalars.iter().all(|&at| !is_undefined(at)) {
        return Some(build_from_pairs(v, scalars));
    }
    let Some(opcode) = insertion(v, ty) else { return interleave(v, bits, scalars) };
    let mut result = None;
    for (lane, &scalar) in (0..).zip(scalars).filter(|&(_, &scalar)| !is_undefined(scalar)) {
        result = Some(match result {
            None if lane == 0 => in_first_lane(v, scalar, bits),
            _ => v.with_two(opcode, [result.unwrap_or_else(|| v.zero()), v.register(scalar)], lane),
        });
    }
    result
}

/// Joins each two bytes in a general register, since moves from those are the bottleneck.
fn build_from_pairs(v: &Simd, bytes: &[Value]) -> Operand {
    let mut result = None;
    for (lane, pair) in (0..).zip(bytes.chunks(2)) {
        let mut low = v.register(pair[0]);
        if !matches!(v.opcode(pair[0]), Opcode::Load(_, Extension::Any | Extension::Zero))
            || v.place_of(pair[0]).access.size != 1
        {
            low = v.patterns.apply(MOVZXB32_RR, &[low]);
        }
        let high = v.patterns.apply(SHL32_RI, &[v.register(pair[1]), Operand::Immediate(8)]);
        let word = v.patterns.apply(OR32_RR, &[high, low]);
        result = Some(match result {
            None => v.patterns.apply(MOVD_XR, &[word]),
            Some(so_far) => v.with_two(PINSRW_XRI, [so_far, word], lane),
        });
    }
    result.expect("there are lanes")
}

/// Joins the lanes in a tree of unpacks.
fn interleave(v: &Simd, bits: u32, scalars: &[Value]) -> Option<Operand> {
    if let &[scalar] = scalars {
        return (v.opcode(scalar) != Opcode::Undef).then(|| in_first_lane(v, scalar, bits));
    }
    let (low, high) = scalars.split_at(scalars.len() / 2);
    let opcodes = [PUNPCKLBW_XX, PUNPCKLWD_XX, PUNPCKLDQ_XX, PUNPCKLQDQ_XX];
    let opcode = by_width(bits * low.len() as u32, opcodes);
    let low = interleave(v, bits, low);
    let Some(high) = interleave(v, bits, high) else { return low };
    Some(v.op(opcode, low.unwrap_or(high), high))
}

pub fn extract(v: &Simd, vector: Value, lane: u32) -> Operand {
    let ty = v.ty(vector);
    let size = ty.scalar().bytes();
    let start = lane * size % register_bytes(ty);
    let v = &v.with_bytes(HALF);
    let source = half_register(v, vector, start / HALF);
    let start = start % HALF;
    if start > 0 && insertion(v, ty).is_some() {
        let opcodes = [PEXTRB_RXI, PEXTRW_RXI, PEXTRD_RXI, PEXTRQ_RXI];
        return v.with_number(by_width(8 * size, opcodes), source, start / size);
    }
    let first = permute(v, source, ByteMask::new(|byte| (byte < size).then_some(start + byte)));
    if ty.is_float() { first } else { v.apply(if size == 8 { MOVQ_RX } else { MOVD_RX }, &[first]) }
}

/// A register whose first lane is the one that `element` extracts, if a store of `bits` bits can
/// take it from there, and nothing wants it in a general register.
pub fn lane_to_store(patterns: &Patterns, element: Value, bits: u32) -> Option<Operand> {
    let v = &Simd { patterns, bytes: HALF };
    let [vector, index] = v.operands(element);
    let lane = v.constant_index(index).filter(|&lane| lane < v.ty(vector).lanes())?;
    if bits < 32 || v.ty(vector).scalar_bits() != bits || !v.has_one_use(element) {
        return None;
    }
    let start = lane * bits / 8;
    let mask = ByteMask::new(|byte| (byte < bits / 8).then_some(start % HALF + byte));
    Some(permute(v, half_register(v, vector, start / HALF), mask))
}

pub fn insert(v: &Simd, vector: Value, scalar: Value, lane: u32) -> Operand {
    let ty = v.ty(vector);
    let size = ty.scalar().bytes();
    let place = lane * size % v.bytes;
    let start = place % HALF;
    let half = &v.with_bytes(HALF);
    let old = half_register(half, vector, place / HALF);
    let new = match insertion(v, ty) {
        Some(opcode) => half.with_two(opcode, [old, v.register(scalar)], start / size),
        None => {
            let is_new = |byte| (start..start + size).contains(&byte);
            let mask = ByteMask::new(|at| Some(if is_new(at) { HALF + at - start } else { at }));
            shuffle(half, [old, in_first_lane(v, scalar, 8 * size)], mask)
        }
    };
    if v.bytes == HALF {
        return new;
    }
    let which = Operand::Immediate((place / HALF).into());
    v.patterns.apply(VINSERTF128_YXI, &[v.register(vector), new, which])
}
