//! Code as a row of items, from compiled and assembled instructions alike, and the common sequences
//! among them.

use std::borrow::Cow;

use seldag_base::{Align, IndexVec};
use seldag_machine::{AddressId, Opcode};
use seldag_object::{Address, Label, Modifier};

use super::branch::Branch;
use super::operation::Operation;
use crate::isa::constants;
use crate::isa::registers::{RA, T1, number};
use crate::isa::relocation::*;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;

#[derive(Clone, Debug)]
pub enum Code {
    Operation(Operation),
    /// An operation that is never turned into a [`Branch`].
    Fixed(Operation),
    Branch(Branch),
    /// A place that only branches refer to.
    Target(Label),
    /// A place that something outside the code refers to.
    Label(Label),
    BlockAddress(u32),
    /// Assembly text has this in place of so many items that follow.
    Verbatim(Box<str>, u32),
}

impl Code {
    pub fn size(&self) -> u32 {
        match self {
            Self::Operation(operation) | Self::Fixed(operation) => operation.size(),
            Self::Branch(branch) => branch.size(),
            Self::Target(_) | Self::Label(_) | Self::BlockAddress(_) | Self::Verbatim(..) => 0,
        }
    }
}

pub type Item = seldag_object::assembler::Item<Code>;

/// Items under construction.
pub struct Stream<'a> {
    pub items: Vec<Item>,
    pub subtarget: Subtarget,
    /// The function's addresses, then those that assembly text adds.
    pub addresses: Cow<'a, IndexVec<AddressId, Address>>,
    /// It and all after it are unused.
    pub next_label: Label,
}

impl Stream<'_> {
    pub fn new_label(&mut self) -> Label {
        let next = Label::new(self.next_label.index() + 1);
        std::mem::replace(&mut self.next_label, next)
    }

    /// What the start of the items must be aligned to. `is_code` is false for a section of data.
    pub fn alignment(&self, is_code: bool) -> Align {
        let instruction_bytes = if self.subtarget.has(Features::ZCA) { 2 } else { 4 };
        let mut needed = if is_code { Align::of(instruction_bytes) } else { Align::BYTE };
        for item in &self.items {
            if let Item::Padding(padding) = item {
                needed = needed.max(padding.align);
            }
        }
        needed
    }

    pub fn add(&mut self, code: Code) {
        self.items.push(Item::Instruction(code));
    }

    pub fn push(&mut self, operation: Operation) {
        self.add(Code::Operation(operation.compressed(self.subtarget)));
    }

    pub fn emit(&mut self, opcode: Opcode, values: &[i32]) {
        self.push(Operation::new(opcode, values));
    }

    /// A branch or a `jal` with these registers.
    pub fn branch(&mut self, opcode: Opcode, registers: &[i32], to: Label) {
        self.add(Code::Branch(Branch::new(Operation::new(opcode, registers), to, self.subtarget)));
    }

    pub fn load_number(&mut self, to: i32, number: i64) {
        for (position, (opcode, immediate)) in
            constants::steps(number, self.subtarget.is_64_bit()).into_iter().enumerate()
        {
            match opcode {
                LUI => self.emit(LUI, &[to, immediate]),
                _ => self.emit(opcode, &[to, if position == 0 { 0 } else { to }, immediate]),
            }
        }
    }

    /// Puts the high part of an address in `base`, and adds the low part in `last`, which reads
    /// that register.
    pub fn split_address(&mut self, high: u8, address: AddressId, base: i32, last: Operation) {
        let (first, low) = match high {
            R_RISCV_HI20 => (LUI, last.linked(R_RISCV_LO12_I, Some(address))),
            R_RISCV_TPREL_HI20 => (LUI, last.linked(R_RISCV_TPREL_LO12_I, Some(address))),
            _ => (AUIPC, last.linked(R_RISCV_PCREL_LO12_I, None)),
        };
        self.push(Operation::new(first, &[base]).linked(high, Some(address)));
        self.push(low);
    }

    /// Sets `to` to what the relocation `high` stands for, reading that from the offset table if it
    /// lies there.
    pub fn load_address(&mut self, high: u8, address: AddressId, to: i32) {
        let load = if self.subtarget.is_64_bit() { LD } else { LW };
        let last =
            if matches!(high, R_RISCV_GOT_HI20 | R_RISCV_TLS_GOT_HI20) { load } else { ADDI };
        self.split_address(high, address, to, Operation::new(last, &[to, to]));
    }

    /// The relocation for the high part of an address that the compiler made.
    pub fn high_relocation(&self, address: AddressId) -> u8 {
        match self.addresses[address].modifier {
            Modifier::Got => R_RISCV_GOT_HI20,
            Modifier::ThreadOffset => R_RISCV_TPREL_HI20,
            Modifier::InitialExec | Modifier::InitialExecGot => R_RISCV_TLS_GOT_HI20,
            Modifier::GeneralDynamicGot => R_RISCV_TLS_GD_HI20,
            _ if self.subtarget.has_absolute_addresses() => R_RISCV_HI20,
            _ => R_RISCV_PCREL_HI20,
        }
    }

    /// Goes to any address by way of `scratch`, and leaves the return address in `link`.
    pub fn jump_far(&mut self, address: AddressId, link: i32, scratch: i32) {
        self.push(Operation::new(AUIPC, &[scratch]).linked(R_RISCV_CALL_PLT, Some(address)));
        self.add(Code::Operation(Operation::new(JALR, &[link, scratch])));
    }

    pub fn call(&mut self, address: AddressId) {
        self.jump_far(address, number(RA).into(), number(RA).into());
    }

    pub fn tail_call(&mut self, address: AddressId) {
        self.jump_far(address, 0, number(T1).into());
    }
}
