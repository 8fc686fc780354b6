//! Sign operations as integer ones, and float compares in terms of those that the target has.

use seldag_base::WideInt;

use crate::FloatCondition::*;
use crate::legalize::one;
use crate::{Action, Builder, FloatCondition, Opcode, Operation, Value, Values, family};

pub(super) fn sign(b: &Builder, node: Value, opcode: family::Sign) -> Value {
    let (bits, sign) = (b.to_bits(b.operand(node, 0)), WideInt::signed_min(b.bits(node)));
    let changed = match opcode {
        family::Sign::FNeg => b.xor(bits, &sign),
        family::Sign::FAbs => b.and(bits, &sign.not()),
        family::Sign::FCopySign => b.or(b.and(bits, &sign.not()), b.and(b.to_bits(b.operand(node, 1)), &sign)),
    };
    b.bitcast(changed, b.ty(node))
}

pub(super) fn compare(b: &Builder, node: Value, condition: FloatCondition) -> Values {
    let ([left, right], operation) = (b.operands(node), Operation::of(&b.dag(), node));
    let has =
        |condition| b.target.action(Operation { opcode: Opcode::FSetCC(condition), ..operation }) == Action::Legal;
    let test = |condition, left, right| b.node(Opcode::FSetCC(condition), operation.result, &[left, right]);
    one(match condition {
        Never | Always => b.constant(operation.result, (condition == Always).into()),
        _ if has(condition.swapped()) => test(condition.swapped(), right, left),
        _ if has(condition.inverse()) || matches!(condition, Unordered | UEq | UGt | UGe | ULt | ULe | UNe) => {
            b.xor(test(condition.inverse(), left, right), 1)
        }
        ONe => b.or(test(OLt, left, right), test(OGt, left, right)),
        Ordered => b.and(test(OEq, left, left), test(OEq, right, right)),
        _ => return super::call_runtime(b, node),
    })
}
