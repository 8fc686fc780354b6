//! Intrinsics of AVX-512, without its registers. One that works on each half of its vectors alone
//! becomes AVX2's twice, and a few others become generic operations.
//!
//! ```text
//! avx512.pshuf.b.512 x, y     =>     concat (avx2.pshuf.b x.low, y.low), (avx2.pshuf.b x.high, y.high)
//! ```

use seldag_dag::Signedness::Signed;
use seldag_dag::{Builder, I16, I32, I64, IntrinsicCall, Opcode, Value, ValueType, Values, one};

use crate::isa::subtarget::Subtarget;
use crate::isa::table::op::*;
use crate::lower::intrinsics;

/// How the names start that are AVX2's but for their first part.
const LIKE_AVX2: [&str; 8] = ["pack", "pavg", "pmul", "psad", "pshuf.b", "psll", "psrl", "psra"];

/// The result and the chain of `call`, if it is one of these.
pub fn lower(b: &Builder, call: &IntrinsicCall, subtarget: Subtarget) -> Option<(Values, Value)> {
    let name = call.name.strip_prefix("llvm.x86.")?;
    let &[ty] = call.results else { return None };
    let is_whole = |value: Value| b.ty(value).is_vector() && b.ty(value).bits() == ty.bits();
    let starts = |stem| name.strip_prefix("avx512.").is_some_and(|rest| rest.starts_with(stem));
    let value = match *call.arguments {
        [first, second, third, table]
            if starts("pternlog.") && [first, second, third].map(|it| b.ty(it)) == [ty; 3] =>
        {
            by_truth_table(b, b.constant_of(table)? as u8, &[first, second, third])
        }
        [vector, indices] if starts("permvar.") && b.ty(vector) == ty && is_whole(indices) => {
            permuted(b, vector, indices)
        }
        [low, indices, high]
            if starts("vpermi2var.") && [b.ty(low), b.ty(high)] == [ty; 2] && is_whole(indices) =>
        {
            permuted(b, b.concat(low, high), indices)
        }
        [sum, left, right]
            if b.ty(sum) == ty && [sum, left, right].map(is_whole) == [true; 3] && starts("vp") =>
        {
            b.bitcast(add_products(b, &name["avx512.".len()..], [sum, left, right])?, ty)
        }
        _ if ty.is_vector() && ty.bits() == 512 => in_halves(b, call, &narrower(name)?, subtarget)?,
        _ => return None,
    };
    Some((one(value), call.chain))
}

/// The intrinsic that does the same on 256 bits.
fn narrower(name: &str) -> Option<String> {
    let stem = name.strip_suffix(".512")?;
    let narrow = match stem.strip_prefix("avx512.") {
        None => format!("{stem}.256"),
        Some("pmaddw.d") => "avx2.pmadd.wd".into(),
        Some("pmaddubs.w") => "avx2.pmadd.ub.sw".into(),
        Some(rest) if LIKE_AVX2.iter().any(|start| rest.starts_with(start)) => {
            format!("avx2.{rest}")
        }
        Some(_) => return None,
    };
    Some(format!("llvm.x86.{narrow}"))
}

fn in_halves(b: &Builder, call: &IntrinsicCall, name: &str, subtarget: Subtarget) -> Option<Value> {
    let ty = call.results[0];
    let half = |index: u32| {
        let part = |&value: &Value| {
            let lanes = b.ty(value).lanes() / 2;
            let is_split = b.ty(value).is_vector() && b.ty(value).bits() == ty.bits();
            if is_split { b.subvector(value, index * lanes, lanes) } else { value }
        };
        let arguments: Values = call.arguments.iter().map(part).collect();
        let results = [ty.vector(ty.lanes() / 2)];
        let narrow = IntrinsicCall { name, arguments: &arguments, results: &results, ..*call };
        intrinsics::lower(b, &narrow, subtarget).map(|(values, _)| values[0])
    };
    Some(b.concat(half(0)?, half(1)?))
}

