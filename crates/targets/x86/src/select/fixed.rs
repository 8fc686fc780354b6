//! Instructions of intrinsics that have some of their operands in fixed registers, or a result in
//! the flags.

use seldag_dag::{Opcode, Selected, Value, rules};
use seldag_machine::{Operand, PhysicalRegister, Units};

use super::nodes::{RANDOM_NUMBER, TEST_STRINGS, WITH_FIXED_REGISTERS};
use super::patterns::Patterns;
use crate::isa::registers::{RAX, RDX};
use crate::isa::table::{self, op::*};

pub(super) fn select(s: &Patterns, node: Value) -> Option<Selected> {
    rules! { s, node;
        fixed_registers: Target[WITH_FIXED_REGISTERS](_, #opcode) => emit(s, node, opcode);
        random_number:   Target[RANDOM_NUMBER](_, #opcode) => RANDOM(opcode);
        test_strings:    Target[TEST_STRINGS](#code, #mode) => test_strings(s, node, code, mode);
    }
}

fn test_strings(s: &Patterns, node: Value, code: i64, mode: i64) -> Operand {
    let sources: Vec<Operand> =
        s.operand_list(node)[2..].iter().map(|&it| s.register(it)).collect();
    for (register, &length) in [RAX, RDX].into_iter().zip(&sources[2..]) {
        s.copy_to(register, length);
    }
    let opcode = if sources.len() == 2 { STRING_FLAG } else { COUNTED_STRING_FLAG };
    s.apply(opcode, &[Operand::Immediate(code), sources[0], sources[1], Operand::Immediate(mode)])
}

/// The general and the `xmm` registers have the numbers of their units.
fn registers(units: Units) -> impl Iterator<Item = PhysicalRegister> {
    units.iter().map(|unit| PhysicalRegister(unit as u16))
}

fn emit(s: &Patterns, node: Value, opcode: i64) -> Operand {
    let opcode = Operand::Immediate(opcode).opcode();
    let description = s.target.tables().describe(opcode);
    let values = &s.operand_list(node)[2..];
    let (named, fixed) = values.split_at(values.len() - description.implicit_uses.iter().count());
    let fields = table::row(opcode).map_or(&[][..], |row| row.fields());
    let mut uses = Vec::new();
    for (field, &value) in fields.iter().filter(|field| field.use_count() > 0).zip(named) {
        if field.is_memory() {
            uses.extend(s.memory(value).operands());
        } else {
            uses.push(if field.is_register() { s.register(value) } else { s.source(value) });
        }
    }
    // Making a constant must not come between the copies and their reader.
    let sources: Vec<Operand> = fixed.iter().map(|&value| s.register(value)).collect();
    for (register, source) in registers(description.implicit_uses).zip(sources) {
        s.copy_to(register, source);
    }
    let result = s.apply(opcode, &uses);
    let mut outputs = registers(description.implicit_definitions);
    let Some(first) = outputs.next() else { return result };
    for (register, position) in outputs.zip(1..) {
        s.define(node.result(position), register.into());
    }
    first.into()
}
