//! Builds seldag with profile-guided optimisation: once with counters, which then count a
//! compilation of real libraries in every mode, and once more with the counts.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::toolchain::{Toolchain, repository, run, run_visibly};

use super::inputs::MODES;
use super::programs::programs;
use crate::cargo::cargo;

/// The other programs of the benchmark stay unseen, so they show the gain fairly.
const TRAINING_PROGRAMS: [&str; 3] = ["zlib", "lua", "kernels"];

/// Gives the path of `seldag`, which has `cargo-seldag` beside it.
pub fn guided_build() -> io::Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    let counts = scratch.path().join("counts");
    train(&build_with("-Cprofile-generate=", &counts)?, &scratch.path().join("object"))?;
    let profile = scratch.path().join("merged.profdata");
    run(Command::new("llvm-profdata-22").arg("merge").arg(&counts).arg("-o").arg(&profile))?;
    build_with("-Cprofile-use=", &profile)
}

fn build_with(flag: &str, path: &Path) -> io::Result<PathBuf> {
    let target = repository().join("target/guided");
    let mut flag = OsString::from(flag);
    flag.push(path);
    // With a named target, build scripts and macros do not get the flag.
    let mut cargo = cargo();
    cargo.args(["build", "--release", "--package", "seldag", "--target", "host-tuple"]);
    run_visibly(cargo.arg("--target-dir").arg(&target).env("CARGO_ENCODED_RUSTFLAGS", flag))?;
    let host = run(Command::new("rustc").args(["--print", "host-tuple"]))?.stdout;
    Ok(target.join(String::from_utf8_lossy(&host).trim()).join("release/seldag"))
}

fn train(seldag: &Path, object: &Path) -> io::Result<()> {
    let programs = programs(&[])?;
    for mode in &MODES {
        let tools = Toolchain::install(mode.platform)?;
        for name in TRAINING_PROGRAMS {
            for input in mode.inputs(&tools, name, &programs[name])? {
                run(Command::new(seldag).args(input.arguments(object)))?;
            }
        }
    }
    Ok(())
}
