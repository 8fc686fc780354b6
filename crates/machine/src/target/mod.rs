//! The hooks that a target implements, and the types that they exchange with the passes.

pub mod access_merging;
pub mod branches;
pub mod debuggable;
pub mod frame;
pub mod hardware_loops;
pub mod hooks;
pub mod memory_operands;
pub mod outlining;
pub mod pass;
pub mod predication;
pub mod scheduling;
pub mod two_address;
