//! Passes that change the control-flow graph outside loops.

pub(crate) mod chains;
pub(crate) mod empty_blocks;
pub(crate) mod selects;
pub(crate) mod simplify;
pub(crate) mod switches;
mod terminators;

pub(crate) mod threading;
