//! Finds the row for a mnemonic and its operands.

use super::aliases::Written;
use super::operand::{NamedRegister, Parsed};
use crate::emit::encode::immediate_value;
use crate::emit::operation::{Operation, Value};
use crate::isa::row::{Field, Kind, Place, Row, Traits};
use crate::isa::table;

/// These only touch the low bits of their general register, so its wide name will do too.
const ANY_WIDTH: [&str; 8] =
    ["pmovmskb", "movmskps", "movmskpd", "pextrb", "pextrw", "pinsrb", "pinsrw", "extractps"];

/// One way to read a mnemonic.
#[derive(Clone, Copy)]
struct Reading<'a> {
    name: &'a str,
    is_intel: bool,
    /// A `v` stood before the name.
    is_vex: bool,
    /// The size that a suffix after the name gave.
    bytes: Option<u8>,
}

/// The readings of a mnemonic, best first. AT&T's syntax may leave out a suffix that the table has,
/// and have one that it lacks.
fn readings(written: &Written) -> Vec<Reading<'_>> {
    let mnemonic = written.mnemonic.as_str();
    let mut all = Vec::new();
    for (name, is_vex) in [(Some(mnemonic), false), (mnemonic.strip_prefix('v'), true)] {
        let Some(name) = name else { continue };
        let plain = Reading { name, is_intel: true, is_vex, bytes: None };
        if written.is_intel {
            all.push(plain);
            continue;
        }
        all.extend([Reading { is_intel: false, ..plain }, plain]);
        for (suffix, bytes) in [('b', 1), ('w', 2), ('l', 4), ('q', 8), ('x', 16), ('y', 32)] {
            if let Some(name) = name.strip_suffix(suffix) {
                all.push(Reading { name, bytes: Some(bytes), ..plain });
            }
        }
    }
    all
}

impl Reading<'_> {
    fn admits(self, row: &Row) -> bool {
        let has_form = if self.is_vex {
            row.has(Traits::EITHER | Traits::LONG) && !self.name.starts_with('v')
        } else {
            !row.has(Traits::LONG) || self.name.starts_with('v')
        };
        let own_bytes = match (row.bytes, self.name) {
            (0, "set") => 1,
            (0, "leave") => 8,
            (bytes, _) => bytes,
        };
        has_form && !row.has(Traits::ALIAS) && self.bytes.is_none_or(|bytes| bytes == own_bytes)
    }
}

pub fn find(written: &Written) -> Result<Operation<'_>, String> {
    let mut is_known = false;
    for reading in readings(written) {
        let mut found: Option<Operation> = None;
        for row in table::with_mnemonic(reading.name, reading.is_intel) {
            if !reading.admits(row) {
                continue;
            }
            is_known = true;
            let Some(operation) = bind(row, reading.is_vex, &written.operands) else { continue };
            match found {
                // The stack holds words of 64 bits.
                Some(_) if !matches!(reading.name, "push" | "pop") => {
                    if found.is_some_and(|first| sizes(first.row) != sizes(row)) {
                        return Err("the size of the operands is ambiguous".into());
                    }
                }
                _ => found = Some(operation),
            }
        }
        if let Some(operation) = found {
            return Ok(operation);
        }
    }
    let mnemonic = &written.mnemonic;
    Err(if is_known {
        format!("these operands do not suit `{mnemonic}`")
    } else {
        format!("the instruction `{mnemonic}` is not supported")
    })
}

/// The size of the operation, and that of its memory.
fn sizes(row: &Row) -> (u8, Option<u8>) {
    (row.bytes, row.fields().iter().find(|field| field.is_memory()).map(|field| field.bytes))
}

fn bind<'a>(row: &'static Row, is_vex: bool, operands: &'a [Parsed]) -> Option<Operation<'a>> {
    let mut operation = Operation::new(row, is_vex);
    let is_vex = operation.is_vex;
    let is_written = |field: &Field| is_vex || !field.is_vex_only();
    // The top of the x87 stack and `xmm0` may go without saying.
    let omits_fixed = operands.len() < row.fields().iter().filter(|it| is_written(it)).count();
    let mut operands = operands.iter();
    for (field, value) in row.fields().iter().zip(&mut operation.values) {
        let is_implied = field.place == Place::Fixed && field.kind != Kind::General;
        if is_written(field) && !(omits_fixed && is_implied) {
            *value = bind_one(row, *field, operands.next()?)?;
        }
    }
    operands.next().is_none().then_some(operation)
}

fn bind_one<'a>(row: &Row, field: Field, operand: &'a Parsed) -> Option<Value<'a>> {
    match operand {
        Parsed::Register(register) => {
            takes_register(row, field, *register).then_some(Value::Register(register.number))
        }
        Parsed::Immediate(term) => {
            let fits = term.symbol.is_some()
                || field.kind == Kind::Immediate
                    && immediate_value(term.offset, field, row).is_some();
            (field.kind == Kind::Immediate && fits).then(|| Value::Number(term.number()))
        }
        Parsed::Memory(memory) if field.kind == Kind::Target => {
            let is_symbol = memory.is_bare && memory.displacement.symbol.is_some();
            is_symbol.then(|| Value::Number(memory.displacement.number()))
        }
        Parsed::Memory(memory) => {
            let has_size = match field.kind {
                Kind::Memory => {
                    field.detail != 0 || memory.bytes.is_none_or(|it| it == field.bytes)
                }
                kind => kind == Kind::Address,
            };
            let is_target = memory.is_bare && row.has(Traits::INDIRECT);
            (has_size && memory.index_bytes == field.detail && !is_target)
                .then(|| Value::Memory(memory.addressing, memory.displacement.number()))
        }
    }
}

fn takes_register(row: &Row, field: Field, register: NamedRegister) -> bool {
    let sets_segment = row.fields()[0].kind == Kind::Segment;
    let has_size = register.bytes == 0
        || register.bytes == field.bytes
        || (register.bytes == 8 && ANY_WIDTH.contains(&row.mnemonic(true)))
        || (register.bytes > 1 && sets_segment);
    let is_right_one = field.place != Place::Fixed || register.number == field.detail;
    register.kind == field.kind && has_size && is_right_one
}
