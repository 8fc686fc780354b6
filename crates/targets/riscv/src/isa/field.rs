//! The operands of instructions, and where their bits lie in an instruction word.

/// Runs of bits: where each starts in the instruction, where in the number, and how long it is.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    runs: &'static [(u8, u8, u8)],
    /// How many bits a signed number has. An unsigned one has all 32.
    width: u32,
}

impl Layout {
    pub const NONE: Self = Self::unsigned(&[]);

    pub const fn unsigned(runs: &'static [(u8, u8, u8)]) -> Self {
        Self { runs, width: 32 }
    }

    /// The first run ends in the sign.
    pub const fn signed(runs: &'static [(u8, u8, u8)]) -> Self {
        Self { runs, width: (runs[0].1 + runs[0].2) as u32 }
    }

    pub fn is_empty(self) -> bool {
        self.runs.is_empty()
    }

    pub fn place(self, number: i32) -> u32 {
        self.runs.iter().fold(0, |word, &(to, from, length)| {
            word | (number as u32 >> from & ((1 << length) - 1)) << to
        })
    }

    pub fn read(self, word: u32) -> i32 {
        let bits = self
            .runs
            .iter()
            .fold(0, |bits, &(from, to, length)| bits | (word >> from & ((1 << length) - 1)) << to);
        (bits << (32 - self.width)) as i32 >> (32 - self.width)
    }

    pub fn holds(self, number: i64) -> bool {
        i64::from(self.read(self.place(number as i32))) == number
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Rd,
    Rs1,
    Rs2,
    /// The same three for float registers, and a third source.
    Fd,
    Fs1,
    Fs2,
    Fs3,
    /// An even register, which stands for the next one too.
    RdPair,
    Rs2Pair,
    /// `rs1` in parentheses, after the offset if one follows here.
    Base,
    Immediate,
    StoreOffset,
    /// That of a prefetch, which is a multiple of 32.
    LineOffset,
    /// The high 20 bits of a word.
    Upper,
    BranchTarget,
    JumpTarget,
    /// Its top bit is for RV64 only.
    Shift,
    WordShift,
    /// A control register, and a number to write there.
    Csr,
    CsrImmediate,
    /// The kinds of access before and after a fence.
    Predecessors,
    Successors,
    /// Which byte of a word a cipher takes, and the number of a round of its key.
    Byte,
    Round,
    /// An index into [`float_constants`](super::float_constants).
    FloatConstant,
    /// A rounding mode that must be `rtz`.
    Truncation,
    /// The operands of Zcmp; see [`push_pop`](super::push_pop).
    RegisterList,
    StackGrowth,
    StackRelease,
    FirstSaved,
    SecondSaved,
    /// The number of a may-be-operation, spelt as a suffix of the mnemonic.
    UnaryNumber,
    BinaryNumber,
    /// These two may be left out, and then keep the value that the table gives.
    Rounding,
    /// Acquire and release, spelt as a suffix of the mnemonic.
    Ordering,
}

/// By their numbers. Five and six are reserved.
pub const ROUNDINGS: [&str; 8] = ["rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"];
pub const TOWARDS_ZERO: i32 = 1;
pub const ORDERINGS: [&str; 4] = ["", ".rl", ".aq", ".aqrl"];
/// From the highest bit of a fence's set to the lowest.
pub const ACCESSES: &str = "iorw";

impl Field {
    pub fn layout(self) -> Layout {
        use Field::*;
        match self {
            Rd | Fd | RdPair => Layout::unsigned(&[(7, 0, 5)]),
            Rs1 | Fs1 | Base | CsrImmediate | FloatConstant => Layout::unsigned(&[(15, 0, 5)]),
            Rs2 | Fs2 | Rs2Pair | WordShift => Layout::unsigned(&[(20, 0, 5)]),
            Fs3 => Layout::unsigned(&[(27, 0, 5)]),
            Immediate => Layout::signed(&[(20, 0, 12)]),
            StoreOffset => Layout::signed(&[(25, 5, 7), (7, 0, 5)]),
            Upper => Layout::signed(&[(12, 0, 20)]),
            BranchTarget => Layout::signed(&[(31, 12, 1), (25, 5, 6), (8, 1, 4), (7, 11, 1)]),
            JumpTarget => Layout::signed(&[(31, 20, 1), (21, 1, 10), (20, 11, 1), (12, 12, 8)]),
            Shift => Layout::unsigned(&[(20, 0, 6)]),
            Csr => Layout::unsigned(&[(20, 0, 12)]),
            Predecessors => Layout::unsigned(&[(24, 0, 4)]),
            Successors | Round => Layout::unsigned(&[(20, 0, 4)]),
            LineOffset => Layout::signed(&[(25, 5, 7)]),
            Byte => Layout::unsigned(&[(30, 0, 2)]),
            RegisterList => Layout::unsigned(&[(4, 0, 4)]),
            StackGrowth | StackRelease => Layout::unsigned(&[(2, 0, 2)]),
            FirstSaved => Layout::unsigned(&[(7, 0, 3)]),
            SecondSaved => Layout::unsigned(&[(2, 0, 3)]),
            UnaryNumber => Layout::unsigned(&[(30, 4, 1), (26, 2, 2), (20, 0, 2)]),
            BinaryNumber => Layout::unsigned(&[(30, 2, 1), (26, 0, 2)]),
            Rounding | Truncation => Layout::unsigned(&[(12, 0, 3)]),
            Ordering => Layout::unsigned(&[(25, 0, 2)]),
        }
    }

    /// Which of `rd`, `rs1`, `rs2` and `rs3` it is, if it is a register.
    pub fn register_position(self) -> Option<usize> {
        use Field::*;
        match self {
            Rd | Fd | RdPair => Some(0),
            Rs1 | Fs1 | Base => Some(1),
            Rs2 | Fs2 | Rs2Pair => Some(2),
            Fs3 => Some(3),
            _ => None,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Fd | Self::Fs1 | Self::Fs2 | Self::Fs3)
    }

    pub fn is_offset(self) -> bool {
        matches!(self, Self::Immediate | Self::StoreOffset | Self::LineOffset)
    }

    /// Whether an instruction may have `value` here. `word_bits` is 32 or 64.
    pub fn allows(self, value: i64, word_bits: u32) -> bool {
        self.layout().holds(value)
            && match self {
                Self::Shift => value < word_bits.into(),
                Self::RdPair | Self::Rs2Pair => value % 2 == 0,
                Self::Round => value <= 10,
                Self::Truncation => value == TOWARDS_ZERO.into(),
                Self::RegisterList => value >= 4,
                _ => true,
            }
    }

    /// What `value` adds to the mnemonic, if that is where this field is spelt.
    pub fn suffix(self, value: i32) -> Option<String> {
        match self {
            Self::Ordering => Some(ORDERINGS[value as usize].into()),
            Self::UnaryNumber | Self::BinaryNumber => Some(format!(".{value}")),
            _ => None,
        }
    }
}

/// The largest immediate or offset.
pub const LARGEST_SHORT: i64 = 2047;

/// Whether `number` fits the twelve bits of an immediate or an offset.
pub fn is_short(number: i64) -> bool {
    (!LARGEST_SHORT..=LARGEST_SHORT).contains(&number)
}

/// The part of `number` that an immediate adds, after the rest has been rounded to a multiple of
/// 4096.
pub fn low_part(number: i64) -> i64 {
    number << 52 >> 52
}
