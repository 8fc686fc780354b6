//! Joins two neighbouring loads, or two stores, into one access of twice the size, where its
//! alignment is known.
//!
//! Registers join as a pair, and constants as a larger constant. Each access looks back over a
//! bounded window.

use seldag_base::{AliasTables, MemRef};

use crate::analysis::def_use::Replacements;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::{Function, Position};
use crate::ir::ids::Instruction;
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::{Half, RegisterClass};
use crate::target::access_merging::{AccessMerging, PlainAccess};
use crate::target::hooks::MachineTarget;

/// How many accesses an access looks back over.
const WINDOW: usize = 8;

#[derive(Clone, Copy)]
struct Candidate {
    instruction: Instruction,
    plain: PlainAccess,
    memory: MemRef,
}

struct Merger<'a> {
    function: &'a mut Function,
    merging: &'a dyn AccessMerging,
    aliases: &'a AliasTables,
    /// The halves that stand for the results of merged loads.
    loaded: Vec<(Operand, Operand)>,
    /// The accesses since the last effect of another kind.
    recent: Vec<Instruction>,
}

pub fn merge_accesses(function: &mut Function, target: &dyn MachineTarget, aliases: &AliasTables) {
    let Some(merging) = target.access_merging() else { return };
    let mut merger = Merger { function, merging, aliases, loaded: Vec::new(), recent: Vec::new() };
    for position in 0..merger.function.layout.len() {
        let mut next = merger.function.first(merger.function.layout[position]);
        merger.recent.clear();
        while let Some(instruction) = next {
            next = merger.function.next(instruction);
            merger.visit(instruction);
        }
    }
    if !merger.loaded.is_empty() {
        let mut replacements = Replacements::new(merger.function);
        merger.loaded.iter().for_each(|&(old, new)| replacements.insert(old, new));
        replacements.apply_everywhere(merger.function);
    }
}

impl Merger<'_> {
    fn visit(&mut self, mut instruction: Instruction) {
        let properties = self.function.describe(instruction).properties;
        if !properties.intersects(Properties::EFFECTS | Properties::LOADS) {
            return;
        }
        let is_ordered = self.function.access(instruction).is_none_or(MemRef::is_ordered);
        if is_ordered || properties.intersects(Properties::EFFECTS - Properties::STORES) {
            return self.recent.clear();
        }
        while let Some(merged) = self.merge_with_earlier(instruction) {
            if !self.function.has(merged, Properties::STORES) {
                return;
            }
            instruction = merged;
        }
        self.recent.push(instruction);
    }

    fn candidate(&self, instruction: Instruction) -> Option<Candidate> {
        let plain = self.merging.as_plain_access(&self.function[instruction])?;
        let is_physical =
            [plain.base, plain.value].iter().any(|operand| operand.physical_register().is_some());
        (!is_physical).then_some(Candidate {
            instruction,
            plain,
            memory: *self.function.access(instruction)?,
        })
    }

    /// A load goes up to its neighbour, and a store comes down to it.
    fn merge_with_earlier(&mut self, instruction: Instruction) -> Option<Instruction> {
        let later = self.candidate(instruction)?;
        let is_neighbour = |earlier: &Candidate| {
            let (first, second) = (earlier.plain, later.plain);
            (first.base, first.size, first.is_store) == (second.base, second.size, second.is_store)
                && first.offset.abs_diff(second.offset) == first.size.into()
                && if first.offset < second.offset { earlier } else { &later }.memory.align.bytes()
                    > first.size.into()
        };
        let mut window = self.recent.iter().enumerate().rev().take(WINDOW);
        let (position, earlier) = window.find_map(|(position, &at)| {
            Some((position, self.candidate(at).filter(is_neighbour)?))
        })?;
        let moved = if later.plain.is_store { earlier } else { later };
        let is_in_the_way = |&passed: &Instruction| {
            (later.plain.is_store || self.function.has(passed, Properties::STORES))
                && self
                    .function
                    .access(passed)
                    .is_none_or(|access| access.may_alias(&moved.memory, self.aliases))
        };
        if self.recent[position + 1..].iter().any(is_in_the_way) {
            return None;
        }
        let kept = if later.plain.is_store { later } else { earlier }.instruction;
        self.join(
            if earlier.plain.offset < later.plain.offset {
                [earlier, later]
            } else {
                [later, earlier]
            },
            kept,
        )?;
        self.function.remove(moved.instruction);
        if later.plain.is_store {
            self.recent.remove(position);
        }
        Some(kept)
    }

    /// Makes `kept` do the work of both.
    fn join(&mut self, [low, high]: [Candidate; 2], kept: Instruction) -> Option<()> {
        let (halves, size) = ([low.plain.value, high.plain.value], low.plain.size);
        let value = match halves {
            [Operand::Immediate(low), Operand::Immediate(high)] if size < 8 => {
                Operand::Immediate(high << (8 * size) | low & ((1 << (8 * size)) - 1))
            }
            [Operand::Register(_), Operand::Register(_)] => {
                let class = self.pair_class(halves[0], size)?;
                self.function.add_register(class).into()
            }
            _ => return None,
        };
        let data = self.merging.plain_access(PlainAccess { value, size: 2 * size, ..low.plain })?;
        match (value.virtual_register(), low.plain.is_store) {
            (Some(pair), false) => self.loaded.extend(
                halves
                    .into_iter()
                    .zip([Half::Low, Half::High].map(|half| Operand::half(pair, half))),
            ),
            (Some(_), true) => {
                _ = self.function.insert(
                    Position::Before(kept),
                    InstructionData::new(Opcode::PAIR, &[value], &halves),
                )
            }
            (None, _) => {}
        }
        let access = Some(self.function.accesses.push(both(low.memory, high.memory)));
        self.function[kept] =
            InstructionData { access, origin: self.function[kept].origin, ..data };
        Some(())
    }

    /// The class of pairs of `half`, if that has `size` bytes.
    fn pair_class(&self, half: Operand, size: u32) -> Option<RegisterClass> {
        let (classes, half) =
            (self.function.tables.registers.classes, self.function.class_of(half));
        let position =
            classes.iter().position(|class| class.half == Some(half) && class.bytes == 2 * size)?;
        Some(RegisterClass(position as u8))
    }
}

/// What is known of the two together.
fn both(low: MemRef, high: MemRef) -> MemRef {
    let plain = MemRef::new(seldag_base::Base::Unknown, None, 2 * low.size, low.align);
    let is_one_object = (low.base, low.anchor) == (high.base, high.anchor);
    MemRef {
        is_dereferenceable: low.is_dereferenceable && high.is_dereferenceable,
        tag: low.tag.filter(|_| low.tag == high.tag),
        ..if is_one_object {
            MemRef { base: low.base, anchor: low.anchor, offset: low.offset, ..plain }
        } else {
            plain
        }
    }
}
