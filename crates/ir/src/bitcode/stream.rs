//! The container of bitcode: nested blocks of records, each a list of numbers that an abbreviation
//! may pack.
//!
//! No record has more operands than its block has bits, give or take one abbreviation, which bounds
//! every allocation.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use seldag_base::Diagnostic;

use super::error::{Result, malformed};
use super::record::BitcodeRecord;

/// The most abbreviations in a block and operands in one. Writers need a few dozen.
const MAX_ABBREVIATION: usize = 256;
const CHARACTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// The selector that starts each entry of a block.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

#[derive(Clone, Copy)]
enum OperandEncoding {
    Literal(u64),
    Fixed(u32),
    /// Chunks of this width, whose top bit says that another follows.
    Variable(u32),
    Character,
    /// A length, then items in the encoding that comes next.
    Array,
    Blob,
}

type Abbreviations = Arc<Vec<Arc<[OperandEncoding]>>>;

/// The abbreviations that each kind of block starts with.
#[derive(Default)]
pub(super) struct BlockInfo(FxHashMap<u64, Abbreviations>);

/// All that is needed to go on reading a block. Positions are in bits.
#[derive(Clone, Default)]
pub(super) struct StreamPosition {
    pub(super) position: usize,
    pub(super) end: usize,
    selector_width: u32,
    abbreviations: Abbreviations,
}

impl StreamPosition {
    /// The outermost level of a file, after its magic number.
    pub(super) fn top(input: &[u8]) -> Self {
        Self {
            position: 32,
            end: 8 * input.len(),
            selector_width: 2,
            abbreviations: Arc::default(),
        }
    }

    pub(super) fn remaining(&self) -> usize {
        self.end.saturating_sub(self.position)
    }
}

pub(super) enum StreamEntry {
    End,
    /// A block that has been stepped over, with its kind.
    Block(u64, StreamPosition),
    Record,
}

/// A run of bits in the input.
#[derive(Clone, Copy)]
pub(super) struct BitReader<'a> {
    pub(super) input: &'a [u8],
    pub(super) position: usize,
    pub(super) end: usize,
}

impl BitReader<'_> {
    pub(super) fn remaining(&self) -> usize {
        self.end.saturating_sub(self.position)
    }

    /// At least the next 57 bits. Past the end of the input they are zero, and the caller
    /// finds that it has left its block.
    fn peek(&self) -> u64 {
        let byte = self.position / 8;
        let word = match self.input.get(byte..byte + 8).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => self.last_word(),
        };
        word >> (self.position % 8)
    }

    #[cold]
    fn last_word(&self) -> u64 {
        let rest = self.input.get(self.position / 8..).unwrap_or_default();
        rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    /// Up to 32 bits.
    fn fixed(&mut self, width: u32) -> u64 {
        let number = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        number
    }

    pub(super) fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut number = 0;
        let mut shift = 0;
        loop {
            let chunk = self.fixed(width);
            number |= (chunk & !more) << shift;
            shift += width - 1;
            if chunk & more == 0 || shift >= 64 {
                return number;
            }
        }
    }

    /// The length of something whose items take at least `bits` each.
    fn length(&mut self, bits: usize) -> Result<usize> {
        let length = self.variable(6) as usize;
        if length <= self.remaining() / bits { Ok(length) } else { Err(cut_short()) }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    fn scalar(&mut self, encoding: OperandEncoding) -> u64 {
        match encoding {
            OperandEncoding::Literal(number) => number,
            OperandEncoding::Fixed(width) => self.fixed(width),
            OperandEncoding::Variable(width) => self.variable(width),
            _ => CHARACTERS[self.fixed(6) as usize].into(),
        }
    }
}

/// Reads one block.
pub(super) struct BlockReader<'a> {
    pub(super) bits: BitReader<'a>,
    info: &'a BlockInfo,
    selector_width: u32,
    abbreviations: Abbreviations,
}

impl<'a> BlockReader<'a> {
    pub(super) fn new(input: &'a [u8], info: &'a BlockInfo, place: &StreamPosition) -> Self {
        let StreamPosition { position, end, selector_width, abbreviations } = place.clone();
        Self { bits: BitReader { input, position, end }, info, selector_width, abbreviations }
    }

    /// The place at `position`, with every abbreviation read so far.
    pub(super) fn place(&self, position: usize) -> StreamPosition {
        StreamPosition {
            position,
            end: self.bits.end,
            selector_width: self.selector_width,
            abbreviations: self.abbreviations.clone(),
        }
    }

    pub(super) fn next(&mut self, record: &mut BitcodeRecord) -> Result<StreamEntry> {
        loop {
            match self.entry(record)? {
                Some(entry) if self.bits.position <= self.bits.end => return Ok(entry),
                Some(_) => return Err(cut_short()),
                None => {
                    let new = self.abbreviation()?;
                    define(&mut self.abbreviations, new)?;
                }
            }
        }
    }

    /// Reads the next record, stepping over blocks. Returns whether there was one.
    pub(super) fn record(&mut self, record: &mut BitcodeRecord) -> Result<bool> {
        loop {
            match self.next(record)? {
                StreamEntry::Block(..) => {}
                entry => return Ok(matches!(entry, StreamEntry::Record)),
            }
        }
    }

