//! Facts that are computed from a function without changing it.

pub mod def_use;
pub mod frequency;
pub mod liveness;
pub mod slot_sharing;
pub mod verify;
