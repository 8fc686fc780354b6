//! What vector registers add to a frame: slots whose size is a multiple of `vlenb`, and the
//! registers that a function with vector arguments preserves.
//!
//! The scalable slots lie between the saved registers and the other slots. Their addresses are
//! formed in `ra`, with the help of `t6`.

use seldag_base::{Align, IndexVec};
use seldag_machine::{
    Function, InstructionData, Operand, PhysicalRegister, Position, Properties, SlotKind, Units,
};

use super::modes::clobbers_mode;
use crate::isa::registers::{RA, T6};
use crate::isa::table::op::{LI, MUL, SLLI};
use crate::isa::vector::mode::{MAX_RATIO, Mode};
use crate::isa::vector::registers::{self, BYTES, PRESERVED, group};
use crate::isa::vector::table::op::*;

/// The preserved registers, as the largest groups that they form.
const PRESERVED_GROUPS: [PhysicalRegister; 4] =
    [group(1, 1), group(2, 2), group(4, 4), group(24, 8)];

/// Whether the frame may come to have scalable slots. Allocation does not change the answer.
pub fn may_be_scalable(function: &Function) -> bool {
    function.has_scalable_values()
        || function.frame.also_preserved.intersects(PRESERVED)
        || function.frame.slots.iter().any(|slot| slot.kind == SlotKind::Scalable)
}

/// Sets `ra` to `vscale` times `bytes`.
pub fn scaled_size(bytes: u64) -> Vec<InstructionData> {
    let count = bytes / u64::from(BYTES);
    let size = RA.into();
    let mut code = vec![InstructionData::new(REGISTER_SIZE, &[size], &[])];
    if !count.is_power_of_two() {
        code.push(InstructionData::new(LI, &[T6.into()], &[Operand::Immediate(count as i64)]));
        code.push(InstructionData::new(MUL, &[size], &[size, T6.into()]));
    } else if count > 1 {
        code.push(InstructionData::new(
            SLLI,
            &[size],
            &[size, Operand::Immediate(count.ilog2().into())],
        ));
    }
    code
}

/// Saves those of the preserved registers that the function writes, from its entry to each exit.
pub fn save_preserved(function: &mut Function) {
    if !function.frame.also_preserved.intersects(PRESERVED) || function.frame.is_naked {
        return;
    }
    let all = function.all_instructions();
    let written = all.iter().fold(Units::NONE, |units, &at| units | function.units_written(at));
    let exits: Vec<_> =
        all.into_iter().filter(|&at| function.has(at, Properties::RETURN)).collect();
    for register in PRESERVED_GROUPS {
        if !written.intersects(registers::units(register)) {
            continue;
        }
        let size = BYTES * u32::from(registers::count(register));
        let slot =
            function.frame.add_slot(SlotKind::Scalable, size.into(), Align::of(BYTES.into()));
        let operands = [register.into(), Operand::Slot(slot), Operand::Immediate(0)];
        function.insert(
            Position::Start(function.entry()),
            InstructionData::new(STORE_WHOLE, &[], &operands),
        );
        for &exit in &exits {
            function.insert(
                Position::Before(exit),
                InstructionData::new(LOAD_WHOLE, &operands[..1], &operands[1..]),
            );
        }
    }
}

/// Even a move of whole registers traps while `vtype` is illegal, as it may be at the entry and
/// after a call. No instruction relies on the mode there, so any may be set.
pub fn guard_whole_moves(function: &mut Function) {
    let cfg = function.cfg();
    let mut may_be_illegal = IndexVec::filled(false, function.blocks.len());
    may_be_illegal[function.entry()] = true;
    let mut pending = cfg.reverse_postorder().to_vec();
    pending.reverse();
    while let Some(block) = pending.pop() {
        let mut is_doubtful = may_be_illegal[block];
        for instruction in function.instructions(block).collect::<Vec<_>>() {
            let data = &function[instruction];
            if data.opcode == MOVE_WHOLE && is_doubtful && !is_idle(data) {
                let uses = [Mode::new(0, MAX_RATIO).pack(), 1].map(Operand::Immediate);
                function.insert(
                    Position::Before(instruction),
                    InstructionData::new(SET_MODE, &[], &uses),
                );
                is_doubtful = false;
            }
            is_doubtful &= function[instruction].opcode != SET_MODE;
            is_doubtful |= clobbers_mode(function, instruction);
        }
        for &next in cfg.successors(block) {
            if is_doubtful && !std::mem::replace(&mut may_be_illegal[next], true) {
                pending.push(next);
            }
        }
    }
}

/// Whether a `MOVE_WHOLE` finds its registers in place, and so has no code.
fn is_idle(data: &InstructionData) -> bool {
    let [to, from, skipped] = data.operand_array();
    let number =
        |it: Operand| it.physical_register().map(|it| i64::from(crate::isa::registers::number(it)));
    number(to) == number(from).zip(skipped.immediate()).map(|(from, skipped)| from + skipped)
}
