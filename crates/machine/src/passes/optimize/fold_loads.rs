//! Folds a load into its only user, and a load, an operation and a store into one update of memory.
//!
//! ```text
//! a = load [p]                 b = add x, [p]
//! b = add x, a                 add [q], b
//! c = load [q]          =>
//! d = add c, b
//! store [q], d
//! ```
//!
//! The load then happens where its user stands, so nothing in between may change what it reads.
//! The pass runs after LICM and CSE, which can only hoist and share a load that stands alone. Each
//! load looks a bounded way ahead, so it is linear.

use seldag_base::{AliasTables, IndexVec, MemRef};

use crate::ir::description::Properties;
use crate::ir::function::{Function, Position};
use crate::ir::ids::Instruction;
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::{Units, VirtualRegister};
use crate::target::hooks::MachineTarget;
use crate::target::memory_operands::MemoryOperands;

/// How many instructions a load may pass.
const MAX_DISTANCE: usize = 24;

/// Who reads a register.
#[derive(Clone, Copy)]
enum Readers {
    None,
    /// One operand of this instruction.
    One(Instruction),
    Several,
}

struct Folder<'a> {
    function: &'a mut Function,
    hooks: &'a dyn MemoryOperands,
    aliases: &'a AliasTables,
    readers: IndexVec<VirtualRegister, Readers>,
}

/// Folds loads in SSA form.
pub fn fold_loads(function: &mut Function, target: &dyn MachineTarget, aliases: &AliasTables) {
    let Some(hooks) = target.memory_operands() else { return };
    let mut readers = IndexVec::filled(Readers::None, function.classes.len());
    let mut loads = Vec::new();
    function.for_each_instruction(|instruction, data| {
        for register in data.uses().iter().filter_map(Operand::virtual_register) {
            readers[register] = match readers[register] {
                Readers::None => Readers::One(instruction),
                _ => Readers::Several,
            };
        }
        if data.access.is_some() && function.is_plain_load(instruction) {
            loads.push(instruction);
        }
    });
    let mut folder = Folder { function, hooks, aliases, readers };
    // An update saves more, and is lost once its operation has taken another load.
    loads.retain(|&load| folder.fold_update(load).is_none());
    // Of two loads for one user, the later has the shorter way to go.
    for &load in loads.iter().rev() {
        // A load that has joined a move is a load again.
        let mut next = Some(load);
        while let Some(load) = next.filter(|&load| folder.function.is_plain_load(load)) {
            next = folder.fold_into_user(load);
        }
    }
}

impl Folder<'_> {
    /// The one instruction that reads the result of `instruction`, and the position of that use.
    fn only_user(&self, instruction: Instruction) -> Option<(Instruction, usize)> {
        let &[result] = self.function[instruction].definitions() else { return None };
        let register = result.virtual_register()?;
        let Readers::One(user) = self.readers[register] else { return None };
        if self.function.block_of(user)? != self.function.block_of(instruction)? {
            return None;
        }
        let uses = self.function[user].uses();
        Some((user, uses.iter().position(|used| used.virtual_register() == Some(register))?))
    }

    /// Whether `load` would read the same just before `user`.
    fn can_wait_for(&self, load: Instruction, user: Instruction) -> bool {
        let function = &*self.function;
        let Some(access) = function.access(load) else { return false };
        let is_apart =
            |other: &MemRef| !other.is_ordered() && !other.may_alias(access, self.aliases);
        let mut next = function.next(load);
        for _ in 0..MAX_DISTANCE {
            let Some(between) = next else { break };
            if between == user {
                return function.units_read(load) == Units::NONE;
            }
            // To restore the stack pointer may free what the load reads.
            let written = function.units_of(function[between].definitions());
            if written.intersects(function.tables.registers.reserved)
                || function.has(between, Properties::EFFECTS - Properties::STORES)
                || function.has(between, Properties::STORES)
                    && !function.access(between).is_some_and(is_apart)
            {
                break;
            }
            next = function.next(between);
        }
        false
    }

    fn fold_update(&mut self, load: Instruction) -> Option<()> {
        let function = &*self.function;
        let (operation, position) = self.only_user(load)?;
        let (store, _) = self.only_user(operation)?;
        let access = function[store].access.filter(|&id| !function.accesses[id].is_ordered())?;
        let [loading, operating, storing] = [load, operation, store].map(|at| &function[at]);
        let update = self.hooks.as_update(function, loading, operating, position, storing)?;
        if !self.can_wait_for(load, store) || function.units_read(operation) != Units::NONE {
            return None;
        }
        self.function.remove(load);
        self.function.remove(operation);
        self.replace(store, InstructionData { access: Some(access), ..update });
        Some(())
    }

    /// Gives the new instruction.
    fn fold_into_user(&mut self, load: Instruction) -> Option<Instruction> {
        let function = &*self.function;
        let (user, position) = self.only_user(load)?;
        let folded = self.hooks.with_load(function, &function[load], &function[user], position)?;
        if !self.can_wait_for(load, user) {
            return None;
        }
        let access = function[load].access;
        self.function.remove(load);
        Some(self.replace(user, InstructionData { access, ..folded }))
    }

    fn replace(&mut self, old: Instruction, data: InstructionData) -> Instruction {
        let origin = self.function[old].origin;
        let new = self.function.insert(Position::Before(old), InstructionData { origin, ..data });
        self.function.remove(old);
        for register in self.function[new].uses().iter().filter_map(Operand::virtual_register) {
            if let Readers::One(reader) = &mut self.readers[register] {
                *reader = new;
            }
        }
        new
    }
}
