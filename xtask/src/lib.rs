//! What the development tasks and the integration tests share.

pub mod toolchain;
