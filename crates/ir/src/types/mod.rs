//! Types, and their layout in memory.

pub(crate) mod check;
pub(crate) mod data_layout;
pub(crate) mod table;
pub(crate) mod ty;

pub(crate) mod target;
