//! Sequentializes parallel moves into copies, spills and reloads.
//!
//! ```text
//!                              r2 = r0
//! (r0, r1) = (r1, r0)    =>    r0 = r1
//!                              r1 = r2
//! ```
//!
//! A cycle is broken through a scratch register or a slot. A move that no instruction makes, such
//! as from one slot to another, goes through a scratch register, which is saved and restored if
//! none is free. Last, neighbouring moves into the halves of a pair become one. Linear in the
//! moves.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assign::Assignment;
use super::program::Point;
use super::spill_code::add_spill_slot;
use crate::ir::description::Opcode;
use crate::ir::function::{Function, Position};
use crate::ir::ids::{Instruction, Slot};
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::{PhysicalRegister, RegisterClass, Units};
use crate::target::hooks::MachineTarget;

/// How far ahead a move looks for the move of its other half.
const PAIRING_WINDOW: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// Never a pair.
    Register(PhysicalRegister),
    /// This many bytes into a slot. A pair's low half comes first.
    Stack(Slot, u32),
    /// Nowhere: this instruction recomputes the value.
    Constant(Instruction),
}

/// A location, whichever class names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Units(Units),
    Other(Location),
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub from: Location,
    pub to: Location,
    pub class: RegisterClass,
}

/// Why a slot of the mover's own is needed. The two may be in use at once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Purpose {
    BreakCycle,
    PutAside,
}

pub struct Mover<'a> {
    target: &'a dyn MachineTarget,
    assignment: &'a Assignment,
    has_pairs: bool,
    /// Moves that one instruction each can make, in order.
    sequence: Vec<Move>,
    /// The points before and after the moves being added.
    points: [Point; 2],
    /// The register that holds a value of the cycle being broken.
    parked: Option<PhysicalRegister>,
    slots: FxHashMap<(Purpose, RegisterClass), Slot>,
    /// For each class, whether the function has a value of it. It is found when first needed.
    used_classes: Option<Vec<bool>>,
}

impl<'a> Mover<'a> {
    pub fn new(
        function: &Function,
        target: &'a dyn MachineTarget,
        assignment: &'a Assignment,
    ) -> Self {
        Self {
            target,
            assignment,
            has_pairs: function.tables.registers.has_pairs(),
            sequence: Vec::new(),
            points: [0; 2],
            parked: None,
            slots: FxHashMap::default(),
            used_classes: None,
        }
    }

    /// Appends moves that all read at the first of `points` and write at the second.
    pub fn add(
        &mut self,
        function: &mut Function,
        mut moves: impl ExactSizeIterator<Item = Move>,
        points: [Point; 2],
    ) {
        self.points = points;
        if moves.len() == 1
            && let Some(only) = moves.next()
        {
            return self.lower(function, only);
        }
        let mut pending: SmallVec<[Option<Move>; 4]> = moves.map(Some).collect();
        // Constants wait until all sources are read, since a constant pair writes both its halves
        // at once.
        let mut constants = SmallVec::<[Move; 4]>::new();
        for entry in &mut pending {
            if let Some(constant @ Move { from: Location::Constant(_), .. }) = *entry {
                constants.push(constant);
                *entry = None;
            }
        }
        pending.retain(|each| each.is_some());
        self.order_groups(function, &mut pending);
        self.order(function, &mut pending);
        for each in constants {
            self.lower(function, each);
        }
    }

    /// Makes the moves of scalable registers. Groups of several sizes overlap in part, so a move
    /// may wait for several others. Quadratic, in no more moves than there are such registers.
    fn order_groups(&mut self, function: &mut Function, all: &mut SmallVec<[Option<Move>; 4]>) {
        let registers = &function.tables.registers;
        let is_scalable = |each: &Move| registers[each.class].group.is_some();
        let mut pending: Vec<Move> = all.iter().flatten().copied().filter(is_scalable).collect();
        if pending.is_empty() {
            return;
        }
        all.retain(|each| !each.as_ref().is_some_and(is_scalable));
        let overlap = |first, second| match (first, second) {
            (Location::Register(first), Location::Register(second)) => {
                registers[first].units.intersects(registers[second].units)
            }
            _ => first == second,
        };
        while let Some(&first) = pending.first() {
            let is_ready = |each: &Move| !pending.iter().any(|it| overlap(it.from, each.to));
            if let Some(ready) = pending.iter().position(is_ready) {
                self.lower(function, pending.remove(ready));
                continue;
            }
            // Only cycles remain. The values in the way of one move wait in new slots.
            for reader in pending.iter_mut().filter(|it| overlap(it.from, first.to)) {
                let aside = Location::Stack(add_spill_slot(function, reader.class), 0);
                self.lower(function, Move { to: aside, ..*reader });
                reader.from = aside;
            }
        }
    }

