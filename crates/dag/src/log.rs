//! A record of the rules that apply to a function, for dumps, `seldag explain` and the test of
//! coverage. Nothing is noted unless it is asked for.

use std::cell::RefCell;
use std::fmt;
use std::panic::Location;

use crate::graph::dag::Value;

/// One application of a combiner rule or a selection pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Firing {
    /// Where the rule is written.
    pub location: &'static Location<'static>,
    /// Its label, and what tells it from the other rules with that label.
    pub name: &'static str,
}

/// One application of a rule of the combiner or of a legalizer.
#[derive(Clone, Debug)]
pub struct RuleStep {
    /// The node that it replaced: one of the DAG that the phase began with, or one that an
    /// enclosing rule made.
    pub node: Value,
    /// How many rules enclose it.
    pub depth: u32,
    /// The combiner's name for it. In a legalizer, the action and the family of opcodes.
    pub name: String,
    /// The operation and its types.
    pub(crate) description: String,
}

impl fmt::Display for RuleStep {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { node, depth, name, description } = self;
        write!(
            out,
            "{:indent$}{node}: {}: {name}",
            "",
            description.trim_matches('`'),
            indent = 2 * *depth as usize
        )
    }
}

/// How one node was selected.
#[derive(Clone, Debug)]
pub struct Covering {
    /// The root of what the pattern matched.
    pub node: Value,
    /// The pattern. One that serves a whole table fires as `label.*`, and here has the instruction
    /// in the place of the star.
    pub pattern: String,
    /// The patterns that made its operands, such as constants and compares.
    pub helpers: Vec<&'static str>,
    /// What they all emitted.
    pub instructions: Vec<&'static str>,
}

impl fmt::Display for Covering {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.pattern)?;
        if !self.helpers.is_empty() {
            write!(out, " with {}", self.helpers.join(", "))?;
        }
        if !self.instructions.is_empty() {
            write!(out, " -> {}", self.instructions.join(", "))?;
        }
        Ok(())
    }
}

/// The rules that have applied so far. The default keeps nothing.
#[derive(Default)]
pub struct RuleLog {
    firings: Option<RefCell<Vec<Firing>>>,
    steps: Option<RefCell<Vec<RuleStep>>>,
    coverings: RefCell<Vec<Covering>>,
}

/// How many steps and firings a log has had at some time.
#[derive(Clone, Copy)]
pub(crate) struct LogPosition {
    steps: usize,
    firings: usize,
}

impl RuleLog {
    /// From now on, keeps each combiner rule and each pattern that fires.
    pub fn keep_firings(&mut self) {
        self.firings = Some(RefCell::default());
    }

    /// From now on, also keeps each step of the combiner and the legalizers, and each covering.
    pub fn keep_steps(&mut self) {
        self.keep_firings();
        self.steps = Some(RefCell::default());
    }

    /// The firings since the last call.
    pub fn take_firings(&self) -> Vec<Firing> {
        self.firings.as_ref().map(RefCell::take).unwrap_or_default()
    }

    /// The steps since the last call.
    pub fn take_steps(&self) -> Vec<RuleStep> {
        self.steps.as_ref().map(RefCell::take).unwrap_or_default()
    }

    /// The coverings since the last call, last node first.
    pub fn take_coverings(&self) -> Vec<Covering> {
        self.coverings.take()
    }

    /// How far the log has come, if it keeps steps.
    pub(crate) fn position(&self) -> Option<LogPosition> {
        let steps = self.steps.as_ref()?.borrow().len();
        Some(LogPosition { steps, firings: self.firings.as_ref()?.borrow().len() })
    }

    /// The names of what has fired since `start`. A rule fires after those that make its operands.
    pub(crate) fn fired_since(&self, start: LogPosition) -> Vec<&'static str> {
        let Some(firings) = &self.firings else { return Vec::new() };
        firings.borrow()[start.firings..].iter().map(|firing| firing.name).collect()
    }

    /// Notes the step that encloses all since `start`. Without one, their work has been dropped.
    pub(crate) fn enclose(&self, start: LogPosition, step: Option<RuleStep>) {
        let Some(steps) = &self.steps else { return };
        let mut steps = steps.borrow_mut();
        let Some(step) = step else { return steps.truncate(start.steps) };
        for inner in &mut steps[start.steps..] {
            inner.depth += 1;
        }
        steps.insert(start.steps, step);
    }

    pub(crate) fn note_covering(&self, covering: Covering) {
        self.coverings.borrow_mut().push(covering);
    }

    /// Notes that the rule on the caller's line applies.
    #[track_caller]
    pub(crate) fn note_firing(&self, name: &'static str) {
        if let Some(firings) = &self.firings {
            firings.borrow_mut().push(Firing { location: Location::caller(), name });
        }
    }

    /// Notes a step. It is described only if steps are kept.
    pub(crate) fn note_step(&self, describe: impl FnOnce() -> RuleStep) {
        if let Some(steps) = &self.steps {
            steps.borrow_mut().push(describe());
        }
    }
}
