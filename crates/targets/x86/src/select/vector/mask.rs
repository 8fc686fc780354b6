//! Compares of vectors, and the masks that they give.
//!
//! A lane of a mask is all ones or all zeros, and the lanes of one mask fill a register. That is an
//! `xmm` one, unless there are 32. A compare of `ymm` registers gives lanes of twice that size, so
//! a user that wants those has the compare, and any logic after it, selected again at that size.

use seldag_dag::Condition::{self, *};
use seldag_dag::{FloatCondition, Opcode, Selected, Value, rules};
use seldag_machine::Operand;

use super::shift::by_number;
use super::simd::{HALF, Simd, WHOLE, by_width, register_bytes};
use crate::isa::features::Features;
use crate::isa::table::op::*;

/// How many operations on masks are looked through.
const MAX_DEPTH: u32 = 4;

/// A compare or a bitwise operation whose result is a mask.
pub fn select(v: &Simd, node: Value) -> Option<Selected> {
    let in_own_size = || {
        if v.bytes == WHOLE || !comes_whole(v, node, MAX_DEPTH) {
            return compute(v, node, 0);
        }
        let whole = compute(&v.with_bytes(WHOLE), node, MAX_DEPTH);
        v.op(PACKSSWB_XX, v.half_of(whole, 0), v.half_of(whole, 1))
    };
    rules! { v, node;
        to_mask: SetCC() => in_own_size();
        compare_floats: FSetCC() => in_own_size();
        mask_logic: And|Or|Xor() => in_own_size();
    }
}

/// Whether `mask` is best computed in a `ymm` register.
fn comes_whole(v: &Simd, mask: Value, depth: u32) -> bool {
    let is_whole = |operand| comes_whole(v, v.operand(mask, operand), depth - 1);
    match v.opcode(mask) {
        Opcode::SetCC(_) | Opcode::FSetCC(_) => v.ty(v.operand(mask, 0)).bytes() == WHOLE,
        Opcode::And | Opcode::Or | Opcode::Xor if depth > 0 => is_whole(0) || is_whole(1),
        _ => false,
    }
}

/// `mask`, with lanes that fill a register of the size of `v`.
pub fn filling(v: &Simd, mask: Value) -> Operand {
    at_depth(v, mask, MAX_DEPTH)
}

fn at_depth(v: &Simd, mask: Value, depth: u32) -> Operand {
    if register_bytes(v.ty(mask)) == v.bytes {
        v.register(mask)
    } else if let Some(bytes) = v.constant_bytes(mask) {
        v.constant(&bytes)
    } else if comes_whole(v, mask, depth) {
        compute(v, mask, depth)
    } else {
        v.apply(PMOVSXBW_XX, &[v.register(mask)])
    }
}

fn compute(v: &Simd, mask: Value, depth: u32) -> Operand {
    let [left, right] = v.operands(mask);
    let logic = |opcode| {
        v.apply(opcode, &[left, right].map(|side| at_depth(v, side, depth.saturating_sub(1))))
    };
    match v.opcode(mask) {
        Opcode::SetCC(condition) => match compare(v, condition, left, right) {
            (result, false) => result,
            (opposite, true) => v.not(opposite),
        },
        Opcode::FSetCC(condition) => compare_floats(v, condition, left, right),
        Opcode::And => logic(PAND_XX),
        Opcode::Or => logic(POR_XX),
        _ => logic(PXOR_XX),
    }
}

/// The mask of `condition` or of its opposite, and whether it is the opposite.
fn compare(v: &Simd, condition: Condition, left: Value, right: Value) -> (Operand, bool) {
    let bits = v.ty(left).scalar_bits();
    if condition == SLt && bits == 64 && v.is_zero(right) {
        return (by_number(v, Opcode::Sra, bits, v.register(left), 63), false);
    }
    let mut sides = [left, right].map(|side| v.register(side));
    if matches!(condition, SLt | SGe | ULt | UGe) {
        sides.reverse();
    }
    let is_opposite = matches!(condition, Ne | SLe | SGe | ULe | UGe);
    if matches!(condition, Eq | Ne) {
        return (equal(v, bits, sides), is_opposite);
    }
    if matches!(condition, SLt | SLe | SGt | SGe) {
        return (greater(v, bits, sides), is_opposite);
    }
    if bits == 8 || (bits < 64 && v.has(Features::SSE4_1)) {
        let least = v.apply(by_width(bits, [PMINUB_XX, PMINUW_XX, PMINUD_XX, PMINUD_XX]), &sides);
        return (equal(v, bits, [least, sides[0]]), !is_opposite);
    }
    let flipped = sides.map(|side| v.op(PXOR_XX, side, v.uniform(bits, 1 << (bits - 1))));
    (greater(v, bits, flipped), is_opposite)
}

