//! The one instruction that tests a condition: `cmp`, `test`, `bt` or `ucomisd`.

use seldag_dag::{Condition, Extension, F32, FloatCondition, Opcode, Value, low_mask, sign_extend};
use seldag_machine::Operand;

use super::patterns::{Patterns, fits};
use crate::isa::condition::ConditionCode::{self, *};
use crate::isa::table::op::*;
use crate::isa::table::sized;
use crate::select::test::{Outcome, Test};

const ZERO: Operand = Operand::Immediate(0);

fn code(condition: Condition) -> ConditionCode {
    match condition {
        Condition::Eq => Equal,
        Condition::Ne => NotEqual,
        Condition::SLt => Less,
        Condition::SLe => LessOrEqual,
        Condition::SGt => Greater,
        Condition::SGe => GreaterOrEqual,
        Condition::ULt => Below,
        Condition::ULe => BelowOrEqual,
        Condition::UGt => Above,
        Condition::UGe => AboveOrEqual,
    }
}

/// A value that is an extension of its low bits.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Narrow {
    bits: u32,
    extension: Extension,
}

impl Narrow {
    fn holds(self, number: i64) -> bool {
        match self.extension {
            Extension::Sign => sign_extend(number as u64, self.bits) == number,
            _ => number as u64 <= low_mask(self.bits),
        }
    }
}

