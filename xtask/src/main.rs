//! Development tasks: `cargo xtask TASK`.

mod bench;
mod cargo;
mod dist;
mod hexagon_table;
mod linux;

use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};

use xtask::toolchain::{
    self, HEXAGON, Platform, RISCV32, RISCV64, Toolchain, X86_64, ZLIB_CRATE, packages, repository,
};

use crate::cargo::{cargo, release_build};

const USAGE: &str = "usage: cargo xtask TASK

  example         compile examples/hello.c with seldag, and run it natively and under QEMU
  setup           install what the tests need; `cargo test` itself installs nothing
  test [ARGS]     set up, and run all the tests with ARGS
  bless           write the expected output of the file tests and the snapshots anew
  lint-page       check the types of the script of `seldag view`, and lint it
  prove           have z3 prove the integer rules of the optimiser, the legalizer and the combiner
  rvv             check every RISC-V vector intrinsic and operation under QEMU
  bench [--native] [-O0] [NAMES]
                  measure seldag beside llc-22 on real libraries, for Hexagon or for x86-64
  bench --builds [NAMES]
                  time whole builds and their programs, beside clang and rustc at three levels
  bench --instructions [NAMES]
                  count the instructions that seldag executes, and compare with the last count
  bench --jit     measure the time from IR to a function that can be called
  bench --profile NAME [FUNCTIONS]
                  show the packets that each function runs beside llc's, or the code of
                  FUNCTIONS with its counts
  linux [ARCHS]   build Linux with `seldag cc`, and boot the kernel for RISC-V
  dist            build the command with profile-guided optimisation, and pack it with its
                  completions and its manual page in target/dist
  sysroot         install the tools, and print the path of a sysroot for Hexagon
  hexagon-table   derive Hexagon's instruction table again";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("example", [])) => example(),
        Some(("setup", [])) => setup(),
        Some(("bless", [])) => bless(),
        Some(("test", rest)) => test(rest),
        Some(("lint-page", [])) => lint_page(),
        Some(("dist", [])) => bench::training::guided_build()
            .and_then(|seldag| dist::pack(&seldag))
            .map(|archive| println!("{}", archive.display())),
        Some(("prove", [])) => prove(),
        Some(("rvv", [])) => check_vectors(),
        Some(("bench", [flag, name, functions @ ..])) if flag == "--profile" => {
            bench::profile(name, functions)
        }
        Some(("bench", [flag, names @ ..])) if flag == "--instructions" => {
            bench::instructions::run(names)
        }
        Some(("bench", [flag])) if flag == "--jit" => bench_jit(),
        Some(("bench", [flag, names @ ..])) if flag == "--builds" => bench::builds::run(names),
        Some(("bench", [flag, rest @ ..])) if flag == "--native" => bench_on(&X86_64, rest),
        Some(("bench", rest)) => bench_on(&HEXAGON, rest),
        Some(("sysroot", [])) => {
            Toolchain::install(&HEXAGON).map(|tools| println!("{}", tools.sysroot().display()))
        }
        Some(("linux", architectures)) => linux::run(architectures),
        Some(("hexagon-table", [])) => hexagon_table::generate(),
        _ => Err(io::Error::other(USAGE)),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn bench_on(platform: &'static Platform, arguments: &[String]) -> io::Result<()> {
    match arguments {
        [level, names @ ..] if level.starts_with("-O") => bench::run(platform, level, names),
        names => bench::run(platform, "-O2", names),
    }
}

fn check_vectors() -> io::Result<()> {
    setup()?;
    let arguments = ["test", "--package", "seldag", "--test", "rvv"];
    toolchain::run_visibly(cargo().env("SELDAG_RVV_ALL", "1").args(arguments))
}

fn bench_jit() -> io::Result<()> {
    let seldag = release_build()?;
    for level in ["-O0", "-O2"] {
        println!("examples/ten.ll at {level}");
        let mut run = Command::new(&seldag);
        run.args(["run", level, "-measure-latency=10000"]);
        toolchain::run_visibly(run.arg(repository().join("examples/ten.ll")))?;
    }
    Ok(())
}

