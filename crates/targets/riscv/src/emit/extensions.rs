//! Encodes the instructions of the extensions that only assembly text uses.

use super::parse::Parser;
use super::stream::Item;
use crate::isa::extensions::{ExtensionRow, Operand, TABLE, UNMASKED};
use crate::isa::field::{Field, ROUNDINGS};

impl Parser<'_, '_> {
    /// Appends the instruction, if an extension that is turned on has `mnemonic`.
    pub fn extension(&mut self, mnemonic: &str, operands: &[&str]) -> Option<Result<(), String>> {
        let subtarget = self.stream.subtarget;
        let mut complaint = None;
        for row in TABLE.get(mnemonic)? {
            if !subtarget.has(row.extensions | row.needs) {
                continue;
            }
            match self.extension_word(row, operands) {
                Ok(word) => {
                    self.stream.items.push(Item::Bytes(word.to_le_bytes().into()));
                    return Some(Ok(()));
                }
                Err(fault) => complaint = complaint.or(Some(fault)),
            }
        }
        complaint.map(Err)
    }

    /// What `mnemonic` needs and the subtarget lacks, if it belongs to an extension.
    pub fn missing_extension(&self, mnemonic: &str) -> Option<String> {
        let subtarget = self.stream.subtarget;
        let row = TABLE.get(mnemonic)?.first()?;
        let missing = (row.extensions | row.needs) - subtarget.features;
        (!missing.is_empty()).then(|| format!("this instruction needs {}", missing.description()))
    }

    fn extension_word(&self, row: &ExtensionRow, mut texts: &[&str]) -> Result<u32, String> {
        let mut word = row.word;
        for &operand in &row.operands {
            let Some((&text, rest)) = texts.split_first() else {
                if matches!(operand, Operand::Mask | Operand::Rounding) {
                    break;
                }
                return Err("an operand is missing".into());
            };
            if operand == Operand::VectorType {
                return Ok(word | vector_type(texts)? << 20);
            }
            word = self.with_operand(word, operand, text)?;
            texts = rest;
        }
        if texts.is_empty() { Ok(word) } else { Err("there are too many operands".into()) }
    }

    fn with_operand(&self, word: u32, operand: Operand, text: &str) -> Result<u32, String> {
        let unsuitable = || format!("`{text}` does not suit its place");
        let bits = match operand {
            Operand::Plain(field) => self.field_bits(field, text)?,
            Operand::Address | Operand::Offset(_) | Operand::LineOffset => {
                let parts = text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
                let (offset, base) = parts.ok_or_else(unsuitable)?;
                let offset = if offset.is_empty() { "0" } else { offset };
                let field = match (operand, self.constant(offset)?) {
                    (Operand::Offset(field), _) => field,
                    (Operand::LineOffset, bytes) if bytes % 32 == 0 => Field::StoreOffset,
                    (_, 0) => Field::Immediate,
                    _ => return Err(unsuitable()),
                };
                self.field_bits(field, offset)? | self.field_bits(Field::Base, base.trim())?
            }
            Operand::Unsigned(lowest, width) => match self.constant(text)? {
                number if (0..1 << width).contains(&number) => (number as u32) << lowest,
                _ => return Err(unsuitable()),
            },
            Operand::Signed => match self.constant(text)? {
                number @ -16..16 => (number as u32 & 31) << 15,
                _ => return Err(unsuitable()),
            },
            Operand::Vector(lowest) => {
                let number = text.strip_prefix('v').and_then(|digits| digits.parse::<u32>().ok());
                number.filter(|&number| number < 32).ok_or_else(unsuitable)? << lowest
            }
            Operand::Carry if text == "v0" => 0,
            Operand::Mask if text == "v0.t" => return Ok(word & !UNMASKED),
            Operand::Rounding => {
                let mode = ROUNDINGS.iter().position(|&name| name == text && !name.is_empty());
                let layout = Field::Rounding.layout();
                let mode = mode.ok_or_else(unsuitable)? as i32;
                return Ok(word & !layout.place(-1) | layout.place(mode));
            }
            Operand::Carry | Operand::Mask | Operand::VectorType => return Err(unsuitable()),
        };
        Ok(word | bits)
    }

    fn field_bits(&self, field: Field, text: &str) -> Result<u32, String> {
        let value = match field.register_position() {
            Some(_) => self.register(field, text)?.into(),
            None => self.constant(text)?,
        };
        let word_bits = self.stream.subtarget.word().bits();
        if !field.layout().holds(value) || (field == Field::Shift && value >= word_bits.into()) {
            return Err(format!("`{text}` does not fit its field"));
        }
        Ok(field.layout().place(value as i32))
    }
}

/// The bits for an element width and, if they follow, a grouping and the two policies.
fn vector_type(texts: &[&str]) -> Result<u32, String> {
    const PARTS: [(u32, &[&str]); 4] = [
        (3, &["e8", "e16", "e32", "e64"]),
        // No operand is a comma, which stands for the reserved number.
        (0, &["m1", "m2", "m4", "m8", ",", "mf8", "mf4", "mf2"]),
        (6, &["tu", "ta"]),
        (7, &["mu", "ma"]),
    ];
    let mut bits = 0;
    let mut rest = texts;
    for (lowest, names) in PARTS {
        if let Some(number) = names.iter().position(|name| rest.first() == Some(name)) {
            bits |= (number as u32) << lowest;
            rest = &rest[1..];
        }
    }
    if !rest.is_empty() || !PARTS[0].1.contains(&texts[0]) {
        return Err("expected a vector type such as `e32, m1, ta, ma`".into());
    }
    Ok(bits)
}
