//! A body while passes change it, and the edits that several passes share.

pub(crate) mod build;
pub(crate) mod compact;
pub(crate) mod duplicate;
pub(crate) mod editor;
pub(crate) mod records;
pub(crate) mod ssa;
