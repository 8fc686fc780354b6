//! RISC-V's answers to the machine passes, and its own passes.

mod debug;
mod extensions;
mod far_fields;
pub mod frame;
pub mod hooks;
mod merging;
mod outlining;
mod pair_moves;
mod predication;
mod save_groups;
mod selects;
mod timing;
mod vector;
mod zero_tests;
