//! Folds a select into the instruction that makes one of its inputs for it alone.
//!
//! That instruction then acts only under the select's condition, and takes the other input as the
//! old value of its result. It moves down to the select, past a bounded number of instructions.
//! Linear.

use seldag_base::IndexVec;

use super::dce::remove_dead_code;
use crate::analysis::def_use::{Definitions, use_counts};
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Position};
use crate::ir::ids::Instruction;
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::VirtualRegister;
use crate::target::hooks::MachineTarget;
use crate::target::predication::{Predication, Select};

/// How far a load moves down to its select.
const LOAD_REACH: usize = 16;

pub fn predicate_selects(function: &mut Function, target: &dyn MachineTarget) {
    let Some(predication) = target.predication() else { return };
    let mut selects = Vec::new();
    function.for_each_instruction(|instruction, data| {
        selects.extend(predication.as_select(data).and(Some(instruction)))
    });
    if selects.is_empty() {
        return;
    }
    let (definitions, uses) = (Definitions::new(function), use_counts(function));
    for instruction in selects {
        let Some(select) = predication.as_select(&function[instruction]) else { continue };
        let folds = [select, select.swapped()].map(|select| {
            fold(function, target, predication, &definitions, &uses, instruction, select)
        });
        // Folding the later input shortens the chain.
        let Some((input, mut folded, otherwise)) =
            folds.into_iter().flatten().max_by_key(|fold| fold.0)
        else {
            continue;
        };
        let old = match otherwise {
            Operand::Immediate(value) => {
                let old = function.add_register(function.class_of(folded.operands[0])).into();
                let Some(constant) = predication.constant(old, value) else { continue };
                function.insert(Position::Before(instruction), constant);
                old
            }
            old => old,
        };
        folded.operands.push(Operand::tied(old, 0));
        function[instruction] = folded;
        function.remove(input);
    }
    remove_dead_code(function, target);
}

/// The instruction that makes `select.value`, its predicated form but for the old value, and that
/// value.
fn fold(
    function: &Function,
    target: &dyn MachineTarget,
    predication: &dyn Predication,
    definitions: &Definitions,
    uses: &IndexVec<VirtualRegister, u32>,
    instruction: Instruction,
    select: Select,
) -> Option<(Instruction, InstructionData, Operand)> {
    let input = definitions.of(select.value)?;
    let data = &function[input];
    let is_private = data.definitions() == [select.value]
        && uses[select.value.virtual_register()?] == 1
        && function.block_of(input) == function.block_of(instruction);
    if !is_private || !(function.is_pure(input) || may_move_load(function, input, instruction)) {
        return None;
    }
    let has_no_old_value = || {
        let old = data.uses().last().and_then(|&old| definitions.of(old));
        old.is_some_and(|old| function[old].opcode == Opcode::UNDEFINED)
    };
    let mut folded = if predication.condition(data) == Some(select.condition) && has_no_old_value()
    {
        InstructionData {
            operands: data.operands[..data.operands.len() - 1].into(),
            ..data.clone()
        }
    } else {
        function
            .predicated(predication, input, select.condition)
            .filter(|new| target.is_cheap(new) || !target.is_cheap(data))?
    };
    folded.operands[0] = function[instruction].operands[0];
    Some((input, folded, select.otherwise))
}

fn may_move_load(function: &Function, load: Instruction, before: Instruction) -> bool {
    let passed = std::iter::successors(Some(load), |&at| function.next(at)).take(LOAD_REACH);
    function.access(load).is_some_and(|access| !access.is_ordered())
        && passed.take_while(|&at| !function.has(at, Properties::EFFECTS)).any(|at| at == before)
}
