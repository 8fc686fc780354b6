//! The vector extension: its registers, its instructions, and the mode that those run in.

pub mod mode;
pub mod operands;
pub mod registers;
pub mod shape;
pub mod spelling;
pub mod table;

pub mod tables;
