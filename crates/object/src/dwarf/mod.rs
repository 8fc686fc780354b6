//! Debug information.

mod bytecode;
pub(crate) mod code_map;
mod operands;
mod sections;
mod skeleton;
mod split_unit;

pub use self::bytecode::Bytecode;
pub use self::code_map::{CodeMap, CodePoint, CodeStep};
pub use self::sections::{Dwarf, SplitSections};
