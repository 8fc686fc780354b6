//! What a callee would cost at one call, once its arguments are known.
//!
//! Constant arguments fold instructions and cut off blocks. Accesses through the address of a stack
//! object will probably become SSA values. The walk is linear in the callee, whose size is bounded.

use seldag_base::{BitSet, IndexVec};
use seldag_ir::{Body, IntPredicate, Kind, Value};

use crate::analysis::fold::{constant, destination, evaluate};
use crate::analysis::known::is_non_null;
use crate::analysis::pointers::split;
use crate::analysis::size::cost;
use crate::edit::editor::Editor;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Nothing,
    Number(u64),
    Null,
    NonNull,
    /// A constant way into a stack object of the caller.
    OnStack,
}

fn classify(editor: &Editor, argument: Value) -> Known {
    match editor.kind(argument) {
        Kind::Int(number) => Known::Number(number),
        _ if !editor.ty(argument).is_pointer() => Known::Nothing,
        Kind::Zero => Known::Null,
        _ if matches!(editor.kind(split(editor, argument).0), Kind::Alloca { .. }) => {
            Known::OnStack
        }
        _ if editor.is_constant(argument) && is_non_null(editor, argument) => Known::NonNull,
        _ => Known::Nothing,
    }
}

/// Whether knowing the arguments of `call` brings the cost of `callee` down to `limit`.
pub(super) fn shrinks_to(editor: &Editor, call: Value, callee: &Body, limit: u32) -> bool {
    let arguments = editor.arguments(call).iter().map(|&it| classify(editor, editor.resolve(it)));
    if arguments.clone().all(|known| known == Known::Nothing) {
        return false;
    }
    let mut known = IndexVec::filled(Known::Nothing, callee.value_count());
    for (&parameter, argument) in callee.parameters().iter().zip(arguments) {
        known[parameter] = argument;
    }
    let mut reached = BitSet::new(callee.block_count());
    reached.insert(Body::ENTRY);
    let mut total = 0;
    // The blocks of a finished body are in reverse postorder.
    for block in callee.blocks() {
        if !reached.contains(block) {
            continue;
        }
        for &instruction in callee.instructions(block) {
            known[instruction] = result(callee, instruction, &known);
            if !is_free(callee, instruction, &known) {
                total += cost(callee, instruction);
            }
        }
        if total > limit {
            return false;
        }
        let terminator = callee.terminator(block);
        if matches!(callee.kind(terminator), Kind::Branch | Kind::Switch)
            && let Known::Number(number) = known[callee.operand(terminator, 0)]
        {
            reached.insert(destination(callee, terminator, number));
        } else {
            for &successor in callee.successors(block) {
                reached.insert(successor);
            }
        }
    }
    true
}

fn result(callee: &Body, instruction: Value, known: &IndexVec<Value, Known>) -> Known {
    match (callee.kind(instruction), callee.operands(instruction)) {
        (Kind::GetElementPtr(_), [base, indices @ ..]) if known[*base] == Known::OnStack => {
            let is_fixed =
                |&it: &Value| constant(callee, it).is_some() || known[it] != Known::Nothing;
            if indices.iter().all(is_fixed) { Known::OnStack } else { Known::Nothing }
        }
        (Kind::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)), &[left, right])
            if callee.kind(right) == Kind::Zero && known[left] != Known::Nothing =>
        {
            Known::Number(((known[left] == Known::Null) == (predicate == IntPredicate::Eq)).into())
        }
        _ => {
            let number = |value| if let Known::Number(it) = known[value] { Some(it) } else { None };
            evaluate(callee, instruction, number).map_or(Known::Nothing, Known::Number)
        }
    }
}

fn is_free(callee: &Body, instruction: Value, known: &IndexVec<Value, Known>) -> bool {
    let operand = |position| known[callee.operand(instruction, position)];
    match callee.kind(instruction) {
        Kind::Load(_) => operand(0) == Known::OnStack,
        Kind::Store(_) => operand(1) == Known::OnStack,
        Kind::Branch | Kind::Switch => operand(0) != Known::Nothing,
        _ => known[instruction] != Known::Nothing,
    }
}
