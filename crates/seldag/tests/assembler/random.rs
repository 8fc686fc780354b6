//! Seeded random text: none makes the assembler panic or hang, and expressions agree with LLVM's.

use crate::against_llvm::check;
use crate::tools::*;

const TEXTS: [&str; 8] = [
    include_str!("texts/aliases.s"),
    include_str!("texts/alternate.s"),
    include_str!("texts/macros.s"),
    include_str!("texts/conditionals.s"),
    include_str!("texts/data.s"),
    include_str!("texts/layout.s"),
    include_str!("texts/symbols.s"),
    include_str!("texts/hexagon.s"),
];

const SPLINTERS: [&str; 24] = [
    "\"",
    "'",
    "\\",
    "é",
    "(",
    ")",
    ",",
    ";",
    "\n",
    "{",
    "}",
    "/*",
    "#",
    ":",
    "=",
    ".",
    "-",
    "@",
    "1b",
    "2f",
    " ",
    "0x7fffffffffffffff",
    "-0x8000000000000000",
    "4294967295",
];

/// Some lines of a good text, of which a few have lost a stretch or gained a splinter.
fn damaged(random: &mut fastrand::Rng) -> String {
    let lines: Vec<&str> = random.choice(TEXTS).unwrap().lines().collect();
    let start = if random.bool() { 0 } else { random.usize(..lines.len()) };
    let mut text = lines[start..=random.usize(start..lines.len())].join("\n");
    for _ in 0..random.usize(..4) {
        let from = text.ceil_char_boundary(random.usize(..=text.len()));
        let to = text.ceil_char_boundary((from + random.usize(..3)).min(text.len()));
        text.replace_range(from..to, random.choice(SPLINTERS).unwrap());
    }
    text
}

#[test]
fn damaged_text_is_assembled_or_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..300 {
        let text = damaged(&mut random);
        let module = if random.bool() { module_asm(&text) } else { function("f", &text) };
        let triple = if random.bool() { HEXAGON } else { RISCV };
        // It fails on a panic.
        refused += u32::from(compile(&module, triple, &[]).is_err());
    }
    assert!((30..290).contains(&refused), "{refused}");
}

fn expression(depth: u32, random: &mut fastrand::Rng) -> String {
    const OPERATORS: [&str; 16] =
        ["+", "-", "*", "&", "|", "^", "!", "==", "!=", "<>", "<", "<=", ">", ">=", "&&", "||"];
    if depth == 0 {
        return random.u32(..40).to_string();
    }
    let left = expression(depth - 1, random);
    match random.u32(..8) {
        0 => format!("{}({left})", random.choice(["-", "~", "!"]).unwrap()),
        1 => format!(
            "{left} {} {}",
            random.choice(["/", "%", "<<", ">>"]).unwrap(),
            random.u32(1..9)
        ),
        _ => format!(
            "{left} {} {}",
            random.choice(OPERATORS).unwrap(),
            expression(depth - 1, random)
        ),
    }
}

#[test]
fn expressions_agree_with_llvm() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = ".data\n".to_string();
    for _ in 0..500 {
        text += &format!(".quad {}\n", expression(random.u32(1..4), &mut random));
    }
    check(&text, RISCV);
    check(&text, HEXAGON);
}
