//! Hexagon's stack frames.
//!
//! ```text
//! incoming arguments
//! unnamed argument registers    musl's variadic functions
//! r31:30                        <- r30, if there is an `allocframe`
//! saved pairs, r17:16 first
//! slots
//! outgoing arguments            <- r29
//! ```
//!
//! A leaf only moves r29. Over-aligned slots round r29 down; if r29 also moves in the body, r27 keeps that value.

use seldag_base::{Align, Base, MemRef};
use seldag_machine::{
    FrameHeader, FrameLayout, FrameNeeds, Function, Goal, Instruction, InstructionData, Operand, PhysicalRegister,
    Place, Position, SavedRegister, SlotKind, Units,
};

use crate::registers::{self, D15, FP, LR, PAIR, R27, R28, SP, units};
use crate::{op, table};

pub const STACK_ALIGNMENT: Align = Align::of(8);
const ALIGNED_BASE: PhysicalRegister = R27;
/// Forms the address for an instruction whose offset is out of range and takes no extender. It also
/// helps to move a vector predicate.
pub const SCRATCH: PhysicalRegister = R28;
const ARGUMENT_REGISTERS: u8 = 6;
/// An unwinder leaves the exception in their saved copies.
const EXCEPTION_PAIRS: [PhysicalRegister; 2] = [registers::D0, registers::D1];
const SAVED_PAIRS: std::ops::Range<usize> = 8..14;

pub fn reserved_registers(function: &Function, has_vectors: bool) -> Units {
    let frame = &function.frame;
    let may_realign = || has_vectors || frame.slots.iter().any(|slot| slot.align > STACK_ALIGNMENT);
    let may_overflow = |data: &InstructionData| {
        let slot = data.uses().iter().position(|operand| matches!(operand, Operand::Slot(_)));
        slot.is_some_and(|slot| !table::is_extendable(data.opcode, slot + 1))
    };
    let mut reserved = Units::NONE;
    if frame.has_dynamic_objects && may_realign() {
        reserved |= units(ALIGNED_BASE);
    }
    if has_vectors || (!frame.slots.is_empty() && function.any_instruction(may_overflow)) {
        reserved |= units(SCRATCH);
    }
    reserved
}

/// The bytes of the argument registers that a variadic function saves.
fn variadic_bytes(function: &Function) -> i32 {
    function.frame.first_variadic_register.map_or(0, |first| 4 * i32::from(ARGUMENT_REGISTERS.saturating_sub(first)))
}

fn variadic_area(function: &Function) -> i32 {
    STACK_ALIGNMENT.round_up(variadic_bytes(function) as u64) as i32
}

pub fn header(function: &Function, needs: &FrameNeeds) -> FrameHeader {
    let (frame, is_realigned) = (&function.frame, needs.align > STACK_ALIGNMENT);
    let has_locals = frame.slots.iter().any(|slot| !matches!(slot.kind, SlotKind::Incoming(_)));
    let mut header = FrameHeader::default();
    let mut offset = -variadic_area(function);
    if needs.has_calls
        || is_realigned
        || frame.has_dynamic_objects
        // An optimised leaf with nothing on the stack leaves r30 and r31 as they are, and the chain of frames intact.
        || (frame.keeps_frame_pointer && (function.goal == Goal::CompileTime || has_locals))
        || needs.read.intersects(units(FP))
        || needs.written.intersects(units(FP) | units(LR) | units(SP))
    {
        offset -= 8;
        header.saved.push(SavedRegister { register: D15, offset });
        header.frame_pointer = Some((FP, offset));
    }
    let written =
        needs.written | if is_realigned && frame.has_dynamic_objects { units(ALIGNED_BASE) } else { Units::NONE };
    let for_handler = EXCEPTION_PAIRS.into_iter().filter(|_| frame.returns_to_handler);
    for register in SAVED_PAIRS.map(registers::pair).filter(|&pair| units(pair).intersects(written)).chain(for_handler)
    {
        offset -= 8;
        header.saved.push(SavedRegister { register, offset });
    }
    header.bytes = offset.unsigned_abs();
    header
}

/// An offset as the 32 bits that address arithmetic sees.
fn immediate(offset: i64) -> Operand {
    Operand::Immediate((offset as i32).into())
}

fn add(to: PhysicalRegister, base: PhysicalRegister, offset: i64) -> InstructionData {
    InstructionData::new(op::A2_addi, &[to.into()], &[base.into(), immediate(offset)])
}

/// The register and offset that reach `place` in the body.
pub fn address(function: &Function, layout: &FrameLayout, place: Place) -> (PhysicalRegister, i64) {
    let (is_dynamic, is_realigned) = (function.frame.has_dynamic_objects, layout.align > STACK_ALIGNMENT);
    let from_entry = |offset: i64| match layout.header.frame_pointer {
        // r29 is better while it is near, since duplexes can name it.
        Some((pointer, start)) if is_dynamic || is_realigned || layout.bytes > 256 => {
            (pointer, offset - i64::from(start))
        }
        _ => (SP, offset + layout.bytes as i64),
    };
    match place {
        Place::Local(offset) if is_dynamic && is_realigned => (ALIGNED_BASE, offset),
        Place::Local(offset) if is_dynamic => from_entry(offset - layout.bytes as i64),
        Place::Local(offset) => (SP, offset),
        Place::Incoming(offset) => from_entry(offset),
        Place::VariadicRegisters(offset) => from_entry(offset - i64::from(variadic_bytes(function))),
    }
}

