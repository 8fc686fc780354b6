//! Assigns registers to pieces of live ranges, in order of priority.
//!
//! Pieces that are copied to or from a physical register go first, then those that span blocks,
//! longest first, then the rest in the order of the code. For each piece, the first of these that
//! works is done:
//!
//! 1. Take a free register, preferring one that makes a copy needless.
//! 2. Evict pieces of a lower spill weight, which go back into the queue.
//! 3. Split it, and queue the parts.
//!
//! This terminates: splitting ends at pieces around one instruction, and those outweigh all others.

use std::cmp::Reverse;
use std::ops::Range;

use seldag_base::IndexVec;
use smallvec::SmallVec;

use super::atoms::SplitBuffers;
use super::occupancy::Occupancy;
use super::piece::{Piece, PieceId, Stage, part};
use super::program::{End, Lane, Point, Program};
use super::webs::{Segment, Segments, Web, Webs};
use crate::error::Error;
use crate::ir::function::{Function, Goal};
use crate::ir::registers::{PhysicalRegister, RegisterClass, RegisterFile, Units};
use crate::target::hooks::MachineTarget;

/// The most pieces that one piece evicts at once, and the most times that it evicts.
const MAX_VICTIMS: usize = 8;
const MAX_EVICTIONS: u8 = 3;
/// How many points apart two values of one register should be, so that the scheduler may overlap
/// them.
const REUSE_DISTANCE: Point = 40;
/// The most points that a piece has if its free registers are found in one sweep.
const SHORT_PIECE: Point = 128;
/// What saving and restoring one more register costs, in runs of the entry block.
const SAVE_COST: f32 = 1.0;
/// What the bytes of a long spill or reload cost, in the same unit.
const SIZE_COST: f32 = 0.1;
/// How many blocks splitting may visit for each step of the function.
const SPLIT_BUDGET: usize = 24;

pub struct Assignment {
    /// Those without a register were split, and count for nothing.
    pub pieces: IndexVec<PieceId, Piece>,
    pub occupancy: Occupancy,
    /// The callee-saved units that the prologue need not save so far.
    pub untouched: Units,
}

pub struct Assigner<'a> {
    pub function: &'a Function,
    pub registers: &'static RegisterFile,
    pub program: &'a Program,
    pub webs: &'a Webs,
    pub result: Assignment,
    pub split_budget: usize,
    pub split_buffers: SplitBuffers,
    /// The next piece is last.
    queue: Vec<PieceId>,
    /// The register that each lane was last given.
    pub latest: IndexVec<Lane, Option<PhysicalRegister>>,
    /// See [`MachineTarget::compact_registers`](crate::MachineTarget::compact_registers).
    pub compact: Units,
    /// Whether values should take turns at the registers. A processor whose code is not scheduled
    /// renames them, and is best served by the first in their order.
    spreads_values: bool,
    /// What each reference costs besides its frequency, for the bytes that its spill code takes.
    size_cost: f32,
    /// Whether two classes with values name the same registers, at two widths.
    has_aliases: bool,
    /// For each class that has values.
    class_units: Vec<ClassUnits>,
}

/// The units of the registers that a class hands out.
#[derive(Clone, Copy, Default)]
struct ClassUnits {
    all: Units,
    /// Each register is one unit, so a set of units is a set of registers.
    are_single: bool,
}

pub fn assign(
    function: &Function,
    program: &Program,
    webs: &Webs,
    target: &dyn MachineTarget,
) -> Result<Assignment, Error> {
    let registers = &function.tables.registers;
    let class_units = class_units(function);
    let allocatable = class_units.iter().fold(Units::NONE, |units, class| units | class.all);
    let occupancy = Occupancy::new(registers, program, allocatable & !program.reserved);
    let pieces = IndexVec::with_capacity(function.classes.len());
    let mut assigner = Assigner {
        function,
        registers,
        program,
        webs,
        compact: target.compact_registers(),
        spreads_values: function.goal == Goal::Speed && target.scheduling().is_some(),
        size_cost: if target.has_long_encodings() { SIZE_COST } else { 0.0 },
        has_aliases: has_aliases(&class_units),
        class_units,
        result: Assignment { pieces, occupancy, untouched: registers.callee_saved },
        split_budget: SPLIT_BUDGET * program.steps.len(),
        split_buffers: SplitBuffers::default(),
        queue: Vec::with_capacity(function.classes.len()),
        latest: IndexVec::filled(None, webs.ranges.len()),
    };
    for web in function.classes.indices() {
        let [low, high] = [&webs.ranges[Lane::of(web, 0)][..], &webs.ranges[Lane::of(web, 1)]];
        if !low.is_empty() || !high.is_empty() {
            assigner.enqueue(web, [copy_of(low), copy_of(high)], Stage::Region(0));
        }
    }
    assigner.sort_queue(0);
    while let Some(piece) = assigner.queue.pop() {
        assigner.place(piece)?;
    }
    Ok(assigner.result)
}

