//! C's types and prototypes, as a front end states them for any target.

/// A type of C. Its size, its sign and how it is passed are the target's.
///
/// An enum is an `Int` or an `UnsignedInt`, and `size_t` is an `UnsignedLong`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CType {
    /// `void`, for a result.
    Void,
    /// `bool`. As a value it is an `i1`, and in memory an `i8`.
    Bool,
    /// Plain `char`.
    Char,
    /// `signed char`.
    SignedChar,
    /// `unsigned char`.
    UnsignedChar,
    /// `short`.
    Short,
    /// `unsigned short`.
    UnsignedShort,
    /// `int`.
    Int,
    /// `unsigned`.
    UnsignedInt,
    /// `long`.
    Long,
    /// `unsigned long`.
    UnsignedLong,
    /// `long long`.
    LongLong,
    /// `unsigned long long`.
    UnsignedLongLong,
    /// `__int128`, signed or not, on a target that has it.
    Int128,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// `long double`.
    LongDouble,
    /// Any pointer.
    Pointer,
    /// An array, as a member of a struct or a union.
    Array(Box<CType>, u64),
    /// A struct.
    Struct(Vec<CType>),
    /// A struct with `__attribute__((packed))`.
    PackedStruct(Vec<CType>),
    /// A union.
    Union(Vec<CType>),
}

/// The prototype of a C function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CSignature {
    pub(super) result: CType,
    pub(super) parameters: Vec<CType>,
    pub(super) is_variadic: bool,
}

impl CSignature {
    /// One with no `...`.
    pub fn new(result: CType, parameters: impl Into<Vec<CType>>) -> Self {
        Self { result, parameters: parameters.into(), is_variadic: false }
    }

    /// One that takes more arguments after these.
    pub fn variadic(result: CType, parameters: impl Into<Vec<CType>>) -> Self {
        Self { is_variadic: true, ..Self::new(result, parameters) }
    }
}
