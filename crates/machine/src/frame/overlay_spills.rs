//! Keeps spills in the space of an object that is dead for as long as they are in use.
//!
//! ```text
//! call fill(slot0)                 call fill(slot0)
//! loop:                     =>     loop:
//!   store r1, slot1                  store r1, slot0
//!   store r2, slot2                  store r2, slot0+4
//! ```
//!
//! The object is the spill's host. Lifetime markers are gone by now, and code has moved, so the
//! test is about paths:
//!
//! - An object has *begun* in every block that follows one which takes its address.
//! - It is *needed* in every block that leads to code from a part of the IR where it is live. That
//!   is any code, not only an access, since another thread may hold the address.
//!
//! A spill may move in if it is used only where the object has not begun, or only where it is not
//! needed. So the two never share within one block or one loop. The cost is two data-flow problems,
//! with one word for each block.

use seldag_base::{Base, FlowGraph, IndexVec};

use crate::ir::frame::{HostSet, SlotKind};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction, Slot};
use crate::ir::instruction::Operand;

/// An operand that names a spill slot.
struct SpillUse {
    block: Block,
    instruction: Instruction,
    position: usize,
    slot: Slot,
}

/// Moves spills into [`Frame::hosts`](crate::Frame::hosts), after allocation and before the frame
/// is built.
pub fn overlay_spills(function: &mut Function) {
    let is_spill = |kind| kind == SlotKind::Spill;
    let frame = &function.frame;
    if frame.hosts.slots.is_empty() || !frame.slots.iter().any(|slot| is_spill(slot.kind)) {
        return;
    }
    let Survey { uses, mut begun, mut needed } = Survey::new(function);
    let named = begun.iter().fold(0, |all, hosts| all | hosts);
    let cfg = function.cfg();
    propagate(&cfg, &mut begun, FlowGraph::successors);
    propagate(&cfg, &mut needed, FlowGraph::predecessors);

    // For each spill: the hosts that may have begun before a use, and those needed after one.
    let mut around: IndexVec<Slot, Option<(HostSet, HostSet)>> =
        IndexVec::filled(None, function.frame.slots.len());
    for spill in &uses {
        let (before, after) = around[spill.slot].get_or_insert_default();
        *before |= begun[spill.block];
        *after |= needed[spill.block];
    }

    let mut taken = vec![0; function.frame.hosts.slots.len()];
    let mut homes = IndexVec::filled(None, around.len());
    for (spill, &hosts) in around.enumerate() {
        if let Some((before, after)) = hosts {
            // An object that nothing names takes no room, and so has none to give.
            homes[spill] = take_room(function, &mut taken, spill, named & !(before & after));
        }
    }
    rewrite(function, &uses, &homes);
    function.edit_value_notes(|_, notes| {
        for (spill, &home) in homes.enumerate() {
            notes.guests.extend(home.map(|(host, offset)| (spill, host, offset)));
        }
    });
}

/// What each block does by itself.
struct Survey {
    uses: Vec<SpillUse>,
    begun: IndexVec<Block, HostSet>,
    needed: IndexVec<Block, HostSet>,
}

impl Survey {
    fn new(function: &Function) -> Self {
        let hosts = &function.frame.hosts;
        let mut host_of: IndexVec<Slot, HostSet> = IndexVec::filled(0, function.frame.slots.len());
        for (index, &slot) in hosts.slots.iter().enumerate() {
            host_of[slot] = 1 << index;
        }
        let mut uses = Vec::new();
        let mut begun = IndexVec::filled(0, function.blocks.len());
        let mut needed = begun.clone();
        for &block in &function.layout {
            for instruction in function.instructions(block) {
                let data = &function[instruction];
                if let Some(origin) = data.origin {
                    needed[block] |= hosts.live_at[origin];
                }
                for (position, operand) in data.operands.iter().enumerate() {
                    let Operand::Slot(slot) = *operand else { continue };
                    begun[block] |= host_of[slot];
                    needed[block] |= host_of[slot];
                    if function.frame.slots[slot].kind == SlotKind::Spill {
                        uses.push(SpillUse { block, instruction, position, slot });
                    }
                }
            }
        }
        Self { uses, begun, needed }
    }
}

/// Adds the set of each block to all that `edges` lead to from it. A block comes up again only when
/// its set has grown.
fn propagate(
    cfg: &FlowGraph<Block>,
    sets: &mut IndexVec<Block, HostSet>,
    edges: fn(&FlowGraph<Block>, Block) -> &[Block],
) {
    let mut pending = cfg.reverse_postorder().to_vec();
    while let Some(block) = pending.pop() {
        let hosts = sets[block];
        for &next in edges(cfg, block) {
            if hosts & !sets[next] != 0 {
                sets[next] |= hosts;
                pending.push(next);
            }
        }
    }
}

/// Finds a host among `allowed`, and an offset in it, for `spill`. `taken` has the bytes that other
/// spills use in each host.
fn take_room(
    function: &mut Function,
    taken: &mut [u64],
    spill: Slot,
    allowed: HostSet,
) -> Option<(Slot, u64)> {
    let frame = &mut function.frame;
    let guest = frame.slots[spill];
    // The smallest hosts come last, and lie where offsets are shortest.
    for (index, &host) in frame.hosts.slots.iter().enumerate().rev() {
        let offset = guest.align.round_up(taken[index]);
        if allowed & (1 << index) != 0 && offset + guest.size <= frame.slots[host].size {
            taken[index] = offset + guest.size;
            frame.slots[host].align = frame.slots[host].align.max(guest.align);
            return Some((host, offset));
        }
    }
    None
}

fn rewrite(
    function: &mut Function,
    uses: &[SpillUse],
    homes: &IndexVec<Slot, Option<(Slot, u64)>>,
) {
    for &SpillUse { instruction, position, slot, .. } in uses {
        let Some((host, start)) = homes[slot] else { continue };
        let operands = &mut function[instruction].operands;
        let offset = operands[position + 1].immediate().expect("an offset follows a slot");
        operands[position] = Operand::Slot(host);
        operands[position + 1] = Operand::Immediate(start as i64 + offset);
    }
    // The packetizer must now keep these accesses in order with all that may reach the object.
    for access in function.accesses.iter_mut() {
        if let Base::Private(slot) = access.base
            && let Some(&Some((host, start))) = homes.get(Slot::new(slot as usize))
        {
            access.base = Base::Stack(host.index() as u32);
            access.offset = access.offset.map(|offset| offset + start as i32);
        }
    }
}
