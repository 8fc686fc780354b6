//! Arithmetic on integer lanes. The products that have no instruction are made of those that do.

use seldag_dag::Signedness::{self, Signed, Unsigned};
use seldag_dag::{Opcode, Selected, Value, rules};
use seldag_machine::Operand;

use super::simd::{Simd, by_width};
use crate::isa::features::Features;
use crate::isa::table::op::*;

pub fn select(v: &Simd, node: Value) -> Option<Selected> {
    let bits = v.ty(node).scalar_bits();
    let each = |opcodes, x, y| v.op(by_width(bits, opcodes), v.register(x), v.register(y));
    // Legalization leaves only the widths that exist.
    let up_to_32 = |[byte, word, double]: [_; 3], x, y| each([byte, word, double, double], x, y);
    let up_to_16 = |[byte, word]: [_; 2], x, y| up_to_32([byte, word, word], x, y);
    let is_ones = |value| v.uniform_constant_of(value) == Some(-1);
    rules! { v, node;
        and_not:        And(Xor(x, ones), y) if is_ones(ones) => PANDN_XX(x, y);
        bitwise:        And|Or|Xor(x, y) => PAND_XX|POR_XX|PXOR_XX(x, y);
        add:            Add(x, y) => each([PADDB_XX, PADDW_XX, PADDD_XX, PADDQ_XX], x, y);
        subtract:       Sub(x, y) => each([PSUBB_XX, PSUBW_XX, PSUBD_XX, PSUBQ_XX], x, y);
        multiply:       Mul(x, y) if bits == 64 => multiply_quads(v, x, y);
        multiply:       Mul(x, y) => multiply(v, bits, v.register(x), v.register(y));
        high_products:  MulHigh[sign](x, y) => multiply_high(v, bits, sign, x, y);
        add_clamped:    AddSat[sign](x, y)
            => up_to_16(sign.pick([PADDSB_XX, PADDSW_XX], [PADDUSB_XX, PADDUSW_XX]), x, y);
        subtract_clamped: SubSat[sign](x, y)
            => up_to_16(sign.pick([PSUBSB_XX, PSUBSW_XX], [PSUBUSB_XX, PSUBUSW_XX]), x, y);
        least:          Min[Signed](x, y) => up_to_32([PMINSB_XX, PMINSW_XX, PMINSD_XX], x, y);
        least:          Min[Unsigned](x, y) => up_to_32([PMINUB_XX, PMINUW_XX, PMINUD_XX], x, y);
        greatest:       Max[Signed](x, y) => up_to_32([PMAXSB_XX, PMAXSW_XX, PMAXSD_XX], x, y);
        greatest:       Max[Unsigned](x, y) => up_to_32([PMAXUB_XX, PMAXUW_XX, PMAXUD_XX], x, y);
        magnitude:      Abs(x)
            => v.apply(by_width(bits, [PABSB_XX, PABSW_XX, PABSD_XX, PABSD_XX]), &[v.register(x)]);
        count_ones:     Ctpop(x) => count_ones(v, bits, v.register(x));
    }
}

/// The low halves of the products of lanes of up to 32 bits.
pub fn multiply(v: &Simd, bits: u32, left: Operand, right: Operand) -> Operand {
    match bits {
        8 => {
            let even = v.op(PAND_XX, v.op(PMULLW_XX, left, right), v.uniform(16, 0xff));
            let high_right = v.op(PAND_XX, right, v.uniform(16, 0xff00));
            v.op(POR_XX, even, v.op(PMULLW_XX, v.with_number(PSRLW_XI, left, 8), high_right))
        }
        16 => v.op(PMULLW_XX, left, right),
        _ if v.has(Features::SSE4_1) => v.op(PMULLD_XX, left, right),
        _ => halves_of_products(v, PMULUDQ_XX, [left, right], 0),
    }
}

/// One half of each 64-bit product of lanes of 32 bits. `opcode` multiplies the even lanes.
fn halves_of_products(
    v: &Simd,
    opcode: seldag_machine::Opcode,
    factors: [Operand; 2],
    half: u32,
) -> Operand {
    const ODD_LANES: u32 = 0b11_11_01_01;
    let odd_factors = factors.map(|factor| v.with_number(PSHUFD_XXI, factor, ODD_LANES));
    let gathered = |factors: [Operand; 2]| {
        v.with_number(PSHUFD_XXI, v.apply(opcode, &factors), half | (2 + half) << 2)
    };
    v.op(PUNPCKLDQ_XX, gathered(factors), gathered(odd_factors))
}

