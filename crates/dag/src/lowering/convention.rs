//! The terms of a calling convention.
//!
//! An argument or result is a list of [`Field`]s. Each field is cut into [`Part`]s of legal types,
//! and the convention gives each part a [`Location`]. Every part knows the field that it came from,
//! so a convention can keep the parts of one argument together.

use seldag_base::Align;
use seldag_machine::PhysicalRegister;

use crate::graph::fields::Extension;
use crate::graph::value_type::ValueType;

/// What an argument's attributes say about passing it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attributes {
    /// `signext` or `zeroext`.
    pub extension: Extension,
    /// `byval`: the argument points to this many bytes with this alignment, and a copy of them is
    /// passed.
    pub by_value: Option<(u32, Align)>,
    /// `sret`, or the hidden pointer to a result that registers cannot hold.
    pub is_result_pointer: bool,
    /// `nest`: the context of a nested function. Where it has a register of its own, it shifts no
    /// other argument.
    pub is_static_chain: bool,
    /// It matches the `...` of a variadic callee.
    pub is_unnamed: bool,
    /// The callee is variadic, whether or not this argument is named.
    pub is_variadic: bool,
}

/// An argument or result, or one scalar or vector field of one that is an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its type, which need not be legal.
    pub ty: ValueType,
    /// Which argument it belongs to. A hidden result pointer is argument zero.
    pub argument: u32,
    /// Its offset in the aggregate.
    pub offset: u32,
    /// Those of its argument.
    pub attributes: Attributes,
}

impl Field {
    /// A whole argument with no attributes.
    pub fn plain(ty: ValueType, argument: u32) -> Self {
        Self { ty, argument, offset: 0, attributes: Attributes::default() }
    }
}

/// What is passed for a field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Carrier {
    /// Its usual parts.
    #[default]
    Parts,
    /// The address of a copy, which has the usual parts in a row, or the bytes of a `byval`
    /// argument.
    Reference,
    /// For a vector of several parts: the first as they are, and the others by the address of a
    /// copy. Each of those still takes a place.
    Overflow {
        /// How many parts go as they are.
        direct: u32,
        /// How many of the others take the place of an address. At least one does.
        addresses: u32,
    },
    /// For a float or a vector of floats: the first lanes as floats, and each later one as the
    /// integer with its bits.
    Floats {
        /// How many lanes go as floats.
        lanes: u32,
        /// A lane of 16 bits goes in the low half of a `float`. This is the high half.
        high_bits: u16,
    },
}

/// One register's worth of an argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// A legal type.
    pub ty: ValueType,
    /// What it was cut from.
    pub whole: Field,
    /// Its position among the `count` parts of the whole, in the order of memory.
    pub index: u32,
    /// How many parts the whole has.
    pub count: u32,
    /// What is passed for the whole.
    pub carrier: Carrier,
}

impl Part {
    /// The size and alignment of a `byval` argument that is itself copied to the stack.
    pub(crate) fn copied_bytes(&self) -> Option<(u32, Align)> {
        self.whole.attributes.by_value.filter(|_| self.carrier == Carrier::Parts)
    }

    /// Whether it is a vector of the whole's lanes, and not the bits of one wide lane or scalar.
    pub(crate) fn holds_lanes(&self) -> bool {
        self.whole.ty.is_vector()
            && self.ty.is_vector()
            && self.whole.ty.scalar_bits() <= self.ty.scalar_bits()
    }

    /// The same for one lane of a vector that travels lane by lane.
    pub(crate) fn of_lane(self) -> Self {
        let whole = Field::plain(self.whole.ty.scalar(), self.whole.argument);
        Self { whole, count: self.count / self.whole.ty.lanes(), ..self }
    }
}

/// How a value is cut up: into `count` parts of the legal type `part`. A float in one wider float
/// keeps its value; anything else keeps its bits.
///
/// A scalar gives its bits. A vector gives each lane an equal share of scalar parts; for vector
/// parts, its lanes are extended to the width of theirs, and junk lanes fill the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passing {
    /// The type of each part.
    pub part: ValueType,
    /// How many parts there are.
    pub count: u32,
}

/// Where a part travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In this register.
    Register(PhysicalRegister),
    /// This many bytes above the stack pointer at the call.
    Stack(u32),
}

/// The places of a call's argument parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignment {
    /// One for each part, in order.
    pub locations: Vec<Location>,
    /// How many bytes of the stack they take.
    pub stack_bytes: u32,
    /// The greatest alignment among those.
    pub stack_align: Align,
}

impl Assignment {
    /// Gives the next part `size` bytes of the stack.
    pub fn push_on_stack(&mut self, size: u32, align: Align) {
        let offset = align.round_up(self.stack_bytes.into()) as u32;
        self.locations.push(Location::Stack(offset));
        self.stack_bytes = offset.saturating_add(size);
        self.stack_align = self.stack_align.max(align);
    }
}

/// Groups `parts` by the field that they were cut from.
pub(crate) fn by_field(parts: &[Part]) -> impl Iterator<Item = &[Part]> {
    parts.chunk_by(|_, next| next.index != 0)
}
