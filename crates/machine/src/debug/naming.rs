//! Names the values that a debugger wants by what defines them, so that the names outlive virtual
//! registers.
//!
//! ```text
//! r0 = call f            content 1: r0 after the call
//! a = COPY r0            a is content 1
//! b = a + 1              b is content 2: the result of this instruction
//! c = PHI a, b           c is content 3: wherever the allocator has it when the block starts
//! ```
//!
//! Copies vanish in allocation, so a copy shares the name of its source. The searches for that are
//! bounded, so this is linear.

use rustc_hash::FxHashMap;

use crate::analysis::def_use::Definitions;
use crate::ir::description::{Opcode, Properties};
use crate::ir::frame::SlotKind;
use crate::ir::function::Function;
use crate::ir::ids::{Instruction, Slot};
use crate::ir::instruction::Operand;
use crate::ir::registers::{Half, PhysicalRegister, VirtualRegister};
use crate::ir::value_notes::{Content, PartSource, ResultOperand, Storage, ValueNotes, ValuePart};
use crate::target::debuggable::Debuggable;

/// Through how many copies a value is traced.
const MAX_COPIES: usize = 32;
/// How far a copy from a physical register may stand behind the instruction that fills that.
const MAX_DISTANCE: usize = 64;

/// What defines a content.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Definer {
    Caller(PhysicalRegister),
    Instruction(Instruction, ResultOperand),
    Phi(VirtualRegister, Option<Half>),
}

impl Function {
    /// Starts to follow `parts`, just after selection. The function must be one that a debugger is
    /// to know about.
    pub fn watch_values(&mut self, mut parts: Vec<ValuePart>) {
        parts.sort_by_key(|part| (part.value, part.offset));
        let mut notes = ValueNotes { parts, ..ValueNotes::default() };
        // No copy is wide enough to carry the frame's address elsewhere.
        notes.content_bytes.push(u32::MAX);
        note_block_origins(self, &mut notes);
        self.debugging.as_mut().expect("it is to be described").values = Some(Box::new(notes));
    }
}

/// The branch that ends a block runs just when the source reaches its origin.
fn note_block_origins(function: &Function, notes: &mut ValueNotes) {
    notes.block_origins.resize(function.blocks.len(), None);
    for &block in &function.layout {
        let of_branch = function.terminators(block).find_map(|branch| function[branch].origin);
        // A block that never ends has no branch, and no code is moved into it.
        let of_dead_end = || {
            let last = function.last(block).filter(|_| function.successors(block).count() == 0)?;
            function[last].origin
        };
        notes.block_origins[block] = of_branch.or_else(of_dead_end).or(notes.block_origins[block]);
    }
}

/// Turns the registers among the parts into contents, just before allocation.
pub(crate) fn name_contents(function: &mut Function) {
    function.edit_value_notes(|function, notes| {
        note_block_origins(function, notes);
        let definitions = Definitions::new(function);
        let keeps_arguments = keeps_stack_arguments(function);
        let mut contents = FxHashMap::default();
        for part in std::mem::take(&mut notes.parts) {
            let definer = match part.source {
                PartSource::Argument(register) => Some(Definer::Caller(register)),
                PartSource::Register(register, half) => {
                    trace(function, &definitions, notes, (register, half), part.bits)
                }
                PartSource::InSlot(_) if !keeps_arguments => None,
                _ => {
                    notes.parts.push(part);
                    continue;
                }
            };
            let Some(definer) = definer else { continue };
            let content =
                *contents.entry(definer).or_insert_with(|| add_content(function, notes, definer));
            notes.content_bytes[content] = notes.content_bytes[content].max(part.bits.div_ceil(8));
            notes.parts.push(part.with_source(PartSource::Content(content)));
        }
    });
}

/// Whether the arguments on the stack stay as they came. A tail call may overwrite them, and a
/// variadic function may move them.
fn keeps_stack_arguments(function: &Function) -> bool {
    let is_argument = |operand: &Operand| match *operand {
        Operand::Slot(slot) => matches!(function.frame.slots[slot].kind, SlotKind::Incoming(_)),
        _ => false,
    };
    let overwrites = function.any_instruction(|data| {
        data.uses().iter().any(is_argument)
            && function.tables.describe(data.opcode).properties.contains(Properties::STORES)
    });
    !overwrites && function.frame.first_variadic_register.is_none()
}

fn add_content(function: &Function, notes: &mut ValueNotes, definer: Definer) -> Content {
    let content = notes.content_bytes.push(0);
    match definer {
        Definer::Caller(register) => {
            let at_entry = notes.arrivals.entry(function.entry()).or_default();
            at_entry.push((Storage::Register(register), content));
        }
        Definer::Instruction(instruction, result) => {
            notes.unallocated.push((instruction, result, content));
            // A breakpoint at the start of a block comes before the reloads of its phis.
            if let ResultOperand::At(_, None) = result
                && let Some(slot) = slot_of_phi(function, instruction)
                && let Some(block) = function.block_of(instruction)
            {
                notes.arrivals.entry(block).or_default().push((Storage::Slot(slot, 0), content));
            }
        }
        Definer::Phi(register, half) => _ = notes.phis.insert((register, half), content),
    }
    content
}

