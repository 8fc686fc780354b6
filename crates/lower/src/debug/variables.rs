//! Turns the debug records of one variable into its history: where its bits are at each point of
//! the input, in terms of IR values and of its own memory.
//!
//! Records may speak of overlapping fragments, so the variable is cut into *atoms* at all their
//! borders, and each atom has a history of its own.
//!
//! A variable that clang tracks by `#dbg_assign` has a *home*, the `alloca` that its first record
//! is linked to. It is there wherever the optimiser has kept its stores, and elsewhere it has the
//! value of the record.

use std::ops::Range;

use rustc_hash::FxHashMap;
use seldag_base::IndexVec;
use seldag_ir::{Block, Body, DebugRecord, DebugRecordKind, DebugValue, Kind, Module, Node, Value};
use smallvec::SmallVec;

use super::budget::Budget;
use super::formula::{Formula, Meaning};
use super::history::{BindingId, Historian, History, State};
use super::metadata::{Result, size_of_type};
use super::piece::{LocationBase, LocationPiece};
use super::source_order::{Point, SourceOrder};

/// A variable in more atoms than this is not followed.
const MAX_ATOMS: usize = 64;
/// How many phis of a block are tried for one variable.
const MAX_PHIS: usize = 32;
/// Through how many `getelementptr`s an argument is traced to its `alloca`.
const MAX_OFFSETS: usize = 4;

seldag_base::index! {
    /// Equal formulas share one.
    pub struct FormulaId = "formula";
}

/// What a record says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Binding<'a> {
    pub values: &'a [DebugValue],
    pub formula: FormulaId,
    pub is_declaration: bool,
}

impl Binding<'_> {
    pub fn meaning(&self) -> Meaning {
        if self.is_declaration { Meaning::Address } else { Meaning::Value }
    }
}

/// The distinct bindings of a function.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    pub all: IndexVec<BindingId, Binding<'a>>,
    ids: FxHashMap<Binding<'a>, BindingId>,
}

impl<'a> Bindings<'a> {
    fn state(&mut self, binding: Binding<'a>) -> State {
        State::Bound(*self.ids.entry(binding).or_insert_with(|| self.all.push(binding)))
    }

    /// A [`PhiFinder`](super::history::PhiFinder). The edges must apply one formula to the phi's
    /// inputs.
    fn of_phi(
        &mut self,
        order: &'a SourceOrder,
        join: Block,
        edges: &[(Block, Option<State>)],
    ) -> Option<State> {
        let State::Bound(first) = edges.iter().find_map(|&(_, state)| state)? else { return None };
        let model = self.all[first];
        let phi = order.phis.get(&join)?.iter().take(MAX_PHIS).find(|phi| {
            edges.iter().all(|(from, state)| match (phi.inputs.get(from), *state) {
                (Some(input), None) => *input == phi.value,
                (Some(input), Some(State::Bound(id))) => {
                    self.all[id] == Binding { values: std::slice::from_ref(input), ..model }
                }
                _ => false,
            })
        })?;
        Some(self.state(Binding { values: std::slice::from_ref(&phi.value), ..model }))
    }
}

pub(super) struct Atom {
    pub bits: Range<u64>,
    pub history: History,
}

/// A variable whose place may change.
pub(super) struct Variable {
    /// In bits, if its type tells.
    pub size: Option<u64>,
    /// The memory that it has, or that its fragments have, in their order.
    pub homes: Vec<LocationPiece>,
    /// In their order, with no gaps.
    pub atoms: Vec<Atom>,
}

/// Where a variable is.
pub(super) enum Whereabouts {
    /// In these pieces, throughout the function.
    Fixed(Vec<LocationPiece>),
    Changing(Variable),
}

/// From `point` on, some bits of a variable are in this state.
struct Event {
    point: Point,
    bits: Range<u64>,
    state: State,
}

/// The bits that a fragment covers. Without one, that is all of them.
pub(super) fn extent(fragment: Option<(u64, u64)>, size: Option<u64>) -> Range<u64> {
    let end = size.unwrap_or(u64::MAX);
    fragment.map_or(0..end, |(start, bits)| start.min(end)..start.saturating_add(bits).min(end))
}

