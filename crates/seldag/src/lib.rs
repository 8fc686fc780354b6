//! A retargetable SelectionDAG code generator that stands in for llc.
//!
//! ```
//! use seldag::{FileType, Options};
//!
//! let options =
//!     Options::new().with_triple("hexagon-unknown-elf").with_file_type(FileType::Object);
//! let log = &mut std::io::stderr();
//! let object = seldag::compile("answer.ll", "@answer = global i32 42".into(), &options, log)?;
//! assert!(object.starts_with(b"\x7fELF"));
//!
//! let input = "\n@answer = global i32 4.2";
//! let error = seldag::compile("odd.ll", input.into(), &options, log).unwrap_err();
//! assert_eq!(error.line_and_column(), Some((2, 22)));
//! # Ok::<(), seldag::Diagnostic>(())
//! ```
//!
//! [`compile`] takes text or bitcode to bytes in memory. It keeps no global state, so any number of
//! threads may call it at once. [`ir`] walks, builds, edits and prints modules, a [`Jit`] runs them
//! in this process, and [`target`] has all that a new target needs.
//!
//! The default feature `cli` adds the command, with its parser of arguments and its page.

#![deny(missing_docs)]

pub mod ir;
mod options;
pub mod target;

pub use options::Options;
pub use seldag_base::Diagnostic;
#[cfg(feature = "cli")]
pub use seldag_cli::command_line;
pub use seldag_driver::config::{FileType, FramePointer, OptLevel, RelocationModel};
#[cfg(unix)]
pub use seldag_jit::{Jit, ModuleId};

/// Compiles the LLVM IR in `input`, which errors call `file_name`.
///
/// Warnings, dumps and timings go to `log`. A failure to write them does not fail the compilation.
pub fn compile(
    file_name: &str,
    input: Vec<u8>,
    options: &Options,
    log: &mut dyn std::io::Write,
) -> Result<Vec<u8>, Diagnostic> {
    let products = seldag_driver::compile::compile(file_name, input, &options.config, log)?;
    Ok(products.bytes)
}
