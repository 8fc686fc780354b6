//! The `seldag` command, which takes llc's place.

use std::io;
use std::process::ExitCode;

use seldag_base::Diagnostic;
use seldag_driver::compile::compile;
use seldag_driver::files;
use seldag_target::Target;

use crate::arguments::{self, Invocation, Task};
use crate::cc::{self, DriverName};
use crate::report::{fail, print_usage};
use crate::{explain, setup, view};

/// Runs the `seldag` command on this process's arguments, with `targets` besides the built-in ones.
///
/// It is all that the `main` of a new target needs.
pub fn command_line(targets: &[&'static dyn Target]) -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if let Some(name) = arguments.first().and_then(|program| DriverName::of(program.as_ref())) {
        return cc::main(&name.complete(&arguments[1..]));
    }
    let first = arguments.get(1).and_then(|first| first.to_str()).unwrap_or_default();
    if let Some(name) = DriverName::of_language(first) {
        return cc::main(&name.complete(&arguments[2..]));
    }
    match first {
        "links" => return setup::links(&arguments[1..]),
        #[cfg(unix)]
        "run" => return crate::run::main(&arguments[1..]),
        "sysroot" => return setup::sysroot(&arguments[1..]),
        _ => {}
    }
    let mut invocation = match arguments::parse(arguments) {
        Ok(invocation) => invocation,
        Err(message) => return print_usage(&message),
    };
    invocation.config.targets = targets.into();
    match run(&invocation) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => fail(&error),
    }
}

fn run(Invocation { task, input, output, config }: &Invocation) -> Result<(), Diagnostic> {
    let name = if files::is_standard(input) { "<stdin>".into() } else { input.to_string_lossy() };
    let bytes = match task {
        Task::Compile => {
            let products = compile(&name, files::read(input)?, config, &mut io::stderr())?;
            products.write_split_dwarf(config)?;
            products.bytes
        }
        Task::View { function } => {
            view::view(&name, files::read(input)?, function.as_deref(), config)?.into()
        }
        Task::Explain { question } => explain::explain(question, config)?.into(),
        Task::Describe(text) => text.clone(),
        Task::ListProcessors => explain::list_processors(config)?.into(),
        Task::ListNodes => explain::reference(config)?.into(),
    };
    match output {
        Some(output) => files::write(output, &bytes),
        None => Ok(()),
    }
}
