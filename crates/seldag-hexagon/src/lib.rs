//! The Hexagon target of seldag.

mod frame;
mod machine;
pub mod op;
pub mod registers;
pub mod relocation;
mod subtarget;
pub mod table;

pub use machine::Machine;
pub use registers::TABLES;
pub use subtarget::{Environment, Features, Subtarget, UnknownCpu};
pub use table::{fits, is_extendable, opposite, predicated};