fn multiply_high(v: &Simd, bits: u32, sign: Signedness, left: Value, right: Value) -> Operand {
    let factors = [left, right].map(|factor| v.register(factor));
    if bits == 16 {
        return v.apply(sign.pick(PMULHW_XX, PMULHUW_XX), &factors);
    }
    if sign == Unsigned || v.has(Features::SSE4_1) {
        return halves_of_products(v, sign.pick(PMULDQ_XX, PMULUDQ_XX), factors, 1);
    }
    // A negative factor was read as 2^32 more than it is.
    let excess = |own, other| v.op(PAND_XX, v.with_number(PSRAD_XI, own, 31), other);
    let both = v.op(PADDD_XX, excess(factors[0], factors[1]), excess(factors[1], factors[0]));
    v.op(PSUBD_XX, halves_of_products(v, PMULUDQ_XX, factors, 1), both)
}

/// Whether each 64-bit lane is known to be this extension of its low half.
fn is_extended(v: &Simd, vector: Value, sign: Signedness) -> bool {
    let vector = v.definition(vector);
    let fits =
        |number: i64| sign.pick(i32::try_from(number).is_ok(), u32::try_from(number).is_ok());
    let second = || v.uniform_constant_of(v.operand(vector, 1));
    match v.opcode(vector) {
        Opcode::Splat => {
            let known = v.known_bits(v.operand(vector, 0));
            sign.pick(known.signed_bits(64), known.unsigned_bits(64)) <= 32
        }
        Opcode::And => second().is_some_and(|mask| mask >= 0 && fits(mask)),
        Opcode::Srl => sign == Unsigned && second() >= Some(32),
        Opcode::Sra => sign == Signed && second() >= Some(32),
        Opcode::Instruction(PMOVZXDQ_XX | PMOVZXDQ_YX) => sign == Unsigned,
        Opcode::Instruction(PMOVZXWQ_XX | PMOVZXWQ_YX | PMOVZXBQ_XX | PMOVZXBQ_YX) => true,
        Opcode::Instruction(PMOVSXDQ_XX | PMOVSXDQ_YX | PMOVSXWQ_XX | PMOVSXWQ_YX)
        | Opcode::Instruction(PMOVSXBQ_XX | PMOVSXBQ_YX) => sign == Signed,
        _ => false,
    }
}

/// A register with the same low 32 bits in each lane as `vector`. No instruction shifts 64 bits
/// with their sign, but those of 32 bits will do here.
fn low_halves(v: &Simd, vector: Value) -> Operand {
    // The source of a shift by at least 32, and by how much more.
    let long_shift = |shifted: Value, opcode| {
        let amount = (v.opcode(shifted) == opcode).then(|| v.operand(shifted, 1))?;
        let amount = v.uniform_constant_of(amount).filter(|amount| (32..64).contains(amount))?;
        Some((v.operand(shifted, 0), amount as u32 - 32))
    };
    let shift = |opcode, source, amount| match amount {
        0 => source,
        _ => v.with_number(opcode, source, amount),
    };
    let Some((raised, down)) = long_shift(vector, Opcode::Sra) else { return v.register(vector) };
    let high = match long_shift(raised, Opcode::Shl) {
        Some((source, up)) => shift(PSLLD_XI, v.register(source), up),
        None => shift(PSRLQ_XI, v.register(raised), 32),
    };
    shift(PSRAD_XI, high, down)
}

fn multiply_quads(v: &Simd, left: Value, right: Value) -> Operand {
    if v.has(Features::SSE4_1) && is_extended(v, left, Signed) && is_extended(v, right, Signed) {
        return v.op(PMULDQ_XX, low_halves(v, left), low_halves(v, right));
    }
    let [first, second] = [left, right].map(|factor| v.register(factor));
    let mut crossed = None;
    for (value, own, other) in [(left, first, second), (right, second, first)] {
        if !is_extended(v, value, Unsigned) {
            let product = v.op(PMULUDQ_XX, v.with_number(PSRLQ_XI, own, 32), other);
            crossed = Some(crossed.map_or(product, |sum| v.op(PADDQ_XX, sum, product)));
        }
    }
    let low = v.op(PMULUDQ_XX, first, second);
    crossed.map_or(low, |sum| v.op(PADDQ_XX, low, v.with_number(PSLLQ_XI, sum, 32)))
}

/// Looks each four bits up in a table, and adds the counts of each lane.
fn count_ones(v: &Simd, bits: u32, vector: Operand) -> Operand {
    let table: Vec<u8> = (0..16u8).map(|nibble| nibble.count_ones() as u8).collect();
    let count =
        |nibbles| v.op(PSHUFB_XX, v.repeated(&table), v.op(PAND_XX, nibbles, v.uniform(8, 0x0f)));
    let in_bytes = v.op(PADDB_XX, count(vector), count(v.with_number(PSRLW_XI, vector, 4)));
    let in_words = || v.op(PMADDUBSW_XX, in_bytes, v.uniform(8, 1));
    match bits {
        8 => in_bytes,
        16 => in_words(),
        32 => v.op(PMADDWD_XX, in_words(), v.uniform(16, 1)),
        _ => v.op(PSADBW_XX, in_bytes, v.zero()),
    }
}
