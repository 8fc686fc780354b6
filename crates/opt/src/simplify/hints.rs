//! Turns `llvm.expect` into branch weights, and drops the hints that no pass here keeps true.
//!
//! ```text
//! e = expect x, 0
//! br (e != 0), yes, no      =>      br (x != 0), yes, no, weights 1 and 2000
//! ```
//!
//! An assumption would keep its operands alive and in memory. An alias scope holds for one run of
//! the code that declares it, which inlining and unrolling would have to respect. Linear.

use seldag_ir::{Aliasing, CastOp, Intrinsic, Kind, Value};

use crate::analysis::fold::{constant, destination, evaluate};
use crate::edit::editor::Editor;

/// The weight of the expected edge, where each other has one.
const EXPECTED: u32 = 2000;

/// How many instructions may lie between `llvm.expect` and its branch.
const MAX_STEPS: u32 = 4;

pub(crate) fn lower_hints(editor: &mut Editor) {
    for block in editor.blocks() {
        for position in 0..editor.instructions(block).len() {
            let instruction = editor.instructions(block)[position];
            match editor.kind(instruction) {
                Kind::Branch | Kind::Switch => weigh(editor, instruction),
                Kind::Intrinsic(Intrinsic::Expect | Intrinsic::ExpectWithProbability, _) => {
                    editor.replace(instruction, editor.operand(instruction, 0));
                }
                Kind::Intrinsic(
                    Intrinsic::Assume | Intrinsic::NoAliasScopeDecl | Intrinsic::DoNothing,
                    _,
                ) => editor.remove(instruction),
                _ => {}
            }
        }
    }
}

/// Drops the alias scopes of every access. No pass may run before this.
pub(crate) fn drop_scopes(editor: &mut Editor) {
    if editor.module.alias_tables.scope_lists.is_empty() {
        return;
    }
    for instruction in editor.all_instructions().collect::<Vec<_>>() {
        let aliasing = editor.aliasing(instruction);
        if aliasing.scopes.is_some() || aliasing.disjoint_scopes.is_some() {
            let plain = Aliasing { scopes: None, disjoint_scopes: None, ..aliasing };
            editor.body.set_aliasing(instruction, plain);
        }
    }
}

fn weigh(editor: &mut Editor, terminator: Value) {
    let Some(number) = expected(editor, editor.operand(terminator, 0), MAX_STEPS) else { return };
    let likely = destination(editor, terminator, number);
    let weight = |&target: &_| if target == likely { EXPECTED } else { 1 };
    let weights: Vec<u32> = editor.targets(terminator).iter().map(weight).collect();
    editor.body.set_branch_weights(terminator, &weights);
}

/// What a value is if an expectation that it comes from is met.
fn expected(editor: &Editor, value: Value, steps: u32) -> Option<u64> {
    match editor.kind(value) {
        Kind::Intrinsic(Intrinsic::Expect, _) => constant(editor, editor.operand(value, 1)),
        Kind::Intrinsic(Intrinsic::ExpectWithProbability, _) => {
            let Kind::Float(bits) = editor.kind(editor.operand(value, 2)) else { return None };
            constant(editor, editor.operand(value, 1)).filter(|_| f64::from_bits(bits) >= 0.9)
        }
        Kind::ICmp(_)
        | Kind::Binary(_)
        | Kind::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt)
            if steps > 0 =>
        {
            evaluate(editor, value, |operand| expected(editor, operand, steps - 1))
        }
        _ => None,
    }
}
