//! Passes that take values out of memory, and remove needless traffic to it.

mod aggregates;
pub(crate) mod copies;
pub(crate) mod dead_stores;
mod expand;
mod objects;
mod promote;
mod split;
pub(crate) mod sroa;
