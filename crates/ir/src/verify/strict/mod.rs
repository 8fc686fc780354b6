//! The rules of LLVM's verifier that code generation does not depend on. Only the library's
//! `verify` applies them, so that a front end learns what LLVM would say, and compiling pays
//! nothing. They assume that the other checks have passed, and are linear.

mod assembly;
pub(crate) mod attachments;
pub(crate) mod attributes;
mod calls;
pub(crate) mod flags;
mod globals;
mod instructions;
pub(crate) mod module;
