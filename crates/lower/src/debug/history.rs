//! Finds which record is in force for some bits of a variable, at each point of the input.
//!
//! ```text
//!       x = a                       a
//!       if p goto join              a
//!       x = b              =>       b
//! join: ...                         unknown
//! ```
//!
//! This is SSA construction (Cytron et al., "Efficiently Computing Static Single Assignment Form
//! and the Control Dependence Graph", 1991). A record holds wherever it dominates, up to the next
//! record or the next join in its iterated dominance frontier. A join keeps what all its edges
//! agree on, or else the phi that merges what they bring. So a variable costs its records and its
//! joins, and not the size of the function.

use rustc_hash::FxHashSet;
use seldag_base::Lists;
use seldag_ir::Block;

use super::budget::Budget;
use super::source_order::{Point, SourceOrder, Span};

seldag_base::index! {
    /// What a record says, which equal records share.
    pub struct BindingId = "binding";
}

/// What is known of some bits of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    /// They are in the variable's own memory, if it has any.
    AtHome,
    Bound(BindingId),
    Unknown,
}

/// Each point at which the state changes, in order, with the new state. The first is point zero.
pub(super) struct History(Vec<(Point, State)>);

impl History {
    /// The state, if it is the same throughout `span`.
    pub fn within(&self, span: Span) -> State {
        let next = self.0.partition_point(|&(point, _)| point <= span.first);
        match self.0.get(next) {
            Some(&(point, _)) if point <= span.last => State::Unknown,
            _ => self.0[next - 1].1,
        }
    }

    pub fn changes(&self) -> impl Iterator<Item = Point> {
        self.0[1..].iter().map(|&(point, _)| point)
    }
}

/// Finds the state that a phi gives at the start of a block. It is told the state on each edge, or
/// `None` where the edge brings back whatever the block started with.
pub(super) type PhiFinder<'a> = dyn FnMut(Block, &[(Block, Option<State>)]) -> Option<State> + 'a;

/// What gives the state from some point on.
#[derive(Clone, Copy)]
enum Cause {
    Record(State),
    /// The join of this number.
    Join(usize),
}

pub(super) struct Historian<'a> {
    order: &'a SourceOrder,
    frontiers: Lists<Block, Block>,
}

impl<'a> Historian<'a> {
    /// Finds the dominance frontiers, as Cooper, Harvey and Kennedy do in "A Simple, Fast Dominance
    /// Algorithm", 2001.
    pub fn new(order: &'a SourceOrder, budget: &mut Budget) -> Option<Self> {
        let cfg = &order.cfg;
        let dominators = cfg.dominators();
        let mut pairs = Vec::new();
        let mut latest = vec![None; cfg.block_count()];
        for &join in cfg.reverse_postorder() {
            for &predecessor in cfg.predecessors(join) {
                let mut block = predecessor;
                while Some(block) != dominators.parent(join) && latest[block.index()] != Some(join)
                {
                    budget.spend(1)?;
                    latest[block.index()] = Some(join);
                    pairs.push((block, join));
                    block = dominators.parent(block)?;
                }
            }
        }
        Some(Self { order, frontiers: Lists::group(cfg.block_count(), &pairs) })
    }

    /// The history that `records` make. Of two at one point, the later counts. Where a record does
    /// not dominate, the state is [`State::Unknown`] or the first one, [`State::AtHome`].
    pub fn history(
        &self,
        records: &[(Point, State)],
        has_home: bool,
        find_phi: &mut PhiFinder,
        budget: &mut Budget,
    ) -> Option<History> {
        // Most variables have one record and no home, and then their joins change nothing.
        let joins =
            if records.len() > 1 || has_home { self.joins(records, budget)? } else { Vec::new() };
        let mut events = Vec::new();
        for (number, &block) in joins.iter().enumerate() {
            events.push((self.order.extents[block].start, Cause::Join(number)));
        }
        events.extend(records.iter().map(|&(point, state)| (point, Cause::Record(state))));
        events.sort_by_key(|&(point, _)| point);
        let causes = self.flatten(&events);
        let mut joined = self.resolve(&joins, &causes, budget)?;
        if !self.order.phis.is_empty() {
            self.use_phis(&joins, &causes, &mut joined, find_phi, budget)?;
        }

        let mut changes: Vec<(Point, State)> = Vec::new();
        for (position, &(point, cause)) in causes.iter().enumerate() {
            let state = state_of(cause, &joined).unwrap_or(State::Unknown);
            let is_overruled = causes.get(position + 1).is_some_and(|next| next.0 == point);
            if !is_overruled && changes.last().is_none_or(|last| last.1 != state) {
                changes.push((point, state));
            }
        }
        Some(History(changes))
    }