    fn order(&mut self, function: &mut Function, pending: &mut [Option<Move>]) {
        // Registers of two classes may be one place.
        let registers = &function.tables.registers;
        let place = |location| match location {
            Location::Register(register) => Place::Units(registers[register].units),
            other => Place::Other(other),
        };
        // For each destination: the move that writes it, and how many moves have yet to read it.
        let mut writers: FxHashMap<Place, (usize, u32)> = pending
            .iter()
            .flatten()
            .enumerate()
            .map(|(index, each)| (place(each.to), (index, 0)))
            .collect();
        for each in pending.iter().flatten() {
            writers.entry(place(each.from)).and_modify(|writer| writer.1 += 1);
        }
        // The first round makes the moves whose destination nothing reads. Only cycles remain.
        for breaks_cycles in [false, true] {
            for first in 0..pending.len() {
                let Some(start) =
                    pending[first].filter(|each| breaks_cycles || writers[&place(each.to)].1 == 0)
                else {
                    continue;
                };
                let mut parking = None;
                if breaks_cycles {
                    let mut readers = pending.iter().flatten();
                    let reader = readers.find(|each| place(each.from) == place(start.to));
                    let Move { from, class, .. } = *reader.expect("it is in a cycle");
                    parking = Some(self.park(function, from, class));
                }
                // Each move that is made may release the one that overwrites its source.
                let mut next = Some(first);
                while let Some(each) = next.and_then(|index| pending[index].take()) {
                    let from = parking
                        .filter(|_| place(each.from) == place(start.to))
                        .unwrap_or(each.from);
                    self.lower(function, Move { from, ..each });
                    let Some((writer, readers)) = writers.get_mut(&place(each.from)) else { break };
                    *readers -= 1;
                    next = if *readers == 0 { Some(*writer) } else { None };
                }
                self.parked = None;
            }
        }
    }

    /// Breaks a cycle: moves the value at `from` to a scratch place, and returns that.
    fn park(&mut self, function: &mut Function, from: Location, class: RegisterClass) -> Location {
        self.parked = self.free_register(function, class);
        let to = self
            .parked
            .map_or_else(|| self.slot(function, Purpose::BreakCycle, class), Location::Register);
        self.lower(function, Move { from, to, class });
        to
    }

    fn free_register(&self, function: &Function, class: RegisterClass) -> Option<PhysicalRegister> {
        let registers = &function.tables.registers;
        registers[class].order.iter().copied().find(|&register| {
            let units = registers[register].units;
            self.parked.is_none_or(|parked| !registers[parked].units.intersects(units))
                && !units.intersects(self.assignment.untouched)
                && self
                    .points
                    .iter()
                    .all(|&point| self.assignment.occupancy.is_free(units, point..point + 1))
        })
    }

    fn slot(
        &mut self,
        function: &mut Function,
        purpose: Purpose,
        class: RegisterClass,
    ) -> Location {
        Location::Stack(
            *self.slots.entry((purpose, class)).or_insert_with(|| add_spill_slot(function, class)),
            0,
        )
    }

    /// Appends `each`, in several legs if no one instruction can make it.
    fn lower(&mut self, function: &mut Function, each: Move) {
        use Location::{Constant, Register, Stack};
        let registers = &function.tables.registers;
        let through = registers[each.class].spill_through;
        let class = match (each.from, each.to, through) {
            (Register(_) | Constant(_), Register(_), _)
            | (Register(_), _, None)
            | (_, Register(_), None) => {
                return self.sequence.push(each);
            }
            (Constant(_), ..) => each.class,
            (Register(_) | Stack(..), ..) => through.unwrap_or(each.class),
        };
        let free = self.free_register(function, class);
        let register = free.unwrap_or(registers[class].order[0]);
        let carrier = Register(register);
        // Putting aside a register that cannot be stored takes a second one, and so the slot of
        // another class.
        let mut put_aside = None;
        if free.is_none() {
            let whole = self.widest_alias(function, register);
            let class = if whole == register { class } else { registers[whole].class };
            let to = self.slot(function, Purpose::PutAside, class);
            put_aside = Some(Move { from: Register(whole), to, class });
        }
        let restore = put_aside.map(|aside| Move { from: aside.to, to: aside.from, ..aside });
        // If the move before has just put the carrier back, it may as well stay aside.
        let is_restore =
            |last: &mut Move| restore.is_some_and(|it| (it.from, it.to) == (last.from, last.to));
        if through.is_none() && self.sequence.pop_if(is_restore).is_some() {
            put_aside = None;
        }
        let legs = [Move { to: carrier, class, ..each }, Move { from: carrier, class, ..each }];
        for leg in put_aside.into_iter().chain(legs).chain(restore) {
            self.lower(function, leg);
        }
    }

