//! Turns finished packets into assembly text.
//!
//! Compounds and duplexes are printed as the instructions that they stand for, which an assembler
//! joins again. Instructions come in the order of their words, which is also the order of a
//! packet's stores and branches.

use std::io::Write;

use seldag_base::IndexVec;
use seldag_machine::{AddressId, Block, RegisterInfo};
use seldag_object::{Address, Label, Modifier, Names, Symbol};

use crate::emit::packet::Packet;
use crate::emit::packet::operation::{LinkedOperand, PacketOp};
use crate::isa::format::Format;
use crate::isa::registers::CONTROL;
use crate::isa::relocation::SUFFIXES;
use crate::isa::table::TABLES;

pub struct PacketPrinter<'a> {
    pub text: Vec<u8>,
    pub names: Names<'a>,
    pub addresses: &'a IndexVec<AddressId, Address>,
    pub block_label: &'a dyn Fn(Block) -> Label,
}

impl PacketPrinter<'_> {
    /// Lets `write!` append to the text, which cannot fail.
    fn write_fmt(&mut self, arguments: std::fmt::Arguments<'_>) {
        let _ = self.text.write_fmt(arguments);
    }

    pub fn label(&mut self, symbol: &Symbol) {
        self.names.write(&mut self.text, symbol);
        writeln!(self, ":");
    }

    pub fn packet(&mut self, packet: &Packet) {
        writeln!(self, "\t{{");
        for &part in packet.words.iter().flat_map(|word| word.parts()) {
            write!(self, "\t\t");
            self.operation(packet.operation(part));
            writeln!(self);
        }
        write!(self, "\t}}");
        if let Some(loops) = packet.ends_loop {
            write!(self, " :endloop{}", loops.digits());
        }
        writeln!(self);
    }

    fn operation(&mut self, operation: &PacketOp) {
        let row = operation.row();
        let mut fields = (0..row.fields().len())
            .filter(|&position| row.fields()[position].format != Format::Fixed);
        for text in row.template().split('%') {
            self.text.extend_from_slice(text.as_bytes());
            if let Some(position) = fields.next() {
                self.field(operation, position);
            }
        }
    }

    fn field(&mut self, operation: &PacketOp, position: usize) {
        let value = operation.values[position];
        match operation.row().fields()[position].format {
            Format::Control | Format::Modifier => {
                let is_it = |it: &&RegisterInfo| it.class == CONTROL && value == it.encoding.into();
                match TABLES.registers.registers.iter().find(is_it) {
                    Some(register) => write!(self, "{}", register.name),
                    None => write!(self, "c{value}"),
                }
            }
            Format::Repeat(first) => self.field(operation, first.into()),
            format if format.class().is_some() || format.is_classless() => {
                write!(self, "{}", format.spell(value))
            }
            format => self.number(operation, position, format),
        }
    }

    fn number(&mut self, operation: &PacketOp, position: usize, format: Format) {
        let is_linked = operation.linked_field() == Some(position);
        match format {
            _ if is_linked && operation.is_extended => write!(self, "##"),
            Format::Target => {}
            _ => write!(self, "#"),
        }
        match operation.link.filter(|_| is_linked) {
            Some(LinkedOperand::Block(block)) => {
                self.names.write(&mut self.text, &Symbol::Label((self.block_label)(block)))
            }
            Some(LinkedOperand::Address(address, _)) => {
                self.address(&self.addresses[address], format)
            }
            None if matches!(format, Format::Signed { .. } | Format::Target) => {
                let row = operation.row();
                let shift = row.text_shift(&row.fields()[position]);
                write!(self, "{}", operation.values[position] >> shift)
            }
            None => write!(self, "{}", operation.values[position] as u32),
        }
    }

    fn address(&mut self, address: &Address, format: Format) {
        self.names.write(&mut self.text, &address.symbol);
        // A plain branch is relative, and goes through the procedure linkage table if it has to.
        let is_implied = format == Format::Target
            && matches!(address.modifier, Modifier::PcRelative | Modifier::Plt);
        let suffix = SUFFIXES.iter().find(|&&(modifier, _)| modifier == address.modifier);
        if !is_implied && let Some((_, suffix)) = suffix {
            write!(self, "@{suffix}");
        }
        if address.offset != 0 {
            write!(self, "{:+}", address.offset as i32);
        }
    }
}
