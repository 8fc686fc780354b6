//! Spill slots, and the target's instructions for copies, spills and reloads.

use seldag_base::{Align, Base, Cfg, MemRef};
use smallvec::SmallVec;

use crate::ir::description::Opcode;
use crate::ir::frame::SlotKind;
use crate::ir::function::{Function, Position};
use crate::ir::ids::{Block, Instruction, Slot};
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::RegisterClass;
use crate::target::hooks::MachineTarget;

pub fn add_spill_slot(function: &mut Function, class: RegisterClass) -> Slot {
    let registers = &function.tables.registers;
    let stored = &registers[registers[class].spill_through.unwrap_or(class)];
    let kind = if stored.group.is_some() { SlotKind::Scalable } else { SlotKind::Spill };
    function.frame.add_slot(kind, stored.bytes.into(), Align::of(stored.align.into()))
}

/// `data`, marked as an access to a spill slot, which nothing else can alias.
fn with_access(
    function: &mut Function,
    data: InstructionData,
    class: RegisterClass,
    slot: Slot,
    offset: i64,
) -> InstructionData {
    let bytes = function.tables.registers[class].bytes;
    let access = MemRef::new(
        Base::Private(slot.index() as u32),
        Some(offset as i32),
        bytes,
        Align::of(bytes.into()),
    );
    let access = function.accesses.push(MemRef { is_dereferenceable: true, ..access });
    InstructionData { access: Some(access), ..data }
}

/// Passes each phi of `block` through a slot of its own: every predecessor spills its input, and
/// the phi becomes a reload. A phi with one input becomes a copy.
pub fn demote_phis(
    function: &mut Function,
    target: &dyn MachineTarget,
    cfg: &Cfg<Block>,
    block: Block,
) {
    let copy = |to, from| InstructionData::new(Opcode::COPY, &[to], &[from]);
    let mut next = function.first(block);
    while let Some(phi) = next
        && function[phi].opcode == Opcode::PHI
    {
        next = function.next(phi);
        let result = function[phi].operands[0];
        let inputs: SmallVec<[_; 4]> =
            function[phi].incoming().filter(|&(_, from)| cfg.is_reachable(from)).collect();
        if let [(only, _)] = inputs[..] {
            function[phi] = copy(result, only);
            continue;
        }

        // A class that cannot be stored is copied through a register of one that can.
        let through = function.tables.registers[function.class_of(result)].spill_through;
        let class = through.unwrap_or(function.class_of(result));
        let slot = add_spill_slot(function, class);
        for (value, from) in inputs {
            let end = function.before_terminators(from);
            let mut stored = value;
            if through.is_some() {
                stored = function.add_register(class).into();
                function.insert(end, copy(stored, value));
            }
            let store = with_access(function, target.store(stored, class, slot, 0), class, slot, 0);
            function.insert(end, store);
        }

        let loaded = if through.is_some() { function.add_register(class).into() } else { result };
        function[phi] = with_access(function, target.load(loaded, class, slot, 0), class, slot, 0);
        if through.is_some() {
            function.insert(Position::After(phi), copy(result, loaded));
        }
    }
}

/// Turns the generic moves between physical registers and slots into the target's instructions.
pub fn expand_moves(function: &mut Function, target: &dyn MachineTarget) {
    let mut generic = Vec::new();
    function.for_each_in_any_order(|instruction, data| {
        if data.opcode.row().is_none() {
            generic.push(instruction);
        }
    });
    for instruction in generic {
        expand_move(function, target, instruction);
    }
}

fn expand_move(function: &mut Function, target: &dyn MachineTarget, instruction: Instruction) {
    let data = &function[instruction];
    let physical =
        |operand: Operand| operand.physical_register().expect("every register is allocated");
    let origin = data.origin;
    let expanded = match (data.opcode, &data.operands[..]) {
        (Opcode::FREEZE, _) => return function.remove(instruction),
        (Opcode::COPY, &[to, from]) => target.copy(physical(to), physical(from)),
        (Opcode::PAIR, &[to, low, high]) => target
            .pair(physical(to), physical(low), physical(high))
            .expect("the target offered this pair"),
        (Opcode::SPILL, &[Operand::Slot(slot), Operand::Immediate(offset), from]) => {
            let class = function.class_of(from);
            with_access(function, target.store(from, class, slot, offset), class, slot, offset)
        }
        (Opcode::RELOAD, &[to, Operand::Slot(slot), Operand::Immediate(offset)]) => {
            let class = function.class_of(to);
            with_access(function, target.load(to, class, slot, offset), class, slot, offset)
        }
        _ => return,
    };
    function[instruction] = InstructionData { origin, ..expanded };
}
