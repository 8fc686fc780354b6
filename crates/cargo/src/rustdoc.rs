//! The wrapper of rustdoc, through which doctests reach the linker step.
//!
//! rustdoc runs rustc itself, and stable Rust has no way to wrap that. So a doctest that seldag
//! refuses cannot be built again. Its bitcode goes to the linker, which compiles it if it is lld.

use std::env;
use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitCode};

use crate::generator::{self, Generator};
use crate::optimiser::Optimiser;
use crate::rustc_arguments::RustcArguments;
use crate::session::{INNER_RUSTDOC, Session};
use crate::target::Target;
use crate::{cross, fallback, linker, standard_library, system};

pub fn run(arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let session = Session::join()?;
    let call = RustcArguments::new(&arguments)?;
    let mut rustdoc = Command::new(env::var_os(INNER_RUSTDOC).unwrap_or("rustdoc".into()));
    rustdoc.args(arguments).args(standard_library::sysroot_flag(&session, &call));
    if !call.has("--test") {
        return system::exec(&mut rustdoc);
    }
    let target = match call.value("--target") {
        Some(name) => Target::describe(&env::var_os("RUSTC").unwrap_or("rustc".into()), name)?,
        None => Target::host(),
    };
    rustdoc.args(cross::link_flags(&session, &target, &call));
    let what = format!("a doctest of `{}`", call.crate_name());
    if let Some(cause) = fallback::obstacle(&call, &target) {
        let goes_on = fallback::announce(&what, &cause, false)?;
        return if goes_on { system::exec(&mut rustdoc) } else { Ok(ExitCode::FAILURE) };
    }

    // rustdoc already builds a test on each core.
    let flags = generator::flags_for(&call, &target);
    let generator = Generator { session: &session, flags, jobserver: None, split: None };
    let scratch = tempfile::tempdir()?;
    let flags = linker::interpose(&mut rustdoc, &call, &target, &generator, scratch.path())?;
    rustdoc.args(flags).args(Optimiser::choose(&call).rustc_flags(&call));
    linker::make_last_chance(&mut rustdoc);
    let status = system::status(&mut rustdoc)?;

    let mut causes = linker::refusals(scratch.path());
    causes.sort();
    causes.dedup();
    let mut goes_on = true;
    for cause in causes {
        goes_on &= fallback::announce(&what, &cause, false)?;
    }
    Ok(if goes_on { system::exit_code(status) } else { ExitCode::FAILURE })
}
