//! Lowering: the legal types and operations, the calling convention and the intrinsics. [`hooks`]
//! is the entry, and hands each question of the DAG phases to one of the other modules.

mod abi;
pub(crate) mod c_abi;
mod float_division;
pub(crate) mod hooks;
pub(crate) mod hvx;
mod intrinsics;
pub(crate) mod nodes;
mod respell;
mod scalar;
pub(crate) mod types;
mod varargs;
mod vector;
