//! Forwards copies, pairs and trivial phis, and reuses the result of an equal instruction that
//! dominates.
//!
//! One walk of the dominator tree with one hash table. In preorder, an entry that does not dominate
//! the current block will never dominate another, so it is simply replaced.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use seldag_base::{BitSet, Dominators, IndexVec};

use crate::analysis::def_use::{Replacements, copied_registers};
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{Operand, RegisterOperand};
use crate::ir::registers::{Half, VirtualRegister};
use crate::target::hooks::MachineTarget;

/// Names a tree of code that has no join and no call.
type Stretch = u32;

struct Walk<'a> {
    function: &'a mut Function,
    target: &'a dyn MachineTarget,
    dominators: &'a Dominators<Block>,
    copied: BitSet<VirtualRegister>,
    replacements: Replacements,
    /// The `PAIR` that defines a register.
    pairs: IndexVec<VirtualRegister, Option<Instruction>>,
    available: FxHashMap<u64, (Instruction, Stretch)>,
}

pub fn remove_redundancy(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    let dominators = cfg.dominators();
    let mut order = cfg.reverse_postorder().to_vec();
    cfg.reverse_postorder()
        .iter()
        .for_each(|&block| order[dominators.preorder_number(block)] = block);
    let mut walk = Walk {
        target,
        dominators,
        copied: copied_registers(function),
        replacements: Replacements::new(function),
        pairs: IndexVec::filled(None, function.classes.len()),
        available: FxHashMap::with_capacity_and_hasher(
            function.instruction_count() / 2,
            FxBuildHasher,
        ),
        function,
    };
    let mut stretches = 1..;
    let mut new_stretch = || stretches.next().expect("the range is endless");
    let mut last_stretches = IndexVec::filled(0, cfg.block_count());
    for &block in &order {
        let mut stretch = if let [only] = *cfg.predecessors(block) {
            last_stretches[only]
        } else {
            new_stretch()
        };
        let mut next = walk.function.first(block);
        while let Some(instruction) = next {
            next = walk.function.next(instruction);
            if walk.function.has(instruction, Properties::CALL) {
                stretch = new_stretch();
            }
            walk.visit(block, instruction, stretch);
        }
        last_stretches[block] = stretch;
    }
    // A phi may name values from later in the walk.
    for block in order {
        let mut next = walk.function.first(block);
        while let Some(phi) = next.filter(|&first| walk.function[first].opcode == Opcode::PHI) {
            walk.forward_uses(phi);
            next = walk.function.next(phi);
        }
    }
}

impl Walk<'_> {
    fn forward_uses(&mut self, instruction: Instruction) {
        let mut reads_half = false;
        for operand in self.function[instruction].uses_mut() {
            self.replacements.apply(operand);
            reads_half |=
                matches!(operand, Operand::Register(RegisterOperand { half: Some(_), .. }));
        }
        for position in (0..self.function[instruction].uses().len()).take_while(|_| reads_half) {
            if let Operand::Register(named @ RegisterOperand { half: Some(half), .. }) =
                self.function[instruction].uses()[position]
                && let Some(pair) =
                    named.register.as_virtual().and_then(|register| self.pairs[register])
                && let Operand::Register(source) = self.function[pair].uses()[half as usize]
                && source.register.as_virtual().is_some()
            {
                self.function[instruction].uses_mut()[position] =
                    Operand::Register(RegisterOperand { constraint: named.constraint, ..source });
            }
        }
    }

    fn visit(&mut self, block: Block, instruction: Instruction, stretch: Stretch) {
        self.forward_uses(instruction);
        let data = &self.function[instruction];
        let &[result] = data.definitions() else { return };
        let Some(register) = result.virtual_register() else { return };
        if let Some(same) = self
            .copied_value(instruction)
            .or_else(|| self.earlier_result(block, instruction, stretch))
        {
            self.replacements.insert(result, same);
            self.function.remove(instruction);
        } else if self.function[instruction].opcode == Opcode::PAIR {
            self.pairs[register] = Some(instruction);
        }
    }

    /// The virtual value that `instruction` only gives another name.
    fn copied_value(&self, instruction: Instruction) -> Option<Operand> {
        let data = &self.function[instruction];
        let result = data.operands[0];
        let value = match (data.opcode, data.uses()) {
            (Opcode::COPY, &[source]) => source,
            (Opcode::PAIR, &[low, high]) => {
                let pair = low.virtual_register()?;
                (low == Operand::half(pair, Half::Low) && high == Operand::half(pair, Half::High))
                    .then_some(pair.into())?
            }
            (Opcode::PHI, _) => {
                let mut values =
                    data.incoming().map(|(value, _)| value).filter(|&value| value != result);
                values.next().filter(|&first| values.all(|value| value == first))?
            }
            _ => return None,
        };
        (value.virtual_register().is_some()
            && self.function.class_of(value) == self.function.class_of(result))
        .then_some(value)
    }

    fn earlier_result(
        &mut self,
        block: Block,
        instruction: Instruction,
        stretch: Stretch,
    ) -> Option<Operand> {
        let (function, data) = (&*self.function, &self.function[instruction]);
        if !function.is_pure(instruction) {
            return None;
        }
        let (class, is_constant) =
            (function.class_of(data.operands[0]), function.is_rematerializable(instruction));
        let is_copied =
            data.operands[0].virtual_register().is_some_and(|result| self.copied.contains(result));
        if is_constant && is_copied {
            return None;
        }
        // These are cheaper to compute again than to keep for long.
        let is_short_lived = function.tables.registers[class].spill_through.is_some()
            || data.opcode == Opcode::PAIR
            || (is_constant && self.target.is_cheap(data));
        let key = FxBuildHasher.hash_one((data.opcode, data.uses()));
        let (earlier, earlier_stretch) =
            *self.available.entry(key).or_insert((instruction, stretch));
        let is_reusable = earlier != instruction
            && (function[earlier].opcode, function[earlier].uses()) == (data.opcode, data.uses())
            && function.class_of(function[earlier].operands[0]) == class
            && function
                .block_of(earlier)
                .is_some_and(|home| self.dominators.dominates(home, block))
            && (!is_short_lived || earlier_stretch == stretch);
        if !is_reusable && earlier != instruction {
            self.available.insert(key, (instruction, stretch));
        }
        function[earlier].operands[0].register().filter(|_| is_reusable).map(Operand::from)
    }
}
