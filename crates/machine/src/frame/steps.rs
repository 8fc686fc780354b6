//! Follows the frame through finished code, so that an unwinder can start from any instruction.
//!
//! A target marks the instructions of its prologue and epilogues with the [`FrameStep`] that each
//! takes. The marks go wherever later passes copy or move those instructions. Replaying them along
//! the edges then gives the rules at the start of each block. Linear.
//!
//! A register counts as saved until its slot is released, even once it is restored. Both places
//! then hold its value, so a scheduler may move the restoring load freely.

use seldag_base::IndexVec;
use seldag_object::unwind::FrameRules;

use crate::error::Error;
use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::InstructionData;
use crate::ir::registers::Units;
use crate::ir::unwind::{FrameStep, FrameStepId, SavedRegister};

impl Function {
    /// Marks `data` as taking `step`.
    pub fn with_frame_step(&mut self, data: InstructionData, step: FrameStep) -> InstructionData {
        let steps = &mut self.unwinding.steps;
        let index = steps.iter().position(|&known| known == step).unwrap_or(steps.len());
        if index == steps.len() {
            steps.push(step);
        }
        let index =
            u8::try_from(index).expect("a frame has a step for each register, and a few more");
        InstructionData { frame_step: Some(FrameStepId(index)), ..data }
    }

    /// The rules at the function's first instruction.
    pub fn frame_rules_at_entry(&self) -> FrameRules {
        let offset = self.unwinding.return_address_bytes.into();
        FrameRules { offset, ..FrameRules::at_entry(self.unwinding.stack_pointer) }
    }

    /// The rules after `instruction`, given those before it.
    pub fn frame_rules_after(&self, instruction: Instruction, mut rules: FrameRules) -> FrameRules {
        let Some(FrameStepId(index)) = self[instruction].frame_step else { return rules };
        let step = self.unwinding.steps[usize::from(index)];
        let registers = &self.tables.registers;
        if let Some((base, offset)) = step.cfa {
            rules.base = registers[base].encoding;
            rules.scaled = step.scaled;
            rules.offset = offset + i64::from(self.unwinding.return_address_bytes);
        }
        if let Some(is_parked) = step.parks_base {
            rules.is_base_parked = is_parked;
        }
        if step.releases_slots {
            rules.saved = 0;
        }
        if step.saves != Units::NONE {
            for saved in &self.unwinding.saved {
                if step.saves.intersects(registers[saved.register].units) {
                    rules.saved |= 1 << registers[saved.register].encoding;
                }
            }
        }
        if let Some((pointer, moved)) = step.shadow_stack {
            rules.shadow_stack = (moved != 0).then_some((registers[pointer].encoding, moved));
        }
        rules
    }

    /// The rules at the start of each block.
    pub fn frame_rules_by_block(&self) -> IndexVec<Block, FrameRules> {
        let mut at_start = IndexVec::filled(self.frame_rules_at_entry(), self.blocks.len());
        if self.unwinding.steps.is_empty() {
            return at_start;
        }
        for &block in self.cfg().reverse_postorder() {
            let mut rules = at_start[block];
            for instruction in self.instructions(block) {
                rules = self.frame_rules_after(instruction, rules);
            }
            for successor in self.successors(block) {
                at_start[successor] = rules;
            }
        }
        at_start
    }
}

/// Checks that all paths to a block agree on the frame, and that no register of the caller's is
/// lost on the way.
pub fn verify_frame_steps(function: &Function) -> Result<(), Error> {
    // Either there is no frame, or the target describes none.
    if function.unwinding.steps.iter().all(|step| step.cfa.is_none()) {
        return Ok(());
    }
    let at_start = function.frame_rules_by_block();
    for &block in function.cfg().reverse_postorder() {
        let mut rules = at_start[block];
        for instruction in function.instructions(block) {
            if let Err(fault) = check_instruction(function, instruction, rules) {
                return Err(Error::Fault(format!(
                    "{fault}: {} in {block}",
                    function.display_instruction(instruction)
                )));
            }
            rules = function.frame_rules_after(instruction, rules);
        }
        if let Some(successor) =
            function.successors(block).find(|&successor| at_start[successor] != rules)
        {
            return Err(Error::Fault(format!("the paths to {successor} have different frames")));
        }
    }
    Ok(())
}

fn check_instruction(
    function: &Function,
    instruction: Instruction,
    rules: FrameRules,
) -> Result<(), &'static str> {
    let registers = &function.tables.registers;
    let written = function.units_written(instruction) & !function.frame.reserved;
    let mut unsaved = registers.callee_saved;
    for saved in &function.unwinding.saved {
        if rules.saved & 1 << registers[saved.register].encoding != 0 {
            unsaved = unsaved & !registers[saved.register].units;
        }
    }
    if written.intersects(unsaved) {
        return Err("a callee-saved register is written while it is not saved");
    }
    // A return that loads takes the frame down itself.
    let is_plain_return = function.has(instruction, Properties::RETURN)
        && !function.has(instruction, Properties::LOADS);
    if is_plain_return && rules != function.frame_rules_at_entry() {
        return Err("the frame is still there at a return");
    }
    Ok(())
}

/// Notes where the prologue puts the caller's registers, counted from the CFA.
pub(crate) fn note_saved_registers(function: &mut Function, saved: &[SavedRegister]) {
    let registers = &function.tables.registers;
    for &(mut entry) in saved {
        entry.offset -= i32::from(function.unwinding.return_address_bytes);
        let Some([low, high]) = registers[entry.register].halves else {
            function.unwinding.saved.push(entry);
            continue;
        };
        let half_bytes = registers[registers[low].class].bytes as i32;
        function.unwinding.saved.push(SavedRegister { register: low, offset: entry.offset });
        function
            .unwinding
            .saved
            .push(SavedRegister { register: high, offset: entry.offset + half_bytes });
    }
}
