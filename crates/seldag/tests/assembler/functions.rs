//! Inline assembly: what one piece leaves for the next, and text that needs its own layout.

use object::{Object, ObjectSymbol, SymbolKind};

use crate::tools::*;

fn in_table(text: &str) -> String {
    format!(".pushsection table, \"a\"\n{text}\n.popsection")
}

#[test]
fn definitions_reach_later_functions_with_any_number_of_threads() {
    let mut module = module_asm(".macro entry\n.byte count, \\@\n.endm\ncount = 0");
    let mut expected = Vec::new();
    for number in 0..40 {
        let mut text =
            "count = count + 1\nentry\n.ifndef once\nonce: .byte 200\n.endif".to_string();
        if number == 19 {
            text += "\n.purgem entry\n.macro entry\n.byte 100 + count\n.endm";
        }
        module += &function(&format!("f{number}"), &in_table(&text));
        // Threads start only for a large input.
        module += &format!("define void @pad{number}() {{\n;{}\nret void\n}}\n", "x".repeat(4000));
        match number {
            0 => expected.extend([1, 0, 200]),
            1..20 => expected.extend([number + 1, number]),
            _ => expected.push(101 + number),
        }
    }
    for triple in [HEXAGON, RISCV] {
        let alone = compile(&module, triple, &["-j1"]).unwrap().output;
        assert_eq!(section_bytes(&alone, "table"), expected);
        assert!(alone == compile(&module, triple, &["-j4"]).unwrap().output);
        compile(&module, triple, &["-j4", "-filetype=asm"]).unwrap();
    }
}

#[test]
fn a_subsection_follows_all_functions_and_its_length_is_checked() {
    let alternative = |replacement: &str| {
        let text = format!(
            "1: nop\n2:\n.subsection 1\n3: {replacement}\n4:\n.org . - (2b - 1b) + (4b - 3b)\n\
             .org . - (4b - 3b) + (2b - 1b)\n.previous\n{}",
            in_table(".uleb128 4b - 3b")
        );
        function("first", &text) + &function("second", "nop")
    };
    for triple in [HEXAGON, RISCV] {
        let module = alternative(".word 0x04030201");
        let object = compile(&module, triple, &[]).unwrap().output;
        assert!(section_bytes(&object, ".text").ends_with(&[1, 2, 3, 4]));
        assert_eq!(section_bytes(&object, "table"), [4]);
        for flags in [&[][..], &["-filetype=asm"]] {
            assert!(compile(&module, triple, flags).is_ok());
            let message = compile(&alternative("nop; nop"), triple, flags).err().unwrap();
            assert!(message.contains("move backwards") && message.contains("line 7"), "{message}");
        }
    }
}

#[test]
fn frame_directives_reach_the_table_through_text_as_through_an_object() {
    let first = r#"
        .if 0; .cfi_undefined 1; .endif
        .macro mark number
        label\@: nop
        .cfi_undefined \number
        .endm
        .cfi_undefined 3
        .irp number, 4, 5; mark \number; .endr
        1: .pushsection table, "a"; .word $0 + 4, 1b; .popsection"#;
    let module = format!(
        "@v = private global i64 0\ndefine void @f() uwtable {{\n call void asm sideeffect {}, \
         \"i\"(ptr @v)\n ret void\n}}\n{}",
        quoted(first),
        function("g", ".macro later; label\\@: nop; .endm; later")
    );
    for triple in [HEXAGON, RISCV] {
        let direct = compile(&module, triple, &[]).unwrap().output;
        let text = compile(&module, triple, &["-filetype=asm"]).unwrap().output;
        let indirect = llvm_object(&String::from_utf8(text).unwrap(), triple);
        let table = section_bytes(&direct, ".eh_frame");
        // Each is a `DW_CFA_undefined`, and a `nop` before it moves the place on by four bytes.
        let rows = [7, 3, 4, 4, 0, 0, 0, 7, 4, 4, 4, 0, 0, 0, 7, 5];
        assert!(table.windows(rows.len()).any(|window| window == rows), "{table:x?}");
        assert_eq!(table, section_bytes(&indirect, ".eh_frame"));
        assert_eq!(section_bytes(&direct, ".text"), section_bytes(&indirect, ".text"));
    }
}

#[test]
fn text_may_measure_to_other_functions_and_from_the_start_of_a_section() {
    let start = function("f", &in_table(".uleb128 last - f, last - g\n.org 8\n.byte 1"))
        + &function("g", &format!("nop\n{}", in_table(".org 12\n.if g - f\n.byte 2\n.endif")));
    let with_origin = |origin| start.clone() + &function("h", &format!(".org {origin}\nlast: nop"));
    let module = with_origin(96);
    for triple in [HEXAGON, RISCV] {
        let object = compile(&module, triple, &[]).unwrap().output;
        let file = object::File::parse(&*object).unwrap();
        let address = |name| file.symbol_by_name(name).unwrap().address() as u8;
        assert_eq!(address("last"), 96);
        let expected = [96, 96 - address("g"), 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2];
        assert_eq!(section_bytes(&object, "table"), expected);
        compile(&module, triple, &["-filetype=asm"]).unwrap();

        let message = compile(&with_origin(2), triple, &[]).err().unwrap();
        assert!(message.contains("`h`") && message.contains("move backwards"), "{message}");
    }
    let relaxed = function("e", "call far") + &function("f", ".org 64");
    let message = compile(&relaxed, RISCV, &["-mattr=+relax"]).err().unwrap();
    assert!(message.contains("the linker may shorten"), "{message}");
}

