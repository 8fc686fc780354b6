//! Hexagon's registers and their classes.
//!
//! Each register covers one or two register units, by which the shared passes track overlap:
//!
//! | units | registers |
//! |---|---|
//! | 0 to 31 | `r0` to `r31` |
//! | 32 to 35 | `p0` to `p3` |
//! | 36 to 39 | `q0` to `q3` |
//! | 64 to 95 | `c0` to `c31` |
//! | 96 to 127 | `v0` to `v31` |

use seldag_machine::{
    ClassInfo, PhysicalRegister, RegisterClass, RegisterFile, RegisterInfo, Units,
};

/// The general registers.
pub const WORD: RegisterClass = RegisterClass(0);
/// Their pairs.
pub const PAIR: RegisterClass = RegisterClass(1);
/// `p0` to `p3`.
pub const PREDICATE: RegisterClass = RegisterClass(2);
/// The control registers. Neither they nor their pairs are allocated.
pub const CONTROL: RegisterClass = RegisterClass(3);
/// Pairs of control registers.
pub const CONTROL_PAIR: RegisterClass = RegisterClass(4);

/// HVX's registers.
pub const VECTOR: RegisterClass = RegisterClass(5);
/// Their pairs.
pub const VECTOR_PAIR: RegisterClass = RegisterClass(6);
/// `q0` to `q3`.
pub const VECTOR_PREDICATE: RegisterClass = RegisterClass(7);
/// The words r0 to r7, for the HVX instructions that have room for no others.
pub const LOW_WORD: RegisterClass = RegisterClass(8);

pub(crate) const FIRST_VECTOR_PREDICATE_UNIT: u32 = 36;
pub(crate) const FIRST_VECTOR_UNIT: u32 = 96;
pub(crate) const FIRST_PREDICATE_UNIT: u32 = 32;
pub(crate) const FIRST_CONTROL_UNIT: u32 = 64;

macro_rules! registers {
    ($($class:ident { $($name:ident $text:literal $number:literal),* })*) => {
        #[allow(clippy::upper_case_acronyms)]
        enum RegisterPosition { $($($name),*),* }
        $($(
            /// The register of this name.
            pub const $name: PhysicalRegister = PhysicalRegister(RegisterPosition::$name as u16);
        )*)*
        const REGISTERS: &[RegisterInfo] = &[$($(describe($text, $class, $number)),*),*];
    };
}

registers! {
    WORD {
        R0 "r0" 0, R1 "r1" 1, R2 "r2" 2, R3 "r3" 3, R4 "r4" 4, R5 "r5" 5, R6 "r6" 6, R7 "r7" 7,
        R8 "r8" 8, R9 "r9" 9, R10 "r10" 10, R11 "r11" 11, R12 "r12" 12, R13 "r13" 13, R14 "r14" 14,
        R15 "r15" 15, R16 "r16" 16, R17 "r17" 17, R18 "r18" 18, R19 "r19" 19, R20 "r20" 20,
        R21 "r21" 21, R22 "r22" 22, R23 "r23" 23, R24 "r24" 24, R25 "r25" 25, R26 "r26" 26,
        R27 "r27" 27, R28 "r28" 28, R29 "r29" 29, R30 "r30" 30, R31 "r31" 31
    }
    PAIR {
        D0 "r1:0" 0, D1 "r3:2" 2, D2 "r5:4" 4, D3 "r7:6" 6, D4 "r9:8" 8, D5 "r11:10" 10,
        D6 "r13:12" 12, D7 "r15:14" 14, D8 "r17:16" 16, D9 "r19:18" 18, D10 "r21:20" 20,
        D11 "r23:22" 22, D12 "r25:24" 24, D13 "r27:26" 26, D14 "r29:28" 28, D15 "r31:30" 30
    }
    PREDICATE { P0 "p0" 0, P1 "p1" 1, P2 "p2" 2, P3 "p3" 3 }
    VECTOR {
        V0 "v0" 0, V1 "v1" 1, V2 "v2" 2, V3 "v3" 3, V4 "v4" 4, V5 "v5" 5, V6 "v6" 6, V7 "v7" 7,
        V8 "v8" 8, V9 "v9" 9, V10 "v10" 10, V11 "v11" 11, V12 "v12" 12, V13 "v13" 13, V14 "v14" 14,
        V15 "v15" 15, V16 "v16" 16, V17 "v17" 17, V18 "v18" 18, V19 "v19" 19, V20 "v20" 20,
        V21 "v21" 21, V22 "v22" 22, V23 "v23" 23, V24 "v24" 24, V25 "v25" 25, V26 "v26" 26,
        V27 "v27" 27, V28 "v28" 28, V29 "v29" 29, V30 "v30" 30, V31 "v31" 31
    }
    VECTOR_PAIR {
        W0 "v1:0" 0, W1 "v3:2" 2, W2 "v5:4" 4, W3 "v7:6" 6, W4 "v9:8" 8, W5 "v11:10" 10,
        W6 "v13:12" 12, W7 "v15:14" 14, W8 "v17:16" 16, W9 "v19:18" 18, W10 "v21:20" 20,
        W11 "v23:22" 22, W12 "v25:24" 24, W13 "v27:26" 26, W14 "v29:28" 28, W15 "v31:30" 30
    }
    VECTOR_PREDICATE { Q0 "q0" 0, Q1 "q1" 1, Q2 "q2" 2, Q3 "q3" 3 }
    CONTROL {
        SA0 "sa0" 0, LC0 "lc0" 1, SA1 "sa1" 2, LC1 "lc1" 3, M0 "m0" 6, M1 "m1" 7, USR "usr" 8,
        PC "pc" 9, UGP "ugp" 10, GP "gp" 11, CS0 "cs0" 12, CS1 "cs1" 13, UPCYCLELO "upcyclelo" 14,
        UPCYCLEHI "upcyclehi" 15, FRAMELIMIT "framelimit" 16, FRAMEKEY "framekey" 17,
        UTIMERLO "utimerlo" 30, UTIMERHI "utimerhi" 31
    }
    CONTROL_PAIR { UPCYCLE "c15:14" 14, UTIMER "c31:30" 30 }
}

