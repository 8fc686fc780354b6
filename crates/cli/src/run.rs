//! `seldag run`, which takes lli's place: it compiles IR into this process, and calls `main`.

use std::borrow::Cow;
use std::convert::Infallible;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ArgMatches;
use clap::parser::ValueSource;
use seldag_base::Diagnostic;
use seldag_driver::compile::{compile_with, read};
use seldag_driver::config::Config;
use seldag_driver::files;
use seldag_ir::{Module, Type, TypeKind};
use seldag_jit::Program;

use crate::arguments::{config, with_usual_dashes};
use crate::flags::run_command;
use crate::report::{fail, print_usage};

/// `arguments` start with the name of the subcommand. It returns only if the program cannot start.
pub(crate) fn main(arguments: &[OsString]) -> ExitCode {
    let command = run_command();
    let (own, passed_on) = arguments.split_at(own_argument_count(&command, arguments));
    let own = with_usual_dashes(&command, own.iter().cloned());
    match command.try_get_matches_from(own) {
        Ok(matches) => {
            let Err(error) = run(&matches, passed_on);
            fail(&error)
        }
        Err(message) => print_usage(&message),
    }
}

/// As in lli, all that follows the input is the program's.
fn own_argument_count(command: &clap::Command, arguments: &[OsString]) -> usize {
    let mut count = 1;
    while let Some(argument) = arguments.get(count) {
        count += 1;
        let text = argument.to_string_lossy();
        if text == "--" {
            count += 1;
            break;
        }
        if text == "-" || !text.starts_with('-') {
            break;
        }
        let name = text.trim_start_matches('-');
        let takes_next = command.get_arguments().any(|option| {
            (option.get_long() == Some(name) || name.chars().eq(option.get_short()))
                && option.get_action().takes_values()
                && !option.is_require_equals_set()
        });
        count += usize::from(takes_next);
    }
    count.min(arguments.len())
}

fn run(matches: &ArgMatches, passed_on: &[OsString]) -> Result<Infallible, Diagnostic> {
    for (id, flag) in [("output", "o"), ("filetype", "filetype"), ("stop-after", "stop-after")] {
        if matches.value_source(id) == Some(ValueSource::CommandLine) {
            let message = format!("`-{flag}` does not apply to `seldag run`, which writes no file");
            return Err(Diagnostic::new(message));
        }
    }
    let paths = |name| matches.get_many::<PathBuf>(name).into_iter().flatten();
    let input = matches.get_one::<PathBuf>("input").expect("it has a default");
    let config = config(matches, input).for_jit();
    let mut sources = Vec::new();
    for path in paths("input").chain(paths("extra-module")) {
        sources.push((display_name(path), files::read(path)?));
    }
    let extra_objects: Vec<_> =
        paths("extra-object").map(|path| files::read(path)).collect::<Result<_, _>>()?;

    let name = matches.get_one::<OsString>("fake-argv0").map_or(input.as_os_str(), |name| name);
    let mut program = Program {
        entry: matches.get_one::<String>("entry-function").expect("it has a default").clone(),
        returns_status: true,
        arguments: [name.into()].into_iter().chain(passed_on.iter().cloned()).collect(),
        libraries: paths("dlopen").chain(paths("load")).cloned().collect(),
    };
    if let Some(&count) = matches.get_one::<u32>("measure-latency") {
        program.measure(count as usize, || {
            let mut objects = compile_all(sources.clone(), &config, |_| Ok(()))?;
            objects.extend_from_slice(&extra_objects);
            Ok(objects)
        });
    }
    let mut objects = compile_all(sources, &config, |module| inspect_entry(module, &mut program))?;
    objects.extend(extra_objects);
    program.run(&objects)
}

fn display_name(path: &Path) -> String {
    if files::is_standard(path) { "<stdin>".into() } else { path.to_string_lossy().into() }
}

/// `inspect` sees each module before it is compiled.
fn compile_all(
    sources: Vec<(String, Vec<u8>)>,
    config: &Config,
    mut inspect: impl FnMut(&Module) -> Result<(), Diagnostic>,
) -> Result<Vec<Vec<u8>>, Diagnostic> {
    let mut objects = Vec::new();
    for (name, input) in sources {
        let products = compile_with(&name, config, &mut io::stderr(), || {
            let (module, target) = read(&name, input, config)?;
            inspect(&module)?;
            Ok((Cow::Owned(module), target))
        })?;
        objects.push(products.bytes);
    }
    Ok(objects)
}

/// If `module` defines the entry, this checks that it can be called as `main` is.
fn inspect_entry(module: &Module, program: &mut Program) -> Result<(), Diagnostic> {
    let Some(global) = module.global_named(program.entry.as_bytes()) else { return Ok(()) };
    let entry = &module.globals[global];
    if entry.is_declaration() || entry.linkage.is_local() {
        return Ok(());
    }
    if entry.value_type.kind() == TypeKind::Function {
        let signature = module.types.signature(entry.value_type);
        let is_like_main = [Type::I32, Type::PTR, Type::PTR].starts_with(signature.parameters);
        if is_like_main && (signature.result == Type::VOID || signature.result.is_int()) {
            program.returns_status = signature.result != Type::VOID;
            return Ok(());
        }
    }
    let message = format!(
        "`@{}` has type `{}`, but an entry takes `(i32, ptr, ptr)` or less of that, and returns an \
         integer or nothing",
        program.entry,
        module.types.display(entry.value_type)
    );
    Err(module.error_at(entry.offset, message))
}
