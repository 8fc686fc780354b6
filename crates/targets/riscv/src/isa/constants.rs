//! The instructions that build a number in one register, with no other.

use seldag_machine::Opcode;
use smallvec::{SmallVec, smallvec};

use crate::isa::field::{is_short, low_part};
use crate::isa::subtarget::{Features, Subtarget};
use crate::isa::table::op::*;

/// Each step's opcode and immediate. The first reads no register, and each other the result of the
/// one before.
pub type Steps = SmallVec<[(Opcode, i32); 8]>;

/// A short way to `number` with all that the subtarget has.
pub fn shortest(number: i64, subtarget: Subtarget) -> Steps {
    let number = if subtarget.is_64_bit() { number } else { (number as i32).into() };
    let mut best = steps(number, subtarget.is_64_bit());
    if best.len() == 1 {
        return best;
    }
    if subtarget.has(Features::ZBS) && number.count_ones() == 1 {
        return smallvec![(BSETI, number.trailing_zeros() as i32)];
    }
    if best.len() == 2 {
        return best;
    }
    let ways = [
        (Features::ZBS, by_single_bits(number)),
        (Features::ZBA, by_unsigned_word(number)),
        (Features::ROTATIONS, by_rotation(number)),
    ];
    for (needs, steps) in ways {
        if let Some(steps) = steps.filter(|steps| subtarget.has(needs) && steps.len() < best.len())
        {
            best = steps;
        }
    }
    best
}

/// Builds the low 31 bits with zeros or ones above, and then corrects the high bits one by one.
fn by_single_bits(number: i64) -> Option<Steps> {
    let (start, opcode) = if (number >> 31).count_ones() < 32 {
        (number & 0x7fff_ffff, BSETI)
    } else {
        (number | !0x7fff_ffff, BCLRI)
    };
    let mut wrong = start ^ number;
    if wrong.count_ones() > 3 {
        return None;
    }
    let mut steps = if start == 0 { Steps::new() } else { word(start as i32, true) };
    while wrong != 0 {
        steps.push((opcode, wrong.trailing_zeros() as i32));
        wrong &= wrong.wrapping_sub(1);
    }
    Some(steps)
}

/// Builds 32 bits, and shifts them into place without their sign.
fn by_unsigned_word(number: i64) -> Option<Steps> {
    let amount = 32u32.checked_sub(number.leading_zeros())?;
    if number.trailing_zeros() < amount {
        return None;
    }
    let mut steps = word((number >> amount) as i32, true);
    steps.push((SLLI_UW, amount as i32));
    Some(steps)
}

/// Rotates an immediate, whose ones then fill all but a few neighbouring bits.
fn by_rotation(number: i64) -> Option<Steps> {
    if number.count_zeros() > 11 {
        return None;
    }
    let amount = (1..64).find(|&amount| is_short(number.rotate_left(amount)))?;
    Some(smallvec![(ADDI, number.rotate_left(amount) as i32), (RORI, amount as i32)])
}

/// A short way to `number` with the base instructions. On RV32 only its low 32 bits count.
pub fn steps(number: i64, is_64_bit: bool) -> Steps {
    if !is_64_bit || i32::try_from(number).is_ok() {
        return word(number as i32, is_64_bit);
    }
    // Zeros at either end may come from a last shift, which frees the bits that it drops.
    let leading = number.leading_zeros();
    let trailing = number.trailing_zeros();
    let shifted = [
        (number >> trailing, SLLI, trailing),
        (number << leading, SRLI, leading),
        (!(!number << leading), SRLI, leading),
    ];
    let mut best = from_the_top(number);
    for (start, opcode, amount) in shifted {
        if amount == 0 {
            continue;
        }
        let mut steps = from_the_top(start);
        steps.push((opcode, amount as i32));
        if steps.len() < best.len() {
            best = steps;
        }
    }
    best
}

fn word(number: i32, is_64_bit: bool) -> Steps {
    let low = low_part(number.into()) as i32;
    match number.checked_sub(low) {
        Some(0) => smallvec![(ADDI, low)],
        _ if low == 0 => smallvec![(LUI, number >> 12)],
        // The high part has wrapped round, and the sum must too.
        None if is_64_bit => smallvec![(LUI, i32::MIN >> 12), (ADDIW, low)],
        _ => smallvec![(LUI, number.wrapping_sub(low) >> 12), (ADDI, low)],
    }
}

/// Builds all but the low twelve bits, shifts them into place, and adds those.
fn from_the_top(number: i64) -> Steps {
    if let Ok(number) = i32::try_from(number) {
        return word(number, true);
    }
    let low = low_part(number);
    let high = number.wrapping_sub(low);
    let mut zeros = high.trailing_zeros();
    // `lui` brings twelve zeros of its own.
    if i32::try_from(high >> (zeros - 12)).is_ok() && low_part(high >> zeros) != high >> zeros {
        zeros -= 12;
    }
    let mut steps = from_the_top(high >> zeros);
    if zeros != 0 {
        steps.push((SLLI, zeros as i32));
    }
    if low != 0 {
        steps.push((ADDI, low as i32));
    }
    steps
}
