//! Finds the faults that LLVM's parser and verifier see in a module's text, and that the reader
//! passes over because they lie in what it drops. It reads the text a second time, and only the
//! library's `verify` asks for it.

pub(super) mod attributes;
mod instructions;
mod module;
mod nodes;
