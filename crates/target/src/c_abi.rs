//! How a target passes C's types. IR does not say: that is left to whoever makes the IR, so the
//! builder asks the target on behalf of a front end.
//!
//! ```text
//! struct { float x, y; int n; }     x86-64: a double and an integer     Hexagon: on the stack
//! ```

/// A target's C ABI, under one choice of its settings.
pub trait CConvention: Send + Sync {
    /// What C leaves to the target about its scalar types.
    fn data_model(&self) -> CDataModel;

    /// How a call passes each argument, and its result unless that is `void`. The arguments from
    /// `named` on match a `...`, and have been promoted.
    fn classify(&self, result: Option<&CLayout>, arguments: &[CLayout], named: usize) -> CPlan;

    /// How the callee finds a struct or a union that matches its `...`.
    fn find_variadic(&self, _aggregate: &CLayout) -> CVariadic {
        CVariadic::Unknown
    }
}

/// The scalar types of a target. Their alignments are those of its data layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CDataModel {
    /// The name of the ABI. Two conventions of one name pass everything alike.
    pub name: String,
    /// Whether plain `char` is signed.
    pub is_char_signed: bool,
    /// The width of `int`.
    pub int_bits: u32,
    /// The width of `long`.
    pub long_bits: u32,
    /// The width of `long double`, where 80 is the x87's format.
    pub long_double_bits: u32,
    /// Whether there is an `__int128`.
    pub has_int128: bool,
    /// The size of a `va_list`, in pointers.
    pub va_list_words: u64,
}

/// A scalar type, with its width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CScalar {
    /// `bool`, which takes a byte.
    Bool,
    /// A signed integer.
    Signed(u32),
    /// An unsigned integer.
    Unsigned(u32),
    /// A float.
    Float(u32),
    /// A pointer.
    Pointer,
}

/// A type as it lies in memory.
#[derive(Clone, Debug)]
pub struct CLayout {
    /// In bytes, and never zero.
    pub size: u64,
    /// In bytes.
    pub align: u64,
    /// What it is made of.
    pub shape: CShape,
}

/// The parts of a [`CLayout`].
#[derive(Clone, Debug)]
pub enum CShape {
    /// It has none.
    Scalar(CScalar),
    /// So many elements.
    Array(Box<CLayout>, u64),
    /// Each field with its offset.
    Struct(Vec<(u64, CLayout)>),
    /// Members that all start at its start.
    Union(Vec<CLayout>),
}

/// How one argument or result is written in IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CPassing {
    /// A scalar, as it is.
    Plain,
    /// An integer with `signext`.
    SignExtended,
    /// An integer with `zeroext`.
    ZeroExtended,
    /// These scalars, each read from its offset. An integer may reach past the end. They are
    /// separate arguments, or the members of a result.
    Pieces(Vec<(u64, CScalar)>),
    /// An argument that is copied to the stack by `byval`, with this alignment.
    OnStack(u64),
    /// The address of a copy that the caller makes, or for a result of room that it gives by
    /// `sret`.
    ByReference,
}

impl CPassing {
    /// How a scalar travels if integers of fewer than `bits` bits are extended as their sign says.
    pub fn extended_to(bits: u32, scalar: CScalar) -> Self {
        match scalar {
            CScalar::Bool => Self::ZeroExtended,
            CScalar::Signed(width) if width < bits => Self::SignExtended,
            CScalar::Unsigned(width) if width < bits => Self::ZeroExtended,
            _ => Self::Plain,
        }
    }
}

/// The answer for one call.
#[derive(Clone, Debug)]
pub struct CPlan {
    /// Nothing for `void`.
    pub result: Option<CPassing>,
    /// One for each argument.
    pub arguments: Vec<CPassing>,
}

/// Where a `va_list` has its next argument, if that is a struct or a union.
#[derive(Clone, Debug)]
pub enum CVariadic {
    /// The callee cannot tell.
    Unknown,
    /// IR's `va_arg` reads each of the operands that stand for it.
    ByOperands,
    /// The callee must follow the fields of the list.
    InList(CListPlace),
}

/// An argument that is in saved registers if enough of them are left, and else on the stack. A
/// field is given as its offset in the `va_list`.
#[derive(Clone, Debug)]
pub struct CListPlace {
    /// The field that points to the next argument on the stack.
    pub stack_field: u64,
    /// Its alignment there.
    pub align: u64,
    /// The bytes that it takes there.
    pub size: u64,
    /// One for each of its [pieces](CPassing::Pieces), or none if it is always on the stack.
    pub registers: Vec<CSavedRegister>,
}

/// The next of the saved registers of one class.
#[derive(Clone, Copy, Debug)]
pub struct CSavedRegister {
    /// The field that points to the save area.
    pub area_field: u64,
    /// The field that has the register's offset in that area, as an `i32`.
    pub offset_field: u64,
    /// The bytes that it takes there.
    pub size: u32,
    /// The offset at which its class ends.
    pub end: u32,
}
