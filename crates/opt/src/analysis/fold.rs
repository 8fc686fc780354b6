//! Arithmetic on constant integers of up to 64 bits, which are held zero-extended.
//!
//! Flags are ignored: where one would make the result poison, any number refines it. The code
//! generator folds wider integers, floats and vectors.

use seldag_ir::{BinaryOp, Body, CastOp, IntPredicate, Intrinsic, Kind, Type, Value};

/// The width of a scalar integer that fits in a `u64`.
pub(crate) fn small_width(ty: Type) -> Option<u32> {
    ty.int_bits().filter(|&bits| bits <= 64)
}

/// All `bits` ones.
pub(crate) fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

pub(crate) fn sign_bit(bits: u32) -> u64 {
    1 << (bits - 1)
}

pub(crate) fn signed(number: u64, bits: u32) -> i64 {
    (number << (64 - bits)) as i64 >> (64 - bits)
}

/// The number in a scalar integer constant of up to 64 bits.
pub(crate) fn constant(body: &Body, value: Value) -> Option<u64> {
    if let Kind::Int(number) = body.kind(value) { Some(number) } else { None }
}

/// Nothing, if the operation has no defined result.
pub(crate) fn binary(op: BinaryOp, bits: u32, left: u64, right: u64) -> Option<u64> {
    let overflows = left == sign_bit(bits) && right == mask(bits);
    let result = match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Sub => left.wrapping_sub(right),
        BinaryOp::Mul => left.wrapping_mul(right),
        BinaryOp::UDiv => left.checked_div(right)?,
        BinaryOp::URem => left.checked_rem(right)?,
        BinaryOp::SDiv if !overflows => signed(left, bits).checked_div(signed(right, bits))? as u64,
        BinaryOp::SRem if !overflows => signed(left, bits).checked_rem(signed(right, bits))? as u64,
        BinaryOp::Shl if right < bits.into() => left << right,
        BinaryOp::LShr if right < bits.into() => left >> right,
        BinaryOp::AShr if right < bits.into() => (signed(left, bits) >> right) as u64,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        _ => return None,
    };
    Some(result & mask(bits))
}

pub(crate) fn compare(predicate: IntPredicate, bits: u32, left: u64, right: u64) -> bool {
    let order = if is_signed(predicate) {
        signed(left, bits).cmp(&signed(right, bits))
    } else {
        left.cmp(&right)
    };
    match predicate {
        IntPredicate::Eq => order.is_eq(),
        IntPredicate::Ne => order.is_ne(),
        IntPredicate::Ugt | IntPredicate::Sgt => order.is_gt(),
        IntPredicate::Uge | IntPredicate::Sge => order.is_ge(),
        IntPredicate::Ult | IntPredicate::Slt => order.is_lt(),
        IntPredicate::Ule | IntPredicate::Sle => order.is_le(),
    }
}

pub(crate) fn is_signed(predicate: IntPredicate) -> bool {
    use IntPredicate::{Sge, Sgt, Sle, Slt};
    matches!(predicate, Sgt | Sge | Slt | Sle)
}

fn intrinsic(intrinsic: Intrinsic, bits: u32, first: u64, second: u64) -> Option<u64> {
    let is_less = signed(first, bits) < signed(second, bits);
    let result = match intrinsic {
        Intrinsic::UMin => first.min(second),
        Intrinsic::UMax => first.max(second),
        Intrinsic::SMin if is_less => first,
        Intrinsic::SMax if !is_less => first,
        Intrinsic::SMin | Intrinsic::SMax => second,
        Intrinsic::USubSat => first.saturating_sub(second),
        Intrinsic::UAddSat => first.saturating_add(second).min(mask(bits)),
        Intrinsic::Abs => signed(first, bits).unsigned_abs(),
        Intrinsic::Ctpop => first.count_ones().into(),
        Intrinsic::Ctlz => (first.leading_zeros() - (64 - bits)).into(),
        Intrinsic::Cttz => first.trailing_zeros().min(bits).into(),
        Intrinsic::Bswap => first.swap_bytes() >> (64 - bits),
        Intrinsic::BitReverse => first.reverse_bits() >> (64 - bits),
        Intrinsic::UCmp => return Some(first.cmp(&second) as i64 as u64),
        Intrinsic::SCmp => {
            return Some(signed(first, bits).cmp(&signed(second, bits)) as i64 as u64);
        }
        _ => return None,
    };
    Some(result & mask(bits))
}

/// The result of an integer instruction, if `known` gives enough of its operands.
pub(crate) fn evaluate(
    body: &Body,
    instruction: Value,
    known: impl Fn(Value) -> Option<u64>,
) -> Option<u64> {
    let result_bits = small_width(body.ty(instruction))?;
    let operands = body.operands(instruction);
    let bits = small_width(body.ty(*operands.first()?))?;
    let number = |position: usize| {
        let operand = *operands.get(position)?;
        constant(body, operand).or_else(|| known(operand))
    };
    let result = match body.kind(instruction) {
        Kind::Binary(op) => binary(op, bits, number(0)?, number(1)?)?,
        Kind::ICmp(predicate) => compare(predicate, bits, number(0)?, number(1)?).into(),
        Kind::Cast(CastOp::ZExt | CastOp::Trunc) => number(0)?,
        Kind::Cast(CastOp::SExt) => signed(number(0)?, bits) as u64,
        Kind::Select => number(if number(0)? == 1 { 1 } else { 2 })?,
        Kind::Intrinsic(which, _) => {
            let second = if operands.len() > 1 { number(1)? } else { 0 };
            intrinsic(which, bits, number(0)?, second)?
        }
        _ => return None,
    };
    Some(result & mask(result_bits))
}

/// Where a branch or a switch goes if its operand is `number`.
pub(crate) fn destination(body: &Body, terminator: Value, number: u64) -> seldag_ir::Block {
    let position = if body.kind(terminator) == Kind::Branch {
        if number == 0 { 1 } else { 0 }
    } else {
        let cases = &body.operands(terminator)[1..];
        cases.iter().position(|&case| constant(body, case) == Some(number)).map_or(0, |at| at + 1)
    };
    body.targets(terminator)[position]
}
