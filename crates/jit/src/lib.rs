//! Loads compiled code into this process. All of seldag's `unsafe` is here; `seldag-link`, which
//! has none, computes the bytes.
//!
//! | module | its job |
//! |---|---|
//! | `jit` | the symbols of all modules, and which module uses which |
//! | `loaded` | one module's life: mapping, constructors, unwind tables, destructors |
//! | `memory` | pages that are writable or executable, and never both |
//! | `threads` | thread-local variables |
//! | `libraries` | the symbols of shared libraries |
//! | `debugger` | gdb's JIT interface |
//! | `program` | what `seldag run` does |

#![cfg(unix)]

mod debugger;
mod jit;
mod libraries;
mod loaded;
mod memory;
mod program;
mod threads;

pub use jit::{Jit, ModuleId};
pub use program::Program;
