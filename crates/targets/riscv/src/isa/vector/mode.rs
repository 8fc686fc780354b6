//! What a vector instruction needs of the processor's state, and the few fields of its own that no
//! register gives. All of it travels as one immediate operand.
//!
//! The size of a group (LMUL) is kept as the *ratio* SEW/LMUL. That fixes how many lanes fit, so
//! it is the same for every operand of an instruction, however wide its lanes are.

/// The static rounding modes of floats, as `frm` numbers them.
pub const TO_NEAREST_EVEN: u8 = 0;
pub const TOWARDS_ZERO: u8 = 1;
pub const DOWNWARDS: u8 = 2;
pub const UPWARDS: u8 = 3;
pub const TIES_AWAY: u8 = 4;
/// The instruction rounds as the processor does anyway, or not at all.
pub const DYNAMIC: u8 = 7;

/// The greatest ratio, as a logarithm: a byte for each 64 bits of a register.
pub const MAX_RATIO: u8 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// The logarithm of the bytes in a lane (SEW).
    pub width: u8,
    /// The logarithm of SEW/LMUL.
    pub ratio: u8,
    /// The lanes past the length keep their old values.
    pub keeps_tail: bool,
    /// So do those whose mask is clear.
    pub keeps_inactive: bool,
    /// For `frm` or `vxrm`, whichever the instruction reads.
    pub rounding: u8,
    /// It must raise no float exception.
    pub is_quiet: bool,
    /// Like `width`, for the offsets of an indexed access.
    pub index_width: u8,
    /// How many vectors take turns in a segment access.
    pub fields: u8,
}

impl Mode {
    pub fn new(width: u8, ratio: u8) -> Self {
        Self {
            width,
            ratio,
            keeps_tail: false,
            keeps_inactive: false,
            rounding: DYNAMIC,
            is_quiet: false,
            index_width: 0,
            fields: 1,
        }
    }

    /// One decimal digit for each field, so that a dump can be read.
    pub fn pack(self) -> i64 {
        let policies = u8::from(self.keeps_tail) + 2 * u8::from(self.keeps_inactive);
        let rounding = DYNAMIC - self.rounding;
        let is_quiet = self.is_quiet.into();
        let digits = [is_quiet, rounding, self.fields - 1, self.index_width, policies, self.width];
        digits.iter().chain([&self.ratio]).fold(0, |sum, &digit| 10 * sum + i64::from(digit))
    }

    pub fn unpack(number: i64) -> Self {
        let digit = |place| (number / 10i64.pow(place) % 10) as u8;
        Self {
            ratio: digit(0),
            width: digit(1),
            keeps_tail: digit(2) & 1 != 0,
            keeps_inactive: digit(2) & 2 != 0,
            index_width: digit(3),
            fields: digit(4) + 1,
            rounding: DYNAMIC - digit(5),
            is_quiet: digit(6) != 0,
        }
    }

    /// The logarithm of LMUL, for lanes of `width`.
    pub fn grouping(width: u8, ratio: u8) -> i8 {
        width as i8 + 3 - ratio as i8
    }

    /// How many registers a vector with lanes of `width` takes.
    pub fn registers(self, width: u8) -> u8 {
        1 << Self::grouping(width, self.ratio).max(0)
    }

    /// The operand of `vsetvli`.
    pub fn vtype(self) -> u32 {
        let grouping = Self::grouping(self.width, self.ratio) as u32 & 7;
        let agnostic = u32::from(!self.keeps_tail) | u32::from(!self.keeps_inactive) << 1;
        grouping | u32::from(self.width) << 3 | agnostic << 6
    }
}
