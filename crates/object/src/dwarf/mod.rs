//! Debug information.

pub(crate) mod code_map;
mod sections;

pub use self::code_map::{CodeMap, CodePoint};
pub use self::sections::Dwarf;
