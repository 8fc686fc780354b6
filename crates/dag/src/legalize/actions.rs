//! Which step takes a type towards legality, and the form that a value of that type has after it.

use super::{float, vector};
use crate::graph::builder::Builder;
use crate::graph::dag::{Value, Values, one};
use crate::graph::fields::Extension;
use crate::graph::opcode::Opcode;
use crate::graph::value_type::{F64, FloatFormat, I1, ValueType};
use crate::legalize::rewriter::Rewriter;

/// One step towards a legal type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeAction {
    /// A register holds it already.
    Legal,
    /// The value is the low bits of this wider integer, whose high bits are junk. Its form is a
    /// `Truncate`.
    PromoteInteger(ValueType),
    /// The value is two integers of half the width. Its form is a `BuildPair`.
    ExpandInteger,
    /// The value is the integer with the same bits. Its form is a `Bitcast`.
    SoftenFloat,
    /// The value is the sum of two doubles. Its form is a `Bitcast` of the pair of their bits.
    ExpandFloat,
    /// The value of a 16-bit format is held exactly in this wider one. Its form is an `FpNarrow`.
    PromoteFloat(ValueType),
    /// The value of a 16-bit format is held as its bits, and computed as a float. Its form is a
    /// `Bitcast`.
    SoftPromoteHalf,
    /// The value is its lanes. Its form is a `BuildVector`.
    ScalarizeVector,
    /// The value is two vectors, of which the first has a power of two of lanes. Its form is a
    /// `ConcatVectors`.
    SplitVector,
    /// The value is the first lanes of this longer vector, whose other lanes are junk that neither
    /// traps nor touches memory. Its form is an `ExtractSubvector`.
    WidenVector(ValueType),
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
        if let Some(wide) = self.target.compare_result_type().filter(|_| ty == I1) {
            return TypeAction::PromoteInteger(wide);
        }
        if ty.is_vector() {
            return vector::type_action(&Rewriter::new(self), ty);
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
        let types =
            dag.results(node).chain(dag.operands(node).iter().copied()).map(|value| dag.ty(value));
        let illegal = types.filter(|&ty| !self.is_legal_type(ty));
        // The rules for other floats cannot read a double-double.
        let is_pair = |ty: &ValueType| ty.float_format() == Some(FloatFormat::DoubleDouble);
        illegal
            .min_by_key(|ty| (!ty.is_vector(), !is_pair(ty), !ty.is_float()))
            .expect("the node has an illegal type")
    }

    /// Whether a node of an illegal type needs no rule, since its parts can be read off.
    pub(super) fn is_form(&self, node: Value) -> bool {
        match (self.opcode(node), self.type_action(self.ty(node))) {
            (_, TypeAction::Legal) => false,
            (Opcode::Constant(_) | Opcode::WideConstant(_) | Opcode::Undef, _) => true,
            (opcode, TypeAction::PromoteInteger(wide)) => {
                opcode == Opcode::Truncate && self.has_type(self.operand(node, 0), wide)
            }
            (opcode, TypeAction::ExpandInteger) => opcode == Opcode::BuildPair,
            (
                opcode,
                TypeAction::SoftenFloat | TypeAction::ExpandFloat | TypeAction::SoftPromoteHalf,
            ) => {
                opcode == Opcode::Bitcast
                    && self.has_type(self.operand(node, 0), self.ty(node).as_integer())
            }
            (opcode, TypeAction::PromoteFloat(_)) => opcode == Opcode::FpNarrow,
            (
                _,
                action @ (TypeAction::ScalarizeVector
                | TypeAction::SplitVector
                | TypeAction::WidenVector(_)),
            ) => vector::is_form(self, node, action),
        }
    }

    /// The values that stand for `value` after one step.
    pub(super) fn form_parts(&self, value: Value) -> Values {
        match self.type_action(self.ty(value)) {
            TypeAction::Legal => one(value),
            TypeAction::PromoteInteger(wide) => one(self.resize(value, wide, Extension::Any)),
            TypeAction::ExpandInteger => Values::from_slice(&self.halves(value)),
            TypeAction::SoftenFloat | TypeAction::SoftPromoteHalf => one(self.to_bits(value)),
            TypeAction::ExpandFloat => Values::from_slice(
                &self
                    .in_memory_order(self.halves(self.to_bits(value)))
                    .map(|bits| self.bitcast(bits, F64)),
            ),
            TypeAction::PromoteFloat(wide) => one(match self.opcode(value) {
                Opcode::FpNarrow => self.operand(value, 0),
                Opcode::Undef => self.undef(wide),
                _ => float::widen_exactly(self, self.to_bits(value), self.ty(value), wide),
            }),
            TypeAction::ScalarizeVector => self.lanes(value),
            TypeAction::SplitVector => Values::from_slice(&vector::split(self, value)),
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
