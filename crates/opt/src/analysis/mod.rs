//! Questions about code. Nothing here changes a function.

pub(crate) mod alias;
pub(crate) mod conditions;
pub(crate) mod effects;
pub(crate) mod fold;
pub(crate) mod initializers;
pub(crate) mod known;
pub(crate) mod pointers;
pub(crate) mod size;
