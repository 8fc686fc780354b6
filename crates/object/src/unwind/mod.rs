//! A function's entry in `.eh_frame` or `.debug_frame`, and the exception table that its
//! personality routine reads.
//!
//! Both are plain data that refers to labels, so they serve ELF and text alike. Each function has a
//! common entry of its own, which linkers merge.

mod encoding;
mod personality;
mod rules;
mod tables;

pub use self::personality::PersonalityPointers;
pub use self::rules::{FrameRow, FrameRules, FrameTable};
pub use self::tables::{CallSite, Clause, Personality, Tables};
