//! Finds where each content is at each packet of the finished code.
//!
//! ```text
//! r0 = call f        c1 is in r0
//! r4 = r0            ... and in r4
//! call g             only in r4, from within the call on
//! [sp+8] = r4
//! r4 = 0             only at sp+8
//! ```
//!
//! This is a forward data-flow problem: where paths join, a cell keeps its content only if all
//! agree. No path from the entry brings what a loop defines, so the value of one trip never passes
//! for that of the next.
//!
//! A visit of a run costs its length and the number of cells, and a run is visited again only when
//! it has lost a content. In a huge function only some of the spill slots are followed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use seldag_base::{BitSet, Cfg, IndexVec};
use seldag_object::Label;
use seldag_object::dwarf::CodeStep;
use smallvec::SmallVec;

use super::effects::{Decoder, Effect};
use super::places::{Cell, Cells, ContentPlace};
use super::provenance::{self, Provenance};
use super::runs::{FIRST_RUN, RunId, Runs};
use crate::ir::function::Function;
use crate::ir::value_notes::{Content, ValueNotes};
use crate::target::hooks::MachineTarget;

/// Bounds the number of runs times that of cells, and so the memory.
const MAX_STATES: usize = 1 << 23;

/// A place in the code at which a debugger may look at variables.
#[derive(Clone, Debug)]
pub struct Stop<'a> {
    /// That of a packet.
    pub label: Label,
    /// Whether this is one byte past the label, within a call. A debugger looks there for the
    /// caller's frame, and the callee may have overwritten registers by then.
    pub is_in_call: bool,
    /// Where the source is.
    pub provenance: Provenance<'a>,
    /// The [`Trail::changes`] since the stop before it in the code.
    pub changes: Range<usize>,
}

/// The way of all contents through a function, in the order of the code.
#[derive(Debug, Default)]
pub struct Trail<'a> {
    /// One for each packet, and a second for each call.
    pub stops: Vec<Stop<'a>>,
    /// A content, and its place from some stop on. At first none has a place.
    pub changes: Vec<(Content, Option<ContentPlace>)>,
    /// How many contents there are.
    pub content_count: usize,
}

/// What each cell holds.
type State = IndexVec<Cell, Option<Content>>;

/// Follows the contents of `function` through the `steps` that were emitted for it. Gives nothing
/// if it has no variables to follow, or if the target cannot.
pub fn follow_values<'a>(
    function: &'a Function,
    target: &dyn MachineTarget,
    steps: &[CodeStep],
) -> Option<Trail<'a>> {
    let notes = function.value_notes()?;
    let hooks = target.debuggable()?;
    let code = Runs::new(function, steps);
    let limit = MAX_STATES / code.runs.len();
    let cells = Cells::new(function, function.debugging.as_ref()?, notes, hooks, limit);
    let mut hosts = 0;
    for (bit, &slot) in function.frame.hosts.slots.iter().enumerate() {
        hosts |= u64::from(notes.guests.iter().any(|&(_, host, _)| host == slot)) << bit;
    }
    let mut decoder =
        Decoder { function, target, hooks, notes, cells: &cells, hosts, effects: Vec::new() };
    let mut extents = IndexVec::new();
    for run in code.runs.iter() {
        let start = decoder.effects.len();
        if let Some(block) = run.block {
            decoder.arrivals(block);
        }
        for &action in &code.actions[run.actions.clone()] {
            decoder.action(action, &code.packets);
        }
        extents.push(start..decoder.effects.len());
    }
    let analysis =
        Analysis { notes, cells: &cells, code: &code, effects: decoder.effects, extents };
    Some(analysis.trail(&analysis.solve(), &provenance::find(function, notes, &code)))
}

struct Analysis<'a> {
    notes: &'a ValueNotes,
    cells: &'a Cells,
    code: &'a Runs,
    effects: Vec<Effect>,
    /// The effects of each run.
    extents: IndexVec<RunId, Range<usize>>,
}

/// A [`State`] that effects can change.
trait Store {
    fn get(&self, cell: Cell) -> Option<Content>;
    fn set(&mut self, cell: Cell, content: Option<Content>);
}

impl Store for State {
    fn get(&self, cell: Cell) -> Option<Content> {
        self[cell]
    }

    fn set(&mut self, cell: Cell, content: Option<Content>) {
        self[cell] = content;
    }
}

