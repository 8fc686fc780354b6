//! The vector registers, alone and in aligned groups of two, four and eight.
//!
//! They follow the scalar registers, with 32 indices for each size of group, so that an index
//! modulo 32 is the number in an instruction. A mask and a fraction of a register take a whole one.

use seldag_machine::{ClassInfo, PhysicalRegister, RegisterClass, RegisterInfo, Units};

/// The class of a single register. Those of the groups follow it.
pub const VECTOR: RegisterClass = RegisterClass(2);

const FIRST: u16 = 64;

/// The one register that can hold the mask of an instruction.
pub const V0: PhysicalRegister = group(0, 1);

/// The bytes of one register for each unit of `vscale`.
pub const BYTES: u32 = 8;

/// The control register that holds the size of a register in bytes, and its DWARF number.
pub const VLENB: i64 = 0xc22;
pub const DWARF_VLENB: u16 = 0x1000 + VLENB as u16;

pub const ALL: Units = Units::range(FIRST as u32, 32);

/// What a function with vector arguments or results preserves: `v1` to `v7`, and `v24` to `v31`.
pub const PRESERVED: Units = Units::range(65, 7).union(Units::range(88, 8));

/// The `count` registers from `number` on.
pub const fn group(number: u8, count: u8) -> PhysicalRegister {
    PhysicalRegister(FIRST + 32 * count.ilog2() as u16 + number as u16)
}

pub fn is_vector(register: PhysicalRegister) -> bool {
    register.0 >= FIRST
}

/// How many registers a group has.
pub fn count(register: PhysicalRegister) -> u8 {
    1 << ((register.0 - FIRST) / 32)
}

pub fn units(register: PhysicalRegister) -> Units {
    Units::range(u32::from(FIRST + register.0 % 32), count(register).into())
}

/// The class of the groups of `count` registers.
pub const fn class_of(count: u8) -> RegisterClass {
    RegisterClass(VECTOR.0 + count.ilog2() as u8)
}

/// How many registers a value of `class` takes, if they are vector registers.
pub fn count_in(class: RegisterClass) -> Option<u8> {
    Some(1 << class.0.checked_sub(VECTOR.0)?)
}

/// The register that assembly text or a constraint calls `name`.
pub fn named(name: &str) -> Option<PhysicalRegister> {
    let number = name.strip_prefix('v')?.parse().ok().filter(|&number| number < 32)?;
    Some(group(number, 1))
}

/// Appends the rows for the registers and their classes. They last as long as the program.
pub fn describe(registers: &mut Vec<RegisterInfo>, classes: &mut Vec<ClassInfo>) {
    let names: Vec<&str> = (0..32).map(|number| &*format!("v{number}").leak()).collect();
    for (count, class_name) in [(1, "vector"), (2, "vector2"), (4, "vector4"), (8, "vector8")] {
        for (number, name) in (0..).zip(&names) {
            // The rows between two aligned groups are never used.
            let units = units(group(number - number % count, count));
            let encoding = 96 + number;
            registers.push(RegisterInfo {
                name,
                class: class_of(count),
                encoding,
                units,
                halves: None,
            });
        }
        // Argument registers come first, and `v0` last, since masks need it.
        let numbers = (8..32).chain(1..8).chain([0]).filter(|number| number % count == 0);
        let order = numbers.map(|number| group(number, count)).collect::<Vec<_>>().leak();
        let class = ClassInfo::new(class_name, BYTES * u32::from(count), order);
        classes.push(ClassInfo { align: BYTES, group: Some((VECTOR, count)), ..class });
    }
}
