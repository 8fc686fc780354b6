//! RISC-V's answers to the DAG phases.

mod abi;
mod c_abi;
pub mod extensions;
pub mod hooks;
pub mod intrinsics;

mod vector;
