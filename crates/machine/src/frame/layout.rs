//! Lays out the stack frame, adds the prologue and epilogues, and gives every slot an address.
//!
//! From the top down, a frame holds the target's header of saved registers, the slots, and the
//! outgoing arguments. The slots that are named most often for their size lie nearest the base
//! register, where offsets are short. Under a stack protector, arrays lie above all others, so that
//! an overflow meets the canary first. Two passes over the code.

use seldag_base::{Align, BitSet, IndexVec};

use super::shrink_wrap::{self, Wrapping};
use super::{borrowed_registers, landing_pads, steps};
use crate::debug::naming;
use crate::error::Error;
use crate::ir::debug::Debugging;
use crate::ir::description::{Opcode, Properties};
use crate::ir::frame::SlotKind;
use crate::ir::function::{Function, Position};
use crate::ir::ids::{Block, Instruction, Slot};
use crate::ir::instruction::Operand;
use crate::ir::registers::Units;
use crate::target::frame::{FrameHeader, FrameLayout, FrameNeeds, Place};
use crate::target::hooks::MachineTarget;

/// Builds the frame, after [`allocate`](crate::allocate). Afterwards no operand names a slot.
pub fn frame(function: &mut Function, target: &dyn MachineTarget) -> Result<FrameLayout, Error> {
    if function.unwinding.personality.is_some() {
        landing_pads::separate_landing_pads(function, target);
    }
    target.expand_compound_moves(function);
    let usage = FrameUsage::new(function, target);
    if function.frame.is_naked && !usage.slot_operands.is_empty() {
        return Err(Error::NakedWithFrame);
    }
    let header = plan_header(function, target, &usage.needs);
    let windows = borrowed_registers::find_windows(function, target, &header);
    let header =
        if windows.is_empty() { header } else { target.frame_header(function, &usage.needs) };
    let outgoing = target.stack_alignment().round_up(function.frame.outgoing_bytes.into());
    let (offsets, end) = place_slots(function, &usage.mentions, outgoing, target.frame_limit())?;
    let (bytes, bytes_in_red_zone) = frame_bytes(function, target, &usage.needs, &header, end);
    if bytes > target.frame_limit() {
        return Err(Error::FrameTooLarge);
    }
    let FrameNeeds { align, is_realigned, scalable_bytes, .. } = usage.needs;
    function.unwinding.return_address_bytes = header.return_address_bytes as u8;
    let mut layout = FrameLayout {
        header,
        bytes,
        scalable_bytes,
        bytes_in_red_zone,
        align,
        is_realigned,
        prologue: None,
    };
    let is_fixed = !function.frame.has_dynamic_objects && !is_realigned && scalable_bytes == 0;
    function.frame.stack_maps.frame_bytes = is_fixed.then_some(bytes);
    function.unwinding.stack_pointer = function.tables.registers[target.stack_pointer()].encoding;
    steps::note_saved_registers(function, &layout.header.saved);
    for window in &windows {
        window.protect(function, target, &layout.header);
    }
    let mut prologue_code = 0..0;
    if bytes > 0 {
        let Wrapping { prologue, exits } =
            shrink_wrap::wrap(function, target, &usage.needs_frame, &layout);
        layout.prologue = Some(prologue);
        for exit in exits {
            target.insert_epilogue(function, exit, &layout);
        }
        let start = function.first(prologue).map_or(Position::End(prologue), Position::Before);
        prologue_code.start = function.instruction_count();
        target.insert_prologue(function, start, &layout);
        prologue_code.end = function.instruction_count();
    }
    for (instruction, position, slot) in usage.slot_operands {
        let offset = function[instruction].operands[position + 1]
            .immediate()
            .expect("an offset follows a slot");
        if function.frame.slots[slot].kind == SlotKind::Scalable {
            target.address_scalable_slot(function, instruction, position, offsets[slot], &layout);
            continue;
        }
        let place = place_of(function, &offsets, slot, offset);
        target.address_slot(function, instruction, position, place, &layout);
    }
    describe_slots(function, target, &layout, &offsets, &usage.mentions);
    if function.value_notes().is_some()
        && let Some(hooks) = target.debuggable()
    {
        // A target may choose the base by the offset.
        let places = std::iter::once(0).chain(offsets.iter().map(|&offset| offset as i64));
        let base_of = |offset| target.frame_address(function, Place::Local(offset), &layout).0;
        let bases: Vec<_> = places.map(base_of).collect();
        naming::place_frame(function, hooks, &bases, prologue_code);
    }
    Ok(layout)
}

