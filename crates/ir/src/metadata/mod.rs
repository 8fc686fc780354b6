//! Metadata nodes, and what they say about aliasing and the source.

pub(crate) mod aliasing;
pub(crate) mod built;
pub(crate) mod debug;
pub(crate) mod fields;
pub(crate) mod node;
