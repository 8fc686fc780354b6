//! Stack frames. The shared code places the slots; the target sets the frame up and finds its way
//! around it.
//!
//! ```text
//! incoming arguments
//! return address        <- SP at entry
//! saved registers       <- FP, if the distance from here to SP is not known
//! slots
//! outgoing arguments    <- SP, and BASE if the body moves SP
//! ```

use seldag::target::machine::Operand::Immediate;
use seldag::target::machine::{
    FrameHeader, FrameLayout, FrameNeeds, Function, InstructionData, Opcode, PhysicalRegister,
    Place, SavedRegister, Units,
};

use crate::instructions::{ADD, AND, MOV, POP, PUSH, SUB};
use crate::registers::{FP, R5 as BASE, REGISTER_FILE, SP, WORD, WORD_ALIGN};

const RETURN_ADDRESS_BYTES: i64 = 2;

fn has_frame_pointer(function: &Function) -> bool {
    let frame = &function.frame;
    frame.keeps_frame_pointer
        || frame.has_dynamic_objects
        || frame.slots.iter().any(|slot| slot.align > WORD_ALIGN)
}

/// The registers that point into this function's frame, and so are kept from the allocator.
pub fn pointers(function: &Function) -> Units {
    let keep = |register: PhysicalRegister, is_kept| {
        if is_kept { REGISTER_FILE[register].units } else { Units::NONE }
    };
    keep(FP, has_frame_pointer(function)) | keep(BASE, function.frame.has_dynamic_objects)
}

pub fn header(function: &Function, needs: &FrameNeeds) -> FrameHeader {
    let changed = (needs.written | pointers(function)) & REGISTER_FILE.callee_saved;
    let mut header = FrameHeader::default();
    for &register in
        REGISTER_FILE[WORD].order.iter().filter(|&&it| changed.intersects(REGISTER_FILE[it].units))
    {
        header.bytes += 2;
        header.saved.push(SavedRegister { register, offset: -(header.bytes as i32) });
    }
    header.frame_pointer = has_frame_pointer(function).then_some((FP, -(header.bytes as i32)));
    header
}

pub fn prologue(function: &Function, layout: &FrameLayout) -> Vec<InstructionData> {
    let push = |saved: &SavedRegister| InstructionData::new(PUSH, &[], &[saved.register.into()]);
    let mut code: Vec<_> = layout.header.saved.iter().map(push).collect();
    code.extend(layout.header.frame_pointer.map(|_| copy(FP, SP)));
    code.extend(change_stack_pointer(SUB, below_header(layout)));
    if layout.align > WORD_ALIGN {
        code.extend(change_stack_pointer(AND, -(layout.align.bytes() as i64)));
    }
    code.extend(function.frame.has_dynamic_objects.then(|| copy(BASE, SP)));
    code
}

pub fn epilogue(layout: &FrameLayout) -> Vec<InstructionData> {
    let release = match layout.header.frame_pointer {
        Some(_) => Some(copy(SP, FP)),
        None => change_stack_pointer(ADD, below_header(layout)),
    };
    let pop = |saved: &SavedRegister| InstructionData::new(POP, &[saved.register.into()], &[]);
    release.into_iter().chain(layout.header.saved.iter().rev().map(pop)).collect()
}

/// The register and the offset that reach `place` in the body.
pub fn address(function: &Function, place: Place, layout: &FrameLayout) -> (PhysicalRegister, i64) {
    match (place, layout.header.frame_pointer) {
        (Place::Local(offset), _) => {
            (if function.frame.has_dynamic_objects { BASE } else { SP }, offset)
        }
        (Place::Incoming(offset), Some((_, start))) => {
            (FP, RETURN_ADDRESS_BYTES + offset - i64::from(start))
        }
        (Place::Incoming(offset), None) => {
            (SP, RETURN_ADDRESS_BYTES + offset + layout.bytes as i64)
        }
        (Place::VariadicRegisters(_), _) => {
            unreachable!("unnamed arguments are never in registers")
        }
    }
}

fn below_header(layout: &FrameLayout) -> i64 {
    layout.bytes as i64 - i64::from(layout.header.bytes)
}

fn copy(to: PhysicalRegister, from: PhysicalRegister) -> InstructionData {
    InstructionData::new(MOV, &[to.into()], &[from.into()])
}

fn change_stack_pointer(opcode: Opcode, number: i64) -> Option<InstructionData> {
    (number != 0)
        .then(|| InstructionData::new(opcode, &[SP.into()], &[SP.into(), Immediate(number)]))
}
