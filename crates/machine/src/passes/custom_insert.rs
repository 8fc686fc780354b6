//! Custom inserters: a target replaces a pseudo-instruction by code that may have blocks of its
//! own.
//!
//! It runs last on SSA form, so the passes before it move and merge each pseudo-instruction whole.
//! Going backwards, splitting a block moves each instruction at most once.

use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::target::hooks::MachineTarget;

/// Calls [`MachineTarget::insert_custom`] for each instruction that has
/// [`Properties::CUSTOM_INSERTER`].
pub fn insert_custom(function: &mut Function, target: &dyn MachineTarget) {
    if !function.any_instruction(|data| {
        function.tables.describe(data.opcode).properties.contains(Properties::CUSTOM_INSERTER)
    }) {
        return;
    }
    for position in 0..function.layout.len() {
        let mut next = function.last(function.layout[position]);
        while let Some(instruction) = next {
            next = function.previous(instruction);
            if function.has(instruction, Properties::CUSTOM_INSERTER) {
                target.insert_custom(function, instruction);
            }
        }
    }
}
