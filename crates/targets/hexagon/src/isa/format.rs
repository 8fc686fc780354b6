//! The kinds of operand field. The build script and the table's generator share this file with the
//! crate.

/// How a field holds its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A general register.
    Word,
    /// A pair of general registers.
    Pair,
    /// r0 to r7 and r16 to r23.
    ShortWord,
    /// A pair of those.
    ShortPair,
    /// r0 to r7.
    LowWord,
    /// A predicate register.
    Predicate,
    /// `m0` or `m1`.
    Modifier,
    /// A control register.
    Control,
    /// A pair of control registers.
    ControlPair,
    /// A word written in the same packet, as the distance back to its producer.
    New,
    /// An HVX register.
    Vector,
    /// A pair of HVX registers.
    VectorPair,
    /// Four HVX registers in a row.
    VectorQuad,
    /// One of the supervisor's registers.
    System,
    /// A pair of those.
    SystemPair,
    /// One of the registers of a guest system.
    Guest,
    /// A pair of those.
    GuestPair,
    /// An HVX predicate.
    VectorPredicate,
    /// A vector written in the same packet: which half of the producer's result, then the distance
    /// back to it.
    NewVector,
    /// A signed immediate.
    Signed {
        /// How many of its low bits are zero, and left out.
        scale: u8,
    },
    /// An unsigned immediate.
    Unsigned {
        /// How many of its low bits are zero, and left out.
        scale: u8,
    },
    /// An immediate that always has an extender.
    Extended,
    /// A distance from the packet, in words.
    Target,
    /// Part of the opcode.
    Fixed,
    /// The same register as the field at this position.
    Repeat(u8),
}

impl Format {
    /// Assembly text's name for the register with this number, or for the pair that starts there.
    pub fn spell(self, number: i32) -> String {
        let letter = match self {
            Self::Predicate => 'p',
            Self::Modifier | Self::Control | Self::ControlPair => 'c',
            Self::Vector | Self::VectorPair | Self::VectorQuad | Self::NewVector => 'v',
            Self::System | Self::SystemPair => 's',
            Self::Guest | Self::GuestPair => 'g',
            Self::VectorPredicate => 'q',
            _ => 'r',
        };
        match self.register_count() {
            1 => format!("{letter}{number}"),
            count => format!("{letter}{}:{number}", number + count - 1),
        }
    }

    /// How many registers it names, if it names any.
    pub fn register_count(self) -> i32 {
        match self {
            Self::Pair | Self::ShortPair | Self::ControlPair | Self::VectorPair => 2,
            Self::SystemPair | Self::GuestPair => 2,
            Self::VectorQuad => 4,
            _ => 1,
        }
    }

    /// Whether it is a pair of registers.
    pub fn is_pair(self) -> bool {
        self.register_count() == 2
    }

    /// Whether it names registers for which the compiler has no class, since only assembly text
    /// uses them.
    pub fn is_classless(self) -> bool {
        use Format::*;
        matches!(self, VectorQuad | System | SystemPair | Guest | GuestPair)
    }
}
