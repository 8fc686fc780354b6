//! The types of DAG values: integers of any width, floats, vectors of either, chains and glue.
//!
//! Pointers are integers here, and aggregates have been taken apart. A *scalable* vector has its
//! stated lanes `vscale` times over, where `vscale` is a constant of the processor.

use std::fmt;

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatFormat {
    /// IEEE's binary16.
    Half,
    /// The top half of a `Single`.
    BFloat,
    /// IEEE's binary32.
    Single,
    /// IEEE's binary64.
    Double,
    /// IEEE's binary128.
    Quad,
    /// `ppc_fp128`: the sum of two doubles.
    DoubleDouble,
    /// `x86_fp80`, which stores the leading bit of its significand. Only a target that has it as a
    /// legal type takes it, and that lowers every operation itself.
    Extended,
}

impl FloatFormat {
    const ALL: [Self; 7] = [
        Self::Half,
        Self::BFloat,
        Self::Single,
        Self::Double,
        Self::Quad,
        Self::DoubleDouble,
        Self::Extended,
    ];

    /// How many bits a value has.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::Extended => 80,
            Self::Quad | Self::DoubleDouble => 128,
        }
    }

    /// The stored bits of the significand; for a double-double, those of one double.
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Single => 23,
            Self::Double | Self::DoubleDouble => 52,
            Self::Extended => 64,
            Self::Quad => 112,
        }
    }
}

/// The type of one result of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ValueType {
    /// An integer's width, or one of the codes from `FIRST_FLOAT` on.
    scalar: u32,
    /// Zero for a scalar. It may have the bit `SCALABLE`.
    lanes: u32,
}

const FIRST_FLOAT: u32 = 1 << 31;
const SCALABLE: u32 = 1 << 31;

/// One bit: a condition.
pub const I1: ValueType = ValueType::integer(1);
/// An integer of 8 bits.
pub const I8: ValueType = ValueType::integer(8);
/// An integer of 16 bits.
pub const I16: ValueType = ValueType::integer(16);
/// An integer of 32 bits.
pub const I32: ValueType = ValueType::integer(32);
/// An integer of 64 bits.
pub const I64: ValueType = ValueType::integer(64);
/// An integer of 128 bits.
pub const I128: ValueType = ValueType::integer(128);
/// `half`.
pub const F16: ValueType = ValueType::float(FloatFormat::Half);
/// C's `float`.
pub const F32: ValueType = ValueType::float(FloatFormat::Single);
/// C's `double`.
pub const F64: ValueType = ValueType::float(FloatFormat::Double);
/// `x86_fp80`.
pub const F80: ValueType = ValueType::float(FloatFormat::Extended);
/// Carries no data: it says that one effect comes before another.
pub const CHAIN: ValueType = ValueType { scalar: u32::MAX, lanes: 0 };
/// Carries no data: it keeps two nodes together, because a physical register is live between them.
pub const GLUE: ValueType = ValueType { scalar: u32::MAX - 1, lanes: 0 };

impl ValueType {
    /// A scalar integer of any width.
    pub const fn integer(bits: u32) -> Self {
        Self { scalar: bits, lanes: 0 }
    }

    /// A scalar float.
    pub const fn float(format: FloatFormat) -> Self {
        Self { scalar: FIRST_FLOAT + format as u32, lanes: 0 }
    }

    /// A vector of `lanes` of this type's scalar. It is scalable if this type is.
    pub const fn vector(self, lanes: u32) -> Self {
        Self { lanes: lanes | self.lanes & SCALABLE, ..self }
    }

    /// A vector of `vscale` times `lanes` of this type's scalar.
    pub const fn scalable(self, lanes: u32) -> Self {
        Self { lanes: lanes | SCALABLE, ..self }
    }

    /// Whether its lanes, bits and bytes are to be multiplied by `vscale`.
    pub const fn is_scalable(self) -> bool {
        self.lanes & SCALABLE != 0
    }

    /// The type of one lane, or the type itself.
    pub const fn scalar(self) -> Self {
        Self { lanes: 0, ..self }
    }

    /// The same shape with another scalar.
    pub const fn with_scalar(self, scalar: Self) -> Self {
        Self { lanes: self.lanes, ..scalar }
    }

    /// The same shape with integers of `bits` bits.
    pub const fn with_bits(self, bits: u32) -> Self {
        self.with_scalar(Self::integer(bits))
    }

    /// The same shape with integers as wide as its lanes.
    pub fn as_integer(self) -> Self {
        self.with_bits(self.scalar_bits())
    }

    /// Whether it has lanes, if only one.
    pub const fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// One for a scalar.
    pub fn lanes(self) -> u32 {
        (self.lanes & !SCALABLE).max(1)
    }

    /// Whether it is an integer or a vector of them.
    pub const fn is_integer(self) -> bool {
        self.scalar < FIRST_FLOAT
    }

    /// Whether it is a float or a vector of them.
    pub fn is_float(self) -> bool {
        self.float_format().is_some()
    }

    /// The format of a float, or of the lanes of a vector of floats.
    pub fn float_format(self) -> Option<FloatFormat> {
        FloatFormat::ALL.get(self.scalar.checked_sub(FIRST_FLOAT)? as usize).copied()
    }

    /// Whether it is a chain or glue.
    pub const fn is_token(self) -> bool {
        self.scalar >= GLUE.scalar
    }

    /// The width, if it is a scalar integer that a `u64` holds. Folding and bit tracking stop
    /// there.
    pub fn small_integer_bits(self) -> Option<u32> {
        (self.lanes == 0 && self.scalar <= 64).then_some(self.scalar)
    }

    /// The width of a scalar, or of one lane.
    pub fn scalar_bits(self) -> u32 {
        if self.is_integer() {
            self.scalar
        } else {
            self.float_format().map_or(0, FloatFormat::bits)
        }
    }

    /// The bits of all lanes.
    pub fn bits(self) -> u32 {
        self.scalar_bits() * self.lanes()
    }

    /// The bytes that a store writes.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }
}

/// One type or several, as a pattern names them after a colon.
pub trait TypeSet {
    /// Whether `ty` is one of them.
    fn includes(&self, ty: ValueType) -> bool;
}

impl TypeSet for ValueType {
    fn includes(&self, ty: ValueType) -> bool {
        *self == ty
    }
}

impl<const N: usize> TypeSet for [ValueType; N] {
    fn includes(&self, ty: ValueType) -> bool {
        self.contains(&ty)
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            write!(out, "{}v{}", if self.is_scalable() { "nx" } else { "" }, self.lanes())?;
        }
        match (*self, self.float_format()) {
            (CHAIN, _) => out.write_str("ch"),
            (GLUE, _) => out.write_str("glue"),
            (_, Some(FloatFormat::BFloat)) => out.write_str("bf16"),
            (_, Some(FloatFormat::DoubleDouble)) => out.write_str("ppcf128"),
            (_, Some(format)) => write!(out, "f{}", format.bits()),
            (_, None) => write!(out, "i{}", self.scalar),
        }
    }
}

impl fmt::Debug for ValueType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