fn equal(v: &Simd, bits: u32, sides: [Operand; 2]) -> Operand {
    const HALVES_EXCHANGED: u32 = 0b10_11_00_01;
    if bits < 64 || v.has(Features::SSE4_1) {
        return v.apply(by_width(bits, [PCMPEQB_XX, PCMPEQW_XX, PCMPEQD_XX, PCMPEQQ_XX]), &sides);
    }
    let halves = v.apply(PCMPEQD_XX, &sides);
    v.op(PAND_XX, v.with_number(PSHUFD_XXI, halves, HALVES_EXCHANGED), halves)
}

fn greater(v: &Simd, bits: u32, sides: [Operand; 2]) -> Operand {
    const HIGH_HALVES: u32 = 0b11_11_01_01;
    if bits < 64 || v.has(Features::SSE4_2) {
        return v.apply(by_width(bits, [PCMPGTB_XX, PCMPGTW_XX, PCMPGTD_XX, PCMPGTQ_XX]), &sides);
    }
    // Where the high halves are equal, that of the difference is the borrow from the low ones.
    let difference = v.op(PSUBQ_XX, sides[1], sides[0]);
    let by_low_halves = v.op(PAND_XX, difference, v.apply(PCMPEQD_XX, &sides));
    let by_either = v.op(POR_XX, by_low_halves, v.apply(PCMPGTD_XX, &sides));
    v.with_number(PSHUFD_XXI, by_either, HIGH_HALVES)
}

fn compare_floats(v: &Simd, condition: FloatCondition, left: Value, right: Value) -> Operand {
    use FloatCondition::*;
    let opcode = if v.ty(left).scalar_bits() == 32 { CMPPS_XXI } else { CMPPD_XXI };
    let [left, right] = [left, right].map(|side| v.register(side));
    let test = |predicate| v.with_two(opcode, [left, right], predicate);
    let mirrored = |predicate| v.with_two(opcode, [right, left], predicate);
    match condition {
        Never => v.zero(),
        Always => v.uniform(8, -1),
        OEq => test(0),
        OLt => test(1),
        OLe => test(2),
        Unordered => test(3),
        UNe => test(4),
        UGe => test(5),
        UGt => test(6),
        Ordered => test(7),
        OGt => mirrored(1),
        OGe => mirrored(2),
        ULe => mirrored(5),
        ULt => mirrored(6),
        UEq if v.has(Features::AVX) => test(8),
        ONe if v.has(Features::AVX) => test(12),
        UEq => v.op(POR_XX, test(0), test(3)),
        ONe => v.op(PAND_XX, test(4), test(7)),
    }
}

/// In each lane one of two vectors.
pub fn choose(v: &Simd, mask: Value, mut sides: [Value; 2]) -> Operand {
    let is_own_compare = |operand| v.has_one_use(mask) && v.ty(operand).bytes() == v.bytes;
    let chooser = match v.opcode(mask) {
        Opcode::SetCC(condition) if is_own_compare(v.operand(mask, 0)) => {
            let [left, right] = v.operands(mask);
            let (result, is_opposite) = compare(v, condition, left, right);
            if is_opposite {
                sides.reverse();
            }
            result
        }
        _ => filling(v, mask),
    };
    let [if_set, if_clear] = sides;
    if v.is_zero(if_clear) {
        v.op(PAND_XX, chooser, v.register(if_set))
    } else if v.is_zero(if_set) {
        v.op(PANDN_XX, chooser, v.register(if_clear))
    } else {
        v.blend(chooser, v.register(if_set), v.register(if_clear))
    }
}

/// A general register with a bit for each lane of `mask`, and zeros above those.
pub fn to_bits(v: &Simd, mask: Value) -> Operand {
    let lanes = v.ty(mask).lanes();
    let is_whole = lanes == WHOLE || comes_whole(v, mask, MAX_DEPTH);
    // No instruction reads the signs of words.
    let v = &v.with_bytes(if is_whole && lanes != HALF { WHOLE } else { HALF });
    let [compared, _] =
        if v.opcode(mask) == Opcode::SetCC(SLt) { v.operands(mask) } else { [mask; 2] };
    let tests_signs =
        compared != mask && v.ty(compared).bytes() == v.bytes && v.is_zero(v.operand(mask, 1));
    let signs = if tests_signs { v.register(compared) } else { filling(v, mask) };
    match v.bytes / lanes {
        1 => v.apply(PMOVMSKB_RX, &[signs]),
        2 => v.apply(PMOVMSKB_RX, &[v.op(PACKSSWB_XX, signs, v.zero())]),
        4 => v.apply(MOVMSKPS_RX, &[signs]),
        _ => v.apply(MOVMSKPD_RX, &[signs]),
    }
}
