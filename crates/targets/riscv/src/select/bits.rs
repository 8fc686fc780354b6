//! Patterns for Zbb, Zbs and Zbkb.

use seldag_dag::Condition::{Eq, Ne};
use seldag_dag::Extension::Zero;
use seldag_dag::Signedness::{Signed, Unsigned};
use seldag_dag::{I32, I64, Opcode, Selected, Value, low_mask, rules};
use seldag_machine::{self as machine, Operand};

use super::patterns::{Patterns, ZERO};
use crate::isa::field::is_short;
use crate::isa::table::op::*;

/// `amount` without a mask that keeps all the `needed` bits, which an instruction reads.
fn unmasked(s: &Patterns, amount: Value, needed: u32) -> Value {
    let needed = i64::from(needed);
    let is_masked = s.opcode(amount) == Opcode::And
        && s.constant_of(s.operand(amount, 1)).is_some_and(|mask| mask & needed == needed);
    if is_masked { s.operand(amount, 0) } else { amount }
}

/// Whether `test` is `x & (1 << y)`; then `x` and `y`.
fn tested_bit(s: &Patterns, test: Value) -> Option<[Value; 2]> {
    if s.opcode(test) != Opcode::And || !s.has_one_use(test) {
        return None;
    }
    let [left, right] = s.operands(test);
    for (value, mask) in [(left, right), (right, left)] {
        if s.opcode(mask) == Opcode::Shl && s.constant_of(s.operand(mask, 0)) == Some(1) {
            return Some([value, s.operand(mask, 1)]);
        }
    }
    None
}

