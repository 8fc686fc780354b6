//! What the closing brace of a packet asks for, and the order in which its instructions must stand.

use seldag_machine::Properties;

use crate::emit::packet::operation::PacketOp;
use crate::emit::packet::{LoopEnd, Packet};
use crate::isa::kind::{Company, OpKind};
use crate::isa::subtarget::{Features, Subtarget};

/// Completes a packet that has all its instructions. `suffixes` is the text after its `}`.
pub fn close(packet: &mut Packet, suffixes: &str, subtarget: Subtarget) -> Result<(), String> {
    let mut ends = [false; 2];
    for suffix in suffixes.split(':').skip(1) {
        match suffix.trim().to_ascii_lowercase().as_str() {
            "endloop0" => ends[0] = true,
            "endloop1" => ends[1] = true,
            "endloop01" => ends = [true; 2],
            "mem_noshuf" => keep_order_of_accesses(packet, subtarget)?,
            // It allows what is allowed anyway.
            "mem_no_order" => {}
            other => return Err(format!("`:{other}` is not supported after a packet")),
        }
    }
    packet.ends_loop = match ends {
        [false, false] => None,
        [true, false] => Some(LoopEnd::Loop0),
        [false, true] => Some(LoopEnd::Loop1),
        [true, true] => Some(LoopEnd::Both),
    };
    // A vector's store needs slot 0, and so acts after any other.
    packet.operations.sort_by_key(|one| one.row().is_vector() && one.kind() == OpKind::Store);
    // Of the instructions that can take any slot, the last gets the lowest.
    if packet.operations.iter().any(|one| one.row().company == Company::AluInSlot1) {
        packet.operations.sort_by_key(|one| one.kind() == OpKind::Alu);
    }
    Ok(())
}

/// Only a store before a load would otherwise change places.
fn keep_order_of_accesses(packet: &mut Packet, subtarget: Subtarget) -> Result<(), String> {
    if !subtarget.has(Features::MEM_NOSHUF) {
        return Err("`:mem_noshuf` needs hexagonv65 or later".into());
    }
    let is_load = |one: &PacketOp| one.has(Properties::LOADS) && !one.has(Properties::STORES);
    let from_store = packet.operations.iter().skip_while(|one| !one.has(Properties::STORES));
    packet.stores_first = from_store.skip(1).any(is_load);
    Ok(())
}
