//! Takes several functions through each phase together.
//!
//! The compiler's code is far larger than a processor's caches and branch predictors. A small function is through a
//! phase before they have learnt it, and batches make a file of such functions a few percent quicker.

use seldag_base::Diagnostic;

use crate::pipeline::{Compiled, Outcome, Steps};

/// The functions that have come this far, each with its `State`.
pub(crate) struct Batch<'a, 'options, State> {
    active: Vec<(Steps<'a, 'options>, State)>,
    failed: Vec<Outcome<'options>>,
}

impl<'a, 'options, State> Batch<'a, 'options, State> {
    pub(crate) fn new(active: Vec<(Steps<'a, 'options>, State)>, failed: Vec<Outcome<'options>>) -> Self {
        Self { active, failed }
    }

    /// Turns each state into the next. A function that fails or panics leaves the batch.
    pub(crate) fn map<Next>(
        mut self,
        step: impl Fn(&mut Steps<'a, 'options>, State) -> Result<Next, Diagnostic>,
    ) -> Batch<'a, 'options, Next> {
        let mut active = Vec::with_capacity(self.active.len());
        for (mut steps, state) in self.active {
            match steps.guard(|steps| step(steps, state)) {
                Ok(next) => active.push((steps, next)),
                Err(error) => self.failed.push(steps.end(Err(error))),
            }
        }
        Batch { active, failed: self.failed }
    }

    /// The same for a step that changes each state in place.
    pub(crate) fn run(&mut self, step: &dyn Fn(&mut Steps<'a, 'options>, &mut State) -> Result<(), Diagnostic>) {
        let mut position = 0;
        while let Some((steps, state)) = self.active.get_mut(position) {
            match steps.guard(|steps| step(steps, state)) {
                Ok(()) => position += 1,
                Err(error) => self.failed.push(self.active.remove(position).0.end(Err(error))),
            }
        }
    }
}

impl<'options> Batch<'_, 'options, Compiled> {
    /// In no particular order.
    pub(crate) fn finish(self) -> Vec<Outcome<'options>> {
        self.active.into_iter().map(|(steps, compiled)| steps.end(Ok(compiled))).chain(self.failed).collect()
    }
}
