//! Keeps the work on a function's variables linear in its size.
//!
//! Thousands of variables that change at thousands of places would take quadratic time, and
//! quadratic space in the output. Once the budget is spent, what is left has no location.

/// The steps that each instruction and each record pays for.
const STEPS_PER_ITEM: usize = 64;
/// Those that any function may take.
const FREE_STEPS: usize = 1 << 16;

pub(super) struct Budget(usize);

impl Budget {
    pub fn new(items: usize) -> Self {
        Self(FREE_STEPS + STEPS_PER_ITEM * items)
    }

    /// Fails if there are not so many steps left.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.checked_sub(steps)?;
        Some(())
    }
}
