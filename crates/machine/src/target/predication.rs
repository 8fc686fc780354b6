//! The hooks of a target whose instructions can be conditional.

use seldag_object::Modifier;

use crate::analysis::def_use::Definitions;
use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::Instruction;
use crate::ir::instruction::{InstructionData, Operand};

/// Holds when a register has a truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The register.
    pub predicate: Operand,
    /// The truth value.
    pub sense: bool,
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self { sense: !self.sense, ..self }
    }
}

/// `value` if the condition holds, and `otherwise` if not.
#[derive(Clone, Copy, Debug)]
pub struct Select {
    /// What chooses.
    pub condition: Condition,
    /// The choice if it holds.
    pub value: Operand,
    /// The choice if it fails.
    pub otherwise: Operand,
}

impl Select {
    /// The same choice, under the opposite condition.
    pub fn swapped(self) -> Self {
        Self { condition: !self.condition, value: self.otherwise, otherwise: self.value }
    }
}

/// Predicated instructions and selects. They enable the passes `if-convert`, `predicate` and
/// `conditional-returns`.
pub trait Predication {
    /// The condition of `data`, if it is a conditional branch or a predicated instruction.
    fn condition(&self, data: &InstructionData) -> Option<Condition>;

    /// The form of `data` that acts only under `condition`, if it has one. The caller adds the old
    /// value of a result, as a last use.
    fn predicated(&self, data: &InstructionData, condition: Condition) -> Option<InstructionData>;

    /// One instruction that sets `result` to a choice of two registers. It may look at how they are
    /// defined.
    fn select(
        &self,
        function: &Function,
        definitions: &Definitions,
        result: Operand,
        select: Select,
    ) -> Option<InstructionData>;

    /// What such a select costs, in instructions. One that can be folded into its input costs less
    /// than one.
    fn select_cost(&self) -> f32 {
        0.5
    }

    /// The choice that `data` makes between registers, or between a register and an immediate.
    fn as_select(&self, data: &InstructionData) -> Option<Select>;

    /// One instruction that sets `result` to an immediate of [`as_select`](Self::as_select).
    fn constant(&self, result: Operand, value: i64) -> Option<InstructionData>;

    /// One instruction that acts as `exit`, which leaves the function, when `branch` would be
    /// taken.
    fn conditional_return(
        &self,
        branch: &InstructionData,
        exit: &InstructionData,
    ) -> Option<InstructionData>;
}

impl Function {
    /// The form of `instruction` that acts only under `condition`. It still lacks the use of its
    /// result's old value.
    pub(crate) fn predicated(
        &self,
        predication: &dyn Predication,
        instruction: Instruction,
        condition: Condition,
    ) -> Option<InstructionData> {
        let data = &self[instruction];
        let has_modifier = |operand: &Operand| match *operand {
            Operand::Address(address) => self.addresses[address].modifier != Modifier::None,
            _ => false,
        };
        let is_simple = self.is_self_contained(instruction)
            && !self.has(instruction, Properties::EFFECTS - Properties::STORES)
            && data.definitions().len() <= 1
            && !data.uses().iter().any(has_modifier)
            && data.operands.iter().all(|&operand| operand == operand.untied());
        if !is_simple {
            return None;
        }
        predication.predicated(data, condition)
    }
}