/// Reads the records of one function.
pub(super) struct RecordReader<'a> {
    module: &'a Module,
    body: &'a Body,
    order: &'a SourceOrder,
    /// The address that a pointer has throughout the function, if it has one.
    fixed_address: &'a dyn Fn(Value) -> Option<LocationBase>,
    pub formulas: IndexVec<FormulaId, Formula>,
    pub bindings: Bindings<'a>,
    formulas_by_node: FxHashMap<Node, FormulaId>,
    formula_ids: FxHashMap<Formula, FormulaId>,
    sizes: FxHashMap<Node, Option<u64>>,
    /// The instructions that have each `DIAssignID`.
    linked: FxHashMap<Node, SmallVec<[Value; 1]>>,
    /// These two are found when the first variable needs them.
    historian: Option<Option<Historian<'a>>>,
    calls_by_object: Option<FxHashMap<Value, Vec<Point>>>,
    budget: Budget,
}

impl<'a> RecordReader<'a> {
    pub fn new(
        module: &'a Module,
        body: &'a Body,
        order: &'a SourceOrder,
        fixed_address: &'a dyn Fn(Value) -> Option<LocationBase>,
    ) -> Self {
        let mut linked = FxHashMap::<Node, SmallVec<_>>::default();
        for &(instruction, id) in body.assignments() {
            if order.point(instruction).is_some() {
                linked.entry(id).or_default().push(instruction);
            }
        }
        Self {
            module,
            body,
            order,
            fixed_address,
            formulas: IndexVec::new(),
            bindings: Bindings::default(),
            formulas_by_node: FxHashMap::default(),
            formula_ids: FxHashMap::default(),
            sizes: FxHashMap::default(),
            linked,
            historian: None,
            calls_by_object: None,
            budget: Budget::new(body.value_count() + body.debug_records().len()),
        }
    }

