//! What is wrong, or past a limit, is refused by name and with its line.

use crate::tools::*;

#[track_caller]
fn check(text: &str, parts: &[&str]) {
    for triple in [HEXAGON, RISCV] {
        let message = compile(&module_asm(text), triple, &[]).err().expect("it is refused");
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn an_error_has_its_line() {
    check("\n.rept 2\n\n.byte 255 + \\+\n.endr", &["256 does not fit", "in line 4 "]);
    check(".macro m x\n.error \"no \\x\"\n.endm\n\nm way", &["no way", "macro `m`, from line 5 "]);
    check("nop\n.macro m\nnop", &["`.macro` has no `.endm`", "line 2 "]);
    check(".file 1 \"a.s\"\n.loc 1 2", &["`.loc` is not supported", "line 2 "]);
    check(".eqv a, 1\n.set a, 2", &["`a` is defined already"]);
    check(".eqv a, a\n.byte a", &["nested too deeply"]);
    check(".globl a\n.set a, b", &["exports `a`", "definition of `b`"]);
    check(".set a, .Lmissing", &["definition of `.Lmissing`"]);
    check(".section s, \"ao\", @progbits, missing", &["definition of `missing`"]);
    check(".section s, \"a\"\n.section s, \"aw\"", &["has had other flags", "line 2 "]);
    check(".float 0x1.8", &["not a floating-point number"]);
    check(".if 1", &["has no `.endif`"]);
    check(".if 1\n.else\n.else\n.endif", &["follows `.else`", "line 3 "]);
    check(".if missing\n.endif", &["`missing` is a symbol"]);
    check(".macro m x:req\n.endm\nm", &["`x` needs a value"]);
    check(".macro m x\n.endm\nm 1, 2", &["too many arguments"]);
    check(".word 1, 2\n.org 4", &["move backwards", "line 2 "]);
    check("a:\n.data\nb: .uleb128 b - a", &["two labels of one section", "line 3 "]);
    check(".incbin \"missing\"", &["cannot read `missing`"]);
    check(".incbin \".\"", &["not a regular file"]);
    check(".reloc ., R_NONSENSE", &["`R_NONSENSE` is not known"]);
    check(".data\n1: .space 256\n.byte . - 1b", &["does not fit 1 bytes"]);
    check(".set a, b\n.set b, a", &["cycle of aliases"]);
}

#[test]
fn an_attribute_of_hexagon_must_agree_with_the_subtarget() {
    let message = compile(&module_asm(".attribute 4, 73"), HEXAGON, &[]).err().unwrap();
    assert!(message.contains("must agree with `-mcpu`"), "{message}");
}

#[test]
fn expansion_is_bounded() {
    check(".macro m\nm\n.endm\nm", &["nest more than 100 deep"]);
    check(".rept 1 << 40\n.endr", &["4194304 statements"]);
    check(&format!(".rept 1000000\n.ascii \"{}\"\n.endr", "x".repeat(99)), &["67108864 bytes"]);
    let doubling: String = (0..40).map(|n| format!(".eqv a{}, a{n} + a{n}\n", n + 1)).collect();
    check(&format!("a0 = 1\n{doubling}.quad a40"), &["`.eqv` take more than"]);
    check(".fill 1 << 40, 8", &["268435456 bytes"]);
    check(".org 1 << 40", &["268435456 bytes"]);
    check("1: .space 2f - 1b + 1\n2:", &["still move after 16 passes"]);
}
