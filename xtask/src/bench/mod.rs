//! Builds real libraries with seldag and with llc from the same IR, runs both, and prints what each
//! cost.
//!
//! llc takes about three minutes over all of them. Times mean something only on an idle machine.

pub mod builds;
mod chart;
mod halide;
mod inputs;
pub mod instructions;
mod profile;
mod programs;
pub mod training;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use wait4::Wait4;
use xtask::toolchain::{HEXAGON, Platform, Toolchain, repository, run as run_command};

use self::programs::{Cost, compile, expected_output, make_modules, programs};

/// The compiler to measure: the one that `SELDAG` names, or a fresh build.
fn seldag() -> io::Result<PathBuf> {
    std::env::var_os("SELDAG").map_or_else(crate::cargo::release_build, |path| Ok(path.into()))
}

pub fn profile(name: &String, functions: &[String]) -> io::Result<()> {
    let programs = programs(std::slice::from_ref(name))?;
    profile::show(&Toolchain::install(&HEXAGON)?, &seldag()?, name, &programs[name], functions)
}

/// Both compilers get `level`, such as `-O2`. The IR is the same at every level.
pub fn run(platform: &'static Platform, level: &str, names: &[String]) -> io::Result<()> {
    let programs = programs(names)?;
    let tools = Toolchain::install(platform)?;
    let seldag = seldag()?;
    let work = if platform.is_native() { "run time" } else { "packets" };
    println!("| program | seldag, s | llc, s | speed-up | memory | {work} | code size |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut columns: [Vec<f64>; 4] = Default::default();
    for (name, program) in &programs {
        let is_wanted = names.is_empty() || names.contains(name);
        if !is_wanted || (platform.is_native() && name.starts_with("hvx-")) {
            continue;
        }
        let modules = make_modules(&tools, name, program)?;
        let ours = measure(&tools, (seldag.as_os_str(), level), name, &modules, &[])?;
        let theirs = measure(
            &tools,
            ("llc-22".as_ref(), level),
            name,
            &modules,
            &program.llc_without_pipeliner,
        )?;
        let work =
            ours.work.ok_or_else(|| io::Error::other(format!("{name} gives the wrong output")))?;
        let ratios = [
            Some(theirs.seconds / ours.seconds),
            Some(ours.peak_megabytes / theirs.peak_megabytes),
            theirs.work.map(|theirs| work / theirs),
            Some(ours.code_bytes / theirs.code_bytes),
        ];
        println!("| {name} | {:.2} | {:.1} | {} |", ours.seconds, theirs.seconds, cells(ratios));
        for (column, ratio) in columns.iter_mut().zip(ratios) {
            column.extend(ratio);
        }
    }
    let mean = |column: Vec<f64>| {
        (!column.is_empty()).then(|| column.iter().product::<f64>().powf(1.0 / column.len() as f64))
    };
    println!("| geometric mean | | | {} |", cells(columns.map(mean)));
    Ok(())
}

fn cells(ratios: [Option<f64>; 4]) -> String {
    ratios
        .map(|ratio| ratio.map_or("llc's is wrong".into(), |ratio| format!("{ratio:.2}")))
        .join(" | ")
}

fn measure(
    tools: &Toolchain,
    compiler: (&OsStr, &str),
    name: &str,
    modules: &[PathBuf],
    without_pipeliner: &[String],
) -> io::Result<Cost> {
    let scratch = tempfile::tempdir()?;
    let (objects, mut cost) = compile(tools, compiler, modules, without_pipeliner, scratch.path())?;
    let sections = run_command(Command::new("llvm-size-22").arg("-A").args(&objects))?.stdout;
    let code_size = |line: &str| {
        line.strip_prefix(".text")?.split_whitespace().rev().nth(1)?.parse::<f64>().ok()
    };
    cost.code_bytes = String::from_utf8_lossy(&sections).lines().filter_map(code_size).sum();
    cost.work = if tools.platform.is_native() {
        time_runs(tools, name, &objects, scratch.path())?
    } else {
        count_packets(tools, name, objects, scratch.path())?
    };
    Ok(cost)
}

/// The least CPU time of many runs, which noise can only lengthen.
fn time_runs(
    tools: &Toolchain,
    name: &str,
    objects: &[PathBuf],
    scratch: &Path,
) -> io::Result<Option<f64>> {
    const RUNS: usize = 40;
    let program = scratch.join("program");
    tools.link(objects, &program)?;
    let output = tools.emulator(&program).output()?;
    if !output.status.success() || output.stdout != expected_output(name)? {
        return Ok(None);
    }
    let mut least = f64::INFINITY;
    for _ in 0..RUNS {
        let usage = Command::new(&program).stdout(Stdio::null()).spawn()?.wait4()?.rusage;
        least = least.min((usage.utime + usage.stime).as_secs_f64());
    }
    Ok(Some(least))
}

fn count_packets(
    tools: &Toolchain,
    name: &str,
    mut objects: Vec<PathBuf>,
    scratch: &Path,
) -> io::Result<Option<f64>> {
    let counter = scratch.join("counter.o");
    let program = scratch.join("program");
    run_command(
        tools
            .clang()
            .args(["-O2", "-c"])
            .arg(repository().join("xtask/runtime/count_packets.c"))
            .arg("-o")
            .arg(&counter),
    )?;
    objects.push(counter);
    tools.link(&objects, &program)?;
    let output = tools.emulator(&program).output()?;
    let is_right = output.status.success() && output.stdout == expected_output(name)?;
    let count = String::from_utf8_lossy(&output.stderr)
        .lines()
        .find_map(|line| line.strip_prefix("packets ")?.parse().ok());
    Ok(count.filter(|_| is_right))
}
