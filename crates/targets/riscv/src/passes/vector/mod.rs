//! The machine passes for the vector unit.
//!
//! Until these run, a vector instruction is pure: its mode, its length and its mask are operands,
//! so the shared passes move and merge it like any other.

pub mod constraints;
pub mod frame;
pub mod lengths;
pub mod modes;
mod setting;
