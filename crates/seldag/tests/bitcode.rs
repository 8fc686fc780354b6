//! Text and bitcode of one module give the same object.

use std::fs;
use std::path::Path;
use std::process::Command;

use seldag::{FileType, Options};
use xtask::toolchain::{Toolchain, run};

fn assert_same_object(text: &Path) {
    let bitcode = run(Command::new("llvm-as-22").arg(text).args(["-o", "-"])).unwrap().stdout;
    let options = Options::new().with_triple("hexagon-unknown-linux-musl").with_file_type(FileType::Object);
    let [from_text, from_bitcode] = [fs::read(text).unwrap(), bitcode].map(|input| {
        seldag::compile("module", input, &options, &mut std::io::sink()).unwrap_or_else(|error| panic!("{error}"))
    });
    assert!(from_text == from_bitcode, "{} differs", text.display());
}

#[test]
fn compiled_programs() {
    let (tools, scratch) = (Toolchain::install().unwrap(), tempfile::tempdir().unwrap());
    for name in ["calls.c", "control.c", "floats.c", "memory.c", "symbols.c", "inline_assembly.c"] {
        let (source, text) = (Path::new("tests/programs").join(name), scratch.path().join(name).with_extension("ll"));
        tools.emit_ir(&source, &["-O2", "-g"], &text).unwrap();
        assert_same_object(&text);
    }
}

#[test]
fn globals_in_any_order() {
    let text = tempfile::NamedTempFile::new().unwrap();
    let module = "define ptr @first() {\nret ptr @last\n}\n@other = alias i8, ptr @first\n@last = global ptr @other";
    // The assembler would name the module after its file.
    fs::write(&text, format!("source_filename = \"order\"\n{module}")).unwrap();
    assert_same_object(text.path());
}
