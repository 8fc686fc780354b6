//! The `seldag` command, which takes llc's place.

mod arguments;
mod files;

use std::io::{self, Write};
use std::process::ExitCode;

use arguments::Invocation;
use seldag::Diagnostic;

fn main() -> ExitCode {
    let invocation = match arguments::parse(std::env::args_os()) {
        Ok(invocation) => invocation,
        Err(message) => {
            // There is nowhere left to report a failure to print.
            let _ = message.print();
            return if message.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    let Err(error) = run(&invocation) else { return ExitCode::SUCCESS };
    let _ = writeln!(io::stderr(), "{error}");
    ExitCode::FAILURE
}

fn run(Invocation { input, output, options }: &Invocation) -> Result<(), Diagnostic> {
    let name = if files::is_standard(input) { "<stdin>".into() } else { input.to_string_lossy() };
    let text = files::read(input).map_err(|error| Diagnostic::new(format!("cannot read `{name}`: {error}")))?;
    let bytes = seldag::compile(&name, text, options, &mut io::stderr())?;
    let Some(output) = output else { return Ok(()) };
    match files::write(output, &bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write `{}`: {error}", output.display())))
        }
        _ => Ok(()),
    }
}
