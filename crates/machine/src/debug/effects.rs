//! Reduces finished code to what it does to the [cells](super::places), once, for the analysis to
//! replay.
//!
//! Copies, spills and reloads are recognised by their form, so it does not matter which pass made
//! them. Whatever else writes a cell empties it. Linear.

use smallvec::{SmallVec, smallvec};

use super::places::{Cell, Cells};
use super::runs::{Action, Packet};
use crate::ir::description::{Opcode, Properties};
use crate::ir::frame::HostSet;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction, Slot};
use crate::ir::registers::{PhysicalRegister, Units};
use crate::ir::value_notes::{Content, ValueNotes, fingerprint};
use crate::target::debuggable::Debuggable;
use crate::target::hooks::MachineTarget;

#[derive(Clone, Copy)]
pub(super) enum Effect {
    /// A debugger may look at the cells here: before the packet of this number, or while the
    /// function that it calls is running.
    Stop {
        packet: usize,
        is_in_call: bool,
    },
    Define(Cell, Content),
    /// Copies the low `bytes`. A content that has more is lost.
    Move {
        to: Cell,
        from: Cell,
        bytes: u32,
    },
    Empty(Cell),
    EmptyRegisters(Units),
    EmptySlots,
    /// Empties the spill slots that lie in the space of locals.
    EmptyGuests,
}

#[derive(Clone, Copy)]
struct CellMove {
    to: Cell,
    from: Cell,
    bytes: u32,
}

pub(super) struct Decoder<'a> {
    pub function: &'a Function,
    pub target: &'a dyn MachineTarget,
    pub hooks: &'a dyn Debuggable,
    pub notes: &'a ValueNotes,
    pub cells: &'a Cells,
    /// The locals that lend their space.
    pub hosts: HostSet,
    pub effects: Vec<Effect>,
}