/// The intrinsics of IFMA and VNNI.
fn add_products(b: &Builder, name: &str, operands: [Value; 3]) -> Option<Value> {
    let bits = Some(b.ty(operands[0]).bits()).filter(|bits| [128, 256, 512].contains(bits))?;
    let as_lanes =
        |lane: ValueType| operands.map(|it| b.bitcast(it, lane.vector(bits / lane.bits())));
    let (kind, _) = name.split_once('.')?;
    if let Some(half @ ("l" | "h")) = kind.strip_prefix("vpmadd52") {
        let [sum, left, right] = as_lanes(I64);
        return Some(b.add(sum, product_of_52_bits(b, left, right)[usize::from(half == "h")]));
    }
    let [sum, ..] = as_lanes(I32);
    let [_, left, right] = as_lanes(I16);
    let products = match kind {
        "vpdpwssd" => add_pairs(b, left, right),
        "vpdpbusd" | "vpdpbusds" => {
            let even = add_pairs(b, b.and(left, 0xff), b.sra(b.shl(right, 8), 8));
            b.add(even, add_pairs(b, b.srl(left, 8), b.sra(right, 8)))
        }
        _ => return None,
    };
    Some(b.binary(
        if kind == "vpdpbusds" { Opcode::AddSat(Signed) } else { Opcode::Add },
        sum,
        products,
    ))
}

/// The low and the high 52 bits of the product of the low 52 bits, by way of limbs of 26.
fn product_of_52_bits(b: &Builder, left: Value, right: Value) -> [Value; 2] {
    const LIMB: u32 = 26;
    let low_bits = |value, count: u32| b.and(value, (1i64 << count) - 1);
    let limbs = |factor| [low_bits(factor, LIMB), low_bits(b.srl(factor, LIMB), LIMB)];
    let [[left_low, left_high], [right_low, right_high]] = [left, right].map(limbs);
    let lowest = b.mul(left_low, right_low);
    let middle = b.add(b.mul(left_low, right_high), b.mul(left_high, right_low));
    let carry = b.srl(b.add(middle, b.srl(lowest, LIMB)), LIMB);
    [
        low_bits(b.add(lowest, b.shl(middle, LIMB)), 2 * LIMB),
        b.add(b.mul(left_high, right_high), carry),
    ]
}

/// `pmaddwd`, on vectors of words that fill one or more registers.
fn add_pairs(b: &Builder, left: Value, right: Value) -> Value {
    let lanes = b.ty(left).lanes();
    let is_long = lanes > 8 && b.is_legal(Opcode::Mul, I32.vector(8));
    let (opcode, step) = if is_long { (PMADDWD_YY, 16) } else { (PMADDWD_XX, 8) };
    let mut parts = Vec::new();
    for start in (0..lanes).step_by(step as usize) {
        let sides = [left, right].map(|side| b.subvector(side, start, step));
        parts.push(b.unfolded(Opcode::Instruction(opcode), &[I32.vector(step / 2)], &sides));
    }
    b.concat_all(&parts)
}

/// The function of `inputs` whose results `table` lists. The first input picks its half.
fn by_truth_table(b: &Builder, table: u8, inputs: &[Value]) -> Value {
    let (&first, rest) = inputs.split_first().expect("there is an input");
    let count = 1 << rest.len();
    let ones = (1 << count) - 1;
    let [if_clear, if_set] = [table & ones, table >> count & ones];
    let part = |table: u8| match table {
        0 => b.constant(b.ty(first), 0),
        _ if table == ones => b.constant(b.ty(first), -1),
        _ => by_truth_table(b, table, rest),
    };
    b.xor(part(if_clear), b.and(first, part(if_clear ^ if_set)))
}

/// The lanes of `table` that the low bits of `indices` name.
fn permuted(b: &Builder, table: Value, indices: Value) -> Value {
    let ty = b.ty(table);
    b.build_vector(ty.vector(b.ty(indices).lanes()), |lane| {
        let index = b.and(b.zero_extend(b.lane(indices, lane), b.pointer_type()), ty.lanes() - 1);
        b.node(Opcode::ExtractElement, ty.scalar(), &[table, index])
    })
}
