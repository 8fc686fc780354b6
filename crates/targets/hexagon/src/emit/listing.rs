//! Lists the packets of a function with the slot of each instruction, for dumps and `seldag view`.

use seldag_machine::Function;
use seldag_object::{Names, Symbol};
use seldag_target::{Emission, Output, PacketListing, PacketMember};

use crate::emit::layout::{LayoutPiece, PacketLayout};
use crate::emit::object::is_reserved_word;
use crate::emit::packet::Packet;
use crate::emit::packet::word::PacketWord;
use crate::emit::print::PacketPrinter;
use crate::isa::subtarget::Subtarget;
use crate::isa::table;

/// It packs the function once more, so that emission itself keeps no notes.
pub fn list_packets(
    function: &Function,
    subtarget: Subtarget,
    emission: &Emission,
) -> Vec<PacketListing> {
    let scope = emission.symbol.index().to_string();
    let Output::Text(symbols) = emission.output else { return Vec::new() };
    let Ok(layout) = PacketLayout::new(function, subtarget, emission, &scope) else {
        return Vec::new();
    };
    let names = Names { symbols, owner: emission.symbol, is_reserved_word };
    let block_label = &|block| function.block_label(block);
    let mut printer =
        PacketPrinter { text: Vec::new(), names, addresses: &function.addresses, block_label };
    let mut listings = Vec::new();
    // What stands between the last packet and the next, which goes into the next one's heading.
    let mut heading = String::new();
    for piece in &layout.pieces {
        match *piece {
            LayoutPiece::Block(block) => {
                printer.label(&Symbol::Label(block_label(block)));
                heading += &format!("{block}, {}", take_text(&mut printer));
            }
            LayoutPiece::Assembly(..) => heading += "inline assembly\n",
            _ => {}
        }
        for packet in layout.packets(piece) {
            heading += &format!("packet, {} bytes", packet.size());
            if let Some(loops) = packet.ends_loop {
                heading += &format!(", ends loop {}", loops.digits());
            }
            printer.packet(packet);
            let members = members(packet, &take_text(&mut printer), subtarget);
            listings.push(PacketListing { heading: std::mem::take(&mut heading), members });
        }
    }
    listings
}

fn take_text(printer: &mut PacketPrinter) -> String {
    String::from_utf8_lossy(&std::mem::take(&mut printer.text)).into_owned()
}

/// `text` is the printed packet: a brace, and then a line for each operation.
fn members(packet: &Packet, text: &str, subtarget: Subtarget) -> Vec<PacketMember> {
    let mut members = Vec::new();
    for ((part, slot), line) in slots(packet, subtarget).into_iter().zip(text.lines().skip(1)) {
        let instruction = packet.operation(part).instruction;
        members.push(PacketMember { instruction, slot, text: line.trim().into() });
    }
    members
}

/// The position of each operation, with its slot. A word takes the highest that it can, below that
/// of the word before it.
fn slots(packet: &Packet, subtarget: Subtarget) -> Vec<(u8, u8)> {
    let mut free = 0b1111u8;
    let mut slots = Vec::new();
    for word in &packet.words {
        let allowed = match *word {
            PacketWord::Single(part) => packet.operation(part).row().slots(subtarget),
            PacketWord::Compound(opcode, _) => table::row(opcode).slots(subtarget),
            PacketWord::Duplex(_, [high, low]) => {
                slots.extend([(high, 1), (low, 0)]);
                continue;
            }
        };
        let slot = (allowed & free).checked_ilog2().unwrap_or(0) as u8;
        free = (1 << slot) - 1;
        slots.extend(word.parts().iter().map(|&part| (part, slot)));
    }
    slots
}
