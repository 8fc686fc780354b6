//! What opcodes carry besides operands: conditions, extensions and the like.

use seldag_base::WideInt;
use seldag_machine::PhysicalRegister;

use crate::graph::bits::sign_extend;

seldag_base::index! {
    /// The register that joins a `Phi` to the `CopyToReg` in each predecessor.
    pub struct PhiId = "%phi";
}

seldag_base::index! {
    /// Something too large for an opcode to hold: see [`Extra`](crate::Extra).
    pub struct ExtraId = "extra";
}

/// Where a `CopyToReg` writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// A register of the target's.
    Physical(PhysicalRegister),
    /// The register of a successor's phi.
    Phi(PhiId),
}

/// Where a `CopyFromReg` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A register of the target's.
    Physical(PhysicalRegister),
    /// The virtual register of a value of an earlier block, which is the second operand.
    Definition,
}

/// What fills the high bits when a value gets wider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Extension {
    /// Junk.
    #[default]
    Any,
    /// Zeros.
    Zero,
    /// Copies of the top bit.
    Sign,
}

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// In two's complement.
    Signed,
    /// As a number from zero up.
    Unsigned,
}

impl Signedness {
    /// The extension that keeps the number.
    pub fn extension(self) -> Extension {
        self.pick(Extension::Sign, Extension::Zero)
    }

    /// `signed` or `unsigned`, as the case may be.
    pub fn pick<T>(self, signed: T, unsigned: T) -> T {
        if self == Self::Signed { signed } else { unsigned }
    }
}

/// What becomes of a result that its type cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overflow {
    /// It is junk.
    Undefined,
    /// It is the nearest value that fits.
    Saturate,
}

/// What an `AtomicUpdate` leaves in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Update {
    /// The operand.
    Exchange,
    /// The operand and the old value, combined as two lanes would be. They are never multiplied.
    Combine(Reduction),
}

/// How the lanes of a vector are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// Their sum.
    Add,
    /// Their product.
    Mul,
    /// The bits set in all.
    And,
    /// The bits set in any.
    Or,
    /// The bits set in an odd number of them.
    Xor,
    /// The least.
    Min(Signedness),
    /// The greatest.
    Max(Signedness),
}

impl Reduction {
    /// The lane of `bits` bits that changes nothing.
    pub fn neutral(self, bits: u32) -> WideInt {
        match self {
            Self::Add | Self::Or | Self::Xor | Self::Max(Signedness::Unsigned) => {
                WideInt::zero(bits)
            }
            Self::Mul => WideInt::from_u64(bits, 1),
            Self::And | Self::Min(Signedness::Unsigned) => WideInt::ones(bits),
            Self::Min(Signedness::Signed) => WideInt::signed_max(bits),
            Self::Max(Signedness::Signed) => WideInt::signed_min(bits),
        }
    }
}

/// How `FoldLanes` combines a scalar with lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// As integers. They are never multiplied.
    Integers(Reduction),
    /// Floats are added from the first lane to the last.
    OrderedSum,
    /// Floats are added in any order.
    Sum,
    /// The least float, as `MinNum` finds it.
    Least,
    /// The greatest float, as `MaxNum` finds it.
    Greatest,
}

/// A comparison of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// Equal.
    Eq,
    /// Not equal.
    Ne,
    /// Less, signed.
    SLt,
    /// Less or equal, signed.
    SLe,
    /// Greater, signed.
    SGt,
    /// Greater or equal, signed.
    SGe,
    /// Less, unsigned.
    ULt,
    /// Less or equal, unsigned.
    ULe,
    /// Greater, unsigned.
    UGt,
    /// Greater or equal, unsigned.
    UGe,
}

impl Condition {
    /// The condition that holds when this one fails.
    pub fn inverse(self) -> Self {
        use Condition::*;
        [Ne, Eq, SGe, SGt, SLe, SLt, UGe, UGt, ULe, ULt][self as usize]
    }

