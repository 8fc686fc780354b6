//! Which lines of [`rules!`](crate::rules) apply to a function. Nothing is noted unless it is asked
//! for.

use std::cell::RefCell;
use std::panic::Location;

use crate::graph::builder::Builder;

/// One application of a combiner rule or a selection pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Firing {
    /// Where the rule is written.
    pub location: &'static Location<'static>,
    /// Several rules may have one name.
    pub name: &'static str,
}

impl<'a> Builder<'a> {
    /// Has each rule and pattern that fires add itself to `firings`.
    #[doc(hidden)]
    pub fn note_firings(&mut self, firings: &'a RefCell<Vec<Firing>>) {
        self.firings = Some(firings);
    }

    /// Notes that the rule on the caller's line applies.
    #[doc(hidden)]
    #[track_caller]
    pub fn note_firing(&self, name: &'static str) {
        if let Some(firings) = self.firings {
            firings.borrow_mut().push(Firing { location: Location::caller(), name });
        }
    }
}
