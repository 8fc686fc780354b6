//! A real instruction with its operands in Intel's order, as the encoder and the printer take it.
//! Compiled and assembled instructions both become these. None needs an allocation.

use seldag_machine::Opcode;
use seldag_object::Symbol;

use crate::isa::row::{Kind, MAX_FIELDS, Place, Row, Traits};
use crate::isa::table;

/// Added to the numbers 4 to 7, it names `ah` to `bh` in place of `spl` to `dil`.
pub const HIGH_BYTE: u8 = 0x80;

/// The names and the prefixes of the segment registers, by number.
pub const SEGMENTS: [(&str, u8); 6] =
    [("es", 0x26), ("cs", 0x2e), ("ss", 0x36), ("ds", 0x3e), ("fs", 0x64), ("gs", 0x65)];

/// Which number the linker derives from a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Suffix {
    #[default]
    None,
    Plt,
    GotPcRel,
    GotTpOff,
    TpOff,
    TlsGd,
    TlsLd,
    DtpOff,
    GotOff,
    TlsDesc,
    TlsCall,
}

/// As they follow `@`, in the order of the variants.
pub const SUFFIXES: [(Suffix, &str); 11] = [
    (Suffix::None, ""),
    (Suffix::Plt, "PLT"),
    (Suffix::GotPcRel, "GOTPCREL"),
    (Suffix::GotTpOff, "GOTTPOFF"),
    (Suffix::TpOff, "TPOFF"),
    (Suffix::TlsGd, "TLSGD"),
    (Suffix::TlsLd, "TLSLD"),
    (Suffix::DtpOff, "DTPOFF"),
    (Suffix::GotOff, "GOTOFF"),
    (Suffix::TlsDesc, "TLSDESC"),
    (Suffix::TlsCall, "TLSCALL"),
];

/// An immediate, a displacement or a target: `symbol@suffix + offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Number<'a> {
    pub offset: i64,
    pub symbol: Option<&'a Symbol>,
    pub suffix: Suffix,
}

impl Number<'_> {
    pub fn of(offset: i64) -> Self {
        Self { offset, ..Self::default() }
    }

    /// The value, unless the linker decides it.
    pub fn constant(self) -> Option<i64> {
        self.symbol.is_none().then_some(self.offset)
    }
}

/// How an address is formed from its displacement. Registers go by their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Addressing {
    pub base: Option<u8>,
    pub index: Option<u8>,
    pub scale: u8,
    pub segment: Option<u8>,
    /// It counts from `rip`.
    pub is_relative: bool,
    /// Its registers have 32 bits.
    pub is_narrow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// The number of a register, or of a condition.
    Register(u8),
    Memory(Addressing, Number<'a>),
    Number(Number<'a>),
}

#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub row: &'static Row,
    /// One for each of the row's fields.
    pub values: [Value<'a>; MAX_FIELDS],
    pub is_vex: bool,
}

impl<'a> Operation<'a> {
    /// One whose operands are still to be filled in.
    pub fn new(row: &'static Row, has_avx: bool) -> Self {
        let is_vex = row.has(Traits::VEX) || (has_avx && row.has(Traits::EITHER));
        Self { row, values: [Value::Register(0); MAX_FIELDS], is_vex }
    }

    /// A real instruction in its legacy form.
    pub fn of(opcode: Opcode, values: &[Value<'a>]) -> Self {
        let mut this = Self::new(table::row(opcode).expect("the instruction is real"), false);
        this.values[..values.len()].copy_from_slice(values);
        this
    }

    /// Exchanges the inputs of a commutative operation on whole vectors, if that lets it take the
    /// VEX prefix of two bytes, which has no room for a high register in r/m.
    pub fn commute_if_shorter(&mut self) {
        if self.is_vex
            && self.row.has(Traits::COMMUTES)
            && self.row.map == 1
            && let [_, Value::Register(..8), Value::Register(8..), _] = self.values
            && let [_, first, _] = self.row.fields()
            && (first.kind, first.place) == (Kind::Vector, Place::Vvvv)
            && self.row.bytes >= 16
        {
            self.values.swap(1, 2);
        }
    }
}
