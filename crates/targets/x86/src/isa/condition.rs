//! The conditions of `jcc`, `setcc` and `cmovcc`, which take one as their last use.

use seldag_machine::{Opcode, Operand};

use crate::isa::row::Kind;
use crate::isa::table::{self, op::*};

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

/// The predicates of `cmpps` and its relatives, by number.
pub const PREDICATES: &str = "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true \
    eq_os lt_oq le_oq unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os \
    ge_oq gt_oq true_us";

/// What dumps call each code, and then the two outcomes that take two flags.
pub const WORDS: &str = "overflow no_overflow below above_or_equal equal not_equal below_or_equal \
    above sign no_sign parity no_parity less greater_or_equal less_or_equal greater ordered_equal \
    unordered_or_unequal";

/// The word for `number` as the use at `position` of `opcode`, if that is a condition.
pub fn word(opcode: Opcode, position: usize, number: i64) -> Option<&'static str> {
    let (words, place) = match opcode {
        BRANCH_IF | BRANCH_IF_LOADED | SET_IF | SET_IF_LOADED | MOVE32_IF | MOVE64_IF
        | MOVE32_IF_LOADED | MOVE64_IF_LOADED | SELECT_XMM | SELECT_YMM | WITH_FLAG
        | WITH_CARRY => (WORDS, 1),
        STRING_FLAG | COUNTED_STRING_FLAG => (WORDS, 0),
        _ => {
            let row = table::row(opcode)?;
            let uses: usize = row.fields().iter().map(|field| field.use_count()).sum();
            let mnemonic = row.mnemonic(true);
            let words = match row.fields().last()?.kind {
                Kind::Condition => WORDS,
                Kind::Immediate if matches!(mnemonic, "cmpps" | "cmppd" | "cmpss" | "cmpsd") => {
                    PREDICATES
                }
                _ => return None,
            };
            (words, uses - 1)
        }
    };
    words.split(' ').nth(usize::try_from(number).ok()?).filter(|_| position == place)
}
