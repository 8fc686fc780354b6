//! The constraints of inline assembly, and the names of registers in them.

use seldag_dag::Constraint;
use seldag_machine::PhysicalRegister;

use crate::isa::register_names::{HIGH_BYTES, general_named};
use crate::isa::registers::*;

/// A general register at any width, or a vector register.
pub fn register_named(name: &str) -> Option<PhysicalRegister> {
    let name = name.to_ascii_lowercase();
    let numbered = |stem| name.strip_prefix(stem)?.parse().ok().filter(|&number| number < 16);
    let wide = numbered("ymm").or(numbered("zmm")).map(ymm);
    general_named(&name).map(|(number, _)| general(number)).or(numbered("xmm").map(xmm)).or(wide)
}

/// No value is ever kept in `ah` to `dh` alone, in the flags or on the x87 stack.
pub fn clobbered_register(name: &str) -> Option<PhysicalRegister> {
    let high = HIGH_BYTES.iter().position(|high| high.eq_ignore_ascii_case(name));
    high.map(|number| general(number as u8)).or_else(|| register_named(name))
}

pub fn constraint_register(letter: char) -> Option<&'static str> {
    Some(match letter {
        'a' => "rax",
        'b' => "rbx",
        'c' => "rcx",
        'd' => "rdx",
        'S' => "rsi",
        'D' => "rdi",
        _ => return None,
    })
}

pub fn constraint(letter: char) -> Option<Constraint> {
    Some(match letter {
        'q' | 'l' | 'p' => Constraint::Class(GENERAL),
        'x' | 'v' => Constraint::Class(XMM),
        'Q' => Constraint::StartingAt(&[RAX, RCX, RDX, RBX]),
        'R' => Constraint::StartingAt(&[RAX, RCX, RDX, RSI, RDI, RBX]),
        'A' => Constraint::Pair(RAX, RDX),
        'I' => Constraint::Immediate(0..=31),
        'J' => Constraint::Immediate(0..=63),
        'K' => Constraint::Immediate(-128..=127),
        'L' => Constraint::OneOf(&[0xff, 0xffff, 0xffff_ffff]),
        'M' => Constraint::Immediate(0..=3),
        'N' => Constraint::Immediate(0..=255),
        'O' => Constraint::Immediate(0..=127),
        'e' => Constraint::Immediate(i32::MIN.into()..=i32::MAX.into()),
        'Z' => Constraint::Immediate(0..=u32::MAX.into()),
        _ => return None,
    })
}

pub fn long_constraint(letters: &str) -> Option<Constraint> {
    Some(match letters {
        "Yz" => Constraint::StartingAt(&[XMM0]),
        "Yi" | "Yt" | "Y2" => Constraint::Class(XMM),
        "Ws" => Constraint::Like('s'),
        _ => return None,
    })
}
