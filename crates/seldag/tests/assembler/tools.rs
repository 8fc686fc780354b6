//! Runs seldag and `llvm-mc-22` on assembly text, and reads their objects.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind};

pub const HEXAGON: &str = "hexagon-unknown-linux-musl";
pub const RISCV: &str = "riscv64-unknown-linux-gnu";

/// A string of LLVM IR.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.bytes().map(|byte| format!("\\{byte:02x}")).collect::<String>())
}

pub fn module_asm(text: &str) -> String {
    format!("module asm {}\n", quoted(text))
}

pub fn function(name: &str, text: &str) -> String {
    let text = quoted(text);
    format!("define void @{name}() {{\n call void asm sideeffect {text}, \"\"()\n ret void\n}}\n")
}

/// What a tool has written.
pub struct Products {
    pub output: Vec<u8>,
    pub messages: String,
}

/// Runs a tool beside the files that the texts include. An error has its messages.
fn run(command: &mut Command, name: &str, input: &str) -> Result<Products, String> {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write(name, input);
    write("bytes.bin", "\0abc\ndef");
    write("included.s", ".byte 77\n.macro from_file x\n.byte \\x\n.endm");
    let ran = command.args([name, "-o", "-"]).current_dir(folder.path()).output().unwrap();
    let messages = String::from_utf8_lossy(&ran.stderr).into_owned();
    assert!(matches!(ran.status.code(), Some(0 | 1)), "{messages}\n{input}");
    assert!(
        !messages.contains("panicked") && !messages.contains("internal"),
        "{messages}\n{input}"
    );
    if ran.status.success() { Ok(Products { output: ran.stdout, messages }) } else { Err(messages) }
}

/// Makes an object, unless `flags` say otherwise.
pub fn compile(module: &str, triple: &str, flags: &[&str]) -> Result<Products, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_seldag"));
    command.arg(format!("-mtriple={triple}")).arg("-filetype=obj").args(flags);
    run(&mut command, "input.ll", module)
}

pub fn llvm_object(text: &str, triple: &str) -> Vec<u8> {
    let mut command = Command::new("llvm-mc-22");
    command.arg(format!("-triple={triple}")).arg("-filetype=obj");
    run(&mut command, "input.s", text).unwrap().output
}

pub fn section_bytes(object: &[u8], name: &str) -> Vec<u8> {
    let file = object::File::parse(object).unwrap();
    file.section_by_name(name).unwrap().data().unwrap().into()
}

/// A line for each loaded section with its bytes, for each relocation in one, and for each symbol.
pub fn describe(object: &[u8]) -> BTreeSet<String> {
    let file = object::File::parse(object).unwrap();
    let place = |symbol: &object::Symbol, addend: i64| {
        let section = match symbol.section_index() {
            Some(index) => file.section_by_index(index).unwrap().name().unwrap().into(),
            None => format!("{:?}", symbol.section()),
        };
        format!("{section}+{}", symbol.address() as i64 + addend)
    };
    let mut lines = BTreeSet::new();
    for section in file.sections().filter(|section| section.size() > 0) {
        use SectionKind::*;
        if !matches!(section.kind(), Text | Data | ReadOnlyData | UninitializedData) {
            continue;
        }
        let name = section.name().unwrap();
        lines.insert(format!("{name} has {} bytes", section.size()));
        for (row, bytes) in section.data().unwrap().chunks(16).enumerate() {
            lines.insert(format!("{name}+{}: {bytes:02x?}", row * 16));
        }
        for (offset, relocation) in section.relocations() {
            let addend = relocation.addend();
            let target = match relocation.target() {
                RelocationTarget::Symbol(index) => match file.symbol_by_index(index).unwrap() {
                    symbol if symbol.is_local() => place(&symbol, addend),
                    symbol => format!("{}+{addend}", symbol.name().unwrap()),
                },
                _ => addend.to_string(),
            };
            lines.insert(format!("{name}+{offset}: {:?} {target}", relocation.flags()));
        }
    }
    for symbol in file.symbols() {
        let name = symbol.name().unwrap();
        let is_internal = name.is_empty() || name.starts_with(['.', '$']);
        if !is_internal && symbol.kind() != SymbolKind::File {
            let place = place(&symbol, 0);
            lines.insert(format!(
                "{name} at {place}, {} bytes, {:?}",
                symbol.size(),
                symbol.flags()
            ));
        }
    }
    lines
}
