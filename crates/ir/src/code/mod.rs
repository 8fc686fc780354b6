//! The code of a function: values, instructions, blocks and attributes. Nothing here needs the
//! module.

pub(crate) mod attributes;
pub(crate) mod body;
pub(crate) mod call_site;
mod copies;
pub(crate) mod debug_record;
mod edits;
pub(crate) mod instruction;
pub(crate) mod intrinsic;
pub(crate) mod intrinsic_name;
pub(crate) mod local_names;
pub(crate) mod operators;
pub(crate) mod prototype;
mod span;
pub(crate) mod values;
