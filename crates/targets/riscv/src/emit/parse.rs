//! Parses one instruction, by trying it against the rows, the aliases and the compressed forms of
//! its mnemonic.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use seldag_machine::{AddressId, Opcode};
use seldag_object::Address;
use seldag_object::assembler::{Expression, Scope};

use super::operation::{Link, Operation};
use super::readings::{READINGS, Reading};
use super::stream::{Code, Stream};
use crate::isa::aliases::{FieldSource, control_registers};
use crate::isa::compressed::Form;
use crate::isa::field::{ACCESSES, Field, ROUNDINGS, low_part};
use crate::isa::registers::{self, FLOAT};
use crate::isa::relocation::{OPERATORS, R_RISCV_BRANCH, R_RISCV_JAL};
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;
use crate::isa::table::{Row, row};
use crate::isa::{float_constants, push_pop};

static CONTROL_REGISTERS: LazyLock<FxHashMap<String, i32>> =
    LazyLock::new(|| control_registers().collect());

pub struct Parser<'a, 'b> {
    pub stream: &'a mut Stream<'b>,
    pub scope: &'a Scope,
}

/// The operands in `text`, which commas part, but for those in quotes or braces.
pub fn operands_of(text: &str) -> Vec<&str> {
    let mut operands = Vec::new();
    if text.trim().is_empty() {
        return operands;
    }
    let mut is_quoted = false;
    let mut is_listed = false;
    let mut start = 0;
    for (at, character) in text.char_indices() {
        if character == '"' {
            is_quoted = !is_quoted;
        } else if matches!(character, '{' | '}') && !is_quoted {
            is_listed = character == '{';
        } else if character == ',' && !is_quoted && !is_listed {
            operands.push(text[start..at].trim());
            start = at + 1;
        }
    }
    operands.push(text[start..].trim());
    operands
}

/// The offset and the register of `offset(register)`.
pub fn split_base(text: &str) -> Option<(&str, &str)> {
    let (offset, register) = text.strip_suffix(')')?.rsplit_once('(')?;
    registers::named(register.trim())
        .map(|_| (if offset.is_empty() { "0" } else { offset }, register.trim()))
}

/// What an instruction of F, D or Zfh needs when floats live in the integer registers. There are
/// then no loads, stores or moves of floats.
fn needs_in_integer_registers(row: &Row) -> Features {
    let mut needs = row.needs;
    if row.fields.contains(&Field::Base) || row.mnemonic.starts_with("fmv") {
        return needs;
    }
    for (own, other) in [
        (Features::F, Features::ZFINX),
        (Features::D, Features::ZDINX),
        (Features::ZFH, Features::ZHINX),
        (Features::ZFHMIN, Features::ZHINXMIN),
    ] {
        if needs.contains(own) {
            needs = (needs - own) | other;
        }
    }
    needs
}

/// Whether `field` of a float instruction holds a double.
fn is_double(row: &Row, field: Field) -> bool {
    // A conversion names the format of its result, and then that of its source.
    let mut formats = row.mnemonic.split('.').skip(1);
    let format = if field == Field::Fd { formats.next() } else { formats.last() };
    field.is_float() && format == Some("d")
}

impl Parser<'_, '_> {
    pub fn instruction(&mut self, mnemonic: &str, operands: &[&str]) -> Result<(), String> {
        if let ("c.nop", &[number]) = (mnemonic, operands) {
            return self.instruction("c.addi", &["zero", number]);
        }
        let Some(readings) = READINGS.get(mnemonic) else {
            return self.extension(mnemonic, operands);
        };
        let mut complaint = None;
        for reading in readings {
            if !self.missing_features(reading).is_empty() {
                continue;
            }
            let operation = self.operation(reading.opcode, &reading.sources, operands);
            match operation.and_then(|operation| self.shortened(operation, reading.form)) {
                Ok(operation) => {
                    self.stream.add(Code::Operation(operation));
                    return Ok(());
                }
                Err(fault) => complaint = complaint.or(Some(fault)),
            }
        }
        Err(complaint.unwrap_or_else(|| {
            format!("this instruction needs {}", self.missing_features(&readings[0]).description())
        }))
    }

