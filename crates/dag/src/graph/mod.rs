//! The graph itself: its nodes and types, the builder that makes and folds them, and the analyses
//! and the printer that every phase shares.
//!
//! It uses no other module of this crate, and knows a target only by its [`facts`].

pub(crate) mod bits;
pub(crate) mod builder;
pub(crate) mod dag;
pub(crate) mod facts;
pub(crate) mod fields;
pub(crate) mod fold;
pub(crate) mod glossary;
pub(crate) mod known_bits;
pub(crate) mod math;
pub(crate) mod memory;
pub(crate) mod opcode;
pub(crate) mod print;
pub(crate) mod sweep;
pub(crate) mod value_type;
pub(crate) mod vectors;
pub(crate) mod watch;
pub(crate) mod watched;

pub(crate) mod scalable;
