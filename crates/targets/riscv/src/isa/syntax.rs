//! The operands of the instructions that the main table lacks, as assembly text has them.

use crate::isa::field::Field;

/// Set unless a vector instruction has `v0.t`.
pub const UNMASKED: u32 = 1 << 25;

/// What a place between commas holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A scalar register, as in the base instructions.
    Plain(Field),
    /// `(rs1)`.
    Address,
    /// This integer register, which takes no bits.
    Register(u8),
    /// The index of `cm.jalt`, from 32 to 255.
    CallIndex,
    /// The six bits of a vector rotation's amount.
    Rotation,
    /// A number with no sign: its lowest bit in the word, and its width.
    Unsigned(u8, u8),
    /// Five bits with a sign, in the place of `rs1`.
    Signed,
    /// A vector register, and its lowest bit in the word.
    Vector(u8),
    /// `v0`, which takes no bits.
    Carry,
    /// `v0.t`, or nothing.
    Mask,
    /// The rest of the operands of `vsetvli`, such as `e32, m1, ta, ma`.
    VectorType,
}
