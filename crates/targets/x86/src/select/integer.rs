//! Patterns for integers. They name the instructions on 32 bits, and an `i64` takes the same ones
//! on 64. The high half of an `i32` is junk.

use seldag_dag::Extension::{Any, Sign, Zero};
use seldag_dag::Signedness::{self, Signed};
use seldag_dag::{I64, IntoOperand, Opcode, Selected, Value, low_mask, rules, sign_extend};
use seldag_machine::Half::High;
use seldag_machine::{self as machine, Goal, Operand};

use super::nodes::{ADD_WIDE, IS_LESS_WIDE, MULTIPLY_WIDE, SUBTRACT_WIDE};
use super::patterns::{Patterns, fits};
use crate::isa::condition::ConditionCode::{self, Below, Less, Overflow};
use crate::isa::memory::Memory;
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;
use crate::isa::table::sized;
use crate::select::test::Test;

/// Patterns whose instructions all take one size.
struct AtSize<'a> {
    patterns: &'a Patterns<'a>,
    size: u32,
}

impl<'a> std::ops::Deref for AtSize<'a> {
    type Target = Patterns<'a>;

    fn deref(&self) -> &Patterns<'a> {
        self.patterns
    }
}

impl AtSize<'_> {
    fn apply(&self, opcode: machine::Opcode, uses: &[Operand]) -> Operand {
        self.patterns.apply(sized(opcode, self.size), uses)
    }

    /// `opcode`, or its form with an immediate.
    fn binary(&self, opcode: machine::Opcode, left: impl IntoOperand, right: Value) -> Operand {
        let operands = [self.argument(left), self.source(right)];
        self.patterns.apply(self.form(opcode, self.size, operands[1]), &operands)
    }

    fn shift(&self, opcode: machine::Opcode, values: &[Value], count: Value) -> Operand {
        let count = self.shift_count(count);
        let mut uses = smallvec::SmallVec::<[Operand; 4]>::new();
        uses.push(sized(opcode, self.size).into());
        for &value in values {
            uses.push(self.register(value));
        }
        uses.push(count);
        match count {
            Operand::Immediate(_) => {
                self.patterns.apply(self.form(opcode, self.size, count), &uses[1..])
            }
            _ => self.patterns.apply(BY_COUNT, &uses),
        }
    }

    fn lea(&self, memory: Memory) -> Operand {
        self.apply(LEA32_RM, &memory.operands())
    }

    /// The result of `opcode`, and whether `code` then holds.
    fn with_flag(
        &self,
        opcode: machine::Opcode,
        code: ConditionCode,
        [left, right]: [Value; 2],
        carry: Option<Operand>,
    ) -> [Operand; 2] {
        let right = if opcode == IMUL32_RR { self.register(right) } else { self.source(right) };
        let opcode = self.form(opcode, self.bits(left), right).into();
        let left = self.register(left);
        match carry {
            Some(carry) => self.two_results(WITH_CARRY, &[opcode, code.into(), left, right, carry]),
            None => self.two_results(WITH_FLAG, &[opcode, code.into(), left, right]),
        }
    }
}

pub(super) fn select(patterns: &Patterns, node: Value) -> Option<Selected> {
    let s = &AtSize { patterns, size: patterns.bits(node) };
    if s.subtarget.features.intersects(Features::BMI | Features::BMI2)
        && let Some(selected) = bit_manipulation(s, node)
    {
        return Some(selected);
    }
    narrow(patterns, node).or_else(|| plain(s, node))
}

