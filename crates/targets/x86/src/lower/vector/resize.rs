//! Extensions, truncations and conversions of lanes.
//!
//! One side of these is mostly shorter than a register, so they are lowered before the type
//! legalizer would widen it, and the other side with it.
//!
//! ```text
//! zero_extend v4i16 x to v4i32     =>     pmovzxwd (x, junk)
//! truncate v8i32 x to v8i16        =>     shuffle x[0..4], x[4..8], the even words
//! ```

use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{Action, Builder, Extension, F32, I32, Opcode, Operation, Value, ValueType};
use seldag_machine as machine;

use crate::isa::features::Features;
use crate::isa::subtarget::Subtarget;
use crate::isa::table::{self, op::*};

pub fn action(Operation { opcode, result, operand, .. }: Operation) -> Action {
    match (opcode, operand.scalar_bits(), result.scalar_bits()) {
        (Opcode::IntToFp(Signed) | Opcode::FpToInt(Signed), 32, 32) => Action::Legal,
        (Opcode::Extend(_) | Opcode::Truncate | Opcode::FpExtend | Opcode::FpRound, ..)
        | (Opcode::IntToFp(_), ..=32, _)
        | (Opcode::FpToInt(Signed), _, ..=32)
        | (Opcode::FpToInt(Unsigned), _, ..=16) => Action::Custom,
        _ => Action::Expand,
    }
}

/// `None` has the node split first.
pub fn lower(b: &Builder, node: Value, subtarget: Subtarget) -> Option<Value> {
    let ty = b.ty(node);
    let source = b.operand(node, 0);
    let from = b.ty(source);
    if ty.lanes() == 1 {
        return None;
    }
    let integers = ty.with_scalar(I32);
    let convert = |opcode| in_one_instruction(b, opcode, source, ty);
    match b.opcode(node) {
        Opcode::Truncate => truncate(b, source, ty, subtarget),
        Opcode::Extend(extension) => extend(b, source, ty, extension, subtarget),
        Opcode::FpExtend => convert(CVTPS2PD_XX),
        Opcode::FpRound => convert(CVTPD2PS_XX),
        Opcode::FpToInt(_) if ty != integers => {
            Some(b.truncate(b.node(Opcode::FpToInt(Signed), integers, &[source]), ty))
        }
        Opcode::FpToInt(_) => convert(CVTTPD2DQ_XX),
        Opcode::IntToFp(sign) if from != integers => {
            let extended = b.resize(source, integers, sign.extension());
            Some(b.node(Opcode::IntToFp(Signed), ty, &[extended]))
        }
        Opcode::IntToFp(Signed) => convert(CVTDQ2PD_XX),
        _ => Some(from_unsigned(b, source, ty)),
    }
}

/// The type of the register that has `ty` as its first lanes.
fn filled(ty: ValueType) -> ValueType {
    ty.vector(ty.bits().next_power_of_two().max(128) / ty.scalar_bits())
}

/// The first lanes of `vector`, as a `ty`.
fn first_lanes(b: &Builder, vector: Value, ty: ValueType) -> Value {
    b.subvector(vector, 0, ty.lanes())
}

/// An instruction that changes the width of lanes, if both sides fit registers.
fn in_one_instruction(
    b: &Builder,
    opcode: machine::Opcode,
    source: Value,
    ty: ValueType,
) -> Option<Value> {
    let from = filled(b.ty(source));
    if !b.is_legal_type(from) || !b.is_legal_type(filled(ty)) {
        return None;
    }
    let opcode = table::sized(opcode, from.bits().max(filled(ty).bits()));
    let operand = b.padded(source, from.lanes());
    Some(first_lanes(b, b.unfolded(Opcode::Instruction(opcode), &[filled(ty)], &[operand]), ty))
}

