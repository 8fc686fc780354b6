//! What all of the patterns use: the subtarget, and the ways to get an operand.

use seldag_dag::{Selector, Value};
use seldag_machine::{Opcode, Operand};
use smallvec::SmallVec;

use crate::isa::memory::Memory;
use crate::isa::registers::GENERAL;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;
use crate::isa::table::{self, sized};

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

/// Whether an immediate or a displacement can hold `number`.
pub fn fits(number: i64) -> bool {
    i32::try_from(number).is_ok()
}

impl Patterns<'_> {
    pub fn has(&self, features: Features) -> bool {
        self.subtarget.has(features)
    }

    /// `value` as an immediate, if it is a constant that fits, and otherwise its register.
    pub fn source(&self, value: Value) -> Operand {
        match self.constant_of(value) {
            Some(number) if fits(number) => Operand::Immediate(number),
            _ => self.register(value),
        }
    }

    /// The form of `opcode` that has `bits` bits and takes `last` as its last operand.
    pub fn form(&self, opcode: Opcode, bits: u32, last: Operand) -> Opcode {
        let opcode = sized(opcode, bits);
        match last {
            Operand::Immediate(_) => table::immediate_form(opcode).expect("it takes an immediate"),
            _ => opcode,
        }
    }

    /// A register that holds the integer of `bits` bits.
    pub fn number(&self, number: i64, bits: u32) -> Operand {
        // A move of 32 bits clears the high half.
        let opcode = if bits <= 32 || u32::try_from(number).is_ok() {
            MOV32_RI
        } else if fits(number) {
            MOV64_RI
        } else {
            MOVABS64_RI
        };
        self.apply(opcode, &[Operand::Immediate(number)])
    }

    /// Emits an instruction whose uses are `memory` and then `rest`.
    pub fn access(&self, opcode: Opcode, memory: Memory, rest: &[Operand]) -> Operand {
        let mut uses = SmallVec::<[Operand; 6]>::from_slice(&memory.operands());
        uses.extend_from_slice(rest);
        self.apply(opcode, &uses)
    }

    /// Loads `bytes` from the constant pool.
    pub fn pooled(&self, load: Opcode, bytes: &[u8]) -> Operand {
        let memory = Memory::of(self.pool_address(bytes));
        self.load_constant(load, &memory.operands(), bytes.len() as u32)
    }

    /// Emits an instruction that defines two general registers.
    pub fn two_results(&self, opcode: Opcode, uses: &[Operand]) -> [Operand; 2] {
        let results = [(); 2].map(|()| self.function().add_register(GENERAL).into());
        self.emit(opcode, &results, uses);
        results
    }
}