fn has_aliases(classes: &[ClassUnits]) -> bool {
    let singles = || classes.iter().filter(|class| class.are_single && class.all != Units::NONE);
    singles().any(|class| singles().filter(|other| other.all == class.all).count() > 1)
}

fn copy_of(segments: &[Segment]) -> Segments {
    match *segments {
        [] => Segments::new(),
        [only] => Segments::from_buf_and_len([only; 2], 1),
        _ => Segments::from_slice(segments),
    }
}

/// Empty except for the classes that `function` has values of, or needs for spilling them.
fn class_units(function: &Function) -> Vec<ClassUnits> {
    let registers = &function.tables.registers;
    let mut has_values = vec![false; registers.classes.len()];
    for class in function.classes.iter() {
        has_values[usize::from(class.0)] = true;
    }
    let mut is_used = has_values.clone();
    for (class, has_values) in registers.classes.iter().zip(has_values) {
        if has_values {
            for related in [class.half, class.spill_through].into_iter().flatten() {
                is_used[usize::from(related.0)] = true;
            }
        }
    }

    let mut class_units = Vec::with_capacity(registers.classes.len());
    for (class, is_used) in registers.classes.iter().zip(is_used) {
        let order = if is_used { class.order } else { &[] };
        let mut all = Units::NONE;
        for &register in order {
            all |= registers[register].units;
        }
        class_units
            .push(ClassUnits { all, are_single: all.0.count_ones() as usize == order.len() });
    }
    class_units
}

