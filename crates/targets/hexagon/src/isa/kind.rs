//! The kinds of instruction, and the parts of HVX that they take. Both decide what may share a
//! packet.

/// What an instruction does, as far as the rules for packets care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpKind {
    /// Arithmetic and logic.
    Alu,
    /// Shifts, bit operations and 64-bit arithmetic.
    Xtype,
    /// A multiplication.
    Multiply,
    /// Floating point.
    Float,
    /// Works on predicates or control registers.
    Control,
    /// Computes in HVX. Its loads and stores have the kinds of the scalar ones.
    Vector,
    /// Reads memory.
    Load,
    /// Writes memory.
    Store,
    /// A store of a value made in the same packet.
    NewStore,
    /// Loads, changes and stores back.
    Memop,
    /// Hints to the cache.
    Prefetch,
    /// Goes to a label.
    Jump,
    /// Goes to the address in a register.
    JumpRegister,
    /// Compares a value made in the same packet, and jumps.
    NewJump,
    /// A compare or transfer, and a jump, in one word.
    Compound,
    /// The compiler gives it a packet to itself. Assembly text may give it [`Company`].
    Solo,
    /// Has no word of its own.
    Pseudo,
    /// A sub-instruction of group A. Two sub-instructions make a duplex word.
    SubA,
    /// A sub-instruction of group L1.
    SubL1,
    /// A sub-instruction of group L2.
    SubL2,
    /// A sub-instruction of group S1.
    SubS1,
    /// A sub-instruction of group S2.
    SubS2,
}

impl OpKind {
    /// Whether assembly text can name such an instruction. Compounds and duplexes are written as
    /// the instructions that they join.
    pub fn is_spelled_out(self) -> bool {
        use OpKind::*;
        !matches!(self, Compound | Pseudo | SubA | SubL1 | SubL2 | SubS1 | SubS2)
    }
}

/// What the processor allows in the packet of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    /// Nothing else.
    None,
    /// Only arithmetic on integers.
    Arithmetic,
    /// In slot 1, only an instruction of the kind [`OpKind::Alu`].
    AluInSlot1,
    /// Whatever the other rules allow.
    Any,
}

/// What an instruction takes of HVX's four units: one that permutes, one that shifts, and two that
/// multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorUnits {
    /// None of them.
    None,
    /// Any one.
    Any,
    /// The two that multiply, or the other two.
    AnyTwo,
    /// The permute unit.
    Permute,
    /// The shift unit.
    Shift,
    /// The permute unit or the shift unit.
    PermuteOrShift,
    /// The permute unit and the shift unit.
    PermuteAndShift,
    /// Either multiplier.
    Multiply,
    /// Both multipliers.
    MultiplyTwo,
    /// All four.
    All,
}

impl VectorUnits {
    /// The permute unit's bit in a set of units.
    pub const PERMUTE: u8 = 0b0001;
    /// The shift unit's bit.
    pub const SHIFT: u8 = 0b0010;
    /// The bits of both multipliers.
    pub const MULTIPLIERS: u8 = 0b1100;
    /// The bits of all four units.
    pub const ALL: u8 = 0b1111;

    /// The sets of units on which the instruction can run. It needs one of these sets, whole.
    pub fn choices(self) -> &'static [u8] {
        match self {
            Self::None => &[0],
            Self::Any => &[Self::PERMUTE, Self::SHIFT, 0b0100, 0b1000],
            Self::AnyTwo => &[Self::PERMUTE | Self::SHIFT, Self::MULTIPLIERS],
            Self::Permute => &[Self::PERMUTE],
            Self::Shift => &[Self::SHIFT],
            Self::PermuteAndShift => &[Self::PERMUTE | Self::SHIFT],
            Self::Multiply => &[0b0100, 0b1000],
            Self::MultiplyTwo => &[Self::MULTIPLIERS],
            Self::PermuteOrShift => &[Self::PERMUTE, Self::SHIFT],
            Self::All => &[Self::ALL],
        }
    }
}
