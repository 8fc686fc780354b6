//! Removes the instructions that no effect depends on, cycles of phis included. Linear.

use seldag_base::{BitSet, MemRef};

use super::Definitions;
use crate::{Function, Instruction, MachineTarget, Properties, Units};

pub fn remove_dead_code(function: &mut Function, _: &dyn MachineTarget) {
    let (definitions, all) = (Definitions::new(function), function.all_instructions());
    let mut live = BitSet::new(function.instruction_count());
    let mut pending: Vec<Instruction> =
        all.iter().copied().filter(|&at| has_effect(function, at) && live.insert(at)).collect();
    while let Some(instruction) = pending.pop() {
        let inputs = function[instruction].uses().iter().filter_map(|&operand| definitions.of(operand));
        pending.extend(inputs.filter(|&input| live.insert(input)));
    }
    all.into_iter().filter(|&instruction| !live.contains(instruction)).for_each(|dead| function.remove(dead));
}

fn has_effect(function: &Function, instruction: Instruction) -> bool {
    function.has(instruction, Properties::EFFECTS)
        || function.units_written(instruction) != Units::NONE
        || (function.has(instruction, Properties::LOADS) && function.access(instruction).is_none_or(MemRef::is_ordered))
}
