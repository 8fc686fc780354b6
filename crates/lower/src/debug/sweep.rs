//! Makes the location lists of a function, in one sweep over its code.
//!
//! A variable is located again only if it is in scope and something that it depends on has changed:
//! the place of one of its values, or the record that is in force. So the cost is that of the
//! changes, and not the number of variables times the size of the code. A [`Budget`] bounds it.
//!
//! An entry may run on through code outside the variable's scope, where no debugger asks. That
//! keeps the lists short where a scheduler has interleaved two scopes.

use seldag_base::IndexVec;
use seldag_ir::Value;
use seldag_machine::{Content, Origin, Provenance, Trail};

use super::budget::Budget;
use super::compose::{Composer, Location};
use super::function_info::{DebugScope, LineRow, OUTERMOST, ScopeId};
use super::source_order::{Point, SourceOrder, Span};
use super::variables::Variable;

seldag_base::index! {
    /// One of the variables whose place may change.
    pub struct VariableId = "variable";
}

/// A variable's location from each of some stops on, by their positions in the trail.
pub(super) type Changes = Vec<(usize, Location)>;

/// The variables of one scope.
#[derive(Clone, Default)]
struct ScopeState {
    variables: Vec<VariableId>,
    /// The points at which their records change, in order.
    borders: Vec<(Point, VariableId)>,
    /// Where the source was when the scope was last visited.
    span: Option<Span>,
    /// Those whose locations may be out of date.
    stale: Vec<VariableId>,
    /// The nearest scope around it that has variables.
    outer: Option<ScopeId>,
}

pub(super) struct Sweep<'a> {
    variables: &'a IndexVec<VariableId, (ScopeId, Variable)>,
    composer: Composer<'a>,
    scopes: IndexVec<ScopeId, ScopeState>,
    is_stale: IndexVec<VariableId, bool>,
    /// The variables whose locations have depended on each content since it last moved.
    watchers: IndexVec<Content, Vec<VariableId>>,
    changes: IndexVec<VariableId, Changes>,
    budget: Budget,
}

impl<'a> Sweep<'a> {
    pub fn new(
        variables: &'a IndexVec<VariableId, (ScopeId, Variable)>,
        tree: &IndexVec<ScopeId, DebugScope>,
        composer: Composer<'a>,
        trail: &Trail,
    ) -> Self {
        let mut scopes = IndexVec::filled(ScopeState::default(), tree.len());
        for (id, (scope, variable)) in variables.enumerate() {
            let state: &mut ScopeState = &mut scopes[*scope];
            state.variables.push(id);
            state.stale.push(id);
            for atom in &variable.atoms {
                state.borders.extend(atom.history.changes().map(|point| (point, id)));
            }
        }
        for (id, scope) in tree.enumerate() {
            scopes[id].borders.sort_unstable();
            if id != OUTERMOST {
                let parent = &scopes[scope.parent];
                let has_variables = !parent.variables.is_empty();
                scopes[id].outer = if has_variables { Some(scope.parent) } else { parent.outer };
            }
        }
        Self {
            variables,
            composer,
            scopes,
            is_stale: IndexVec::filled(true, variables.len()),
            watchers: IndexVec::filled(Vec::new(), trail.content_count),
            changes: IndexVec::filled(Vec::new(), variables.len()),
            budget: Budget::new(trail.stops.len() + variables.len()),
        }
    }

    /// `span_of` tells where the source is at a stop.
    pub fn run(
        mut self,
        trail: &Trail,
        rows: &[LineRow],
        span_of: impl Fn(Provenance, bool) -> Span,
    ) -> IndexVec<VariableId, Changes> {
        let mut row = 0;
        for (position, stop) in trail.stops.iter().enumerate() {
            // The labels of packets rise with the code.
            while rows.get(row + 1).is_some_and(|next| next.point.label <= stop.label) {
                row += 1;
            }
            for &(content, place) in &trail.changes[stop.changes.clone()] {
                self.composer.places[content] = place;
                for watcher in std::mem::take(&mut self.watchers[content]) {
                    self.mark_stale(watcher);
                }
            }
            let span = span_of(stop.provenance, stop.is_in_call);
            if self.visit_scopes(rows[row].source.scope, span, position).is_none() {
                for variable in self.variables.indices() {
                    self.record(variable, position, Location::default());
                }
                break;
            }
        }
        self.changes
    }

    fn mark_stale(&mut self, variable: VariableId) {
        if !std::mem::replace(&mut self.is_stale[variable], true) {
            self.scopes[self.variables[variable].0].stale.push(variable);
        }
    }

    /// Brings the variables of `innermost` and of the scopes around it up to date. Fails if the
    /// budget is spent.
    fn visit_scopes(&mut self, innermost: ScopeId, span: Span, stop: usize) -> Option<()> {
        let mut next = Some(innermost);
        while let Some(scope) = next {
            if let Some(before) = self.scopes[scope].span.replace(span)
                && before != span
            {
                self.mark_crossed(scope, before.hull(span))?;
            }
            while let Some(variable) = self.scopes[scope].stale.pop() {
                self.is_stale[variable] = false;
                let data = &self.variables[variable].1;
                self.budget.spend(data.atoms.len())?;
                let location = self.composer.locate(data, span);
                for &content in &self.composer.consulted {
                    self.watchers[content].push(variable);
                }
                self.record(variable, stop, location);
            }
            next = self.scopes[scope].outer;
        }
        Some(())
    }

    /// Marks the variables of `scope` whose records change within `crossed`.
    fn mark_crossed(&mut self, scope: ScopeId, crossed: Span) -> Option<()> {
        let state = &self.scopes[scope];
        let start = state.borders.partition_point(|&(point, _)| point <= crossed.first);
        let end = state.borders.partition_point(|&(point, _)| point <= crossed.last);
        let count = state.variables.len();
        if end - start > count {
            for position in 0..count {
                self.mark_stale(self.scopes[scope].variables[position]);
            }
        } else {
            for position in start..end {
                self.mark_stale(self.scopes[scope].borders[position].1);
            }
        }
        self.budget.spend(count.min(end - start))
    }

    fn record(&mut self, variable: VariableId, stop: usize, location: Location) {
        let changes = &mut self.changes[variable];
        changes.pop_if(|last| last.0 == stop);
        if changes.last().is_none_or(|last| last.1 != location) {
            changes.push((stop, location));
        }
    }
}

/// Where the source may be while a packet runs. `spans` has that for each IR instruction.
pub(super) fn span_of(
    order: &SourceOrder,
    spans: &IndexVec<Value, Span>,
    provenance: Provenance,
    is_in_call: bool,
) -> Span {
    let of = |origin: Option<Origin>| {
        let known = origin.and_then(|origin| spans.get(Value::new(origin.index())));
        known.copied().unwrap_or(order.anywhere())
    };
    let (origin, reached, twins) = match provenance {
        Provenance::Entry => return Span::at(order.start),
        Provenance::Unknown => return order.anywhere(),
        Provenance::At { origin, reached, twins } => (origin, reached, twins),
    };
    let own = of(Some(origin));
    let mut span = twins.iter().fold(own, |span, &twin| span.hull(of(twin)));
    // No call is made for nothing. Other code may run where the source passes it by, and then shows
    // only what holds either way.
    let mut sure = reached.into_iter().flatten().map(|reached| of(Some(reached)));
    let first_sure = sure.clone().next().unwrap_or(order.anywhere());
    if !is_in_call && !sure.any(|below| order.dominates(own.first, below.first)) {
        span = span.hull(first_sure);
    }
    span
}
