//! A retargetable SelectionDAG code generator that stands in for llc.
//!
//! ```
//! use seldag::{FileType, Options};
//!
//! let options = Options::new().with_triple("hexagon-unknown-elf").with_file_type(FileType::Object);
//! let object = seldag::compile("answer.ll", "@answer = global i32 42".into(), &options, &mut std::io::stderr())?;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), seldag::Diagnostic>(())
//! ```

mod command_line;
mod compile;
mod debug;
mod explain;
mod globals;
pub mod ir;
mod options;
mod pipeline;
mod record;
pub mod target;
mod targets;
mod trace;
mod view;

pub use command_line::command_line;
pub use compile::compile;
pub use options::{FileType, FramePointer, OptLevel, Options, RelocationModel};
pub use seldag_base::Diagnostic;
