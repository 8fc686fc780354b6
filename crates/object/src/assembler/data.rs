//! The directives that lay down numbers, strings and files.

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};

use crate::assembler::files::SourceFile;
use crate::assembler::reader::Reader;
use crate::assembler::statement::Statement;
use crate::assembler::tokens::{digits_of, take_field, take_string, take_text};
use crate::assembler::value::Expression;
use crate::data::Reference;
use crate::symbol::Address;
use crate::unwind::encoding::{signed, unsigned};

impl Reader<'_> {
    /// Tells whether `directive` is one of them.
    pub(super) fn data_directive(
        &mut self,
        directive: &str,
        text: &mut &str,
    ) -> Result<bool, String> {
        match directive {
            ".byte" | ".dc.b" => self.integers(text, 1)?,
            ".short" | ".half" | ".hword" | ".2byte" | ".value" | ".dc" | ".dc.w" => {
                self.integers(text, 2)?
            }
            ".word" => self.integers(text, self.scope.dialect.word_bytes)?,
            ".long" | ".int" | ".4byte" | ".dc.l" => self.integers(text, 4)?,
            ".quad" | ".dword" | ".8byte" => self.integers(text, 8)?,
            ".octa" => self.values(text, |this, text| this.octa(text))?,
            ".uleb128" => self.values(text, |this, text| {
                Ok(unsigned(this.scope.number(text)? as u64).to_vec())
            })?,
            ".sleb128" => {
                self.values(text, |this, text| Ok(signed(this.scope.number(text)?).to_vec()))?
            }
            ".float" | ".single" | ".dc.s" => self.values(text, |_, text| float::<Single>(text))?,
            ".double" | ".dc.d" => self.values(text, |_, text| float::<Double>(text))?,
            ".ascii" => self.values(text, |_, text| adjacent_strings(text))?,
            ".asciz" | ".string" | ".string8" => self.values(text, |_, text| string(text, 1))?,
            ".string16" => self.values(text, |_, text| string(text, 2))?,
            ".string32" => self.values(text, |_, text| string(text, 4))?,
            ".string64" => self.values(text, |_, text| string(text, 8))?,
            ".incbin" => self.include_bytes(text)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A list of values, of which `encode` reads each.
    fn values(
        &mut self,
        text: &mut &str,
        encode: impl Fn(&Self, &mut &str) -> Result<Vec<u8>, String>,
    ) -> Result<(), String> {
        self.list(text, |this, text| {
            let bytes = encode(this, text)?;
            this.emit(Statement::Bytes(bytes));
            Ok(())
        })
    }

    fn integers(&mut self, text: &mut &str, size: u8) -> Result<(), String> {
        self.list(text, |this, text| {
            let Expression { number, plus, minus } = this.scope.relocatable(text)?;
            let statement = match plus {
                Some(symbol) => {
                    let address = Address { offset: number, ..symbol.into() };
                    Statement::Reference(Reference { size, address, minus })
                }
                None if minus.is_some() => return Err("a symbol cannot be negated".into()),
                None if fits(number, size) => {
                    Statement::Bytes(number.to_le_bytes()[..size.into()].into())
                }
                None => return Err(format!("{number} does not fit {size} bytes")),
            };
            this.emit(statement);
            Ok(())
        })
    }

    /// Only a lone number can have more than 64 bits.
    fn octa(&self, text: &mut &str) -> Result<Vec<u8>, String> {
        let mut rest = *text;
        let (digits, radix) = digits_of(take_field(&mut rest));
        if let Ok(number) = u128::from_str_radix(digits, radix) {
            *text = rest;
            return Ok(number.to_le_bytes().into());
        }
        Ok(i128::from(self.scope.number(text)?).to_le_bytes().into())
    }

    /// `"file"[, skip[, count]]`.
    fn include_bytes(&mut self, text: &mut &str) -> Result<(), String> {
        let name = take_text(text)?;
        let skip = self.scope.next_number(text)?.unwrap_or(0);
        let count = self.scope.next_number(text)?.unwrap_or(i64::MAX);
        let file = SourceFile::open(&name, self.scope.include_folders()?)?;
        if skip < 0 || count < 0 || skip as u64 > file.size {
            return Err(format!("these bytes are not within `{name}`"));
        }
        let count = (count as u64).min(file.size - skip as u64);
        self.input.count_data(count)?;
        self.emit(Statement::Bytes(file.read(skip as u64, count)?));
        Ok(())
    }
}

/// Whether so many bytes hold `number`, with a sign or without.
pub(crate) fn fits(number: i64, size: u8) -> bool {
    size >= 8 || (-1 << (8 * size - 1)..1 << (8 * size)).contains(&number)
}

/// A number in decimal or hexadecimal, rounded to the nearest.
fn float<F: Float>(text: &mut &str) -> Result<Vec<u8>, String> {
    let field = take_field(text);
    let mut digits = field.to_ascii_lowercase().replace(' ', "").replace("infinity", "inf");
    // The GNU assembler marks a decimal float by `0` and a letter, as in `0f1.5`.
    if ["0f", "0d", "0r"].iter().any(|mark| digits.starts_with(mark)) {
        digits.drain(..2);
    }
    // Its `nan` has all bits of the fraction set.
    let number = match digits.trim_start_matches('+') {
        "nan" => F::qnan(Some(u128::MAX)),
        "-nan" => -F::qnan(Some(u128::MAX)),
        digits => {
            digits.parse().map_err(|_| format!("`{field}` is not a floating-point number"))?
        }
    };
    Ok(number.to_bits().to_le_bytes()[..F::BITS / 8].into())
}

fn adjacent_strings(text: &mut &str) -> Result<Vec<u8>, String> {
    let mut bytes = take_string(text)?;
    while text.trim_start().starts_with('"') {
        bytes.extend(take_string(text)?);
    }
    Ok(bytes)
}

/// A string and a zero after it, with `width` bytes for each character.
fn string(text: &mut &str, width: usize) -> Result<Vec<u8>, String> {
    let characters = adjacent_strings(text)?;
    let mut bytes = vec![0; (characters.len() + 1) * width];
    for (position, character) in characters.into_iter().enumerate() {
        bytes[position * width] = character;
    }
    Ok(bytes)
}
