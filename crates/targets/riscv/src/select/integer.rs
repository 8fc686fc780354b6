//! Patterns for integers. On RV64 an operation on `i32` takes its `w` form, where the high bits
//! make a difference.

use seldag_dag::Extension::{Sign, Zero};
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{I32, I64, Opcode, Selected, Value, low_mask, rules};
use seldag_machine::Half::High;

use super::memory::is_inside;
use super::patterns::Patterns;
use crate::isa::field::is_short;
use crate::isa::table::op::*;

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    fields(s, node)
        .or_else(|| if s.is_narrow(node) { narrow(s, node) } else { None })
        .or_else(|| plain(s, node))
}

/// Masks that no immediate holds, and extensions, as a pair of shifts.
fn fields(s: &Patterns, node: Value) -> Option<Selected> {
    let bits = i64::from(s.bits(node));
    let word = i64::from(s.subtarget.word().bits());
    // Where a mask's only run of ones starts and ends.
    let run = |mask: i64| {
        let mask = mask as u64 & low_mask(bits as u32);
        let start = mask.trailing_zeros();
        let end = 64 - mask.leading_zeros();
        (mask == low_mask(end) & !low_mask(start)).then_some((i64::from(start), i64::from(end)))
    };
    let long_run = |mask| run(mask).filter(|_| !is_short(mask));
    // Of the two shifts one is compressed or both, where `srliw` and a larger `andi` never are.
    let is_long_after_shift = |mask| s.is_narrow(node) || !(0..32).contains(&mask);
    let shifted = |opcode, source, amount| {
        if amount == 0 { source } else { s.with_number(opcode, source, amount) }
    };
    // Bits `start..end` of `x`, which are extended by a `right` shift and moved to bit `to`.
    let field = |x, start: i64, end: i64, right, to: i64| {
        let at_top = shifted(SLLI, s.register(x), word - end);
        shifted(right, at_top, word - end + start - to)
    };
    rules! { s, node;
        zero_extend_word:    And:I64(x, 0xffff_ffff) => ZERO_EXTEND(x, 0);
        extract:             And(Srl|Sra(x, #k), #mask)
            if let Some((0, end)) = run(mask) && end + k <= bits && is_long_after_shift(mask)
            => field(x, k, end + k, SRLI, 0);
        scale_low_bits:      And(Shl(x, #k), #mask)
            if let Some((start, end)) = long_run(mask) && start == k
            => field(x, 0, end - k, SRLI, k);
        keep_low_bits:       And(x, #mask) if let Some((0, end)) = long_run(mask)
            => field(x, 0, end, SRLI, 0);
        keep_high_bits:      And:I64(x, #mask) if let Some((start @ 32.., 64)) = run(mask)
            => SLLI(SRLI(x, start), start);
        scale_word:          Shl:I64(Extend[Zero](x), #k) if k < 32 => ZERO_EXTEND(x, k);
        scale_low_bits:      Shl(And(x, #mask), #k)
            if let Some((0, end)) = long_run(mask) && end + k <= word
            => field(x, 0, end, SRLI, k);
        scale_high_word:     Shl:I64(Extend(x), #k) if k >= 32 => SLLI(x, k);
        extend_word:         SignExtendInReg[32](x) => ADDIW(x, 0);
        extract_signed:      SignExtendInReg[width](Srl|Sra(x, #k)) if i64::from(width) + k <= bits
            => field(x, k, i64::from(width) + k, SRAI, 0);
        extend_field:        SignExtendInReg[width](x) => field(x, 0, width.into(), SRAI, 0);
        shift_signed_field:  Sra(SignExtendInReg[width](x), #k) if k < width.into()
            => field(x, k, width.into(), SRAI, 0);
        add_to_word:         Sra:I64(Add(Shl(x, 32), #k), 32) if k as i32 == 0 && is_short(k >> 32)
            => ADDIW(x, k >> 32);
        sign_extend:         Extend[Sign](x) => s.with_number(ADDIW, s.register(x), 0);
        zero_extend:         Extend[Zero](x) => ZERO_EXTEND(x, 0);
        high_half:           ExtractHalf[High](x) => SRAI(x, 32);
    }
}

/// A shift reads only as many bits of its amount as it needs.
fn amount(s: &Patterns, amount: Value) -> Value {
    let needed = i64::from(s.bits(amount)) - 1;
    let is_masked = s.opcode(amount) == Opcode::And
        && s.constant_of(s.operand(amount, 1)).is_some_and(|mask| mask & needed == needed);
    if is_masked { s.operand(amount, 0) } else { amount }
}

fn narrow(s: &Patterns, node: Value) -> Option<Selected> {
    rules! { s, node;
        add_number:       Add:I32(x, #k) if is_short(k) => ADDIW(x, k);
        arithmetic:       Add|Sub|Mul(x, y) => ADDW|SUBW|MULW(s.source(x), y);
        divide:           Div[Signed|Unsigned](x, y) => DIVW|DIVUW(x, y);
        remainder:        Rem[Signed|Unsigned](x, y) => REMW|REMUW(x, y);
        shift:            Shl|Srl|Sra(x, #k) => SLLIW|SRLIW|SRAIW(x, k);
        shift_by:         Shl|Srl|Sra(x, y) => SLLW|SRLW|SRAW(x, amount(s, y));
    }
}

fn plain(s: &Patterns, node: Value) -> Option<Selected> {
    let first_half = |k: i64| k.clamp(-2048, 2047);
    rules! { s, node;
        stack_offset:     Add(&FrameIndex[slot](), #k) if is_inside(s, slot, k) => ADDI(slot, k);
        with_number:      Add|And|Or|Xor(x, #k) if is_short(k) => ADDI|ANDI|ORI|XORI(x, k);
        add_twice:        Add(x, #k) if is_short(k - first_half(k))
            => ADDI(ADDI(x, first_half(k)), k - first_half(k));
        complement:       Sub(-1, x) => XORI(x, -1);
        arithmetic:       Add|Sub|And|Or|Xor|Mul(x, y) => ADD|SUB|AND|OR|XOR|MUL(s.source(x), y);
        multiply_high:    MulHigh[Signed|Unsigned](x, y) => MULH|MULHU(x, y);
        divide:           Div[Signed|Unsigned](x, y) => DIV|DIVU(x, y);
        remainder:        Rem[Signed|Unsigned](x, y) => REM|REMU(x, y);
        shift:            Shl|Srl|Sra(x, #k) => SLLI|SRLI|SRAI(x, k);
        shift_by:         Shl|Srl|Sra(x, y) => SLL|SRL|SRA(x, amount(s, y));
    }
}
