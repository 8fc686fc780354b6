//! `seldag cc`: clang, with seldag as its code generator.
//!
//! clang's driver reads the arguments and lists its jobs (`-###`). They run as listed, except that
//! a job that would generate machine code writes bitcode, which seldag compiles. If there is no
//! such job, clang runs by itself. An ordinary `-c` takes a shortcut, which starts clang only once.

mod job;
mod job_list;
mod name;
mod optimizer;
mod options;
mod runner;
mod shortcut;

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use seldag_base::Diagnostic;

use crate::report::fail;
use job::{Job, cannot_run};
use job_list::JobList;
pub use name::DriverName;
use options::CodeRequest;
use runner::Runner;
use shortcut::FrontEndRun;

pub fn main(arguments: &[OsString]) -> ExitCode {
    drive(arguments).unwrap_or_else(|error| fail(&error))
}

fn drive(arguments: &[OsString]) -> Result<ExitCode, Diagnostic> {
    let clang = find_clang()?;
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    if has("-###") {
        return leave_to_clang(&clang, arguments);
    }
    let scratch = tempfile::tempdir()
        .map_err(|error| Diagnostic::new(format!("cannot make a temporary folder: {error}")))?;
    let runner = Runner { scratch: scratch.path(), is_verbose: false };
    let module_file = runner.module_file();
    if let Some(run) =
        FrontEndRun::attempt(&clang, arguments, &module_file, wants_colour(arguments))
        && let Some(request) = CodeRequest::of(&run.job)?
    {
        return Ok(runner.finish(&run, &request));
    }
    let _ = fs::remove_file(module_file);

    let mut plan = JobList::ask(&clang, arguments, scratch.path())?;
    let uses_lto = |job: &Job| job.defers_code_to_linker() || job.sets_up_linker_plugin();
    let mut arguments = arguments.to_vec();
    if !has("-emit-llvm") && plan.jobs.iter().any(uses_lto) {
        turn_lto_off(&mut arguments);
        plan = JobList::ask(&clang, &arguments, scratch.path())?;
    }
    let arguments = &arguments[..];
    if plan.has_failed {
        let _ = io::stderr().write_all(&plan.diagnostics);
        return Ok(ExitCode::FAILURE);
    }
    if !has("-emit-llvm") && plan.jobs.iter().any(Job::defers_code_to_linker) {
        return Err(Diagnostic::new("with `-Xclang -flto` the linker would generate the code"));
    }
    let requests: Vec<_> = plan.jobs.iter().map(CodeRequest::of).collect::<Result<_, _>>()?;
    if requests.iter().all(Option::is_none) {
        return leave_to_clang(&clang, arguments);
    }
    let is_verbose = plan.jobs.iter().any(|job| job.is_front_end() && job.has("-v"));
    let _ = io::stderr().write_all(if is_verbose { &plan.messages } else { &plan.diagnostics });
    write_compilation_database(&clang, arguments);
    if wants_colour(arguments) {
        for job in &mut plan.jobs {
            job.add_colour();
        }
    }
    if let Some(folder) = plan.jobs.iter().find_map(|job| job.value("-working-directory")) {
        env::set_current_dir(folder).map_err(|error| {
            Diagnostic::new(format!("cannot enter `{}`: {error}", folder.display()))
        })?;
    }
    Ok(Runner { is_verbose, ..runner }.run_all(&plan.jobs, &requests))
}

/// With `-flto` the linker would generate the code. Toolchain files often force the flag, so it
/// gives ordinary objects instead, and the options that only tune it do nothing.
fn turn_lto_off(arguments: &mut Vec<OsString>) {
    let tunings = ["-flto-jobs=", "-fthinlto-jobs=", "-ffat-lto-objects", "-funified-lto"];
    arguments.retain(|argument| {
        !tunings.iter().any(|tuning| argument.as_encoded_bytes().starts_with(tuning.as_bytes()))
    });
    let opposites = "--start-no-unused-arguments -fno-lto -fno-whole-program-vtables \
        -fno-virtual-function-elimination --end-no-unused-arguments";
    let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    arguments.splice(end..end, opposites.split(' ').map(Into::into));
}

/// `SELDAG_CLANG`, or else the newest clang on the path whose IR seldag reads.
pub fn find_clang() -> Result<PathBuf, Diagnostic> {
    if let Some(named) = env::var_os("SELDAG_CLANG") {
        return Ok(named.into());
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let names = (17..=22).rev().map(|version| format!("clang-{version}")).chain(["clang".into()]);
    for name in names {
        for folder in env::split_paths(&path) {
            let file = folder.join(&name);
            if file.is_file() {
                return Ok(file);
            }
        }
    }
    Err(Diagnostic::new("there is no clang on PATH; install it, or name it in SELDAG_CLANG"))
}

fn leave_to_clang(clang: &Path, arguments: &[OsString]) -> Result<ExitCode, Diagnostic> {
    let status =
        Command::new(clang).args(arguments).status().map_err(|error| cannot_run(clang, &error))?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| (code as u8).into()))
}

/// The driver itself writes the file of `-MJ`, but not while it lists its jobs. A response file may
/// hold the flag.
fn write_compilation_database(clang: &Path, arguments: &[OsString]) {
    let starts = |prefix: &[u8]| {
        arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(prefix))
    };
    if starts(b"-MJ") || starts(b"-gen-cdb-fragment-path") || starts(b"@") {
        // Its diagnostics have been printed already.
        let _ =
            Command::new(clang).arg("-fdriver-only").args(arguments).stdin(Stdio::null()).output();
    }
}

/// The driver's messages went to a pipe, so it did not ask its jobs for colour.
fn wants_colour(arguments: &[OsString]) -> bool {
    let refusals =
        ["-fno-color-diagnostics", "-fno-diagnostics-color", "-fdiagnostics-color=never"];
    io::stderr().is_terminal()
        && env::var_os("TERM").is_some_and(|terminal| terminal != "dumb")
        && env::var_os("NO_COLOR").is_none()
        && !arguments.iter().any(|argument| refusals.iter().any(|refusal| argument == refusal))
}
