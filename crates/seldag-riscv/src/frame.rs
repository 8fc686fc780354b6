//! RISC-V's stack frames.
//!
//! ```text
//! incoming arguments
//! unnamed argument registers    in a variadic function
//!                               <- s0, if it is the frame pointer
//! ra, s0, other saved registers
//! slots
//! outgoing arguments            <- sp
//! ```
//!
//! Over-aligned slots round `sp` down; if `sp` also moves in the body, `s1` keeps that value. A frame that twelve bits
//! may not span saves `ra`, which then forms the long offsets.

use seldag_base::{Align, Base, MemRef};
use seldag_machine::{
    FrameHeader, FrameLayout, FrameNeeds, Function, Instruction, InstructionData, Opcode, Operand, PhysicalRegister,
    Place, Position, Properties, SavedRegister, SlotKind, Units,
};

use crate::field::{is_short, low_part};
use crate::machine::{Machine, memory_opcodes};
use crate::registers::{
    self, ARGUMENT_COUNT, FIRST_ARGUMENT, FP, INTEGER, RA, S1, SAVED_FLOATS, SAVED_INTEGERS, SP, units,
};
use crate::table::op::*;

pub const STACK_ALIGNMENT: Align = Align::of(16);
const ALIGNED_BASE: PhysicalRegister = S1;
const SCRATCH: PhysicalRegister = RA;
/// How many instructions back a long offset is sought for reuse.
const SCRATCH_REACH: usize = 32;
/// How many words above `sp` a compressed load or store reaches.
const COMPRESSED_WORDS: i64 = 64;

fn may_realign(function: &Function) -> bool {
    function.frame.slots.iter().any(|slot| slot.align > STACK_ALIGNMENT)
}

fn has_frame_pointer(function: &Function) -> bool {
    function.frame.keeps_frame_pointer || function.frame.has_dynamic_objects || may_realign(function)
}

/// The frame pointer and the aligned base, where the function has them.
pub fn base_registers(function: &Function) -> Units {
    let has_base = function.frame.has_dynamic_objects && may_realign(function);
    let bases = [(FP, has_frame_pointer(function)), (ALIGNED_BASE, has_base)];
    bases.iter().filter(|base| base.1).fold(Units::NONE, |all, base| all | units(base.0))
}

/// A bound on the distance from `sp` to any slot, not counting the header.
fn greatest_offset(function: &Function) -> u64 {
    let (mut below, mut above) = (u64::from(function.frame.outgoing_bytes) + 2 * STACK_ALIGNMENT.bytes(), 0);
    for slot in function.frame.slots.iter() {
        match slot.kind {
            SlotKind::Incoming(offset) => above = above.max(u64::from(offset) + slot.size),
            _ => below = below.saturating_add(slot.size).saturating_add(slot.align.bytes() - 1),
        }
    }
    below.saturating_add(above)
}

fn immediate(opcode: Opcode, to: PhysicalRegister, from: PhysicalRegister, number: i64) -> InstructionData {
    InstructionData::new(opcode, &[to.into()], &[from.into(), Operand::Immediate(number)])
}

/// Sets `to` to `base + offset`, by way of `scratch`.
fn add_long(
    to: PhysicalRegister,
    base: PhysicalRegister,
    offset: i64,
    scratch: PhysicalRegister,
) -> [InstructionData; 2] {
    [
        InstructionData::new(LI, &[scratch.into()], &[Operand::Immediate(offset)]),
        InstructionData::new(ADD, &[to.into()], &[base.into(), scratch.into()]),
    ]
}

fn is_opaque(function: &Function, instruction: Instruction) -> bool {
    function.has(instruction, Properties::SIDE_EFFECTS | Properties::CALL)
}

