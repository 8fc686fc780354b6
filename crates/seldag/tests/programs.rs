//! Compiles each file in `programs/` in several ways, links it, and runs it under QEMU.
//!
//! A program must exit with status 0. If `NAME.expected` exists, it must print that; otherwise a C or C++ program that
//! prints anything must print what it does when the host's compiler builds it. The comment lines `cflags:` and
//! `flags:` add flags for clang and for seldag.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use xtask::toolchain::{CPU, Toolchain, run};

/// One way to build a program.
struct Mode {
    name: &'static str,
    cflags: &'static [&'static str],
    flags: &'static [&'static str],
}

const MODES: &[Mode] = &[
    Mode { name: "O0", cflags: &["-O0"], flags: &["-O0", "-filetype=obj"] },
    Mode { name: "O2", cflags: &["-O2"], flags: &["-O2", "-filetype=obj"] },
    Mode { name: "assembly", cflags: &["-O3"], flags: &["-O3", "-filetype=asm"] },
    Mode { name: "small-pie", cflags: &["-Os", "-fPIE"], flags: &["-relocation-model=pic", "-filetype=obj"] },
    Mode { name: "v60", cflags: &["-O1", "-mcpu=hexagonv60"], flags: &["-O1", "-mcpu=hexagonv60", "-filetype=obj"] },
];

fn main() -> std::io::Result<()> {
    let tools = Arc::new(Toolchain::install()?);
    let mut trials = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs"))? {
        let source = entry?.path();
        for mode in MODES.iter().filter(|_| source.extension().is_some_and(|kind| kind != "expected")) {
            let (tools, source) = (tools.clone(), source.clone());
            let name = format!("{} {}", source.file_name().unwrap_or_default().display(), mode.name);
            trials.push(Trial::test(name, move || check(&tools, &source, mode)));
        }
    }
    trials.sort_by(|first, second| first.name().cmp(second.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn check(tools: &Toolchain, source: &Path, mode: &Mode) -> Result<(), Failed> {
    let (text, scratch) = (fs::read_to_string(source)?, tempfile::tempdir()?);
    let program = build(tools, source, &text, mode, scratch.path())?;
    let printed = run(&mut tools.emulator(&program))?.stdout;
    match expected_output(source, text.contains("printf("), scratch.path())? {
        Some(expected) if expected != printed => Err(format!(
            "expected:\n{}\nprinted:\n{}",
            String::from_utf8_lossy(&expected),
            String::from_utf8_lossy(&printed)
        )
        .into()),
        _ => Ok(()),
    }
}

/// The words after `name` in a comment line.
fn directive<'a>(text: &'a str, name: &str) -> Option<Vec<&'a str>> {
    let comments = text.lines().filter_map(|line| line.strip_prefix("// ").or(line.strip_prefix("; ")));
    comments.filter_map(|comment| comment.strip_prefix(name)).map(|rest| rest.split_whitespace().collect()).next()
}

fn is_c(source: &Path) -> bool {
    source.extension().is_some_and(|kind| kind == "c" || kind == "cpp")
}

fn build(tools: &Toolchain, source: &Path, text: &str, mode: &Mode, scratch: &Path) -> Result<PathBuf, Failed> {
    let [mut module, output, mut object, program] =
        ["module.ll", "output", "assembled.o", "program"].map(|name| scratch.join(name));
    if is_c(source) {
        tools.emit_ir(source, &[mode.cflags, &directive(text, "cflags:").unwrap_or_default()].concat(), &module)?;
    } else {
        module = source.into();
    }
    let mut seldag = Command::new(env!("CARGO_BIN_EXE_seldag"));
    seldag
        .args([&format!("-mcpu={CPU}"), "-verify-machineinstrs"])
        .args(mode.flags)
        .args(directive(text, "flags:").unwrap_or_default());
    run(seldag.arg(module).arg("-o").arg(&output))?;
    if mode.flags.contains(&"-filetype=asm") {
        tools.assemble(&output, &object)?;
    } else {
        object = output;
    }
    tools.link(&[object], &program)?;
    Ok(program)
}

fn expected_output(source: &Path, prints: bool, scratch: &Path) -> Result<Option<Vec<u8>>, Failed> {
    let (stated, native) = (source.with_extension("expected"), scratch.join("native"));
    if stated.exists() {
        return Ok(Some(fs::read(stated)?));
    }
    if !is_c(source) || !prints {
        return Ok(None);
    }
    run(Command::new(if source.extension() == Some("c".as_ref()) { "cc" } else { "c++" })
        .args(["-O1", "-w", "-funsigned-char", "-ffp-contract=off"])
        .arg(source)
        .args(["-lm", "-o"])
        .arg(&native))?;
    Ok(Some(run(&mut Command::new(native))?.stdout))
}
