//! Common subexpression elimination (CSE) and copy propagation.
//!
//! ```text
//! a = x + y             a = x + y
//! b = copy x      =>    store a
//! c = b + y
//! store c
//! ```
//!
//! Copies, pairs of a register's own halves, and phis with one distinct input are replaced by their
//! sources. A pure instruction is replaced by an equal one that dominates it. This is
//! dominator-based value numbering (Briggs, Cooper and Simpson, "Value Numbering", 1997), in one
//! walk of the dominator tree. The hash table needs no scopes: in preorder, an entry that does not
//! dominate the current block dominates no later one, so it is overwritten. Linear.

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

/// Numbers a tree of code that has no join and no call: an extended basic block, cut at calls.
type Region = u32;

struct ValueNumbering<'a> {
    function: &'a mut Function,
    target: &'a dyn MachineTarget,
    dominators: &'a Dominators<Block>,
    copied: BitSet<VirtualRegister>,
    replacements: Replacements,
    /// The `PAIR` that defines a register.
    pairs: IndexVec<VirtualRegister, Option<Instruction>>,
    /// The latest instruction with each hash of an opcode and its uses.
    available: FxHashMap<u64, (Instruction, Region)>,
}

/// Runs CSE and copy propagation on SSA form.
pub fn remove_redundancy(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    let dominators = cfg.dominators();
    let mut preorder = cfg.reverse_postorder().to_vec();
    for &block in cfg.reverse_postorder() {
        preorder[dominators.preorder_number(block)] = block;
    }
    let mut numbering = ValueNumbering {
        target,
        dominators,
        copied: copied_registers(function),
        replacements: Replacements::new(function),
        pairs: IndexVec::filled(None, function.classes.len()),
        // About every other instruction is pure.
        available: FxHashMap::with_capacity_and_hasher(
            function.instruction_count() / 2,
            FxBuildHasher,
        ),
        function,
    };

    let mut region_count = 0;
    let mut new_region = || {
        region_count += 1;
        region_count
    };
    let mut region_at_end = IndexVec::filled(0, cfg.block_count());
    for &block in &preorder {
        let mut region = match *cfg.predecessors(block) {
            [only] => region_at_end[only],
            _ => new_region(),
        };
        let mut next = numbering.function.first(block);
        while let Some(instruction) = next {
            next = numbering.function.next(instruction);
            if numbering.function.has(instruction, Properties::CALL) {
                region = new_region();
            }
            numbering.visit(block, instruction, region);
        }
        region_at_end[block] = region;
    }

    numbering.replacements.report(numbering.function);

    // A phi may name values that were replaced later in the walk.
    for block in preorder {
        let mut next = numbering.function.first(block);
        while let Some(phi) = next
            && numbering.function[phi].opcode == Opcode::PHI
        {
            numbering.replace_uses(phi);
            next = numbering.function.next(phi);
        }
    }
}

impl ValueNumbering<'_> {
    fn replace_uses(&mut self, instruction: Instruction) {
        let mut reads_half = false;
        for operand in self.function[instruction].uses_mut() {
            self.replacements.apply(operand);
            reads_half |=
                matches!(operand, Operand::Register(RegisterOperand { half: Some(_), .. }));
        }
        if !reads_half {
            return;
        }
        // A half of a `PAIR` is the value that was put there.
        for position in 0..self.function[instruction].uses().len() {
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

    fn visit(&mut self, block: Block, instruction: Instruction, region: Region) {
        self.replace_uses(instruction);
        let data = &self.function[instruction];
        let &[result] = data.definitions() else { return };
        let Some(register) = result.virtual_register() else { return };
        if let Some(same) = self
            .copied_value(instruction)
            .or_else(|| self.earlier_result(block, instruction, region))
        {
            self.replacements.insert(result, same);
            self.function.remove(instruction);
        } else if self.function[instruction].opcode == Opcode::PAIR {
            self.pairs[register] = Some(instruction);
        }
    }

    /// The virtual register of which `instruction` only makes a copy.
    fn copied_value(&self, instruction: Instruction) -> Option<Operand> {
        let data = &self.function[instruction];
        let result = data.operands[0];
        let value = match (data.opcode, data.uses()) {
            (Opcode::COPY, &[source]) => source,
            (Opcode::PAIR, &[low, high]) => {
                let pair = low.virtual_register()?;
                if low != Operand::half(pair, Half::Low) || high != Operand::half(pair, Half::High)
                {
                    return None;
                }
                pair.into()
            }
            (Opcode::PHI, _) => {
                let mut inputs =
                    data.incoming().map(|(value, _)| value).filter(|&value| value != result);
                let first = inputs.next()?;
                if inputs.any(|other| other != first) {
                    return None;
                }
                first
            }
            _ => return None,
        };
        let is_interchangeable = value.virtual_register().is_some()
            && self.function.class_of(value) == self.function.class_of(result);
        is_interchangeable.then_some(value)
    }

    /// The result of an equal instruction that `instruction` can reuse. If there is none,
    /// `instruction` becomes available itself.
    fn earlier_result(
        &mut self,
        block: Block,
        instruction: Instruction,
        region: Region,
    ) -> Option<Operand> {
        let function = &*self.function;
        if !function.is_pure(instruction) {
            return None;
        }
        let data = &function[instruction];
        let result = data.operands[0];
        let class = function.class_of(result);
        let is_constant = function.is_rematerializable(instruction);
        // Sharing a constant that is then copied would turn its instruction into a move, and hold a
        // register as well.
        if is_constant
            && result.virtual_register().is_some_and(|register| self.copied.contains(register))
        {
            return None;
        }
        // These are cheaper to compute again than to keep across a call or a join.
        let is_short_lived = function.tables.registers[class].spill_through.is_some()
            || data.opcode == Opcode::PAIR
            || (is_constant && self.target.is_cheap(data));

        let key = FxBuildHasher.hash_one((data.opcode, data.uses()));
        let entry = self.available.entry(key).or_insert((instruction, region));
        let (earlier, earlier_region) = *entry;
        if earlier == instruction {
            return None;
        }
        let is_reusable = function[earlier].opcode == data.opcode
            && function[earlier].uses() == data.uses()
            && function.class_of(function[earlier].operands[0]) == class
            && function
                .block_of(earlier)
                .is_some_and(|home| self.dominators.dominates(home, block))
            && (!is_short_lived || earlier_region == region);
        if !is_reusable {
            *entry = (instruction, region);
            return None;
        }
        function[earlier].operands[0].register().map(Operand::from)
    }
}
