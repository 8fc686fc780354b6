//! Removes the instructions that no effect depends on, cycles of phis included. Linear.

use seldag_base::{IndexVec, MemRef};

use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::Instruction;
use crate::ir::instruction::Operand;
use crate::ir::registers::{Units, VirtualRegister};
use crate::target::hooks::MachineTarget;

pub fn remove_dead_code(function: &mut Function, _: &dyn MachineTarget) {
    let mut is_read: IndexVec<VirtualRegister, bool> =
        IndexVec::filled(false, function.classes.len());
    // Going backwards, an instruction mostly comes after its readers. Those that seem dead wait for
    // a later one.
    let mut unread: IndexVec<VirtualRegister, Option<Instruction>> =
        IndexVec::filled(None, function.classes.len());
    let (mut doubtful, mut live) = (Vec::new(), Vec::new());
    let results = |instruction: Instruction| {
        function[instruction].definitions().iter().filter_map(Operand::virtual_register)
    };
    for &block in function.layout.iter().rev() {
        for instruction in function.instructions_backwards(block) {
            if !results(instruction).any(|result| is_read[result])
                && !has_effect(function, instruction)
            {
                results(instruction).for_each(|result| unread[result] = Some(instruction));
                doubtful.push(instruction);
                continue;
            }
            let mut next = Some(instruction);
            while let Some(reader) = next {
                for input in function[reader].uses().iter().filter_map(Operand::virtual_register) {
                    is_read[input] = true;
                    live.extend(unread[input].take());
                }
                next = live.pop();
            }
        }
    }
    doubtful.retain(|&instruction| !results(instruction).any(|result| is_read[result]));
    doubtful.into_iter().for_each(|dead| function.remove(dead));
}

fn has_effect(function: &Function, instruction: Instruction) -> bool {
    function.has(instruction, Properties::EFFECTS)
        || function.units_written(instruction) != Units::NONE
        || (function.has(instruction, Properties::LOADS)
            && function.access(instruction).is_none_or(MemRef::is_ordered))
}