impl Assigner<'_> {
    /// Makes a piece of `lanes`, unless they are empty.
    pub fn enqueue(&mut self, web: Web, lanes: [Segments; 2], stage: Stage) {
        let class = self.function.classes[web];
        let class = match lanes.each_ref().map(|lane| lane.is_empty()) {
            [true, true] => return,
            [false, false] => class,
            _ => self.registers[class].half.unwrap_or(class),
        };
        let mut cost = 0.0;
        let mut is_hinted = false;
        let mut has_transfers = false;
        let occupancy = &self.result.occupancy;
        let crosses_call = lanes
            .each_ref()
            .map(|lane| lane.iter().any(|segment| occupancy.has_call(segment.points())));
        let mut piece = Piece {
            web,
            lanes,
            stage,
            class,
            register: None,
            cost,
            length: 0,
            is_hinted,
            has_transfers,
            crosses_call,
            evictions: 0,
        };
        piece.for_each_reference(self.webs, |_, reference| {
            cost += reference.frequency + self.size_cost;
            is_hinted |= matches!(reference.partner, Some(End::Physical(_)));
            has_transfers |= reference.partner.is_some();
        });
        piece.length = piece.segments().map(|(_, segment)| segment.end - segment.start).sum();
        // A constant needs no spill, and making it again is cheaper than a reload.
        piece.cost = if self.is_constant(web) { cost / 2.0 } else { cost };
        piece.is_hinted = is_hinted;
        piece.has_transfers = has_transfers;
        self.queue.push(self.result.pieces.push(piece));
    }

    fn is_constant(&self, web: Web) -> bool {
        self.webs.constant(self.function, self.program, web).is_some()
    }

    /// Orders the pieces queued since the queue had length `from`.
    fn sort_queue(&mut self, from: usize) {
        self.queue[from..].sort_by_cached_key(|&piece| {
            let piece = &self.result.pieces[piece];
            let hull = piece.hull();
            let is_global =
                self.program.block_at(hull.start) != self.program.block_at(hull.end - 1);
            // The greatest key is popped first, so the start is inverted for local pieces.
            let rank = if is_global { piece.length } else { !hull.start };
            u64::from(piece.is_hinted) << 33 | u64::from(is_global) << 32 | u64::from(rank)
        });
    }

    /// Gives the piece a register, by eviction if need be, or else splits it.
    fn place(&mut self, id: PieceId) -> Result<(), Error> {
        let piece = &self.result.pieces[id];
        let mut avoided = self.program.reserved;
        // A pinned web is on the stack between blocks, so no register may hold all of it.
        let must_split = piece.stage == Stage::Region(0) && self.webs.pinned.contains(piece.web);
        if !must_split {
            if let Some(register) = self.free_register(piece) {
                if self.is_worth_saving(piece, register) {
                    self.give(id, register);
                    return Ok(());
                }
                // Its parts should not count on a callee-saved register that is not yet saved.
                avoided |= self.result.untouched;
            } else if let Some((register, victims)) = self.cheapest_eviction(piece) {
                for victim in victims {
                    self.evict(victim);
                }
                let evictions = &mut self.result.pieces[id].evictions;
                *evictions = evictions.saturating_add(1);
                self.give(id, register);
                return Ok(());
            }
        }
        if piece.stage == Stage::Minimal {
            return Err(Error::OutOfRegisters(self.registers[piece.class].name));
        }
        let queued = self.queue.len();
        self.split(id, avoided);
        self.sort_queue(queued);
        Ok(())
    }

    fn units(&self, register: PhysicalRegister, half: usize) -> Units {
        self.registers[part(self.registers, register, half)].units
    }

    /// Whether `register` avoids the units that are `taken` for each lane.
    fn fits(&self, taken: [Units; 2], register: PhysicalRegister) -> bool {
        match self.registers[register].halves {
            Some(halves) => {
                (0..2).all(|half| !self.registers[halves[half]].units.intersects(taken[half]))
            }
            None => !self.registers[register].units.intersects(taken[0] | taken[1]),
        }
    }

    /// The units of the registers that `class` hands out.
    pub fn units_of_class(&self, class: RegisterClass) -> Units {
        self.class_units[usize::from(class.0)].all
    }

    /// The units of the registers of `class` that [fit](Self::fits).
    pub fn fitting(&self, taken: [Units; 2], class: RegisterClass) -> Units {
        let ClassUnits { all, are_single } = self.class_units[usize::from(class.0)];
        if are_single {
            return all & !(taken[0] | taken[1]);
        }
        let fitting =
            self.registers[class].order.iter().filter(|&&register| self.fits(taken, register));
        fitting.fold(Units::NONE, |units, &register| units | self.registers[register].units)
    }

    /// The units that calls deny to each lane of `piece`. Ruling them out first saves a search of
    /// the piece for each.
    fn clobbered(&self, piece: &Piece) -> [Units; 2] {
        piece
            .crosses_call
            .map(|crosses| if crosses { !self.registers.callee_saved } else { Units::NONE })
    }

    fn is_free(&self, piece: &Piece, register: PhysicalRegister) -> bool {
        let is_free = |(half, segment): (usize, &Segment)| {
            self.result.occupancy.is_free(self.units(register, half), segment.points())
        };
        piece.segments().all(is_free)
    }

    /// The registers that would save a move, best first, each with the frequency of those moves.
    fn hints(&self, piece: &Piece) -> SmallVec<[(PhysicalRegister, f32); 4]> {
        let mut hints: SmallVec<[(PhysicalRegister, f32); 4]> = SmallVec::new();
        let mut add = |half: usize, wanted: PhysicalRegister, frequency: f32| {
            let Some(register) = self.register_with_part(piece.class, half, wanted) else { return };
            match hints.iter_mut().find(|(known, _)| *known == register) {
                Some((_, total)) => *total += frequency,
                None => hints.push((register, frequency)),
            }
        };
        piece.for_each_reference(self.webs, |half, reference| {
            let wanted = match reference.partner {
                Some(End::Physical(register)) => Some(register),
                Some(End::Lane(lane)) => self.latest[lane],
                None => None,
            };
            if let Some(wanted) = wanted {
                add(half, wanted, reference.frequency);
            }
        });
        // A part of a split web may need no move if it takes the register of another part.
        if piece.stage != Stage::Region(0) {
            for half in 0..2 {
                if !piece.lanes[half].is_empty()
                    && let Some(wanted) = self.latest[Lane::of(piece.web, half)]
                {
                    add(half, wanted, self.program.frequency_at(piece.hull().start) / 2.0);
                }
            }
        }
        hints.sort_by(|first, second| second.1.total_cmp(&first.1));
        hints
    }

    /// The register of `class` that puts the lane `half` in `wanted`.
    fn register_with_part(
        &self,
        class: RegisterClass,
        half: usize,
        wanted: PhysicalRegister,
    ) -> Option<PhysicalRegister> {
        if self.registers.admits(class, wanted) {
            return Some(wanted);
        }
        let pair = self.registers.pair_with(wanted)?;
        let is_pair_class = self.registers[class].half.is_some();
        (is_pair_class && part(self.registers, pair, half) == wanted).then_some(pair)
    }

    /// A register that is free all through `piece`. A hint is best, then a caller-saved register,
    /// then a callee-saved one that is saved anyway.
    fn free_register(&self, piece: &Piece) -> Option<PhysicalRegister> {
        let occupancy = &self.result.occupancy;
        let untouched = self.result.untouched;
        let units = |register: PhysicalRegister| self.registers[register].units;
        let is_good = |&hint: &PhysicalRegister| {
            !units(hint).intersects(untouched)
                && self.fits(self.clobbered(piece), hint)
                && self.is_free(piece, hint)
        };
        if (piece.has_transfers || piece.stage != Stage::Region(0))
            && let Some(hint) = self.hints(piece).iter().map(|hint| hint.0).find(is_good)
        {
            return Some(hint);
        }
        let order = self.registers[piece.class].order;
        if self.spreads_values
            && self.compact == Units::NONE
            && !self.has_aliases
            && let Some(register) = self.first_quiet(piece)
        {
            return Some(register);
        }
        // One sweep over all units is quickest for a short piece. A long one soon meets most of
        // what is in its way.
        let is_short = piece.length <= SHORT_PIECE;
        let mut taken = self.clobbered(piece);
        for (taken, lane) in taken.iter_mut().zip(&piece.lanes) {
            for segment in lane.iter().take(if is_short { usize::MAX } else { 1 }) {
                let start = segment.start..segment.end.min(segment.start + SHORT_PIECE);
                *taken |= occupancy.taken(start, self.units_of_class(piece.class) & !*taken);
            }
        }
        let fitting = self.fitting(taken, piece.class);
        let fits = |&register: &PhysicalRegister| {
            units(register).intersects(fitting) && (is_short || self.is_free(piece, register))
        };
        if self.compact != Units::NONE
            && let Some(register) = self.compact_register(piece, fits)
        {
            return Some(register);
        }
        if self.has_aliases
            && let Some(register) = self.alias_of_partner(piece, fits)
        {
            return Some(register);
        }
        // The registers that fit and meet `wanted`, in order.
        let among = |wanted: Units| {
            let wanted = wanted & fitting;
            let mut order = order.iter().copied();
            let is_free = move |&at: &PhysicalRegister| {
                units(at).intersects(wanted) && (is_short || self.is_free(piece, at))
            };
            std::iter::from_fn(
                move || if wanted == Units::NONE { None } else { order.find(is_free) },
            )
        };
        let callee_saved = self.registers.callee_saved;
        let chosen = if self.spreads_values {
            self.quietest(among(!callee_saved), piece.hull())
        } else {
            among(!callee_saved).next()
        };
        chosen
            .or_else(|| among(callee_saved & !untouched).next())
            .or_else(|| among(untouched).next())
    }

    /// A short cut to what [`quietest`](Self::quietest) finds for most short pieces, in one sweep.
    fn first_quiet(&self, piece: &Piece) -> Option<PhysicalRegister> {
        let ([segment], []) = (&piece.lanes[0][..], &piece.lanes[1][..]) else { return None };
        if piece.length > SHORT_PIECE || piece.crosses_call[0] {
            return None;
        }
        let occupancy = &self.result.occupancy;
        let scratch = self.units_of_class(piece.class) & !self.registers.callee_saved;
        let taken =
            occupancy.taken(occupancy.surroundings(segment.points(), REUSE_DISTANCE), scratch);
        let order = self.registers[piece.class].order;
        order.iter().copied().find(|&register| !self.registers[register].units.intersects(taken))
    }

    /// The first of `free` that has no other value near `hull`, or else the one that has been idle
    /// longest.
    fn quietest(
        &self,
        free: impl Iterator<Item = PhysicalRegister> + Clone,
        hull: Range<Point>,
    ) -> Option<PhysicalRegister> {
        let occupancy = &self.result.occupancy;
        let units = |register: PhysicalRegister| self.registers[register].units;
        let surroundings = occupancy.surroundings(hull.clone(), REUSE_DISTANCE);
        let is_quiet = |&register: &PhysicalRegister| {
            occupancy.is_free(units(register), surroundings.start..hull.start + 1)
                && occupancy.is_free(units(register), hull.end - 1..surroundings.end)
        };
        let quiet = free.clone().find(is_quiet);
        quiet.or_else(|| free.min_by_key(|&at| Reverse(occupancy.idle_time(units(at), hull.start))))
    }

    /// Whether `register` is free to use, or saves more than the prologue and epilogue would spend
    /// on it.
    fn is_worth_saving(&self, piece: &Piece, register: PhysicalRegister) -> bool {
        if !self.registers[register].units.intersects(self.result.untouched)
            || piece.stage == Stage::Minimal
        {
            return true;
        }
        if self.is_constant(piece.web) {
            return piece.cost > 2.0 * SAVE_COST;
        }
        // Storing and reloading around a call or two that hardly ever run leaves the common path
        // without a frame.
        let calls =
            piece.segments().flat_map(|(_, segment)| self.program.calls_in(segment.points()));
        let calls: SmallVec<[f32; 3]> =
            calls.take(3).map(|&call| self.program.frequency_at(call)).collect();
        self.function.goal != Goal::Speed
            || !matches!(calls.len(), 1 | 2)
            || calls.iter().sum::<f32>() > SAVE_COST / 16.0
    }

    /// The register whose heaviest holder is lightest, and lighter than `piece`, with its holders.
    fn cheapest_eviction(
        &self,
        piece: &Piece,
    ) -> Option<(PhysicalRegister, SmallVec<[PieceId; MAX_VICTIMS]>)> {
        if piece.evictions >= MAX_EVICTIONS && piece.stage != Stage::Minimal {
            return None;
        }
        let mut best = None;
        let mut limit = piece.weight();
        let clobbered = self.clobbered(piece);
        for &register in self.registers[piece.class].order {
            if self.fits(clobbered, register)
                && let Some((heaviest, victims)) = self.victims(piece, register, limit)
            {
                best = Some((register, victims));
                limit = heaviest;
            }
        }
        best
    }

    /// The pieces that keep `piece` out of `register` and their greatest weight, if they are few
    /// and under `limit`.
    fn victims(
        &self,
        piece: &Piece,
        register: PhysicalRegister,
        limit: f32,
    ) -> Option<(f32, SmallVec<[PieceId; MAX_VICTIMS]>)> {
        let occupancy = &self.result.occupancy;
        let mut heaviest = 0.0f32;
        let mut victims = SmallVec::new();
        for (half, segment) in piece.segments() {
            let units = self.units(register, half);
            if units.intersects(self.program.reserved)
                || occupancy.is_fixed(units, segment.points())
            {
                return None;
            }
            for holder in units.iter().flat_map(|unit| occupancy.holders(unit, segment.points())) {
                if !victims.contains(&holder) {
                    heaviest = heaviest.max(self.result.pieces[holder].weight());
                    // A group may have to turn out two pieces for each of its members.
                    let is_enough = victims.len() == MAX_VICTIMS && piece.stage != Stage::Minimal;
                    if heaviest >= limit || is_enough {
                        return None;
                    }
                    victims.push(holder);
                }
            }
        }
        Some((heaviest, victims))
    }

    fn give(&mut self, id: PieceId, register: PhysicalRegister) {
        let registers = self.registers;
        let result = &mut self.result;
        result.pieces[id].register = Some(register);
        let piece = &result.pieces[id];
        for (half, segment) in piece.segments() {
            let part = part(registers, register, half);
            result.occupancy.take(registers[part].units, segment.points(), id);
            self.latest[Lane::of(piece.web, half)] = Some(part);
        }
        if registers[register].units.intersects(result.untouched) {
            // Registers are saved in pairs, where the target has them.
            let saved = registers.pair_with(register).unwrap_or(register);
            result.untouched = result.untouched & !registers[saved].units;
        }
    }

    fn evict(&mut self, id: PieceId) {
        let register = self.result.pieces[id].register.take().expect("a holder has a register");
        for (half, segment) in self.result.pieces[id].segments() {
            let units = self.registers[part(self.registers, register, half)].units;
            self.result.occupancy.release(units, segment.points());
        }
        self.queue.push(id);
    }
}
