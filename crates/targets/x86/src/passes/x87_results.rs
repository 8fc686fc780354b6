//! Moves results to and from the x87's stack, where the convention wants some floats.
//!
//! ```text
//! st0 = CALL f                   CALL f
//! xmm1 = X87_COPY st0   =>       fstpt slot
//!                                xmm1 = movups slot
//! ```
//!
//! Each such register stands for a slot until just before a return, and from just after a
//! call. So a result is popped even if nothing reads it. Linear.

use seldag_base::Align;
use seldag_machine::{
    Function, Instruction, InstructionData, MachineTarget, Opcode, Operand, Position, Properties,
    Slot, SlotKind,
};

use crate::isa::memory::Memory;
use crate::isa::registers::{self, XMM};
use crate::isa::table::op::*;

/// A float on the x87's stack.
#[derive(Clone, Copy)]
struct Entry {
    /// Where it waits in the slot.
    offset: i64,
    load: Opcode,
    store: Opcode,
}

fn entry(operand: &Operand) -> Option<Entry> {
    let (depth, bytes) = registers::as_x87_result(operand.physical_register()?)?;
    let (load, store) = match bytes {
        4 => (FLD32_M, FSTP32_M),
        8 => (FLD64_M, FSTP64_M),
        _ => (FLD80_M, FSTP80_M),
    };
    Some(Entry { offset: 16 * i64::from(depth), load, store })
}

pub fn expand(function: &mut Function, target: &dyn MachineTarget) {
    let names_stack = |data: &InstructionData| data.operands.iter().any(|it| entry(it).is_some());
    if !function.any_instruction(names_stack) {
        return;
    }
    let mut users = function.all_instructions();
    users.retain(|&at| names_stack(&function[at]));
    let slot = function.frame.add_slot(SlotKind::Local, 32, Align::of(16));
    for user in users {
        let data = function[user].clone();
        if data.opcode == X87_COPY {
            let [to, from] = data.operand_array();
            match (entry(&to), entry(&from)) {
                (Some(entry), None) => function[user] = target.store(from, XMM, slot, entry.offset),
                (None, Some(entry)) => function[user] = target.load(to, XMM, slot, entry.offset),
                _ => unreachable!("one side of such a copy is an `xmm` register"),
            }
        } else if function.has(user, Properties::RETURN) {
            for entry in data.uses().iter().rev().filter_map(entry) {
                function.insert(Position::Before(user), access(entry.load, slot, entry.offset));
            }
        } else if function.has(user, Properties::CALL) {
            let position = after_call(function, user);
            // Each goes in before the one that it follows.
            for entry in data.definitions().iter().rev().filter_map(entry) {
                function.insert(position, access(entry.store, slot, entry.offset));
            }
        }
    }
}

fn access(opcode: Opcode, slot: Slot, offset: i64) -> InstructionData {
    InstructionData::new(opcode, &[], &Memory::at(Operand::Slot(slot), offset).operands())
}

/// Where `call` returns to. The block after an `UNWIND` has no other way in.
fn after_call(function: &Function, call: Instruction) -> Position {
    let is_unwind = |&next: &Instruction| function[next].opcode == Opcode::UNWIND;
    let Some(unwind) = function.next(call).filter(is_unwind) else { return Position::After(call) };
    let block = function.next(unwind).and_then(|jump| function[jump].target());
    Position::Start(block.expect("a jump follows an `UNWIND`"))
}
