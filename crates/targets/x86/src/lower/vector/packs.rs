//! Truncations of lanes that are clamped first, or are known to fit. The packing instructions
//! clamp, so they need no masks for those.
//!
//! ```text
//! truncate(min(max(x, -32768), 32767))     =>     packssdw x.low, x.high
//! truncate(x >> 24)                        =>     packuswb (packssdw ...), ...
//! ```

use seldag_dag::Signedness::{self, Signed, Unsigned};
use seldag_dag::{Builder, I32, Opcode, Value, ValueType};

use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::{self, op::*};
use crate::select::vector::MIDDLE_QUADS_EXCHANGED;

/// `source` truncated to `ty`.
pub fn pack(b: &Builder, source: Value, ty: ValueType, subtarget: Subtarget) -> Option<Value> {
    let from = b.ty(source);
    let bits = ty.scalar_bits();
    if !matches!((from.scalar_bits(), bits), (16 | 32, 8) | (32, 16))
        || from.bits() < 128
        || !from.bits().is_power_of_two()
    {
        return None;
    }
    let signs: &[Signedness] =
        if bits == 8 || subtarget.has(Features::SSE4_1) { &[Signed, Unsigned] } else { &[Signed] };
    let (mut vector, sign) = signs.iter().find_map(|&sign| {
        let fitting = || fits(b, source, bits, sign).then_some(source);
        Some((unclamped(b, source, bits, sign).or_else(fitting)?, sign))
    })?;
    while b.ty(vector).scalar_bits() > bits {
        let is_last = b.ty(vector).scalar_bits() == 2 * bits;
        vector = halve(b, vector, if is_last { sign } else { Signed }, subtarget);
    }
    Some(b.subvector(vector, 0, ty.lanes()))
}

/// The least and the greatest number of `bits` bits.
fn limits(bits: u32, sign: Signedness) -> [i64; 2] {
    sign.pick([-1 << (bits - 1), (1 << (bits - 1)) - 1], [0, (1 << bits) - 1])
}

/// The signed lanes that `vector` has clamped to `bits` bits.
fn unclamped(b: &Builder, vector: Value, bits: u32, sign: Signedness) -> Option<Value> {
    let [least, greatest] = limits(bits, sign);
    let inside = |value: Value, opcode, limit| {
        let is_match =
            b.opcode(value) == opcode && b.uniform_constant_of(b.operand(value, 1)) == Some(limit);
        is_match.then(|| b.operand(value, 0))
    };
    let raised = |value| inside(value, Opcode::Max(Signed), least);
    let lowered = |value| inside(value, Opcode::Min(Signed), greatest);
    // What is not negative has the same minimum without its sign.
    let lowered_last = lowered(vector)
        .or_else(|| inside(vector, Opcode::Min(Unsigned), greatest).filter(|_| least == 0));
    lowered_last.and_then(raised).or_else(|| raised(vector).and_then(lowered))
}

fn fits(b: &Builder, vector: Value, bits: u32, sign: Signedness) -> bool {
    let [_, greatest] = limits(bits, sign);
    let spare = i64::from(b.ty(vector).scalar_bits() - bits);
    let second = || b.uniform_constant_of(b.operand(vector, 1));
    match b.opcode(vector) {
        Opcode::Sra => sign == Signed && second() >= Some(spare),
        Opcode::Srl => second() >= Some(spare + sign.pick(1, 0)),
        Opcode::And | Opcode::Min(Unsigned) => {
            second().is_some_and(|limit| (0..=greatest).contains(&limit))
        }
        _ => false,
    }
}

/// Clamps each lane to half its width. The result has at least 128 bits, and ends in junk if need
/// be.
fn halve(b: &Builder, vector: Value, sign: Signedness, subtarget: Subtarget) -> Value {
    let from = b.ty(vector);
    let register_bits = if from.bits() >= 512 && subtarget.has(Features::AVX2) { 256 } else { 128 };
    let opcode = match from.scalar_bits() {
        16 => sign.pick(PACKSSWB_XX, PACKUSWB_XX),
        _ => sign.pick(PACKSSDW_XX, PACKUSDW_XX),
    };
    let opcode = Opcode::Instruction(table::sized(opcode, register_bits));
    let lanes = register_bits / from.scalar_bits();
    let ty = from.with_bits(from.scalar_bits() / 2).vector(2 * lanes);
    let mut registers = Vec::new();
    for start in (0..from.lanes()).step_by(2 * lanes as usize) {
        let starts = [start, (start + lanes) % from.lanes()];
        let mut packed =
            b.unfolded(opcode, &[ty], &starts.map(|at| b.subvector(vector, at, lanes)));
        if register_bits == 256 {
            let operands = [packed, b.constant(I32, MIDDLE_QUADS_EXCHANGED.into())];
            packed = b.unfolded(Opcode::Instruction(VPERMQ_YYI), &[ty], &operands);
        }
        registers.push(packed);
    }
    b.concat_all(&registers)
}
