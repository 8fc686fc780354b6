//! Spares the copies that two-address instructions need when the operand that they overwrite is
//! still wanted.
//!
//! ```text
//! c = mul a(tied), b              c = mul b(tied), a
//! q = add p(tied), 4       =>     store [p], a
//! store [p], a                    q = add p(tied), 4
//! ```
//!
//! An instruction is commuted if its other operand dies there, or is the one that goes round a loop
//! with its result. Failing that, it moves behind the last reader of its operand, or those readers
//! are rebased on its result. A value is taken to die at its last use in reverse postorder, unless
//! that lies in a loop which does not define it. A wrong guess only costs a copy. Linear.

use seldag_base::{IndexVec, Loops};
use smallvec::SmallVec;

use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Position};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::VirtualRegister;
use crate::target::hooks::MachineTarget;
use crate::target::two_address::TwoAddress;

/// How far after an instruction the last reader of its operand is looked for.
const MAX_DISTANCE: usize = 32;

#[derive(Clone, Copy, Default)]
struct Life {
    home: Option<Block>,
    /// A phi reads at the last instruction of the predecessor.
    last_reader: Option<Instruction>,
    /// The phi whose register it would inherit through ties.
    ancestor: Option<VirtualRegister>,
    /// A phi that takes it.
    heir: Option<VirtualRegister>,
}

struct Tying<'a> {
    function: &'a mut Function,
    target: &'a dyn MachineTarget,
    hooks: &'a dyn TwoAddress,
    loops: Option<&'a Loops<Block>>,
    lives: IndexVec<VirtualRegister, Life>,
}

/// Commutes and moves two-address instructions in SSA form.
pub fn choose_ties(function: &mut Function, target: &dyn MachineTarget) {
    let Some(hooks) = target.two_address() else { return };
    let cfg = function.cfg();
    let mut lives = IndexVec::filled(Life::default(), function.classes.len());
    let mut tied = Vec::new();
    // Each input of a phi, with its block and that phi.
    let mut passed = Vec::new();
    for &block in cfg.reverse_postorder() {
        for instruction in function.instructions(block) {
            let data = &function[instruction];
            for result in data.definitions().iter().filter_map(Operand::virtual_register) {
                lives[result].home = Some(block);
            }
            if data.opcode == Opcode::PHI {
                let phi = data.operands[0].virtual_register();
                passed.extend(data.incoming().map(|(value, from)| (value, from, phi)));
                continue;
            }
            for register in data.uses().iter().filter_map(Operand::virtual_register) {
                lives[register].last_reader = Some(instruction);
            }
            let description = function.describe(instruction);
            let works_in_place = !description.ties.is_empty()
                || description.properties.contains(Properties::SHORTER_IN_PLACE);
            if data.definition_count == 1 && works_in_place {
                tied.push(instruction);
            }
        }
    }
    for (value, from, phi) in passed {
        let (Some(value), Some(phi)) = (value.virtual_register(), phi) else { continue };
        if !cfg.is_reachable(from) {
            continue;
        }
        lives[phi].ancestor = Some(phi);
        let life = &mut lives[value];
        life.heir = Some(phi);
        let last_block = life.last_reader.and_then(|reader| function.block_of(reader));
        if last_block.is_none_or(|last| cfg.position(last) <= cfg.position(from)) {
            life.last_reader = function.last(from);
        }
    }
    let loops = cfg.has_cycle().then(|| cfg.loops());
    let mut tying = Tying { function, target, hooks, loops, lives };
    for instruction in tied {
        tying.visit(instruction);
    }
}

