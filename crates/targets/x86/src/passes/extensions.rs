//! Removes the zero extensions of words whose high half is zero already.
//!
//! ```text
//! a = ADD32_RR x, y            a = ADD32_RR x, y
//! b = MOV32_RR a         =>    b = COPY a
//! ```
//!
//! Every instruction on 32 bits clears the high half. Junk comes from arguments, results of calls
//! and truncations, and flows through phis and copies. A word that is loaded and only ever extended
//! with its sign is loaded by `movslq` instead. Linear.

use seldag_base::{AliasTables, BitSet, Lists};
use seldag_machine::{Definitions, Function, InstructionData, MachineTarget, Opcode, Operand};

use crate::isa::row::Kind;
use crate::isa::table;
use crate::isa::table::op::*;

/// Whether the definition of `data` at `position` is sure to fit 32 bits.
fn is_word(data: &InstructionData, position: usize) -> bool {
    let opcode = match data.opcode {
        SET_IF | MOVE32_IF => return true,
        WITH_FLAG | WITH_CARRY if position == 1 => return true,
        SHR64_RI => return data.uses()[1].immediate() >= Some(32),
        WITH_FLAG | WITH_CARRY | DIVIDE | BY_COUNT => data.uses()[0].opcode(),
        opcode => opcode,
    };
    let first = table::row(opcode).and_then(|row| row.fields().first());
    first.is_some_and(|field| field.kind == Kind::General && field.bytes == 4)
}

pub fn remove_extensions(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    if function.any_instruction(|data| data.opcode == MOVSXD64_RR) {
        extend_loads(function);
    }
    if function.any_instruction(|data| data.opcode == MOV32_RR) {
        remove_zero_extensions(function);
    }
}

fn extend_loads(function: &mut Function) {
    let definitions = Definitions::new(function);
    let mut zero_extended = BitSet::new(function.classes.len());
    let mut signed = Vec::new();
    function.for_each_instruction(|instruction, data| match data.opcode {
        MOV32_RR if let Some(source) = data.operands[1].virtual_register() => {
            zero_extended.insert(source);
        }
        MOVSXD64_RR => signed.push(instruction),
        _ => {}
    });
    for extension in signed {
        let source = function[extension].operands[1];
        if source.virtual_register().is_some_and(|source| !zero_extended.contains(source))
            && let Some(load) = definitions.of(source)
            && matches!(function[load].opcode, MOV32_RM | MOVSXD64_RM)
        {
            function[load].opcode = MOVSXD64_RM;
            function[extension].opcode = Opcode::COPY;
        }
    }
}

fn remove_zero_extensions(function: &mut Function) {
    let mut extensions = Vec::new();
    let mut flows = Vec::new();
    let mut junk = BitSet::new(function.classes.len());
    function.for_each_instruction(|instruction, data| {
        if data.opcode == MOV32_RR {
            extensions.push(instruction);
        }
        let passes_on = matches!(data.opcode, Opcode::PHI | Opcode::COPY | Opcode::FREEZE)
            && data.uses()[0].virtual_register().is_some();
        for (position, result) in data.definitions().iter().enumerate() {
            let Some(result) = result.virtual_register() else { continue };
            if passes_on {
                let sources = data.uses().iter().filter_map(Operand::virtual_register);
                flows.extend(sources.map(|source| (source, result)));
            } else if !is_word(data, position) {
                junk.insert(result);
            }
        }
    });
    let mut pending: Vec<_> =
        flows.iter().map(|flow| flow.0).filter(|&at| junk.contains(at)).collect();
    pending.sort_unstable();
    pending.dedup();
    let flows = Lists::group(function.classes.len(), &flows);
    while let Some(source) = pending.pop() {
        for &result in &flows[source] {
            if junk.insert(result) {
                pending.push(result);
            }
        }
    }
    for extension in extensions {
        let data = &mut function[extension];
        if data.operands[1].virtual_register().is_some_and(|source| !junk.contains(source)) {
            data.opcode = Opcode::COPY;
        }
    }
}