impl Patterns<'_> {
    /// The test that holds if `value` is not zero.
    pub fn test(&self, value: Value) -> Test {
        let first = || self.operand(value, 0);
        match self.opcode(value) {
            Opcode::SetCC(condition) if !self.ty(first()).is_vector() => {
                self.compare(condition, self.operands(value))
            }
            Opcode::FSetCC(condition) if !self.ty(first()).is_vector() => {
                self.compare_scalar_floats(condition, self.operands(value))
            }
            Opcode::Xor if self.is_condition_and_one(value) => self.test(first()).inverse(),
            // Unoptimised code keeps the mask that promoting a condition has made.
            Opcode::And if self.is_condition_and_one(value) => self.test(first()),
            _ => self.nonzero(value),
        }
    }

    /// Whether the operands of `node` are a condition and one.
    fn is_condition_and_one(&self, node: Value) -> bool {
        let [condition, mask] = self.operands(node);
        self.constant_of(mask) == Some(1)
            && matches!(self.opcode(condition), Opcode::SetCC(_) | Opcode::FSetCC(_))
    }

    fn compare(&self, condition: Condition, [left, right]: [Value; 2]) -> Test {
        let number = self.constant_of(right);
        if number == Some(0) && condition.signedness().is_none() {
            let test = self.nonzero(left);
            return if condition == Condition::Ne { test } else { test.inverse() };
        }
        if let Some((narrow, left)) = self.narrow(left) {
            let is_signed = narrow.extension == Extension::Sign;
            let condition = if is_signed { condition } else { condition.as_unsigned() };
            if let Some(number) = number.filter(|&number| narrow.holds(number)) {
                let number = sign_extend(number as u64, narrow.bits);
                return with_number(condition, narrow.bits, self.register(left), number);
            }
            if let Some((_, right)) = self.narrow(right).filter(|other| other.0 == narrow) {
                let operands = [self.register(left), self.register(right)];
                return Test::new(sized(CMP32_RR, narrow.bits), code(condition), operands);
            }
        }
        let bits = self.bits(left);
        // As a word, such a number takes four bytes.
        if let Some(number @ 128..=255) = number
            && self.known_bits(left).unsigned_bits(bits) <= 8
        {
            return with_number(condition.as_unsigned(), 8, self.register(left), number - 256);
        }
        match [self.register(left), self.source(right)] {
            [left, Operand::Immediate(number)] => with_number(condition, bits, left, number),
            operands => Test::new(sized(CMP32_RR, bits), code(condition), operands),
        }
    }

    /// How `value` extends its low bits, and a value that has those. Comparing just them saves the
    /// extension, or lets a narrow load be folded.
    fn narrow(&self, value: Value) -> Option<(Narrow, Value)> {
        let first = || self.operand(value, 0);
        let (bits, extension, source) = match self.opcode(value) {
            _ if !self.has_one_use(value) => return None,
            Opcode::And => {
                let mask = self.constant_of(self.operand(value, 1))?;
                let bits = mask.trailing_ones();
                (mask as u64 == low_mask(bits)).then_some((bits, Extension::Zero, first()))?
            }
            Opcode::SignExtendInReg(bits) => (bits, Extension::Sign, first()),
            Opcode::Extend(extension) => (self.bits(first()), extension, first()),
            Opcode::Load(access, extension) => (8 * self.access_size(access), extension, value),
            _ => return None,
        };
        let is_narrow = matches!(bits, 8 | 16 | 32) && extension != Extension::Any;
        is_narrow.then_some((Narrow { bits, extension }, source))
    }

    fn access_size(&self, access: seldag_machine::MemRefId) -> u32 {
        self.selector.access(access).size
    }

    fn nonzero(&self, value: Value) -> Test {
        if let Some((narrow, source)) = self.narrow(value) {
            return with_number(Condition::Ne, narrow.bits, self.register(source), 0);
        }
        if self.opcode(value) == Opcode::And && self.has_one_use(value) {
            return self.shares_bits(self.operands(value));
        }
        with_number(Condition::Ne, self.bits(value), self.register(value), 0)
    }

    /// The test that holds if the two have a bit in common.
    fn shares_bits(&self, [left, right]: [Value; 2]) -> Test {
        let bits = self.bits(left);
        let shift = |value: Value, opcode| {
            (self.opcode(value) == opcode && self.has_one_use(value)).then(|| self.operands(value))
        };
        let bit_test = |word, position: Value| {
            let position = self.shift_count(position);
            Test::new(self.form(BT32_RR, bits, position), Below, [self.register(word), position])
        };
        let mask = self.constant_of(right).map(|mask| mask as u64 & low_mask(bits));
        if mask == Some(1)
            && let Some([word, position]) = shift(left, Opcode::Srl)
        {
            // Unlike `bt`, a `test` fuses with its branch.
            let Some(bit @ 0..8) = self.constant_of(position) else {
                return bit_test(word, position);
            };
            let mask = Operand::Immediate(sign_extend(1 << bit, 8));
            return Test::new(TEST8_RI, NotEqual, [self.register(word), mask]);
        }
        for [word, bit] in [[left, right], [right, left]] {
            if let Some([one, position]) = shift(bit, Opcode::Shl)
                && self.constant_of(one) == Some(1)
            {
                return bit_test(word, position);
            }
        }
        let (opcode, code, mask) = match mask {
            Some(mask @ ..=0xff) => (TEST8_RI, NotEqual, sign_extend(mask, 8)),
            Some(mask @ ..=0xffff_ffff) => (TEST32_RI, NotEqual, sign_extend(mask, 32)),
            Some(mask) if fits(mask as i64) => (TEST64_RI, NotEqual, mask as i64),
            Some(mask) if mask.is_power_of_two() => (BT64_RI, Below, mask.ilog2().into()),
            _ => {
                let operands = [self.register(left), self.register(right)];
                return Test::new(sized(TEST32_RR, bits), NotEqual, operands);
            }
        };
        Test::new(opcode, code, [self.register(left), Operand::Immediate(mask)])
    }

    /// A shift reads only as many low bits of its count as it needs.
    pub fn shift_count(&self, count: Value) -> Operand {
        let needed = i64::from(self.bits(count)) - 1;
        if let Some(number) = self.constant_of(count) {
            return Operand::Immediate(number & needed);
        }
        let keeps_needed = |mask: i64| mask & needed == needed;
        let mut count = count;
        // A mask and an extension may come in either order.
        for _ in 0..3 {
            let is_transparent = match self.opcode(count) {
                Opcode::And => self.constant_of(self.operand(count, 1)).is_some_and(keeps_needed),
                Opcode::Extend(_) | Opcode::Truncate => true,
                _ => false,
            };
            if is_transparent {
                count = self.operand(count, 0);
            }
        }
        self.register(count)
    }

    /// `ucomisd` sets the carry, zero and parity flags for a NaN. So only "above" excludes one.
    fn compare_scalar_floats(&self, condition: FloatCondition, [left, right]: [Value; 2]) -> Test {
        use FloatCondition::{OEq, OGe, OGt, OLe, OLt, ONe, Ordered, UEq, UGe, UGt, ULe, ULt, UNe};
        let outcome = match condition {
            OLt | OLe | UGt | UGe => {
                return self.compare_scalar_floats(condition.swapped(), [right, left]);
            }
            OEq => Outcome::OrderedEqual,
            UNe => Outcome::UnorderedOrUnequal,
            OGt => Outcome::Code(Above),
            OGe => Outcome::Code(AboveOrEqual),
            ULt => Outcome::Code(Below),
            ULe => Outcome::Code(BelowOrEqual),
            UEq => Outcome::Code(Equal),
            ONe => Outcome::Code(NotEqual),
            Ordered => Outcome::Code(NoParity),
            _ => Outcome::Code(Parity),
        };
        let opcode = if self.ty(left) == F32 { UCOMISS_XX } else { UCOMISD_XX };
        let left = self.register(left);
        // The IR asks whether one value is a NaN by comparing it with zero.
        let is_nan_test = matches!(outcome, Outcome::Code(Parity | NoParity))
            && self.opcode(right) == Opcode::Constant(0);
        let right = if is_nan_test { left } else { self.register(right) };
        Test { outcome, ..Test::new(opcode, Equal, [left, right]) }
    }
}

/// A compare with zero is preferred, and one that reads only the sign. Arithmetic may have left
/// those flags already.
fn with_number(condition: Condition, bits: u32, register: Operand, number: i64) -> Test {
    let (code, number) = match (condition, number) {
        (Condition::SLt, 0) | (Condition::SLe, -1) => (Sign, ZERO),
        (Condition::SGe, 0) | (Condition::SGt, -1) => (NoSign, ZERO),
        (Condition::SLt, 1) => (LessOrEqual, ZERO),
        (Condition::SGe, 1) => (Greater, ZERO),
        _ => (code(condition), Operand::Immediate(number)),
    };
    Test::new(sized(CMP32_RI, bits), code, [register, number])
}