    /// The register over the same units that holds the most bytes, of the classes that the function
    /// has values of.
    fn widest_alias(
        &mut self,
        function: &Function,
        register: PhysicalRegister,
    ) -> PhysicalRegister {
        let registers = &function.tables.registers;
        let used = self.used_classes.get_or_insert_with(|| {
            let mut used = vec![false; registers.classes.len()];
            for class in function.classes.iter() {
                used[usize::from(class.0)] = true;
            }
            used
        });
        let own = &registers[register];
        let mut wider = registers
            .classes
            .iter()
            .zip(used.iter())
            .filter(|(class, is_used)| **is_used && class.bytes > registers[own.class].bytes);
        let alias = wider.find_map(|(class, _)| {
            class.order.iter().find(|&&other| registers[other].units == own.units)
        });
        alias.copied().unwrap_or(register)
    }

    /// Inserts the moves added so far.
    pub fn flush(&mut self, function: &mut Function, position: Position) {
        if !self.has_pairs {
            for each in self.sequence.drain(..) {
                let data = single(function, each).expect("only half of a pair needs no move");
                function.insert(position, data);
            }
            return;
        }
        let mut sequence: SmallVec<[Option<Move>; 8]> = self.sequence.drain(..).map(Some).collect();
        for index in 0..sequence.len() {
            let Some(first) = sequence[index] else { continue };
            if let Some((distance, both)) = self.find_other_half(function, &sequence[index..]) {
                sequence[index + distance] = None;
                function.insert(position, both);
            } else if let Some(data) = single(function, first) {
                function.insert(position, data);
            }
        }
    }

    /// The position of a later move that pairs with the first of `moves`, and the instruction that
    /// makes both.
    fn find_other_half(
        &self,
        function: &Function,
        moves: &[Option<Move>],
    ) -> Option<(usize, InstructionData)> {
        let first = moves[0]?;
        for later in 1..moves.len().min(PAIRING_WINDOW) {
            let Some(second) = moves[later] else { continue };
            // The second move rises to the first, so it must not depend on those that it passes.
            let source_is_written =
                moves[..later].iter().flatten().any(|passed| passed.to == second.from);
            let destination_is_used = moves[1..later]
                .iter()
                .flatten()
                .any(|passed| passed.from == second.to || passed.to == second.to);
            if source_is_written || destination_is_used {
                continue;
            }
            let both =
                self.pair(function, first, second).or_else(|| self.pair(function, second, first));
            if let Some(both) = both {
                return Some((later, both));
            }
        }
        None
    }

    /// One instruction that makes both moves, if they are those of a pair's halves.
    fn pair(&self, function: &Function, low: Move, high: Move) -> Option<InstructionData> {
        use Location::{Register, Stack};
        let registers = &function.tables.registers;
        let whole = |low, high| match (low, high) {
            (Register(low), Register(high)) => registers
                .pair_with(low)
                .filter(|&pair| registers[pair].halves == Some([low, high]))
                .map(Register),
            (Stack(slot, 0), Stack(other, 1..)) if slot == other => Some(low),
            _ => None,
        };
        match (whole(low.to, high.to)?, low.from, high.from) {
            (Register(to), Register(low), Register(high)) => {
                let is_half = |from: PhysicalRegister| {
                    Some(registers[from].class) == registers[registers[to].class].half
                };
                self.target.pair(to, low, high).filter(|_| is_half(low) && is_half(high))?;
                Some(InstructionData::new(Opcode::PAIR, &[to.into()], &[low.into(), high.into()]))
            }
            (to, ..) => single(function, Move { from: whole(low.from, high.from)?, to, ..low }),
        }
    }
}

/// The instruction for a move. The halves of a constant pair arrive together, so the high one needs
/// none.
fn single(function: &Function, each: Move) -> Option<InstructionData> {
    let address = |slot, offset: u32| [Operand::Slot(slot), Operand::Immediate(offset.into())];
    Some(match (each.from, each.to) {
        (Location::Register(from), Location::Register(to)) => {
            InstructionData::new(Opcode::COPY, &[to.into()], &[from.into()])
        }
        (Location::Register(from), Location::Stack(slot, offset)) => {
            let [slot, offset] = address(slot, offset);
            InstructionData::new(Opcode::SPILL, &[], &[slot, offset, from.into()])
        }
        (Location::Stack(slot, offset), Location::Register(to)) => {
            InstructionData::new(Opcode::RELOAD, &[to.into()], &address(slot, offset))
        }
        (Location::Constant(instruction), Location::Register(to)) => {
            let registers = &function.tables.registers;
            let mut data = function[instruction].clone();
            let whole = match registers[function.class_of(data.operands[0])].half {
                Some(_) => registers
                    .pair_with(to)
                    .filter(|&pair| super::piece::part(registers, pair, 0) == to)?,
                None => to,
            };
            data.operands[0] = whole.into();
            data
        }
        _ => unreachable!("a move without a register at one end goes through a carrier"),
    })
}
