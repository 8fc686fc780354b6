//! Merges two neighbouring loads, or two stores, into one access of twice the size, where that is
//! known to be aligned.
//!
//! ```text
//! a = load32 [p]            d = load64 [p]
//! b = load32 [p + 4]   =>   (a and b become the halves of d)
//!
//! store8 [q], 1
//! store8 [q + 1], 2    =>   store16 [q], 0x0201
//! ```
//!
//! Registers join as a pair, and constants as a larger constant. Each access looks back over a
//! bounded window, so the cost is linear.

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

/// Merges neighbouring accesses in SSA form.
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
        for &(old, new) in &merger.loaded {
            replacements.insert(old, new);
        }
        replacements.apply_everywhere(merger.function);
        replacements.report(merger.function);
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
            self.recent.clear();
            return;
        }
        // A merged store may merge again. A merged load has moved up, and is in `recent` already.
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

    /// Merges `instruction` with a recent neighbour, and returns the merged access. A load moves up
    /// to its neighbour and a store moves down, so that every value is defined before its uses.
    fn merge_with_earlier(&mut self, instruction: Instruction) -> Option<Instruction> {
        let later = self.candidate(instruction)?;
        let (position, earlier) = self.find_neighbour(&later)?;
        let is_store = later.plain.is_store;
        let (moved, kept) = if is_store { (earlier, later) } else { (later, earlier) };
        for &passed in &self.recent[position + 1..] {
            let either_writes = is_store || self.function.has(passed, Properties::STORES);
            let access = self.function.access(passed);
            if either_writes
                && access.is_none_or(|access| access.may_alias(&moved.memory, self.aliases))
            {
                return None;
            }
        }
        let by_address = if earlier.plain.offset < later.plain.offset {
            [earlier, later]
        } else {
            [later, earlier]
        };
        self.join(by_address, kept.instruction)?;
        self.function.remove(moved.instruction);
        if is_store {
            self.recent.remove(position);
        }
        Some(kept.instruction)
    }

    /// The latest access that can merge with `later`, and its position in `recent`.
    fn find_neighbour(&self, later: &Candidate) -> Option<(usize, Candidate)> {
        for (position, &instruction) in self.recent.iter().enumerate().rev().take(WINDOW) {
            if let Some(earlier) = self.candidate(instruction)
                && are_neighbours(&earlier, later)
            {
                return Some((position, earlier));
            }
        }
        None
    }

    /// Makes `kept` do the work of both.
    fn join(&mut self, [low, high]: [Candidate; 2], kept: Instruction) -> Option<()> {
        let halves = [low.plain.value, high.plain.value];
        let size = low.plain.size;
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
        if let Some(pair) = value.virtual_register() {
            if low.plain.is_store {
                let make_pair = InstructionData::new(Opcode::PAIR, &[value], &halves);
                self.function.insert(Position::Before(kept), make_pair);
            } else {
                self.loaded.push((halves[0], Operand::half(pair, Half::Low)));
                self.loaded.push((halves[1], Operand::half(pair, Half::High)));
            }
        }
        let access = Some(self.function.accesses.push(both(low.memory, high.memory)));
        self.function[kept] =
            InstructionData { access, origin: self.function[kept].origin, ..data };
        Some(())
    }

    /// The class of pairs of `half`, if that has `size` bytes.
    fn pair_class(&self, half: Operand, size: u32) -> Option<RegisterClass> {
        let classes = self.function.tables.registers.classes;
        let half = self.function.class_of(half);
        let position =
            classes.iter().position(|class| class.half == Some(half) && class.bytes == 2 * size)?;
        Some(RegisterClass(position as u8))
    }
}

/// Whether two like accesses are adjacent, and aligned as one of twice their size.
fn are_neighbours(first: &Candidate, second: &Candidate) -> bool {
    let size = u64::from(first.plain.size);
    let lower = if first.plain.offset < second.plain.offset { first } else { second };
    first.plain.base == second.plain.base
        && first.plain.size == second.plain.size
        && first.plain.is_store == second.plain.is_store
        && first.plain.offset.abs_diff(second.plain.offset) == size
        && lower.memory.align.bytes() > size
}

/// What is known of the memory that both accesses cover together.
fn both(low: MemRef, high: MemRef) -> MemRef {
    let mut merged = MemRef::new(seldag_base::Base::Unknown, None, 2 * low.size, low.align);
    merged.is_dereferenceable = low.is_dereferenceable && high.is_dereferenceable;
    merged.tag = if low.tag == high.tag { low.tag } else { None };
    if low.base == high.base && low.anchor == high.anchor {
        merged.base = low.base;
        merged.anchor = low.anchor;
        merged.offset = low.offset;
    }
    merged
}
