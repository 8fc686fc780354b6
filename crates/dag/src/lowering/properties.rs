//! The small types in which a target's hooks are asked and answer.

use std::ops::RangeInclusive;

use seldag_machine::{PhysicalRegister, RegisterClass, Units};

use crate::graph::dag::Value;
use crate::graph::value_type::ValueType;

/// What the fast-math flags of a float operation allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FastMath {
    /// No operand or result is a NaN.
    pub has_no_nans: bool,
    /// Nor is any infinite, the sign of a zero does not matter, and the result may be rounded in
    /// another way than IEEE 754's.
    pub may_approximate: bool,
}

/// An address of the form `base + index * scale + offset`, where the base and the index are in
/// registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AddressingMode {
    /// Zero if there is no index.
    pub scale: u64,
    /// In bytes.
    pub offset: i64,
}

impl AddressingMode {
    /// `base + index * scale + offset`.
    pub fn new(scale: u64, offset: i64) -> Self {
        Self { scale, offset }
    }
}

/// The meaning of a letter among the constraints of inline assembly.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Constraint {
    /// Any register of a class.
    Class(RegisterClass),
    /// Consecutive registers, from the first of these that the statement does not use otherwise.
    StartingAt(&'static [PhysicalRegister]),
    /// The first register, with the second for the high half of a value that needs two.
    Pair(PhysicalRegister, PhysicalRegister),
    /// A scalable register or a group of them, as the type needs, with none of these units.
    Vector(Units),
    /// One of these constants.
    OneOf(&'static [i64]),
    /// A constant in a range.
    Immediate(RangeInclusive<i64>),
    /// The same as this letter of every target's, such as `m`.
    Like(char),
}

/// An input or an output of inline assembly.
#[derive(Clone, Copy, Debug)]
pub struct WrappedOperand<'a> {
    /// Its constraint without signs such as `=` and `&`.
    pub code: &'a str,
    /// Whether it is an output.
    pub is_output: bool,
    /// The size of its value.
    pub bytes: u32,
}

/// Code around inline assembly, which moves some operands between their places and ordinary ones.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Wrapping {
    /// A template to run first.
    pub before: String,
    /// A template to run last.
    pub after: String,
    /// The numbers of the operands that those two find in general registers.
    pub in_registers: Vec<usize>,
    /// Those that they find in memory, each with what it stands for in the user's template, in the
    /// first dialect and in Intel's.
    pub in_memory: Vec<(usize, [String; 2])>,
}

/// The atomic instructions of a target, each kind with the sizes in bytes that it can access.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Atomics {
    /// It selects `LoadLinked` and `StoreConditional`. Each update becomes a loop of those.
    LoadLinked(RangeInclusive<u32>),
    /// It selects `CompareExchange` and `AtomicUpdate`. That suits a processor that restricts what
    /// may come between a linked load and its store.
    CompareExchange(RangeInclusive<u32>),
}

impl Atomics {
    /// The least and the greatest size of an access, in bytes.
    pub fn sizes(self) -> RangeInclusive<u32> {
        match self {
            Self::LoadLinked(sizes) | Self::CompareExchange(sizes) => sizes,
        }
    }
}

/// Which bits of `GetFloatStatus` belong to the float environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatStatus {
    /// The sticky flags of exceptions.
    pub flags: u32,
    /// The rounding mode and the other controls. All are zero by default.
    pub modes: u32,
}

/// A calling convention in which the callee saves more registers than in C's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preservation {
    /// `preserve_mostcc`: nearly all integer registers.
    Most,
    /// `preserve_allcc`: the float registers too.
    All,
}

/// The interrupt handlers that a target compiles.
#[derive(Clone, Copy, Debug)]
pub struct Interrupts {
    /// The values that the attribute `interrupt` may have.
    pub kinds: &'static [&'static str],
    /// The registers that a handler must leave as it found them.
    pub preserved: Units,
}

/// A call of an intrinsic that belongs to a target.
#[derive(Clone, Copy, Debug)]
pub struct IntrinsicCall<'a> {
    /// The whole name, from `llvm.` on.
    pub name: &'a str,
    /// The value of each argument.
    pub arguments: &'a [Value],
    /// The type of each field of the result.
    pub results: &'a [ValueType],
    /// Follows every effect before the call.
    pub chain: Value,
}

/// Where a lane of a vector comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// Any bits will do.
    Junk,
    /// A scalar, which may be wider than the lane.
    Scalar(Value),
    /// This lane of a vector.
    Lane(Value, u32),
}
