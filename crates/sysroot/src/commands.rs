//! Runs outside programs, and words the errors.

use std::io;
use std::process::{Command, Output, Stdio};

/// Runs a command to its end. A failure shows the command and what it printed.
pub fn run(command: &mut Command) -> io::Result<Output> {
    let output =
        command.output().map_err(|error| io::Error::other(format!("{command:?}: {error}")))?;
    if output.status.success() {
        return Ok(output);
    }
    Err(io::Error::other(format!(
        "{command:?}: {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    )))
}

/// The same, with the command's output on the terminal.
pub fn run_visibly(command: &mut Command) -> io::Result<()> {
    run(command.stdout(Stdio::inherit()).stderr(Stdio::inherit())).map(drop)
}
