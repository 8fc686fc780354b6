//! Builds real libraries with seldag and with llc from the same IR, runs both, and prints what each
//! cost.
//!
//! llc takes about three minutes over all of them. Times mean something only on an idle machine.

mod halide;
mod profile;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use wait4::Wait4;
use xtask::toolchain::{CPU, HEXAGON, Toolchain, repository, run as run_command};

/// An entry of `workloads/programs.toml`.
#[derive(Default, serde::Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
struct Program {
    #[serde(rename = "crate")]
    package: String,
    sources: Vec<String>,
    skip: Vec<String>,
    include: Vec<String>,
    cflags: Vec<String>,
    llc_without_pipeliner: Vec<String>,
    /// A C++ program that writes the IR of Halide pipelines.
    halide: Option<String>,
}

/// What one compiler made of one program.
#[derive(Default)]
struct Cost {
    seconds: f64,
    peak_megabytes: f64,
    code_bytes: f64,
    /// Missing if the program's output is wrong.
    packets: Option<f64>,
}

fn workloads() -> PathBuf {
    repository().join("xtask/workloads")
}

/// Where the IR of a program is kept.
fn folder(name: &str) -> PathBuf {
    repository().join("target/bench").join(name)
}

fn expected_output(name: &str) -> io::Result<Vec<u8>> {
    fs::read(workloads().join(format!("{name}.expected")))
}

/// Every program, provided that `names` are among them.
fn programs(names: &[String]) -> io::Result<BTreeMap<String, Program>> {
    let programs: BTreeMap<String, Program> =
        toml::from_str(&fs::read_to_string(workloads().join("programs.toml"))?)
            .map_err(io::Error::other)?;
    match names.iter().find(|name| !programs.contains_key(*name)) {
        Some(unknown) => Err(io::Error::other(format!(
            "there is no program `{unknown}`; there are {:?}",
            programs.keys()
        ))),
        None => Ok(programs),
    }
}

/// The compiler to measure: the one that `SELDAG` names, or a fresh build.
fn seldag() -> io::Result<PathBuf> {
    std::env::var_os("SELDAG").map_or_else(crate::release_build, |path| Ok(path.into()))
}

pub fn profile(name: &String, functions: &[String]) -> io::Result<()> {
    let programs = programs(std::slice::from_ref(name))?;
    profile::show(&Toolchain::install(&HEXAGON)?, &seldag()?, name, &programs[name], functions)
}

