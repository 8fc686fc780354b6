//! What all of RISC-V's patterns use: the subtarget, and the ways to get an operand.

use seldag_dag::{I32, Opcode, Selector, Value};
use seldag_machine::{self as machine, Operand};

use crate::isa::constants;
use crate::isa::subtarget::Subtarget;
use crate::isa::table::op::*;

/// The register `x0`.
pub const ZERO: Operand = Operand::Immediate(0);
/// A number that takes more instructions than this is loaded from the constant pool.
const MAX_STEPS: usize = 4;

/// A selector that knows its subtarget.
pub struct Patterns<'a> {
    pub selector: &'a Selector<'a>,
    pub subtarget: Subtarget,
}

impl<'a> std::ops::Deref for Patterns<'a> {
    type Target = Selector<'a>;

    fn deref(&self) -> &Selector<'a> {
        self.selector
    }
}

impl Patterns<'_> {
    /// Whether `value` fills only half of its register.
    pub fn is_narrow(&self, value: Value) -> bool {
        self.subtarget.is_64_bit() && self.ty(value) == I32
    }

    /// The register that holds `value`, which may be `x0`.
    pub fn source(&self, value: Value) -> Operand {
        if self.constant_of(value) == Some(0) { ZERO } else { self.register(value) }
    }

    /// The same, with the sign of `value` in all of its high bits.
    pub fn extended(&self, value: Value) -> Operand {
        match self.opcode(value) {
            Opcode::Constant(_) | Opcode::SetCC(_) | Opcode::FSetCC(_) => self.source(value),
            _ if self.is_narrow(value) => self.with_number(ADDIW, self.register(value), 0),
            _ => self.register(value),
        }
    }

    pub fn with_number(&self, opcode: machine::Opcode, source: Operand, number: i64) -> Operand {
        self.apply(opcode, &[source, Operand::Immediate(number)])
    }

    pub fn number(&self, number: i64) -> Operand {
        if i32::try_from(number).is_err()
            && constants::shortest(number, self.subtarget).len() > MAX_STEPS
        {
            return self.load_from_pool(LD, &number.to_le_bytes());
        }
        self.apply(LI, &[Operand::Immediate(number)])
    }
}
