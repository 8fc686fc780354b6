//! The directives that leave room: up to a size, an alignment or an offset.

use seldag_base::Align;

use crate::assembler::reader::Reader;
use crate::assembler::statement::Statement;
use crate::assembler::value::Expression;
use crate::buffer::{Fill, Padding};

/// The largest alignment.
const MAX_ALIGN: i64 = 1 << 26;

impl Reader<'_> {
    /// Tells whether `directive` is one of them.
    pub(super) fn gap_directive(
        &mut self,
        directive: &str,
        text: &mut &str,
    ) -> Result<bool, String> {
        match directive {
            ".space" | ".skip" | ".zero" => self.space(text)?,
            ".fill" => {
                let count = self.scope.number(text)?;
                let size = self.scope.next_number(text)?.unwrap_or(1);
                let value = self.scope.next_number(text)?.unwrap_or(0);
                // Only four bytes of the value count, however large the size.
                self.fill(count, size, value & 0xffff_ffff)?;
            }
            ".ds.b" | ".dcb.b" => self.block(text, 1)?,
            ".ds" | ".ds.w" | ".dcb" | ".dcb.w" => self.block(text, 2)?,
            ".ds.l" | ".dcb.l" => self.block(text, 4)?,
            ".align" => self.align(text, self.scope.dialect.aligns_by_exponent, 1)?,
            ".balign" => self.align(text, false, 1)?,
            ".balignw" => self.align(text, false, 2)?,
            ".balignl" => self.align(text, false, 4)?,
            ".p2align" => self.align(text, true, 1)?,
            ".p2alignw" => self.align(text, true, 2)?,
            ".p2alignl" => self.align(text, true, 4)?,
            ".org" => self.origin(text)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn fill(&mut self, count: i64, size: i64, value: i64) -> Result<(), String> {
        if count < 0 {
            return Err("the count is negative".into());
        }
        if !(0..=8).contains(&size) {
            return Err("the size must be from 0 to 8 bytes".into());
        }
        self.input.count_data(count.saturating_mul(size) as u64)?;
        self.emit(Statement::Bytes(value.to_le_bytes()[..size as usize].repeat(count as usize)));
        Ok(())
    }

    /// `count[, value]`.
    fn block(&mut self, text: &mut &str, size: i64) -> Result<(), String> {
        let count = self.scope.number(text)?;
        let value = self.scope.next_number(text)?.unwrap_or(0);
        self.fill(count, size, value)
    }

    /// `size[, byte]`.
    fn space(&mut self, text: &mut &str) -> Result<(), String> {
        let size = self.scope.relocatable(text)?;
        let byte = self.scope.next_number(text)?.unwrap_or(0);
        // `.space start + 16 - .` is an `.org`. As such, a row of them needs no pass for each.
        if size.plus.is_some() && size.minus.is_some() && size.minus == Some(self.scope.here()) {
            return self.advance_to(Expression { minus: None, ..size }, byte);
        }
        self.fill(self.scope.measured(size)?.constant()?, 1, byte)
    }

    /// `alignment[, [fill][, most bytes]]`.
    fn align(&mut self, text: &mut &str, is_exponent: bool, size: u8) -> Result<(), String> {
        let align = match self.scope.number(text)? {
            exponent @ 0..63 if is_exponent => alignment(1 << exponent)?,
            _ if is_exponent => alignment(-1)?,
            bytes => alignment(bytes)?,
        };
        let fill = self.scope.next_number(text)?.map(|value| pattern(value, size));
        let max_bytes = match self.scope.next_number(text)? {
            None | Some(0) => u32::MAX,
            Some(bytes) => u32::try_from(bytes).map_err(|_| "the limit is out of range")?,
        };
        self.input.count_data(align.bytes() - 1)?;
        self.emit(Statement::Padding(Padding { max_bytes, fill, ..align.into() }));
        Ok(())
    }

    /// `place[, byte]`.
    pub(super) fn origin(&mut self, text: &mut &str) -> Result<(), String> {
        let place = self.scope.expression(text)?;
        let byte = self.scope.next_number(text)?.unwrap_or(0);
        self.advance_to(place, byte)
    }

    fn advance_to(&mut self, place: Expression, byte: i64) -> Result<(), String> {
        const BACKWARDS: &str = "this would move backwards";
        let here = self.scope.here();
        if place.minus.is_some() {
            return Err("a symbol cannot be negated".into());
        }
        if place.plus.as_ref() == Some(&here) {
            return if place.number < 0 {
                Err(BACKWARDS.into())
            } else {
                self.fill(place.number, 1, byte)
            };
        }
        let starts_section = self.scope.is_module && self.sections.current.subsection == 0;
        let offsets = match &place.plus {
            Some(base) => self.scope.offsets([base, &here])?,
            None if starts_section => self.scope.offsets([&here, &here])?,
            None => self.scope.offsets_in_section(None, &here)?,
        };
        let end = match offsets {
            _ if starts_section && place.plus.is_none() => place.number,
            Some([base, _]) => base.saturating_add(place.number),
            None => 0,
        };
        if !self.scope.is_trial() && offsets.is_some_and(|[_, start]| end < start) {
            return Err(BACKWARDS.into());
        }
        let min_end = end.clamp(0, u32::MAX.into()) as u32;
        let last_end = std::mem::replace(&mut self.sections.last_origin, min_end);
        self.input.count_data(min_end.saturating_sub(last_end).into())?;
        let fill = Some(pattern(byte, 1));
        self.emit(Statement::Padding(Padding { min_end, fill, ..Align::BYTE.into() }));
        Ok(())
    }
}

fn pattern(value: i64, size: u8) -> Fill {
    Fill { pattern: (value as u32).to_le_bytes(), size }
}

/// Zero asks for no alignment.
pub(super) fn alignment(bytes: i64) -> Result<Align, String> {
    if bytes.count_ones() > 1 || !(0..=MAX_ALIGN).contains(&bytes) {
        return Err(format!("an alignment must be a power of two, up to {MAX_ALIGN}"));
    }
    Ok(Align::of(bytes.max(1) as u64))
}
