//! Expand integer: computes on the two halves of a value whose width is a power of two.
//!
//! ```text
//! t = add i64 x, y     =>     low, carry = add_carry i32 x.low, y.low, 0
//!                             high, _ = add_carry i32 x.high, y.high, carry
//!                             t = build_pair low, high
//! ```
//!
//! Halves that are still too wide are expanded again, so the code for most operations is linear in
//! the width. Those that would be quadratic go through memory past a few registers: see `wide`.

use crate::graph::dag::{Value, Values, one, two};
use crate::graph::fields::Signedness::{Signed, Unsigned};
use crate::graph::fields::{Condition, Extension};
use crate::graph::opcode::{Family, Opcode, family};
use crate::graph::value_type::{I1, ValueType};
use crate::legalize::expand;
use crate::legalize::expand::derived::derive;
use crate::legalize::expand::float;
use crate::legalize::expand::integer::multiply_high_in_double_width;
use crate::legalize::expand::memory::bitcast_through_memory;
use crate::legalize::expand::runtime::call_runtime;
use crate::legalize::forms::{Rewriter, join};
use crate::legalize::types::{expand_shift, wide};

/// Replaces a node that has an integer result or operand which is too wide.
pub(crate) fn expand(b: &Rewriter, node: Value) -> Values {
    let opcode = b.opcode(node);
    let halves = match opcode.family() {
        Family::Leaf(_) | Family::Move(_) | Family::Control(_) => return b.refuse_node(node),
        Family::Bitwise(_) => {
            let [left, right] = b.operands(node).map(|operand| b.halves(operand));
            [0, 1].map(|half| b.binary(opcode, left[half], right[half]))
        }
        Family::Arithmetic(opcode) => return one(arithmetic(b, node, opcode)),
        Family::Shift(opcode) => return one(expand_shift::shift(b, node, opcode)),
        Family::Carry(_) => {
            let [left, right, carry] = b.operands(node);
            let (value, carry) = carry_chain(b, opcode, left, right, carry);
            return two(value, carry);
        }
        Family::Bits(opcode) => bits(b, node, opcode),
        Family::Derived(opcode) => return one(derive(b, node, opcode)),
        Family::Resize(opcode) => return one(resize(b, node, opcode)),
        Family::Reinterpret(_) => return one(bitcast_through_memory(b, node)),
        Family::Compare(family::Compare::SetCC(condition)) => {
            return one(compare(b, node, condition));
        }
        Family::Scalable(_) => return b.refuse_node(node),
        Family::Vector(opcode) => return expand::vector::expand(b, node, opcode),
        Family::Memory(opcode) => return memory(b, node, opcode),
        Family::Float(_) | Family::Sign(_) | Family::FloatTest(_) | Family::Convert(_) => {
            return float::expand(b, node);
        }
    };
    one(join(b, halves))
}

fn arithmetic(b: &Rewriter, node: Value, opcode: family::Arithmetic) -> Value {
    use family::Arithmetic::*;
    let [left, right] = b.operands(node);
    match opcode {
        Add => carry_chain(b, Opcode::AddCarry, left, right, b.constant(I1, 0)).0,
        Sub => carry_chain(b, Opcode::SubBorrow, left, right, b.constant(I1, 0)).0,
        Mul if wide::is_wide(b, left) => wide::multiply(b, left, right),
        Mul => join(b, product(b, [b.halves(left), b.halves(right)])),
        MulHigh(signedness) if wide::is_wide(b, left) => {
            multiply_high_in_double_width(b, left, right, signedness)
        }
        MulHigh(_) => expand::expand(b, node)[0],
        Div(_) | Rem(_) if b.bits(left) <= 64.max(2 * b.pointer_type().bits()) => {
            call_runtime(b, node)[0]
        }
        Div(signedness) => wide::divide(b, left, right, signedness).0,
        Rem(signedness) => wide::divide(b, left, right, signedness).1,
    }
}

/// The low and the high half of a product. Factors that are sign-extended halves take one widening
/// multiplication, and others three multiplications.
fn product(b: &Rewriter, factors: [[Value; 2]; 2]) -> [Value; 2] {
    let [[left_low, left_high], [right_low, right_high]] = factors;
    let is_signed = b.is_legal(Opcode::MulHigh(Signed), b.ty(left_low))
        && factors.iter().all(|&[low, high]| is_sign_of(b, high, low));
    let high = if is_signed {
        b.binary(Opcode::MulHigh(Signed), left_low, right_low)
    } else {
        let crossed = b.add(b.mul(left_low, right_high), b.mul(left_high, right_low));
        b.add(b.binary(Opcode::MulHigh(Unsigned), left_low, right_low), crossed)
    };
    [b.mul(left_low, right_low), high]
}

/// Whether every bit of `high` is seen to be the top bit of `low`.
fn is_sign_of(b: &Rewriter, high: Value, low: Value) -> bool {
    match (b.constant_of(low), b.constant_of(high)) {
        (Some(low), Some(high)) => high == low >> 63,
        _ if b.opcode(high) == Opcode::Sra => {
            let [shifted, amount] = b.operands(high);
            let is_source =
                shifted == low || b.opcode(low) == Opcode::Sra && b.operand(low, 0) == shifted;
            is_source && b.constant_of(amount) == Some(i64::from(b.bits(high)) - 1)
        }
        _ => false,
    }
}

