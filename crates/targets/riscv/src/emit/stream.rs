//! Code as a row of items, from compiled and assembled instructions alike, and the common sequences
//! among them.

use std::borrow::Cow;

use seldag_base::{Align, IndexVec};
use seldag_machine::{AddressId, Opcode};
use seldag_object::{Address, Label, Modifier};

use super::branch::Branch;
use super::operation::{Link, Operation};
use crate::isa::constants;
use crate::isa::registers::{RA, T1, TP, number};
use crate::isa::relocation::*;
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;

#[derive(Clone, Debug)]
pub enum Code {
    Operation(Operation),
    /// An operation that is never turned into a [`Branch`].
    Fixed(Operation),
    Branch(Branch),
    /// A vector instruction, with its text if that is wanted.
    Word(u32, Box<str>),
    /// A place that only branches refer to.
    Target(Label),
    /// A place that something outside the code refers to.
    Label(Label),
    BlockAddress(u32),
    /// The most no-ops that this alignment can need. The linker deletes the rest.
    LinkerPadding(Align),
    /// Assembly text has this in place of so many items that follow.
    Verbatim(Box<str>, u32),
}

impl Code {
    pub fn size(&self) -> u32 {
        match self {
            Self::Operation(operation) | Self::Fixed(operation) => operation.size(),
            Self::Branch(branch) => branch.size(),
            Self::Word(..) => 4,
            Self::LinkerPadding(align) => (align.bytes() - COMPRESSED_STEP.bytes()) as u32,
            Self::Target(_) | Self::Label(_) | Self::BlockAddress(_) | Self::Verbatim(..) => 0,
        }
    }
}

/// The linker deletes multiples of this from code that may have compressed instructions.
pub const COMPRESSED_STEP: Align = Align::of(2);

pub type Item = seldag_object::assembler::Item<Code>;

/// Where the linker may delete bytes from a row of items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shrinkage {
    /// In the operations that are relaxable.
    WhereMarked,
    /// Assembly text depends on a distance in the code.
    Nowhere,
    /// Assembly text gives the linker leave by itself, with `.reloc`.
    Anywhere,
}

/// Items under construction.
pub struct Stream<'a> {
    pub items: Vec<Item>,
    pub subtarget: Subtarget,
    /// The function's addresses, then those that assembly text adds.
    pub addresses: Cow<'a, IndexVec<AddressId, Address>>,
    /// It and all after it are unused.
    pub next_label: Label,
    pub shrinkage: Shrinkage,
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
            match item {
                Item::Padding(padding) => needed = needed.max(padding.align),
                Item::Instruction(Code::LinkerPadding(align)) => needed = needed.max(*align),
                _ => {}
            }
        }
        needed
    }

    pub fn add(&mut self, mut code: Code) {
        if let Code::Operation(operation) = &mut code
            && let Some(link) = operation.link
        {
            operation.is_relaxable = self.lets_linker_relax(link);
        }
        self.items.push(Item::Instruction(code));
    }

    fn lets_linker_relax(&self, Link { relocation, address }: Link) -> bool {
        self.subtarget.has(Features::RELAX)
            && may_relax(relocation)
            && address.is_none_or(|address| self.addresses[address].modifier != Modifier::Unrelaxed)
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
            constants::shortest(number, self.subtarget).into_iter().enumerate()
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
        if high == R_RISCV_TPREL_HI20 {
            self.add_thread_pointer(address, base);
        }
        self.push(low);
    }

    /// The relocation lets the linker delete the sum, but keeps it from being compressed.
    fn add_thread_pointer(&mut self, address: AddressId, base: i32) {
        let mut sum = Operation::new(ADD, &[base, base, number(TP).into()]);
        if self.subtarget.has(Features::RELAX) {
            sum = sum.linked(R_RISCV_TPREL_ADD, Some(address));
        }
        self.push(sum);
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
