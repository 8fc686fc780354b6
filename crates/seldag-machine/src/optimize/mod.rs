//! Optimisations of machine SSA. Each is a function of its own, and [`PASSES`] lists them in a good order.

mod chains;
mod dead_code;
mod hoist;
mod if_convert;
mod post_increment;
mod predicate;
mod redundancy;
mod sink;

pub use chains::{Definitions, Users};

use crate::{Function, MachineTarget};

pub type Pass = fn(&mut Function, &dyn MachineTarget);

/// Each pass with its name, in order.
pub const PASSES: &[(&str, Pass)] = &[
    ("remove redundancy", redundancy::remove_redundancy),
    ("remove dead code", dead_code::remove_dead_code),
    ("convert ifs", if_convert::convert_ifs),
    ("predicate selects", predicate::predicate_selects),
    ("hoist invariants", hoist::hoist_invariants),
    ("sink", sink::sink),
    ("post-increment", post_increment::form_post_increments),
];