    /// Reads all the `records` of a variable of type `ty`.
    pub fn variable(
        &mut self,
        records: &[&'a DebugRecord],
        ty: Option<Node>,
    ) -> Result<Whereabouts> {
        let mut homes = Vec::new();
        let mut objects = Vec::new();
        let mut declared = Vec::new();
        let mut others = Vec::new();
        for &record in records {
            let formula = self.formula(record.expression)?;
            let fragment = self.formulas[formula].fragment;
            if record.kind == DebugRecordKind::Declare
                && let [DebugValue::Local(pointer)] = record.values[..]
                && let Some(base) = (self.fixed_address)(pointer)
            {
                homes.push(LocationPiece { base, formula: self.formulas[formula].clone() });
                declared.push(extent(fragment, None));
            } else if let Some(object) = self.linked_object(record) {
                let formula = Formula::of_fragment(fragment);
                homes.extend(
                    (self.fixed_address)(object).map(|base| LocationPiece { base, formula }),
                );
                objects.push((object, fragment));
            } else {
                others.push((record, formula));
            }
        }
        if others.is_empty() {
            return Ok(Whereabouts::Fixed(homes));
        }

        let size = self.size(ty)?;
        let mut events = Vec::new();
        for (record, formula) in others {
            self.add_events(record, formula, size, &mut events);
        }
        // A declaration holds for all of the variable's life, whatever else is said of it.
        let overlaps = |a: &Range<u64>, b: &Range<u64>| a.start < b.end && b.start < a.end;
        declared.truncate(MAX_ATOMS);
        events.retain(|event| !declared.iter().any(|bits| overlaps(bits, &event.bits)));
        if events.iter().all(|event| event.state == State::AtHome) {
            return Ok(Whereabouts::Fixed(homes));
        }
        for (object, fragment) in objects {
            self.add_calls(object, extent(fragment, size), &mut events);
        }
        homes.sort_by_key(|home| home.formula.fragment);
        homes.dedup();
        Ok(match self.atoms(&events, size, !homes.is_empty()) {
            Some(atoms) => Whereabouts::Changing(Variable { size, homes, atoms }),
            None => Whereabouts::Fixed(Vec::new()),
        })
    }

    fn formula(&mut self, expression: Node) -> Result<FormulaId> {
        if let Some(&known) = self.formulas_by_node.get(&expression) {
            return Ok(known);
        }
        let formula = Formula::new(&self.module.node(expression)?);
        let new = |formula: &Formula| self.formulas.push(formula.clone());
        let id = *self.formula_ids.entry(formula).or_insert_with_key(new);
        self.formulas_by_node.insert(expression, id);
        Ok(id)
    }

    fn size(&mut self, ty: Option<Node>) -> Result<Option<u64>> {
        let Some(ty) = ty else { return Ok(None) };
        if !self.sizes.contains_key(&ty) {
            self.sizes.insert(ty, size_of_type(self.module, ty)?);
        }
        Ok(self.sizes[&ty])
    }

    fn linked(&self, record: &DebugRecord) -> &[Value] {
        record.assignment.and_then(|id| self.linked.get(&id)).map_or(&[], |linked| linked)
    }

    /// The `alloca` whose making `record` stands for.
    fn linked_object(&self, record: &DebugRecord) -> Option<Value> {
        let first = self.linked(record).first().copied();
        first.filter(|&value| matches!(self.body.kind(value), Kind::Alloca { .. }))
    }

    fn add_events(
        &mut self,
        record: &'a DebugRecord,
        formula: FormulaId,
        size: Option<u64>,
        events: &mut Vec<Event>,
    ) {
        let Some(point) = self.order.point(record.before) else { return };
        let bits = extent(self.formulas[formula].fragment, size);
        let mut is_stored = false;
        for &store in self.linked(record).iter().take(MAX_ATOMS) {
            let stored = self.order.point(store).expect("a linked instruction is reached");
            if stored < point && self.order.dominates(stored, point) {
                is_stored = true;
            } else if !self.body.kind(store).is_terminator() {
                // The optimiser has moved the store down, or into a successor.
                events.push(Event { point: stored + 1, bits: bits.clone(), state: State::AtHome });
            }
        }
        let state = if is_stored {
            State::AtHome
        } else if record.values.contains(&DebugValue::Unknown) {
            State::Unknown
        } else {
            let is_declaration = record.kind == DebugRecordKind::Declare;
            let binding = Binding { values: &record.values, formula, is_declaration };
            self.bindings.state(binding)
        };
        events.push(Event { point, bits, state });
    }

    /// A callee that is given the address of `object` finds the variable there, and may change it.
    fn add_calls(&mut self, object: Value, bits: Range<u64>, events: &mut Vec<Event>) {
        let calls =
            self.calls_by_object.get_or_insert_with(|| calls_by_object(self.body, self.order));
        for &point in calls.get(&object).into_iter().flatten() {
            events.push(Event { point, bits: bits.clone(), state: State::AtHome });
        }
    }

    fn atoms(&mut self, events: &[Event], size: Option<u64>, has_home: bool) -> Option<Vec<Atom>> {
        let whole = extent(None, size);
        let mut borders = vec![whole.start, whole.end];
        for event in events.iter().filter(|event| event.state != State::AtHome) {
            borders.extend([event.bits.start, event.bits.end]);
        }
        borders.sort_unstable();
        borders.dedup();
        if borders.len() > MAX_ATOMS + 1 {
            return None;
        }
        let budget = &mut self.budget;
        let historian = self.historian.get_or_insert_with(|| Historian::new(self.order, budget));
        let mut atoms = Vec::new();
        for pair in borders.windows(2) {
            let bits = pair[0]..pair[1];
            budget.spend(events.len())?;
            let mut records = Vec::new();
            for event in events {
                if event.bits.start <= bits.start && bits.end <= event.bits.end {
                    records.push((event.point, event.state));
                } else if event.bits.start < bits.end && bits.start < event.bits.end {
                    records.push((event.point, State::Unknown));
                }
            }
            let mut find_phi = |join, edges: &[_]| self.bindings.of_phi(self.order, join, edges);
            let history = historian.as_ref()?.history(&records, has_home, &mut find_phi, budget)?;
            atoms.push(Atom { bits, history });
        }
        Some(atoms)
    }
}

/// The calls that are given the address of each `alloca`.
fn calls_by_object(body: &Body, order: &SourceOrder) -> FxHashMap<Value, Vec<Point>> {
    let mut calls = FxHashMap::<Value, Vec<Point>>::default();
    for &call in body.blocks().flat_map(|block| body.instructions(block)) {
        let Some(point) = order.point(call).filter(|_| body.callee(call).is_some()) else {
            continue;
        };
        for &(mut pointer) in body.arguments(call) {
            for _ in 0..MAX_OFFSETS {
                if let Kind::GetElementPtr(_) = body.kind(pointer) {
                    pointer = body.operand(pointer, 0);
                }
            }
            if let Kind::Alloca { .. } = body.kind(pointer) {
                calls.entry(pointer).or_default().push(point);
            }
        }
    }
    calls
}
