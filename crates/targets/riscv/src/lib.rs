//! The RISC-V targets of seldag: RV32 and RV64, with their scalar extensions.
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

pub use target::{RISCV32, RISCV64, RiscV};
