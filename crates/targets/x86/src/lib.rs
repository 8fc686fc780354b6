//! The x86-64 target of seldag, for ELF and the System V ABI.
//!
//! The folders follow a function's way: `lower` answers the DAG phases, `select` has the patterns,
//! `passes` answers the machine passes, and `emit` encodes and prints. All of them read `isa`.

mod emit;
mod help;
mod isa;
mod lower;
mod passes;
mod select;
mod target;

pub use target::X86;
