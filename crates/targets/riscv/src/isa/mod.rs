//! The facts of the architecture: registers, instructions, encodings and extensions.

pub mod aliases;
pub mod atomics;
pub mod compressed;
pub mod constants;
pub mod descriptions;
pub mod extensions;
pub mod features;
pub mod field;
pub mod float_constants;
pub mod processors;
pub mod push_pop;
pub mod register_file;
pub mod registers;
pub mod relocation;
pub mod subtarget;
pub mod syntax;
pub mod table;
#[cfg(test)]
mod tests;

pub mod vector;