/// Zbs. Its instructions have no forms for words, so they read six bits of a position on RV64.
pub(super) fn single(s: &Patterns, node: Value) -> Option<Selected> {
    let at = |position| unmasked(s, position, s.subtarget.word().bits() - 1);
    let ones = |mask: i64, of| mask as u64 & low_mask(s.bits(of));
    // The position of the only bit in `mask`, unless an immediate holds that.
    let only = |mask: i64, of| {
        let bits = ones(mask, of);
        (bits.is_power_of_two() && bits >= 2048).then(|| bits.ilog2())
    };
    // The same for the only bit beyond an immediate, and the bits within one.
    let beyond = |mask: i64| Some((only(mask & !2047, node)?, mask & 2047));
    let is_variable = |position| s.constant_of(position).is_none();
    rules! { s, node;
        change_bit:       Or|Xor(x, &Shl(1, y)) => BSET|BINV(x, at(y));
        clear_bit:        And(x, Xor(&Shl(1, y), -1)) => BCLR(x, at(y));
        one_bit:          Shl(1, y) => BSET(ZERO, at(y));
        extract_bit:      And(Srl|Sra(x, y), 1) if is_variable(y) => BEXT(x, at(y));
        extract_fixed_bit: And(Srl|Sra(x, #k), 1) => BEXTI(x, k);
        change_fixed_bit: Or|Xor(x, #k) if let Some(bit) = only(k, node) => BSETI|BINVI(x, bit);
        clear_fixed_bit:  And(x, #k) if let Some(bit) = only(!k, node) => BCLRI(x, bit);
        change_few_bits:  Or|Xor(x, #k) if !is_short(k) && let Some((bit, low)) = beyond(k)
            => BSETI|BINVI(ORI|XORI(x, low), bit);
        clear_few_bits:   And(x, #k) if !is_short(k) && let Some((bit, low)) = beyond(!k)
            => BCLRI(ANDI(x, !low), bit);
        is_fixed_bit_set: SetCC[Ne](test @ And(x, #k), 0) if ones(k, test).is_power_of_two()
            => BEXTI(x, k.trailing_zeros());
        is_fixed_bit_clear: SetCC[Eq](test @ And(x, #k), 0) if let Some(bit) = only(k, test)
            => XORI(BEXTI(x, bit), 1);
        is_bit_set:       SetCC[Ne](test, 0) if let Some([x, y]) = tested_bit(s, test)
            => BEXT(x, at(y));
    }
}

/// A branch on one bit, whose position is not known.
pub(super) fn branch(s: &Patterns, node: Value) -> Option<Selected> {
    let at = |position| unmasked(s, position, s.subtarget.word().bits() - 1);
    rules! { s, node;
        branch_on_bit: BrCond[taken, otherwise](_, SetCC[Eq|Ne](test, 0))
            if let Some([x, y]) = tested_bit(s, test)
            => { BEQ|BNE(BEXT(x, at(y)), ZERO, taken); J(otherwise) };
    }
}

/// The instruction that zero-extends 16 bits.
fn zero_extend_half(s: &Patterns) -> machine::Opcode {
    if s.subtarget.is_64_bit() { ZEXT_H_64 } else { ZEXT_H_32 }
}

/// Whether `value` is a field that is shifted down. Extending that takes two instructions in any
/// case, and two shifts compress best.
fn is_shifted(s: &Patterns, value: Value) -> bool {
    matches!(s.opcode(value), Opcode::Srl | Opcode::Sra)
        && s.has_one_use(value)
        && s.constant_of(s.operand(value, 1)).is_some()
}

/// The logic that Zbb and Zbkb share.
pub(super) fn logic(s: &Patterns, node: Value) -> Option<Selected> {
    let is_variable = |value| s.constant_of(value).is_none();
    // `lui` alone builds the inverse of such a number. Shifts apply a mask of low bits as quickly.
    let has_upper_inverse = |number: i64| {
        let is_low_mask = (number.wrapping_add(1) as u64).is_power_of_two();
        number & 0xfff == 0xfff && number != -1 && i32::try_from(number).is_ok() && !is_low_mask
    };
    rules! { s, node;
        with_inverse: And|Or|Xor(x, &Xor(y, -1)) if is_variable(x) => ANDN|ORN|XNOR(x, y);
        with_number:  And|Or|Xor(x, #k) if has_upper_inverse(k) => ANDN|ORN|XNOR(x, s.number(!k));
        inverse_xor:  Xor(Xor(x, y), -1) if is_variable(y) => XNOR(x, y);
        low_half:     And(x, 0xffff) if !is_shifted(s, x)
            => s.apply(zero_extend_half(s), &[s.register(x)]);
    }
}

/// Zbkb joins the low halves or the low bytes of two registers.
pub(super) fn packing(s: &Patterns, node: Value) -> Option<Selected> {
    let is_64_bit = s.subtarget.is_64_bit();
    rules! { s, node;
        pack_bytes:  Or(And(x, 0xff), And(Shl(y, 8), 0xff00)) => PACKH(x, y);
        pack_bytes:  Or(And(x, 0xff), Shl(And(y, 0xff), 8)) => PACKH(x, y);
        pack_halves: Or:I32(And(x, 0xffff), Shl(y, 16))
            => s.apply(if is_64_bit { PACKW } else { PACK }, &[s.register(x), s.register(y)]);
        pack_words:  Or:I64(And(x, 0xffff_ffff), Shl(y, 32)) => PACK(x, y);
        pack_words:  Or:I64(Extend[Zero](x), Shl(y, 32)) => PACK(x, y);
    }
}

/// What only Zbb has.
pub(super) fn basic(s: &Patterns, node: Value) -> Option<Selected> {
    let is_narrow = s.is_narrow(node);
    let negated = |value| s.apply(if is_narrow { SUBW } else { SUB }, &[ZERO, s.register(value)]);
    rules! { s, node;
        // Sign extension keeps the unsigned order too.
        minimum:     Min[Signed|Unsigned](x, y) => MIN|MINU(s.extended(x), s.extended(y));
        maximum:     Max[Signed|Unsigned](x, y) => MAX|MAXU(s.extended(x), s.extended(y));
        magnitude:   Abs(x) => MAX(s.extended(x), negated(x));
        count_word:  Ctlz|Cttz|Ctpop(x) if is_narrow => CLZW|CTZW|CPOPW(x);
        count:       Ctlz|Cttz|Ctpop(x) => CLZ|CTZ|CPOP(x);
        extend_byte: SignExtendInReg[8](x) if !is_shifted(s, x) => SEXT_B(x);
        extend_half: SignExtendInReg[16](x) if !is_shifted(s, x) => SEXT_H(x);
    }
}

/// Rotations and reversals. Only a funnel shift of one value with itself gets here.
pub(super) fn permutations(s: &Patterns, node: Value) -> Option<Selected> {
    let is_narrow = s.is_narrow(node);
    let last = s.bits(node) - 1;
    let rotate_right = |value, amount: i64| {
        let opcode = if is_narrow { RORIW } else { RORI };
        s.with_number(opcode, s.register(value), amount & i64::from(last))
    };
    let swap_bytes = |register: Operand| {
        let swapped = s.apply(if s.subtarget.is_64_bit() { REV8_64 } else { REV8_32 }, &[register]);
        if is_narrow { s.with_number(SRAI, swapped, 32) } else { swapped }
    };
    rules! { s, node;
        rotate_left:    FunnelLeft(x, _, #k) => rotate_right(x, k.wrapping_neg());
        rotate_right:   FunnelRight(x, _, #k) => rotate_right(x, k);
        rotate_word_by: FunnelLeft|FunnelRight(x, _, y) if is_narrow
            => ROLW|RORW(x, unmasked(s, y, last));
        rotate_by:      FunnelLeft|FunnelRight(x, _, y) => ROL|ROR(x, unmasked(s, y, last));
        swap_bytes:     ByteSwap(x) => swap_bytes(s.register(x));
        reverse_bits:   BitReverse(x) => swap_bytes(BREV8(x));
    }
}