/// The slot that a phi has been passed through, if `reload` is what is left of one. Before
/// allocation there are no other spill slots.
fn slot_of_phi(function: &Function, reload: Instruction) -> Option<Slot> {
    function[reload].uses().iter().find_map(|operand| match *operand {
        Operand::Slot(slot) if function.frame.slots[slot].kind == SlotKind::Spill => Some(slot),
        _ => None,
    })
}

/// Finds what defines the low `bits` of a virtual register, or of a half of one.
fn trace(
    function: &Function,
    definitions: &Definitions,
    notes: &ValueNotes,
    (mut register, mut half): (VirtualRegister, Option<Half>),
    bits: u32,
) -> Option<Definer> {
    for _ in 0..MAX_COPIES {
        let class = &function.tables.registers[function.classes[register]];
        // A copy between classes keeps the low bits, unless one of them holds predicates.
        let fits = class.half.is_some() == half.is_some() && bits <= 8 * class.bytes;
        if !fits || class.spill_through.is_some() {
            return None;
        }
        let mut source = notes.replaced.get(&register).copied();
        if source.is_none() {
            let instruction = definitions.of(register.into())?;
            let data = &function[instruction];
            source = match (data.opcode, data.uses()) {
                (Opcode::COPY | Opcode::FREEZE, &[only]) | (Opcode::PHI, &[only, _]) => Some(only),
                (Opcode::PAIR, halves) => Some(halves[half.take()? as usize]),
                (Opcode::PHI, _) => return Some(Definer::Phi(register, half)),
                (Opcode::UNDEFINED, _) => return None,
                _ => {
                    let is_it = |result: &Operand| result.virtual_register() == Some(register);
                    let position = data.definitions().iter().position(is_it)?;
                    let result = ResultOperand::At(position, half);
                    return Some(Definer::Instruction(instruction, result));
                }
            };
            if let Some(physical) = source?.physical_register() {
                return writer_of(function, part_of(function, physical, half)?, instruction);
            }
        }
        let Operand::Register(named) = source? else { return None };
        register = named.register.as_virtual()?;
        half = half.or(named.half);
    }
    None
}

/// One half of a pair, or all of a register that is none.
fn part_of(
    function: &Function,
    register: PhysicalRegister,
    half: Option<Half>,
) -> Option<PhysicalRegister> {
    match (function.tables.registers[register].halves, half) {
        (Some(halves), Some(half)) => Some(halves[half as usize]),
        (None, None) => Some(register),
        _ => None,
    }
}

/// What has filled the physical `register` that `reader` copies.
fn writer_of(
    function: &Function,
    register: PhysicalRegister,
    reader: Instruction,
) -> Option<Definer> {
    let units = function.tables.registers[register].units;
    let mut instruction = reader;
    for _ in 0..MAX_DISTANCE {
        let Some(previous) = function.previous(instruction) else {
            let is_entry = function.block_of(reader) == Some(function.entry());
            return is_entry.then_some(Definer::Caller(register));
        };
        instruction = previous;
        if function.units_written(instruction).intersects(units) {
            return Some(Definer::Instruction(instruction, ResultOperand::Fixed(register)));
        }
    }
    None
}

/// Notes the register in which each instruction leaves its contents, just after allocation.
pub(crate) fn place_results(function: &mut Function) {
    function.edit_value_notes(|function, notes| {
        for (instruction, result, content) in std::mem::take(&mut notes.unallocated) {
            let data = &function[instruction];
            let register = match result {
                ResultOperand::Fixed(register) => Some(register),
                ResultOperand::At(position, half) => {
                    let whole = data.operands.get(position).and_then(Operand::physical_register);
                    whole.and_then(|whole| part_of(function, whole, half))
                }
            };
            if let Some(register) = register {
                notes.add_result(instruction, data, register, content);
            }
        }
    });
}

/// Notes from where on the registers `bases` reach the slots: after the last instruction of
/// `prologue` that writes one, or from the entry on if none does.
pub(crate) fn place_frame(
    function: &mut Function,
    hooks: &dyn Debuggable,
    bases: &[PhysicalRegister],
    prologue: std::ops::Range<usize>,
) {
    function.edit_value_notes(|function, notes| {
        for &base in bases {
            notes.frame_bases |= function.tables.registers[base].units;
        }
        let mut backwards = prologue.rev().map(Instruction::new);
        let written = |at| function.units_written(at) | hooks.early_writes(function, at);
        match backwards.find(|&at| written(at).intersects(notes.frame_bases)) {
            Some(last) => notes.add_result(last, &function[last], bases[0], Content::FRAME),
            None => {
                let at_entry = notes.arrivals.entry(function.entry()).or_default();
                at_entry.push((Storage::Register(bases[0]), Content::FRAME));
            }
        }
    });
}
