//! Has Halide, from PyPI, turn pipelines into IR for HVX.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::toolchain::{Toolchain, run};

const VERSION: &str = "21.0.0";
const TARGET: &str = "hexagon-32-noos-hvx-no_runtime-no_asserts-no_bounds_query";

/// Builds and runs `generator`, which writes a module for each pipeline into `folder` and prints
/// its path.
pub fn pipelines(tools: &Toolchain, generator: &Path, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let packages = tools.cached(&format!("halide-{VERSION}"));
    tools.make_once(&packages, |staged| {
        let flags = ["install", "--quiet", "--no-deps", &format!("halide=={VERSION}"), "--target"];
        run(Command::new("pip3").args(flags).arg(staged)).map(drop)
    })?;
    let [headers, libraries] = ["halide/include", "halide/lib64"].map(|part| packages.join(part));
    let program = folder.join("generator");
    let mut compiler = Command::new("c++");
    compiler
        .arg("-std=c++17")
        .arg("-I")
        .arg(headers)
        .arg(generator)
        .arg("-L")
        .arg(&libraries)
        .arg("-lHalide");
    run(compiler.arg("-o").arg(&program))?;
    let listing =
        run(Command::new(program).env("LD_LIBRARY_PATH", libraries).arg(TARGET).arg(folder))?
            .stdout;
    Ok(String::from_utf8_lossy(&listing).lines().map(PathBuf::from).collect())
}
