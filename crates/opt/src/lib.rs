//! A small, fast optimiser for the IR that front ends write.
//!
//! A [`Program`] knows the call graph, and what each finished function does. A function goes
//! through each [`Stage`] in an [`Editor`], on which a [`PassRunner`] runs each [`Pass`]. Each pass
//! is near linear, and leaves valid IR.
//!
//! | folder | its job |
//! |---|---|
//! | `edit/` | a body while it is edited, its debug records, and SSA construction |
//! | `analysis/` | constants, effects, aliasing and what is known of values |
//! | `simplify/` | folding, algebra, value numbering, load forwarding and dead code |
//! | `memory/` | scalar replacement of aggregates, dead stores and copies |
//! | `flow/` | branches: simplification, jump threading and selects |
//! | `loops/` | rotation, code motion, unrolling and induction variables |
//! | `calls/` | inlining, arguments and tail calls |
//! | `program/` | the call graph, inferred attributes and dead globals |

mod analysis;
mod calls;
mod edit;
mod flow;
mod loops;
mod memory;
mod pass;
mod program;
mod simplify;

pub use edit::compact::Compacted;
pub use edit::editor::{Editor, Stage};
pub use pass::{Pass, PassRunner};
pub use program::state::{Outcome, Program};
pub use program::summary::is_optimizable;
