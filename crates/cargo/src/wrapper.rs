//! The wrapper of rustc, which Cargo runs for each crate.
//!
//! 1. rustc writes bitcode in place of objects. If it links, the linker step compiles that.
//! 2. The bitcode in the archives that it has written is compiled in place.
//! 3. If seldag has refused any of it, rustc builds the crate again by itself.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Output, Stdio};

use crate::fallback::{self, STRICT};
use crate::generator::{self, Failure, Generator};
use crate::optimiser::Optimiser;
use crate::rustc_arguments::RustcArguments;
use crate::session::{BUILD, INNER_WRAPPER, Session};
use crate::split_debuginfo::Split;
use crate::system::{self, Context};
use crate::target::Target;
use crate::{archive, cross, jobserver, linker, standard_library};

pub fn run(arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let session = Session::join()?;
    // Cargo puts a wrapper for the workspace, such as Clippy's, before rustc's own path.
    let is_program = |word: &OsString| Path::new(word).file_stem().is_some_and(|it| it == "rustc");
    let count = if arguments.get(1).is_some_and(is_program) { 2 } else { 1 };
    let Some((programs, arguments)) = arguments.split_at_checked(count) else {
        return Err(io::Error::other("the first argument must be the path of rustc"));
    };
    let call = RustcArguments::new(arguments)?;
    let sysroot = standard_library::sysroot_flag(&session, &call);
    if !call.is_cargos_unit() {
        return system::exec(rustc(programs).args(arguments).args(sysroot));
    }
    let target = match call.value("--target") {
        Some(name) => Target::describe(&programs[count - 1], name)?,
        None => Target::host(),
    };
    let call = call.with(sysroot).with(cross::link_flags(&session, &target, &call));

    // Under a fixed name, what an interrupted build leaves there goes with the next one.
    let scratch = call.dependency_file().with_extension("seldag");
    system::remove_folder(&scratch)?;
    system::create_folder(&scratch)?;
    let unit = Unit { session: &session, programs, call, target, scratch: &scratch };
    let outcome = unit.build();
    system::remove_folder(&scratch)?;
    Ok(if outcome? { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// rustc, behind the user's own wrappers.
fn rustc(programs: &[OsString]) -> Command {
    let mut words = env::var_os(INNER_WRAPPER).into_iter().chain(programs.iter().cloned());
    let mut command = Command::new(words.next().expect("there is at least rustc"));
    command.args(words);
    command
}

/// Prints the messages of a run of rustc, and tells whether it has succeeded.
fn replay(output: &Output) -> io::Result<bool> {
    io::stderr().write_all(&output.stderr)?;
    Ok(system::check_signal(output.status, "rustc".as_ref())?.success())
}

/// One crate. Each step tells whether it has succeeded; if not, the reason has been printed.
struct Unit<'a> {
    session: &'a Session,
    programs: &'a [OsString],
    call: RustcArguments,
    target: Target,
    scratch: &'a Path,
}

impl Unit<'_> {
    fn build(&self) -> io::Result<bool> {
        let call = &self.call;
        // Cargo asks for bitcode alone from a library that only link-time optimisation will read.
        let is_only_bitcode = call.is_only_rlib() && call.switch("linker-plugin-lto") == Some(true);
        let succeeded = if !call.emits("link") || is_only_bitcode {
            self.run_rustc(rustc(self.programs), call)?
        } else if let Some(cause) = fallback::obstacle(call, &self.target) {
            self.fall_back(&cause, || self.run_rustc(rustc(self.programs), call))?
        } else {
            match self.build_with_seldag() {
                Ok(succeeded) => succeeded,
                Err(Failure::Other(error)) => return Err(error),
                Err(Failure::Refused(cause)) => self.fall_back(&cause, || self.rebuild())?,
            }
        };
        if succeeded {
            // Cargo does not notice by itself that a wrapper has changed.
            self.depend_on_variable(BUILD)?;
        }
        Ok(succeeded)
    }

    fn build_with_seldag(&self) -> Result<bool, Failure> {
        let call = &self.call;
        let generator = Generator {
            session: self.session,
            flags: generator::flags_for(call, &self.target),
            jobserver: jobserver::inherited(),
            split: Split::requested(call, self.scratch),
        };
        let mut command = rustc(self.programs);
        let mut flags =
            linker::interpose(&mut command, call, &self.target, &generator, self.scratch)?;
        flags.extend(Optimiser::choose(call).rustc_flags(call));
        if self.target.is_foreign() {
            let first = self.capture_rustc(command, &call.with(flags))?;
            if fallback::blames_assembly(&first) {
                return Ok(self.build_without_bitcode()?);
            }
            if !replay(&first)? {
                return Ok(false);
            }
        } else if !self.run_rustc(command, &call.with(flags))? {
            return Ok(false);
        }
        if let Some(cause) = linker::refusals(self.scratch).pop() {
            return Err(Failure::Refused(cause));
        }
        if let Some(rlib) = call.rlib() {
            // The runtime library is one too, but like the C library it is not the user's code.
            if !archive::has_bitcode(&rlib)? && call.crate_name() != "compiler_builtins" {
                let cause = "rustc gives no bitcode for a crate with `#![no_builtins]`";
                return Err(Failure::Refused(cause.into()));
            }
            let keeps_bitcode = call.switch("embed-bitcode") != Some(false);
            archive::compile(&generator, &rlib, &rlib, keeps_bitcode)?;
        }
        if let Some(library) = call.staticlib() {
            archive::compile(&generator, &library, &library, false)?;
        }
        if let Some(split) = &generator.split {
            split.install(call)?;
        }
        Ok(true)
    }

    fn run_rustc(&self, mut command: Command, call: &RustcArguments) -> io::Result<bool> {
        call.pass_to(&mut command, self.scratch)?;
        Ok(system::status(&mut command)?.success())
    }

    /// Holds rustc's messages back, and with them the news that lets Cargo start other crates.
    fn capture_rustc(&self, mut command: Command, call: &RustcArguments) -> io::Result<Output> {
        call.pass_to(&mut command, self.scratch)?;
        command.stdout(Stdio::inherit()).output().context("run", command.get_program())
    }

    /// If this fails too, the assembly is wrong, and seldag is not the cause.
    fn build_without_bitcode(&self) -> io::Result<bool> {
        let second = self.capture_rustc(rustc(self.programs), &self.call)?;
        if !second.status.success() {
            return replay(&second);
        }
        self.fall_back(fallback::ASSEMBLY_WITHOUT_FEATURES, || replay(&second))
    }

    fn fall_back(&self, cause: &str, build: impl Fn() -> io::Result<bool>) -> io::Result<bool> {
        let what = format!("the crate `{}`", self.call.crate_name());
        if !fallback::announce(&what, cause, true)? || !build()? {
            return Ok(false);
        }
        self.depend_on_variable(STRICT)?;
        Ok(true)
    }

    /// The first run has printed the crate's warnings, and told Cargo of its metadata.
    fn rebuild(&self) -> io::Result<bool> {
        fallback::rebuild(&self.call, self.scratch, |call| {
            let mut command = rustc(self.programs);
            call.pass_to(&mut command, self.scratch)?;
            system::output(&mut command).map(drop)
        })?;
        Ok(true)
    }

    /// Has Cargo build the crate again when a variable changes, as for one that `env!` has read.
    fn depend_on_variable(&self, name: &str) -> io::Result<()> {
        let path = self.call.dependency_file();
        let value = env::var(name).map_or(String::new(), |value| format!("={value}"));
        let mut file = File::options().append(true).open(&path).context("write", &path)?;
        writeln!(file, "# env-dep:{name}{value}").context("write", &path)
    }
}
