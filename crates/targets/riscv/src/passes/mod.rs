//! RISC-V's answers to the machine passes, and its own passes.

mod extensions;
pub mod frame;
pub mod hooks;
mod pair_moves;
mod save_groups;
