//! Operations on vectors in terms of other ones on whole vectors, where the shared expansion would
//! go lane by lane.

use seldag_dag::{Builder, Extension, I8, Opcode, Reduction, Value, Values};

/// A lane-wise operation, as one on each half of its vectors.
pub fn in_halves(b: &Builder, node: Value) -> Value {
    let lanes = b.ty(node).lanes() / 2;
    let [low, high] = [0, lanes].map(|start| {
        let halves = b.operand_list(node).into_iter().map(|it| b.subvector(it, start, lanes));
        b.node(b.opcode(node), b.ty(node).vector(lanes), &halves.collect::<Values>())
    });
    b.concat(low, high)
}

/// Combines the upper half of the lanes with the lower half, until one is left.
pub fn reduce(b: &Builder, node: Value, reduction: Reduction) -> Option<Value> {
    let mut vector = b.operand(node, 0);
    let mut lanes = b.ty(vector).lanes();
    if lanes < 2 || !lanes.is_power_of_two() || b.ty(vector).bits() > 256 {
        return None;
    }
    if b.ty(vector).bits() == 256 {
        lanes /= 2;
        let [low, high] = [0, lanes].map(|start| b.subvector(vector, start, lanes));
        vector = b.binary(reduction.opcode(), low, high);
    }
    let ty = b.ty(vector).vector(128 / b.ty(vector).scalar_bits());
    vector = b.padded(vector, ty.lanes());
    while lanes > 1 {
        lanes /= 2;
        // Picking just one lane would make a splat.
        let source_of = |lane| (lane < lanes.max(2)).then_some((lane + lanes) % ty.lanes());
        let upper = b.shuffle(vector, b.undef(ty), (0..ty.lanes()).map(source_of).collect());
        vector = b.binary(reduction.opcode(), vector, upper);
    }
    Some(b.resize(b.lane(vector, 0), b.ty(node), Extension::Any))
}

pub fn funnel_shift(b: &Builder, node: Value) -> Value {
    let [high, low, amounts] = b.operands(node);
    let bits = b.ty(node).scalar_bits();
    let is_left = b.opcode(node) == Opcode::FunnelLeft;
    if let Some(amount) = b.uniform_constant_of(amounts) {
        return match amount as u32 % bits {
            0 if is_left => high,
            0 => low,
            amount => {
                let left = if is_left { amount } else { bits - amount };
                b.or(b.shl(high, left), b.srl(low, bits - left))
            }
        };
    }
    // The other side is shifted in two steps, since the whole width at once gives junk.
    let own = b.and(amounts, bits - 1);
    let rest = b.xor(own, bits - 1);
    if is_left {
        b.or(b.shl(high, own), b.srl(b.srl(low, 1), rest))
    } else {
        b.or(b.shl(b.shl(high, 1), rest), b.srl(low, own))
    }
}

pub fn swap_bytes(b: &Builder, vector: Value) -> Value {
    let ty = b.ty(vector);
    let bytes = b.bitcast(vector, I8.vector(ty.bytes()));
    let mask = (0..ty.bytes()).map(|byte| Some(byte ^ (ty.scalar().bytes() - 1))).collect();
    b.bitcast(b.shuffle(bytes, b.undef(b.ty(bytes)), mask), ty)
}
