//! Intrinsics of AVX-512, without its registers. One that works on each half of its vectors alone
//! becomes AVX2's twice, and a few others become generic operations.
//!
//! ```text
//! avx512.pshuf.b.512 x, y     =>     concat (avx2.pshuf.b x.low, y.low), (avx2.pshuf.b x.high, y.high)
//! ```

use seldag_dag::{Builder, IntrinsicCall, Opcode, Value, Values, one};

use crate::isa::subtarget::Subtarget;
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
