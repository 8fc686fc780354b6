//! What the machine passes ask of x86-64, and its own passes.

mod frame;
pub mod hooks;
