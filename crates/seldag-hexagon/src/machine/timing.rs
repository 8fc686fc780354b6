//! What the schedulers before allocation know of a packet: an estimate by counting. The packetizer has the last word.

use seldag_machine::{InstructionData, Opcode, Resources};

use crate::registers::{PREDICATE, WORD};
use crate::table::{self, Kind};
use crate::{Features, Subtarget, TABLES};

const WORDS: u32 = 0;
/// Slots 0 and 1, slots 2 and 3, and the single slots that some instructions need.
const LOW_SLOTS: u32 = 1;
const HIGH_SLOTS: u32 = 2;
const SLOT_0: u32 = 3;
const SLOT_3: u32 = 4;

pub fn cycle_resources(subtarget: Subtarget) -> Option<Resources> {
    let is_tiny = u8::from(subtarget.has(Features::TINY_CORE));
    let slots = Resources::NONE.with(LOW_SLOTS, 2 - is_tiny).with(HIGH_SLOTS, 2).with(SLOT_0, 1).with(SLOT_3, 1);
    subtarget.has(Features::PACKETS).then_some(slots.with(WORDS, 4 - is_tiny))
}

pub fn resources(opcode: Opcode, is_extended: bool, subtarget: Subtarget) -> Resources {
    let words = Resources::NONE.with(WORDS, 1 + u8::from(is_extended));
    match table::row(opcode).slots(subtarget) {
        0b0001 => words.with(LOW_SLOTS, 1).with(SLOT_0, 1),
        0b0010 | 0b0011 => words.with(LOW_SLOTS, 1),
        0b1000 => words.with(HIGH_SLOTS, 1).with(SLOT_3, 1),
        0b0100 | 0b1100 => words.with(HIGH_SLOTS, 1),
        _ => words,
    }
}

/// A predicate or a stored word can come from the same packet, and an accumulator is read late.
pub fn latency(producer: &InstructionData, consumer: &InstructionData, position: usize) -> Option<u8> {
    let (row, result) = (table::row(consumer.opcode), *TABLES.describe(producer.opcode).results.first()?);
    let is_new = match result {
        PREDICATE => position == 0 && row.dot_new.is_some() && !table::row(producer.opcode).is_late,
        WORD => {
            row.new_value.is_some()
                && position + 1 == consumer.uses().len()
                && table::row(producer.opcode).condition.is_none()
        }
        _ => false,
    };
    let accumulates = consumer.uses()[position].tied_to().is_some() && is_accumulated(producer.opcode, consumer.opcode);
    if is_new { Some(0) } else { accumulates.then_some(1) }
}

/// Whether the multiplier can hand the result of `producer` straight to `consumer`, as its accumulator.
pub fn is_accumulated(producer: Opcode, consumer: Opcode) -> bool {
    [producer, consumer].iter().all(|&opcode| table::row(opcode).kind == Kind::Multiply)
}