    /// Whether the subtarget has an instruction with this mnemonic in its main table.
    pub fn has_instruction(&self, mnemonic: &str) -> bool {
        let mut readings = READINGS.get(mnemonic).into_iter().flatten();
        readings.any(|reading| self.missing_features(reading).is_empty())
    }

    fn missing_features(&self, reading: &Reading) -> Features {
        let row = row(reading.opcode).expect("it is a real instruction");
        let subtarget = self.stream.subtarget;
        let needs = if subtarget.has(Features::ZFINX) {
            needs_in_integer_registers(row)
        } else {
            row.needs
        };
        (needs | reading.form.map_or(Features::empty(), |form| form.needs)) - subtarget.features
    }

    /// In the `form` that the text names, or else in any. A branch to a name keeps its form until
    /// that is known.
    fn shortened(&self, operation: Operation, form: Option<&Form>) -> Result<Operation, String> {
        let subtarget = self.stream.subtarget;
        let may_shrink = operation
            .link
            .is_none_or(|link| matches!(link.relocation, R_RISCV_BRANCH | R_RISCV_JAL));
        let half = match form {
            Some(form) => {
                let (registers, immediate) = operation.operands();
                Some(
                    form.encode_named(registers, immediate)
                        .filter(|_| may_shrink)
                        .ok_or("these operands have no compressed form")?,
                )
            }
            None => Operation { link: None, ..operation }
                .compressed(subtarget)
                .half
                .filter(|_| may_shrink),
        };
        Ok(Operation { half, ..operation })
    }

    pub fn operation(
        &mut self,
        opcode: Opcode,
        sources: &[FieldSource],
        operands: &[&str],
    ) -> Result<Operation, String> {
        let mut operation = Operation::new(opcode, &[]);
        let mut count = 0;
        let fields = operation.row().fields;
        for (position, (&field, &source)) in fields.iter().zip(sources).enumerate() {
            let text = match source {
                FieldSource::Fixed(value) => {
                    operation.set(field, value);
                    continue;
                }
                FieldSource::Given(at) if field == Field::Rounding && at == operands.len() => {
                    continue;
                }
                FieldSource::Given(at) => {
                    count = count.max(at + 1);
                    *operands.get(at).ok_or("an operand is missing")?
                }
            };
            let has_offset = fields.get(position + 1).is_some_and(|next| next.is_offset())
                && sources[position + 1] == source;
            let is_offset = position > 0
                && fields[position - 1] == Field::Base
                && sources[position - 1] == source;
            let text = match split_base(text) {
                Some((offset, base))
                    if field == Field::Base && (has_offset || self.constant(offset) == Ok(0)) =>
                {
                    base
                }
                Some((offset, _)) if is_offset => offset,
                None if is_offset && opcode == JALR => "0",
                None if field == Field::Base && opcode != JALR => {
                    return Err(format!("`{text}` is not an offset and a base"));
                }
                _ => text,
            };
            self.fill(&mut operation, field, text)?;
        }
        if count < operands.len() {
            return Err("there are too many operands".into());
        }
        if opcode == CM_MVSA01 && operation.get(fields[0]) == operation.get(fields[1]) {
            return Err("the two registers must differ".into());
        }
        Ok(operation)
    }

