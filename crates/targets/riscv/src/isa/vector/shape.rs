//! The shapes of vector instructions: which operands they have, how wide the lanes of each are,
//! and which of them may share a register.

use crate::isa::vector::mode::Mode;

/// How an access finds its lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Contiguous,
    /// It may stop early, at a fault after the first lane.
    FirstFault,
    /// One bit for each lane.
    Bits,
    Strided,
    Unordered,
    Ordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Binary,
    Widen,
    /// The first source is wide already.
    WidenOne,
    Narrow,
    Compare,
    /// The mask is an input, and disables no lane.
    Carry,
    /// The same, but that the mask is optional and the result is one.
    CarryOut,
    /// It reads its destination too.
    Accumulate,
    WidenAccumulate,
    /// The second source and the result have one lane.
    Reduce,
    WidenReduce,
    /// On masks.
    Logic,
    Compress,
    Gather,
    /// The indices have 16 bits.
    Gather16,
    SlideUp,
    SlideDown,
    /// These two bring in a scalar.
    ShiftUp,
    ShiftDown,
    Unary,
    WidenUnary,
    NarrowUnary,
    /// The lanes grow by two to this power.
    Extend(u8),
    /// From a mask to a mask.
    Scan,
    /// From a mask to numbers.
    Iota,
    /// It has no source.
    Index,
    /// From a mask to a scalar.
    Count,
    Move,
    /// It writes only the first lane.
    ToLane,
    FromLane,
    /// On groups of lanes, with two sources or with one.
    Cipher,
    UnaryCipher,
    Load(Addressing),
    Store(Addressing),
}

/// The lanes of an operand, beside SEW.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// SEW times two to this power.
    Scaled(i8),
    Sixteen,
    /// Those of the offsets of an indexed access.
    Offsets,
    Bit,
    /// It is a scalar register.
    Scalar,
}

const SAME: Width = Width::Scaled(0);
const DOUBLE: Width = Width::Scaled(1);

impl Width {
    /// The logarithm of the bytes in a lane, if it has whole bytes.
    pub fn in_mode(self, mode: Mode) -> Option<u8> {
        match self {
            Self::Scaled(power) => mode.width.checked_add_signed(power),
            Self::Sixteen => Some(1),
            Self::Offsets => Some(mode.index_width),
            Self::Bit | Self::Scalar => None,
        }
    }
}

impl Shape {
    /// The lanes of the destination, or of what a store writes.
    pub fn result(self) -> Width {
        use Shape::*;
        match self {
            Widen | WidenOne | WidenAccumulate | WidenReduce | WidenUnary => DOUBLE,
            Compare
            | CarryOut
            | Logic
            | Scan
            | Load(Addressing::Bits)
            | Store(Addressing::Bits) => Width::Bit,
            Count | FromLane => Width::Scalar,
            _ => SAME,
        }
    }

    /// The lanes of each source, in the order of assembly text. A scalar may stand for the
    /// [flexible](Self::flexible_source) one.
    pub fn sources(self) -> &'static [Width] {
        use Addressing::{Ordered, Strided, Unordered};
        use Shape::*;
        use Width::{Bit, Offsets, Scalar, Scaled, Sixteen};
        match self {
            Binary | Widen | Compare | Carry | CarryOut | Accumulate | WidenAccumulate | Reduce
            | Gather | ShiftUp | ShiftDown | Cipher => &[SAME, SAME],
            WidenOne | Narrow => &[DOUBLE, SAME],
            WidenReduce => &[SAME, DOUBLE],
            Logic => &[Bit, Bit],
            Compress => &[SAME, Bit],
            Gather16 => &[SAME, Sixteen],
            SlideUp | SlideDown => &[SAME, Scalar],
            Unary | WidenUnary | Move | ToLane | FromLane | UnaryCipher => &[SAME],
            NarrowUnary => &[DOUBLE],
            Extend(1) => &[Scaled(-1)],
            Extend(2) => &[Scaled(-2)],
            Extend(_) => &[Scaled(-3)],
            Scan | Iota | Count => &[Bit],
            Index => &[],
            Load(Strided) | Store(Strided) => &[Scalar, Scalar],
            Load(Ordered | Unordered) | Store(Ordered | Unordered) => &[Scalar, Offsets],
            Load(_) | Store(_) => &[Scalar],
        }
    }

    /// The position of the source that lies in the field `vs1`, and so may be a vector, a scalar or
    /// an immediate.
    pub fn flexible_source(self) -> Option<usize> {
        use Shape::*;
        match self {
            Accumulate | WidenAccumulate | Move | ToLane => Some(0),
            Load(_) | Store(_) => None,
            _ => (self.sources().len() == 2).then_some(1),
        }
    }

    /// Whether a mask may disable its lanes.
    pub fn is_maskable(self) -> bool {
        use Shape::*;
        !matches!(self, Carry | CarryOut | Logic | Compress | Move | ToLane | FromLane)
            && !matches!(
                self,
                Cipher | UnaryCipher | Load(Addressing::Bits) | Store(Addressing::Bits)
            )
    }

    /// Whether each lane of the result follows from that lane of the sources alone.
    pub fn is_lanewise(self) -> bool {
        use Shape::*;
        matches!(self, Binary | Widen | WidenOne | Narrow | Compare | Carry | CarryOut | Logic)
            || matches!(self, Accumulate | WidenAccumulate | Unary | WidenUnary | NarrowUnary)
            || matches!(self, Extend(_) | Index | Move)
    }

    /// Whether the lanes of the result stay the same under a shorter length, as far as that goes.
    pub fn may_be_shortened(self) -> bool {
        use Shape::*;
        self.is_lanewise() || matches!(self, Gather | Gather16 | SlideUp | SlideDown | ShiftUp)
    }

    /// Whether it reads no lane past the length of the source at `position`.
    pub fn stays_within_length(self, position: usize) -> bool {
        use Shape::*;
        match self {
            Gather | Gather16 => position == 1,
            Reduce | WidenReduce => position == 0,
            SlideDown | FromLane | Cipher | UnaryCipher => false,
            _ => true,
        }
    }

    /// Whether the destination must share no register with a source. The architecture allows a
    /// few overlaps of unequal groups, of which this takes only those of single registers.
    pub fn is_early_clobber(self, mode: Mode) -> bool {
        use Shape::*;
        match self {
            Widen | WidenOne | WidenAccumulate | WidenUnary | Extend(_) => true,
            Compress | Gather | Gather16 | SlideUp | ShiftUp | Scan | Iota => true,
            Cipher | UnaryCipher => true,
            Narrow | NarrowUnary => mode.registers(mode.width + 1) > 1,
            Compare | CarryOut => mode.registers(mode.width) > 1,
            Load(Addressing::Ordered | Addressing::Unordered) => {
                mode.fields > 1 || mode.index_width != mode.width
            }
            _ => false,
        }
    }

    /// Whether SEW matters to it. Otherwise only the ratio does.
    pub fn reads_width(self) -> bool {
        use Shape::*;
        match self {
            Load(addressing) | Store(addressing) => {
                matches!(addressing, Addressing::Ordered | Addressing::Unordered)
            }
            _ => !matches!(self, Logic | Scan | Count),
        }
    }
}
