//! Sums, products and compares of `i128`, as nodes on both halves. No carry then needs a register.

use seldag_dag::{Builder, Condition, I32, I64, Opcode, Signedness, Value, ValueType};

use crate::select::nodes::{ADD_WIDE, IS_LESS_WIDE, MULTIPLY_WIDE, SUBTRACT_WIDE};

pub const I128: ValueType = ValueType::integer(128);

/// With `None`, the shared rules do as well.
pub fn lower(b: &Builder, node: Value) -> Option<Value> {
    let opcode = b.opcode(node);
    if !matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::SetCC(_)) {
        return None;
    }
    let [left, right] = b.operands(node).map(|operand| b.halves(operand));
    let is_zero = |half| b.constant_of(half) == Some(0);
    let both_halves = |number, operands: &[Value]| {
        let low = b.unfolded(Opcode::Target(number), &[I64, I64], operands);
        [low, low.result(1)]
    };
    let [low, high] = match opcode {
        Opcode::SetCC(condition) => return compare(b, node, condition, [left, right]),
        // Nothing carries.
        Opcode::Add | Opcode::Sub if is_zero(right[0]) => {
            [left[0], b.binary(opcode, left[1], right[1])]
        }
        Opcode::Add if is_zero(left[0]) => [right[0], b.add(left[1], right[1])],
        // Only the right operand can be an immediate.
        Opcode::Add if is_zero(left[1]) => both_halves(ADD_WIDE, [right, left].as_flattened()),
        Opcode::Add => both_halves(ADD_WIDE, [left, right].as_flattened()),
        Opcode::Sub => both_halves(SUBTRACT_WIDE, [left, right].as_flattened()),
        // These may be sign extensions, for which the shared rule has one signed multiplication.
        _ if b.opcode(left[1]) == Opcode::Sra => return None,
        _ => {
            let [low, high] = both_halves(MULTIPLY_WIDE, &[left[0], right[0]]);
            let crossed = b.add(b.mul(left[0], right[1]), b.mul(left[1], right[0]));
            [low, b.add(high, crossed)]
        }
    };
    Some(b.pair(low, high))
}

fn compare(
    b: &Builder,
    node: Value,
    condition: Condition,
    [left, right]: [[Value; 2]; 2],
) -> Option<Value> {
    use Condition::*;
    let signedness = condition.signedness()?;
    // A test of the sign reads only the high half.
    if matches!(
        (condition, b.constant_of(b.operand(node, 1))),
        (SLt | SGe, Some(0)) | (SGt | SLe, Some(-1))
    ) {
        return None;
    }
    let is_swapped = matches!(condition, SGt | UGt | SLe | ULe);
    let [left, right] = if is_swapped { [right, left] } else { [left, right] };
    let is_signed = b.constant(I32, (signedness == Signedness::Signed).into());
    let operands = [left[0], left[1], right[0], right[1], is_signed];
    let is_less = b.unfolded(Opcode::Target(IS_LESS_WIDE), &[I32], &operands);
    let is_less = b.unary(Opcode::AssertZext(1), is_less);
    let is_inverted = matches!(condition, SGe | UGe | SLe | ULe);
    let holds = b.compare(if is_inverted { Eq } else { Ne }, is_less, 0);
    Some(b.zero_extend(holds, b.ty(node)))
}
