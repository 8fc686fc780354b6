//! The registers of x86-64. The width of a general register belongs to the opcode. Each `ymm`
//! register is a register of its own, with the unit of its `xmm`.

use seldag_machine::{
    ClassInfo, PhysicalRegister, RegisterClass, RegisterFile, RegisterInfo, Units,
};

pub const GENERAL: RegisterClass = RegisterClass(0);
/// Holds scalar floats, and vectors of 128 bits.
pub const XMM: RegisterClass = RegisterClass(1);
pub const YMM: RegisterClass = RegisterClass(2);
/// The x87 stack, which is never allocated.
pub const X87: RegisterClass = RegisterClass(3);

pub const RAX: PhysicalRegister = general(0);
pub const RCX: PhysicalRegister = general(1);
pub const RDX: PhysicalRegister = general(2);
pub const RBX: PhysicalRegister = general(3);
pub const RSP: PhysicalRegister = general(4);
pub const RBP: PhysicalRegister = general(5);
pub const RSI: PhysicalRegister = general(6);
pub const RDI: PhysicalRegister = general(7);
pub const R8: PhysicalRegister = general(8);
pub const R9: PhysicalRegister = general(9);
pub const R10: PhysicalRegister = general(10);
pub const R11: PhysicalRegister = general(11);
pub const R12: PhysicalRegister = general(12);
pub const R13: PhysicalRegister = general(13);
pub const R14: PhysicalRegister = general(14);
pub const R15: PhysicalRegister = general(15);
pub const XMM0: PhysicalRegister = xmm(0);

pub const ALL_GENERAL: Units = Units::range(0, 16);
pub const ALL_VECTORS: Units = Units::range(16, 16);
pub const ALL_X87: Units = Units::range(32, 8);
pub const INTEGER_ARGUMENTS: [PhysicalRegister; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub const VECTOR_ARGUMENT_COUNT: u8 = 8;
/// A variadic function saves its integer arguments, and after them those in vector registers.
pub const SAVED_INTEGER_BYTES: u32 = 8 * INTEGER_ARGUMENTS.len() as u32;
pub const SAVE_AREA_BYTES: u32 = SAVED_INTEGER_BYTES + 16 * VECTOR_ARGUMENT_COUNT as u32;
pub const CALLEE_SAVED: Units = units_of(&[RBX, RBP, R12, R13, R14, R15]);

const NAMES: [&str; 56] = [
    "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13",
    "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
    "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "ymm0", "ymm1", "ymm2", "ymm3", "ymm4",
    "ymm5", "ymm6", "ymm7", "ymm8", "ymm9", "ymm10", "ymm11", "ymm12", "ymm13", "ymm14", "ymm15",
    "st0", "st1", "st2", "st3", "st4", "st5", "st6", "st7",
];

pub const fn general(number: u8) -> PhysicalRegister {
    PhysicalRegister(number as u16)
}

pub const fn xmm(number: u8) -> PhysicalRegister {
    PhysicalRegister(16 + number as u16)
}

pub const fn ymm(number: u8) -> PhysicalRegister {
    PhysicalRegister(32 + number as u16)
}

/// Stands for the high half of the `zmm` register of an argument or a result. See `emit/zmm.rs`.
pub const fn high_half_of_zmm(number: u8) -> PhysicalRegister {
    ymm(VECTOR_ARGUMENT_COUNT + number)
}

pub const fn st(number: u8) -> PhysicalRegister {
    PhysicalRegister(48 + number as u16)
}

/// The sizes of the floats that a result may leave on the x87's stack.
const X87_RESULT_BYTES: [u32; 3] = [10, 8, 4];

/// Stands for a float of `bytes` bytes in one of the two top places of the x87's stack. A copy has
/// no type, so each size has two registers of its own.
pub fn x87_result(depth: u8, bytes: u32) -> PhysicalRegister {
    let size = X87_RESULT_BYTES.iter().position(|&known| known == bytes);
    st(2 * size.expect("the x87 has such floats") as u8 + depth)
}

/// The place and the size that [`x87_result`] was given.
pub fn as_x87_result(register: PhysicalRegister) -> Option<(u8, u32)> {
    let bytes = *X87_RESULT_BYTES.get(usize::from(number(register) / 2))?;
    (class(register) == X87).then_some((number(register) % 2, bytes))
}

/// Its number in an instruction.
pub const fn number(register: PhysicalRegister) -> u8 {
    register.0 as u8 % 16
}

/// Its number in DWARF, which has the first general registers in another order.
pub const fn dwarf_number(register: PhysicalRegister) -> u8 {
    match register.0 {
        0..8 => [0, 2, 1, 3, 7, 6, 4, 5][register.0 as usize],
        8..16 => number(register),
        16..48 => 17 + number(register),
        _ => 33 + number(register),
    }
}

pub const fn class(register: PhysicalRegister) -> RegisterClass {
    RegisterClass(register.0 as u8 / 16)
}

pub const fn units(register: PhysicalRegister) -> Units {
    let unit = if register.0 < 32 { register.0 } else { register.0 - 16 };
    Units::range(unit as u32, 1)
}

pub const fn units_of(registers: &[PhysicalRegister]) -> Units {
    match registers {
        [] => Units::NONE,
        [first, rest @ ..] => units(*first).union(units_of(rest)),
    }
}

const REGISTERS: [RegisterInfo; NAMES.len()] = {
    let mut all = [RegisterInfo::new("", GENERAL, 0); NAMES.len()];
    let mut index = 0;
    while index < all.len() {
        let register = PhysicalRegister(index as u16);
        all[index] = RegisterInfo::new(NAMES[index], class(register), dwarf_number(register));
        all[index].units = units(register);
        index += 1;
    }
    all
};

/// Among the caller-saved and among the callee-saved, those that need no REX prefix come first.
/// As a base, `r12` needs a SIB byte, and `r13` and `rbp` need a displacement.
const GENERAL_ORDER: &[PhysicalRegister] =
    &[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13];

macro_rules! all_sixteen {
    ($kind:ident) => { all_sixteen!($kind: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
    ($kind:ident: $($number:literal)*) => { &[$($kind($number)),*] };
}

pub const FILE: RegisterFile = RegisterFile {
    callee_saved: CALLEE_SAVED,
    reserved: units(RSP).union(ALL_X87),
    ..RegisterFile::new(&REGISTERS, CLASSES)
};

const CLASSES: &[ClassInfo] = &[
    ClassInfo::new("general", 8, GENERAL_ORDER),
    ClassInfo::new("xmm", 16, all_sixteen!(xmm)),
    // More than the stack's alignment would take a frame pointer.
    ClassInfo { align: 16, ..ClassInfo::new("ymm", 32, all_sixteen!(ymm)) },
    ClassInfo::new("x87", 16, &[]),
];
