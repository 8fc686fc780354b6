//! The code at the site of a stack map or a patch point: its call, if it has one, and then no-ops.

use seldag_machine::{Function, Instruction, Liveness, Operand, Units};
use seldag_object::stack_map::Record;

use super::encode::pad_code;
use super::operands;
use super::operation::{Number, Operation, Suffix, Value};
use super::output::Writer;
use crate::isa::registers::{self, R11, RSP};
use crate::isa::table::op::*;

const DIRECT_CALL_BYTES: u32 = 5;
/// Those of `movabs` and of a call through `r11`.
const ABSOLUTE_CALL_BYTES: u32 = 13;

pub fn emit_site(
    function: &Function,
    instruction: Instruction,
    out: &mut Writer,
) -> Result<(), String> {
    out.label(function.instruction_label(instruction));
    let scratch = Value::Register(registers::number(R11));
    let used = match function[instruction].uses()[1] {
        Operand::Immediate(0) => 0,
        Operand::Immediate(address) => {
            out.operation(&Operation::of(
                MOVABS64_RI,
                &[scratch, Value::Number(Number::of(address))],
            ))?;
            out.operation(&Operation::of(CALL_R, &[scratch]))?;
            ABSOLUTE_CALL_BYTES
        }
        callee => {
            let callee = operands::number(function, callee).expect("the callee is a symbol");
            let callee = Value::Number(Number { suffix: Suffix::Plt, ..callee });
            out.operation(&Operation::of(CALL, &[callee]))?;
            DIRECT_CALL_BYTES
        }
    };
    let bytes = function.stack_map_site(instruction).bytes;
    let spare = bytes
        .checked_sub(used)
        .ok_or_else(|| format!("this stack map needs at least {used} bytes, and has {bytes}"))?;
    let mut nops = Vec::new();
    pad_code(&mut nops, spare as usize);
    out.bytes(&nops);
    Ok(())
}

/// The records of these sites.
pub fn records(function: &Function, sites: &[Instruction], has_avx: bool) -> Vec<Record> {
    if sites.is_empty() {
        return Vec::new();
    }
    let liveness = Liveness::new(function);
    let mut records = Vec::new();
    for &site in sites {
        let is_patch_point = function.stack_map_site(site).is_patch_point;
        let live = if is_patch_point { live_after(function, &liveness, site) } else { Units::NONE };
        let mut record = function.stack_map_record(site, function.instruction_label(site), live);
        // A vector register has a name for each width, and is listed once.
        record.live.retain(|&(_, bytes)| bytes != if has_avx { 16 } else { 32 });
        records.push(record);
    }
    records
}

/// Of the registers that are always live, only the stack pointer counts.
fn live_after(function: &Function, liveness: &Liveness, site: Instruction) -> Units {
    let block = function.block_of(site).expect("it has been emitted");
    let mut live = liveness.live_out(function, block);
    for later in function.instructions_backwards(block).take_while(|&later| later != site) {
        live = liveness.before(function, later, live);
    }
    live & !function.tables.registers.reserved | registers::units(RSP)
}
