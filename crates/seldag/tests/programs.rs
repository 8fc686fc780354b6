//! Compiles each file in `programs/` in several ways, links it, and runs it natively or under
//! QEMU.
//!
//! A program must exit with status 0. If `NAME.expected` exists, it must print that; otherwise a C
//! or C++ program that prints anything must print what it does when the host's compiler builds it.
//! The comment lines `cflags:` and `flags:` add flags for clang and for seldag, and `only:` keeps a
//! program to the architectures that start so. `scalar:` gives the reason why one cannot be built
//! for scalable vector registers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use xtask::toolchain::{HEXAGON, Platform, RISCV32, RISCV64, Toolchain, X86_64, run};

/// One way to build a program.
struct Mode {
    platform: &'static Platform,
    name: &'static str,
    cflags: &'static str,
    flags: &'static str,
    needs_newer_qemu: bool,
    /// The length of the vector registers, if it needs those.
    vector_bits: Option<u32>,
}

const fn mode(
    platform: &'static Platform,
    name: &'static str,
    cflags: &'static str,
    flags: &'static str,
) -> Mode {
    Mode { platform, name, cflags, flags, needs_newer_qemu: false, vector_bits: None }
}

const MODES: &[Mode] = &[
    mode(&HEXAGON, "O0", "-O0", "-O0"),
    mode(&HEXAGON, "O2", "-O2", "-O2"),
    mode(&HEXAGON, "assembly", "-O3", "-O3 -filetype=asm"),
    mode(&HEXAGON, "small-pie", "-Os -fPIE", "-relocation-model=pic"),
    mode(&HEXAGON, "v60", "-O1 -mcpu=hexagonv60", "-O1 -mcpu=hexagonv60"),
    mode(&HEXAGON, "hexagon-optimizer", "-O2 -Xclang -disable-llvm-passes", "-optimize-ir"),
    mode(&RISCV32, "rv32imac", "-O2", "-O2"),
    mode(&RISCV32, "rv32i-O0", "-O0 -march=rv32i", "-O0 -mattr=-m,-a,-c"),
    mode(&RISCV32, "rv32imafc-assembly", "-O3 -g -march=rv32imafc", "-mattr=+f -filetype=asm"),
    mode(
        &RISCV32,
        "rv32gc-small-pie",
        "-Os -fPIE -march=rv32gc",
        "-mattr=+d -relocation-model=pic",
    ),
    Mode {
        needs_newer_qemu: true,
        ..mode(
            &RISCV32,
            "microcontroller",
            "-Oz -march=rv32imac_zba_zbb_zbs_zcb_zcmp",
            "-mattr=+zba,+zbb,+zbs,+zcb,+zcmp",
        )
    },
    mode(&RISCV64, "rv64gc", "-O2 -g", "-O2"),
    Mode {
        needs_newer_qemu: true,
        ..mode(
            &RISCV64,
            "scalar-extensions",
            "-O2 -march=rvb23u64_zfh_zabha_zacas_zbc_zkn_zks",
            "-mattr=+rvb23u64,+zfh,+zabha,+zacas,+zbc,+zkn,+zks",
        )
    },
    Mode {
        vector_bits: Some(256),
        ..mode(&RISCV64, "rva23", "-O3 -g -march=rva23u64 -ffp-contract=off", "-mattr=+rva23u64")
    },
    mode(&RISCV64, "rv64ifd-medium", "-O1 -march=rv64ifd", "-mattr=-m,-a,-c -code-model=medium"),
    mode(
        &RISCV64,
        "rv64gc-O0-pie-assembly",
        "-O0 -fPIE",
        "-O0 -relocation-model=pic -filetype=asm",
    ),
    mode(&X86_64, "x86-64-optimizer", "-O2 -g -Xclang -disable-llvm-passes", "-optimize-ir"),
    mode(&X86_64, "x86-64-O0", "-O0", "-O0"),
    mode(&X86_64, "x86-64-pic", "-O2 -g -fPIC", "-O2 -relocation-model=pic"),
    mode(&X86_64, "x86-64-v2-assembly", "-Os -march=x86-64-v2", "-mcpu=x86-64-v2 -filetype=asm"),
    mode(&X86_64, "x86-64-v3", "-O3 -march=x86-64-v3 -ffp-contract=off", "-O3 -mcpu=x86-64-v3"),
];

