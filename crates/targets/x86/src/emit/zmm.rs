//! Vectors of 512 bits, as arguments and results.
//!
//! The convention has one in `zmm0` to `zmm7`. All other code has its low half in that `ymm`
//! register, and its high half in the one eight further on, which no call otherwise uses. So the
//! two are joined just before a call or a return, and parted just after a call or at the entry.
//!
//! ```text
//! CALL f, ymm1, ymm9     =>     vinserti64x4 $1, %ymm9, %zmm1, %zmm1
//!                               callq f
//! ```
//!
//! These are the only two instructions with the EVEX prefix, so the table does without that.

use seldag_machine::Units;

use super::output::Writer;
use crate::isa::registers::{self, VECTOR_ARGUMENT_COUNT, high_half_of_zmm};

const INSERT: u8 = 0x3a;
const EXTRACT: u8 = 0x3b;

/// The numbers of the `zmm` registers whose high halves are among `passed`.
fn numbers(passed: Units) -> impl Iterator<Item = u8> {
    let has_half =
        move |&number: &u8| passed.intersects(registers::units(high_half_of_zmm(number)));
    (0..VECTOR_ARGUMENT_COUNT).filter(has_half)
}

pub fn join(passed: Units, out: &mut Writer) {
    for number in numbers(passed) {
        let half = registers::number(high_half_of_zmm(number));
        match out {
            Writer::Binary(_) => out.bytes(&encoding(INSERT, number, number)),
            Writer::Text(printer) => {
                writeln!(printer, "\tvinserti64x4\t$1, %ymm{half}, %zmm{number}, %zmm{number}")
            }
        }
    }
}

pub fn split(passed: Units, out: &mut Writer) {
    if passed == Units::NONE {
        return;
    }
    for number in numbers(passed) {
        let half = registers::number(high_half_of_zmm(number));
        match out {
            Writer::Binary(_) => out.bytes(&encoding(EXTRACT, number, 0)),
            Writer::Text(printer) => {
                writeln!(printer, "\tvextracti64x4\t$1, %zmm{number}, %ymm{half}")
            }
        }
    }
}

/// `EVEX.512.66.0F3A.W1 opcode /r 1`, with `number` in reg and its high half in r/m.
fn encoding(opcode: u8, number: u8, vvvv: u8) -> [u8; 7] {
    [0x62, 0xd3, 0x85 | (!vvvv & 0xf) << 3, 0x48, opcode, 0xc0 | number << 3 | number, 1]
}
