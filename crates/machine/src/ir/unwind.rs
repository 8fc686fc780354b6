//! What a function records for an unwinder: its personality, and the steps of its frame.

use seldag_object::unwind::Personality;

use crate::ir::registers::{PhysicalRegister, Units};

/// What a function tells an unwinder.
#[derive(Clone, Debug, Default)]
pub struct Unwinding {
    /// Exceptions may pass through the function, or the user wants a table anyway.
    pub needs_table: bool,
    /// An exception may start at any instruction, from a signal, and not only in a call.
    pub is_asynchronous: bool,
    /// Given if the function has landing pads.
    pub personality: Option<Personality>,
    /// Where its return address arrives, if that is not the usual register.
    pub(crate) link_register: Option<PhysicalRegister>,
    /// The DWARF number of the stack pointer. This and the rest are set when the frame is built.
    pub(crate) stack_pointer: u8,
    /// How many bytes a call pushes. The CFA lies above them.
    pub(crate) return_address_bytes: u8,
    /// The registers that the prologue saves, with each pair as its halves.
    pub(crate) saved: Vec<SavedRegister>,
    /// What the marks on the prologue and the epilogues stand for.
    pub(crate) steps: Vec<FrameStep>,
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

/// What one instruction changes about the way to the caller's registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameStep {
    pub(crate) cfa: Option<(PhysicalRegister, i64)>,
    /// See [`FrameRules::scaled`](seldag_object::unwind::FrameRules::scaled).
    pub(crate) scaled: Option<(u16, u16)>,
    pub(crate) saves: Units,
    pub(crate) releases_slots: bool,
    /// Whether the base of the CFA waits at the stack pointer afterwards, if that changes.
    pub(crate) parks_base: Option<bool>,
    pub(crate) shadow_stack: Option<(PhysicalRegister, i8)>,
}

impl FrameStep {
    /// Afterwards the stack pointer at entry equals `base + offset`. That is the canonical frame
    /// address (CFA), but for a return address that the call has pushed.
    pub fn cfa(base: PhysicalRegister, offset: i64) -> Self {
        Self { cfa: Some((base, offset)), ..Self::default() }
    }

    /// The same, and the slots of the saved registers are gone: each register has its caller's
    /// value again.
    pub fn release(stack_pointer: PhysicalRegister, offset: i64) -> Self {
        Self { releases_slots: true, ..Self::cfa(stack_pointer, offset) }
    }

    /// Afterwards the pointer of the shadow call stack is `moved` bytes above its value at entry.
    pub fn shadow_stack(pointer: PhysicalRegister, moved: i8) -> Self {
        Self { shadow_stack: Some((pointer, moved)), ..Self::default() }
    }

    /// Afterwards `registers` lie in the slots that the frame's header gives them.
    pub fn save(registers: Units) -> Self {
        Self::default().and_save(registers)
    }

    /// This step, with the CFA further away by `count` times the register with this DWARF number.
    pub fn and_scaled(self, register: u16, count: u16) -> Self {
        Self { scaled: Some((register, count)), ..self }
    }

    /// This step and a [`save`](Self::save) at once.
    pub fn and_save(self, registers: Units) -> Self {
        Self { saves: registers, ..self }
    }
}

/// One of a function's distinct [`FrameStep`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameStepId(pub(crate) u8);
