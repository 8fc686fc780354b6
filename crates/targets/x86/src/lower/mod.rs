//! What the DAG phases ask of x86-64.

mod abi;
mod atomics;
mod avx512;
pub(crate) mod c_abi;
mod constraints;
mod gathers;
pub mod hooks;
mod intrinsics;
mod runtime;
mod scalar;
mod threads;
mod variadic;
mod vector;
mod wide;
mod wrapping;
mod x87;
