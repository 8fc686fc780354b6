//! What a function reports about its live values.

use crate::ids::Label;

/// Where a value is. Registers go by their DWARF numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In a register.
    Register(u8),
    /// It is a register plus an offset.
    Direct(u8, i32),
    /// In memory, at a register plus an offset.
    Indirect(u8, i32),
    /// It is this number.
    Constant(i64),
}

/// What is known at one place in the code.
#[derive(Clone, Debug)]
pub struct Record {
    /// The user's name for it.
    pub id: u64,
    /// The place.
    pub label: Label,
    /// Each value, with its size in bytes.
    pub locations: Vec<(Location, u16)>,
    /// The registers that are live after a patch point, with their sizes.
    pub live: Vec<(u8, u8)>,
}

/// The records of one function.
#[derive(Clone, Debug)]
pub struct StackMap {
    /// The size of its frame, unless that varies.
    pub frame_bytes: Option<u64>,
    /// In the order of the code.
    pub records: Vec<Record>,
}
