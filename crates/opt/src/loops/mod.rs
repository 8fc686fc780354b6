//! Passes on natural loops.

pub(crate) mod invariants;
pub(crate) mod rotate;
mod shape;
pub(crate) mod unroll;
pub(crate) mod widen;
