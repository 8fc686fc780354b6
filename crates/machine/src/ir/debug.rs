//! The request for a function's debug information, and what frame layout adds to it.

use seldag_base::{BitSet, IndexVec};

use crate::ir::ids::{Origin, Slot};
use crate::ir::value_notes::ValueNotes;

/// Asks for a function to be described, and collects the answers.
#[derive(Clone, Debug)]
pub struct Debugging {
    /// The IR instructions that have a place in the source.
    pub located: BitSet<Origin>,
    /// Set once the frame is built: the DWARF number of the register from which the body reaches
    /// its locals.
    pub frame_base: u8,
    /// Set with it: a DWARF register and an offset, for each slot that takes room.
    pub slots: IndexVec<Slot, Option<(u8, i64)>>,
    /// Whether every packet is to have a label and a step in the map, for `seldag view`.
    pub lists_code: bool,
    /// Given if the values of its variables are to be followed.
    pub(crate) values: Option<Box<ValueNotes>>,
}

impl Debugging {
    /// A request, with no answers yet.
    pub fn new(located: BitSet<Origin>) -> Self {
        Self { located, frame_base: 0, slots: IndexVec::new(), lists_code: false, values: None }
    }
}