/// Whether `steps` ran shortly before `user`, and the sum that they made from `base` still stands.
fn is_in_scratch(function: &Function, user: Instruction, base: PhysicalRegister, steps: &[InstructionData; 2]) -> bool {
    let earlier = std::iter::successors(function.previous(user), |&at| function.previous(at));
    let mut last_steps = earlier.take(SCRATCH_REACH).skip_while(|&at| {
        // A slot that is still to be replaced may yet need the scratch register.
        let has_slot = function[at].operands.iter().any(|operand| matches!(operand, Operand::Slot(_)));
        !has_slot && !is_opaque(function, at) && !function.units_written(at).intersects(units(SCRATCH) | units(base))
    });
    let is_step = |at: Instruction, step: &InstructionData| {
        function[at].opcode == step.opcode && function[at].operands == step.operands
    };
    steps.iter().rev().all(|step| last_steps.next().is_some_and(|at| is_step(at, step)))
}

fn move_stack_pointer(code: &mut Vec<InstructionData>, bytes: i64) {
    match bytes {
        0 => {}
        _ if is_short(bytes) => code.push(immediate(ADDI, SP, SP, bytes)),
        _ => code.extend(add_long(SP, SP, bytes, SCRATCH)),
    }
}

impl Machine {
    /// The size of a register as the frame saves it.
    fn saved_bytes(&self, register: PhysicalRegister) -> u32 {
        if registers::class(register) == INTEGER {
            self.subtarget.word().bytes()
        } else {
            self.subtarget.float_argument_bytes
        }
    }

    /// The bytes of the argument registers that a variadic function saves.
    fn variadic_bytes(&self, function: &Function) -> i64 {
        let count = function.frame.first_variadic_register.map_or(0, |first| ARGUMENT_COUNT - first);
        i64::from(count) * i64::from(self.subtarget.word().bytes())
    }

    pub(crate) fn header(&self, function: &Function, needs: &FrameNeeds) -> FrameHeader {
        let mut header = FrameHeader::default();
        let mut depth = STACK_ALIGNMENT.round_up(self.variadic_bytes(function) as u64);
        let floats = if self.subtarget.float_argument_bytes > 0 { SAVED_FLOATS } else { Units::NONE };
        let unwound = if function.frame.saves_all_registers { floats } else { Units::NONE };
        let preserved = (SAVED_INTEGERS | floats | units(RA)) & !self.subtarget.reserved();
        let mut saved = (needs.written | unwound) & preserved | base_registers(function);
        if has_frame_pointer(function) {
            header.frame_pointer = Some((FP, -(depth as i32)));
        }
        let span = greatest_offset(function).saturating_add(depth + 8 * (saved.iter().count() as u64 + 2));
        if header.frame_pointer.is_some() || span >= 2048 {
            saved |= units(RA);
        }
        for register in saved.iter().map(|unit| PhysicalRegister(unit as u16)) {
            let bytes = u64::from(self.saved_bytes(register));
            depth = (depth + bytes).next_multiple_of(bytes);
            header.saved.push(SavedRegister { register, offset: -(depth as i32) });
        }
        header.bytes = STACK_ALIGNMENT.round_up(depth) as u32;
        header
    }

    /// The register and offset that reach `place` in the body.
    pub(crate) fn address(&self, function: &Function, layout: &FrameLayout, place: Place) -> (PhysicalRegister, i64) {
        let (is_dynamic, is_realigned) = (function.frame.has_dynamic_objects, layout.align > STACK_ALIGNMENT);
        let from_entry = |offset: i64| match layout.header.frame_pointer {
            Some((pointer, start)) if is_dynamic || is_realigned => (pointer, offset - i64::from(start)),
            _ => (SP, offset + layout.bytes as i64),
        };
        match place {
            Place::Local(offset) if is_dynamic && is_realigned => (ALIGNED_BASE, offset),
            Place::Local(offset) if is_dynamic => from_entry(offset - layout.bytes as i64),
            Place::Local(offset) => (SP, offset),
            Place::Incoming(offset) => from_entry(offset),
            Place::VariadicRegisters(offset) => from_entry(offset - self.variadic_bytes(function)),
        }
    }

    /// How far `sp` is down while registers are saved. A second step pays where it lets many saves be compressed.
    fn first_step(&self, layout: &FrameLayout) -> i64 {
        let bytes = layout.bytes as i64;
        let is_near = bytes <= COMPRESSED_WORDS * i64::from(self.subtarget.word().bytes());
        if is_near || (is_short(bytes) && layout.header.saved.len() <= 2) { bytes } else { layout.header.bytes.into() }
    }

