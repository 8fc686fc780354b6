//! The Hexagon target of seldag. Its folders follow a function on its way through the compiler.
//!
//! | folder | job |
//! |---|---|
//! | `isa` | describes the processor: registers, instructions, versions |
//! | `lower` | says which types and operations are legal, and rewrites the others |
//! | `select` | holds the patterns that turn legal nodes into instructions |
//! | `passes` | holds the hooks and passes that work on machine code |
//! | `emit` | forms packets, and writes them as bytes or as text |

mod emit;
mod help;
pub mod isa;
mod lower;
mod passes;
mod select;
mod target;

pub use target::Hexagon;