/// Both compilers get `level`, such as `-O2`. The IR is the same at every level.
pub fn run(level: &str, names: &[String]) -> io::Result<()> {
    let (programs, tools, seldag) = (programs(names)?, Toolchain::install(&HEXAGON)?, seldag()?);
    println!(
        "| program | seldag, s | llc, s | speed-up | memory | packets | code size |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    let mut columns: [Vec<f64>; 4] = Default::default();
    for (name, program) in
        programs.iter().filter(|(name, _)| names.is_empty() || names.contains(name))
    {
        let modules = make_modules(&tools, name, program)?;
        let ours = measure(&tools, (seldag.as_os_str(), level), name, &modules, &[])?;
        let theirs = measure(
            &tools,
            ("llc-22".as_ref(), level),
            name,
            &modules,
            &program.llc_without_pipeliner,
        )?;
        let packets = ours
            .packets
            .ok_or_else(|| io::Error::other(format!("{name} gives the wrong output")))?;
        let ratios = [
            Some(theirs.seconds / ours.seconds),
            Some(ours.peak_megabytes / theirs.peak_megabytes),
            theirs.packets.map(|theirs| packets / theirs),
            Some(ours.code_bytes / theirs.code_bytes),
        ];
        println!("| {name} | {:.2} | {:.1} | {} |", ours.seconds, theirs.seconds, cells(ratios));
        columns.iter_mut().zip(ratios).for_each(|(column, ratio)| column.extend(ratio));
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

/// The IR of the driver and of each source file, at `-O2`.
fn make_modules(tools: &Toolchain, name: &str, program: &Program) -> io::Result<Vec<PathBuf>> {
    let root = if program.package.is_empty() {
        workloads()
    } else {
        tools.fetch_crate(&program.package)?
    };
    let mut flags = vec!["-O2".to_string()];
    flags.extend(program.include.iter().map(|folder| format!("-I{}", root.join(folder).display())));
    flags.extend(program.cflags.iter().cloned());
    let skipped: Vec<_> = program
        .skip
        .iter()
        .map(|pattern| glob::Pattern::new(pattern))
        .collect::<Result<_, _>>()
        .map_err(io::Error::other)?;
    let mut sources = vec![workloads().join(format!("{name}.c"))];
    for pattern in &program.sources {
        let found =
            glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(&root.to_string_lossy())))
                .map_err(io::Error::other)?;
        let is_wanted = |path: &PathBuf| {
            !skipped
                .iter()
                .any(|skip| path.file_name().is_some_and(|file| skip.matches_path(file.as_ref())))
        };
        sources.extend(found.flatten().filter(is_wanted));
    }
    let folder = folder(name);
    fs::create_dir_all(&folder)?;
    let emit = |(index, source): (usize, &PathBuf)| {
        let module = folder.join(format!("{index:03}-{}.ll", stem(source)));
        tools.emit_ir(source, &flags, &module).map(|()| module)
    };
    let mut modules = sources.iter().enumerate().map(emit).collect::<io::Result<Vec<_>>>()?;
    if let Some(generator) = &program.halide {
        modules.extend(halide::pipelines(tools, &workloads().join(generator), &folder)?);
    }
    Ok(modules)
}

/// The objects, in `folder`, and the time and memory that they took.
fn compile(
    (compiler, level): (&OsStr, &str),
    modules: &[PathBuf],
    without_pipeliner: &[String],
    folder: &Path,
) -> io::Result<(Vec<PathBuf>, Cost)> {
    let (mut cost, mut objects) = (Cost::default(), Vec::new());
    for module in modules {
        let object = folder.join(format!("{}.o", stem(module)));
        let mut command = Command::new(compiler);
        command
            .args([&format!("-mcpu={CPU}"), "-mattr=-small-data", level, "-filetype=obj"])
            .arg(module)
            .arg("-o")
            .arg(&object);
        command.args(
            without_pipeliner
                .iter()
                .find(|&file| stem(module)[4..] == *file)
                .map(|_| "-enable-pipeliner=false"),
        );
        let usage = command.spawn()?.wait4()?;
        if !usage.status.success() {
            return Err(io::Error::other(format!("{command:?}: {}", usage.status)));
        }
        cost.seconds += (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
        cost.peak_megabytes = cost.peak_megabytes.max(usage.rusage.maxrss as f64 / 1e6);
        objects.push(object);
    }
    Ok((objects, cost))
}

fn measure(
    tools: &Toolchain,
    compiler: (&OsStr, &str),
    name: &str,
    modules: &[PathBuf],
    without_pipeliner: &[String],
) -> io::Result<Cost> {
    let scratch = tempfile::tempdir()?;
    let (objects, mut cost) = compile(compiler, modules, without_pipeliner, scratch.path())?;
    let sections = run_command(Command::new("llvm-size-22").arg("-A").args(&objects))?.stdout;
    let code_size = |line: &str| {
        line.strip_prefix(".text")?.split_whitespace().rev().nth(1)?.parse::<f64>().ok()
    };
    cost.code_bytes = String::from_utf8_lossy(&sections).lines().filter_map(code_size).sum();
    cost.packets = count_packets(tools, name, objects, scratch.path())?;
    Ok(cost)
}

fn count_packets(
    tools: &Toolchain,
    name: &str,
    mut objects: Vec<PathBuf>,
    scratch: &Path,
) -> io::Result<Option<f64>> {
    let (counter, program) = (scratch.join("counter.o"), scratch.join("program"));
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

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
