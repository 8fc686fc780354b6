//! Turns finished packets into words and relocations.

use seldag_base::IndexVec;
use seldag_machine::{AddressId, Block};
use seldag_object::{Address, Binary, Modifier, Relocation};

use crate::emit::packet::Packet;
use crate::emit::packet::compact::duplex_class;
use crate::emit::packet::operation::{LinkedOperand, PacketOp, SWAPPED};
use crate::emit::packet::word::PacketWord;
use crate::emit::relocations::relocations;
use crate::isa::field::OperandField;
use crate::isa::format::Format;

// The parse bits, 15 and 14, say where a word stands in its packet. A duplex ends its packet.
const DUPLEX: u32 = 0;
const CONTINUES: u32 = 0x4000;
const ENDS_LOOP: u32 = 0x8000;
const ENDS_PACKET: u32 = 0xc000;
/// An extender leaves this many bits to the instruction.
const LOW_BITS: u32 = 6;

pub struct PacketEncoder<'a> {
    pub binary: Binary,
    pub addresses: &'a IndexVec<AddressId, Address>,
    /// The offset of each block from the start of `binary`.
    pub offsets: &'a IndexVec<Block, u32>,
}

impl PacketEncoder<'_> {
    /// Appends a finished packet.
    pub fn packet(&mut self, packet: &Packet) {
        // Unoptimised code has little else.
        if let [only @ PacketOp { link: None, is_extended: false, .. }] = &packet.operations[..]
            && packet.ends_loop.is_none()
        {
            return self.push(encode(only, None) | ENDS_PACKET);
        }
        let start = self.offset();
        let end = start + packet.size();
        let parse_bits = |offset: u32| match packet.ends_loop {
            _ if offset + 4 == end => ENDS_PACKET,
            Some(loops) if loops.includes((offset - start) / 4) => ENDS_LOOP,
            _ => CONTINUES,
        };
        for (position, &word) in packet.words.iter().enumerate() {
            let mut operation = match word {
                PacketWord::Compound(opcode, parts) => packet.compound(opcode, parts),
                _ => *packet.operation(word.parts()[0]),
            };
            self.resolve(&mut operation, start, matches!(word, PacketWord::Duplex(..)));
            if let Some(field) = operation.new_field() {
                operation.values[field] = distance_to_producer(packet, position, &operation, field);
            }
            let extended = if operation.is_extended { operation.linked_field() } else { None };
            if let Some(field) = extended {
                self.push(extender(operation.values[field]) | parse_bits(self.offset()));
            }
            if let PacketWord::Duplex([high, low], [_, second]) = word {
                let high = PacketOp { opcode: high, ..operation };
                let low = PacketOp { opcode: low, ..*packet.operation(second) };
                self.push(duplex(&high, &low, extended) | DUPLEX);
            } else {
                self.push(encode(&operation, extended) | parse_bits(self.offset()));
            }
        }
    }

    /// Where the next word goes.
    pub fn offset(&self) -> u32 {
        self.binary.bytes.len() as u32
    }

    fn push(&mut self, word: u32) {
        self.binary.bytes.extend_from_slice(&word.to_le_bytes());
    }

    /// Gives the linked operand of the next word, if it has one, its value or its relocations.
    fn resolve(&mut self, operation: &mut PacketOp, packet_start: u32, is_in_duplex: bool) {
        let Some(link) = operation.link else { return };
        let Some(field) = operation.linked_field() else { return };
        let (address, modifier) = match link {
            LinkedOperand::Block(block) => {
                operation.values[field] = self.offsets[block].wrapping_sub(packet_start) as i32;
                return;
            }
            LinkedOperand::Address(address, modifier) => (address, modifier),
        };
        let row = operation.row();
        let Some(kinds) = relocations(operation, field, modifier, is_in_duplex) else {
            panic!("no {modifier:?} relocation for `{}`", row.template())
        };
        let is_relative =
            modifier == Modifier::PcRelative || row.fields()[field].format == Format::Target;
        let mut offset = self.offset();
        for kind in kinds.into_iter().flatten() {
            let mut address = self.addresses[address].clone();
            // The linker measures from the word, and the processor from the packet.
            if is_relative {
                address.offset += i64::from(offset - packet_start);
            }
            self.binary.relocations.push(Relocation { offset, kind: kind.into(), address });
            offset += 4;
        }
    }
}

