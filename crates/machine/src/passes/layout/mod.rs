//! Orders the blocks of allocated code, and leaves as few branches as it can.
//!
//! These passes run after [`frame`](crate::frame()). Any but [`remove_jumps`] may be left out.

mod branch_folding;
mod fall_through;
mod placement;
mod speculate;
mod tail_duplication;
mod tail_merging;

pub use branch_folding::{return_conditionally, simplify_branches};
pub use fall_through::remove_jumps;
pub use placement::place_blocks;
pub use speculate::speculate_edges;
pub use tail_duplication::duplicate_tails;
pub use tail_merging::merge_tails;
