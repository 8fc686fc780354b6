//! What the IR tells about memory: alias analysis, and the loads that it shows to be needless.

pub mod address_phis;
pub mod describe;
pub mod forward;
mod linear;
pub mod provenance;
