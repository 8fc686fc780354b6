//! The programs that are measured: their sources, their IR and their objects.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use wait4::Wait4;
use xtask::toolchain::{HEXAGON, Toolchain, repository};

use super::halide;

/// An entry of `workloads/programs.toml`.
#[derive(Default, serde::Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Program {
    #[serde(rename = "crate")]
    package: String,
    sources: Vec<String>,
    skip: Vec<String>,
    include: Vec<String>,
    cflags: Vec<String>,
    pub llc_without_pipeliner: Vec<String>,
    /// A C++ program that writes the IR of Halide pipelines.
    halide: Option<String>,
}

/// What one compiler made of one program.
#[derive(Default)]
pub struct Cost {
    pub seconds: f64,
    pub peak_megabytes: f64,
    pub code_bytes: f64,
    /// The packets of a run, or its seconds if it is native. Missing if the output is wrong.
    pub work: Option<f64>,
}

fn workloads() -> PathBuf {
    repository().join("xtask/workloads")
}

/// Where the IR of a program is kept.
pub fn folder(name: &str) -> PathBuf {
    repository().join("target/bench").join(name)
}

pub fn expected_output(name: &str) -> io::Result<Vec<u8>> {
    fs::read(workloads().join(format!("{name}.expected")))
}

/// Every program, provided that `names` are among them.
pub fn programs(names: &[String]) -> io::Result<BTreeMap<String, Program>> {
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

/// The driver and each source file, and the flags that they need.
pub fn sources_and_flags(
    tools: &Toolchain,
    name: &str,
    program: &Program,
) -> io::Result<(Vec<PathBuf>, Vec<String>)> {
    let root = if program.package.is_empty() {
        workloads()
    } else {
        tools.fetch_crate(&program.package)?
    };
    let mut flags = Vec::new();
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
    Ok((sources, flags))
}

/// The IR of the driver and of each source file, at `-O2`.
pub fn make_modules(tools: &Toolchain, name: &str, program: &Program) -> io::Result<Vec<PathBuf>> {
    let (sources, mut flags) = sources_and_flags(tools, name, program)?;
    flags.insert(0, "-O2".into());
    let folder = folder(name).join(tools.platform.architecture);
    fs::create_dir_all(&folder)?;
    let mut modules = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let module = folder.join(format!("{index:03}-{}.ll", stem(source)));
        tools.emit_ir(source, &flags, &module)?;
        modules.push(module);
    }
    if let Some(generator) = &program.halide {
        modules.extend(halide::pipelines(tools, &workloads().join(generator), &folder)?);
    }
    Ok(modules)
}

/// The objects, in `folder`, and the time and memory that they took.
pub fn compile(
    tools: &Toolchain,
    (compiler, level): (&OsStr, &str),
    modules: &[PathBuf],
    without_pipeliner: &[String],
    folder: &Path,
) -> io::Result<(Vec<PathBuf>, Cost)> {
    let mut cost = Cost::default();
    let mut objects = Vec::new();
    for module in modules {
        let object = folder.join(format!("{}.o", stem(module)));
        let mut command = Command::new(compiler);
        if *tools.platform == HEXAGON {
            command.arg("-mattr=-small-data");
        }
        command
            .args(tools.platform.machine_flags)
            .args([level, "-filetype=obj"])
            .arg(module)
            .arg("-o")
            .arg(&object);
        // The name of a module starts with its number.
        if without_pipeliner.iter().any(|file| stem(module)[4..] == *file) {
            command.arg("-enable-pipeliner=false");
        }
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

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
