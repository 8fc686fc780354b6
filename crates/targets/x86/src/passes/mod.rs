//! What the machine passes ask of x86-64, and its own passes.

mod biased_moves;
mod debug;
mod extensions;
mod flags;
mod frame;
mod halves;
pub mod hooks;
mod inserters;
mod operands;
mod shared_results;
mod shorten;
mod vectors;
mod x87_results;
