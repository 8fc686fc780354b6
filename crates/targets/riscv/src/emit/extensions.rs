//! Encodes the instructions of the extensions that only assembly text uses.

use super::parse::Parser;
use super::stream::Item;
use crate::isa::extensions::{ExtensionRow, Operand, TABLE, UNMASKED, VECTOR_ALIASES};
use crate::isa::field::Field;

impl Parser<'_, '_> {
    /// Appends an instruction that the main table lacks.
    pub fn extension(&mut self, mnemonic: &str, operands: &[&str]) -> Result<(), String> {
        let Some(rows) = TABLE.get(mnemonic) else { return self.vector_alias(mnemonic, operands) };
        let mut complaint = None;
        for row in rows.iter().filter(|row| self.stream.subtarget.has(row.needs)) {
            match self.extension_word(row, operands) {
                Ok(word) => {
                    let size = if word & 3 == 3 { 4 } else { 2 };
                    self.stream.items.push(Item::Bytes(word.to_le_bytes()[..size].into()));
                    return Ok(());
                }
                Err(fault) => complaint = complaint.or(Some(fault)),
            }
        }
        // The last row needs the least.
        let missing = rows[rows.len() - 1].needs - self.stream.subtarget.features;
        Err(complaint
            .unwrap_or_else(|| format!("this instruction needs {}", missing.description())))
    }

    fn vector_alias(&mut self, mnemonic: &str, operands: &[&str]) -> Result<(), String> {
        if let Some((_, meaning)) = VECTOR_ALIASES.iter().find(|alias| alias.0 == mnemonic) {
            return self.expand_alias(meaning, operands);
        }
        match mnemonic {
            "vmslt.vi" | "vmsltu.vi" | "vmsge.vi" | "vmsgeu.vi" => {
                self.compare_with_number(mnemonic, operands)
            }
            "vmsge.vx" => self.compare_by_opposite("vmslt.vx", operands),
            "vmsgeu.vx" => self.compare_by_opposite("vmsltu.vx", operands),
            _ => Err("this is not an instruction of a supported extension".into()),
        }
    }

    /// Appends `meaning`, with `operands` in the places of `$1` and so on, and the rest at the end.
    fn expand_alias(&mut self, meaning: &str, operands: &[&str]) -> Result<(), String> {
        let (mnemonic, places) = meaning.split_once(' ').expect("an alias has operands");
        let mut texts = Vec::new();
        let mut used = 0;
        for place in places.split(' ') {
            match place.strip_prefix('$').and_then(|digit| digit.parse::<usize>().ok()) {
                Some(number) => {
                    texts.push(*operands.get(number - 1).ok_or("an operand is missing")?);
                    used = used.max(number);
                }
                None => texts.push(place),
            }
        }
        texts.extend(&operands[used..]);
        self.extension(mnemonic, &texts)
    }

    /// `x < n` is `x <= n - 1`, and `x >= n` is `x > n - 1`, but no unsigned number is below zero.
    fn compare_with_number(&mut self, mnemonic: &str, operands: &[&str]) -> Result<(), String> {
        let [to, source, number, mask @ ..] = operands else {
            return Err("an operand is missing".into());
        };
        let number = self.constant(number)?;
        let before = number.wrapping_sub(1).to_string();
        let (name, last) = match (mnemonic, number) {
            ("vmsltu.vi", 0) => ("vmsne.vv".into(), *source),
            ("vmsgeu.vi", 0) => ("vmseq.vv".into(), *source),
            _ => (mnemonic.replace("lt", "le").replace("ge", "gt"), &before[..]),
        };
        self.extension(&name, &[&[*to, *source, last], mask].concat())
    }

    /// `x >= scalar` as the opposite of `less`. Under a mask, a fifth operand may name a scratch
    /// register, which a result in `v0` needs.
    fn compare_by_opposite(&mut self, less: &str, operands: &[&str]) -> Result<(), String> {
        match *operands {
            [to, _, _] => {
                self.extension(less, operands)?;
                self.extension("vmnand.mm", &[to, to, to])
            }
            [to, _, _, _] if to != "v0" => {
                self.extension(less, operands)?;
                self.extension("vmxor.mm", &[to, to, "v0"])
            }
            [to, source, scalar, "v0.t", scratch] if scratch != "v0" => {
                self.extension(less, &[scratch, source, scalar])?;
                if to == "v0" {
                    return self.extension("vmandn.mm", &[to, to, scratch]);
                }
                self.extension("vmandn.mm", &[scratch, "v0", scratch])?;
                self.extension("vmandn.mm", &[to, to, "v0"])?;
                self.extension("vmor.mm", &[to, scratch, to])
            }
            _ => Err("these operands do not suit this compare".into()),
        }
    }

    fn extension_word(&self, row: &ExtensionRow, mut texts: &[&str]) -> Result<u32, String> {
        let mut word = row.word;
        for &operand in &row.operands {
            let Some((&text, rest)) = texts.split_first() else {
                if operand == Operand::Mask {
                    break;
                }
                return Err("an operand is missing".into());
            };
            if operand == Operand::VectorType {
                // `vsetivli` has one bit less for it.
                let width = if word >> 31 == 0 { 11 } else { 10 };
                return match vector_type(texts) {
                    Err(_) if rest.is_empty() && self.constant(text).is_ok() => {
                        self.with_operand(word, Operand::Unsigned(20, width), text)
                    }
                    bits => Ok(word | bits? << 20),
                };
            }
            word = self.with_operand(word, operand, text)?;
            texts = rest;
        }
        if texts.is_empty() { Ok(word) } else { Err("there are too many operands".into()) }
    }

    fn with_operand(&self, word: u32, operand: Operand, text: &str) -> Result<u32, String> {
        let unsuitable = || format!("`{text}` does not suit its place");
        let bits = match operand {
            Operand::Plain(field) => field.layout().place(self.register(field, text)?),
            Operand::Address => {
                let parts = text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
                let (offset, base) = parts.ok_or_else(unsuitable)?;
                if !offset.is_empty() && self.constant(offset)? != 0 {
                    return Err(unsuitable());
                }
                Field::Base.layout().place(self.integer_register(base.trim())?)
            }
            Operand::Register(number) if self.integer_register(text)? == number.into() => 0,
            Operand::CallIndex => match self.constant(text)? {
                number @ 32..256 => (number as u32) << 2,
                _ => return Err(unsuitable()),
            },
            Operand::Rotation => match self.constant(text)? {
                number @ 0..64 => (number as u32 & 31) << 15 | (number as u32 >> 5) << 26,
                _ => return Err(unsuitable()),
            },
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
            _ => return Err(unsuitable()),
        };
        Ok(word | bits)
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
