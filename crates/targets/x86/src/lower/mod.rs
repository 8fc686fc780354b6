//! What the DAG phases ask of x86-64.

mod abi;
pub mod hooks;
