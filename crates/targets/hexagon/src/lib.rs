//! The Hexagon target of seldag.

mod abi;
mod conditional;
mod emit;
mod format;
mod frame;
mod hvx;
mod intrinsics;
mod lowering;
mod machine;
mod object;
pub mod op;
pub mod registers;
mod relocation;
mod select;
mod status;
mod subtarget;
pub mod table;
mod target;
mod vector_lowering;

pub use emit::{emit_assembly, emit_function};
pub use lowering::Lowering;
pub use machine::Machine;
pub use registers::TABLES;
use seldag_target::{AssemblyError, Output};
pub use subtarget::{Environment, Features, Subtarget, UnknownCpu};
pub use table::{fits, is_extendable, opposite, predicated};
pub use target::Hexagon;
