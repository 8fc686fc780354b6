//! Lays out the stack frame, adds the prologue and epilogues, and gives every slot an address.
//!
//! From the top down, a frame holds the target's header of saved registers, the slots, and the
//! outgoing arguments. The slots that are named most often for their size lie nearest the base
//! register, where offsets are short. Under a stack protector, arrays lie above all others, so that
//! an overflow meets the canary first. Two passes over the code.

use seldag_base::{Align, BitSet, IndexVec};

use crate::shrink_wrap::{self, Wrapping};
use crate::{
    Block, Debugging, Error, Frame, Function, Instruction, MachineTarget, Operand,
    PhysicalRegister, Position, Properties, Slot, SlotKind, Units,
};
use crate::{frame_registers, unwind};

/// What the allocated body asks of its frame.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FrameNeeds {
    /// The registers that the body writes, calls' clobbers included.
    pub written: Units,
    /// The registers that its operands read.
    pub read: Units,
    /// Whether the body calls anything.
    pub has_calls: bool,
    /// The greatest alignment of a slot or of the stack.
    pub align: Align,
    /// Whether the prologue must round the stack pointer down to that.
    pub is_realigned: bool,
}

/// A register of the caller's, stored `offset` bytes from the stack pointer that the function was
/// entered with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SavedRegister {
    /// Which register.
    pub register: PhysicalRegister,
    /// Below zero if it lies in the frame.
    pub offset: i32,
}

/// The top of the frame, which the target plans.
#[derive(Clone, Debug, Default)]
pub struct FrameHeader {
    /// A multiple of the stack's alignment.
    pub bytes: u32,
    /// The registers that the prologue saves.
    pub saved: Vec<SavedRegister>,
    /// The frame pointer, if the prologue sets one, and its offset from the stack pointer at entry.
    pub frame_pointer: Option<(PhysicalRegister, i32)>,
    /// The register that keeps the realigned stack pointer, if the body moves the real one.
    pub aligned_base: Option<PhysicalRegister>,
    /// The register in which the target may form the address of a far slot.
    pub scratch: Option<PhysicalRegister>,
}

/// A finished frame: all that unwinding needs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameLayout {
    /// What the target planned.
    pub header: FrameHeader,
    /// How far the prologue lowers the stack pointer, before it rounds that down to `align`.
    pub bytes: u64,
    /// What the stack pointer is aligned to in the body.
    pub align: Align,
    /// Whether the prologue does round it down.
    pub is_realigned: bool,
    /// The block that the prologue opens. The frame exists in the blocks that it reaches.
    pub prologue: Option<Block>,
}

impl FrameLayout {
    /// Splits the `bytes` that the prologue has yet to allocate into a step and a number of steps,
    /// if they need probes. Any rest is smaller than a step. The steps also cover what realignment
    /// may take.
    pub fn probes(&self, frame: &Frame, bytes: u64) -> Option<(u64, u64)> {
        let step = u64::from(frame.probe_interval?);
        let most = bytes + if self.is_realigned { self.align.bytes() } else { 0 };
        (most >= step).then_some((step, most / step))
    }
}

/// A byte of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// From the stack pointer as the prologue leaves it.
    Local(i64),
    /// From the stack pointer at entry.
    Incoming(i64),
    /// From the first saved argument register.
    VariadicRegisters(i64),
}

