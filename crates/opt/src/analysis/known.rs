//! What is known of a value from the instructions that make it. Each search is bounded.

use seldag_ir::{BinaryOp, CastOp, Flags, FunctionFlags, Intrinsic, Kind, Linkage};
use seldag_ir::{ParameterAttributes, ParameterFlags, Type, Value};

use super::conditions::Range;
use super::fold::{constant, mask, sign_bit, small_width};
use crate::edit::editor::Editor;

/// How many instructions are followed back from a value, and how many inputs of a phi.
const MAX_DEPTH: u32 = 4;
const MAX_INPUTS: usize = 4;

/// The bits of an integer of up to 64 bits that may be one, unless it is poison.
pub(crate) fn possible_ones(editor: &Editor, value: Value) -> u64 {
    ones_within(editor, value, MAX_DEPTH)
}

/// The numbers that an integer of up to 64 bits can be, unless it is poison.
pub(crate) fn possible_range(editor: &Editor, value: Value) -> Range {
    let bits = small_width(editor.ty(value)).expect("it is a small integer");
    match editor.kind(value) {
        Kind::Int(number) => Range { first: number, count: 1, bits },
        Kind::Cast(CastOp::SExt)
            if let Some(narrow) = editor.ty(editor.operand(value, 0)).int_bits() =>
        {
            Range { first: 0, count: 1 << narrow, bits }.lowered(1 << (narrow - 1))
        }
        _ => Range { first: 0, count: u128::from(possible_ones(editor, value)) + 1, bits },
    }
}

pub(crate) fn is_non_negative(editor: &Editor, value: Value) -> bool {
    small_width(editor.ty(value)).is_some_and(|bits| possible_ones(editor, value) < sign_bit(bits))
}

/// A new phi has no operands until the editor commits its entries.
fn has_few_inputs(editor: &Editor, phi: Value) -> bool {
    (1..=MAX_INPUTS).contains(&editor.operands(phi).len())
}

/// All bits up to the highest one of `number`.
fn smear(number: u64) -> u64 {
    u64::MAX.checked_shr(number.leading_zeros()).unwrap_or(0)
}

fn ones_within(editor: &Editor, value: Value, depth: u32) -> u64 {
    let Some(bits) = small_width(editor.ty(value)) else { return u64::MAX };
    let all = mask(bits);
    let ones = |position| ones_within(editor, editor.input(value, position), depth - 1);
    let result = match editor.kind(value) {
        Kind::Int(number) => number,
        _ if depth == 0 => all,
        Kind::Binary(op) => {
            let amount = constant(editor, editor.operand(value, 1)).filter(|&by| by < bits.into());
            let never_wraps = editor.flags(value).contains(Flags::NO_SIGNED_WRAP);
            match (op, amount) {
                (BinaryOp::And, _) => ones(0) & ones(1),
                (BinaryOp::Or | BinaryOp::Xor, _) => ones(0) | ones(1),
                (BinaryOp::Shl, Some(amount)) => ones(0) << amount,
                (BinaryOp::LShr, Some(amount)) => ones(0) >> amount,
                (BinaryOp::LShr | BinaryOp::UDiv, _) => smear(ones(0)),
                (BinaryOp::URem, _) => smear(ones(1).saturating_sub(1)),
                (BinaryOp::Add | BinaryOp::Mul, _) => {
                    let [left, right] = [ones(0), ones(1)];
                    let greatest = match op {
                        BinaryOp::Add => left.saturating_add(right),
                        _ => left.saturating_mul(right),
                    };
                    let is_positive = never_wraps && left | right < sign_bit(bits);
                    smear(greatest) & if is_positive { all >> 1 } else { all }
                }
                _ => all,
            }
        }
        Kind::Cast(CastOp::ZExt | CastOp::Trunc) => ones(0),
        Kind::Select => ones(1) | ones(2),
        Kind::Phi if counts_up_from_zero(editor, value) => all >> 1,
        // Only one more step, so that a cycle is not followed round.
        Kind::Phi if has_few_inputs(editor, value) => {
            let inputs = editor.operands(value).iter().map(|&input| editor.resolve(input));
            inputs.fold(0, |sum, input| sum | ones_within(editor, input, 1.min(depth - 1)))
        }
        Kind::Intrinsic(Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz, _) => {
            smear(bits.into())
        }
        Kind::Intrinsic(Intrinsic::UMin, _) => smear(ones(0).min(ones(1))),
        _ => all,
    };
    result & all
}

