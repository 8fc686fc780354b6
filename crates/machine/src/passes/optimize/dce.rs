//! Dead code elimination (DCE): removes the instructions that no effect depends on.
//!
//! ```text
//! loop: i = phi 0, j          loop: call f
//!       j = i + 1       =>          goto loop
//!       call f
//!       goto loop
//! ```
//!
//! It marks from the effects and then sweeps, so a cycle of phis that only reads itself goes too
//! (Cytron et al., "Efficiently Computing Static Single Assignment Form and the Control Dependence
//! Graph", 1991). Branches always count as live. Linear.

use seldag_base::{IndexVec, MemRef};

use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::Instruction;
use crate::ir::instruction::Operand;
use crate::ir::registers::{Units, VirtualRegister};
use crate::target::hooks::MachineTarget;

/// Removes dead instructions from SSA form.
pub fn remove_dead_code(function: &mut Function, _: &dyn MachineTarget) {
    let mut is_read = IndexVec::filled(false, function.classes.len());
    // Going backwards, an instruction comes after its readers, except those in a later trip of a
    // loop. One that seems dead waits here, in case such a reader turns up.
    let mut waiting: IndexVec<VirtualRegister, Option<Instruction>> =
        IndexVec::filled(None, function.classes.len());
    let mut maybe_dead = Vec::new();
    let mut worklist = Vec::new();

    for &block in function.layout.iter().rev() {
        for instruction in function.instructions_backwards(block) {
            let is_needed = results(function, instruction).any(|result| is_read[result])
                || has_effect(function, instruction);
            if !is_needed {
                for result in results(function, instruction) {
                    waiting[result] = Some(instruction);
                }
                maybe_dead.push(instruction);
                continue;
            }
            let mut next = Some(instruction);
            while let Some(reader) = next {
                for input in function[reader].uses().iter().filter_map(Operand::virtual_register) {
                    if !std::mem::replace(&mut is_read[input], true)
                        && let Some(revived) = waiting[input]
                    {
                        worklist.push(revived);
                    }
                }
                next = worklist.pop();
            }
        }
    }

    for instruction in maybe_dead {
        if !results(function, instruction).any(|result| is_read[result]) {
            function.remove(instruction);
        }
    }
}

fn results(function: &Function, instruction: Instruction) -> impl Iterator<Item = VirtualRegister> {
    function[instruction].definitions().iter().filter_map(Operand::virtual_register)
}

fn has_effect(function: &Function, instruction: Instruction) -> bool {
    // A load of which nothing is known may be volatile.
    function.has(instruction, Properties::EFFECTS)
        || function.units_written(instruction) != Units::NONE
        || (function.has(instruction, Properties::LOADS)
            && function.access(instruction).is_none_or(MemRef::is_ordered))
}
