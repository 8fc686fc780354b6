//! Live range splitting: cuts a piece that found no register into pieces that may.
//!
//! Each time that a piece comes back, the first of these that applies is done:
//!
//! 1. The loops that refer to it are cut out, to compete with their own spill weight.
//! 2. It keeps whatever registers are free, in regions that grow along the hottest edges. A minimum
//!    cut puts the reloads where they cost least.
//! 3. Each run of references in a block gets a piece, which is cut at its longer gaps in turn.
//!
//! The cuts bear only on the quality of the code: resolution copes with any. Each costs the piece's
//! number of blocks.

use std::ops::Range;

use seldag_base::Loop;
use smallvec::SmallVec;

use super::assign::Assigner;
use super::atoms::{Atom, Link, SplitBuffers, grow_regions};
use super::piece::{PieceId, Stage};
use super::program::{Lane, Point};
use super::webs::{Segment, Segments, Web, overlapping};
use crate::ir::registers::{RegisterClass, Units};

/// How many times a web's descendants are split by region.
const MAX_GENERATIONS: u8 = 5;
/// How much dearer a reload is on an edge than in a block, since the edge may need a block and a
/// jump of its own.
const EDGE_RELOAD_COST: f32 = 1.25;

/// What an instruction costs at `frequency`. It takes room even where it never runs, and
/// frequencies are guesses, so many cold instructions cost more than one that runs as often as all
/// of them.
fn cost(frequency: f32) -> f32 {
    frequency.sqrt()
}

/// The piece being split.
struct Parent {
    web: Web,
    lanes: [Segments; 2],
}

impl Parent {
    /// The parts of the lanes within the rising `ranges`.
    fn clip(&self, ranges: impl Iterator<Item = Range<Point>> + Clone) -> [Segments; 2] {
        self.lanes.each_ref().map(|lane| clip(lane, ranges.clone()))
    }
}

fn clip(mut lane: &[Segment], ranges: impl Iterator<Item = Range<Point>>) -> Segments {
    let mut clipped = Segments::new();
    for range in ranges {
        // Neighbouring ranges mostly lie in one segment, which saves the search.
        if lane.first().is_some_and(|first| first.end <= range.start) {
            lane = &lane[lane.partition_point(|segment| segment.end <= range.start)..];
        }
        for segment in lane.iter().take_while(|segment| segment.start < range.end) {
            let start = segment.start.max(range.start);
            let end = segment.end.min(range.end);
            match clipped.last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ => clipped.push(Segment { start, end, ..*segment }),
            }
        }
    }
    clipped
}

