//! `cargo seldag COMMAND`: sets Cargo up to build through the wrappers, and runs it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use serde_json::Value;

use crate::cargo_arguments::CargoArguments;
use crate::project::{self, Configuration, Folders};
use crate::session::{INNER_RUSTDOC, INNER_WRAPPER, Role, Session};
use crate::target::Target;
use crate::{cache, cross, standard_library, system};

const USAGE: &str = "Runs Cargo with seldag as rustc's code generator

Usage: cargo seldag COMMAND [ARGUMENTS]

COMMAND is any of Cargo's, such as build, run, test, bench, install or clean, with its usual
arguments. The output goes to target/seldag.

Environment:
  SELDAG_STRICT=1        A crate that seldag refuses is an error, and is not left to rustc
  SELDAG_CACHE_SIZE=MIB  The bound on the cache of objects [default: 1024]
  RUST_SRC_PATH=FOLDER   The sources of the standard library, if rustup has not installed them";

/// The commands that compile nothing, and so need no library for their target.
const WITHOUT_CODE: [&str; 6] = ["add", "clean", "fetch", "help", "remove", "tree"];

pub fn run(mut words: Vec<OsString>) -> io::Result<ExitCode> {
    // Cargo passes the subcommand's own name first.
    if words.first().is_some_and(|first| first == "seldag") {
        words.remove(0);
    }
    match words.first().map(|first| first.to_str()) {
        None | Some(Some("-h" | "--help")) => return print(USAGE),
        Some(Some("-V" | "--version")) => {
            return print(concat!("cargo-seldag ", env!("CARGO_PKG_VERSION")));
        }
        _ => {}
    }
    cache::size_limit()?; // A bad value is reported once, and not by each crate.
    let arguments = CargoArguments::new(words);
    if let Some(folders) = Folders::find(&arguments)? {
        return system::exec(&mut prepare(&arguments, &folders)?);
    }
    let scratch = tempfile::tempdir()?;
    let folders = Folders { target: scratch.path().into(), intermediate: None };
    system::status(&mut prepare(&arguments, &folders)?).map(system::exit_code)
}

fn print(text: &str) -> io::Result<ExitCode> {
    writeln!(io::stdout(), "{text}").map(|()| ExitCode::SUCCESS)
}

fn prepare(arguments: &CargoArguments, folders: &Folders) -> io::Result<Command> {
    let session = Session::new(folders.target.join("seldag"))?;
    create_output_folder(&folders.target)?;
    create_output_folder(&session.folder)?;
    let configuration = Configuration::read(arguments)?;

    let mut cargo = project::cargo();
    session.configure(&mut cargo)?;
    if let Some(intermediate) = &folders.intermediate {
        // In plain Cargo's folder, the crates that LLVM has compiled would pass for fresh.
        let folder = intermediate.join("seldag");
        let setting = format!("build.build-dir={}", Value::from(folder.to_string_lossy()));
        cargo.args(arguments.overriding_config(setting).without("--target-dir"));
        cargo.env("CARGO_BUILD_BUILD_DIR", folder);
    } else {
        cargo.args(arguments.without("--target-dir"));
    }
    for (name, variable) in [("rustc-wrapper", INNER_WRAPPER), ("rustdoc", INNER_RUSTDOC)] {
        // Inside another `cargo seldag`, the choice is that one's wrapper, which must not nest.
        if let Some(program) = configuration.program(name)
            && Role::of(&program) == Role::Command
        {
            cargo.env(variable, program);
        }
    }
    if !WITHOUT_CODE.contains(&&*arguments.subcommand) {
        prepare_targets(&session, arguments, &configuration, &mut cargo)?;
    }
    Ok(cargo)
}

fn prepare_targets(
    session: &Session,
    arguments: &CargoArguments,
    configuration: &Configuration,
    cargo: &mut Command,
) -> io::Result<()> {
    let rustc = configuration.program("rustc").unwrap_or(PathBuf::from("rustc"));
    let mut names: Vec<OsString> =
        arguments.values("--target").into_iter().map(Into::into).collect();
    if names.is_empty() {
        names = configuration.targets();
    }
    let cargo_builds_library = configuration.builds_standard_library()
        || arguments.values("-Z").iter().any(|it| it.as_encoded_bytes().starts_with(b"build-std"));
    for name in names.iter().filter(|&name| name != "host-tuple") {
        let target = Target::describe(rustc.as_os_str(), &name.to_string_lossy())?;
        if !target.is_supported {
            continue;
        }
        if !cargo_builds_library {
            let builder = project::configured_cargo(arguments);
            standard_library::provide(session, &rustc, &target, builder)?;
        }
        cross::configure(session, &target, configuration, cargo)?;
    }
    Ok(())
}

/// Cargo keeps its folders out of backups, but only those that it has created itself.
fn create_output_folder(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        return Ok(());
    }
    system::create_folder(folder)?;
    system::write(&folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n")
}