/// Whether a phi starts at zero or above, and grows by a constant without signed overflow.
fn counts_up_from_zero(editor: &Editor, phi: Value) -> bool {
    let is_natural = |value| editor.as_i64(value).is_some_and(|number| number >= 0);
    let is_step = |value| {
        editor.kind(value) == Kind::Binary(BinaryOp::Add)
            && editor.flags(value).contains(Flags::NO_SIGNED_WRAP)
            && editor.input(value, 0) == phi
            && is_natural(editor.operand(value, 1))
    };
    let [first, second] = *editor.operands(phi) else { return false };
    let [first, second] = [first, second].map(|input| editor.resolve(input));
    (is_natural(first) && is_step(second)) || (is_natural(second) && is_step(first))
}

/// The attributes of a parameter, or of the result of a call.
pub(crate) fn attributes(editor: &Editor, value: Value) -> ParameterAttributes {
    match editor.kind(value) {
        Kind::Parameter(position) => editor.function().parameters[position as usize],
        Kind::Call(call) | Kind::Invoke(call) => editor.call_site(call).result,
        _ => ParameterAttributes::default(),
    }
}

/// Whether a pointer is not null, unless it is poison.
pub(crate) fn is_non_null(editor: &Editor, pointer: Value) -> bool {
    let may_be_object = editor.function().attributes.flags;
    editor.ty(pointer) == Type::PTR
        && !may_be_object.contains(FunctionFlags::NULL_POINTER_IS_VALID)
        && is_non_null_within(editor, pointer, None, MAX_DEPTH)
}

/// `assumed` is a phi that is being examined, which induction lets us take to be non-null.
fn is_non_null_within(editor: &Editor, pointer: Value, assumed: Option<Value>, depth: u32) -> bool {
    let holds = |input: Value, assumed| {
        is_non_null_within(editor, editor.resolve(input), assumed, depth - 1)
    };
    let operands = editor.operands(pointer);
    match editor.kind(pointer) {
        Kind::Alloca { .. } => true,
        Kind::Global(global) => {
            let data = &editor.module.globals[global];
            data.linkage != Linkage::ExternWeak
                && !matches!(data.kind, seldag_ir::GlobalKind::Alias { .. })
        }
        Kind::Load(_) => editor.aliasing(pointer).is_non_null,
        _ if assumed == Some(pointer) => true,
        _ if depth == 0 => false,
        Kind::GetElementPtr(element) if editor.flags(pointer).contains(Flags::IN_BOUNDS) => {
            // No object is at null, so only an offset of zero can stay in bounds there.
            let moves =
                element == Type::I8 && constant(editor, operands[1]).is_some_and(|n| n != 0);
            moves || holds(operands[0], assumed)
        }
        Kind::Select => holds(operands[1], assumed) && holds(operands[2], assumed),
        Kind::Phi if has_few_inputs(editor, pointer) => {
            operands.iter().all(|&input| holds(input, assumed.or(Some(pointer))))
        }
        _ => {
            let stated = attributes(editor, pointer);
            stated.flags.contains(ParameterFlags::NON_NULL) || stated.dereferenceable > 0
        }
    }
}

/// Whether a value is certain to be neither poison nor undef.
pub(crate) fn is_well_defined(editor: &Editor, value: Value) -> bool {
    match editor.kind(value) {
        Kind::Int(_) | Kind::Float(_) | Kind::Wide(_) | Kind::Zero | Kind::Global(_) => true,
        Kind::Alloca { .. } | Kind::Freeze => true,
        _ => attributes(editor, value).flags.contains(ParameterFlags::NO_UNDEF),
    }
}

pub(crate) fn is_undefined(editor: &Editor, value: Value) -> bool {
    matches!(editor.kind(value), Kind::Undef | Kind::Poison)
}
