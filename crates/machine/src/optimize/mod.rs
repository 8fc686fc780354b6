//! Optimisations of machine SSA. Each is a function of its own, and the driver's pass table gives
//! their order.

mod chains;
mod dead_code;
mod hardware_loops;
mod hoist;
mod if_convert;
mod late_users;
mod merge_accesses;
mod post_increment;
mod predicate;
mod redundancy;
mod sink;

pub(crate) use chains::use_counts;
pub use chains::{Definitions, Users};
pub use dead_code::remove_dead_code;
pub use hardware_loops::form_hardware_loops;
pub use hoist::hoist_invariants;
pub use if_convert::convert_ifs;
pub use late_users::rebase_late_users;
pub use merge_accesses::merge_accesses;
pub use post_increment::form_post_increments;
pub use predicate::predicate_selects;
pub use redundancy::remove_redundancy;
pub use sink::sink;
