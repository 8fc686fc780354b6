//! Machine code: Hexagon's answers to the shared passes, and its own passes. [`hooks`] is the
//! entry.

mod combines;
mod debug;
mod extenders;
pub(crate) mod extractions;
mod frame;
mod hardware_loops;
pub(crate) mod hooks;
mod increments;
mod merging;
mod predication;
mod prologue;
pub(crate) mod qfloat_phis;
pub(crate) mod return_address;
pub(crate) mod sinking;
pub(crate) mod status;
pub(crate) mod timing;
pub(crate) mod vector_moves;
