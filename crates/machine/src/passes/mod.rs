//! The transformations other than scheduling, register allocation and frame layout.

pub mod custom_insert;
pub mod layout;
pub mod optimize;
pub mod outline;