    /// Stores or loads a register at its place, while `sp` is `depth` down.
    fn transfer(&self, function: &mut Function, saved: SavedRegister, depth: i64, is_store: bool) -> InstructionData {
        let bytes = self.saved_bytes(saved.register);
        let [load, store] = memory_opcodes(registers::class(saved.register), bytes);
        let operands = [saved.register.into(), SP.into(), Operand::Immediate(depth + i64::from(saved.offset))];
        let area = Base::Private(function.frame.slots.len() as u32);
        let access = function.accesses.push(MemRef::new(area, Some(saved.offset), bytes, Align::of(bytes.into())));
        let (definitions, uses) = operands.split_at(usize::from(!is_store));
        InstructionData {
            access: Some(access),
            ..InstructionData::new(if is_store { store } else { load }, definitions, uses)
        }
    }

    pub(crate) fn prologue(&self, function: &mut Function, position: Position, layout: &FrameLayout) {
        let (mut code, first) = (Vec::new(), self.first_step(layout));
        move_stack_pointer(&mut code, -first);
        let unnamed = function.frame.first_variadic_register.into_iter().flat_map(|first| first..ARGUMENT_COUNT);
        let unnamed = unnamed.map(|index| SavedRegister {
            register: registers::x(FIRST_ARGUMENT + index),
            offset: -i32::from(ARGUMENT_COUNT - index) * self.subtarget.word().bytes() as i32,
        });
        code.extend(
            layout.header.saved.iter().copied().chain(unnamed).map(|saved| self.transfer(function, saved, first, true)),
        );
        code.extend(
            layout
                .header
                .frame_pointer
                .map(|(pointer, offset)| immediate(ADDI, pointer, SP, first + i64::from(offset))),
        );
        move_stack_pointer(&mut code, first - layout.bytes as i64);
        if layout.align > STACK_ALIGNMENT {
            match -(layout.align.bytes() as i64) {
                mask if is_short(mask) => code.push(immediate(ANDI, SP, SP, mask)),
                _ => code.extend(
                    [(SRLI, SCRATCH, SP), (SLLI, SP, SCRATCH)]
                        .map(|(shift, to, from)| immediate(shift, to, from, layout.align.log2().into())),
                ),
            }
            code.extend(function.frame.has_dynamic_objects.then(|| immediate(ADDI, ALIGNED_BASE, SP, 0)));
        }
        code.into_iter().for_each(|data| _ = function.insert(position, data));
    }

    pub(crate) fn epilogue(&self, function: &mut Function, exit: Instruction, layout: &FrameLayout) {
        let (mut code, first) = (Vec::new(), self.first_step(layout));
        match layout.header.frame_pointer {
            Some((pointer, offset)) if function.frame.has_dynamic_objects || layout.align > STACK_ALIGNMENT => {
                code.push(immediate(ADDI, SP, pointer, -first - i64::from(offset)));
            }
            _ => move_stack_pointer(&mut code, layout.bytes as i64 - first),
        }
        code.extend(layout.header.saved.iter().map(|&saved| self.transfer(function, saved, first, false)));
        move_stack_pointer(&mut code, first);
        code.into_iter().for_each(|data| _ = function.insert(Position::Before(exit), data));
    }

    pub(crate) fn replace_slot(
        &self,
        function: &mut Function,
        instruction: Instruction,
        operand: usize,
        place: Place,
        layout: &FrameLayout,
    ) {
        let (mut base, mut offset) = self.address(function, layout, place);
        // A stack map's record has room for any offset.
        if !is_short(offset) && !is_opaque(function, instruction) {
            let steps = add_long(SCRATCH, base, offset - low_part(offset), SCRATCH);
            if !is_in_scratch(function, instruction, base, &steps) {
                steps.into_iter().for_each(|step| _ = function.insert(Position::Before(instruction), step));
            }
            (base, offset) = (SCRATCH, low_part(offset));
        }
        function[instruction].operands[operand..operand + 2]
            .copy_from_slice(&[base.into(), Operand::Immediate(offset)]);
    }
}