    /// The iterated dominance frontier of the records' blocks, in reverse postorder.
    fn joins(&self, records: &[(Point, State)], budget: &mut Budget) -> Option<Vec<Block>> {
        let mut pending: Vec<_> = records.iter().map(|&(at, _)| self.order.block_at(at)).collect();
        pending.dedup();
        let mut seen = FxHashSet::default();
        let mut joins = Vec::new();
        while let Some(block) = pending.pop() {
            budget.spend(self.frontiers[block].len())?;
            for &join in &self.frontiers[block] {
                if seen.insert(join) {
                    joins.push(join);
                    pending.push(join);
                }
            }
        }
        joins.sort_by_key(|&join| self.order.cfg.position(join));
        Some(joins)
    }

    /// Adds to the sorted `events` the points at which each stops dominating, where an earlier one
    /// is in force again.
    fn flatten(&self, events: &[(Point, Cause)]) -> Vec<(Point, Cause)> {
        let first = Cause::Record(State::AtHome);
        let mut causes = vec![(0, first)];
        // The events that dominate the present point, each with the end of its reach.
        let mut open: Vec<(Point, Cause)> = Vec::new();
        for position in 0..=events.len() {
            let point = events.get(position).map_or(Point::MAX, |event| event.0);
            while let Some((end, _)) = open.pop_if(|&mut (end, _)| end <= point) {
                causes.push((end, open.last().map_or(first, |outer| outer.1)));
            }
            if let Some(&(_, cause)) = events.get(position) {
                causes.push((point, cause));
                open.push((self.order.reaches[self.order.block_at(point)], cause));
            }
        }
        causes
    }

    /// The state after each join. It is found optimistically, since joins in a loop depend on each
    /// other.
    fn resolve(
        &self,
        joins: &[Block],
        causes: &[(Point, Cause)],
        budget: &mut Budget,
    ) -> Option<Vec<Option<State>>> {
        let mut joined = vec![None; joins.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (number, &join) in joins.iter().enumerate() {
                let mut state = joined[number];
                for &predecessor in self.order.cfg.predecessors(join) {
                    if state == Some(State::Unknown) {
                        break;
                    }
                    budget.spend(1)?;
                    let cause = self.cause_at_end(predecessor, causes);
                    state = match (state, state_of(cause, &joined)) {
                        (Some(known), Some(other)) if known != other => Some(State::Unknown),
                        (known, other) => known.or(other),
                    };
                }
                has_changed |= state != joined[number];
                joined[number] = state;
            }
        }
        Some(joined)
    }

    fn cause_at_end(&self, block: Block, causes: &[(Point, Cause)]) -> Cause {
        let end = self.order.extents[block].end;
        causes[causes.partition_point(|&(at, _)| at < end) - 1].1
    }

    /// Looks for a phi at each join whose edges disagree. What it finds may settle later joins.
    fn use_phis(
        &self,
        joins: &[Block],
        causes: &[(Point, Cause)],
        joined: &mut [Option<State>],
        find_phi: &mut PhiFinder,
        budget: &mut Budget,
    ) -> Option<()> {
        let mut edges = Vec::new();
        for (number, &join) in joins.iter().enumerate() {
            if joined[number] != Some(State::Unknown) {
                continue;
            }
            edges.clear();
            for &from in self.order.cfg.predecessors(join) {
                budget.spend(1)?;
                let state = match self.cause_at_end(from, causes) {
                    Cause::Join(other) if other == number => None,
                    cause => Some(state_of(cause, joined).unwrap_or(State::Unknown)),
                };
                edges.push((from, state));
                if state == Some(State::Unknown) {
                    break;
                }
            }
            let mut states = edges.iter().filter_map(|&(_, state)| state);
            if states.clone().any(|state| state == State::Unknown) {
                continue;
            }
            let first = states.next();
            if states.all(|state| Some(state) == first) {
                joined[number] = first;
            } else if let Some(state) = find_phi(join, &edges) {
                joined[number] = Some(state);
            }
        }
        Some(())
    }
}

fn state_of(cause: Cause, joined: &[Option<State>]) -> Option<State> {
    match cause {
        Cause::Record(state) => Some(state),
        Cause::Join(number) => joined[number],
    }
}
