//! Makes an operation of an allocated machine instruction.

use seldag_machine::{Function, InstructionData, Operand};
use seldag_object::Modifier;

use super::operation::{Addressing, Number, Operation, Suffix, Value};
use crate::isa::memory::{ABSENT, Memory};
use crate::isa::registers;
use crate::isa::row::{Field, Kind, Place, Row};

/// The number of the segment register before `fs`.
const BEFORE_FS: u8 = 3;

/// Gives nothing if the operands are not those that `row` takes.
pub fn operation<'a>(
    function: &'a Function,
    data: &InstructionData,
    row: &'static Row,
    has_avx: bool,
) -> Option<Operation<'a>> {
    let mut operation = Operation::new(row, has_avx);
    let mut definitions = data.definitions().iter();
    let mut uses = data.uses();
    for (&field, value) in row.fields().iter().zip(&mut operation.values) {
        let own = uses.split_off(..field.use_count())?;
        *value = match field.kind {
            _ if field.place == Place::Fixed => Value::Register(field.detail),
            Kind::General | Kind::Vector if field.is_written => {
                let result = register(field, *definitions.next()?)?;
                // A use that is tied to it must have got the same register.
                if field.is_read && register(field, own[0])? != result {
                    return None;
                }
                Value::Register(result)
            }
            Kind::Memory | Kind::Address => {
                let (addressing, displacement) = memory(function, own)?;
                Value::Memory(addressing, displacement)
            }
            // A branch has no way to name an absolute address.
            Kind::Target => {
                Value::Number(number(function, own[0]).filter(|it| it.symbol.is_some())?)
            }
            Kind::Immediate => Value::Number(immediate(function, field, row, own[0])?),
            _ => Value::Register(register(field, own[0])?),
        };
    }
    if !operation.is_vex && !has_tied_input(&operation) {
        return None;
    }
    operation.commute_if_shorter();
    Some(operation)
}

/// Whether the operand that only VEX can name is the one that the legacy form implies.
fn has_tied_input(operation: &Operation) -> bool {
    match operation.row.fields() {
        [first, second, ..] if first.is_vex_only() || second.is_vex_only() => {
            operation.values[0] == operation.values[1]
        }
        _ => true,
    }
}

fn register(field: Field, operand: Operand) -> Option<u8> {
    if let Operand::Immediate(number @ 0..16) = operand {
        return (!field.is_register()).then_some(number as u8);
    }
    let register = operand.physical_register()?;
    let is_general = registers::class(register) == registers::GENERAL;
    (is_general == (field.kind == Kind::General)).then(|| registers::number(register))
}

/// The high bits of a narrow constant are junk, as those of its register would be.
fn immediate<'a>(
    function: &'a Function,
    field: Field,
    row: &Row,
    operand: Operand,
) -> Option<Number<'a>> {
    let mut number = number(function, operand)?;
    if number.symbol.is_none() && field.bytes == row.bytes {
        let unused = 64 - 8 * u32::from(field.bytes);
        number.offset = number.offset << unused >> unused;
    }
    Some(number)
}

pub fn number(function: &Function, operand: Operand) -> Option<Number<'_>> {
    let address = match operand {
        Operand::Immediate(value) => return Some(Number::of(value)),
        Operand::Address(address) => &function.addresses[address],
        _ => return None,
    };
    let suffix = match address.modifier {
        Modifier::None | Modifier::Unrelaxed | Modifier::PcRelative => Suffix::None,
        Modifier::Plt => Suffix::Plt,
        Modifier::Got => Suffix::GotPcRel,
        Modifier::ThreadOffset => Suffix::TpOff,
        Modifier::InitialExec | Modifier::InitialExecGot => Suffix::GotTpOff,
        Modifier::GeneralDynamicGot | Modifier::GeneralDynamicCall => Suffix::TlsGd,
        Modifier::LocalDynamicGot => Suffix::TlsLd,
        Modifier::ModuleOffset => Suffix::DtpOff,
        _ => return None,
    };
    Some(Number { offset: address.offset, symbol: Some(&address.symbol), suffix })
}

pub fn memory<'a>(
    function: &'a Function,
    operands: &[Operand],
) -> Option<(Addressing, Number<'a>)> {
    let memory = Memory::from_operands(operands);
    let register = |operand: Operand| match operand {
        ABSENT => Some(None),
        _ => operand.physical_register().map(|register| Some(registers::number(register))),
    };
    if memory.index.physical_register() == Some(registers::RSP) {
        return None;
    }
    let base = register(memory.base)?;
    let index = register(memory.index)?;
    let displacement = number(function, memory.displacement)?;
    let is_relative = base.is_none()
        && index.is_none()
        && displacement.symbol.is_some()
        && !matches!(displacement.suffix, Suffix::TpOff | Suffix::DtpOff);
    let segment = memory.segment.map(|segment| BEFORE_FS + segment as u8);
    let scale = memory.scale;
    Some((Addressing { base, index, scale, segment, is_relative, is_narrow: false }, displacement))
}
