//! A memory operand, which is four operands of a machine instruction in a row.

use seldag_machine::Operand;

/// Stands for a base or an index that is not there.
pub const ABSENT: Operand = Operand::Immediate(0);

/// The segments that have a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    Fs = 1,
    Gs = 2,
}

impl Segment {
    /// The one that a pointer of this address space goes through.
    pub fn of_address_space(space: u32) -> Option<Self> {
        match space {
            256 => Some(Self::Gs),
            257 => Some(Self::Fs),
            _ => None,
        }
    }
}

/// `segment:displacement(base, index, scale)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// A register, a slot, or [`ABSENT`].
    pub base: Operand,
    /// An immediate of 32 bits, or an address. An address with neither base nor index is relative
    /// to `rip`, unless it is an offset from the thread pointer.
    pub displacement: Operand,
    /// A register other than `rsp`, or [`ABSENT`].
    pub index: Operand,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub segment: Option<Segment>,
}

impl Memory {
    /// How many operands it takes.
    pub const OPERANDS: usize = 4;

    /// At an offset from a register or a slot.
    pub fn at(base: impl Into<Operand>, offset: i64) -> Self {
        Self { base: base.into(), ..Self::of(Operand::Immediate(offset)) }
    }

    /// With nothing but a displacement.
    pub fn of(displacement: Operand) -> Self {
        Self { base: ABSENT, displacement, index: ABSENT, scale: 1, segment: None }
    }

    pub fn indexed(self, index: impl Into<Operand>, scale: u8) -> Self {
        Self { index: index.into(), scale, ..self }
    }

    pub fn in_segment(self, segment: Segment) -> Self {
        Self { segment: Some(segment), ..self }
    }

    pub fn operands(self) -> [Operand; Self::OPERANDS] {
        let segment = self.segment.map_or(0, |segment| segment as i64);
        let mode = Operand::Immediate(i64::from(self.scale) | segment << 4);
        [self.base, self.displacement, self.index, mode]
    }

    /// Takes the first four of `operands` apart.
    pub fn from_operands(operands: &[Operand]) -> Self {
        let mode = operands[3].immediate().expect("a memory operand ends with its scale");
        let segment = match mode >> 4 {
            0 => None,
            1 => Some(Segment::Fs),
            _ => Some(Segment::Gs),
        };
        let scale = mode as u8 & 15;
        Self { base: operands[0], displacement: operands[1], index: operands[2], scale, segment }
    }
}
