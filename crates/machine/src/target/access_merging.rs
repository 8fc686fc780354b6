//! The hooks with which neighbouring loads and stores are merged.

use crate::ir::instruction::{InstructionData, Operand};

/// A load or a store that moves its bits unchanged, at a constant offset from a base.
#[derive(Clone, Copy, Debug)]
pub struct PlainAccess {
    /// A register or a slot.
    pub base: Operand,
    /// In bytes.
    pub offset: i64,
    /// In bytes, and a power of two.
    pub size: u32,
    /// Otherwise it loads.
    pub is_store: bool,
    /// The register that is loaded, or the register or number that is stored.
    pub value: Operand,
}

/// Takes loads and stores apart, and builds wider ones. It enables the pass `merge-accesses`, which
/// assumes that the target is little-endian.
pub trait AccessMerging {
    /// What `data` does, if it is a plain access.
    fn as_plain_access(&self, data: &InstructionData) -> Option<PlainAccess>;

    /// One instruction for `access`, which is aligned to its size.
    fn plain_access(&self, access: PlainAccess) -> Option<InstructionData>;
}