/// The stack pointer.
pub const SP: PhysicalRegister = R29;
/// The frame pointer.
pub const FP: PhysicalRegister = R30;
/// The link register.
pub const LR: PhysicalRegister = R31;

/// `r0` to `r31`.
pub const fn word(number: usize) -> PhysicalRegister {
    assert!(number < 32);
    PhysicalRegister(R0.0 + number as u16)
}

/// `D0` (r1:0) to `D15`.
pub const fn pair(number: usize) -> PhysicalRegister {
    assert!(number < 16);
    PhysicalRegister(D0.0 + number as u16)
}

/// `v0` to `v31`.
pub const fn vector(number: usize) -> PhysicalRegister {
    assert!(number < 32);
    PhysicalRegister(V0.0 + number as u16)
}

/// `W0` (v1:0) to `W15`.
pub const fn vector_pair(number: usize) -> PhysicalRegister {
    assert!(number < 16);
    PhysicalRegister(W0.0 + number as u16)
}

/// A register's row of the table.
pub const fn info(register: PhysicalRegister) -> &'static RegisterInfo {
    &REGISTERS[register.0 as usize]
}

/// The units that a register covers.
pub const fn units(register: PhysicalRegister) -> Units {
    info(register).units
}

/// The register that assembly text or a constraint calls `name`, if the compiler knows it.
pub fn named(name: &str) -> Option<PhysicalRegister> {
    // LLVM calls the pairs `d0` to `d15`, and `w0` to `w15`.
    let pair_number = |letters: [char; 2]| {
        let number: usize = name.strip_prefix(letters)?.parse().ok()?;
        if number < 16 { Some(number) } else { None }
    };
    if let Some(number) = pair_number(['d', 'D']) {
        return Some(pair(number));
    }
    if let Some(number) = pair_number(['w', 'W']) {
        return Some(vector_pair(number));
    }
    let (class, number) = parse(name)?;
    let position = REGISTERS
        .iter()
        .position(|register| register.class == class && i32::from(register.encoding) == number)?;
    Some(PhysicalRegister(position as u16))
}

/// The class and the number of any register that assembly text can name. A pair has the number of
/// its low half.
pub(crate) fn parse(name: &str) -> Option<(RegisterClass, i32)> {
    const ALIASES: [(&str, &str); 14] = [
        ("sp", "r29"),
        ("fp", "r30"),
        ("lr", "r31"),
        ("lr:fp", "r31:30"),
        ("p3:0", "c4"),
        ("upcycle", "c15:14"),
        ("utimer", "c31:30"),
        ("pktcount", "c19:18"),
        ("pktcountlo", "c18"),
        ("pktcounthi", "c19"),
        ("lc0:sa0", "c1:0"),
        ("lc1:sa1", "c3:2"),
        ("m1:0", "c7:6"),
        ("cs1:0", "c13:12"),
    ];
    let name = match ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)) {
        Some(&(_, numbered)) => numbered,
        None => name,
    };
    let (letter, digits) = name.split_at_checked(1)?;
    match (letter, parse_number(digits), parse_pair_number(digits)) {
        ("r" | "R", Some(number), _) => Some((WORD, number)),
        ("r" | "R", _, Some(number)) => Some((PAIR, number)),
        ("p" | "P", Some(number @ ..4), _) => Some((PREDICATE, number)),
        ("c" | "C", Some(number), _) => Some((CONTROL, number)),
        ("c" | "C", _, Some(number)) => Some((CONTROL_PAIR, number)),
        ("v" | "V", Some(number), _) => Some((VECTOR, number)),
        ("v" | "V", _, Some(number)) => Some((VECTOR_PAIR, number)),
        ("q" | "Q", Some(number @ ..4), _) => Some((VECTOR_PREDICATE, number)),
        // The assembler asks about every word. No control register has a name of such a length.
        _ if name.len() < 2 || name.len() > 10 => None,
        _ => {
            let controls = &REGISTERS[SA0.0.into()..];
            let found = controls.iter().find(|control| control.name.eq_ignore_ascii_case(name))?;
            Some((found.class, found.encoding.into()))
        }
    }
}

