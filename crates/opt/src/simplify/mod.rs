//! Passes that look at single instructions. `walk.rs` drives the simplifier, whose state is in
//! `simplifier.rs`, and the files of rules add its methods.

mod addresses;
mod arithmetic;
mod branches;
mod casts;
mod compares;
pub(crate) mod dead_code;
mod fact_table;
mod facts;
pub(crate) mod hints;
mod loads;
mod others;
mod simplifier;
pub(crate) mod walk;