/// Where the size of an instruction is not that of its node.
fn narrow(s: &Patterns, node: Value) -> Option<Selected> {
    let bits = s.bits(node);
    let extend = |from: u32, x: Value| {
        let opcode = [MOVSXB32_RR, MOVSXW32_RR, MOVSXD64_RR][from.ilog2() as usize - 3];
        s.apply(sized(opcode, bits), &[s.register(x)])
    };
    // The low bits of such a load are all that it read, so it can be folded into this extension.
    let loaded_bits = |load| 8 * s.place_of(load).access.size;
    let is_word = |mask: i64| u32::try_from(mask).is_ok();
    // Otherwise the combiner and `remove-zero-extensions` see to these.
    let is_unoptimized = s.goal() == Goal::CompileTime;
    rules! { s, node;
        loaded_clean:       And(x @ Load[_, Any | Zero](), #mask)
            if is_unoptimized && mask as u64 == low_mask(loaded_bits(x)) => s.register(x);
        loaded_word:        Extend[Zero](x @ Load()) if is_unoptimized => s.register(x);
        low_byte:           And(x, 0xff) => MOVZXB32_RR(x);
        low_half_word:      And(x, 0xffff) => MOVZXW32_RR(x);
        low_word:           And:I64(x, 0xffff_ffff) => MOV32_RR(x);
        mask_of_byte:       And(x, #mask)
            if (128..256).contains(&mask) && s.known_bits(x).unsigned_bits(bits) <= 8
            => AND32_RI(x, mask - 256);
        mask_of_word:       And:I64(x, #mask) if is_word(mask)
            => AND32_RI(x, sign_extend(mask as u64, 32));
        zero_extend:        Extend[Zero](x) => MOV32_RR(x);
        extend_twice:       Extend[Sign](SignExtendInReg[from @ (8 | 16)](x)) => extend(from, x);
        extend_load:        Extend[Sign](x @ Load[_, Sign]()) => extend(loaded_bits(x), x);
        extend_product:     Extend[Sign](Mul(x @ Load[_, Sign](), y @ Load[_, Sign]()))
            => IMUL64_RR(extend(loaded_bits(x), x), extend(loaded_bits(y), y));
        sign_extend:        Extend[Sign](x) => MOVSXD64_RR(x);
        extend_in_register: SignExtendInReg[from @ (8 | 16 | 32)](x) => extend(from, x);
        scale_field:        Shl(field, #k) if let Some(scaled) = scale_field(s, field, k) => scaled;
        add_to_word:        Sra:I64(Add(Shl(x, 32), #k), 32) if k as i32 == 0
            => MOVSXD64_RR(ADD32_RI(x, k >> 32));
        high_half:          ExtractHalf[High](x) => SHR64_RI(x, 32);
    }
}

/// `(x >> start & mask) << amount` in two instructions, if `field` is that left side and all fits a
/// word.
fn scale_field(s: &Patterns, field: Value, amount: i64) -> Option<Operand> {
    let inside = |value: Value, opcode| {
        let is_match = s.opcode(value) == opcode && s.has_one_use(value);
        is_match.then(|| s.operand(value, 0))
    };
    let masked = inside(field, Opcode::Extend(Zero)).unwrap_or(field);
    let shifted = inside(masked, Opcode::And)?;
    let source = inside(shifted, Opcode::Srl).filter(|&source| s.bits(source) == 32)?;
    let start = s.constant_of(s.operand(shifted, 1)).filter(|&start| start > amount)?;
    let mask = s.constant_of(s.operand(masked, 1))? & i64::from(u32::MAX >> start);
    let moved = s.apply(SHR32_RI, &[s.register(source), Operand::Immediate(start - amount)]);
    Some(s.apply(AND32_RI, &[moved, Operand::Immediate(mask << amount)]))
}

fn plain(s: &AtSize, node: Value) -> Option<Selected> {
    let bits = s.size;
    // One `lea` is worth two other instructions. It is the only way to add to a slot's address.
    let long_sum = || s.private_sum(node).filter(|sum| sum.operations > 1);
    let single_bit =
        |mask: i64| (!fits(mask) && (mask as u64).is_power_of_two()).then(|| mask.trailing_zeros());
    let with_carry = |[alone, linked]: [machine::Opcode; 2], carry| {
        let operands = s.operands(node);
        match s.constant_of(carry) {
            Some(0) => s.with_flag(alone, Below, operands, None)[0],
            _ => s.with_flag(linked, Below, operands, Some(s.register(carry)))[0],
        }
    };
    let overflows = |opcode| s.with_flag(opcode, Overflow, s.operands(node), None)[1];
    rules! { s, node;
        sum:             Add|Or() if let Some(sum) = long_sum() => s.lea(s.memory_at(sum));
        negate:          Sub(0, x) => NEG32_R(x);
        complement:      Xor(x, -1) => NOT32_R(x);
        change_bit:      Or|Xor(x, #mask) if let Some(bit) = single_bit(mask)
            => BTS32_RI|BTC32_RI(x, bit);
        clear_bit:       And(x, #mask) if let Some(bit) = single_bit(!mask) => BTR32_RI(x, bit);
        change_any_bit:  Or|Xor(x, Shl(1, n)) => BTS32_RR|BTC32_RR(x, s.shift_count(n));
        clear_any_bit:   And(x, Xor(Shl(1, n), -1)) => BTR32_RR(x, s.shift_count(n));
        arithmetic:      Add|Sub|And|Or|Xor(x, y)
            => s.binary(ADD32_RR|SUB32_RR|AND32_RR|OR32_RR|XOR32_RR, x, y);
        by_few_steps:    Mul(x, #k) if let Some(product) = multiply_by_steps(s, x, k) => product;
        by_number:       Mul(x, #k) if fits(k) => IMUL32_RRI(x, k);
        multiply:        Mul(x, y) => IMUL32_RR(x, y);
        multiply_high:   MulHigh[signedness]() => multiply(s, s.operands(node), signedness)[1];
        divide:          Div[signedness]() => divide(s, node, signedness)[0];
        remainder:       Rem[signedness]() => divide(s, node, signedness)[1];

        shift:           Shl|Srl|Sra(x, n) => s.shift(SHL32_RC|SHR32_RC|SAR32_RC, &[x], n);
        extend_field:    SignExtendInReg[width](x)
            => SAR32_RI(SHL32_RI(x, bits - width), bits - width);
        rotate:          FunnelLeft|FunnelRight(x, x, n) => s.shift(ROL32_RC|ROR32_RC, &[x], n);
        funnel_left:     FunnelLeft(high, low, n) => s.shift(SHLD32_RRC, &[high, low], n);
        funnel_right:    FunnelRight(high, low, n) => s.shift(SHRD32_RRC, &[low, high], n);

        byte_swap:       ByteSwap(x) => BSWAP32_R(x);
        count_ones:      Ctpop(x) => POPCNT32_RR(x);
        leading_zeros:   Ctlz(x) if s.has(Features::LZCNT) => LZCNT32_RR(x);
        // Zero leaves the result as it was.
        highest_bit:     Ctlz(x)
            => XOR32_RI(BSR32_RR(s.number((2 * bits - 1).into(), 32), x), bits - 1);
        // An older processor takes this for `bsf`, which is slow on some of the newer ones.
        lowest_bit:      Cttz(x) => TZCNT32_RR(x, Operand::tied(s.number(bits.into(), 32), 0));
        magnitude:       Abs(x) => magnitude(s, s.register(x));

        add_carry:       AddCarry(_, _, carry) => with_carry([ADD32_RR, ADC32_RR], carry);
        subtract_borrow: SubBorrow(_, _, carry) => with_carry([SUB32_RR, SBB32_RR], carry);
        overflows:       AddOverflows|SubOverflows|MulOverflows()
            => overflows(ADD32_RR|SUB32_RR|IMUL32_RR);
    }
}

/// BMI and BMI2.
fn bit_manipulation(s: &AtSize, node: Value) -> Option<Selected> {
    let first = s.has(Features::BMI);
    let second = s.has(Features::BMI2);
    let is_variable = |value| s.constant_of(value).is_none();
    let bits = i64::from(s.size);
    let low_ones = |mask: i64| Some(mask.trailing_ones()).filter(|&n| mask as u64 == low_mask(n));
    rules! { s, node;
        low_bits:       And(x, Add(Shl(1, n), -1)) if second => BZHI32_RRR(x, n);
        low_bits:       And(x, Xor(Shl(-1, n), -1)) if second => BZHI32_RRR(x, n);
        many_low_bits:  And:I64(x, #mask) if second && let Some(count @ 33..) = low_ones(mask)
            => BZHI32_RRR(x, s.number(count.into(), 32));
        clear_lowest:   And(x, Add(x, -1)) if first => BLSR32_RR(x);
        keep_lowest:    And(x, Sub(0, x)) if first => BLSI32_RR(x);
        up_to_lowest:   Xor(x, Add(x, -1)) if first => BLSMSK32_RR(x);
        and_not:        And(Xor(x, -1), y) if first && is_variable(y) => ANDN32_RRR(x, y);
        trailing_zeros: Cttz(x) if first => TZCNT32_RR(x);
        shift_by:       Shl|Srl|Sra(x, n) if second && is_variable(n)
            => SHLX32_RRR|SHRX32_RRR|SARX32_RRR(x, s.shift_count(n));
        rotate_left:    FunnelLeft(x, x, #k) if second
            => RORX32_RRI(x, k.wrapping_neg() & (bits - 1));
        rotate_right:   FunnelRight(x, x, #k) if second => RORX32_RRI(x, k & (bits - 1));
    }
}

/// The nodes on `i128` that lowering makes.
pub(super) fn wide(patterns: &Patterns, node: Value) -> Option<Selected> {
    let s = patterns;
    let at_size = &AtSize { patterns, size: 64 };
    let has_low_alone = || s.is_unused(node.result(1));
    let low = |opcode, x, y| at_size.binary(opcode, x, y);
    rules! { s, node;
        low_sum:      Target[ADD_WIDE|SUBTRACT_WIDE](x, _, y, _) if has_low_alone()
            => low(ADD32_RR|SUB32_RR, x, y);
        wide_sum:     Target[ADD_WIDE|SUBTRACT_WIDE](x_low, x_high, y_low, y_high)
            => ADD128|SUB128(x_low, x_high, s.source(y_low), s.source(y_high));
        low_product:  Target[MULTIPLY_WIDE](x, y) if has_low_alone() => IMUL64_RR(x, y);
        wide_product: Target[MULTIPLY_WIDE](x, y)
            => multiply(at_size, [x, y], Signedness::Unsigned)[0];
        wide_less:    Target[IS_LESS_WIDE](x_low, x_high, y_low, y_high, #is_signed)
            => is_less(at_size, [x_low, y_low], [x_high, y_high], is_signed != 0);
    }
}

/// Subtracts, and keeps only the flags.
fn is_less(s: &AtSize, low: [Value; 2], high: [Value; 2], is_signed: bool) -> Operand {
    let operands = [s.register(low[0]), s.source(low[1])];
    let borrows = Test::new(s.form(CMP32_RR, 64, operands[1]), Below, operands);
    let borrow = s.patterns.apply(SET_IF, &borrows.uses(&[], &[]));
    s.with_flag(SBB32_RR, if is_signed { Less } else { Below }, high, Some(borrow))[1]
}

fn magnitude(s: &AtSize, value: Operand) -> Operand {
    let negated = s.apply(NEG32_R, &[value]);
    let operands = [negated, Operand::Immediate(0)];
    let is_negative = Test::new(sized(CMP32_RI, s.size), ConditionCode::Sign, operands);
    let opcode = if s.size == 64 { MOVE64_IF } else { MOVE32_IF };
    s.patterns.apply(opcode, &is_negative.uses(&[negated, value], &[]))
}

/// The low and the high half of the product of two `i64`.
fn multiply(s: &AtSize, [left, right]: [Value; 2], signedness: Signedness) -> [Operand; 2] {
    let unsigned = if s.has(Features::BMI2) { MULX64_RRR } else { MUL64_R };
    let opcode = signedness.pick(IMUL64_R, unsigned);
    // The first goes to a fixed register, where a constant can be made at once.
    let factors = if s.constant_of(right).is_some() { [right, left] } else { [left, right] };
    s.two_results(MULTIPLY, &[opcode.into(), s.register(factors[0]), s.register(factors[1])])
}

/// The quotient and the remainder.
fn divide(s: &AtSize, node: Value, signedness: Signedness) -> [Operand; 2] {
    let opcode = sized(if signedness == Signed { IDIV32_R } else { DIV32_R }, s.size);
    let [dividend, divisor] = s.operands(node);
    s.two_results(DIVIDE, &[opcode.into(), s.register(dividend), s.register(divisor)])
}

/// A product by two instructions at most, which are quicker than the three cycles of `imul`.
fn multiply_by_steps(s: &AtSize, value: Value, factor: i64) -> Option<Operand> {
    let is_scaled_sum = |factor: i64| matches!(factor, 3 | 5 | 9);
    let sum = |base, index, scale: i64| s.lea(Memory::at(base, 0).indexed(index, scale as u8));
    let times = |x, factor: i64| sum(x, x, factor - 1);
    let shifted = |x, power: i64| s.apply(SHL32_RI, &[x, Operand::Immediate(power.ilog2().into())]);
    let is_power = |number: i64| number > 1 && number.count_ones() == 1;
    if is_scaled_sum(factor) {
        return Some(times(s.register(value), factor));
    }
    if s.goal() != Goal::Speed || !fits(factor) {
        return None;
    }
    for first in [9, 5, 3] {
        let x = || s.register(value);
        if factor % first == 0 && is_scaled_sum(factor / first) {
            return Some(times(times(x(), first), factor / first));
        } else if factor % first == 0 && is_power(factor / first) {
            return Some(shifted(times(x(), first), factor / first));
        } else if (factor - 1) % first == 0 && matches!((factor - 1) / first, 2 | 4 | 8) {
            return Some(sum(x(), times(x(), first), (factor - 1) / first));
        }
    }
    let (opcode, power) = match factor {
        _ if is_power(factor - 1) => (ADD32_RR, factor - 1),
        _ if is_power(factor + 1) => (SUB32_RR, factor + 1),
        _ => return None,
    };
    let x = s.register(value);
    Some(s.apply(opcode, &[shifted(x, power), x]))
}
