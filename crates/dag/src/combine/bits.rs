//! Simplifications that follow from which bits are known and which are demanded.
//!
//! ```text
//! t = and x, 0xff
//! store i8 t, p       =>     store i8 x, p
//! ```
//!
//! The result agrees with the node on its demanded bits only.

use crate::combine::combiner::Combiner;
use crate::graph::bits::low_mask;
use crate::graph::dag::Value;
use crate::graph::fields::{Condition, Extension, Signedness, Source};
use crate::graph::known_bits::KnownBits;
use crate::graph::opcode::Opcode;

pub(super) fn simplify(c: &Combiner, node: Value, demanded: u64) -> Option<Value> {
    use Opcode::*;
    let opcode = c.opcode(node);
    let ty = c.ty(node);
    let bits = ty.small_integer_bits()?;
    if opcode.is_leaf() || matches!(opcode, CopyFromReg(Source::Definition)) {
        return None;
    }
    let demanded = demanded & low_mask(bits);
    let known = c.known(node);
    if demanded & !(known.zeros | known.ones) == 0 {
        return Some(c.fire("all_bits_known", c.constant(ty, known.ones as i64)));
    }
    let first = *c.dag().operands(node).first()?;
    let is_non_negative = |bits: u32| c.known(first).bit(bits - 1) == Some(false);
    match opcode {
        And | Or | Xor | Add => Some(c.fire("idle_operand", keep_one_operand(c, node, demanded)?)),
        SignExtendInReg(low)
            if demanded <= low_mask(low) || c.known(first).signed_bits(bits) <= low =>
        {
            Some(c.fire("idle_sign_extension", first))
        }
        SignExtendInReg(low) if is_non_negative(low) => {
            let masked = c.make(And, ty, &[first, c.constant(ty, low_mask(low) as i64)]);
            Some(c.fire("mask_for_sign_extension", masked))
        }
        Extend(Extension::Sign | Extension::Zero)
            if demanded <= low_mask(c.bits(first)) && c.bits(first) > 1 =>
        {
            Some(c.fire("unread_extension", c.resize(first, ty, Extension::Any)))
        }
        Sra => {
            let amount = c.operand(node, 1);
            let unfilled_bits = bits.saturating_sub(c.constant_of(amount)? as u32);
            if demanded > low_mask(unfilled_bits) {
                return None;
            }
            Some(c.fire("unread_sign_bits", c.srl(first, amount)))
        }
        Div(Signedness::Signed) | Rem(Signedness::Signed)
            if is_non_negative(bits)
                && c.known(c.operand(node, 1)).bit(bits - 1) == Some(false) =>
        {
            let unsigned = if matches!(opcode, Div(_)) {
                Div(Signedness::Unsigned)
            } else {
                Rem(Signedness::Unsigned)
            };
            Some(c.fire("divide_naturals", c.binary(unsigned, first, c.operand(node, 1))))
        }
        SetCC(condition) => decide(c, condition, first, c.operand(node, 1))
            .map(|holds| c.fire("compare_known_bits", c.constant(ty, holds.into()))),
        _ => None,
    }
}

/// The operand that the other one leaves unchanged in every demanded bit.
fn keep_one_operand(c: &Combiner, node: Value, demanded: u64) -> Option<Value> {
    let [left, right] = c.operands(node);
    let opcode = c.opcode(node);
    let of_left = c.known(left);
    let of_right = c.known(right);
    let is_kept = |kept: KnownBits, other: KnownBits| {
        let changed = match opcode {
            Opcode::And => !other.ones & !kept.zeros,
            Opcode::Or => !other.zeros & !kept.ones,
            Opcode::Xor => !other.zeros,
            // A sum may carry into any bit above the lowest that is added.
            _ => !low_mask(other.zeros.trailing_ones()),
        };
        demanded & changed == 0
    };
    if is_kept(of_left, of_right) {
        Some(left)
    } else if is_kept(of_right, of_left) {
        Some(right)
    } else {
        None
    }
}

/// The outcome of a compare, where the known bits settle it.
fn decide(c: &Combiner, condition: Condition, left: Value, right: Value) -> Option<bool> {
    let mask = low_mask(c.ty(left).small_integer_bits()?);
    let left = c.known(left);
    let right = c.known(right);
    match condition.signedness() {
        None => {
            let differing = left.zeros & right.ones | left.ones & right.zeros;
            if differing != 0 { Some(condition == Condition::Ne) } else { None }
        }
        Some(Signedness::Unsigned) => {
            // The outcome is certain if it is the same at both extremes of the operands' ranges.
            let greatest = |known: KnownBits| !known.zeros & mask;
            let at_lowest = condition.accepts(left.ones.cmp(&greatest(right)));
            let at_highest = condition.accepts(greatest(left).cmp(&right.ones));
            if at_lowest == at_highest { Some(at_lowest) } else { None }
        }
        Some(Signedness::Signed) => None,
    }
}
