//! The location of a variable, or of a part of one, that never changes: a place to start from, and
//! a formula.

use gimli::constants::*;
use seldag_ir::Global;
use seldag_machine::{Debugging, Function, Slot, SlotKind};
use seldag_object::dwarf::Bytecode;

use super::formula::{Formula, Meaning, Term};

/// What an expression starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LocationBase {
    /// An offset from a DWARF register, or else from the frame base. If `is_indirect`, the pointer
    /// that is there.
    Frame {
        register: Option<u8>,
        offset: i64,
        is_indirect: bool,
    },
    /// An offset into the arguments on the stack, which start at the canonical frame address.
    Arguments(u32),
    Global(Global),
    /// The expression stands alone.
    Nothing,
}

impl LocationBase {
    /// The address of a slot between the prologue and the epilogue, if the slot takes room.
    pub(super) fn of_slot(debugging: &Debugging, slot: Slot, is_indirect: bool) -> Option<Self> {
        let (register, offset) = debugging.slots[slot]?;
        Some(Self::in_frame(debugging, register, offset, is_indirect))
    }

    /// The address at an offset from a DWARF register.
    pub(super) fn in_frame(
        debugging: &Debugging,
        base: u8,
        offset: i64,
        is_indirect: bool,
    ) -> Self {
        let register = if base == debugging.frame_base { None } else { Some(base) };
        Self::Frame { register, offset, is_indirect }
    }

    /// The address of a slot that the caller has filled. It holds where there is no frame too. A
    /// variadic function may move its arguments.
    pub(super) fn among_arguments(function: &Function, slot: Slot) -> Option<Self> {
        match function.frame.slots[slot].kind {
            SlotKind::Incoming(offset) if function.frame.first_variadic_register.is_none() => {
                Some(Self::Arguments(offset))
            }
            _ => None,
        }
    }

    /// Appends the code that pushes it. Fails unless it lies on the stack.
    pub(super) fn push(self, code: &mut Bytecode) -> Option<()> {
        match self {
            Self::Frame { register, offset, is_indirect } => {
                match register {
                    Some(register) => code.push_register(register.into(), offset),
                    None => code.push_frame_base(offset),
                }
                if is_indirect {
                    code.op(DW_OP_deref);
                }
            }
            Self::Arguments(offset) => {
                code.op(DW_OP_call_frame_cfa);
                code.add(offset.into());
            }
            Self::Global(_) | Self::Nothing => return None,
        }
        Some(())
    }
}

/// The location of a variable or of a part of it.
#[derive(PartialEq, Eq)]
pub(super) struct LocationPiece {
    pub(super) base: LocationBase,
    pub(super) formula: Formula,
}

impl LocationPiece {
    pub(super) fn says_anything(&self) -> bool {
        self.base != LocationBase::Nothing || self.formula.has_operators()
    }

    pub(super) fn constant(&self) -> Option<u64> {
        self.formula.constant().filter(|_| self.base == LocationBase::Nothing)
    }

    /// Its location, given the code that pushes its base.
    pub(super) fn locate(&self, base: &Bytecode, address_bits: u32) -> Option<(Bytecode, Meaning)> {
        let mut argument = |_| Some(Term { code: base.clone(), bits: Some(address_bits) });
        let (term, meaning) =
            self.formula.translate(Meaning::Address, address_bits, &mut argument)?;
        Some((term.code, meaning))
    }

    /// The code that pushes its address, if that lies on the stack.
    pub(super) fn address(&self, address_bits: u32) -> Option<Bytecode> {
        let mut base = Bytecode::default();
        self.base.push(&mut base)?;
        let (code, meaning) = self.locate(&base, address_bits)?;
        (meaning == Meaning::Address).then_some(code)
    }
}
