//! The step that takes a type towards legality, and the *form* that a value of that type has after
//! it.
//!
//! A form is the one node that puts an illegal value together from simpler ones, such as
//! `BuildPair(low, high)` for an `i64` on a 32-bit target. A rule asks for the parts of an operand,
//! and folding finds them in its form.

use std::ops::{Deref, Range};

use crate::graph::dag::{Value, Values, one, two};
use crate::graph::fields::Extension;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::{F64, FloatFormat, ValueType};
use crate::graph::vectors::SHORT_VECTOR;
use crate::legalize::ieee::widen_exactly;
use crate::lowering::action::{Action, Operation, TypeAction};
use crate::lowering::hooks::Builder;

/// A builder that also knows forms: it takes a value of an illegal type apart, and puts one
/// together.
pub(crate) struct Rewriter<'a> {
    builder: &'a Builder<'a>,
}

impl<'a> Rewriter<'a> {
    /// One that makes its nodes with `builder`.
    pub fn new(builder: &'a Builder<'a>) -> Self {
        Self { builder }
    }
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        self.builder
    }
}

impl Builder<'_> {
    /// The next step for `ty`: the target's choice, or else the usual one.
    pub fn type_action(&self, ty: ValueType) -> TypeAction {
        if self.is_legal_type(ty) {
            return TypeAction::Legal;
        }
        if let Some(action) = self.target.type_action(ty) {
            return action;
        }

        if ty.is_vector() {
            return vector_action(self, ty);
        }
        match ty.float_format() {
            Some(FloatFormat::Half | FloatFormat::BFloat) => return TypeAction::SoftPromoteHalf,
            Some(FloatFormat::DoubleDouble) => return TypeAction::ExpandFloat,
            Some(_) => return TypeAction::SoftenFloat,
            None => {}
        }
        match self.integer_types().find(|legal| legal.bits() > ty.bits()) {
            Some(wide) => TypeAction::PromoteInteger(wide),
            None if ty.bits().is_power_of_two() => TypeAction::ExpandInteger,
            None => TypeAction::PromoteInteger(ValueType::integer(ty.bits().next_power_of_two())),
        }
    }
}

impl Rewriter<'_> {
    /// The illegal type of a node to deal with first: vectors, then floats, then integers, and
    /// results before operands.
    pub(super) fn type_to_legalize(&self, node: Value) -> ValueType {
        let dag = self.dag();
        let values = dag.results(node).chain(dag.operands(node).iter().copied());
        let illegal = values.map(|value| dag.ty(value)).filter(|&ty| !self.is_legal_type(ty));
        let rank = |ty: &ValueType| {
            // The rules for other floats cannot read a double-double, so it goes before them.
            let is_double_double = ty.float_format() == Some(FloatFormat::DoubleDouble);
            (!ty.is_vector(), !is_double_double, !ty.is_float())
        };
        illegal.min_by_key(rank).expect("the node has an illegal type")
    }

    /// Whether a node of an illegal type needs no rule, since its parts can be read off.
    pub(super) fn is_form(&self, node: Value) -> bool {
        use TypeAction::*;
        let opcode = self.opcode(node);
        let ty = self.ty(node);
        let has_operand_of = |ty: ValueType| self.has_type(self.operand(node, 0), ty);
        let action = self.type_action(ty);
        match action {
            Legal => false,
            _ if matches!(
                opcode,
                Opcode::Constant(_) | Opcode::WideConstant(_) | Opcode::Undef
            ) =>
            {
                true
            }
            PromoteInteger(wide) => opcode == Opcode::Truncate && has_operand_of(wide),
            ExpandInteger => opcode == Opcode::BuildPair,
            SoftenFloat | ExpandFloat | SoftPromoteHalf => {
                opcode == Opcode::Bitcast && has_operand_of(ty.as_integer())
            }
            PromoteFloat(_) => opcode == Opcode::FpNarrow,
            ScalarizeVector | SplitVector | WidenVector(_) => is_vector_form(self, node, action),
        }
    }

    /// The values that stand for `value` after one step.
    pub(super) fn form_parts(&self, value: Value) -> Values {
        match self.type_action(self.ty(value)) {
            TypeAction::Legal => one(value),
            TypeAction::PromoteInteger(wide) => one(self.resize(value, wide, Extension::Any)),
            TypeAction::ExpandInteger => Values::from_slice(&self.halves(value)),
            TypeAction::SoftenFloat | TypeAction::SoftPromoteHalf => one(self.to_bits(value)),
            TypeAction::ExpandFloat => {
                let [leading, correction] = self.in_memory_order(self.halves(self.to_bits(value)));
                two(self.bitcast(leading, F64), self.bitcast(correction, F64))
            }
            TypeAction::PromoteFloat(wide) => one(match self.opcode(value) {
                Opcode::FpNarrow => self.operand(value, 0),
                Opcode::Undef => self.undef(wide),
                _ => widen_exactly(self, self.to_bits(value), self.ty(value), wide),
            }),
            TypeAction::ScalarizeVector => self.lanes(value),
            TypeAction::SplitVector => Values::from_slice(&split(self, value)),
            TypeAction::WidenVector(wide) => one(self.padded(value, wide.lanes())),
        }
    }

    /// The value of type `ty` that `parts` stand for. It is not folded, which could bring back the
    /// node being replaced.
    pub(super) fn form(&self, ty: ValueType, parts: &[Value]) -> Value {
        let opcode = match self.type_action(ty) {
            TypeAction::Legal => return parts[0],
            TypeAction::PromoteInteger(_) => Opcode::Truncate,
            TypeAction::ExpandInteger => Opcode::BuildPair,
            TypeAction::SoftenFloat | TypeAction::SoftPromoteHalf => Opcode::Bitcast,
            TypeAction::ExpandFloat => {
                let [low, high] =
                    self.in_memory_order([parts[0], parts[1]]).map(|double| self.to_bits(double));
                return self.bitcast(self.pair(low, high), ty);
            }
            TypeAction::PromoteFloat(_) => Opcode::FpNarrow,
            TypeAction::ScalarizeVector => Opcode::BuildVector,
            TypeAction::SplitVector => Opcode::ConcatVectors,
            TypeAction::WidenVector(_) => Opcode::ExtractSubvector(0),
        };
        self.unfolded(opcode, &[ty], parts)
    }
}

