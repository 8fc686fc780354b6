//! Counting and reversing bits with shifts and masks, in steps that double (Warren, "Hacker's
//! Delight", chapters 5 and 7). The width is a power of two, at least 8.
//!
//! ```text
//! ctpop i8 x     =>     x = x - (x >> 1 & 0x55)
//!                       x = (x & 0x33) + (x >> 2 & 0x33)
//!                       x = x + (x >> 4) & 0x0f
//! ```

use seldag_base::WideInt;

use crate::graph::dag::Value;
use crate::graph::opcode::{Opcode, family};
use crate::legalize::forms::Rewriter;

const MOST_IN_A_BYTE: u32 = 255;

pub(crate) fn expand(b: &Rewriter, value: Value, opcode: family::Bits) -> Value {
    use family::Bits::*;
    let bits = b.bits(value);
    match opcode {
        Ctlz => {
            // Once the top one is smeared downwards, the only zeros are the leading ones.
            let mut smeared = value;
            for run in doubling(1, bits) {
                smeared = b.or(smeared, b.srl(smeared, run));
            }
            b.unary(Opcode::Ctpop, b.not(smeared))
        }
        // The mask has a one for each trailing zero.
        Cttz => b.unary(Opcode::Ctpop, b.and(b.not(value), b.sub(value, 1))),
        Ctpop => count_ones(b, value),
        ByteSwap => reverse_runs(b, value, 8, bits),
        BitReverse => {
            let swapped = if bits > 8 { b.unary(Opcode::ByteSwap, value) } else { value };
            reverse_runs(b, swapped, 1, 8)
        }
    }
}

fn count_ones(b: &Rewriter, value: Value) -> Value {
    let bits = b.bits(value);
    let pairs = b.sub(value, b.and(b.srl(value, 1), &alternating(bits, 1)));
    let [even, odd] = separate_runs(b, pairs, 2);
    let nibbles = b.add(even, odd);
    let mut counts = b.and(b.add(nibbles, b.srl(nibbles, 4)), &alternating(bits, 4));
    if bits > MOST_IN_A_BYTE {
        for run in doubling(8, bits) {
            let [even, odd] = separate_runs(b, counts, run);
            counts = b.add(even, odd);
        }
        return counts;
    }
    // No sum overflows its byte, so the top byte gathers all with no more masks.
    if (32..=64).contains(&bits) && b.is_legal(Opcode::Mul, b.ty(value)) {
        counts = b.mul(counts, (u64::MAX / 0xff) as i64);
    } else {
        for run in doubling(8, bits) {
            counts = b.add(counts, b.shl(counts, run));
        }
    }
    b.srl(counts, bits - 8)
}

/// The powers of two from `first` on that are less than `end`.
fn doubling(first: u32, end: u32) -> impl Iterator<Item = u32> {
    (first.ilog2()..end.ilog2()).map(|step| 1 << step)
}

/// Cuts `value` into runs of `run` bits. Gives the even ones, and the odd ones moved down to their
/// places.
fn separate_runs(b: &Rewriter, value: Value, run: u32) -> [Value; 2] {
    let mask = alternating(b.bits(value), run);
    [b.and(value, &mask), b.and(b.srl(value, run), &mask)]
}

/// Reverses the order of the runs of `unit` bits, within each group of `group` bits.
fn reverse_runs(b: &Rewriter, mut value: Value, unit: u32, group: u32) -> Value {
    for run in doubling(unit, group) {
        let [even, odd] = separate_runs(b, value, run);
        value = b.or(b.shl(even, run), odd);
    }
    value
}

/// From the lowest bit: `run` ones, `run` zeros, and so on.
fn alternating(bits: u32, run: u32) -> WideInt {
    let mut mask = WideInt::zero(bits);
    for start in (0..bits).step_by(2 * run as usize) {
        mask = mask.insert(start, &WideInt::ones(run));
    }
    mask
}
