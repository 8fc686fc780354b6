//! The data structures of machine code, with the queries and edits that need no target hooks.

pub mod assembly;
pub mod debug;
pub mod description;
pub mod edit;
pub mod frame;
pub mod function;
pub mod ids;
pub mod instruction;
pub mod print;
pub mod query;
pub mod registers;
pub mod stack_map;
pub mod unwind;
pub mod value_notes;
mod value_reports;