/// Applies `link`, an `AddCarry` or a `SubBorrow`, to the low halves and then the high ones. Gives
/// the value and the carry out.
fn carry_chain(
    b: &Rewriter,
    link: Opcode,
    left: Value,
    right: Value,
    carry: Value,
) -> (Value, Value) {
    let left = b.halves(left);
    let right = b.halves(right);
    let types = [b.ty(left[0]), b.ty(carry)];
    let low = b.unfolded(link, &types, &[left[0], right[0], carry]);
    let high = b.unfolded(link, &types, &[left[1], right[1], low.result(1)]);
    (join(b, [low, high]), high.result(1))
}

fn bits(b: &Rewriter, node: Value, opcode: family::Bits) -> [Value; 2] {
    use family::Bits::*;
    let [low, high] = b.halves(b.operand(node, 0));
    let apply = |half| b.unary(b.opcode(node), half);
    // The count goes on into the second half only if the first is all zeros.
    let zeros = |first, second| {
        let is_empty = b.compare(Condition::Eq, first, 0);
        b.select(is_empty, b.add(apply(second), b.bits(first)), apply(first))
    };
    let zero = b.constant(b.ty(low), 0);
    match opcode {
        Ctlz => [zeros(high, low), zero],
        Cttz => [zeros(low, high), zero],
        Ctpop => [b.add(apply(low), apply(high)), zero],
        ByteSwap if b.bits(low) == 8 => [high, low],
        ByteSwap | BitReverse => [apply(high), apply(low)],
    }
}

fn resize(b: &Rewriter, node: Value, opcode: family::Resize) -> Value {
    use family::Resize::*;
    let ty = b.ty(node);
    let operand = b.operand(node, 0);
    let half = ValueType::integer(ty.bits() / 2);
    match opcode {
        Extend(extension) if b.bits(operand) <= half.bits() => {
            extend_half(b, b.resize(operand, half, extension), extension)
        }
        // Such an operand is promoted to the type of the result.
        Extend(extension) => {
            b.extend_in_register(b.form_parts(operand)[0], b.bits(operand), extension)
        }
        SignExtendInReg(bits) => {
            let [low, high] = b.halves(operand);
            if bits > half.bits() {
                join(b, [low, b.unary(Opcode::SignExtendInReg(bits - half.bits()), high)])
            } else {
                extend_half(b, b.unary(Opcode::SignExtendInReg(bits), low), Extension::Sign)
            }
        }
        AssertZext(_) | AssertSext(_) => operand,
        Truncate | BuildPair | ExtractHalf(_) => {
            unreachable!("{} is a form, or folds with one", b.describe(node))
        }
    }
}

fn extend_half(b: &Rewriter, low: Value, extension: Extension) -> Value {
    let high = match extension {
        Extension::Any => b.undef(b.ty(low)),
        Extension::Zero => b.constant(b.ty(low), 0),
        Extension::Sign => b.sign_mask(low),
    };
    join(b, [low, high])
}

fn compare(b: &Rewriter, node: Value, condition: Condition) -> Value {
    let [[left_low, left_high], [right_low, right_high]] =
        b.operands(node).map(|operand| b.halves(operand));
    let test =
        |condition, left, right| b.node(Opcode::SetCC(condition), b.ty(node), &[left, right]);
    match (condition, b.constant_of(b.operand(node, 1))) {
        (Condition::Eq | Condition::Ne, _) => {
            let difference = b.or(b.xor(left_low, right_low), b.xor(left_high, right_high));
            test(condition, difference, b.constant(b.ty(difference), 0))
        }
        // A test of the sign reads only the high half.
        (Condition::SLt | Condition::SGe, Some(0))
        | (Condition::SGt | Condition::SLe, Some(-1)) => test(condition, left_high, right_high),
        _ => b.select(
            b.compare(Condition::Eq, left_high, right_high),
            test(condition.as_unsigned(), left_low, right_low),
            test(condition, left_high, right_high),
        ),
    }
}

fn memory(b: &Rewriter, node: Value, opcode: family::Memory) -> Values {
    let chain = b.operand(node, 0);
    let place = b.place_of(node);
    match opcode {
        family::Memory::Load(_, extension) => {
            let half = ValueType::integer(b.bits(node) / 2);
            if place.access.size <= half.bytes() {
                let (low, chain) = b.extending_load(chain, half, place, extension);
                return two(extend_half(b, low, extension), chain);
            }
            let places = b.split_place(place, half.bytes());
            let (low, after_low) = b.extending_load(chain, half, places[0], extension);
            let (high, after_high) = b.extending_load(chain, half, places[1], extension);
            two(join(b, [low, high]), b.token_factor(&[after_low, after_high]))
        }
        family::Memory::Store(_) => {
            let [low, high] = b.halves(b.operand(node, 1));
            if place.access.size <= b.ty(low).bytes() {
                return one(b.truncating_store(chain, low, place));
            }
            let places = b.split_place(place, b.ty(low).bytes());
            one(b.token_factor(&[
                b.truncating_store(chain, low, places[0]),
                b.truncating_store(chain, high, places[1]),
            ]))
        }
    }
}
