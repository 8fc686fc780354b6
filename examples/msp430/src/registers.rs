//! The registers, and what a call does to them.

use seldag::target::machine::{ClassInfo, RegisterClass, RegisterFile, Units};
use seldag::target::{Align, registers};

pub const WORD: RegisterClass = RegisterClass(0);

/// Of words, instructions and the stack alike.
pub const WORD_ALIGN: Align = Align::of(2);

registers! {
    pub const REGISTERS;
    // The program counter, the stack pointer, the status register and the constant generator.
    WORD: PC = "r0", SP = "r1", SR = "r2", CG = "r3";
    // A call preserves these.
    WORD: FP = "r4", R5 = "r5", R6 = "r6", R7 = "r7", R8 = "r8", R9 = "r9", R10 = "r10";
    // It overwrites these.
    WORD: R11 = "r11", R12 = "r12", R13 = "r13", R14 = "r14", R15 = "r15";
}

pub const REGISTER_FILE: RegisterFile = RegisterFile {
    reserved: Units::range(0, 4),
    callee_saved: Units::range(4, 7),
    // Those that need no saving come first.
    ..RegisterFile::new(
        REGISTERS,
        &[ClassInfo::new("word", 2, &[R12, R13, R14, R15, R11, R10, R9, R8, R7, R6, R5, FP])],
    )
};
