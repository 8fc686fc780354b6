//! The facts of the architecture: registers, instructions, encodings and extensions.

pub mod condition;
pub mod descriptions;
pub mod features;
pub mod memory;
pub mod processors;
pub mod register_names;
pub mod registers;
pub mod relocation;
pub mod row;
pub mod subtarget;
pub mod table;