/// The word that holds the upper 26 bits of `value`, on both sides of the parse bits.
fn extender(value: i32) -> u32 {
    let high = value as u32 >> LOW_BITS;
    (high >> 14) << 16 | high & 0x3fff
}

/// The word of two sub-instructions. Its four bits of class are bits 31 to 29, and bit 13.
fn duplex(high: &PacketOp, low: &PacketOp, extended: Option<usize>) -> u32 {
    let class = duplex_class(high.kind(), low.kind()).expect("the halves pair");
    (class >> 1) << 29 | encode(high, extended) << 16 | (class & 1) << 13 | encode(low, None)
}

/// The value of a `.new` field of the word at `position`. It names no register, but how many words
/// back the producer stands, not counting extenders.
fn distance_to_producer(
    packet: &Packet,
    position: usize,
    consumer: &PacketOp,
    field: usize,
) -> i32 {
    let operation = |at: usize| packet.operation(packet.words[at].parts()[0]);
    let wanted = consumer.units(field);
    let producer = (0..position).rfind(|&at| {
        operation(at).new_value().intersects(wanted) && operation(at).acts_with(consumer)
    });
    let producer = producer.expect("a new value has a producer");
    if !consumer.row().is_vector() {
        return (position - producer) as i32;
    }
    // For a vector only HVX's words count, and the lowest bit picks a half if the producer makes a
    // pair.
    let distance = (producer..position).filter(|&at| operation(at).row().is_vector()).count();
    let makes_pair = operation(producer).new_value() != wanted;
    let result = usize::from(operation(producer).guard().is_some());
    let is_swapped = operation(producer).values[result] & SWAPPED != 0;
    let half = if makes_pair { (consumer.values[field] & 1) ^ i32::from(is_swapped) } else { 0 };
    2 * distance as i32 + half
}

/// The word of `operation`, without parse bits. An extender holds most of the field `extended`.
fn encode(operation: &PacketOp, extended: Option<usize>) -> u32 {
    let row = operation.row();
    let mut word = row.word;
    for (position, (field, &value)) in row.fields().iter().zip(&operation.values).enumerate() {
        let bits = if extended == Some(position) {
            value & ((1 << LOW_BITS) - 1)
        } else {
            field_bits(field, value)
        };
        let mut bits = bits as u32 & ((1 << field.width) - 1);
        // The bit below the field of a pair swaps its halves.
        if field.format == Format::VectorPair && value & SWAPPED != 0 {
            word ^= field.flips()[0] >> 1;
        }
        if let Some(start) = field.start {
            word ^= bits << start;
            continue;
        }
        let flips = field.flips();
        while bits != 0 {
            word ^= flips[bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
    }
    word
}

/// What a field holds for a register number or an immediate.
fn field_bits(field: &OperandField, value: i32) -> i32 {
    // r0 to r7 are 0 to 7, and r16 to r23 are 8 to 15.
    let short = value >> 4 << 3 | value & 7;
    match field.format {
        Format::Pair | Format::ControlPair | Format::VectorPair => value >> 1,
        Format::SystemPair | Format::GuestPair => value >> 1,
        Format::VectorQuad => value >> 2,
        Format::ShortWord => short,
        Format::ShortPair => short >> 1,
        Format::Signed { scale } | Format::Unsigned { scale } => value >> scale,
        Format::Target => {
            assert!(field.fits(value), "a branch reaches its target");
            value >> 2
        }
        _ => value,
    }
}