impl Analysis<'_> {
    fn apply(&self, effect: Effect, state: &mut impl Store) {
        let bytes_of = |content: Content| self.notes.content_bytes[content];
        match effect {
            Effect::Stop { .. } => {}
            Effect::Define(cell, content) => {
                let fits =
                    content == Content::FRAME || self.cells.has_room(cell, bytes_of(content));
                state.set(cell, fits.then_some(content));
            }
            Effect::Move { to, from, bytes } => {
                state.set(to, state.get(from).filter(|&content| bytes_of(content) <= bytes));
            }
            Effect::Empty(cell) => state.set(cell, None),
            Effect::EmptyRegisters(units) => {
                for cell in units.iter().filter_map(|unit| self.cells.of_unit(unit)) {
                    state.set(cell, None);
                }
            }
            Effect::EmptyGuests => {
                let guests = self.notes.guests.iter();
                for cell in guests.filter_map(|guest| self.cells.of_slot(guest.0)).flatten() {
                    state.set(cell, None);
                }
            }
            Effect::EmptySlots => {
                for cell in self.cells.first_in_slot.index()..self.cells.all.len() {
                    state.set(Cell::new(cell), None);
                }
            }
        }
    }

    /// The state at the start of each run that control can reach.
    fn solve(&self) -> IndexVec<RunId, Option<State>> {
        let runs = &self.code.runs;
        let graph = Cfg::new(runs.len(), FIRST_RUN, |run| runs[run].successors.clone());
        let mut starts = IndexVec::filled(None, runs.len());
        starts[FIRST_RUN] = Some(State::filled(None, self.cells.all.len()));
        // A run that a back edge has changed waits for the next round. Otherwise each of a loop's
        // many back edges could restart the loop.
        let mut pending = BinaryHeap::from([Reverse((0, 0))]);
        let mut is_pending = BitSet::new(runs.len());
        while let Some(Reverse((round, position))) = pending.pop() {
            let run = graph.reverse_postorder()[position];
            is_pending.remove(run);
            let mut state = starts[run].clone().expect("a pending run has been reached");
            for &effect in &self.effects[self.extents[run].clone()] {
                self.apply(effect, &mut state);
            }
            for &successor in &runs[run].successors {
                if meet(&mut starts[successor], &state) && is_pending.insert(successor) {
                    let next = graph.position(successor);
                    let round = if next <= position { round + 1 } else { round };
                    pending.push(Reverse((round, next)));
                }
            }
        }
        starts
    }

    fn trail<'a>(
        &self,
        starts: &IndexVec<RunId, Option<State>>,
        provenances: &[Provenance<'a>],
    ) -> Trail<'a> {
        let content_count = self.notes.content_bytes.len();
        let mut trail = Trail { content_count, ..Trail::default() };
        let mut tracker = Tracker {
            state: State::filled(None, self.cells.all.len()),
            holders: IndexVec::filled(SmallVec::new(), content_count),
            shown: IndexVec::filled(None, content_count),
            touched: Vec::new(),
        };
        for (run, extent) in self.extents.enumerate() {
            for cell in self.cells.all.indices() {
                tracker.set(cell, starts[run].as_ref().and_then(|state| state[cell]));
            }
            for &effect in &self.effects[extent.clone()] {
                self.apply(effect, &mut tracker);
                if let Effect::Stop { packet, is_in_call } = effect {
                    let first = trail.changes.len();
                    tracker.report(self.cells, &mut trail.changes);
                    trail.stops.push(Stop {
                        label: self.code.packets[packet].label,
                        is_in_call,
                        provenance: provenances[packet],
                        changes: first..trail.changes.len(),
                    });
                }
            }
        }
        trail
    }
}

/// Keeps in `known` what `state` agrees with. Tells whether that has changed it.
fn meet(known: &mut Option<State>, state: &State) -> bool {
    let Some(known) = known else {
        *known = Some(state.clone());
        return true;
    };
    let mut has_changed = false;
    for (old, new) in known.iter_mut().zip(state.iter()) {
        if old.is_some() && old != new {
            *old = None;
            has_changed = true;
        }
    }
    has_changed
}

/// A state that also knows the cells of each content, and which of them a debugger is shown.
struct Tracker {
    state: State,
    holders: IndexVec<Content, SmallVec<[Cell; 2]>>,
    shown: IndexVec<Content, Option<Cell>>,
    /// The contents whose holders have changed since the last report.
    touched: Vec<Content>,
}

impl Store for Tracker {
    fn get(&self, cell: Cell) -> Option<Content> {
        self.state[cell]
    }

    fn set(&mut self, cell: Cell, content: Option<Content>) {
        let old = std::mem::replace(&mut self.state[cell], content);
        if old == content {
            return;
        }
        if let Some(old) = old {
            self.holders[old].retain(|holder| *holder != cell);
            self.touched.push(old);
        }
        if let Some(new) = content {
            self.holders[new].push(cell);
            self.touched.push(new);
        }
    }
}

impl Tracker {
    /// Each change makes a location list longer. So a content stays in its cell for as long as it
    /// can, and then moves to one that is likely to last.
    fn report(&mut self, cells: &Cells, changes: &mut Vec<(Content, Option<ContentPlace>)>) {
        for content in self.touched.drain(..) {
            let holders = &self.holders[content];
            let shown = &mut self.shown[content];
            if shown.is_some_and(|cell| holders.contains(&cell)) {
                continue;
            }
            // Slots have the highest numbers.
            let best = holders.iter().max_by_key(|&&cell| (cells.all[cell].outlives_calls, cell));
            if best.copied() != *shown {
                *shown = best.copied();
                changes.push((content, best.and_then(|&cell| cells.all[cell].place)));
            }
        }
    }
}
