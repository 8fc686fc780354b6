//! RISC-V's registers. A register's index, its unit and its DWARF number are the same: `x0` to
//! `x31`, then `f0` on.
//!
//! Machine code never names `x0`. An immediate zero stands in a register's place instead, so that
//! the shared passes see an instruction that depends on no physical register.

use seldag_machine::{
    ClassInfo, PhysicalRegister, RegisterClass, RegisterFile, RegisterInfo, Tables, Units,
};

use crate::subtarget::{Features, Subtarget};
use crate::table::DESCRIPTIONS;

pub const INTEGER: RegisterClass = RegisterClass(0);
/// Holds either precision.
pub const FLOAT: RegisterClass = RegisterClass(1);

/// It is never allocated, so a function that saves it has a scratch register for long offsets.
pub const RA: PhysicalRegister = x(1);
pub const SP: PhysicalRegister = x(2);
pub const GP: PhysicalRegister = x(3);
pub const TP: PhysicalRegister = x(4);
/// Holds the target of a tail call.
pub const T1: PhysicalRegister = x(6);
pub const FP: PhysicalRegister = x(8);
pub const S1: PhysicalRegister = x(9);
pub const T6: PhysicalRegister = x(31);

/// The number of `a0` and of `fa0`, and how many argument registers there are of each kind.
pub const FIRST_ARGUMENT: u8 = 10;
pub const ARGUMENT_COUNT: u8 = 8;

pub const SAVED_INTEGERS: Units = Units::range(8, 2).union(Units::range(18, 10));
pub const SAVED_FLOATS: Units = Units(SAVED_INTEGERS.0 << 32);

/// What `preserve_mostcc` adds to those: all but t1, t2 and t3, which the linker's stubs and
/// landing pads use.
pub const MOST_INTEGERS: Units =
    Units::range(5, 1).union(Units::range(10, 8)).union(Units::range(29, 3));
pub const ALL_FLOATS: Units = Units::range(32, 32);

const NAMES: [&str; 64] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6", "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1",
    "fa2", "fa3", "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8",
    "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
];

pub const fn x(number: u8) -> PhysicalRegister {
    PhysicalRegister(number as u16)
}

pub const fn f(number: u8) -> PhysicalRegister {
    PhysicalRegister(32 + number as u16)
}

/// Its number in an instruction.
pub const fn number(register: PhysicalRegister) -> u8 {
    register.0 as u8 % 32
}

pub const fn class(register: PhysicalRegister) -> RegisterClass {
    if register.0 < 32 { INTEGER } else { FLOAT }
}

pub const fn units(register: PhysicalRegister) -> Units {
    Units::range(register.0 as u32, 1)
}

pub fn name(register: PhysicalRegister) -> &'static str {
    NAMES[usize::from(register.0)]
}

/// The register that assembly text or a constraint calls `name`.
pub fn named(name: &str) -> Option<PhysicalRegister> {
    let numbered = |letter| name.strip_prefix(letter)?.parse().ok().filter(|&number| number < 32);
    let listed = || {
        NAMES.iter().position(|&known| known == name).map(|index| PhysicalRegister(index as u16))
    };
    numbered('x').map(x).or(numbered('f').map(f)).or((name == "fp").then_some(FP)).or_else(listed)
}

const REGISTERS: [RegisterInfo; 64] = {
    let mut all =
        [RegisterInfo { name: "", class: INTEGER, encoding: 0, units: Units::NONE, halves: None };
            64];
    let mut index = 0;
    while index < all.len() {
        let register = PhysicalRegister(index as u16);
        (all[index].name, all[index].encoding) = (NAMES[index], index as u8);
        (all[index].class, all[index].units) = (class(register), units(register));
        index += 1;
    }
    all
};

macro_rules! order {
    ($kind:ident: $($number:literal)*) => { &[$($kind($number)),*] };
}

/// Among the caller-saved and among the callee-saved, those that compressed instructions can name
/// come first. A jump through `t0` is predicted as a return, so that comes late.
const INTEGER_ORDER: &[PhysicalRegister] =
    order!(x: 10 11 12 13 14 15 16 17 6 7 28 29 30 31 5 8 9 18 19 20 21 22 23 24 25 26 27);
const FLOAT_ORDER: &[PhysicalRegister] = order!(f: 15 14 13 12 11 10 0 1 2 3 4 5 6 7 16 17 28 29 30 31 8 9 18 19 20 21 22 23 24 25 26 27);

/// `$saved` are the float registers that calls preserve, and `$unused` those that are left alone.
macro_rules! tables {
    ($word:literal, $float:literal, $saved:expr, $unused:expr) => {
        Tables::new(
            RegisterFile {
                registers: &REGISTERS,
                classes: &[
                    ClassInfo::new("integer", $word, INTEGER_ORDER),
                    ClassInfo::new("float", $float, FLOAT_ORDER),
                ],
                callee_saved: SAVED_INTEGERS.union($saved),
                reserved: Units::range(0, 5).union($unused),
            },
            DESCRIPTIONS,
        )
    };
    ($word:literal) => {
        [
            tables!($word, 4, Units::NONE, Units::NONE),
            tables!($word, 8, Units::NONE, Units::NONE),
            tables!($word, 4, SAVED_FLOATS, Units::NONE),
            tables!($word, 8, Units::NONE, SAVED_FLOATS),
            tables!($word, 8, SAVED_FLOATS, Units::NONE),
        ]
    };
}

static TABLES: [[Tables; 5]; 2] = [tables!(4), tables!(8)];

/// A soft-float ABI saves no float register. One that saves only the low half of each leaves those
/// of no use.
pub fn tables(subtarget: Subtarget) -> &'static Tables {
    let row = (subtarget.float_argument_bytes as usize / 2
        + usize::from(subtarget.has(Features::D)))
    .min(4);
    &TABLES[usize::from(subtarget.is_64_bit())][row]
}
