//! Numbers the registers and the spill slots in which a debugger can find a value.

use rustc_hash::FxHashMap;
use seldag_base::{Base, IndexVec, MemRef};

use crate::ir::debug::Debugging;
use crate::ir::frame::SlotKind;
use crate::ir::function::Function;
use crate::ir::ids::Slot;
use crate::ir::registers::{PhysicalRegister, Units};
use crate::ir::value_notes::{Storage, ValueNotes};
use crate::target::debuggable::Debuggable;

seldag_base::index! {
    /// A register that is no pair, or a half of a spill slot. It holds one content at most.
    pub struct Cell = "cell";
}

/// Where a debugger finds a content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContentPlace {
    /// In the low bits of a register.
    Register {
        /// As DWARF counts.
        number: u16,
        /// The size of the register.
        bytes: u32,
    },
    /// At an offset from a register, which is only of use while
    /// [`Content::FRAME`](crate::Content::FRAME) has a place.
    Frame {
        /// As DWARF counts.
        base: u8,
        /// In bytes.
        offset: i64,
    },
}

#[derive(Clone, Copy)]
pub(super) struct CellData {
    /// Nothing for the cells that only help to exchange two others.
    pub place: Option<ContentPlace>,
    pub outlives_calls: bool,
}

pub(super) struct Cells {
    pub all: IndexVec<Cell, CellData>,
    /// The units that have a cell.
    pub units: Units,
    /// They are empty between instructions.
    pub scratch: [Cell; 2],
    /// This cell and all after it are in slots.
    pub first_in_slot: Cell,
    of_units: [Option<Cell>; Units::CAPACITY],
    /// The cell of each slot's start. That of its second half comes next.
    of_slots: IndexVec<Slot, Option<Cell>>,
    /// The spill slot that has a half at each offset in a local, and the offset within that.
    guests: FxHashMap<(Slot, u64), (Slot, u64)>,
}

impl Cells {
    /// Slots get cells only as long as there are fewer than `limit` in all.
    pub fn new(
        function: &Function,
        debugging: &Debugging,
        notes: &ValueNotes,
        target: &dyn Debuggable,
        limit: usize,
    ) -> Self {
        let file = &function.tables.registers;
        let mut all = IndexVec::new();
        let scratch = [(); 2].map(|()| all.push(CellData { place: None, outlives_calls: false }));
        let mut units = Units::NONE;
        let mut of_units = [None; Units::CAPACITY];
        for (row, info) in (0..).zip(file.registers) {
            if info.halves.is_none()
                && !info.units.intersects(units)
                && let Some(unit) = info.units.iter().next()
                && let Some(number) = target.dwarf_number(PhysicalRegister(row))
            {
                let place = Some(ContentPlace::Register { number, bytes: file[info.class].bytes });
                let outlives_calls = info.units.intersects(file.callee_saved);
                of_units[unit] = Some(all.push(CellData { place, outlives_calls }));
                units |= info.units;
            }
        }
        let first_in_slot = all.next_index();
        let mut of_slots = IndexVec::filled(None, function.frame.slots.len());
        let mut addresses = debugging.slots.clone();
        let mut guests = FxHashMap::default();
        for &(guest, host, offset) in &notes.guests {
            addresses[guest] = addresses[host].map(|(base, start)| (base, start + offset as i64));
            let middle = function.frame.slots[guest].size / 2;
            guests.extend([0, middle].map(|within| ((host, offset + within), (guest, within))));
        }
        for (slot, data) in function.frame.slots.enumerate() {
            if data.kind == SlotKind::Spill
                && all.len() < limit
                && let Some(&Some((base, start))) = addresses.get(slot)
            {
                of_slots[slot] = Some(all.next_index());
                for offset in [start, start + data.size as i64 / 2] {
                    let place = Some(ContentPlace::Frame { base, offset });
                    all.push(CellData { place, outlives_calls: true });
                }
            }
        }
        Self { all, units, scratch, first_in_slot, of_units, of_slots, guests }
    }

    pub fn of_unit(&self, unit: usize) -> Option<Cell> {
        self.of_units[unit]
    }

    /// `register` must be no pair.
    pub fn of_register(&self, function: &Function, register: PhysicalRegister) -> Option<Cell> {
        self.of_units[function.tables.registers[register].units.iter().next()?]
    }

    /// The cells of the two halves of a slot.
    pub fn of_slot(&self, slot: Slot) -> Option<[Cell; 2]> {
        let first = self.of_slots.get(slot).copied()??;
        Some([first, Cell::new(first.index() + 1)])
    }

    /// The slot that `access` touches if it is a spill or a reload, and the offset there.
    pub fn spill_slot(&self, access: &MemRef) -> Option<(Slot, Option<i64>)> {
        match access.base {
            Base::Private(slot) => Some((Slot::new(slot as usize), access.offset.map(i64::from))),
            Base::Stack(host) => {
                let offset = access.offset?.try_into().ok()?;
                let &(guest, within) = self.guests.get(&(Slot::new(host as usize), offset))?;
                Some((guest, Some(within as i64)))
            }
            _ => None,
        }
    }

    pub fn of_storage(&self, function: &Function, storage: Storage) -> Option<Cell> {
        match storage {
            Storage::Register(register) => self.of_register(function, register),
            Storage::Slot(slot, offset) => Some(self.of_slot(slot)?[usize::from(offset != 0)]),
        }
    }

    /// Whether a debugger sees `bytes` bytes in `cell`.
    pub fn has_room(&self, cell: Cell, bytes: u32) -> bool {
        match self.all[cell].place {
            Some(ContentPlace::Register { bytes: size, .. }) => bytes <= size,
            _ => true,
        }
    }
}
