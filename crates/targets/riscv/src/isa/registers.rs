//! RISC-V's registers. A register's index, its unit and its DWARF number are the same: `x0` to
//! `x31`, then `f0` on.
//!
//! Machine code never names `x0`. An immediate zero stands in a register's place instead, so that
//! the shared passes see an instruction that depends on no physical register.

use seldag_machine::{PhysicalRegister, RegisterClass, RegisterInfo, Units};

pub const INTEGER: RegisterClass = RegisterClass(0);
/// Holds either precision.
pub const FLOAT: RegisterClass = RegisterClass(1);

/// It is never allocated, so a function that saves it has a scratch register for long offsets.
pub const RA: PhysicalRegister = x(1);
pub const SP: PhysicalRegister = x(2);
pub const GP: PhysicalRegister = x(3);
pub const TP: PhysicalRegister = x(4);
/// Holds the return address of a routine that saves registers.
pub const T0: PhysicalRegister = x(5);
/// Holds the target of a tail call.
pub const T1: PhysicalRegister = x(6);
pub const T2: PhysicalRegister = x(7);
pub const FP: PhysicalRegister = x(8);
pub const S1: PhysicalRegister = x(9);
pub const T6: PhysicalRegister = x(31);

/// The number of `a0` and of `fa0`, and how many argument registers of each kind most ABIs have.
pub const FIRST_ARGUMENT: u8 = 10;
pub const ARGUMENT_COUNT: u8 = 8;

pub const SAVED_INTEGERS: Units = Units::range(8, 2).union(Units::range(18, 10));
/// Those of them that the E ABIs have.
pub const EMBEDDED_SAVED: Units = Units::range(8, 2);
pub const SAVED_FLOATS: Units = Units(SAVED_INTEGERS.0 << 32);

/// What `preserve_mostcc` adds to those: all but t1, t2 and t3, which the linker's stubs and
/// landing pads use.
pub const MOST_INTEGERS: Units =
    Units::range(5, 1).union(Units::range(10, 8)).union(Units::range(29, 3));
/// What the library's routines for saving and restoring registers change.
pub const ROUTINE_SCRATCH: Units = units(T0).union(units(T1));
/// The registers that RV32E and RV64E lack.
pub const UPPER_INTEGERS: Units = Units::range(16, 16);
/// All from `t0` on.
pub const GENERAL_INTEGERS: Units = Units::range(5, 27);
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

/// One of `s0` to `s11`.
pub const fn saved(index: u8) -> PhysicalRegister {
    x(if index < 2 { 8 + index } else { 16 + index })
}

/// Which of `s0` to `s11` it is.
pub fn saved_index(register: PhysicalRegister) -> Option<u8> {
    (0..12).find(|&index| saved(index) == register)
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

pub const REGISTERS: [RegisterInfo; 64] = {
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
