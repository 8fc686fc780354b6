//! The operands of Zcmp.
//!
//! A list is `ra` and the first few of `s0` to `s11`, numbered from 4 for `{ra}` to 15 for all. No
//! list ends in `s10`. The stack pointer moves by the size of the list, rounded up to 16 bytes, and
//! by up to three more steps of that.

use crate::isa::registers::{self, RA};

/// The unit in which the stack pointer moves.
pub const STEP: i64 = 16;

/// Which of `s0` to `s11` assembly text calls `name`.
pub fn saved_index(name: &str) -> Option<i32> {
    registers::saved_index(registers::named(name)?).map(i32::from)
}

/// How many of `s0` to `s11` a list has.
pub fn saved_count(list: i32) -> i32 {
    if list == 15 { 12 } else { list - 4 }
}

/// The list that has just so many of `s0` to `s11`, if there is one.
pub fn list_of(count: i32) -> Option<i32> {
    (4..16).find(|&list| saved_count(list) == count)
}

/// How far the stack pointer moves for `list` and so many further `steps`.
pub fn stack_bytes(list: i32, steps: i32, word_bytes: u32) -> i64 {
    let bytes = (saved_count(list) + 1) as u32 * word_bytes;
    i64::from(bytes.next_multiple_of(STEP as u32)) + STEP * i64::from(steps)
}

/// The number of a list such as `{ra, s0-s3}` or `{x1, x8-x9, x18-x19}`.
pub fn parse_list(text: &str) -> Option<i32> {
    let mut ranges = text.strip_prefix('{')?.strip_suffix('}')?.split(',').map(str::trim);
    if registers::named(ranges.next()?)? != RA {
        return None;
    }
    let mut count = 0;
    for range in ranges {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let last = saved_index(last.trim())?;
        if saved_index(first.trim())? != count || last < count {
            return None;
        }
        count = last + 1;
    }
    list_of(count)
}

/// The text for the number of a list.
pub fn list_spelling(list: i32) -> String {
    match saved_count(list) {
        0 => "{ra}".into(),
        1 => "{ra, s0}".into(),
        count => format!("{{ra, s0-s{}}}", count - 1),
    }
}
