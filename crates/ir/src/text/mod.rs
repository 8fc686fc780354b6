//! The reader of LLVM's text format.
//!
//! A skim finds where each top-level entity starts, jumping over anything in brackets. With every
//! name known, the entities other than function bodies are then read in order. A body is read
//! later, by whichever thread wants it. All of it is linear in the text, and recursion stops at
//! [`MAX_NESTING`](crate::MAX_NESTING).

mod attributes;
pub(crate) mod body;
mod calls;
mod constants;
mod cursor;
mod fragments;
mod globals;
mod instructions;
mod lint;
mod literals;
mod metadata;
mod names;
mod parser;
pub(crate) mod read;
mod records;
mod scan;
mod skim;
pub(crate) mod tables;
mod types;