fn example() -> io::Result<()> {
    let seldag = release_build()?;
    if cfg!(target_arch = "x86_64") {
        eprintln!("compiling examples/hello.c for this machine, and running it");
        run_example(&seldag, &Toolchain::install_for_c(&X86_64)?)?;
    }
    eprintln!("compiling examples/hello.c for Hexagon, and running it under QEMU");
    run_example(&seldag, &Toolchain::install_for_c(&HEXAGON)?)
}

fn run_example(seldag: &Path, tools: &Toolchain) -> io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let [module, object, program] =
        ["hello.ll", "hello.o", "hello"].map(|name| scratch.path().join(name));
    tools.emit_ir(&repository().join("examples/hello.c"), &["-O2"], &module)?;
    toolchain::run(
        Command::new(seldag).args(["-O2", "-filetype=obj"]).arg(&module).arg("-o").arg(&object),
    )?;
    tools.link(&[object], &program)?;
    toolchain::run_visibly(&mut tools.emulator(&program))
}

fn setup() -> io::Result<()> {
    packages::install(
        &[packages::FOR_PROGRAMS, packages::FOR_PROOFS, packages::FOR_OTHER_TESTS].concat(),
    )?;
    for platform in [&HEXAGON, &RISCV32, &RISCV64] {
        Toolchain::install(platform)?;
    }
    let tools = Toolchain::find()?;
    tools.fetch_crate(ZLIB_CRATE)?;
    tools.install_newer_qemu()?;
    tools.install_rust_sources()
}

fn bless() -> io::Result<()> {
    let arguments =
        ["test", "--quiet", "--package", "seldag", "--test", "filetests", "--test", "snapshots"];
    toolchain::run_visibly(cargo().env("UPDATE_EXPECT", "1").args(arguments))
}

fn test(arguments: &[String]) -> io::Result<()> {
    setup()?;
    toolchain::run_visibly(cargo().args(["test", "--workspace"]).args(arguments))
}

fn lint_page() -> io::Result<()> {
    const PACKAGES: [&str; 2] = ["typescript@7.1.2", "oxlint@1.99.0"];
    packages::install(packages::FOR_LINTS)?;
    let tools = Toolchain::new(&HEXAGON)?;
    let script = repository().join("crates/cli/src/view/page.js");
    let folder = tools.cached(&PACKAGES.join("-"));
    tools.make_once(&folder, |folder| {
        toolchain::run(
            Command::new("npm")
                .args(["install", "--ignore-scripts", "--prefix"])
                .arg(folder)
                .args(PACKAGES),
        )
        .map(drop)
    })?;
    let checks = [
        (
            "tsc",
            "--allowJs --checkJs --noEmit --strict --noUnusedLocals --target es2024 \
                 --moduleDetection force",
        ),
        ("oxlint", "--deny correctness --deny suspicious --deny perf"),
    ];
    for (program, flags) in checks {
        let mut command = Command::new(folder.join("node_modules/.bin").join(program));
        toolchain::run_visibly(command.args(flags.split(' ')).arg(&script))?;
    }
    Ok(())
}

/// The proofs are tests of `seldag-opt` and `seldag-dag`, since they look inside those. Without the
/// variable they take only a sample.
fn prove() -> io::Result<()> {
    packages::install(packages::FOR_PROOFS)?;
    let arguments = ["test", "--package", "seldag-opt", "--test", "proofs"];
    toolchain::run_visibly(cargo().env("SELDAG_PROVE_ALL", "1").args(arguments))?;
    let arguments =
        ["test", "--package", "seldag-dag", "--lib", "--", "checks::proofs", "--nocapture"];
    toolchain::run_visibly(cargo().env("SELDAG_PROVE_ALL", "1").args(arguments))
}