    fn fill(&mut self, operation: &mut Operation, field: Field, text: &str) -> Result<(), String> {
        let known = |value: Option<i32>| {
            value.map(i64::from).ok_or_else(|| format!("`{text}` is not known here"))
        };
        let listed = |position: Option<usize>| known(position.map(|at| at as i32));
        let word = self.stream.subtarget.word();
        let value = match field {
            _ if field.is_float() && self.stream.subtarget.has(Features::ZFINX) => {
                let number = self.integer_register(text)?;
                if number % 2 == 1 && word.bits() == 32 && is_double(operation.row(), field) {
                    return Err(format!("`{text}` does not start a pair of registers"));
                }
                number.into()
            }
            _ if field.register_position().is_some() => self.register(field, text)?.into(),
            Field::FloatConstant => known(float_constants::parse(text))?,
            Field::RegisterList => known(push_pop::parse_list(text))?,
            Field::FirstSaved | Field::SecondSaved => known(push_pop::saved_index(text))?,
            Field::StackGrowth | Field::StackRelease => {
                let list = operation.get(Field::RegisterList);
                let sign = if field == Field::StackGrowth { -1 } else { 1 };
                let bytes = |steps| sign * push_pop::stack_bytes(list, steps, word.bytes());
                let wanted = self.constant(text)?;
                let steps = (0..4).find(|&steps| bytes(steps) == wanted);
                steps.ok_or_else(|| format!("`{text}` does not suit this list"))?.into()
            }
            Field::Rounding | Field::Truncation => {
                listed(ROUNDINGS.iter().position(|&name| name == text && !name.is_empty()))?
            }
            Field::Predecessors | Field::Successors if text != "0" => {
                let mut set = 0;
                for letter in text.chars() {
                    set |= 8 >> listed(ACCESSES.find(letter))?;
                }
                set
            }
            Field::Csr if let Some(&number) = CONTROL_REGISTERS.get(text) => number.into(),
            Field::BranchTarget | Field::JumpTarget if self.expression(text)?.plus.is_some() => {
                let relocation =
                    if field == Field::JumpTarget { R_RISCV_JAL } else { R_RISCV_BRANCH };
                operation.link = Some(Link { relocation, address: Some(self.address(text)?) });
                0
            }
            _ if let Some(call) = text.strip_prefix('%') => {
                self.operator(operation, field, call)?
            }
            // The text has twenty bits without a sign, and the field holds them with one.
            Field::Upper => match self.constant(text)? {
                number @ 0..0x8_0000 => number,
                number @ 0x8_0000..0x10_0000 => number - 0x10_0000,
                _ => return Err(format!("`{text}` does not fit its field")),
            },
            _ => self.constant(text)?,
        };
        if !field.allows(value, word.bits()) {
            return Err(format!("`{text}` does not fit its field"));
        }
        operation.set(field, value as i32);
        Ok(())
    }

    /// Reads `hi(name)` or the like. Gives what goes into the field.
    fn operator(
        &mut self,
        operation: &mut Operation,
        field: Field,
        call: &str,
    ) -> Result<i64, String> {
        let (name, argument) = call.split_at(call.find('(').unwrap_or(0));
        let known = OPERATORS.iter().find(|operator| (operator.0, operator.2) == (name, field));
        let &(_, relocation, _) =
            known.ok_or_else(|| format!("`%{name}` does not suit this operand"))?;
        Ok(match (name, self.constant(argument)) {
            ("lo", Ok(number)) => low_part(number),
            ("hi", Ok(number)) => (number.wrapping_sub(low_part(number)) as i32 >> 12).into(),
            _ => {
                operation.link = Some(Link { relocation, address: Some(self.address(argument)?) });
                0
            }
        })
    }

    pub fn register(&self, field: Field, text: &str) -> Result<i32, String> {
        let register = registers::named(text)
            .filter(|&register| (registers::class(register) == FLOAT) == field.is_float());
        let kind = if field.is_float() { "a float" } else { "an integer" };
        let register = register.ok_or_else(|| format!("`{text}` is not {kind} register"))?;
        if self.stream.subtarget.has(Features::E)
            && registers::UPPER_INTEGERS.intersects(registers::units(register))
        {
            return Err(format!("`{text}` is a register that E lacks"));
        }
        Ok(registers::number(register).into())
    }

    pub fn integer_register(&self, text: &str) -> Result<i32, String> {
        self.register(Field::Rd, text)
    }

    pub fn expression(&self, mut text: &str) -> Result<Expression, String> {
        let value = self.scope.expression(&mut text)?;
        if matches!(text.trim(), "" | "@plt") {
            Ok(value)
        } else {
            Err(format!("`{}` is not expected here", text.trim()))
        }
    }

    pub fn constant(&self, text: &str) -> Result<i64, String> {
        self.expression(text)?.constant()
    }

    pub fn address(&mut self, text: &str) -> Result<AddressId, String> {
        let Expression { number, plus: Some(symbol), minus: None } = self.expression(text)? else {
            return Err(format!("`{text}` is not a symbol and an offset"));
        };
        let address = Address { offset: number, ..symbol.into() };
        Ok(self.stream.addresses.to_mut().push(address))
    }
}
