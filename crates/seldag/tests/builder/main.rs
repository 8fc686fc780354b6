//! The builder as a front end uses it, and the verifier beside LLVM's.

mod c_abi;
mod common;
mod completeness;
mod debug_info;
mod errors;
mod mutations;
mod rejected;
mod tutorial;
mod variables;
