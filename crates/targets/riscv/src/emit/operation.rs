//! One real instruction with its operands in place, and its compressed form.

use seldag_machine::{AddressId, Opcode, Properties};

use crate::isa::compressed;
use crate::isa::descriptions;
use crate::isa::field::Field;
use crate::isa::subtarget::Subtarget;
use crate::isa::table::{self, Row};

/// An operand that the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub relocation: u8,
    /// Without one, it completes the distance that the instruction before began.
    pub address: Option<AddressId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub opcode: Opcode,
    pub word: u32,
    /// The 16 bits that are emitted in place of the word.
    pub half: Option<u16>,
    pub link: Option<Link>,
    /// Whether the linker may put something shorter in its place.
    pub is_relaxable: bool,
}

impl Operation {
    /// An instruction with `values` in its first fields.
    ///
    /// # Panics
    /// If one does not fit.
    pub fn new(opcode: Opcode, values: &[i32]) -> Self {
        let row = table::row(opcode).expect("only a real instruction is encoded");
        let mut operation =
            Self { opcode, word: row.word, half: None, link: None, is_relaxable: false };
        for (&field, &value) in row.fields.iter().zip(values) {
            operation.set(field, value);
            assert_eq!(
                operation.get(field),
                value,
                "an operand of `{}` does not fit",
                row.mnemonic
            );
        }
        operation
    }

    pub fn row(&self) -> &'static Row {
        table::row(self.opcode).expect("it is a real instruction")
    }

    pub fn get(&self, field: Field) -> i32 {
        field.layout().read(self.word)
    }

    pub fn set(&mut self, field: Field, value: i32) {
        self.word = self.word & !field.layout().place(-1) | field.layout().place(value);
    }

    /// The field that holds an immediate, an offset or a target.
    pub fn last_field(&self) -> Field {
        self.row().fields[self.row().fields.len() - 1]
    }

    /// The same with the linker's value in its last field. A store has a relocation of its own for
    /// a low part.
    pub fn linked(self, relocation: u8, address: Option<AddressId>) -> Self {
        let relocation = relocation + u8::from(self.last_field() == Field::StoreOffset);
        Self { link: Some(Link { relocation, address }), half: None, ..self }
    }

    pub fn size(&self) -> u32 {
        if self.half.is_some() { 2 } else { 4 }
    }

    /// `rd`, `rs1` and `rs2`, and the immediate. What it lacks is zero.
    pub fn operands(&self) -> ([u8; 3], i32) {
        let mut registers = [0; 3];
        let mut immediate = 0;
        for &field in self.row().fields {
            match field.register_position() {
                Some(position) => registers[position] = self.get(field) as u8,
                None => immediate = self.get(field),
            }
        }
        (registers, immediate)
    }

    /// The same in 16 bits, if the subtarget has such a form.
    pub fn compressed(self, subtarget: Subtarget) -> Self {
        if self.word & 3 != 3 {
            return Self { half: Some(self.word as u16), ..self }; // It has no longer form.
        }
        let forms = compressed::forms(self.opcode);
        if forms.is_empty() || self.link.is_some() {
            return self;
        }
        let ([rd, rs1, rs2], immediate) = self.operands();
        let encode = |registers| {
            forms
                .iter()
                .filter(|form| subtarget.has(form.needs))
                .find_map(|form| form.encode(registers, immediate))
        };
        let commutes = || {
            descriptions::of(self.opcode)
                .is_some_and(|it| it.properties.contains(Properties::COMMUTATIVE))
        };
        let mut half = encode([rd, rs1, rs2]);
        if half.is_none() && commutes() {
            half = encode([rd, rs2, rs1]);
        }
        Self { half, ..self }
    }
}
