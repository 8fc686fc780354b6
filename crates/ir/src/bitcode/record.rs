//! One record of bitcode: a code and a list of numbers.

use std::ops::Range;

use super::error::{Result, malformed};

/// A reusable buffer for one record.
pub(super) struct BitcodeRecord {
    /// Where it starts.
    pub(super) position: usize,
    /// The code, then the operands.
    pub(super) numbers: Vec<u64>,
    /// In bytes.
    pub(super) blob: Range<usize>,
}

impl Default for BitcodeRecord {
    fn default() -> Self {
        // The longest record of a debug node fits. Each of those is read into a buffer of its own.
        Self { position: 0, numbers: Vec::with_capacity(32), blob: 0..0 }
    }
}

impl BitcodeRecord {
    pub(super) fn code(&self) -> u64 {
        self.numbers[0]
    }

    pub(super) fn operands(&self) -> RecordOperands<'_> {
        RecordOperands(&self.numbers[1..])
    }
}

/// What is left of the operands of a record.
#[derive(Clone, Copy)]
pub(super) struct RecordOperands<'a>(pub(super) &'a [u64]);

impl RecordOperands<'_> {
    pub(super) fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(|| malformed("a record is too short"))
    }

    /// An operand that a writer may leave out when it is zero.
    pub(super) fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// The entry of `table` that the next operand picks.
    pub(super) fn pick<T: Copy>(&mut self, table: &[T]) -> Result<T> {
        table
            .get(self.next()? as usize)
            .copied()
            .ok_or_else(|| malformed("an operand is out of range"))
    }

    pub(super) fn take(&mut self, count: u64) -> Result<Self> {
        self.0
            .split_off(..count as usize)
            .map(Self)
            .ok_or_else(|| malformed("a record is too short"))
    }

    /// A length, and that many operands.
    pub(super) fn counted(&mut self) -> Result<Self> {
        let count = self.next()?;
        self.take(count)
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn bytes(self) -> Vec<u8> {
        self.0.iter().map(|&byte| byte as u8).collect()
    }

    pub(super) fn text(self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }
}

/// A number that is written with its sign in the lowest bit.
pub(super) fn signed(number: u64) -> u64 {
    match number {
        1 => 1 << 63,
        _ if number & 1 == 1 => (number >> 1).wrapping_neg(),
        _ => number >> 1,
    }
}
