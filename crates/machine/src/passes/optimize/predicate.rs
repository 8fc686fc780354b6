//! Folds a select into the instruction that computes one of its inputs and has no other user.
//!
//! ```text
//! a = x + 1               =>      r = b
//! r = select p, a, b              if p: r = x + 1
//! ```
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

/// One way to fold a select.
struct Fold {
    /// The instruction that computes one input.
    input: Instruction,
    /// Its predicated form, which still lacks the use of the old value.
    predicated: InstructionData,
    /// The other input.
    otherwise: Operand,
}

/// Replaces selects by predicated instructions, in SSA form.
pub fn predicate_selects(function: &mut Function, target: &dyn MachineTarget) {
    let Some(predication) = target.predication() else { return };
    let mut selects = Vec::new();
    function.for_each_instruction(|instruction, data| {
        if predication.as_select(data).is_some() {
            selects.push(instruction);
        }
    });
    if selects.is_empty() {
        return;
    }
    let definitions = Definitions::new(function);
    let uses = use_counts(function);
    let mut has_folded = false;
    for instruction in selects {
        let Some(select) = predication.as_select(&function[instruction]) else { continue };
        let folds = [select, select.swapped()].map(|select| {
            find_fold(function, target, predication, &definitions, &uses, instruction, select)
        });
        // Folding the later input shortens the chain of dependences.
        let best = folds.into_iter().flatten().max_by_key(|fold| fold.input);
        let Some(Fold { input, mut predicated, otherwise }) = best else { continue };

        let mut old = otherwise;
        if let Operand::Immediate(value) = otherwise {
            old = function.add_register(function.class_of(predicated.operands[0])).into();
            let Some(constant) = predication.constant(old, value) else { continue };
            function.insert(Position::Before(instruction), constant);
        }
        predicated.operands.push(Operand::tied(old, 0));
        function[instruction] = predicated;
        function.remove(input);
        has_folded = true;
    }
    if has_folded {
        remove_dead_code(function, target);
    }
}

/// The fold of `select`, which `instruction` makes, into the definition of `select.value`.
fn find_fold(
    function: &Function,
    target: &dyn MachineTarget,
    predication: &dyn Predication,
    definitions: &Definitions,
    uses: &IndexVec<VirtualRegister, u32>,
    instruction: Instruction,
    select: Select,
) -> Option<Fold> {
    let input = definitions.of(select.value)?;
    let data = &function[input];
    let is_private = data.definitions() == [select.value]
        && uses[select.value.virtual_register()?] == 1
        && function.block_of(input) == function.block_of(instruction);
    if !is_private || !(function.is_pure(input) || may_move_load(function, input, instruction)) {
        return None;
    }

    let last_input = data.uses().last().and_then(|&old| definitions.of(old));
    let has_no_old_value = last_input.is_some_and(|old| function[old].opcode == Opcode::UNDEFINED);
    let mut predicated;
    if has_no_old_value && predication.condition(data) == Some(select.condition) {
        // If-conversion has predicated it already. Only the undefined old value must go.
        predicated = data.clone();
        predicated.operands.pop();
    } else {
        predicated = function.predicated(predication, input, select.condition)?;
        // A predicated form may have less room for a constant.
        if target.is_cheap(data) && !target.is_cheap(&predicated) {
            return None;
        }
    }
    predicated.operands[0] = function[instruction].operands[0];
    Some(Fold { input, predicated, otherwise: select.otherwise })
}

/// Whether `load` can move down to `before`, because that is near and no effect lies between.
fn may_move_load(function: &Function, load: Instruction, before: Instruction) -> bool {
    let passed = std::iter::successors(Some(load), |&at| function.next(at)).take(LOAD_REACH);
    function.access(load).is_some_and(|access| !access.is_ordered())
        && passed.take_while(|&at| !function.has(at, Properties::EFFECTS)).any(|at| at == before)
}