#[test]
fn files_are_found_in_the_folders_of_the_command_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("far.s"), ".incbin \"bytes.bin\", 1, 1").unwrap();
    std::fs::write(folder.path().join("bytes.bin"), "the working directory comes first").unwrap();
    let text = in_table(".include \"far.s\"");
    let module = module_asm(&text) + &function("f", &text);
    let flags = ["-I", "missing", &format!("-I{}", folder.path().display())];
    for triple in [HEXAGON, RISCV] {
        assert_eq!(
            section_bytes(&compile(&module, triple, &flags).unwrap().output, "table"),
            b"aa"
        );
        assert!(compile(&module, triple, &[]).is_err());
    }
}

#[test]
fn a_warning_is_shown_once() {
    let module = module_asm(".warning \"early\"")
        + &function("f", "1: nop\n.if . - 1b\n.warning \"late\"\n.endif");
    assert_eq!(
        compile(&module, RISCV, &[]).unwrap().messages,
        "warning: in `module asm`: early, at `.warning \\\"early\\\"` in line 1 of the \
         assembly text\n\
         warning: in function `f`: in inline assembly: late, at `.warning \\\"late\\\"` in \
         line 3 of the assembly text\n"
    );
}

#[test]
fn an_operand_may_be_a_distance_or_a_constant_that_comes_later() {
    for (triple, load) in [(HEXAGON, "r0 = #"), (RISCV, "li a0, ")] {
        let object = |first: &str, second: &str| {
            let text = format!("{load}{first}\n{load}{second}\n1: .space 40000\n2:\nlate = 5");
            section_bytes(&compile(&function("f", &text), triple, &[]).unwrap().output, ".text")
        };
        assert!(object("2f - 1f", "late") == object("40000", "5"));
    }
}

/// The arguments arrive in registers that no compressed instruction can name.
#[test]
fn riscv_constraints_give_registers_for_compressed_instructions() {
    let module = r#"
        define double @f(i64, i64, i64, i64, i64, i64, ptr %p, i64 %mask,
                         double, double, double, double, double, double, double %x) {
          %q = call ptr asm "c.and $0, $2", "=^cr,0,^cr"(ptr %p, i64 %mask)
          %y = call double asm "c.fsd $1, 0($2); c.fld $0, 8($2)", "=^cf,^cf,^cr"
                               (double %x, ptr %q)
          ret double %y
        }"#;
    let flags = ["-mattr=+c,+d"];
    compile(module, RISCV, &flags).unwrap();
    assert!(compile(&module.replace("^cr", "r"), RISCV, &flags).is_err());
    assert!(compile(&module.replace("^cf", "f"), RISCV, &flags).is_err());
    let message = compile(&module.replace("^cf", "^vr"), RISCV, &flags).err().unwrap();
    assert!(message.contains("`^vr` is not known"), "{message}");
}

#[test]
fn riscv_text_names_the_extensions_that_its_assembly_may_use() {
    let module = function("f", "cpop a0, a1; cbo.zero (a0); hfence.gvma; vmv.v.i v1, 0");
    let flags = ["-mattr=+b,+zicboz,+h,+v", "-filetype=asm"];
    let text = String::from_utf8(compile(&module, RISCV, &flags).unwrap().output).unwrap();
    let direct = compile(&module, RISCV, &flags[..1]).unwrap().output;
    assert_eq!(section_bytes(&llvm_object(&text, RISCV), ".text"), section_bytes(&direct, ".text"));
}

/// clang writes `$|` for each `|`, and `$(` and `$)` for braces.
#[test]
fn a_bar_parts_dialects_only_between_braces() {
    let text = in_table(".byte 1 $| 2, $(4$|5$), 8 $| 1\n.ascii \"$)\"");
    let object = compile(&function("f", &text), RISCV, &[]).unwrap().output;
    assert_eq!(section_bytes(&object, "table"), [3, 4, 9, b'}']);
}

/// llvm-mc has neither, so the bytes are those that the GNU assembler's manual describes.
#[test]
fn formulas_and_local_labels_of_macros() {
    let module = module_asm(
        ".eqv twice, 2 * n\nthrice == twice + n\n.altmacro\n\
         .macro counted x\nLOCAL from, to\nfrom: .byte to - from, x\nto:\n.endm",
    ) + &function(
        "f",
        &in_table("n = 1\n.byte twice\nn = 5\n.byte thrice\ncounted 7\ncounted %n"),
    );
    for triple in [HEXAGON, RISCV] {
        let object = compile(&module, triple, &[]).unwrap().output;
        assert_eq!(section_bytes(&object, "table"), [2, 15, 2, 7, 2, 5]);
    }
}

#[test]
fn each_function_may_set_a_name_again_and_leave_out_the_flags_of_a_section() {
    let text = "1: .set last, 1b + 1\n.byte last - 1b\n.popsection";
    let module = "@v = global i8 9, section \"own\"\n".to_owned()
        + &function("f", &format!(".pushsection table, \"a\"\n{text}"))
        + &function("g", &format!(".pushsection table\n{text}\n.pushsection own\n{text}"));
    let object = compile(&module, HEXAGON, &[]).unwrap().output;
    assert_eq!(section_bytes(&object, "table"), [1, 1]);
    assert_eq!(section_bytes(&object, "own"), [9, 1]);
    assert!(describe(&object).iter().any(|line| line.starts_with("last at own+2,")));
}

#[test]
fn the_names_of_tools_and_files_are_kept() {
    let module = function("f", ".ident \"by hand\"\n.file \"part.s\"\n.addrsig\n.addrsig_sym f");
    let object = compile(&module, RISCV, &[]).unwrap().output;
    let comments = String::from_utf8(section_bytes(&object, ".comment")).unwrap();
    assert!(comments.contains("by hand\0") && comments.contains("seldag"), "{comments}");
    let file = object::File::parse(&*object).unwrap();
    assert_eq!(file.symbol_by_name("part.s").unwrap().kind(), SymbolKind::File);
}
