//! The operations that extensions beyond RV64GC make cheaper: their actions, and custom lowerings.
//!
//! With Zfhmin `half` is a legal type, NaN-boxed in a float register. Without Zfh its arithmetic is
//! done in `float`.

use seldag_base::Ordering;
use seldag_dag::FloatCondition::{OEq, OLe, OLt};
use seldag_dag::MathFunction::*;
use seldag_dag::*;

use crate::isa::atomics::{ordering_bits, update_opcode};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;

/// With none of these, [`action`] has no answer.
pub const WITH_ACTIONS: Features = Features::ROTATIONS
    .union(Features::ZFHMIN)
    .union(Features::ZFA)
    .union(Features::ZICBOP)
    .union(Features::ZABHA)
    .union(Features::ZACAS);

/// The action for an operation, if an extension changes it.
pub fn action(subtarget: Subtarget, operation: Operation) -> Option<Action> {
    use Opcode::*;
    let Operation { opcode, result, operand, .. } = operation;
    if (result == F16 || operand == F16) && subtarget.has(Features::ZFHMIN) {
        return half_action(subtarget, operation);
    }
    let is_register = || result == I32 || result == subtarget.word();
    let (needs, action) = match opcode {
        Min(_) | Max(_) | Abs | Ctlz | Cttz | Ctpop => (Features::ZBB, Action::Legal),
        ByteSwap => (Features::ROTATIONS, Action::Legal),
        BitReverse => (Features::ZBKB, Action::Legal),
        FunnelLeft | FunnelRight if is_register() => (Features::ROTATIONS, Action::Custom),
        FMath(function) if is_in_zfa(function) => (Features::ZFA, Action::Legal),
        Bitcast if matches!((result, operand), (F64, I64) | (I64, F64)) => {
            (Features::ZFA | Features::D | Features::RV32, Action::Custom)
        }
        Prefetch => (Features::ZICBOP, Action::Legal),
        AtomicUpdate(..) if result.bytes() < 4 => (Features::ZABHA, Action::Custom),
        CompareExchange(_) if result.bytes() < 4 => {
            (Features::ZACAS | Features::ZABHA, Action::Custom)
        }
        CompareExchange(_) => (Features::ZACAS, Action::Custom),
        _ => return None,
    };
    subtarget.has(needs).then_some(action)
}

fn is_in_zfa(function: MathFunction) -> bool {
    matches!(
        function,
        Floor | Ceil | Trunc | Round | RoundEven | Rint | NearbyInt | Minimum | Maximum
    )
}

/// `Custom` stands for computing in `float`, but for a bitcast.
fn half_action(subtarget: Subtarget, operation: Operation) -> Option<Action> {
    use Opcode::*;
    let Operation { opcode, result, operand, .. } = operation;
    let has_arithmetic = subtarget.has(Features::ZFH);
    let is_instruction = match opcode {
        Bitcast if result == I16 || operand == I16 => return Some(Action::Custom),
        FpExtend | FpRound => return None,
        FAdd | FSub | FMul | FDiv | Fma | FpToInt(_) | IntToFp(_) => has_arithmetic,
        FMath(Sqrt | MinNum | MaxNum | MinimumNum | MaximumNum) => has_arithmetic,
        FMath(function) => has_arithmetic && subtarget.has(Features::ZFA) && is_in_zfa(function),
        FSetCC(OEq | OLt | OLe) => has_arithmetic,
        FSetCC(_) if has_arithmetic => return None,
        FNeg | FAbs | FCopySign if !has_arithmetic => return Some(Action::Expand),
        FSetCC(_) | FRem | FPowi | FLdexp | FFraction | FExponent | FpToIntSat(_) => false,
        _ => return None,
    };
    Some(if is_instruction { Action::Legal } else { Action::Custom })
}

/// The replacement for a node to which [`action`] has given `Custom`. A rotation stays.
pub fn lower(b: &Builder, node: Value) -> Option<Values> {
    Some(match b.opcode(node) {
        Opcode::FunnelLeft | Opcode::FunnelRight if b.operand(node, 0) == b.operand(node, 1) => {
            return None;
        }
        Opcode::FunnelLeft | Opcode::FunnelRight => b.expand(node),
        Opcode::Bitcast => one(move_bits(b, node)),
        Opcode::AtomicUpdate(update, ordering) => {
            let [chain, address, operand] = b.operands(node);
            let opcode = update_opcode(update, b.ty(node).bytes())?;
            let bits = b.constant(I32, ordering_bits(ordering));
            atomic(b, node, opcode, &[chain, in_register(b, operand), address, bits])
        }
        Opcode::CompareExchange(ordering) => compare_and_swap(b, node, ordering),
        opcode => match opcode.family() {
            Family::Float(_) | Family::FloatTest(_) | Family::Convert(_) => {
                b.promote_float(node, F16)
            }
            _ => return None,
        },
    })
}

/// A bitcast between a float and an integer that is narrower or wider than a register.
fn move_bits(b: &Builder, node: Value) -> Value {
    let value = b.operand(node, 0);
    let apply =
        |opcode, ty, operands: &[Value]| b.unfolded(Opcode::Instruction(opcode), &[ty], operands);
    match b.ty(node) {
        F16 => apply(FMV_H_X, F16, &[in_register(b, value)]),
        I16 => b.truncate(apply(FMV_X_H, I32, &[value]), I16),
        F64 => apply(FMVP_D_X, F64, &b.halves(value)),
        _ => b.pair(apply(FMV_X_W, I32, &[value]), apply(FMVH_X_D, I32, &[value])),
    }
}

/// An integer in a legal type, with junk in the bits that this adds.
fn in_register(b: &Builder, value: Value) -> Value {
    if b.bits(value) < 32 { b.resize(value, I32, Extension::Any) } else { value }
}

/// The results of the atomic `node`, from one instruction.
fn atomic(b: &Builder, node: Value, opcode: seldag_machine::Opcode, operands: &[Value]) -> Values {
    let ty = if b.bits(node) < 32 { I32 } else { b.ty(node) };
    let old = b.unfolded(Opcode::Effect(opcode, None), &[ty, CHAIN], operands);
    two(b.truncate(old, b.ty(node)), old.result(1))
}

fn compare_and_swap(b: &Builder, node: Value, ordering: Ordering) -> Values {
    let [mut chain, address, expected, replacement] = b.operands(node);
    // One that fails releases nothing, and so would not keep its place in the total order.
    if ordering == Ordering::SequentiallyConsistent {
        chain = b.unfolded(Opcode::Fence(ordering), &[CHAIN], &[chain]);
    }
    let [expected, replacement] = [expected, replacement].map(|value| in_register(b, value));
    let bits = b.constant(I32, ordering_bits(ordering));
    let bytes = b.constant(I32, b.ty(node).bytes().into());
    atomic(b, node, COMPARE_AND_SWAP, &[chain, expected, replacement, address, bits, bytes])
}
