//! What a function keeps on the stack.

use seldag_base::{Align, IndexVec};

use crate::ir::ids::{Origin, Slot};
use crate::ir::registers::Units;
use crate::ir::stack_map::StackMaps;

/// Who decides where a slot lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotKind {
    /// An `alloca` or a temporary.
    Local,
    /// A value that the allocator had no register for.
    Spill,
    /// This many bytes into the arguments that the caller left on the stack.
    Incoming(u32),
    /// The saved argument registers of a variadic function: see [`Frame::first_variadic_register`].
    VariadicRegisters,
    /// An object or a spill whose size is multiplied by `vscale`.
    Scalable,
    /// The stack protector's word, which lies above all other slots.
    Canary,
}

/// How near the canary a slot lies in a function with a stack protector, from the furthest to the
/// nearest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    /// Nothing can overflow it.
    #[default]
    None,
    /// Its address is taken.
    AddressTaken,
    /// It holds an array below the protector's buffer size.
    SmallArray,
    /// It holds a larger array.
    LargeArray,
}

bitflags::bitflags! {
    /// What a target's frames can do beyond the usual. A function that asks for anything else is
    /// refused.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FrameFeatures: u8 {
        /// [`Frame::forced_align`] and [`Frame::outgoing_align`].
        const REALIGNMENT = 1;
        /// [`Frame::probe_interval`].
        const STACK_PROBES = 1 << 1;
        /// [`Frame::has_shadow_call_stack`].
        const SHADOW_CALL_STACK = 1 << 2;
        /// [`Frame::patchable_nops`].
        const PATCHABLE_ENTRY = 1 << 3;
    }
}

/// What a [`Slot`] needs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SlotData {
    /// Who decides where it lies.
    pub kind: SlotKind,
    /// In bytes.
    pub size: u64,
    /// What its start needs.
    pub align: Align,
    /// How near the canary it lies.
    pub protection: Protection,
}

/// One bit for each of [`Hosts::slots`].
pub type HostSet = u64;

/// Objects that are dead in a part of the function, where spills may use their space.
#[derive(Clone, Debug, Default)]
pub struct Hosts {
    /// From the largest down, and no more than a [`HostSet`] has bits.
    pub slots: Vec<Slot>,
    /// Those that are live anywhere in the block of each IR instruction.
    pub live_at: IndexVec<Origin, HostSet>,
}

/// The needs that selection and allocation record, and that frame layout meets.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// Its objects.
    pub slots: IndexVec<Slot, SlotData>,
    /// Those among them that can lend their space.
    pub hosts: Hosts,
    /// The most bytes that any call passes on the stack. They lie at the stack pointer, which stays
    /// put around calls.
    pub outgoing_bytes: u32,
    /// What those arguments need the stack pointer aligned to, if that is more than usual.
    pub outgoing_align: Align,
    /// The caller may leave the stack misaligned, so the prologue aligns it to this, or to more if
    /// a slot needs it.
    pub forced_align: Option<Align>,
    /// The stack pointer falls by at most this many bytes between two accesses, so that it cannot
    /// skip a guard page.
    pub probe_interval: Option<u32>,
    /// A return address that is saved also goes on the shadow call stack, and comes back from
    /// there.
    pub has_shadow_call_stack: bool,
    /// How many no-ops lie before its entry, and how many come first after it, for a tracer to
    /// overwrite.
    pub patchable_nops: Option<[u32; 2]>,
    /// Nothing may lie below the stack pointer, where an interrupt could overwrite it.
    pub forbids_red_zone: bool,
    /// Only what the IR does with floats and vectors may touch their registers.
    pub forbids_implicit_floats: bool,
    /// The prologue may open a later block than the entry.
    pub may_shrink_wrap: bool,
    /// The function gets no prologue and no epilogue.
    pub is_naked: bool,
    /// The caller-saved registers that its own calling convention makes it preserve.
    pub also_preserved: Units,
    /// Given if it handles interrupts: a position in the target's list of their kinds.
    pub interrupt_kind: Option<usize>,
    /// The body moves the stack pointer, by multiples of the stack's alignment.
    pub has_dynamic_objects: bool,
    /// The body or the user needs the frame pointer and the return address in their usual places.
    pub keeps_frame_pointer: bool,
    /// Even if it sets no frame pointer, it leaves its caller's in that register.
    pub reserves_frame_pointer: bool,
    /// A callee such as `setjmp` may return twice, so a spill slot must not be reused for another
    /// value.
    pub calls_returns_twice: bool,
    /// The prologue saves every callee-saved register, for an unwinder to find.
    pub saves_all_registers: bool,
    /// Some exit goes to an exception's handler, and restores the registers that describe the
    /// exception.
    pub returns_to_handler: bool,
    /// The registers in which parameters arrive.
    pub parameter_registers: Units,
    /// Registers that the body reads or writes by name, and so must not be allocated.
    pub reserved: Units,
    /// The prologue saves the argument registers from this one on, counted from zero.
    pub first_variadic_register: Option<u8>,
    /// The places at which a runtime can find its live values.
    pub stack_maps: StackMaps,
}

impl Frame {
    /// A new object of `size` bytes.
    pub fn add_slot(&mut self, kind: SlotKind, size: u64, align: Align) -> Slot {
        self.slots.push(SlotData { kind, size, align, protection: Protection::None })
    }

    /// Whether the prologue may have to round the stack pointer down, where `usual` is its
    /// alignment at a call.
    pub fn may_realign(&self, usual: Align) -> bool {
        self.forced_align.is_some()
            || self.outgoing_align > usual
            || self.slots.iter().any(|slot| slot.align > usual)
    }
}