impl Assigner<'_> {
    /// Queues the parts of `piece`. They are planned as if the registers in `avoided` were taken.
    pub fn split(&mut self, piece: PieceId, avoided: Units) {
        let piece = &mut self.result.pieces[piece];
        let stage = piece.stage;
        let class = piece.class;
        let hull = piece.hull();
        let parent = Parent { web: piece.web, lanes: std::mem::take(&mut piece.lanes) };
        match stage {
            Stage::Region(generation)
                if generation < MAX_GENERATIONS
                    && self.split_budget > 0
                    && !self.webs.pinned.contains(parent.web) =>
            {
                let mut buffers = std::mem::take(&mut self.split_buffers);
                let atoms = &mut buffers.atoms;
                self.find_atoms(&parent, atoms);
                let stage = Stage::Region(generation + 1);
                let loops = self.program.cfg.loops();
                let work = atoms.iter().map(|atom| 1 + loops.depth(atom.block) as usize / 4).sum();
                self.split_budget = self.split_budget.saturating_sub(work);
                if self.split_budget == 0 || !self.split_at_loops(&parent, atoms, stage) {
                    self.find_free_registers(&parent, atoms, class, avoided);
                    self.choose_entries(&mut buffers);
                    self.split_into_regions(&parent, &mut buffers, stage);
                }
                self.split_buffers = buffers;
            }
            Stage::Region(_) => self.split_at_references(&parent, hull, Point::MAX),
            Stage::Local | Stage::Minimal => {
                // The longest gap is at least the mean, so each part is smaller than its parent.
                let references = self.references(&parent, hull.clone());
                let gaps = references.chunk_by(Mention::is_same_step).count().max(2) as Point - 1;
                let steps = references[references.len() - 1].point / 2 - references[0].point / 2;
                self.split_at_references(&parent, hull, steps / gaps);
            }
        }
    }

    fn find_atoms(&self, parent: &Parent, atoms: &mut Vec<Atom>) {
        let steps = |segment: &Segment| segment.start & !1..segment.end.next_multiple_of(2);
        let [low, high] = &parent.lanes;
        let mut extents: Vec<Range<Point>> = low.iter().chain(high).map(steps).collect();
        extents.sort_by_key(|extent| extent.start);
        extents.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches {
                kept.end = kept.end.max(next.end);
            }
            touches
        });
        atoms.clear();
        let all = self.references(parent, 0..Point::MAX);
        let mut references = &all[..];
        for Range { mut start, end } in extents {
            let mut calls = self.program.calls_in(start..end);
            while start < end {
                let block = self.program.block_at(start);
                let limit = end.min(self.program.spans[block].end);
                let is_call = calls.first() == Some(&(start + 1));
                let cut = match calls.first().filter(|&&call| call < limit) {
                    Some(&call) if is_call => {
                        calls = &calls[1..];
                        call + 1
                    }
                    Some(&call) => call - 1,
                    None => limit,
                };
                let within = references
                    .split_off(..references.iter().take_while(|at| at.point < cut).count());
                let (first, last) =
                    within.map_or((None, None), |within| (within.first(), within.last()));
                atoms.push(Atom {
                    points: start..cut,
                    block,
                    is_call,
                    frequency: self.program.frequencies[block],
                    referenced: first
                        .zip(last)
                        .map(|(first, last)| first.point & !1..last.point + 1),
                    reads_first: first.is_some_and(|first| !first.is_definition),
                    free: Units::NONE,
                    enters: false,
                    passes_on: false,
                    region: atoms.len(),
                });
                start = cut;
            }
        }
    }

    /// The references that `parent` covers within `range`, rising.
    fn references(&self, parent: &Parent, range: Range<Point>) -> SmallVec<[Mention; 8]> {
        let mut mentions = SmallVec::<[Mention; 8]>::new();
        for (half, lane) in parent.lanes.iter().enumerate() {
            for segment in overlapping(lane, range.clone()) {
                let points = segment.start.max(range.start)..segment.end.min(range.end);
                mentions.extend(
                    self.webs.references_in(Lane::of(parent.web, half), points).iter().map(|at| {
                        Mention {
                            point: at.point,
                            half,
                            is_definition: at.is_definition,
                            needs_register: at.partner.is_none(),
                        }
                    }),
                );
            }
        }
        if !parent.lanes[1].is_empty() {
            mentions.sort_by_key(|mention| mention.point);
        }
        mentions
    }

    /// Cuts out the outermost loops that hold references but not the whole piece. Tells whether
    /// there are any.
    fn split_at_loops(&mut self, parent: &Parent, atoms: &[Atom], stage: Stage) -> bool {
        let loops = self.program.cfg.loops();
        let is_in_loop =
            |atom: &Atom| atom.referenced.is_some() && loops.innermost(atom.block).is_some();
        if !atoms.iter().any(is_in_loop) {
            return false;
        }
        let mut common = loops.innermost(atoms[0].block);
        for atom in atoms {
            while let Some(around) = common.filter(|&around| !loops.contains(around, atom.block)) {
                common = loops.parent(around);
            }
        }
        let is_inner =
            |atom: &Atom| atom.referenced.is_some() && loops.innermost(atom.block) != common;
        if !atoms.iter().any(is_inner) {
            return false;
        }
        let outermost = |atom: &Atom| {
            loops.enclosing(atom.block).take_while(|&around| Some(around) != common).last()
        };
        let mut referring: Vec<Loop> =
            atoms.iter().filter(|at| at.referenced.is_some()).filter_map(outermost).collect();
        referring.sort_unstable();
        let owner = |atom| outermost(atom).filter(|around| referring.binary_search(around).is_ok());
        let mut parts: Vec<(Option<Loop>, Range<Point>)> = Vec::new();
        for atom in atoms {
            let owner = owner(atom);
            match parts.last_mut() {
                Some((same, points)) if *same == owner => points.end = atom.points.end,
                _ => parts.push((owner, atom.points.clone())),
            }
        }
        parts.sort_by_key(|part| part.0);
        if parts[0].0 == parts[parts.len() - 1].0 {
            return false;
        }
        for part in parts.chunk_by(|first, second| first.0 == second.0) {
            self.enqueue(parent.web, parent.clip(part.iter().map(|part| part.1.clone())), stage);
        }
        true
    }

    fn find_free_registers(
        &self,
        parent: &Parent,
        atoms: &mut [Atom],
        class: RegisterClass,
        avoided: Units,
    ) {
        let mut lanes = parent.lanes.each_ref().map(|lane| &lane[..]);
        let wanted = self.units_of_class(class) & !avoided;
        let mut last = None;
        for atom in atoms {
            let mut taken = [Units::NONE; 2];
            for (taken, lane) in taken.iter_mut().zip(&mut lanes) {
                *lane = &lane
                    [lane.iter().take_while(|segment| segment.end <= atom.points.start).count()..];
                for segment in lane.iter().take_while(|segment| segment.start < atom.points.end) {
                    let within =
                        segment.start.max(atom.points.start)..segment.end.min(atom.points.end);
                    // A call takes most registers, which then need no test.
                    if atom.is_call && within.contains(&(atom.points.start + 1)) {
                        *taken |= !self.registers.callee_saved;
                    }
                    *taken |= self.result.occupancy.taken(within, wanted & !*taken) | avoided;
                }
            }
            atom.free = match last {
                Some((same, free)) if same == taken => free,
                _ => self.fitting(taken, class),
            };
            last = Some((taken, atom.free));
        }
    }

    /// Links the atoms, and decides which of them the value enters in a register, so that reloading
    /// is cheapest.
    fn choose_entries(&self, buffers: &mut SplitBuffers) {
        let SplitBuffers { atoms, links, network, last_atoms, .. } = buffers;
        links.clear();
        network.reset(atoms.len());
        last_atoms.resize(self.function.blocks.len(), 0);
        for (index, atom) in atoms.iter().enumerate() {
            last_atoms[atom.block] = index;
        }
        for (to, atom) in atoms.iter().enumerate() {
            if atom.free == Units::NONE || (atom.referenced.is_some() && !atom.reads_first) {
                continue;
            }
            if atom.reads_first {
                network.add_sink(to, cost(atom.frequency));
            }
            let mut connect = |from: Option<usize>, frequency: f32, cost: f32| {
                links.extend(from.map(|from| Link { from, to, frequency }));
                match from.filter(|&from| atoms[from].free != Units::NONE) {
                    None => network.add_source(to, cost),
                    Some(from) if atoms[from].referenced.is_none() => {
                        network.add_edge(from, to, cost)
                    }
                    Some(_) => {}
                }
            };
            let start = atom.points.start;
            if start == self.program.spans[atom.block].start {
                for &(predecessor, frequency) in &self.program.incoming[atom.block] {
                    let end = self.program.spans[predecessor].end;
                    let from = Some(last_atoms[predecessor])
                        .filter(|&from| atoms.get(from).is_some_and(|from| from.points.end == end));
                    connect(from, frequency, EDGE_RELOAD_COST * cost(frequency));
                }
            } else {
                let from = to.checked_sub(1).filter(|&from| atoms[from].points.end == start);
                connect(from, atom.frequency, EDGE_RELOAD_COST * cost(atom.frequency));
            }
        }
        for (atom, enters) in atoms.iter_mut().zip(network.sink_side()) {
            atom.enters = enters;
        }
    }

    fn split_into_regions(&mut self, parent: &Parent, buffers: &mut SplitBuffers, stage: Stage) {
        let SplitBuffers { atoms, links, parts, .. } = buffers;
        links.retain(|link| atoms[link.to].enters && atoms[link.from].leaves_in_register());
        for link in links.iter() {
            atoms[link.from].passes_on = true;
        }
        grow_regions(atoms, links);

        parts.clear();
        for atom in atoms.iter() {
            let referenced = atom.referenced.as_ref().unwrap_or(&atom.points);
            if atom.enters || atom.passes_on {
                let start = if atom.enters { atom.points.start } else { referenced.start };
                let end = if atom.passes_on { atom.points.end } else { referenced.end };
                match parts.last_mut() {
                    Some((region, points)) if *region == atom.region && points.end == start => {
                        points.end = end;
                    }
                    _ => parts.push((atom.region, start..end)),
                }
            } else if atom.referenced.is_some() {
                self.split_at_references(parent, atom.points.clone(), Point::MAX);
            }
        }
        parts.sort_by_key(|part| part.0);
        for part in parts.chunk_by(|first, second| first.0 == second.0) {
            self.enqueue(parent.web, parent.clip(part.iter().map(|part| part.1.clone())), stage);
        }
    }

    /// Makes a piece for each run of references that has no call, no end of a block and no gap of
    /// `gap` steps.
    fn split_at_references(&mut self, parent: &Parent, range: Range<Point>, gap: Point) {
        let program = self.program;
        let is_same_run = |first: &Mention, second: &Mention| {
            first.is_same_step(second)
                || (second.point / 2 - first.point / 2 < gap
                    && program.block_at(first.point) == program.block_at(second.point)
                    && program.calls_in(first.point..second.point).is_empty())
        };
        for run in self.references(parent, range).chunk_by(is_same_run) {
            let is_minimal = run[0].is_same_step(&run[run.len() - 1]);
            let lanes = [0, 1].map(|half| {
                let mut own =
                    run.iter().filter(|at| at.half == half && (at.needs_register || !is_minimal));
                let points = own
                    .next()
                    .map(|first| first.point & !1..own.next_back().unwrap_or(first).point + 1);
                clip(&parent.lanes[half], points.into_iter())
            });
            self.enqueue(parent.web, lanes, if is_minimal { Stage::Minimal } else { Stage::Local });
        }
    }
}

/// A reference to either lane of a piece.
struct Mention {
    point: Point,
    half: usize,
    is_definition: bool,
    needs_register: bool,
}

impl Mention {
    fn is_same_step(&self, other: &Self) -> bool {
        self.point / 2 == other.point / 2
    }
}
