//! Optimisations of machine SSA, and the folding of reloads. Each is a function of its own, and the
//! driver's pass table gives their order.

mod cse;
pub(crate) mod dce;
mod fold_loads;
mod fold_reloads;
mod hardware_loops;
mod if_convert;
mod late_users;
mod licm;
mod merge_accesses;
mod post_increment;
mod predicate;
mod sink;
mod two_address;

pub use cse::remove_redundancy;
pub use dce::remove_dead_code;
pub use fold_loads::fold_loads;
pub use fold_reloads::fold_reloads;
pub use hardware_loops::form_hardware_loops;
pub use if_convert::convert_ifs;
pub use late_users::rebase_late_users;
pub use licm::hoist_invariants;
pub use merge_accesses::merge_accesses;
pub use post_increment::form_post_increments;
pub use predicate::predicate_selects;
pub use sink::sink;
pub use two_address::choose_ties;
