//! All that needs more than one function.

mod attributes;
mod liveness;
mod order;
mod references;
pub(crate) mod state;
pub(crate) mod summary;
