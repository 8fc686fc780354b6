//! From an allocated function to its bytes or its assembly text.
//!
//! `function` walks the code, and `operands` makes an `operation` of each instruction. That goes to
//! `encode` and `layout`, or to `print`. The `assembler` makes operations of text.

mod assembler;
mod encode;
mod format;
mod function;
mod layout;
mod loops;
mod operands;
mod operation;
mod output;
mod print;
mod stack_map;
#[cfg(test)]
mod tests;
mod threads;
mod zmm;

pub use self::assembler::emit_assembly;
pub use self::encode::NOP_BYTE;
pub use self::format::{object_format, protection_note};
pub use self::function::emit_function;