fn parse_number(digits: &str) -> Option<i32> {
    let number: u8 = digits.parse().ok()?;
    if number < 32 { Some(number.into()) } else { None }
}

/// 4 for `5:4`.
fn parse_pair_number(digits: &str) -> Option<i32> {
    let (high, low) = digits.split_once(':')?;
    let low = parse_number(low)?;
    if low % 2 == 0 && parse_number(high)? == low + 1 { Some(low) } else { None }
}

const fn describe(name: &'static str, class: RegisterClass, number: u8) -> RegisterInfo {
    let (first_unit, count) = match class {
        WORD => (0, 1),
        PAIR => (0, 2),
        PREDICATE => (FIRST_PREDICATE_UNIT, 1),
        CONTROL => (FIRST_CONTROL_UNIT, 1),
        VECTOR => (FIRST_VECTOR_UNIT, 1),
        VECTOR_PAIR => (FIRST_VECTOR_UNIT, 2),
        VECTOR_PREDICATE => (FIRST_VECTOR_PREDICATE_UNIT, 1),
        _ => (FIRST_CONTROL_UNIT, 2),
    };
    let halves = match class {
        PAIR => Some([word(number as usize), word(number as usize + 1)]),
        VECTOR_PAIR => Some([vector(number as usize), vector(number as usize + 1)]),
        _ => None,
    };
    RegisterInfo {
        name,
        class,
        encoding: number,
        units: Units::range(first_unit + number as u32, count),
        halves,
    }
}

/// Caller-saved registers first, since they cost no save.
const WORD_ORDER: &[PhysicalRegister] = &[
    R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, R13, R14, R15, R28, R16, R17, R18, R19,
    R20, R21, R22, R23, R24, R25, R26, R27,
];
const PAIR_ORDER: &[PhysicalRegister] =
    &[D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, D10, D11, D12, D13];
const VECTOR_ORDER: &[PhysicalRegister] = &[
    V0, V1, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11, V12, V13, V14, V15, V16, V17, V18, V19, V20,
    V21, V22, V23, V24, V25, V26, V27, V28, V29, V30, V31,
];
const VECTOR_PAIR_ORDER: &[PhysicalRegister] =
    &[W0, W1, W2, W3, W4, W5, W6, W7, W8, W9, W10, W11, W12, W13, W14, W15];

const fn classes(vector_bytes: u32) -> [ClassInfo; 9] {
    [
        ClassInfo::new("word", 4, WORD_ORDER),
        ClassInfo { half: Some(WORD), ..ClassInfo::new("pair", 8, PAIR_ORDER) },
        ClassInfo {
            spill_through: Some(WORD),
            ..ClassInfo::new("predicate", 4, &[P0, P1, P2, P3])
        },
        ClassInfo { spill_through: Some(WORD), ..ClassInfo::new("control", 4, &[]) },
        ClassInfo { spill_through: Some(PAIR), ..ClassInfo::new("control_pair", 8, &[]) },
        ClassInfo::new("vector", vector_bytes, VECTOR_ORDER),
        ClassInfo {
            half: Some(VECTOR),
            ..ClassInfo::new("vector_pair", 2 * vector_bytes, VECTOR_PAIR_ORDER)
        },
        ClassInfo {
            spill_through: Some(VECTOR),
            ..ClassInfo::new("vector_predicate", vector_bytes, &[Q0, Q1, Q2, Q3])
        },
        ClassInfo::new("low_word", 4, &[R7, R6, R5, R4, R3, R2, R1, R0]),
    ]
}

const fn register_file(classes: &'static [ClassInfo]) -> RegisterFile {
    RegisterFile {
        registers: REGISTERS,
        classes,
        // r16 to r27.
        callee_saved: Units::range(16, 12),
        // r29 to r31, and the control registers.
        reserved: Units::range(29, 3).union(Units::range(FIRST_CONTROL_UNIT, 32)),
    }
}

/// The registers, with vectors of 128 bytes.
pub(crate) const REGISTER_FILE: RegisterFile = register_file(&const { classes(128) });
/// The same, with vectors of 64 bytes.
pub(crate) const REGISTER_FILE_FOR_64_BYTES: RegisterFile = register_file(&const { classes(64) });