impl Tying<'_> {
    fn visit(&mut self, instruction: Instruction) -> Option<()> {
        let result = self.function[instruction].operands[0].virtual_register()?;
        self.commute(instruction, result);
        let uses = self.function[instruction].uses();
        let source = uses
            .iter()
            .find(|used| used.tied_to().is_some())
            .or(uses.first())?
            .virtual_register()?;
        if self.dies_at(source, instruction) || self.outlive_readers(instruction, source).is_some()
        {
            self.lives[result].ancestor = self.lives[source].ancestor;
        }
        Some(())
    }

    fn dies_at(&self, value: VirtualRegister, reader: Instruction) -> bool {
        let Life { home, last_reader, .. } = self.lives[value];
        let is_read_in_next_trip = || {
            let loops = self.loops?;
            let around = loops.innermost(self.function.block_of(reader)?)?;
            Some(!loops.contains(around, home?))
        };
        last_reader == Some(reader) && is_read_in_next_trip() != Some(true)
    }

    /// How much is gained if `result` takes the register of `value`.
    fn affinity(&self, value: VirtualRegister, result: VirtualRegister, at: Instruction) -> u32 {
        let ancestor = self.lives[value].ancestor;
        let closes_cycle = ancestor.is_some() && ancestor == self.lives[result].heir;
        let dies = self.dies_at(value, at);
        4 * u32::from(closes_cycle) + 2 * u32::from(dies) + u32::from(dies && ancestor.is_some())
    }

    fn commute(&mut self, instruction: Instruction, result: VirtualRegister) -> Option<()> {
        let data = &self.function[instruction];
        let tied = data.uses().iter().position(|used| used.tied_to().is_some())?;
        let mut best = None;
        let mut best_affinity =
            self.affinity(data.uses()[tied].virtual_register()?, result, instruction);
        for (position, used) in data.uses().iter().enumerate() {
            let Some(value) = used.virtual_register() else { continue };
            let affinity = self.affinity(value, result, instruction);
            if affinity > best_affinity
                && let Some(commuted) = self.hooks.commuted(data, position)
            {
                best = Some(commuted);
                best_affinity = affinity;
            }
        }
        let mut commuted = InstructionData { origin: data.origin, access: data.access, ..best? };
        for (position, used) in commuted.uses_mut().iter_mut().enumerate() {
            *used = if position == tied { Operand::tied(*used, 0) } else { used.untied() };
        }
        self.function[instruction] = commuted;
        Some(())
    }

    /// Makes `instruction` the last reader of `source`, if the others follow it closely.
    fn outlive_readers(&mut self, instruction: Instruction, source: VirtualRegister) -> Option<()> {
        let function = &*self.function;
        let last = self.lives[source].last_reader?;
        if function.block_of(last) != function.block_of(instruction) || !self.dies_at(source, last)
        {
            return None;
        }
        let result = function[instruction].operands[0];
        let reads = |at: Instruction, value: Option<VirtualRegister>| {
            function[at].uses().iter().any(|used| used.virtual_register() == value)
        };
        let mut readers = SmallVec::<[Instruction; 4]>::new();
        let mut can_move = function.is_pure(instruction);
        let mut at = instruction;
        for _ in 0..MAX_DISTANCE {
            at = function.next(at)?;
            if reads(at, Some(source)) {
                readers.push(at);
            }
            // The other operands would have to be kept across a call.
            can_move &= !reads(at, result.virtual_register())
                && !function.has(at, Properties::CALL)
                && !function.describe(at).is_terminator();
            if at == last {
                break;
            }
        }
        if readers.last() != Some(&last) {
            return None;
        }
        if can_move {
            self.function.move_to(instruction, Position::After(last));
        } else {
            self.rebase(instruction, &readers)?;
        }
        self.lives[source].last_reader = Some(instruction);
        Some(())
    }

    /// Lets `readers` use the result of `increment` in the place of its operand.
    fn rebase(&mut self, increment: Instruction, readers: &[Instruction]) -> Option<()> {
        let result = self.function[increment].operands[0];
        let (base, step) = self.target.as_increment(&self.function[increment])?;
        // Only a result that goes on to a phi is sure to outlive the readers.
        self.lives[result.virtual_register()?].heir?;
        let mut rebased = SmallVec::<[_; 2]>::new();
        for &reader in readers {
            rebased.push(self.target.rebased(&self.function[reader], base, result, -step)?);
        }
        for (&reader, data) in readers.iter().zip(rebased) {
            self.function[reader] = data;
        }
        Some(())
    }
}