    /// The same question with the operands exchanged.
    pub fn swapped(self) -> Self {
        use Condition::*;
        [Eq, Ne, SGt, SGe, SLt, SLe, UGt, UGe, ULt, ULe][self as usize]
    }

    /// An equivalent comparison with the number next to `bound`, an integer of `bits` bits: `< 5`
    /// is `<= 4`. There is none if that number would wrap.
    pub fn with_neighbour(self, bound: i64, bits: u32) -> Option<(Self, i64)> {
        use Condition::*;
        let least = self.signedness()?.pick(i64::MIN >> (64 - bits), 0);
        let greatest = !least;
        let (step, limit) =
            if matches!(self, SLt | SGe | ULt | UGe) { (-1, least) } else { (1, greatest) };
        if bound == limit {
            return None;
        }
        let other = [Eq, Ne, SLe, SLt, SGe, SGt, ULe, ULt, UGe, UGt][self as usize];
        Some((other, sign_extend(bound.wrapping_add(step) as u64, bits)))
    }

    /// The same comparison of unsigned numbers.
    pub fn as_unsigned(self) -> Self {
        use Condition::*;
        [Eq, Ne, ULt, ULe, UGt, UGe, ULt, ULe, UGt, UGe][self as usize]
    }

    /// `None` for equality, which holds either way.
    pub fn signedness(self) -> Option<Signedness> {
        match self {
            Self::Eq | Self::Ne => None,
            _ if self == self.as_unsigned() => Some(Signedness::Unsigned),
            _ => Some(Signedness::Signed),
        }
    }

    /// Whether it holds for operands in this order, compared with its own signedness.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::SLt | Self::ULt => order.is_lt(),
            Self::SLe | Self::ULe => order.is_le(),
            Self::SGt | Self::UGt => order.is_gt(),
            Self::SGe | Self::UGe => order.is_ge(),
        }
    }
}

/// A comparison of floats. `O` fails on a NaN and `U` holds.
///
/// Each one's number is the set of outcomes that it accepts: 1 equal, 2 greater, 4 less, 8
/// unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatCondition {
    /// No outcome.
    Never,
    /// Equal.
    OEq,
    /// Greater.
    OGt,
    /// Greater or equal.
    OGe,
    /// Less.
    OLt,
    /// Less or equal.
    OLe,
    /// Less or greater.
    ONe,
    /// Neither is a NaN.
    Ordered,
    /// Either is a NaN.
    Unordered,
    /// Equal or unordered.
    UEq,
    /// Greater or unordered.
    UGt,
    /// Not less.
    UGe,
    /// Less or unordered.
    ULt,
    /// Not greater.
    ULe,
    /// Not equal.
    UNe,
    /// Every outcome.
    Always,
}

impl FloatCondition {
    /// The condition that accepts a set of outcomes.
    pub fn accepting(outcomes: u8) -> Self {
        use FloatCondition::*;
        [
            Never, OEq, OGt, OGe, OLt, OLe, ONe, Ordered, Unordered, UEq, UGt, UGe, ULt, ULe, UNe,
            Always,
        ][usize::from(outcomes)]
    }

    /// The condition that holds when this one fails.
    pub fn inverse(self) -> Self {
        Self::accepting(self as u8 ^ Self::Always as u8)
    }

    /// The same question with the operands exchanged.
    pub fn swapped(self) -> Self {
        let outcomes = self as u8;
        let symmetric = outcomes & Self::UEq as u8;
        let greater = outcomes & Self::OGt as u8;
        let less = outcomes & Self::OLt as u8;
        Self::accepting(symmetric | greater << 1 | less >> 1)
    }
}

/// Where inline assembly wants a result or an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssemblyOperand {
    /// In any register that suits its type.
    Register,
    /// A result that is written before the operands are all read.
    EarlyClobber,
    /// In this register.
    Physical(PhysicalRegister),
    /// An operand in the register of that result.
    Tied(u8),
    /// As this number.
    Immediate(i64),
    /// As the name of its symbol.
    Symbol,
    /// In a register or as a stack slot. The next operand is a displacement from it.
    Base,
}