/// The step towards a legal vector with the same type of lane, if there is one.
fn vector_action(b: &Builder, ty: ValueType) -> TypeAction {
    if ty.is_scalable() {
        return scalable_action(b, ty);
    }
    if ty.lanes() == 1 {
        return TypeAction::ScalarizeVector;
    }
    let legal = b.target.legal_types().iter().map(|&(legal, _)| legal);
    let mut alike = legal
        .filter(|legal| legal.is_vector() && !legal.is_scalable() && legal.scalar() == ty.scalar());
    let longer = alike.clone().filter(|legal| legal.lanes() > ty.lanes());
    if let Some(wide) = longer.min_by_key(|legal| legal.lanes()) {
        TypeAction::WidenVector(wide)
    } else if ty.lanes() > SHORT_VECTOR || alike.next().is_some() {
        TypeAction::SplitVector
    } else {
        TypeAction::ScalarizeVector
    }
}

/// The same for a scalable vector. If no register has such lanes, it gets an action that no rule
/// can carry out, and so is refused.
fn scalable_action(b: &Builder, ty: ValueType) -> TypeAction {
    let wide = ty.vector(ty.lanes().next_power_of_two());
    let promoted = ty.with_bits(ty.scalar_bits().next_power_of_two().max(8));
    if b.is_legal_type(wide) {
        TypeAction::WidenVector(wide)
    } else if b.is_legal_type(ty.vector(1)) {
        TypeAction::SplitVector
    } else if ty.is_integer() && b.is_legal_type(promoted.vector(1)) {
        TypeAction::PromoteInteger(promoted)
    } else {
        TypeAction::ScalarizeVector
    }
}

/// Whether a node of an illegal vector type is its form. A splat is one under every action.
fn is_vector_form(b: &Rewriter, node: Value, action: TypeAction) -> bool {
    let operand = || b.ty(b.operand(node, 0));
    match (b.opcode(node), action) {
        (Opcode::Splat, _) | (Opcode::BuildVector, TypeAction::ScalarizeVector) => true,
        (Opcode::ConcatVectors, TypeAction::SplitVector) => {
            operand().lanes() == halves(b.ty(node))[0].end
        }
        (Opcode::ExtractSubvector(0), TypeAction::WidenVector(wide)) => operand() == wide,
        _ => false,
    }
}

/// The lanes of the two parts of a split vector. The first has a power of two of them.
pub(super) fn halves(ty: ValueType) -> [Range<u32>; 2] {
    let border = ty.lanes().next_power_of_two() / 2;
    [0..border, border..ty.lanes()]
}

/// The subvector with these lanes.
pub(super) fn part(b: &Rewriter, vector: Value, lanes: &Range<u32>) -> Value {
    b.subvector(vector, lanes.start, lanes.end - lanes.start)
}

/// The two parts of a split vector.
pub(super) fn split(b: &Rewriter, vector: Value) -> [Value; 2] {
    halves(b.ty(vector)).map(|lanes| part(b, vector, &lanes))
}

/// Whether the target has its own way to do an operation on legal types.
pub(super) fn has(b: &Rewriter, opcode: Opcode, result: ValueType, operand: ValueType) -> bool {
    b.is_legal_type(result)
        && b.is_legal_type(operand)
        && !matches!(
            b.target.action(Operation { opcode, result, operand }),
            Action::Expand | Action::LibCall
        )
}

/// The expanded integer with this low and this high half.
pub(super) fn join(b: &Rewriter, halves: [Value; 2]) -> Value {
    b.form(ValueType::integer(2 * b.bits(halves[0])), &halves)
}
