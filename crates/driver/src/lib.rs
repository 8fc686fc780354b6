//! Takes a module from bytes to bytes: reads it, runs each function through the passes, and writes
//! the output.
//!
//! | start at | for |
//! |---|---|
//! | `passes.rs` | the pass table |
//! | [`compile`] | the steps for a whole module |
//! | `pipeline.rs` | the steps for one function |
//! | [`config`] | all that can be chosen |
//!
//! This is the only shared crate that names the built-in targets.

pub mod compile;
pub mod config;
pub mod files;
mod in_process;
mod listing;
mod optimize;
mod outline;
pub mod output;
mod passes;
mod pipeline;
mod plan;
pub mod record;
pub mod remarks;
mod routines;
pub mod source;
mod stack_use;
pub mod targets;
mod trace;
mod unit;
pub mod warning_flags;
mod warnings;
mod workers;
