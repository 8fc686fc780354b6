//! The conditions of `jcc`, `setcc` and `cmovcc`, which take one as their last use.

use seldag_machine::Operand;

/// In the order of their encodings. Below and above are unsigned, less and greater signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionCode {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

use ConditionCode::*;

/// Each with its spellings, the usual one first.
const ALL: [(ConditionCode, &str); 16] = [
    (Overflow, "o"),
    (NoOverflow, "no"),
    (Below, "b c nae"),
    (AboveOrEqual, "ae nb nc"),
    (Equal, "e z"),
    (NotEqual, "ne nz"),
    (BelowOrEqual, "be na"),
    (Above, "a nbe"),
    (Sign, "s"),
    (NoSign, "ns"),
    (Parity, "p pe"),
    (NoParity, "np po"),
    (Less, "l nge"),
    (GreaterOrEqual, "ge nl"),
    (LessOrEqual, "le ng"),
    (Greater, "g nle"),
];

impl ConditionCode {
    pub fn from_number(number: u8) -> Self {
        ALL[usize::from(number)].0
    }

    /// The condition that this operand was made [from](From).
    pub fn of(operand: Operand) -> Self {
        Self::from_number(operand.immediate().expect("a condition is an immediate") as u8)
    }

    pub fn named(name: &str) -> Option<Self> {
        ALL.iter().find(|(_, names)| names.split(' ').any(|own| own == name)).map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        ALL[self as usize].1.split(' ').next().unwrap_or_default()
    }

    /// The one that holds exactly when this does not.
    pub fn inverse(self) -> Self {
        Self::from_number(self as u8 ^ 1)
    }
}

impl From<ConditionCode> for Operand {
    fn from(condition: ConditionCode) -> Self {
        Self::Immediate(condition as i64)
    }
}
