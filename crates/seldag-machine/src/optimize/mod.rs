//! Optimisations of machine SSA. Each is a function of its own, and [`PASSES`] lists them in a good order.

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

pub use chains::{Definitions, Users};

use seldag_base::AliasTables;

pub(crate) use self::chains::use_counts;
pub(crate) use self::dead_code::remove_dead_code;
use crate::{Function, MachineTarget, schedule};

/// An optimisation of a function.
pub type Pass = fn(&mut Function, &dyn MachineTarget, &AliasTables);

/// Each pass with its name, in order.
pub const PASSES: &[(&str, Pass)] = &[
    ("merge accesses", merge_accesses::merge_accesses),
    ("remove redundancy", |function, target, _| redundancy::remove_redundancy(function, target)),
    ("remove dead code", |function, target, _| dead_code::remove_dead_code(function, target)),
    ("convert ifs", |function, target, _| if_convert::convert_ifs(function, target)),
    ("predicate selects", |function, target, _| predicate::predicate_selects(function, target)),
    ("form hardware loops", |function, target, _| hardware_loops::form_hardware_loops(function, target)),
    ("hoist invariants", |function, target, _| hoist::hoist_invariants(function, target)),
    ("sink", |function, target, _| sink::sink(function, target)),
    ("rebase late users", |function, target, _| late_users::rebase_late_users(function, target)),
    ("post-increment", |function, target, _| post_increment::form_post_increments(function, target)),
    ("pipeline loops", schedule::pipeline_loops),
    ("schedule", schedule::schedule_blocks),
];
