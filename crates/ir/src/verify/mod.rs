//! The checks that let the rest of the compiler trust its input. They are linear, apart from
//! sorting each phi.

pub(crate) mod body;
mod flow;
pub(crate) mod globals;
mod instructions;
mod intrinsics;
pub(crate) mod operations;
pub(crate) mod strict;
mod verifier;
