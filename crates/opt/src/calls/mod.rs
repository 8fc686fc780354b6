//! Passes on calls.

pub(crate) mod arguments;
mod cost;
pub(crate) mod inline;
mod legality;
mod locations;
mod pads;
mod remarks;
mod splice;
pub(crate) mod tail;