fn main() -> std::io::Result<()> {
    let mut trials = Vec::new();
    for modes in MODES.chunk_by(|first, second| first.platform == second.platform) {
        let tools = Arc::new(Toolchain::find_for(modes[0].platform)?);
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs"))? {
            let source = entry?.path();
            let text = fs::read_to_string(&source)?;
            let is_meant = directive(&text, "only:").is_none_or(|only| {
                only.iter().any(|name| tools.platform.architecture.starts_with(name))
            });
            if !is_meant || source.extension().is_none_or(|kind| kind == "expected") {
                continue;
            }
            for mode in modes {
                if mode.vector_bits.is_some() && directive(&text, "scalar:").is_some() {
                    continue;
                }
                let tools = tools.clone();
                let source = source.clone();
                let name =
                    format!("{} {}", source.file_name().unwrap_or_default().display(), mode.name);
                trials.push(Trial::test(name, move || check(&tools, &source, mode)));
            }
        }
    }
    trials.sort_by(|first, second| first.name().cmp(second.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn check(tools: &Toolchain, source: &Path, mode: &Mode) -> Result<(), Failed> {
    let text = fs::read_to_string(source)?;
    let scratch = tempfile::tempdir()?;
    let program = build(tools, source, &text, mode, scratch.path())?;
    let mut emulator = if let Some(bits) = mode.vector_bits {
        tools.vector_emulator(&program, bits)?
    } else if mode.needs_newer_qemu {
        tools.newer_emulator(&program)?
    } else {
        tools.emulator(&program)
    };
    let printed = run(&mut emulator)?.stdout;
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
    let comments =
        text.lines().filter_map(|line| line.strip_prefix("// ").or(line.strip_prefix("; ")));
    comments
        .filter_map(|comment| comment.strip_prefix(name))
        .map(|rest| rest.split_whitespace().collect())
        .next()
}

fn is_c(source: &Path) -> bool {
    source.extension().is_some_and(|kind| kind == "c" || kind == "cpp")
}

fn build(
    tools: &Toolchain,
    source: &Path,
    text: &str,
    mode: &Mode,
    scratch: &Path,
) -> Result<PathBuf, Failed> {
    let [mut module, output, mut object, program] =
        ["module.ll", "output", "assembled.o", "program"].map(|name| scratch.join(name));
    if is_c(source) {
        let own = directive(text, "cflags:").unwrap_or_default();
        tools.emit_ir(source, &mode.cflags.split(' ').chain(own).collect::<Vec<_>>(), &module)?;
    } else {
        module = source.into();
    }
    let mut seldag = Command::new(env!("CARGO_BIN_EXE_seldag"));
    seldag.args(["-filetype=obj", "-verify-machineinstrs"]);
    if !is_c(source) {
        seldag.arg(format!("-mtriple={}", tools.platform.triple()));
    }
    seldag
        .args(tools.platform.machine_flags)
        .args(mode.flags.split(' '))
        .args(directive(text, "flags:").unwrap_or_default());
    run(seldag.arg(module).arg("-o").arg(&output))?;
    if mode.flags.contains("-filetype=asm") {
        tools.assemble(&output, &object)?;
    } else {
        object = output;
    }
    tools.link(&[object], &program)?;
    Ok(program)
}

fn expected_output(source: &Path, prints: bool, scratch: &Path) -> Result<Option<Vec<u8>>, Failed> {
    let stated = source.with_extension("expected");
    let native = scratch.join("native");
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