impl Decoder<'_> {
    /// Adds the arguments or the phis that arrive at the start of `block`.
    pub fn arrivals(&mut self, block: Block) {
        for &(storage, content) in self.notes.arrivals.get(&block).into_iter().flatten() {
            if let Some(cell) = self.cells.of_storage(self.function, storage) {
                self.effects.push(Effect::Define(cell, content));
            }
        }
    }

    pub fn action(&mut self, action: Action, packets: &[Packet]) {
        match action {
            Action::Begin(number) => self.begin(number, &packets[number]),
            Action::Execute(instruction) => {
                self.writes(instruction);
                self.results(instruction);
            }
            // A call that has risen into a packet is not made if a branch before it is taken.
            Action::Spoil(call) if self.function.has(call, Properties::CALL) => {}
            Action::Spoil(instruction) => {
                self.empty_registers(self.function.units_written(instruction));
                self.empty_slots(instruction);
            }
            Action::Call(packet, call) => {
                self.writes(call);
                self.effects.push(Effect::Stop { packet, is_in_call: true });
                self.results(call);
            }
        }
    }

    fn begin(&mut self, number: usize, packet: &Packet) {
        let function = self.function;
        for &member in &packet.members {
            let early = match function[member].opcode {
                Opcode::ASSEMBLY => function.units_written(member),
                _ => self.hooks.early_writes(function, member),
            };
            self.empty_registers(early);
        }
        let takes_no_room = |&member: &Instruction| {
            matches!(function[member].opcode, Opcode::LABEL | Opcode::UNWIND)
        };
        if packet.members.is_empty() || !packet.members.iter().all(takes_no_room) {
            self.effects.push(Effect::Stop { packet: number, is_in_call: false });
        }
    }

    fn empty_registers(&mut self, mut units: Units) {
        // The frame is in the cell of one of its bases, and needs them all.
        if units.intersects(self.notes.frame_bases) {
            units |= self.notes.frame_bases;
        }
        if units.intersects(self.cells.units) {
            self.effects.push(Effect::EmptyRegisters(units & self.cells.units));
        }
    }

    fn results(&mut self, instruction: Instruction) {
        let Some(results) = self.notes.results.get(&instruction) else { return };
        if results.fingerprint != fingerprint(&self.function[instruction]) {
            return;
        }
        for &(register, content) in &results.contents {
            if let Some(cell) = self.cells.of_register(self.function, register) {
                self.effects.push(Effect::Define(cell, content));
            }
        }
    }

    fn writes(&mut self, instruction: Instruction) {
        let moves = self.moves(instruction);
        // An instruction reads all its sources before it writes.
        for (each, scratch) in moves.iter().zip(self.cells.scratch) {
            self.effects.push(Effect::Move { to: scratch, from: each.from, bytes: each.bytes });
        }
        self.empty_registers(self.function.units_written(instruction));
        self.empty_slots(instruction);
        for (each, scratch) in moves.iter().zip(self.cells.scratch) {
            self.effects.push(Effect::Move { to: each.to, from: scratch, bytes: each.bytes });
            self.effects.push(Effect::Empty(scratch));
        }
    }

    /// Empties the spill slots that `instruction` may store to.
    fn empty_slots(&mut self, instruction: Instruction) {
        let function = self.function;
        let data = &function[instruction];
        if !self.notes.guests.is_empty() && self.may_store_to_host(instruction) {
            self.effects.push(Effect::EmptyGuests);
        }
        // A store of which nothing is known may be a spill that was merged with another.
        let is_unknown_store = function.has(instruction, Properties::STORES)
            && !function.has(instruction, Properties::CALL | Properties::SIDE_EFFECTS)
            && data.access.is_none()
            && data.frame_step.is_none();
        if is_unknown_store || self.notes.hidden_stores.contains(instruction) {
            self.effects.push(Effect::EmptySlots);
        } else if function.has(instruction, Properties::STORES)
            && let Some(access) = function.access(instruction)
            && let Some((slot, start)) = self.cells.spill_slot(access)
            && let Some([low, high]) = self.cells.of_slot(slot)
        {
            let middle = function.frame.slots[slot].size as i64 / 2;
            if start.is_none_or(|start| start < middle) {
                self.effects.push(Effect::Empty(low));
            }
            if start.is_none_or(|start| start + i64::from(access.size) > middle) {
                self.effects.push(Effect::Empty(high));
            }
        }
    }

    /// Whether `instruction` may store to a local that lends its space to spills.
    fn may_store_to_host(&self, instruction: Instruction) -> bool {
        let function = self.function;
        let is_live = |origin| function.frame.hosts.live_at[origin] & self.hosts != 0;
        let may_be_live = match function[instruction].origin {
            Some(origin) => is_live(origin) || self.notes.twins.contains_key(&instruction),
            // The allocator's own stores have no origin.
            None => {
                function.access(instruction).is_none_or(|at| self.cells.spill_slot(at).is_none())
            }
        };
        may_be_live && function.has(instruction, Properties::STORES | Properties::CALL)
    }

    fn moves(&self, instruction: Instruction) -> SmallVec<[CellMove; 2]> {
        let function = self.function;
        let mut moves = SmallVec::new();
        if function.has(instruction, Properties::LOADS | Properties::STORES) {
            return self.spill_or_reload(instruction).unwrap_or_default();
        }
        for each in self.hooks.register_moves(&function[instruction]) {
            let cells = [each.to, each.from].map(|at| self.cells.of_register(function, at));
            if let [Some(to), Some(from)] = cells {
                moves.push(CellMove { to, from, bytes: each.bytes });
            }
        }
        moves
    }

    fn spill_or_reload(&self, instruction: Instruction) -> Option<SmallVec<[CellMove; 2]>> {
        let function = self.function;
        let file = &function.tables.registers;
        let access = function.access(instruction)?;
        let (slot, offset) = self.cells.spill_slot(access)?;
        let in_slot = &self.cells.of_slot(slot)?[usize::from(offset? != 0)..];
        let is_spill = function.has(instruction, Properties::STORES);
        let register = self.moved_register(instruction, slot, is_spill)?;
        if file[file[register].class].bytes != access.size {
            return None;
        }
        let parts: SmallVec<[_; 2]> = file[register].halves.map_or(smallvec![register], Into::into);
        let mut moves = SmallVec::new();
        for (part, &stored) in parts.into_iter().zip(in_slot) {
            let held = self.cells.of_register(function, part)?;
            let (to, from) = if is_spill { (stored, held) } else { (held, stored) };
            moves.push(CellMove { to, from, bytes: file[file[part].class].bytes });
        }
        Some(moves)
    }

    /// The register that `instruction` spills or reloads, if it has the target's form for that.
    fn moved_register(
        &self,
        instruction: Instruction,
        slot: Slot,
        is_spill: bool,
    ) -> Option<PhysicalRegister> {
        let data = &self.function[instruction];
        data.operands.iter().enumerate().find_map(|(position, &operand)| {
            let register = operand.physical_register()?;
            let class = self.function.class_of(operand);
            if self.function.tables.registers[class].spill_through.is_some() {
                return None;
            }
            let model = if is_spill {
                self.target.store(operand, class, slot, 0)
            } else {
                self.target.load(operand, class, slot, 0)
            };
            let is_alike =
                model.opcode == data.opcode && model.operands.get(position) == Some(&operand);
            is_alike.then_some(register)
        })
    }
}
