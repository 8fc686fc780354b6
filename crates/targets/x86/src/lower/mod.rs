//! What the DAG phases ask of x86-64.

mod abi;
mod atomics;
mod constraints;
pub mod hooks;
mod scalar;
mod wide;
