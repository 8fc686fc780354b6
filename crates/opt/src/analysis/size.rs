//! Roughly how many machine instructions an instruction becomes.

use seldag_ir::{Block, Body, CastOp, Intrinsic, Kind, Value};

use super::effects::{MemoryOperation, is_marker};

/// What a call costs besides its arguments: itself, and the registers that it clobbers.
pub(crate) const CALL_COST: u32 = 5;

pub(crate) fn cost(body: &Body, instruction: Value) -> u32 {
    use CastOp::{BitCast, IntToPtr, PtrToInt, Trunc};
    let operands = body.operands(instruction);
    match body.kind(instruction) {
        Kind::Phi | Kind::Jump | Kind::Return | Kind::Unreachable | Kind::Alloca { .. } => 0,
        Kind::ExtractValue | Kind::InsertValue | Kind::Freeze => 0,
        Kind::Cast(BitCast | IntToPtr | PtrToInt | Trunc) => 0,
        Kind::Intrinsic(Intrinsic::IsConstant | Intrinsic::ObjectSize, _) => 0,
        Kind::GetElementPtr(_) => operands[1..].iter().any(|&at| !body.is_constant(at)).into(),
        Kind::Switch => 1 + operands.len() as u32,
        Kind::Call(_) | Kind::Invoke(_) | Kind::CallBr(_) => {
            let is_assembly = |callee| matches!(body.kind(callee), Kind::InlineAsm { .. });
            let call =
                if body.callee(instruction).is_some_and(is_assembly) { 0 } else { CALL_COST };
            call + operands.len() as u32
        }
        kind if is_marker(kind) => 0,
        Kind::Intrinsic(..) if MemoryOperation::of(body, instruction).is_some() => 3,
        _ => 1,
    }
}

pub(crate) fn block_cost(body: &Body, block: Block) -> u32 {
    body.instructions(block).iter().map(|&instruction| cost(body, instruction)).sum()
}
