//! A module as assembly text.

pub(crate) mod names;
mod write;