    /// Nothing means that the definition of an abbreviation follows.
    fn entry(&mut self, record: &mut BitcodeRecord) -> Result<Option<StreamEntry>> {
        record.position = self.bits.position;
        record.numbers.clear();
        record.blob = 0..0;
        match self.bits.fixed(self.selector_width) {
            END_BLOCK => return Ok(Some(StreamEntry::End)),
            ENTER_BLOCK => return self.block().map(Some),
            DEFINE_ABBREVIATION => return Ok(None),
            UNABBREVIATED_RECORD => {
                record.numbers.push(self.bits.variable(6));
                let length = self.bits.length(6)?;
                // A local reader stays in registers.
                let mut bits = self.bits;
                record.numbers.reserve(length);
                for _ in 0..length {
                    record.numbers.push(bits.variable(6));
                }
                self.bits = bits;
            }
            selector => self.abbreviated((selector - FIRST_ABBREVIATION) as usize, record)?,
        }
        Ok(Some(StreamEntry::Record))
    }

    fn block(&mut self) -> Result<StreamEntry> {
        let kind = self.bits.variable(8);
        let selector_width = self.bits.variable(4);
        self.bits.align();
        let bits = 32 * self.bits.fixed(32) as usize;
        let position = self.bits.position;
        if !(2..=32).contains(&selector_width) {
            return Err(malformed("a block has an invalid header"));
        }
        self.bits.position += bits;
        let abbreviations = self.info.0.get(&kind).cloned().unwrap_or_default();
        let place = StreamPosition {
            position,
            end: position + bits,
            selector_width: selector_width as u32,
            abbreviations,
        };
        Ok(StreamEntry::Block(kind, place))
    }

    fn abbreviated(&mut self, number: usize, record: &mut BitcodeRecord) -> Result<()> {
        let unknown = || malformed("an abbreviation is not defined");
        let encodings = self
            .abbreviations
            .get(number)
            .filter(|encodings| !encodings.is_empty())
            .ok_or_else(unknown)?;
        let mut bits = self.bits;
        for (at, &encoding) in encodings.iter().enumerate() {
            match encoding {
                OperandEncoding::Array => {
                    let length = bits.length(1)?;
                    for _ in 0..length {
                        record.numbers.push(bits.scalar(encodings[at + 1]));
                    }
                    break;
                }
                OperandEncoding::Blob => {
                    let length = bits.length(8)?;
                    let start = bits.position.next_multiple_of(32) / 8;
                    record.blob = start..start + length;
                    bits.position = (8 * record.blob.end).next_multiple_of(32);
                }
                _ => record.numbers.push(bits.scalar(encoding)),
            }
        }
        self.bits = bits;
        Ok(())
    }

    fn abbreviation(&mut self) -> Result<Arc<[OperandEncoding]>> {
        let count = self.bits.variable(5);
        if count > MAX_ABBREVIATION as u64 {
            return Err(invalid_abbreviation());
        }
        let mut encodings = Vec::new();
        for _ in 0..count {
            encodings.push(self.encoding()?);
        }
        let scalars = match &encodings[..] {
            [
                scalars @ ..,
                OperandEncoding::Array,
                OperandEncoding::Fixed(_)
                | OperandEncoding::Variable(_)
                | OperandEncoding::Character,
            ]
            | [scalars @ .., OperandEncoding::Blob]
            | scalars => scalars,
        };
        let is_valid = !scalars.is_empty()
            && !scalars
                .iter()
                .any(|encoding| matches!(encoding, OperandEncoding::Array | OperandEncoding::Blob));
        // Zig defines some that cannot be used, and does not use them.
        Ok(if is_valid { encodings.into() } else { Arc::default() })
    }

    /// Reads one operand of an abbreviation's definition.
    fn encoding(&mut self) -> Result<OperandEncoding> {
        const FIXED: u64 = 1;
        const VARIABLE: u64 = 2;
        const ARRAY: u64 = 3;
        const CHARACTER: u64 = 4;
        const BLOB: u64 = 5;

        let is_literal = self.bits.fixed(1) == 1;
        if is_literal {
            return Ok(OperandEncoding::Literal(self.bits.variable(8)));
        }
        match self.bits.fixed(3) {
            kind @ (FIXED | VARIABLE) => match self.bits.variable(5) {
                0 => Ok(OperandEncoding::Literal(0)),
                width @ ..=32 if kind == FIXED => Ok(OperandEncoding::Fixed(width as u32)),
                width @ 2..=32 => Ok(OperandEncoding::Variable(width as u32)),
                _ => Err(invalid_abbreviation()),
            },
            ARRAY => Ok(OperandEncoding::Array),
            CHARACTER => Ok(OperandEncoding::Character),
            BLOB => Ok(OperandEncoding::Blob),
            _ => Err(invalid_abbreviation()),
        }
    }

    /// Reads a block that holds the abbreviations of other blocks.
    pub(super) fn block_info(mut self) -> Result<BlockInfo> {
        const SET_KIND: u64 = 1;
        let mut info = BlockInfo::default();
        let mut kind = 0;
        let mut record = BitcodeRecord::default();
        while self.bits.remaining() > 0 {
            match self.entry(&mut record)? {
                None => define(info.0.entry(kind).or_default(), self.abbreviation()?)?,
                Some(StreamEntry::End) => return Ok(info),
                Some(StreamEntry::Record) if record.code() == SET_KIND => {
                    kind = record.operands().next()?
                }
                Some(_) => {}
            }
        }
        Err(cut_short())
    }
}

fn define(abbreviations: &mut Abbreviations, new: Arc<[OperandEncoding]>) -> Result<()> {
    Arc::make_mut(abbreviations).push(new);
    if abbreviations.len() > MAX_ABBREVIATION {
        Err(malformed("a block has too many abbreviations"))
    } else {
        Ok(())
    }
}

#[cold]
fn cut_short() -> Diagnostic {
    malformed("a block ends too soon; is the file cut short?")
}

fn invalid_abbreviation() -> Diagnostic {
    malformed("an abbreviation is invalid")
}