/// How far the stack pointer falls for slots that take `slot_bytes`, and how many bytes of the
/// frame then still lie below it.
fn frame_bytes(
    function: &Function,
    target: &dyn MachineTarget,
    needs: &FrameNeeds,
    header: &FrameHeader,
    slot_bytes: u64,
) -> (u64, u32) {
    let frame = &function.frame;
    let header_bytes = u64::from(header.bytes);
    let uses_alignment = slot_bytes > 0
        || needs.has_calls
        || frame.has_dynamic_objects
        || !function.assemblies.is_empty();
    if frame.is_naked || !uses_alignment {
        return (header_bytes, 0);
    }
    // The stack was aligned before the call.
    let pushed = u64::from(header.return_address_bytes);
    let all = target.stack_alignment().round_up(pushed + header_bytes + slot_bytes) - pushed;
    let below = (all - header_bytes).min(header.red_zone_bytes.into());
    (all - below, below as u32)
}

/// Where the byte at `offset` in `slot` lies.
fn place_of(function: &Function, offsets: &IndexVec<Slot, u64>, slot: Slot, offset: i64) -> Place {
    match function.frame.slots[slot].kind {
        SlotKind::Local | SlotKind::Spill | SlotKind::Canary | SlotKind::Scalable => {
            Place::Local(offsets[slot] as i64 + offset)
        }
        SlotKind::Incoming(start) => Place::Incoming(i64::from(start) + offset),
        SlotKind::VariadicRegisters => Place::VariadicRegisters(offset),
    }
}

/// Records the address of each slot, if debug information is wanted.
fn describe_slots(
    function: &mut Function,
    target: &dyn MachineTarget,
    layout: &FrameLayout,
    offsets: &IndexVec<Slot, u64>,
    mentions: &IndexVec<Slot, u32>,
) {
    let Some(debugging) = function.debugging.take() else { return };
    let address = |place| {
        let (base, offset) = target.frame_address(function, place, layout);
        (function.tables.registers[base].encoding, offset)
    };
    let (frame_base, _) = address(Place::Local(0));
    let mut slots = IndexVec::with_capacity(function.frame.slots.len());
    for (slot, data) in function.frame.slots.enumerate() {
        let takes_room = mentions[slot] > 0 || matches!(data.kind, SlotKind::Incoming(_));
        // These may lie a multiple of `vscale` away from their base.
        let is_scaled = data.kind == SlotKind::Scalable
            || (layout.scalable_bytes > 0 && matches!(data.kind, SlotKind::Incoming(_)));
        let has_address = takes_room && !is_scaled;
        slots.push(has_address.then(|| address(place_of(function, offsets, slot, 0))));
    }
    function.debugging = Some(Debugging { frame_base, slots, ..debugging });
}

fn plan_header(function: &Function, target: &dyn MachineTarget, needs: &FrameNeeds) -> FrameHeader {
    if function.frame.is_naked {
        FrameHeader::default()
    } else {
        target.frame_header(function, needs)
    }
}

/// What one pass over the code finds out about its use of the frame.
struct FrameUsage {
    needs: FrameNeeds,
    /// The blocks that cannot run without the frame.
    needs_frame: BitSet<Block>,
    mentions: IndexVec<Slot, u32>,
    slot_operands: Vec<(Instruction, usize, Slot)>,
}

