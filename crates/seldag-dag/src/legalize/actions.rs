//! Which step takes a type towards legality, and the form that a value of that type has after it.

use crate::{Builder, Extension, Opcode, Value, ValueType, Values};

use super::one;

/// One step towards a legal type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeAction {
    Legal,
    /// The value is the low bits of this wider integer, whose high bits are junk. Its form is a `Truncate`.
    PromoteInteger(ValueType),
    /// The value is two integers of half the width. Its form is a `BuildPair`.
    ExpandInteger,
    /// There is no such step.
    Unsupported,
}

impl Builder<'_> {
    pub fn type_action(&self, ty: ValueType) -> TypeAction {
        if self.is_legal_type(ty) {
            return TypeAction::Legal;
        }
        if let Some(action) = self.target.type_action(ty) {
            return action;
        }
        if ty.is_vector() || ty.is_float() {
            return TypeAction::Unsupported;
        }
        match self.integer_types().filter(|legal| legal.bits() > ty.bits()).min_by_key(|legal| legal.bits()) {
            Some(wide) => TypeAction::PromoteInteger(wide),
            None if ty.bits().is_power_of_two() => TypeAction::ExpandInteger,
            None => TypeAction::PromoteInteger(ValueType::integer(ty.bits().next_power_of_two())),
        }
    }

    /// The illegal type of a node to deal with first: vectors, then floats, then integers, and results before operands.
    pub(super) fn type_to_legalize(&self, node: Value) -> ValueType {
        let dag = self.dag();
        let types = dag.results(node).chain(dag.operands(node).iter().copied()).map(|value| dag.ty(value));
        let illegal = types.filter(|&ty| !self.is_legal_type(ty));
        illegal.min_by_key(|ty| (!ty.is_vector(), !ty.is_float())).expect("the node has an illegal type")
    }

    /// Whether a node of an illegal type needs no rule, since its parts can be read off.
    pub(super) fn is_form(&self, node: Value) -> bool {
        match (self.opcode(node), self.type_action(self.ty(node))) {
            (_, TypeAction::Legal | TypeAction::Unsupported) => false,
            (Opcode::Constant(_) | Opcode::WideConstant(_) | Opcode::Undef, _) => true,
            (opcode, TypeAction::PromoteInteger(wide)) => {
                opcode == Opcode::Truncate && self.has_type(self.operand(node, 0), wide)
            }
            (opcode, TypeAction::ExpandInteger) => opcode == Opcode::BuildPair,
        }
    }

    /// The values that stand for `value` after one step.
    pub(super) fn form_parts(&self, value: Value) -> Values {
        match self.type_action(self.ty(value)) {
            TypeAction::Legal | TypeAction::Unsupported => one(value),
            TypeAction::PromoteInteger(wide) => one(self.resize(value, wide, Extension::Any)),
            TypeAction::ExpandInteger => Values::from_slice(&self.halves(value)),
        }
    }

    /// The value of type `ty` that `parts` stand for. It is not folded, which could bring back the node being replaced.
    pub(super) fn form(&self, ty: ValueType, parts: &[Value]) -> Value {
        let opcode = match self.type_action(ty) {
            TypeAction::Legal => return parts[0],
            TypeAction::Unsupported => {
                self.refuse(format!("a value of type {ty}"));
                return parts[0];
            }
            TypeAction::PromoteInteger(_) => Opcode::Truncate,
            TypeAction::ExpandInteger => Opcode::BuildPair,
        };
        self.unfolded(opcode, &[ty], parts)
    }
}
