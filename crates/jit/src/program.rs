//! Hands this process over to a compiled program, for `seldag run`.
//!
//! These functions are safe in the way that `exec` is. Once the program's code has started they do
//! not return, so no Rust caller ever sees what it has done.

use std::ffi::{CString, OsString, c_int};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{mem, process, ptr};

use seldag_base::Diagnostic;

use crate::jit::Jit;
use crate::loaded::{Entry, environ};

/// All that a program needs besides its code.
#[derive(Debug)]
pub struct Program {
    /// The function to call, with the parameters of `main` or fewer.
    pub entry: String,
    /// Whether that returns the exit status, which is otherwise zero.
    pub returns_status: bool,
    /// They start with the program's name.
    pub arguments: Vec<OsString>,
    /// The shared libraries to load first.
    pub libraries: Vec<PathBuf>,
}

impl Program {
    /// Runs the program in `objects`, and exits with its status.
    pub fn run(&self, objects: &[Vec<u8>]) -> ! {
        exit(self.call_entry(objects))
    }

    /// Calls `compile` and loads its objects `count` times, without calling the entry. Then it
    /// prints the median times, and exits.
    pub fn measure(
        &self,
        count: usize,
        compile: impl Fn() -> Result<Vec<Vec<u8>>, Diagnostic>,
    ) -> ! {
        exit(self.print_times(count, compile).map(|()| 0))
    }

    fn jit(&self) -> Result<Jit, Diagnostic> {
        let mut jit = Jit::new()?;
        for library in &self.libraries {
            // SAFETY: the user has asked for this library to be a part of the program.
            unsafe { jit.load_library(library) }?;
        }
        Ok(jit)
    }

    fn call_entry(&self, objects: &[Vec<u8>]) -> Result<c_int, Diagnostic> {
        // Handlers that run at exit may use the code and the arguments, so neither is freed.
        let jit = Box::leak(Box::new(self.jit()?));
        let mut pointers = Vec::new();
        for argument in &self.arguments {
            let argument = CString::new(argument.as_bytes())
                .map_err(|_| Diagnostic::new("an argument holds a null byte"))?;
            pointers.push(argument.into_raw().cast_const());
        }
        pointers.push(ptr::null());
        let arguments = pointers.leak();

        // Rust's runtime has changed these, and a program in C expects the defaults.
        for signal in [libc::SIGPIPE, libc::SIGSEGV, libc::SIGBUS] {
            // SAFETY: the default action runs no code of ours.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        // SAFETY: the user has asked for this code to run, and the process is its own from here on.
        // The arguments end in a null pointer. An entry may ignore arguments, and its result is
        // used only if it has one.
        let status = unsafe {
            jit.add_with_arguments(objects, arguments)?;
            let entry: Entry<mem::MaybeUninit<c_int>> = jit.function(&self.entry)?;
            let status = entry(self.arguments.len() as c_int, arguments.as_ptr(), environ);
            if self.returns_status { status.assume_init() } else { 0 }
        };
        Ok(status)
    }

    fn print_times(
        &self,
        count: usize,
        compile: impl Fn() -> Result<Vec<Vec<u8>>, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let mut jit = self.jit()?;
        let mut samples = Vec::new();
        for _ in 0..count {
            let start = Instant::now();
            let objects = compile()?;
            let compiled = Instant::now();
            // SAFETY: the user has asked for this code to be loaded, and nothing is called.
            let module = unsafe {
                let module = jit.add_together(&objects)?;
                jit.function::<extern "C" fn()>(&self.entry)?;
                module
            };
            let callable = Instant::now();
            jit.remove(module)?;
            let freeing = callable.elapsed();
            samples.push([compiled - start, callable - compiled, callable - start, freeing]);
        }
        let steps = ["read and compile", "link and load", "from IR to callable", "free"];
        let mut report = format!("{:<20} {:>12} {:>12}\n", "", "first", "median");
        for (column, step) in steps.into_iter().enumerate() {
            let mut times: Vec<_> = samples.iter().map(|sample| sample[column]).collect();
            let first = times.first().copied();
            times.sort_unstable();
            let [first, median] = [first, times.get(count / 2).copied()].map(microseconds);
            report += &format!("{step:<20} {first:>9.1} µs {median:>9.1} µs\n");
        }
        // A reader that has closed its pipe wants no more.
        let _ = io::stdout().write_all(report.as_bytes());
        Ok(())
    }
}

fn microseconds(time: Option<Duration>) -> f64 {
    time.unwrap_or_default().as_secs_f64() * 1e6
}

/// This is the C library's `exit`, which flushes the program's streams and runs its destructors.
fn exit(outcome: Result<c_int, Diagnostic>) -> ! {
    process::exit(outcome.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "{error}");
        1
    }))
}
