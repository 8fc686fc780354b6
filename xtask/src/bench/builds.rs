//! Times whole builds, front end included, beside clang and rustc at three levels each, and then
//! the programs that they make.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wait4::Wait4;
use xtask::toolchain::{Toolchain, X86_64, repository};

use super::programs::{Program, programs, sources_and_flags};
use super::{seldag, time_runs};

/// Whether seldag takes part, and the level.
const BUILDS: [(bool, &str); 6] =
    [(false, "0"), (false, "1"), (false, "2"), (true, "0"), (true, "1"), (true, "2")];

/// The name of the Rust workload: seldag itself, which is then timed on a module of SQLite.
const RUST: &str = "seldag";

pub fn run(names: &[String]) -> io::Result<()> {
    let tools = Toolchain::install(&X86_64)?;
    let seldag = seldag()?;
    let c_names: Vec<String> = names.iter().filter(|&name| name != RUST).cloned().collect();
    let programs = programs(&c_names)?;
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|other| other == name);
    println!("| program | compiler | build, s | run, ms |");
    println!("|---|---|--:|--:|");
    for (name, program) in &programs {
        if is_wanted(name) && !name.starts_with("hvx-") {
            measure_c(&tools, &seldag, name, program)?;
        }
    }
    if is_wanted(RUST) {
        measure_rust(&tools, &seldag, &programs["sqlite"])?;
    }
    Ok(())
}

/// The CPU time of a command, with the processes that it starts.
fn seconds(command: &mut Command) -> io::Result<f64> {
    let usage = command.stdout(Stdio::null()).spawn()?.wait4()?;
    if !usage.status.success() {
        return Err(io::Error::other(format!("{command:?}: {}", usage.status)));
    }
    Ok((usage.rusage.utime + usage.rusage.stime).as_secs_f64())
}

fn measure_c(tools: &Toolchain, seldag: &Path, name: &str, program: &Program) -> io::Result<()> {
    let (sources, flags) = sources_and_flags(tools, name, program)?;
    for (is_ours, level) in BUILDS {
        let scratch = tempfile::tempdir()?;
        let driver: Vec<OsString> =
            if is_ours { vec![seldag.into(), "cc".into()] } else { vec!["clang-22".into()] };
        let mut objects = Vec::new();
        let mut total = 0.0;
        for (index, source) in sources.iter().enumerate() {
            let object = scratch.path().join(format!("{index}.o"));
            let mut command = Command::new(&driver[0]);
            command
                .args(&driver[1..])
                .args(tools.clang_flags())
                .args(&flags)
                .arg(format!("-O{level}"));
            total += seconds(command.arg("-c").arg(source).arg("-o").arg(&object))?;
            objects.push(object);
        }
        let run = time_runs(tools, name, &objects, scratch.path())?;
        let run = run.ok_or_else(|| io::Error::other(format!("{name} gives the wrong output")))?;
        let compiler = if is_ours { "seldag cc" } else { "clang" };
        println!("| {name} | {compiler} -O{level} | {total:.2} | {:.1} |", 1e3 * run);
    }
    Ok(())
}

fn measure_rust(tools: &Toolchain, seldag: &Path, sqlite: &Program) -> io::Result<()> {
    const RUNS: usize = 3;
    let (sources, flags) = sources_and_flags(tools, "sqlite", sqlite)?;
    let folder = tempfile::tempdir()?;
    let module = folder.path().join("sqlite3.ll");
    tools.emit_ir(&sources[1], &[&flags[..], &["-O2".into()]].concat(), &module)?;
    for (is_ours, level) in BUILDS {
        let target = tempfile::tempdir()?;
        let program =
            if is_ours { seldag.with_file_name("cargo-seldag") } else { PathBuf::from("cargo") };
        let mut cargo = Command::new(program);
        cargo.args(is_ours.then_some("seldag")).current_dir(repository());
        cargo
            .args(["build", "--quiet", "--release", "--bin", "seldag", "--target-dir"])
            .arg(target.path());
        // Cargo's own defaults for a release, and no cache.
        cargo
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", level)
            .env("CARGO_PROFILE_RELEASE_LTO", "false");
        cargo.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", if is_ours { "1" } else { "16" });
        let total = seconds(cargo.env("SELDAG_CACHE_SIZE", "0"))?;
        let built =
            target.path().join(if is_ours { "seldag/release/seldag" } else { "release/seldag" });
        let mut run = f64::INFINITY;
        for _ in 0..RUNS {
            run = run
                .min(seconds(Command::new(&built).args(["-j1", "-filetype=null"]).arg(&module))?);
        }
        let compiler = if is_ours { "cargo seldag" } else { "cargo" };
        println!("| {RUST} | {compiler}, opt-level {level} | {total:.1} | {:.0} |", 1e3 * run);
    }
    Ok(())
}