fn extend(
    b: &Builder,
    source: Value,
    ty: ValueType,
    extension: Extension,
    subtarget: Subtarget,
) -> Option<Value> {
    let from = b.ty(source).scalar_bits();
    let to = ty.scalar_bits();
    if !subtarget.has(Features::SSE4_1)
        && b.ty(source).bits() == 128
        && extension != Extension::Sign
    {
        // The unpacks of the high halves need no shuffle first.
        let zero = b.constant(b.ty(source), 0);
        let halves = [0, ty.lanes() / 2].map(|start| {
            b.resize(interleave(b, source, zero, start), ty.vector(ty.lanes() / 2), extension)
        });
        return Some(b.concat(halves[0], halves[1]));
    }
    if !b.is_legal_type(filled(ty)) {
        return None;
    }
    if filled(ty).bits() == 256 && !subtarget.has(Features::AVX2) {
        let border = 128 / to;
        let part =
            |start, lanes| b.resize(b.subvector(source, start, lanes), ty.vector(lanes), extension);
        return Some(b.concat(part(0, border), part(border, ty.lanes() - border)));
    }
    if subtarget.has(Features::SSE4_1) {
        let [signed, unsigned] = match (from, to) {
            (8, 16) => [PMOVSXBW_XX, PMOVZXBW_XX],
            (8, 32) => [PMOVSXBD_XX, PMOVZXBD_XX],
            (8, _) => [PMOVSXBQ_XX, PMOVZXBQ_XX],
            (16, 32) => [PMOVSXWD_XX, PMOVZXWD_XX],
            (16, _) => [PMOVSXWQ_XX, PMOVZXWQ_XX],
            _ => [PMOVSXDQ_XX, PMOVZXDQ_XX],
        };
        let opcode = if extension == Extension::Sign { signed } else { unsigned };
        return in_one_instruction(b, opcode, source, ty);
    }
    let mut vector = b.padded(source, 128 / from);
    // With its copies below it, a lane is extended by one shift. None shifts 64 bits with a sign.
    while b.ty(vector).scalar_bits() < to.min(32) {
        let zero = b.constant(b.ty(vector), 0);
        vector = interleave(b, vector, if extension == Extension::Zero { zero } else { vector }, 0);
    }
    if extension == Extension::Sign && from < 32 {
        vector = b.sra(vector, to.min(32) - from);
    }
    if to == 64 {
        let is_signed = extension == Extension::Sign;
        let high = if is_signed { b.sra(vector, 31) } else { b.constant(b.ty(vector), 0) };
        vector = interleave(b, vector, high, 0);
    }
    Some(first_lanes(b, vector, ty))
}

/// Lanes of twice the width, from their low and their high halves, from lane `start` on.
fn interleave(b: &Builder, low: Value, high: Value, start: u32) -> Value {
    let ty = b.ty(low);
    let high_start = if high == low { 0 } else { ty.lanes() };
    let mask = (0..ty.lanes()).map(|lane| Some(start + lane / 2 + lane % 2 * high_start)).collect();
    b.bitcast(b.shuffle(low, high, mask), ty.with_bits(2 * ty.scalar_bits()).vector(ty.lanes() / 2))
}

/// Halves the width of the lanes and the number of registers, step by step.
fn truncate(b: &Builder, source: Value, ty: ValueType, subtarget: Subtarget) -> Option<Value> {
    let from = b.ty(source);
    if subtarget.has(Features::AVX2) && from.bits() >= 512 && from.bits().is_power_of_two() {
        let lanes = 256 / from.scalar_bits();
        let mut halved = Vec::new();
        for start in (0..from.lanes()).step_by(2 * lanes as usize) {
            let pair = [start, start + lanes].map(|start| b.subvector(source, start, lanes));
            halved.push(low_parts(b, &pair, from.scalar_bits() / 2));
        }
        return Some(b.truncate(b.concat_all(&halved), ty));
    }
    if ty.bits() > 128 {
        let border = ty.lanes().next_power_of_two() / 2;
        let part = |start, lanes| b.truncate(b.subvector(source, start, lanes), ty.vector(lanes));
        return Some(b.concat(part(0, border), part(border, ty.lanes() - border)));
    }
    let per_register = 128 / b.ty(source).scalar_bits();
    let mut registers = Vec::new();
    for start in (0..ty.lanes()).step_by(per_register as usize) {
        let part = b.subvector(source, start, per_register.min(ty.lanes() - start));
        registers.push(b.padded(part, per_register));
    }
    while b.ty(registers[0]).scalar_bits() > ty.scalar_bits() {
        // `pshufb` takes the rest of the way at once.
        let is_direct = registers.len() == 1 && subtarget.has(Features::SSSE3);
        let from = b.ty(registers[0]).scalar_bits();
        let to = if is_direct { ty.scalar_bits() } else { from / 2 };
        registers = registers.chunks(2).map(|pair| low_parts(b, pair, to)).collect();
    }
    Some(first_lanes(b, registers[0], ty))
}

/// The low `bits` bits of each lane of one or two registers.
fn low_parts(b: &Builder, registers: &[Value], bits: u32) -> Value {
    let wide = b.ty(registers[0]);
    let ty = wide.with_bits(bits).vector(wide.bits() / bits);
    let count = wide.lanes() * registers.len() as u32;
    let stride = wide.scalar_bits() / bits;
    let mask = (0..ty.lanes()).map(|lane| (lane < count).then_some(lane * stride)).collect();
    let second = registers.get(1).map_or(b.undef(ty), |&second| b.bitcast(second, ty));
    b.shuffle(b.bitcast(registers[0], ty), second, mask)
}

/// Both halves of 16 bits convert exactly, so only their sum rounds.
fn from_unsigned(b: &Builder, source: Value, ty: ValueType) -> Value {
    let convert = |half| b.node(Opcode::IntToFp(Signed), ty, &[half]);
    let is_single = ty.scalar() == F32;
    let scale = if is_single { 65536f32.to_bits().into() } else { 65536f64.to_bits() as i64 };
    let scale = b.bitcast(b.constant(ty.as_integer(), scale), ty);
    let high = b.binary(Opcode::FMul, convert(b.srl(source, 16)), scale);
    b.binary(Opcode::FAdd, high, convert(b.and(source, 0xffff)))
}
