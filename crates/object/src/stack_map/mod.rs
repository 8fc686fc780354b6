//! Stack maps, which tell a runtime where live values are at chosen places in the code.

pub(crate) mod records;
mod write;

pub use self::records::{Location, Record, StackMap};
