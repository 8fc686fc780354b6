//! Makes a switch on an encoding into one on what is encoded.
//!
//! ```text
//! switch ucmp(x, y), -1: a, 0: b, 1: c       =>     br (x > y), c, n;  n: br (x == y), b, a
//! switch (x <u 2 ? x + 1 : 0), a, 1: b, 2: c  =>     switch x, a, 0: b, 1: c
//! ```
//!
//! Rust's `match` gives both: on an `Ordering`, and on an enum whose tag hides in a field. Linear.

use seldag_ir::{BinaryOp, Block, IntPredicate, Intrinsic, Kind, Type, Value};

use crate::analysis::conditions::Relation;
use crate::analysis::fold::{constant, destination, evaluate, mask};
use crate::edit::build::Builder;
use crate::edit::editor::Editor;

/// The most numbers that may hide a tag, and how many instructions may decode one.
const MAX_CASES: u128 = 64;
const MAX_STEPS: u32 = 4;

pub(crate) fn decode_switches(editor: &mut Editor) {
    for &block in editor.cfg().reverse_postorder() {
        let switch = editor.terminator(block);
        if editor.kind(switch) != Kind::Switch {
            continue;
        }
        match editor.kind(editor.operand(switch, 0)) {
            Kind::Intrinsic(Intrinsic::SCmp, _) => {
                branch_on_order(editor, block, IntPredicate::Sgt)
            }
            Kind::Intrinsic(Intrinsic::UCmp, _) => {
                branch_on_order(editor, block, IntPredicate::Ugt)
            }
            Kind::Select => switch_on_niche(editor, switch),
            _ => None,
        };
    }
}

fn branch_on_order(editor: &mut Editor, block: Block, is_greater: IntPredicate) -> Option<()> {
    let switch = editor.terminator(block);
    let order = editor.operand(switch, 0);
    let operands: [Value; 2] = editor.operands(order).try_into().ok()?;
    let bits = editor.ty(order).int_bits().filter(|&bits| bits <= 64)?;
    let [less, equal, greater] =
        [mask(bits), 0, 1].map(|number| destination(editor, switch, number));
    let next = editor.body.add_block();
    let mut list = Vec::new();
    let mut builder = Builder::new(editor, &mut list, switch);
    let first = builder.add(Kind::ICmp(is_greater), Type::I1, &operands);
    let second = builder.add(Kind::ICmp(IntPredicate::Eq), Type::I1, &operands);
    editor.insert_at_end(block, &[first]);
    editor.set_terminator(switch, Kind::Branch, &[first], &[greater, next]);
    editor.body.push(next, second);
    editor.body.terminate(next, Kind::Branch, &[second], &[equal, less]);
    editor.take_over_edges(block, next);
    Some(())
}

fn switch_on_niche(editor: &mut Editor, switch: Value) -> Option<()> {
    let [condition, first, second] = *editor.operands(editor.operand(switch, 0)) else {
        return None;
    };
    let (is_tagged, tag, untagged) = match (constant(editor, first), constant(editor, second)) {
        (_, Some(number)) => (true, first, number),
        (number, None) => (false, second, number?),
    };
    let test = Relation::of(editor, condition, is_tagged)?;
    let mut range = test.range(editor).filter(|range| range.count <= MAX_CASES)?;
    let mut field = test.left;
    if editor.kind(field) == Kind::Binary(BinaryOp::Add)
        && let Some(step) = constant(editor, editor.operand(field, 1))
    {
        range = range.lowered(step);
        field = editor.operand(field, 0);
    }
    let ty = editor.ty(field);
    let mut operands = vec![field];
    let mut targets = vec![destination(editor, switch, untagged)];
    for step in 0..range.count as u64 {
        let number = range.first.wrapping_add(step) & mask(range.bits);
        targets.push(destination(editor, switch, decode(editor, tag, (field, number), MAX_STEPS)?));
        operands.push(editor.body.int(ty, number as i64));
    }
    editor.set_terminator(switch, Kind::Switch, &operands, &targets);
    Some(())
}

/// What `value` is, given one other value's number.
fn decode(editor: &Editor, value: Value, given: (Value, u64), steps: u32) -> Option<u64> {
    if value == given.0 {
        return Some(given.1);
    }
    let steps = steps.checked_sub(1)?;
    constant(editor, value)
        .or_else(|| evaluate(editor, value, |operand| decode(editor, operand, given, steps)))
}
