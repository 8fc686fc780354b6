//! Turns one operation into a line of text, in AT&T's syntax.

use std::io::Write;

use seldag_object::Names;

use super::operation::{Addressing, Number, Operation, SEGMENTS, SUFFIXES, Suffix, Value};
use crate::isa::condition::ConditionCode;
use crate::isa::register_names::general_name;
use crate::isa::row::{Field, Kind, Traits};

/// The text of one function.
pub struct Printer<'a> {
    pub text: Vec<u8>,
    pub names: Names<'a>,
}

impl Printer<'_> {
    /// Lets `write!` append to the text, which cannot fail.
    pub fn write_fmt(&mut self, arguments: std::fmt::Arguments<'_>) {
        let _ = self.text.write_fmt(arguments);
    }

    fn push(&mut self, text: &str) {
        self.text.extend_from_slice(text.as_bytes());
    }

    pub fn operation(&mut self, operation: &Operation) {
        let row = operation.row;
        self.push("\t");
        // As a statement of its own, a prefix comes first with every assembler.
        if row.has(Traits::LOCK | Traits::REP) {
            self.push(if row.has(Traits::LOCK) { "lock; " } else { "rep; " });
        }
        let mnemonic = row.mnemonic(false);
        if operation.is_vex && row.has(Traits::EITHER | Traits::LONG) && !mnemonic.starts_with('v')
        {
            self.push("v");
        }
        let mut operands = row.fields().iter().zip(&operation.values).rev().peekable();
        match operands.next_if(|(field, _)| field.kind == Kind::Condition) {
            Some((_, &Value::Register(condition))) => {
                let (stem, suffix) = mnemonic.split_at(row.mnemonic(true).len());
                write!(self, "{stem}{}{suffix}", ConditionCode::from_number(condition).name());
            }
            _ => self.push(mnemonic),
        }
        if operation.is_vex && row.has(Traits::SIZE_SUFFIX) {
            self.push(if row.has(Traits::LONG) { "y" } else { "x" });
        }
        let mut separator = "\t";
        for (&field, &value) in operands {
            if field.is_vex_only() && !operation.is_vex {
                continue;
            }
            self.push(separator);
            separator = ", ";
            if row.has(Traits::INDIRECT) {
                self.push("*");
            }
            self.operand(field, value);
        }
        self.push("\n");
    }

    fn operand(&mut self, field: Field, value: Value) {
        match value {
            Value::Register(number) => self.register(field.kind, field.bytes, number),
            Value::Memory(addressing, displacement) => self.memory(field, addressing, displacement),
            Value::Number(number) => {
                if field.kind == Kind::Immediate {
                    self.push("$");
                }
                self.number(number);
            }
        }
    }

    fn register(&mut self, kind: Kind, bytes: u8, number: u8) {
        match kind {
            Kind::Vector => write!(self, "%{}mm{number}", if bytes == 32 { 'y' } else { 'x' }),
            Kind::Stack if bytes == 10 => self.push("%st"),
            Kind::Stack => write!(self, "%st({number})"),
            Kind::Segment => write!(self, "%{}", SEGMENTS[usize::from(number)].0),
            Kind::Control => write!(self, "%cr{number}"),
            Kind::Debug => write!(self, "%dr{number}"),
            _ => {
                self.push("%");
                self.push(general_name(number, bytes));
            }
        }
    }

    pub fn memory(&mut self, field: Field, addressing: Addressing, displacement: Number) {
        let Addressing { base, index, scale, segment, is_relative, is_narrow } = addressing;
        if let Some(segment) = segment {
            write!(self, "%{}:", SEGMENTS[usize::from(segment)].0);
        }
        let has_registers = base.is_some() || index.is_some();
        if displacement.constant() != Some(0) || !has_registers {
            self.number(displacement);
        }
        if is_relative {
            self.push("(%rip)");
        }
        if !has_registers {
            return;
        }
        let bytes = if is_narrow { 4 } else { 8 };
        self.push("(");
        if let Some(base) = base {
            self.register(Kind::General, bytes, base);
        }
        if let Some(index) = index {
            self.push(",");
            match field.detail {
                0 => self.register(Kind::General, bytes, index),
                vector_bytes => self.register(Kind::Vector, vector_bytes, index),
            }
            if scale != 1 {
                write!(self, ",{scale}");
            }
        }
        self.push(")");
    }

    fn number(&mut self, Number { offset, symbol, suffix }: Number) {
        let Some(symbol) = symbol else { return write!(self, "{offset}") };
        self.names.write(&mut self.text, symbol);
        if suffix != Suffix::None {
            write!(self, "@{}", SUFFIXES[suffix as usize].1);
        }
        if offset != 0 {
            write!(self, "{offset:+}");
        }
    }
}