/// Runs after [`allocate`](crate::allocate). No slot operand is left.
pub fn frame(function: &mut Function, target: &dyn MachineTarget) -> Result<FrameLayout, Error> {
    if function.unwinding.personality.is_some() {
        unwind::separate_landing_pads(function, target);
    }
    target.expand_compound_moves(function);
    let survey = Survey::new(function, target);
    if function.frame.is_naked && !survey.slot_operands.is_empty() {
        return Err(Error::NakedWithFrame);
    }
    let header = plan_header(function, target, &survey.needs);
    let windows = frame_registers::find_windows(function, target, &header);
    let header =
        if windows.is_empty() { header } else { target.frame_header(function, &survey.needs) };
    let outgoing = target.stack_alignment().round_up(function.frame.outgoing_bytes.into());
    let (offsets, end) = place_slots(function, &survey.mentions, outgoing, target.frame_limit())?;
    let bytes = target.stack_alignment().round_up(end) + u64::from(header.bytes);
    if bytes > target.frame_limit() {
        return Err(Error::FrameTooLarge);
    }
    let FrameNeeds { align, is_realigned, .. } = survey.needs;
    let mut layout = FrameLayout { header, bytes, align, is_realigned, prologue: None };
    let is_fixed = !function.frame.has_dynamic_objects && !is_realigned;
    function.frame.stack_maps.frame_bytes = is_fixed.then_some(bytes);
    function.unwinding.stack_pointer = function.tables.registers[target.stack_pointer()].encoding;
    unwind::note_saved_registers(function, &layout.header.saved);
    for window in &windows {
        window.protect(function, target, &layout.header);
    }
    if bytes > 0 {
        let Wrapping { prologue, exits } =
            shrink_wrap::wrap(function, target, &survey.needy, &layout);
        layout.prologue = Some(prologue);
        exits.into_iter().for_each(|exit| target.insert_epilogue(function, exit, &layout));
        let start = function.first(prologue).map_or(Position::End(prologue), Position::Before);
        target.insert_prologue(function, start, &layout);
    }
    let place = |function: &Function, slot: Slot, offset: i64| match function.frame.slots[slot].kind
    {
        SlotKind::Local | SlotKind::Spill | SlotKind::Canary => {
            Place::Local(offsets[slot] as i64 + offset)
        }
        SlotKind::Incoming(start) => Place::Incoming(i64::from(start) + offset),
        SlotKind::VariadicRegisters => Place::VariadicRegisters(offset),
    };
    for (instruction, position, slot) in survey.slot_operands {
        let offset = function[instruction].operands[position + 1]
            .immediate()
            .expect("an offset follows a slot");
        target.address_slot(
            function,
            instruction,
            position,
            place(function, slot, offset),
            &layout,
        );
    }
    if let Some(debugging) = function.debugging.take() {
        let address = |place| {
            let (base, offset) = target.frame_address(function, place, &layout);
            (function.tables.registers[base].encoding, offset)
        };
        let slots = function.frame.slots.enumerate().map(|(slot, data)| {
            let takes_room =
                survey.mentions[slot] > 0 || matches!(data.kind, SlotKind::Incoming(_));
            takes_room.then(|| address(place(function, slot, 0)))
        });
        function.debugging = Some(Debugging {
            frame_base: address(Place::Local(0)).0,
            slots: slots.collect(),
            ..debugging
        });
    }
    Ok(layout)
}

fn plan_header(function: &Function, target: &dyn MachineTarget, needs: &FrameNeeds) -> FrameHeader {
    if function.frame.is_naked {
        FrameHeader::default()
    } else {
        target.frame_header(function, needs)
    }
}

struct Survey {
    needs: FrameNeeds,
    /// The blocks that cannot run without the frame.
    needy: BitSet<Block>,
    mentions: IndexVec<Slot, u32>,
    slot_operands: Vec<(Instruction, usize, Slot)>,
}

impl Survey {
    fn new(function: &Function, target: &dyn MachineTarget) -> Self {
        let registers = &function.tables.registers;
        let mut needs = FrameNeeds {
            align: target.stack_alignment().max(function.frame.outgoing_align),
            ..FrameNeeds::default()
        };
        if function.frame.saves_all_registers {
            needs.written = registers.callee_saved;
        }
        let (mut needy, mut slot_operands) = (
            BitSet::new(function.blocks.len()),
            Vec::with_capacity(4 * function.frame.slots.len()),
        );
        let mut mentions = IndexVec::filled(0, function.frame.slots.len());
        for &block in &function.layout {
            for instruction in function.instructions(block) {
                let (data, before) = (&function[instruction], slot_operands.len());
                let (defined, mut read) = (function.units_of(data.definitions()), Units::NONE);
                for (operand, position) in data.uses().iter().zip(data.definitions().len()..) {
                    if let Some(register) = operand.physical_register() {
                        read |= registers[register].units;
                    } else if let Operand::Slot(slot) = *operand {
                        slot_operands.push((instruction, position, slot));
                        mentions[slot] += 1;
                    }
                }
                let (description, named) = (function.describe(instruction), read | defined);
                let is_call = description.properties.contains(Properties::CALL);
                needs.read |= read;
                needs.written |= defined | description.implicit_definitions;
                needs.has_calls |= is_call;
                if is_call
                    || slot_operands.len() > before
                    || named.intersects(registers.callee_saved | registers.reserved)
                {
                    needy.insert(block);
                }
            }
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
        Self { needs, needy, mentions, slot_operands }
    }
}

fn placed_slots(function: &Function, mentions: &IndexVec<Slot, u32>) -> impl Iterator<Item = Slot> {
    let slots = &function.frame.slots;
    slots.indices().filter(|&slot| {
        mentions[slot] > 0 && matches!(slots[slot].kind, SlotKind::Local | SlotKind::Spill)
    })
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
    let (mut offsets, mut end) = (IndexVec::filled(0, slots.len()), start);
    for slot in order {
        offsets[slot] = slots[slot].align.round_up(end);
        end = offsets[slot]
            .checked_add(slots[slot].size.max(1))
            .filter(|&end| end <= limit)
            .ok_or(Error::FrameTooLarge)?;
    }
    Ok((offsets, end))
}
