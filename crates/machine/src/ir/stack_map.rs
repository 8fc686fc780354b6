//! The stack maps of a function: what each site records.

/// How one value is recorded. The number of all but a constant is its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recorded {
    /// In the record itself. It takes no operand.
    Constant(i64),
    /// In a register, which is an operand.
    Register(u16),
    /// As the address of a slot. The slot and an offset are operands.
    Address(u16),
    /// In a slot, with the same operands.
    Memory(u16),
}

/// A `stackmap` or `patchpoint`.
///
/// The uses of its instruction are the site's number, its callee, and then the operands of what it
/// records. A callee of zero is not called. Unless the instruction is a call, a result is recorded
/// first.
#[derive(Clone, Debug)]
pub struct StackMapSite {
    /// The user's name for it.
    pub id: u64,
    /// How much code it sets aside.
    pub bytes: u32,
    /// Its record lists the registers that are live after it.
    pub is_patch_point: bool,
    /// In the order of the record.
    pub recorded: Vec<Recorded>,
}

/// What a function tells a runtime about its values.
#[derive(Clone, Debug, Default)]
pub struct StackMaps {
    /// By number.
    pub sites: Vec<StackMapSite>,
    /// Set once the frame is built, unless its size varies.
    pub frame_bytes: Option<u64>,
}
