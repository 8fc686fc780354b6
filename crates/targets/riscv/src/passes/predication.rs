//! What if-conversion can do with Zicond: choose between two integers, by whether a third is zero.
//! No instruction is predicated.

use seldag_machine::{
    Condition, Definitions, Function, Goal, InstructionData, Operand, Predication, Select,
};

use crate::isa::registers::INTEGER;
use crate::isa::table::op::*;
use crate::passes::hooks::Machine;

impl Predication for Machine {
    fn condition(&self, data: &InstructionData) -> Option<Condition> {
        let (BEQ | BNE, &[predicate @ Operand::Register(_), Operand::Immediate(0), _]) =
            (data.opcode, data.uses())
        else {
            return None;
        };
        Some(Condition { predicate, sense: data.opcode == BNE })
    }

    fn predicated(&self, _: &InstructionData, _: Condition) -> Option<InstructionData> {
        None
    }

    fn select(
        &self,
        function: &Function,
        definitions: &Definitions,
        result: Operand,
        select: Select,
    ) -> Option<InstructionData> {
        // A branch is shorter.
        if function.class_of(result) != INTEGER || function.goal == Goal::Size {
            return None;
        }
        let Select { condition, value, otherwise } =
            if select.condition.sense { select } else { select.swapped() };
        let test = condition.predicate;
        let is_zero = |operand| {
            let definition = definitions.data(function, operand);
            definition
                .is_some_and(|data| data.opcode == LI && data.uses() == [Operand::Immediate(0)])
        };
        Some(if otherwise == test || is_zero(otherwise) {
            InstructionData::new(CZERO_EQZ, &[result], &[value, test])
        } else if is_zero(value) {
            InstructionData::new(CZERO_NEZ, &[result], &[otherwise, test])
        } else {
            InstructionData::new(SELECT_IF_SET, &[result], &[test, value, otherwise])
        })
    }

    /// It takes up to three instructions, but spares a branch that may be mispredicted.
    fn select_cost(&self) -> f32 {
        1.0
    }

    fn as_select(&self, _: &InstructionData) -> Option<Select> {
        None
    }

    fn constant(&self, _: Operand, _: i64) -> Option<InstructionData> {
        None
    }

    fn conditional_return(
        &self,
        _: &InstructionData,
        _: &InstructionData,
    ) -> Option<InstructionData> {
        None
    }
}
