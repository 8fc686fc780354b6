//! Times whole builds, front end included, beside clang and rustc at three levels each, and then
//! the programs that they make.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wait4::Wait4;
use xtask::toolchain::{self, Toolchain, X86_64, repository};

use super::chart::{self, Panel, Series};
use super::programs::{Program, expected_output, folder, programs, sources_and_flags};
use super::{seldag, time_runs};
use crate::cargo::cargo;

/// Whether seldag takes part, and the level.
const BUILDS: [(bool, &str); 6] =
    [(false, "0"), (false, "1"), (false, "2"), (true, "0"), (true, "1"), (true, "2")];

/// The seconds of the build and of a run, for each of [`BUILDS`].
type Times = Vec<[f64; 2]>;

/// The name of the Rust program.
const RUST: &str = "words";

pub fn run(names: &[String]) -> io::Result<()> {
    let tools = Toolchain::install(&X86_64)?;
    let seldag = seldag()?;
    let c_names: Vec<String> = names.iter().filter(|&name| name != RUST).cloned().collect();
    let programs = programs(&c_names)?;
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|other| other == name);
    println!("| program | compiler | build, s | run, ms |");
    println!("|---|---|--:|--:|");
    let mut c_times = Vec::new();
    let mut measured = Vec::new();
    for (name, program) in &programs {
        if is_wanted(name) && !name.starts_with("hvx-") {
            c_times.push(measure_c(&tools, &seldag, name, program)?);
            measured.push(name.as_str());
        }
    }
    let mut panels = Vec::new();
    if !c_times.is_empty() {
        let title = format!("C: {}", measured.join(", "));
        panels.push(panel(title, ["clang", "seldag cc"], &c_times));
    }
    if is_wanted(RUST) {
        let title = "Rust: a program with regex and serde_json".into();
        panels.push(panel(title, ["cargo", "cargo seldag"], &[measure_rust(&seldag)?]));
    }
    let picture = folder("builds.svg");
    fs::create_dir_all(folder(""))?;
    fs::write(&picture, chart::draw(&panels))?;
    println!("the picture is in {}", picture.display());
    Ok(())
}

/// The geometric means over some programs.
fn panel(title: String, [theirs, ours]: [&'static str; 2], programs: &[Times]) -> Panel {
    let mean = |build: usize, column: usize| {
        let product: f64 = programs.iter().map(|times| times[build][column]).product();
        product.powf(1.0 / programs.len() as f64)
    };
    let mut series = [theirs, ours].map(|compiler| Series { compiler, points: Vec::new() });
    for (build, (is_ours, _)) in BUILDS.into_iter().enumerate() {
        series[usize::from(is_ours)].points.push([mean(build, 0), mean(build, 1)]);
    }
    Panel { title, series }
}

/// The CPU time of a command, with the processes that it starts.
fn seconds(command: &mut Command) -> io::Result<f64> {
    let usage = command.stdout(Stdio::null()).spawn()?.wait4()?;
    if !usage.status.success() {
        return Err(io::Error::other(format!("{command:?}: {}", usage.status)));
    }
    Ok((usage.rusage.utime + usage.rusage.stime).as_secs_f64())
}

fn measure_c(tools: &Toolchain, seldag: &Path, name: &str, program: &Program) -> io::Result<Times> {
    let (sources, flags) = sources_and_flags(tools, name, program)?;
    let mut times = Times::new();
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
        times.push([total, run]);
    }
    Ok(times)
}

fn measure_rust(seldag: &Path) -> io::Result<Times> {
    const RUNS: usize = 10;
    let project = repository().join("xtask/workloads").join(RUST);
    toolchain::run(cargo().args(["fetch", "--locked"]).current_dir(&project))?;
    let mut times = Times::new();
    for (is_ours, level) in BUILDS {
        let target = tempfile::tempdir()?;
        let program =
            if is_ours { seldag.with_file_name("cargo-seldag") } else { PathBuf::from("cargo") };
        let mut cargo = Command::new(program);
        cargo.args(is_ours.then_some("seldag")).current_dir(&project);
        cargo.args(["build", "--quiet", "--release", "--target-dir"]).arg(target.path());
        let total = seconds(cargo.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", level))?;

        let built =
            target.path().join(if is_ours { "seldag/release" } else { "release" }).join(RUST);
        if toolchain::run(&mut Command::new(&built))?.stdout != expected_output(RUST)? {
            return Err(io::Error::other(format!("{RUST} gives the wrong output")));
        }
        let mut run = f64::INFINITY;
        for _ in 0..RUNS {
            run = run.min(seconds(&mut Command::new(&built))?);
        }
        let compiler = if is_ours { "cargo seldag" } else { "cargo" };
        println!("| {RUST} | {compiler}, opt-level {level} | {total:.1} | {:.1} |", 1e3 * run);
        times.push([total, run]);
    }
    Ok(times)
}
