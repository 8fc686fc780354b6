//! The instructions that the main table lacks, by mnemonic: those of the system and of vectors.
//!
//! They name no symbol, so a row is only a word and the operands that go into it. The table is
//! built when text first needs it.

mod row;
mod system;
mod vector;

use std::sync::LazyLock;

pub use self::row::ExtensionRow;
use self::row::Table;
pub use self::vector::VECTOR_ALIASES;
pub use crate::isa::syntax::{Operand, UNMASKED};

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    system::add_rows(&mut table);
    vector::add_rows(&mut table);
    table
});
