//! Spares the moves between a `ymm` register and its halves.
//!
//! ```text
//! v = MOVUPS_YM [p]                      high = MOVUPS_XM [p + 16]
//! high = VEXTRACTF128_XYI v, 1     =>
//!
//! xmm1 = LOW_HALF ymm0                   xmm1 = PADDD_XX xmm0, xmm2
//! xmm1 = PADDD_XX xmm1, xmm2       =>
//! ```
//!
//! The first is the pass `split-loads`, and the second is part of `finish-vectors`. Both are
//! linear, and run only where there are `ymm` registers.

use seldag_base::AliasTables;
use seldag_machine::{
    Function, Instruction, InstructionData, Liveness, MachineTarget, Operand, Position, Properties,
    Units, Users,
};

use crate::isa::memory::Memory;
use crate::isa::registers::{self, YMM};
use crate::isa::table::{self, op::*};

const HALF_BYTES: u32 = 16;
/// How many instructions may stand between a move and its last reader.
const MAX_DISTANCE: usize = 16;

/// Loads the halves on their own, if nothing wants the whole. Their users can then fold them.
pub fn split_loads(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    if !function.classes.iter().any(|&class| class == YMM) {
        return;
    }
    let mut loads = Vec::new();
    function.for_each_instruction(|instruction, data| {
        if data.opcode == MOVUPS_YM {
            loads.push(instruction);
        }
    });
    let users = Users::new(function);
    for load in loads {
        split(function, load, &users);
    }
}

fn split(function: &mut Function, load: Instruction, users: &Users) -> Option<()> {
    let access = *function.access(load).filter(|access| !access.is_ordered())?;
    let whole = Memory::from_operands(function[load].uses());
    let start = whole.displacement.immediate()?;
    i32::try_from(start + i64::from(HALF_BYTES)).ok()?;
    let readers = &users[function[load].operands[0].virtual_register()?];
    let mut offsets = Vec::new();
    for &reader in readers {
        offsets.push(match (function[reader].opcode, function[reader].uses()) {
            (LOW_HALF, _) => 0,
            (VEXTRACTF128_XYI, [_, Operand::Immediate(1)]) => HALF_BYTES,
            _ => return None,
        });
    }
    let origin = function[load].origin;
    for (&reader, offset) in readers.iter().zip(offsets) {
        let half = Memory { displacement: Operand::Immediate(start + i64::from(offset)), ..whole };
        let data =
            InstructionData::new(MOVUPS_XM, function[reader].definitions(), &half.operands());
        let access = Some(function.accesses.push(access.part(offset, HALF_BYTES)));
        function.insert(Position::Before(load), InstructionData { origin, access, ..data });
        function.remove(reader);
    }
    function.remove(load);
    Some(())
}

/// Lets the readers of each `LOW_HALF` and `AS_LOW_HALF` of allocated code read its source.
pub fn bypass_moves(function: &mut Function) {
    let liveness = Liveness::new(function);
    for block in function.layout.clone() {
        // What is live after each of the later instructions, of which the nearest comes last.
        let mut later = Vec::new();
        let mut live = liveness.live_out(function, block);
        let mut next = function.last(block);
        while let Some(instruction) = next {
            next = function.previous(instruction);
            let after = live;
            live = liveness.before(function, instruction, live);
            if !matches!(function[instruction].opcode, LOW_HALF | AS_LOW_HALF)
                || bypass(function, instruction, &mut later).is_none()
            {
                later.push((instruction, after));
            }
        }
    }
}

/// Removes `copy`, if its source stays intact as long as its result is read.
fn bypass(
    function: &mut Function,
    copy: Instruction,
    later: &mut [(Instruction, Units)],
) -> Option<()> {
    let [result, source] = function[copy].operand_array();
    let [result, source] = [result.physical_register()?, source.physical_register()?];
    let [result_units, source_units] = [result, source].map(registers::units);
    let mut count = 0;
    for &(instruction, live) in later.iter().rev() {
        count += 1;
        let data = &function[instruction];
        let is_tied = |used: &Operand| {
            used.tied_to().is_some() && function.units_of(&[*used]).intersects(result_units)
        };
        let is_ordinary = table::row(data.opcode).is_some()
            && !function.has(instruction, Properties::CALL | Properties::RETURN)
            && !function.describe(instruction).implicit_uses.intersects(result_units)
            && !data.uses().iter().any(is_tied);
        let reads = function.units_read(instruction).intersects(result_units);
        if count > MAX_DISTANCE || (reads && !is_ordinary) {
            return None;
        }
        let written = function.units_written(instruction);
        if written.intersects(result_units) || !live.intersects(result_units) {
            let start = later.len() - count;
            read_instead(function, &mut later[start..], result_units, registers::number(source));
            function.remove(copy);
            return Some(());
        }
        if written.intersects(source_units) {
            return None;
        }
    }
    None
}

/// Makes `readers`, of which the last to run comes first, read the vector register `number`.
fn read_instead(
    function: &mut Function,
    readers: &mut [(Instruction, Units)],
    old: Units,
    number: u8,
) {
    for (position, (reader, live)) in readers.iter_mut().enumerate() {
        if position > 0 {
            *live |= registers::units(registers::xmm(number));
        }
        for used in function[*reader].uses_mut() {
            if let Some(register) = used.physical_register()
                && registers::units(register) == old
            {
                let is_whole = registers::class(register) == YMM;
                *used =
                    if is_whole { registers::ymm(number) } else { registers::xmm(number) }.into();
            }
        }
    }
}
