//! The register file as the allocator sees it, for each word size and ABI.

use seldag_machine::{ClassInfo, PhysicalRegister, RegisterFile, Tables, Units};

use crate::isa::descriptions;
use crate::isa::registers::{EMBEDDED_SAVED, REGISTERS, SAVED_FLOATS, SAVED_INTEGERS, f, x};
use crate::isa::subtarget::{Features, Subtarget};

macro_rules! order {
    ($kind:ident: $($number:literal)*) => { &[$($kind($number)),*] };
}

/// Among the caller-saved and among the callee-saved, those that compressed instructions can name
/// come first. A jump through `t0` is predicted as a return, so that comes late.
const INTEGER_ORDER: &[PhysicalRegister] = order!(x:
    10 11 12 13 14 15 16 17 6 7 28 29 30 31 5
    8 9 18 19 20 21 22 23 24 25 26 27
);
const FLOAT_ORDER: &[PhysicalRegister] = order!(f:
    15 14 13 12 11 10 0 1 2 3 4 5 6 7 16 17 28 29 30 31
    8 9 18 19 20 21 22 23 24 25 26 27
);

/// `$saved` are the registers that calls preserve, and `$unused` those that are left alone.
macro_rules! tables {
    ($word:literal, $float:literal, $saved:expr, $unused:expr) => {
        Tables::shared(
            RegisterFile {
                registers: &REGISTERS,
                classes: &[
                    ClassInfo::new("integer", $word, INTEGER_ORDER),
                    ClassInfo::new("float", $float, FLOAT_ORDER),
                ],
                callee_saved: $saved,
                reserved: Units::range(0, 5).union($unused),
            },
            &descriptions::DISTINCT,
            &descriptions::POSITIONS,
            descriptions::name,
        )
        .with_conditions(descriptions::condition)
    };
    ($word:literal) => {
        [
            tables!($word, 4, SAVED_INTEGERS, Units::NONE),
            tables!($word, 8, SAVED_INTEGERS, Units::NONE),
            tables!($word, 4, SAVED_INTEGERS.union(SAVED_FLOATS), Units::NONE),
            tables!($word, 8, SAVED_INTEGERS, SAVED_FLOATS),
            tables!($word, 8, SAVED_INTEGERS.union(SAVED_FLOATS), Units::NONE),
            tables!($word, 4, EMBEDDED_SAVED, Units::NONE),
            tables!($word, 8, EMBEDDED_SAVED, Units::NONE),
        ]
    };
}

static TABLES: [[Tables; 7]; 2] = [tables!(4), tables!(8)];

pub fn tables(subtarget: Subtarget) -> &'static Tables {
    let row = match (subtarget.float_argument_bytes, subtarget.has(Features::D)) {
        (_, has_doubles) if subtarget.has(Features::EMBEDDED_ABI) => 5 + usize::from(has_doubles),
        // A soft-float ABI saves no float register.
        (0, false) => 0,
        (0, true) => 1,
        (4, false) => 2,
        // Calls keep only the low half of each saved register, so a double cannot use those.
        (4, true) => 3,
        _ => 4,
    };
    &TABLES[usize::from(subtarget.is_64_bit())][row]
}
