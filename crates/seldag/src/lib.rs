//! A retargetable SelectionDAG code generator that stands in for llc.
//!
//! ```
//! use seldag::{FileType, Options};
//!
//! let options = Options::new().with_triple("hexagon-unknown-elf").with_file_type(FileType::Object);
//! let object = seldag::compile("answer.ll", "@answer = global i32 42".into(), &options, &mut std::io::stderr())?;
//! assert!(object.starts_with(b"\x7fELF"));
//!
//! let error = seldag::compile("odd.ll", "\n@answer = global i32 4.2".into(), &options, &mut std::io::stderr()).unwrap_err();
//! assert_eq!(error.line_and_column(), Some((2, 22)));
//! # Ok::<(), seldag::Diagnostic>(())
//! ```
//!
//! [`compile`] takes text or bitcode to bytes in memory. It keeps no global state, so any number of
//! threads may call it at once. [`ir`] walks, builds, edits and prints modules, and [`target`] has
//! all that a new target needs.
//!
//! The default feature `cli` adds the command, with its parser of arguments and its page.

#![deny(missing_docs)]
// Recordings, graphs and clang's warning flags are reached only from the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

#[cfg(feature = "cli")]
mod command_line;
mod compile;
mod debug;
#[cfg(feature = "cli")]
mod explain;
mod files;
mod globals;
pub mod ir;
mod options;
mod passes;
mod pipeline;
mod plan;
mod record;
mod stack_use;
pub mod target;
mod targets;
mod trace;
mod unit;
#[cfg(feature = "cli")]
mod view;
mod warnings;
mod workers;

#[cfg(feature = "cli")]
pub use command_line::command_line;
pub use compile::compile;
pub use options::{FileType, FramePointer, OptLevel, Options, RelocationModel};
pub use seldag_base::Diagnostic;
