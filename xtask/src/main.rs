//! Development tasks: `cargo xtask TASK`.

mod bench;
mod dist;
mod hexagon_table;
mod hot_functions;

use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use xtask::toolchain::{self, Toolchain, repository};

const USAGE: &str = "usage: cargo xtask TASK

  example         compile examples/hello.c with seldag, and run it under QEMU
  test [ARGS]     install what the tests need, and run `cargo test` with ARGS
  lint-page       check the types of the script of `seldag view`, and lint it
  check-release   check that the optimised build writes the same objects as the one that is tested
  prove           have z3 prove the integer rules of the legalizer and the combiner
  bench [-O0] [NAMES]
                  measure seldag beside llc-22 on real libraries
  bench --profile NAME [FUNCTIONS]
                  show the packets that each function runs beside llc's, or the code of FUNCTIONS with its counts
  dist            pack the command, its completions and its manual page in target/dist
  sysroot         install the tools, and print the path of a sysroot for Hexagon
  hot-functions   list again the functions that are linked side by side; needs valgrind
  hexagon-table   derive Hexagon's instruction table again";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("example", [])) => example(),
        Some(("test", rest)) => test(rest),
        Some(("lint-page", [])) => lint_page(),
        Some(("dist", [])) => {
            release_build().and_then(|seldag| dist::pack(&seldag)).map(|archive| println!("{}", archive.display()))
        }
        Some(("check-release", [])) => check_release(),
        Some(("prove", [])) => prove(),
        Some(("bench", [flag, name, functions @ ..])) if flag == "--profile" => bench::profile(name, functions),
        Some(("bench", [level, names @ ..])) if level.starts_with("-O") => bench::run(level, names),
        Some(("bench", names)) => bench::run("-O2", names),
        Some(("sysroot", [])) => Toolchain::install().map(|tools| println!("{}", tools.sysroot().display())),
        Some(("hot-functions", [])) => release_build().and_then(|seldag| hot_functions::generate(&seldag)),
        Some(("hexagon-table", [])) => hexagon_table::generate(),
        _ => Err(io::Error::other(USAGE)),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(repository());
    command
}

/// Builds the optimised compiler, and gives its path.
fn release_build() -> io::Result<PathBuf> {
    let target = repository().join("target");
    toolchain::run_visibly(cargo().args(["build", "--release", "--package", "seldag", "--target-dir"]).arg(&target))?;
    Ok(target.join("release/seldag"))
}

fn example() -> io::Result<()> {
    let (tools, seldag, scratch) = (Toolchain::install()?, release_build()?, tempfile::tempdir()?);
    let [module, object, program] = ["hello.ll", "hello.o", "hello"].map(|name| scratch.path().join(name));
    tools.emit_ir(&repository().join("examples/hello.c"), &["-O2"], &module)?;
    toolchain::run(Command::new(seldag).args(["-O2", "-filetype=obj"]).arg(&module).arg("-o").arg(&object))?;
    tools.link(&[object], &program)?;
    toolchain::run_visibly(&mut tools.emulator(&program))
}

fn test(arguments: &[String]) -> io::Result<()> {
    Toolchain::install()?;
    toolchain::run_visibly(cargo().args(["test", "--workspace"]).args(arguments))
}

fn lint_page() -> io::Result<()> {
    const PACKAGES: [&str; 2] = ["typescript@7.1.2", "oxlint@1.99.0"];
    let (tools, script) = (Toolchain::install()?, repository().join("crates/seldag/src/view/page.js"));
    let folder = tools.cached(&PACKAGES.join("-"));
    tools.make_once(&folder, |folder| {
        toolchain::run(Command::new("npm").args(["install", "--ignore-scripts", "--prefix"]).arg(folder).args(PACKAGES))
            .map(drop)
    })?;
    let types = "tsc --allowJs --checkJs --noEmit --strict --noUnusedLocals --target es2024 --moduleDetection force";
    [types, "oxlint --deny correctness --deny suspicious --deny perf"].into_iter().try_for_each(|line| {
        let (program, flags) = line.split_once(' ').expect("there are flags");
        toolchain::run_visibly(
            Command::new(folder.join("node_modules/.bin").join(program)).args(flags.split(' ')).arg(&script),
        )
    })
}

/// Tests run the unoptimised compiler, and only link-time optimisation sees into its allocator.
fn check_release() -> io::Result<()> {
    let builds = [release_build()?, repository().join("target/debug/seldag")];
    toolchain::run(cargo().args(["build", "--workspace", "--bins"]))?;
    let pattern =
        format!("{}/crates/seldag/tests/programs/*.ll", glob::Pattern::escape(&repository().to_string_lossy()));
    let mut compared = 0;
    for module in glob::glob(&pattern).map_err(io::Error::other)?.flatten() {
        for flags in [["-mtriple=hexagon", "-O2"], ["-mtriple=hexagon", "-O0"], ["-mtriple=riscv32", "-O2"]] {
            let compile =
                |build| Command::new(build).args(flags).args(["-filetype=obj", "-o", "-"]).arg(&module).output();
            let output = compile(&builds[0])?;
            if output != compile(&builds[1])? {
                return Err(io::Error::other(format!("the builds differ on {} with {flags:?}", module.display())));
            }
            compared += usize::from(output.status.success());
        }
    }
    println!("{compared} objects are the same");
    if compared > 0 { Ok(()) } else { Err(io::Error::other("nothing compiled")) }
}

/// The proofs are tests of `seldag-dag`, since they look inside it. Without the variable they take only a sample.
fn prove() -> io::Result<()> {
    toolchain::install_packages()?;
    let arguments = ["test", "--package", "seldag-dag", "--lib", "--", "checks::proofs", "--nocapture"];
    toolchain::run_visibly(cargo().env("SELDAG_PROVE_ALL", "1").args(arguments))
}
