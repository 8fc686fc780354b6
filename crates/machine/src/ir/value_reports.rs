//! What passes report to a function's [`ValueNotes`], so that a debugger's values outlive them.

use seldag_base::Cfg;
use smallvec::smallvec;

use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::PhysicalRegister;
use crate::ir::value_notes::{Storage, ValueNotes, fingerprint};

/// An instruction that stands for more IR instructions than this may stand for any.
const MAX_TWINS: usize = 16;

impl Function {
    /// Its table, if a debugger is to find its variables.
    pub fn value_notes(&self) -> Option<&ValueNotes> {
        self.debugging.as_ref()?.values.as_deref()
    }

    /// Lets `edit` change the table while it reads the function. Does nothing without a table.
    pub(crate) fn edit_value_notes(&mut self, edit: impl FnOnce(&Self, &mut ValueNotes)) {
        let Some(debugging) = &mut self.debugging else { return };
        let Some(mut notes) = debugging.values.take() else { return };
        edit(self, &mut notes);
        self.debugging.as_mut().expect("it has just been there").values = Some(notes);
    }

    /// Replaces an allocated instruction by one that leaves the same values in the same registers.
    pub fn rewrite_keeping_results(&mut self, instruction: Instruction, data: InstructionData) {
        self.edit_value_notes(|function, notes| {
            if let Some(mut results) = notes.take_results(instruction, &function[instruction]) {
                results.fingerprint = fingerprint(&data);
                notes.results.insert(instruction, results);
            }
        });
        self[instruction] = data;
    }

    /// Reports that what the allocated instruction `old` computed is now ready after `new`. It is
    /// in the same registers, unless each of the two has just one result.
    pub fn pass_results(&mut self, old: Instruction, new: Instruction) {
        self.edit_value_notes(|function, notes| {
            let Some(results) = notes.take_results(old, &function[old]) else { return };
            let only_result = |instruction: Instruction| match function[instruction].definitions() {
                [only] => only.physical_register(),
                _ => None,
            };
            let renamed = only_result(old).zip(only_result(new));
            for (register, content) in results.contents {
                let register = match renamed {
                    Some((from, to)) if from == register => to,
                    _ => register,
                };
                notes.add_result(new, &function[new], register, content);
            }
        });
    }

    /// Reports that `copy` does the work of `original` on some other paths.
    pub(crate) fn note_duplicate(&mut self, original: Instruction, copy: Instruction) {
        self.edit_value_notes(|_, notes| {
            if let Some(results) = notes.results.get(&original).cloned() {
                notes.results.insert(copy, results);
            }
            if let Some(twins) = notes.twins.get(&original).cloned() {
                notes.twins.insert(copy, twins);
            }
        });
    }

    /// Takes the values that `head` defines for ones that arrive at its successors, and shows none
    /// within it. That is due before the head of a loop is copied, since a value of one trip could
    /// then pass for that of the next.
    pub(crate) fn note_copied_loop_head(&mut self, head: Block, cfg: &Cfg<Block>) {
        self.edit_value_notes(|function, notes| {
            let registers = &function.tables.registers;
            let mut alive = notes.arrivals.remove(&head).unwrap_or_default();
            for instruction in function.instructions(head) {
                let written = function.units_written(instruction);
                let stores = function.has(instruction, Properties::STORES);
                alive.retain(|&(storage, _)| match storage {
                    Storage::Register(register) => !registers[register].units.intersects(written),
                    Storage::Slot(..) => !stores,
                });
                let results = notes.take_results(instruction, &function[instruction]);
                for (register, content) in results.into_iter().flat_map(|known| known.contents) {
                    alive.push((Storage::Register(register), content));
                }
                notes.twins.insert(instruction, smallvec![None]);
            }
            // Only a copy of the head can have come to lead to a block that just it led to.
            for successor in function.successors(head).filter(|_| !alive.is_empty()) {
                if cfg.predecessors(successor) == [head] {
                    notes.arrivals.entry(successor).or_default().extend(&alive);
                }
            }
        });
    }

    /// Reports that `survivor` now does the work of `twin` too. Its results, and the phis of its
    /// block, then depend on the way that control has come.
    pub(crate) fn note_merge(&mut self, survivor: Instruction, twin: Instruction) {
        self.edit_value_notes(|function, notes| {
            notes.results.remove(&survivor);
            if let Some(block) = function.block_of(survivor) {
                notes.arrivals.remove(&block);
            }
            let around = || notes.block_origin(function.block_of(twin)?);
            let origin = function[twin].origin.or_else(around);
            let inherited = notes.twins.remove(&twin).unwrap_or_default();
            let twins = notes.twins.entry(survivor).or_default();
            twins.push(origin);
            twins.extend(inherited);
            if twins.len() > MAX_TWINS {
                *twins = smallvec![None];
            }
        });
    }

    /// Reports that `call` stores to slots that it does not name.
    pub(crate) fn note_hidden_stores(&mut self, call: Instruction) {
        self.edit_value_notes(|_, notes| _ = notes.hidden_stores.insert(call));
    }

    /// Reports that the allocator has exchanged registers throughout the code.
    pub(crate) fn note_renaming(&mut self, rename: impl Fn(PhysicalRegister) -> PhysicalRegister) {
        self.edit_value_notes(|_, notes| {
            for (storage, _) in notes.arrivals.values_mut().flatten() {
                if let Storage::Register(register) = storage {
                    *register = rename(*register);
                }
            }
        });
    }

    /// Reports the operand that has taken over from each virtual register.
    pub(crate) fn note_replacements(&mut self, pairs: impl Iterator<Item = (Operand, Operand)>) {
        self.edit_value_notes(|_, notes| {
            for (old, new) in pairs {
                notes.replaced.extend(old.virtual_register().map(|old| (old, new)));
            }
        });
    }
}
