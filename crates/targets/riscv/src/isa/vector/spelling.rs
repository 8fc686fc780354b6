//! The mnemonic, the encoding and the syntax of one variant of a vector instruction. The encoder,
//! the printer and the assembler all take them from here.

use smallvec::SmallVec;

use crate::isa::field::Field;
use crate::isa::syntax::{Operand, UNMASKED};
use crate::isa::vector::shape::{Addressing, Shape, Width};
use crate::isa::vector::table::{Forms, Group, VectorRow};

pub const VD: Operand = Operand::Vector(7);
const VS1: Operand = Operand::Vector(15);
pub const VS2: Operand = Operand::Vector(20);

const ARITHMETIC: u32 = 0x57;
const CIPHER: u32 = 0x77;
const LOAD: u32 = 0x07;
const STORE: u32 = 0x27;
/// In the place of `rs2`.
const WHOLE_REGISTERS: u32 = 8 << 20;

pub const VSETVLI: u32 = 0x0000_7057;
pub const VSETIVLI: u32 = 0xc000_7057;

/// What picks one encoding of a row.
#[derive(Clone, Copy)]
pub struct Variant {
    pub row: &'static VectorRow,
    /// One of the row's forms, or none if it has none.
    pub form: Forms,
    /// Whether it reads `v0`.
    pub is_masked: bool,
    /// For an access: the logarithm of the bytes of its lanes, or else of its offsets.
    pub width: u8,
    pub fields: u8,
}

fn access_shape(width: u8, fields: u8) -> u32 {
    u32::from(fields - 1) << 29 | [0, 5, 6, 7][usize::from(width)] << 12
}

/// `vl1re8.v` and its relatives.
pub fn whole_load(count: u8, width: u8) -> u32 {
    LOAD | UNMASKED | WHOLE_REGISTERS | access_shape(width, count)
}

pub fn whole_store(count: u8) -> u32 {
    STORE | UNMASKED | WHOLE_REGISTERS | access_shape(0, count)
}

pub fn whole_move(count: u8) -> u32 {
    39 << 26 | UNMASKED | u32::from(count - 1) << 15 | 3 << 12 | ARITHMETIC
}

impl Variant {
    /// The encoding, with zeros for the operands.
    pub fn word(self) -> u32 {
        let VectorRow { group, funct6, code, shape, .. } = *self.row;
        let common = u32::from(funct6) << 26 | if self.is_masked { 0 } else { UNMASKED };
        let code = u32::from(code);
        let funct3 = match (group, self.form) {
            (Group::Memory, _) => {
                let major = if matches!(shape, Shape::Load(_)) { LOAD } else { STORE };
                return common | code << 20 | access_shape(self.width, self.fields) | major;
            }
            (Group::Cipher, _) => return common | code << 15 | 2 << 12 | CIPHER,
            (Group::Integer, Forms::I | Forms::U) => 3,
            (Group::Integer, _) => 0,
            (Group::Float, _) => 1,
            (Group::Multiply, _) => 2,
        };
        let scalar = if self.form == Forms::X { 4 } else { 0 };
        common | code << 15 | (funct3 + scalar) << 12 | ARITHMETIC
    }

    pub fn mnemonic(self) -> String {
        use Shape::*;
        let name = self.row.name();
        let last = match self.form {
            Forms::V => "v",
            Forms::X if self.row.group == Group::Float => "f",
            Forms::X => "x",
            _ => "i",
        };
        match self.row.shape {
            Load(addressing) | Store(addressing) => self.access_mnemonic(addressing),
            _ if name.contains('.') => name.into(),
            Move => format!("{name}.v.{last}"),
            Reduce | WidenReduce => format!("{name}.vs"),
            Logic => format!("{name}.mm"),
            Compress => format!("{name}.vm"),
            WidenOne | Narrow => format!("{name}.w{last}"),
            Carry | CarryOut if self.is_masked => format!("{name}.v{last}m"),
            _ => format!("{name}.v{last}"),
        }
    }

    fn access_mnemonic(self, addressing: Addressing) -> String {
        let name = self.row.name();
        if addressing == Addressing::Bits {
            return format!("{name}.v");
        }
        let (stem, rest) = name.split_once('e').expect("the letter stands for the lanes");
        let segment = if self.fields > 1 { format!("seg{}", self.fields) } else { String::new() };
        let bits = 8 << self.width;
        match addressing {
            Addressing::FirstFault => format!("{stem}{segment}e{bits}{rest}.v"),
            _ => format!("{stem}{segment}e{rest}{bits}.v"),
        }
    }

    /// The destination, each source, and then the mask if there can be one.
    pub fn syntax(self) -> SmallVec<[Operand; 4]> {
        let VectorRow { group, shape, funct6, .. } = *self.row;
        let is_float = group == Group::Float;
        let mut operands = SmallVec::new();
        operands.push(match shape.result() {
            Width::Scalar => Operand::Plain(if is_float { Field::Fd } else { Field::Rd }),
            _ => VD,
        });
        for (position, &width) in shape.sources().iter().enumerate() {
            operands.push(match self.form {
                _ if group == Group::Memory && position == 0 => Operand::Address,
                _ if group == Group::Memory && width == Width::Scalar => Operand::Plain(Field::Rs2),
                _ if shape.flexible_source() != Some(position) => VS2,
                Forms::V => VS1,
                Forms::X => Operand::Plain(if is_float { Field::Fs1 } else { Field::Rs1 }),
                Forms::I => Operand::Signed,
                // The amount of `vror` has a sixth bit.
                _ if group == Group::Integer && funct6 == 20 => Operand::Rotation,
                _ => Operand::Unsigned(15, 5),
            });
        }
        if shape.is_maskable() {
            operands.push(Operand::Mask);
        } else if self.is_masked {
            operands.push(Operand::Carry);
        }
        operands
    }
}

/// Every variant of `row` that has a mnemonic of its own.
pub fn variants(row: &'static VectorRow) -> Vec<Variant> {
    let plain = Variant { row, form: Forms::empty(), is_masked: false, width: 0, fields: 1 };
    let mut all = Vec::new();
    match row.shape {
        Shape::Load(Addressing::Bits) | Shape::Store(Addressing::Bits) => all.push(plain),
        Shape::Load(_) | Shape::Store(_) => {
            for fields in 1..=8 {
                all.extend((0..4).map(|width| Variant { width, fields, ..plain }));
            }
        }
        _ if row.forms.is_empty() => all.push(plain),
        shape => {
            for form in row.forms.iter() {
                if shape != Shape::Carry {
                    all.push(Variant { form, ..plain });
                }
                if matches!(shape, Shape::Carry | Shape::CarryOut) {
                    all.push(Variant { form, is_masked: true, ..plain });
                }
            }
        }
    }
    all
}
