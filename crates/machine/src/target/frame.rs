//! What frame layout and a target's frame hooks tell each other.

use seldag_base::Align;

use crate::ir::frame::Frame;
use crate::ir::ids::Block;
use crate::ir::registers::{PhysicalRegister, RegisterClass, RegisterFile, Units};
use crate::ir::unwind::SavedRegister;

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
    /// The size of all scalable slots, which is multiplied by `vscale`.
    pub scalable_bytes: u64,
    /// Whether the prologue must round the stack pointer down to that.
    pub is_realigned: bool,
}

/// The top of the frame, which the target plans.
#[derive(Clone, Debug, Default)]
pub struct FrameHeader {
    /// Its size. Frame layout adds what alignment needs.
    pub bytes: u32,
    /// The registers that the prologue saves.
    pub saved: Vec<SavedRegister>,
    /// The frame pointer, if the prologue sets one, and its offset from the stack pointer at entry.
    pub frame_pointer: Option<(PhysicalRegister, i32)>,
    /// The register that keeps the stack pointer as the prologue leaves it, if the body moves the
    /// real one.
    pub aligned_base: Option<PhysicalRegister>,
    /// The register in which the target may form the address of a far slot.
    pub scratch: Option<PhysicalRegister>,
    /// How many bytes a call pushes, which lie between the incoming arguments and the stack pointer
    /// at entry.
    pub return_address_bytes: u32,
    /// How many bytes of its slots may lie below the stack pointer.
    pub red_zone_bytes: u32,
    /// The prologue changes registers that are only sure to be free at the function's entry.
    pub is_only_for_entry: bool,
}

impl FrameHeader {
    /// Gives each register of `class` among `units` a place at the bottom, in the class's order.
    pub fn save(&mut self, file: &RegisterFile, class: RegisterClass, units: Units) {
        for &register in file[class].order {
            if units.intersects(file[register].units) {
                self.bytes += file[class].bytes;
                self.saved.push(SavedRegister { register, offset: -(self.bytes as i32) });
            }
        }
    }
}

/// A finished frame: all that unwinding needs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameLayout {
    /// What the target planned.
    pub header: FrameHeader,
    /// How far the prologue lowers the stack pointer, before it rounds that down to `align`.
    pub bytes: u64,
    /// How much further it does so for each unit of `vscale`. The scalable slots lie there, between
    /// the header and the other slots.
    pub scalable_bytes: u64,
    /// How far below the stack pointer the slots start.
    pub bytes_in_red_zone: u32,
    /// What the stack pointer is aligned to in the body.
    pub align: Align,
    /// Whether the prologue does round it down.
    pub is_realigned: bool,
    /// The block that the prologue opens. The frame exists in the blocks that it reaches.
    pub prologue: Option<Block>,
}

impl FrameLayout {
    /// How many bytes the slots and the outgoing arguments take.
    pub fn bytes_below_header(&self) -> i64 {
        self.bytes as i64 - i64::from(self.header.bytes)
    }

    /// A register and an offset that reach `place`, from among those that the header names.
    pub fn address(
        &self,
        place: Place,
        frame: &Frame,
        stack_pointer: PhysicalRegister,
    ) -> (PhysicalRegister, i64) {
        let from_entry = |offset: i64| match self.header.frame_pointer {
            Some((pointer, start)) => (pointer, offset - i64::from(start)),
            None => (stack_pointer, offset + self.bytes as i64),
        };
        match place {
            Place::Local(offset) => match self.header.aligned_base {
                Some(base) => (base, offset),
                None if frame.has_dynamic_objects => from_entry(offset - self.bytes as i64),
                None => (stack_pointer, offset - i64::from(self.bytes_in_red_zone)),
            },
            Place::Incoming(offset) => {
                from_entry(offset + i64::from(self.header.return_address_bytes))
            }
            Place::VariadicRegisters(_) => {
                panic!("a target that saves argument registers must implement `frame_address`")
            }
        }
    }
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