/// The saved pairs that `allocframe` leaves to the prologue, each with its address and access.
fn saves(function: &Function, layout: &FrameLayout) -> Vec<(Operand, [Operand; 2], MemRef)> {
    let area = Base::Private(function.frame.slots.len() as u32);
    let describe = |saved: &SavedRegister| {
        let (base, offset) = address(function, layout, Place::Incoming(saved.offset.into()));
        let access = MemRef::new(area, Some(saved.offset), function.tables.registers[PAIR].bytes, STACK_ALIGNMENT);
        (saved.register.into(), [base.into(), immediate(offset)], access)
    };
    layout.header.saved.iter().filter(|saved| saved.register != D15).map(describe).collect()
}

pub fn insert_prologue(function: &mut Function, position: Position, layout: &FrameLayout) {
    let mut code = Vec::new();
    let area = i64::from(variadic_area(function));
    if let Some(first) = function.frame.first_variadic_register.filter(|_| area > 0) {
        code.push(add(SP, SP, -area));
        let offset = |number: u8| immediate(area - 4 * i64::from(ARGUMENT_REGISTERS - number));
        if first % 2 == 1 {
            let word = registers::word(first.into());
            code.push(InstructionData::new(op::S2_storeri_io, &[], &[SP.into(), offset(first), word.into()]));
        }
        for number in (first.next_multiple_of(2)..ARGUMENT_REGISTERS).step_by(2) {
            let pair = registers::pair(usize::from(number / 2));
            code.push(InstructionData::new(op::S2_storerd_io, &[], &[SP.into(), offset(number), pair.into()]));
        }
    }
    let mut remaining = layout.bytes as i64 - area;
    if layout.header.frame_pointer.is_some() {
        remaining -= 8;
        let bytes = if table::fits(op::S2_allocframe, 0, remaining) { std::mem::take(&mut remaining) } else { 0 };
        code.push(InstructionData::new(op::S2_allocframe, &[], &[Operand::Immediate(bytes)]));
    }
    code.extend((remaining > 0).then(|| add(SP, SP, -remaining)));
    for (register, [base, offset], access) in saves(function, layout) {
        let access = Some(function.accesses.push(access));
        code.push(InstructionData {
            access,
            ..InstructionData::new(op::S2_storerd_io, &[], &[base, offset, register])
        });
    }
    if layout.align > STACK_ALIGNMENT {
        code.push(InstructionData::new(
            op::A2_andir,
            &[SP.into()],
            &[SP.into(), immediate(-(layout.align.bytes() as i64))],
        ));
        code.extend(
            function
                .frame
                .has_dynamic_objects
                .then(|| InstructionData::new(op::A2_tfr, &[ALIGNED_BASE.into()], &[SP.into()])),
        );
    }
    for data in code {
        function.insert(position, data);
    }
}

pub fn insert_epilogue(function: &mut Function, exit: Instruction, layout: &FrameLayout) {
    let position = Position::Before(exit);
    let goes_to_handler = function[exit].opcode == op::PS_jmpret && function[exit].uses() == [SCRATCH.into()];
    for (register, address, access) in saves(function, layout) {
        if !goes_to_handler && EXCEPTION_PAIRS.map(Operand::from).contains(&register) {
            continue;
        }
        let access = Some(function.accesses.push(access));
        function.insert(
            position,
            InstructionData { access, ..InstructionData::new(op::L2_loadrd_io, &[register], &address) },
        );
    }
    let mut remaining = layout.bytes as i64;
    if layout.header.frame_pointer.is_some() {
        remaining = variadic_area(function).into();
        if remaining == 0 && function[exit].opcode == op::PS_jmpret && !goes_to_handler {
            function[exit].opcode = op::L4_return;
        } else {
            function.insert(position, InstructionData::new(op::L2_deallocframe, &[], &[]));
        }
    }
    if remaining > 0 {
        function.insert(position, add(SP, SP, remaining));
    }
    if goes_to_handler {
        function.insert(position, InstructionData::new(op::A2_add, &[SP.into()], &[SP.into(), SCRATCH.into()]));
        let restored = EXCEPTION_PAIRS.map(Operand::from);
        function[exit].operands.extend(restored);
    }
}

pub fn address_slot(
    function: &mut Function,
    instruction: Instruction,
    operand: usize,
    place: Place,
    layout: &FrameLayout,
) {
    let (mut base, mut offset) = address(function, layout, place);
    let data = &function[instruction];
    let position = operand + 1 - data.definitions().len();
    if !table::is_extendable(data.opcode, position) && !table::fits(data.opcode, position, offset) {
        function.insert(Position::Before(instruction), add(SCRATCH, base, offset));
        (base, offset) = (SCRATCH, 0);
    }
    function[instruction].operands[operand..operand + 2].copy_from_slice(&[base.into(), immediate(offset)]);
}
