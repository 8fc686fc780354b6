//! What the combiner's rules can ask about a value: its known bits and its uses. Also the means to
//! try a rewrite and take it back.

use std::cell::{Cell, RefCell};

use seldag_base::IndexVec;

use crate::graph::builder::IntoValue;
use crate::graph::dag::{Dag, Value, Values};
use crate::graph::fields::PhiId;
use crate::graph::known_bits::KnownBits;
use crate::graph::opcode::Opcode;
use crate::graph::sweep::Sweep;
use crate::log::{LogPosition, RuleLog, RuleStep};
use crate::lowering::action::{Action, Operation};
use crate::lowering::hooks::Builder;

/// Which nodes a rule may make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CombineStage {
    /// Any at all.
    BeforeLegalization,
    /// Only legal ones.
    AfterLegalization,
}

/// A builder that also knows about uses and bits. Rules are written against it.
pub(super) struct Combiner<'a> {
    b: &'a Builder<'a>,
    pub stage: CombineStage,
    log: &'a RuleLog,
    /// Filled on demand, in the order of the DAG.
    known: RefCell<IndexVec<Value, KnownBits>>,
    /// What holds of a phi's inputs so far. By the time its block starts, that is all of them.
    pub known_in_phis: RefCell<IndexVec<PhiId, KnownBits>>,
    /// The uses of the old values that each new one stands for. It only guides choices, so it may
    /// be rough.
    uses: RefCell<IndexVec<Value, u32>>,
    /// How many rules are being applied, one upon the result of another.
    pub depth: Cell<u32>,
    /// The old node that is being rebuilt.
    pub old_node: Cell<Value>,
}

impl<'a> std::ops::Deref for Combiner<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        self.b
    }
}

impl<'a> Combiner<'a> {
    pub fn new(
        b: &'a Builder,
        stage: CombineStage,
        log: &'a RuleLog,
        old: &Dag,
        sweep: &Sweep,
    ) -> Self {
        let mut known_in_phis = IndexVec::filled(KnownBits::EVERYTHING, b.phi_count());
        // The rebuild meets a back edge only after the phi, so those inputs are judged in the old
        // DAG.
        for &(register, input) in &sweep.backward_inputs {
            if old.opcode(old.definition(input)) != Opcode::Phi(register) {
                known_in_phis[register] = known_in_phis[register].meet(b.known_bits_in(old, input));
            }
        }
        let known = IndexVec::with_capacity(old.value_count());
        let uses = IndexVec::filled(0, old.value_count());
        Self {
            b,
            stage,
            log,
            known: known.into(),
            known_in_phis: known_in_phis.into(),
            uses: uses.into(),
            depth: Cell::new(0),
            old_node: Cell::new(Value::ENTRY),
        }
    }

    /// The result of a rewrite, unless it made a node that this stage does not allow.
    pub fn attempt(&self, rewrite: impl FnOnce() -> Option<Value>) -> Option<Value> {
        let start = self.dag().value_count();
        let result = rewrite();
        let is_allowed =
            self.stage == CombineStage::BeforeLegalization || self.dag().value_count() == start;
        if is_allowed || self.keep_if_selectable(start) { result } else { None }
    }

    /// Runs `rewrite` on a node that has `opcode`, and logs the rule that it fires.
    pub fn logged(
        &self,
        opcode: impl FnOnce() -> Opcode,
        rewrite: impl FnOnce() -> Option<Value>,
    ) -> Option<Value> {
        let start = self.log.position();
        let result = rewrite();
        if let Some(start) = start {
            self.note_step(start, opcode(), result.is_some());
        }
        result
    }

    #[cold]
    fn note_step(&self, start: LogPosition, opcode: Opcode, has_applied: bool) {
        let rule = self.log.fired_since(start).pop().filter(|_| has_applied);
        let step = rule.map(|rule| RuleStep {
            node: self.old_node.get(),
            depth: 0,
            name: label(rule).into(),
            description: self.declaration(opcode).name.into(),
        });
        self.log.enclose(start, step);
    }

    /// Drops the nodes from `start` on, unless all are legal.
    #[inline(never)]
    fn keep_if_selectable(&self, start: usize) -> bool {
        if (start..self.dag().value_count()).all(|place| self.is_selectable(Value::new(place))) {
            return true;
        }
        self.dag.borrow_mut().truncate(start);
        self.known.borrow_mut().truncate(start);
        false
    }

    fn is_selectable(&self, node: Value) -> bool {
        self.is_legal_type(self.ty(node))
            && self.action(Operation::of(&self.dag(), node)) == Action::Legal
    }

    pub fn add_uses(&self, value: Value, count: u32) {
        let mut uses = self.uses.borrow_mut();
        if value.index() >= uses.len() {
            uses.resize(2 * value.index(), 0);
        }
        uses[value] += count;
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        self.uses.borrow().get(value).is_none_or(|&uses| uses <= 1)
    }

    pub fn known(&self, value: Value) -> KnownBits {
        let known = self.known.borrow().get(value).copied();
        known.unwrap_or_else(|| self.derive_up_to(value))
    }

    #[inline(never)]
    fn derive_up_to(&self, value: Value) -> KnownBits {
        let dag = self.dag();
        let mut known = self.known.borrow_mut();
        while known.len() <= value.index() {
            let next = known.next_index();
            let facts = match dag.opcode(next) {
                Opcode::Phi(register) => self.known_in_phis.borrow()[register],
                _ => self.derive_known_bits(&dag, next, |operand| known[operand]),
            };
            known.push(facts);
        }
        known[value]
    }
}

/// No two of the combiner's rules share a label, so that is name enough.
fn label(rule: &'static str) -> &'static str {
    rule.split_once('.').map_or(rule, |(label, _)| label)
}

/// An operand in a rule's result.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Value(Value),
    /// A constant of the type of the other operands.
    Number(i64),
}

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<i64> for Argument {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

/// What [`seldag_rules::rules`] calls.
impl Combiner<'_> {
    pub fn argument(&self, argument: impl Into<Argument>) -> Argument {
        argument.into()
    }

    /// A node that has the type of its last operand.
    pub fn apply(&self, opcode: Opcode, arguments: &[Argument]) -> Value {
        let typed = |argument: &Argument| {
            if let Argument::Value(value) = *argument { Some(self.ty(value)) } else { None }
        };
        let ty = arguments.iter().rev().find_map(typed).expect("some operand is a value");
        let value = |argument: &Argument| match *argument {
            Argument::Value(value) => value,
            Argument::Number(number) => number.into_value(self, ty),
        };
        self.make(opcode, ty, &arguments.iter().map(value).collect::<Values>())
    }

    #[track_caller]
    pub fn fire(&self, rule: &'static str, result: Value) -> Value {
        #[cfg(test)]
        crate::checks::reached::note(label(rule));
        self.log.note_firing(rule);
        result
    }
}
