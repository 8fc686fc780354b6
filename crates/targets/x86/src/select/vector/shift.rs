//! Shifts of lanes. No instruction shifts bytes, none shifts 64 bits with their sign, and only AVX2
//! shifts each lane by an amount of its own.

use seldag_dag::Opcode::{self, Shl, Sra, Srl};
use seldag_dag::Value;
use seldag_machine::Operand;

use super::integer::multiply;
use super::simd::{Simd, by_width};
use crate::isa::features::Features;
use crate::isa::table::op::*;

pub fn shift(v: &Simd, kind: Opcode, vector: Value, amounts: Value) -> Operand {
    let bits = v.ty(vector).scalar_bits();
    let source = v.register(vector);
    if let Some(amount) = v.uniform_constant_of(amounts) {
        return by_number(v, kind, bits, source, amount as u32 % bits);
    }
    if kind == Sra && bits == 64 {
        return with_sign(v, bits, source, |source| by_vector(v, Srl, source, amounts));
    }
    by_vector(v, kind, source, amounts)
}

/// An arithmetic shift from a logical one: the shifted sign bit is flipped and then taken away.
fn with_sign(
    v: &Simd,
    bits: u32,
    source: Operand,
    logical: impl Fn(Operand) -> Operand,
) -> Operand {
    let sign = logical(v.uniform(bits, 1 << (bits - 1)));
    v.op(if bits == 8 { PSUBB_XX } else { PSUBQ_XX }, v.op(PXOR_XX, logical(source), sign), sign)
}

pub fn by_number(v: &Simd, kind: Opcode, bits: u32, source: Operand, amount: u32) -> Operand {
    const HIGH_HALVES: u32 = 0b11_11_01_01;
    let in_bytes = |opcode, kept: u32| {
        v.op(PAND_XX, v.with_number(opcode, source, amount), v.uniform(8, kept.into()))
    };
    let plain = |opcodes| v.with_number(by_width(bits, opcodes), source, amount);
    match (kind, bits) {
        (Shl, _) if amount == 1 => {
            v.op(by_width(bits, [PADDB_XX, PADDW_XX, PADDD_XX, PADDQ_XX]), source, source)
        }
        (Shl, 8) => in_bytes(PSLLW_XI, 0xff << amount),
        (Srl, 8) => in_bytes(PSRLW_XI, 0xff >> amount),
        (Sra, 8) if amount == 7 => v.op(PCMPGTB_XX, v.zero(), source),
        (Sra, 64) if amount == 63 => {
            v.with_number(PSHUFD_XXI, v.with_number(PSRAD_XI, source, 31), HIGH_HALVES)
        }
        (Sra, 64) if amount <= 32 && v.has(Features::SSE4_1) => {
            const HIGH_WORDS: u32 = 0b1100_1100;
            let high = v.with_number(PSRAD_XI, source, amount.min(31));
            v.with_two(PBLENDW_XXI, [v.with_number(PSRLQ_XI, source, amount), high], HIGH_WORDS)
        }
        (Sra, 8 | 64) => {
            let sign = v.uniform(bits, 1 << (bits - 1 - amount));
            let flipped = v.op(PXOR_XX, by_number(v, Srl, bits, source, amount), sign);
            v.op(if bits == 8 { PSUBB_XX } else { PSUBQ_XX }, flipped, sign)
        }
        (Shl, _) => plain([PSLLW_XI, PSLLW_XI, PSLLD_XI, PSLLQ_XI]),
        (Srl, _) => plain([PSRLW_XI, PSRLW_XI, PSRLD_XI, PSRLQ_XI]),
        _ => plain([PSRAW_XI, PSRAW_XI, PSRAD_XI, PSRAD_XI]),
    }
}

/// Shifts all lanes by the low 64 bits of `count`.
fn by_count(v: &Simd, kind: Opcode, bits: u32, source: Operand, count: Operand) -> Operand {
    let opcodes = match kind {
        Shl => [PSLLW_XX, PSLLW_XX, PSLLD_XX, PSLLQ_XX],
        Srl => [PSRLW_XX, PSRLW_XX, PSRLD_XX, PSRLQ_XX],
        _ => [PSRAW_XX, PSRAW_XX, PSRAD_XX, PSRAD_XX],
    };
    v.op(by_width(bits, opcodes), source, count)
}

fn by_vector(v: &Simd, kind: Opcode, source: Operand, amounts: Value) -> Operand {
    const HIGH_QUAD: u32 = 0b11_10_11_10;
    let bits = v.ty(amounts).scalar_bits();
    if bits > 8
        && let Some(scalar) = v.splat_of(amounts)
    {
        // The scalar may be wider than a lane, with junk in its high bits.
        let amount = v.patterns.apply(MOVZXB32_RR, &[v.register(scalar)]);
        return by_count(v, kind, bits, source, v.patterns.apply(MOVD_XR, &[amount]));
    }
    if bits >= 32 && v.has(Features::AVX2) {
        let opcode = match (kind, bits) {
            (Shl, 32) => VPSLLVD_XX,
            (Shl, _) => VPSLLVQ_XX,
            (Srl, 32) => VPSRLVD_XX,
            (Srl, _) => VPSRLVQ_XX,
            _ => VPSRAVD_XX,
        };
        return v.op(opcode, source, v.register(amounts));
    }
    if bits == 64 {
        let counts = v.register(amounts);
        let high = by_count(v, kind, bits, source, v.with_number(PSHUFD_XXI, counts, HIGH_QUAD));
        return v.op(MOVSD_XX, high, by_count(v, kind, bits, source, counts));
    }
    if kind == Shl
        && let Some(bytes) = v.constant_bytes(amounts)
    {
        let size = bits as usize / 8;
        let power = |lane: &[u8]| (1u32 << (u32::from(lane[0]) % bits)).to_le_bytes();
        let powers = bytes.chunks(size).flat_map(|lane| power(lane).into_iter().take(size));
        return multiply(v, bits, source, v.constant(&powers.collect::<Vec<u8>>()));
    }
    bit_by_bit(v, kind, bits, source, v.register(amounts))
}

/// For each bit of the amounts, shifts the lanes that have it.
fn bit_by_bit(v: &Simd, kind: Opcode, bits: u32, mut source: Operand, amounts: Operand) -> Operand {
    for bit in 0..bits.ilog2() {
        // What a wider shift brings in from the next lane does not reach the sign.
        let at_sign = by_number(v, Shl, bits.max(16), amounts, bits - 1 - bit);
        let has_bit = by_number(v, Sra, bits, at_sign, bits - 1);
        source = v.blend(has_bit, by_number(v, kind, bits, source, 1 << bit), source);
    }
    source
}
