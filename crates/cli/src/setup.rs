//! `seldag links` and `seldag sysroot`, which prepare a machine for builds with `seldag cc`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use seldag_base::Diagnostic;
use seldag_driver::config::Config;
use seldag_driver::targets;
use seldag_sysroot::{Extent, MACHINES, Machine, Store, Sysroot};

use crate::cc::{self, DriverName};
use crate::report::{fail, print_usage};

pub(crate) fn links_command() -> Command {
    let folder = Arg::new("folder")
        .long("in")
        .value_name("FOLDER")
        .value_parser(value_parser!(PathBuf))
        .help("Where to put them [default: beside seldag]");
    let triples = Arg::new("triples")
        .value_name("TRIPLE")
        .action(ArgAction::Append)
        .help("Also create TRIPLE-seldag-cc and TRIPLE-seldag-c++");
    Command::new("links")
        .bin_name("seldag links")
        .about("Creates seldag-cc and seldag-c++, as links to this program")
        .args([folder, triples])
}

pub(crate) fn sysroot_command() -> Command {
    let triple = Arg::new("triple")
        .value_name("TRIPLE")
        .default_value("hexagon-unknown-linux-musl")
        .help("Linux with musl, on hexagon, riscv32 or riscv64");
    let is_partial = Arg::new("partial")
        .long("without-libc++")
        .action(ArgAction::SetTrue)
        .help("Leave out the compiled parts of libc++, which take longest");
    Command::new("sysroot")
        .bin_name("seldag sysroot")
        .about("Builds a sysroot with musl and libc++ once, and prints its path")
        .args([triple, is_partial])
}

/// `arguments` start with the name of the subcommand.
pub(crate) fn links(arguments: &[OsString]) -> ExitCode {
    run(links_command(), arguments, create_links)
}

/// `arguments` start with the name of the subcommand.
pub(crate) fn sysroot(arguments: &[OsString]) -> ExitCode {
    run(sysroot_command(), arguments, install_sysroot)
}

fn run(
    command: Command,
    arguments: &[OsString],
    task: fn(&ArgMatches) -> Result<(), Diagnostic>,
) -> ExitCode {
    match command.try_get_matches_from(arguments) {
        Ok(matches) => task(&matches).map_or_else(|error| fail(&error), |()| ExitCode::SUCCESS),
        Err(message) => print_usage(&message),
    }
}

fn create_links(matches: &ArgMatches) -> Result<(), Diagnostic> {
    let seldag = env::current_exe()
        .map_err(|error| Diagnostic::new(format!("cannot find this program: {error}")))?;
    let beside = seldag.parent().expect("a program is in a folder");
    let folder = matches.get_one::<PathBuf>("folder").map_or(beside, PathBuf::as_path);
    let mut triples = vec![None];
    for triple in matches.get_many::<String>("triples").into_iter().flatten() {
        targets::choose(Some(triple), &Config::default())?;
        triples.push(Some(&**triple));
    }
    for triple in triples {
        for is_cxx in [false, true] {
            let link = folder.join(DriverName { triple, is_cxx }.file_name());
            create_link(&seldag, folder, &link).map_err(|error| {
                Diagnostic::new(format!("cannot create `{}`: {error}", link.display()))
            })?;
            print_path(&link);
        }
    }
    Ok(())
}

/// Replaces an earlier link in one step, but never a file.
fn create_link(original: &Path, folder: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;

    if fs::symlink_metadata(link).is_ok_and(|old| !old.is_symlink()) {
        return Err(io::Error::other("it exists, and is not a link"));
    }
    fs::create_dir_all(folder)?;
    let staged = tempfile::Builder::new().make_in(folder, |path| symlink(original, path))?;
    staged.persist(link).map_err(|failure| failure.error)
}

fn install_sysroot(matches: &ArgMatches) -> Result<(), Diagnostic> {
    let triple = matches.get_one::<String>("triple").expect("it has a default");
    let Some(machine) = Machine::of_triple(triple) else {
        let known = MACHINES.map(|machine| format!("`{}`", machine.triple())).join(", ");
        return Err(Diagnostic::new(format!("there is no sysroot for `{triple}`; use {known}")));
    };
    let extent = if matches.get_flag("partial") { Extent::Exceptions } else { Extent::Whole };
    let cannot_build = |error| Diagnostic::new(format!("cannot build the sysroot: {error}"));
    let sysroot = Sysroot::new(&Store::find().map_err(cannot_build)?, machine);
    sysroot.install(extent, &cc::find_clang()?).map_err(cannot_build)?;
    print_path(&sysroot.root);
    Ok(())
}

/// A reader that has closed its pipe wants no more.
fn print_path(path: &Path) {
    let _ = io::stdout().write_all(&[path.as_os_str().as_encoded_bytes(), b"\n"].concat());
}
