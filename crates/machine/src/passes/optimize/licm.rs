//! Moves invariant instructions out of loops, while registers are left to hold their results.
//!
//! Loops are visited from the inside out, each with only its own blocks, so the cost is linear. An
//! instruction goes to the end of the block that dominates the header. That block may also lead
//! elsewhere, so only instructions that can run anywhere move, and only if they then run less
//! often.

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::{BitSet, IndexVec, Lists, Loop, Loops};
use smallvec::SmallVec;

use crate::analysis::def_use::{Definitions, Replacements, copied_registers};
use crate::analysis::frequency::Frequencies;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Goal};
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::ir::registers::{RegisterClass, VirtualRegister};
use crate::target::hooks::MachineTarget;

/// The share of a class's registers that is left for the values that live within one trip.
const TEMPORARY_SHARE: f32 = 0.35;
/// An instruction moves only if it then runs this much less often.
const LEAST_GAIN: f32 = 1.5;
/// Blocks that run in fewer than this share of the trips neither claim registers nor count as
/// calling.
const RARE: f32 = 1.0 / 16.0;

#[derive(Clone, Default)]
struct Summary {
    /// How many registers of each class that is no pair hold values all through the loop or one
    /// inside it.
    held: SmallVec<[usize; 8]>,
    calls_often: bool,
}

struct Hoister<'a> {
    function: &'a mut Function,
    target: &'a dyn MachineTarget,
    loops: &'a Loops<Block>,
    frequencies: Frequencies,
    definitions: Definitions,
    copied: BitSet<VirtualRegister>,
    replacements: Replacements,
}

pub fn hoist_invariants(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    if !cfg.has_cycle() {
        return;
    }
    let (dominators, loops) = (cfg.dominators(), cfg.loops());
    let members: Vec<_> =
        cfg.reverse_postorder().iter().filter_map(|&at| Some((loops.innermost(at)?, at))).collect();
    let blocks = Lists::group(loops.iter().len(), &members);
    let held = SmallVec::from_elem(0, function.tables.registers.classes.len());
    let mut summaries: IndexVec<Loop, Summary> =
        IndexVec::filled(Summary { held, calls_often: false }, loops.iter().len());
    let mut hoister = Hoister {
        target,
        frequencies: Frequencies::new(function, &cfg),
        loops,
        definitions: Definitions::new(function),
        copied: copied_registers(function),
        replacements: Replacements::new(function),
        function,
    };
    for around in hoister.loops.iter() {
        let mut summary = std::mem::take(&mut summaries[around]);
        let header = hoister.loops.header(around);
        let is_common =
            |&block: &Block| hoister.frequencies[block] >= RARE * hoister.frequencies[header];
        let common: Vec<Block> = blocks[around].iter().copied().filter(is_common).collect();
        hoister.survey(around, &common, &mut summary);
        hoister.hoist(
            around,
            &common,
            dominators.parent(header).expect("the entry heads no loop"),
            &mut summary,
        );
        if let Some(outer) = hoister.loops.parent(around).map(|parent| &mut summaries[parent]) {
            outer
                .held
                .iter_mut()
                .zip(summary.held)
                .for_each(|(outer, inner)| *outer = inner.max(*outer));
            outer.calls_often |= summary.calls_often;
        }
    }
    hoister.replacements.apply_everywhere(hoister.function);
}

impl Hoister<'_> {
    fn is_invariant(&self, around: Loop, operand: Operand) -> bool {
        let home =
            self.definitions.of(operand).and_then(|definition| self.function.block_of(definition));
        home.is_none_or(|home| !self.loops.contains(around, home))
    }

    /// The class that `value` draws on, and how many of its registers.
    fn demand(&self, value: Operand) -> (RegisterClass, usize) {
        let class = self.function.class_of(value);
        self.function.tables.registers[class].half.map_or((class, 1), |half| (half, 2))
    }

    fn survey(&self, around: Loop, blocks: &[Block], summary: &mut Summary) {
        let (function, mut held) = (&*self.function, FxHashSet::default());
        held.extend(
            function
                .phis(self.loops.header(around))
                .filter_map(|phi| function[phi].operands[0].register()),
        );
        for instruction in blocks.iter().flat_map(|&block| function.instructions(block)) {
            summary.calls_often |= function.has(instruction, Properties::CALL);
            if function[instruction].opcode != Opcode::PHI {
                let inputs = function[instruction]
                    .uses()
                    .iter()
                    .filter(|input| input.virtual_register().is_some());
                held.extend(
                    inputs
                        .filter(|&&input| self.is_invariant(around, input))
                        .filter_map(Operand::register),
                );
            }
        }
        let mut own: SmallVec<[usize; 8]> = SmallVec::from_elem(0, summary.held.len());
        for (class, count) in held.into_iter().map(|register| self.demand(register.into())) {
            own[usize::from(class.0)] += count;
        }
        summary.held.iter_mut().zip(own).for_each(|(held, own)| *held = own.max(*held));
    }

    fn capacity(&self, class: RegisterClass, calls_often: bool) -> usize {
        let registers = &self.function.tables.registers;
        let order = registers[class].order.iter();
        match calls_often {
            true => order
                .filter(|&&register| registers[register].units.intersects(registers.callee_saved))
                .count(),
            false => ((order.len() as f32 * (1.0 - TEMPORARY_SHARE)) as usize).saturating_sub(1),
        }
    }

    fn may_hoist(&self, around: Loop, instruction: Instruction, summary: &Summary) -> bool {
        let (function, data) = (&*self.function, &self.function[instruction]);
        let &[result] = data.definitions() else { return false };
        let is_wanted_here = || {
            let is_copied =
                result.virtual_register().is_some_and(|register| self.copied.contains(register));
            let is_cheap =
                (summary.calls_often || function.goal == Goal::Size) && self.target.is_cheap(data);
            function.is_rematerializable(instruction) && (is_copied || is_cheap)
        };
        data.uses().iter().all(|&operand| self.is_invariant(around, operand))
            && function.is_speculatable(instruction)
            && !is_wanted_here()
    }

    fn hoist(&mut self, around: Loop, blocks: &[Block], destination: Block, summary: &mut Summary) {
        let mut hoisted = FxHashMap::default();
        let position = self.function.before_terminators(destination);
        for &block in blocks
            .iter()
            .filter(|&&block| self.frequencies[block] >= LEAST_GAIN * self.frequencies[destination])
            .collect::<Vec<_>>()
        {
            let mut next = self.function.first(block);
            while let Some(instruction) = next {
                next = self.function.next(instruction);
                self.function[instruction]
                    .uses_mut()
                    .iter_mut()
                    .for_each(|operand| self.replacements.apply(operand));
                if !self.may_hoist(around, instruction, summary) {
                    continue;
                }
                let data = &self.function[instruction];
                let (result, (class, count)) = (data.operands[0], self.demand(data.operands[0]));
                let key = (
                    data.opcode,
                    self.function.class_of(result),
                    SmallVec::<[Operand; 4]>::from(data.uses()),
                );
                let held = &mut summary.held[usize::from(class.0)];
                if let Some(&same) = hoisted.get(&key) {
                    self.replacements.insert(result, same);
                    self.function.remove(instruction);
                } else if *held + count <= self.capacity(class, summary.calls_often) {
                    *held += count;
                    hoisted.insert(key, result);
                    self.function.move_to(instruction, position);
                }
            }
        }
    }
}