impl FrameUsage {
    fn new(function: &Function, target: &dyn MachineTarget) -> Self {
        let registers = &function.tables.registers;
        let mut needs = FrameNeeds {
            align: target.stack_alignment().max(function.frame.outgoing_align),
            // A runtime may write a call over the site of a stack map.
            has_calls: !function.frame.stack_maps.sites.is_empty(),
            ..FrameNeeds::default()
        };
        if function.frame.saves_all_registers {
            needs.written = registers.callee_saved;
        }
        let mut needs_frame = BitSet::new(function.blocks.len());
        let mut slot_operands = Vec::new();
        let mut mentions = IndexVec::filled(0, function.frame.slots.len());
        for &block in &function.layout {
            for instruction in function.instructions(block) {
                let data = &function[instruction];
                let before = slot_operands.len();
                let defined = function.units_of(data.definitions());
                let mut read = Units::NONE;
                for (operand, position) in data.uses().iter().zip(data.definitions().len()..) {
                    if let Some(register) = operand.physical_register() {
                        read |= registers[register].units;
                    } else if let Operand::Slot(slot) = *operand {
                        slot_operands.push((instruction, position, slot));
                        mentions[slot] += 1;
                    }
                }
                let description = function.describe(instruction);
                let named = read | defined;
                let is_call = description.properties.contains(Properties::CALL)
                    || (data.opcode == Opcode::ASSEMBLY
                        && function.assembly(instruction).aligns_stack);
                needs.read |= read;
                needs.written |= defined | description.implicit_definitions;
                needs.has_calls |= is_call;
                if is_call
                    || slot_operands.len() > before
                    || named.intersects(registers.callee_saved | registers.reserved)
                {
                    needs_frame.insert(block);
                }
            }
        }
        for slot in scalable_slots(function, &mentions) {
            needs.scalable_bytes += function.frame.slots[slot].size;
        }
        let aligns = placed_slots(function, &mentions).map(|slot| function.frame.slots[slot].align);
        needs.align = aligns.fold(needs.align, Align::max);
        needs.is_realigned = needs.align > target.stack_alignment();
        // A leaf that keeps nothing on the stack has no use for its alignment.
        if let Some(forced) = function.frame.forced_align
            && (needs.has_calls || !slot_operands.is_empty() || !function.assemblies.is_empty())
        {
            needs.align = needs.align.max(forced);
            needs.is_realigned = true;
        }
        if needs.has_calls {
            needs.written |= registers.caller_saved();
        }
        // What the user writes by name is meant to outlast the function.
        needs.written = needs.written & !(function.frame.reserved & registers.callee_saved);
        Self { needs, needs_frame, mentions, slot_operands }
    }
}

fn placed_slots(function: &Function, mentions: &IndexVec<Slot, u32>) -> impl Iterator<Item = Slot> {
    let slots = &function.frame.slots;
    slots.indices().filter(|&slot| {
        mentions[slot] > 0 && matches!(slots[slot].kind, SlotKind::Local | SlotKind::Spill)
    })
}

fn scalable_slots(
    function: &Function,
    mentions: &IndexVec<Slot, u32>,
) -> impl Iterator<Item = Slot> {
    let slots = &function.frame.slots;
    slots.indices().filter(|&slot| slots[slot].kind == SlotKind::Scalable && mentions[slot] > 0)
}

/// Gives an offset from `start` on to each slot that is in use, and returns where the last one
/// ends.
fn place_slots(
    function: &Function,
    mentions: &IndexVec<Slot, u32>,
    start: u64,
    limit: u64,
) -> Result<(IndexVec<Slot, u64>, u64), Error> {
    let slots = &function.frame.slots;
    let mut order: Vec<Slot> = placed_slots(function, mentions).collect();
    // Slots of about the same density go by alignment, to save padding.
    let density =
        |slot: Slot| ((u64::from(mentions[slot]) << 24) / slots[slot].size.max(1) + 1).ilog2() / 2;
    order.sort_by_cached_key(|&slot| std::cmp::Reverse((density(slot), slots[slot].align)));
    if function.frame.has_dynamic_objects {
        // The frame pointer, above the slots, is then their base.
        order.reverse();
    }
    order.sort_by_key(|&slot| slots[slot].protection);
    order.extend(slots.indices().filter(|&slot| slots[slot].kind == SlotKind::Canary));
    let mut offsets = IndexVec::filled(0, slots.len());
    let mut end = start;
    for slot in order {
        offsets[slot] = slots[slot].align.round_up(end);
        end = offsets[slot]
            .checked_add(slots[slot].size.max(1))
            .filter(|&end| end <= limit)
            .ok_or(Error::FrameTooLarge)?;
    }
    // These count from the start of their own area.
    let mut scalable_end = 0;
    for slot in scalable_slots(function, mentions) {
        offsets[slot] = scalable_end;
        scalable_end += slots[slot].size;
    }
    Ok((offsets, end))
}
