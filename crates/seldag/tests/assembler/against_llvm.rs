//! Each text gives the bytes, the relocations and the symbols that `llvm-mc-22` gives.

use object::{Object, ObjectSection, SectionIndex};

use crate::tools::*;

#[track_caller]
pub fn check(text: &str, triple: &str) {
    let module = module_asm(text);
    let ours = describe(&compile(&module, triple, &[]).unwrap().output);
    let theirs = describe(&llvm_object(text, triple));
    assert!(!theirs.is_empty());
    let only_ours: Vec<_> = ours.difference(&theirs).collect();
    let only_theirs: Vec<_> = theirs.difference(&ours).collect();
    assert!(ours == theirs, "on {triple}, we have {only_ours:#?} and LLVM has {only_theirs:#?}");
    compile(&module, triple, &["-filetype=asm"]).unwrap();
}

fn check_both(text: &str) {
    check(text, RISCV);
    check(text, HEXAGON);
}

#[test]
fn macros_and_repetitions() {
    check_both(include_str!("texts/macros.s"));
}

#[test]
fn conditionals() {
    check_both(include_str!("texts/conditionals.s"));
}

#[test]
fn data_and_expressions() {
    check_both(include_str!("texts/data.s"));
}

#[test]
fn distances_origins_and_subsections() {
    check_both(include_str!("texts/layout.s"));
}

#[test]
fn symbols() {
    check_both(include_str!("texts/symbols.s"));
    check_both(".data\n.globl inner\n.internal inner\ninner: .byte 0");
}

#[test]
fn aliases_that_change_or_have_no_definition() {
    check_both(include_str!("texts/aliases.s"));
}

#[test]
fn alternate_macros() {
    check_both(include_str!("texts/alternate.s"));
}

#[test]
fn unique_and_linked_sections() {
    let text = r#"
        .section code, "ax", @progbits, unique, 1
        first: .byte 1
        .section code, "ax", @progbits, unique, 2
        second: .byte 2, 2
        .section code, "ax", @progbits, unique, 1
        .byte 3, 3
        .section notes, "ao", @progbits, first
        .byte 4
        .section notes, "aoG", @progbits, second, pair, comdat, unique, 7
        .byte 5
        .section .init.data
        .byte 6"#;
    let headers = |object: &[u8]| {
        use object::read::elf::{ElfFile64, SectionHeader};
        let file: ElfFile64 = ElfFile64::parse(object).unwrap();
        let mut headers = Vec::new();
        for section in file.sections() {
            if ["code", "notes", ".init.data"].contains(&section.name().unwrap()) {
                let link = section.elf_section_header().sh_link(file.endian());
                let partner = file.section_by_index(SectionIndex(link as usize)).ok();
                let partner = partner.map(|partner| partner.data().unwrap());
                headers.push(format!("{:?} {:?} {partner:?}", section.data(), section.flags()));
            }
        }
        headers
    };
    let ours = headers(&compile(&module_asm(text), RISCV, &[]).unwrap().output);
    assert_eq!(ours.len(), 5);
    assert_eq!(ours, headers(&llvm_object(text, RISCV)));
}

#[test]
fn riscv_code() {
    check(include_str!("texts/riscv.s"), RISCV);
}

#[test]
fn hexagon_code() {
    check(include_str!("texts/hexagon.s"), HEXAGON);
}
