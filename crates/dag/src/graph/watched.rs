//! The list of the values that a debugger wants. [`watch`](super::watch) keeps it up to date.

use seldag_machine::{PartSource, ValuePart};

use crate::graph::dag::Value;

/// The bits of a DAG value from `start` on.
#[derive(Clone, Copy)]
pub(crate) struct Bits {
    pub value: Value,
    pub start: u32,
}

/// A part of an IR value that the DAG has.
pub(crate) type WatchedPart = ValuePart<Bits>;

/// The parts of the watched values.
#[derive(Default)]
pub(crate) struct Watched {
    pub in_dag: Vec<WatchedPart>,
    /// Those that depend on no node.
    pub settled: Vec<ValuePart>,
}

/// What a phase has made of the value of a [`WatchedPart`].
pub(crate) enum Sequel {
    /// This value of the new DAG has the part's bits.
    Becomes(Value),
    /// It equals this other value of the old DAG.
    Equals(Value),
    /// It has left the DAG for this source, which has just the bits of the value.
    Leaves(PartSource),
    /// The same for a pair of registers.
    LeavesInHalves([PartSource; 2]),
    Gone,
}
