//! How the command reports an error.

use std::io::{self, Write};
use std::process::ExitCode;

use seldag_base::Diagnostic;

pub(crate) fn fail(error: &Diagnostic) -> ExitCode {
    let _ = writeln!(io::stderr(), "{error}");
    ExitCode::FAILURE
}

/// clap gives the answers to `--help` and `--version` as errors too.
pub(crate) fn print_usage(message: &clap::Error) -> ExitCode {
    // There is nowhere left to report a failure to print.
    let _ = message.print();
    if message.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}
