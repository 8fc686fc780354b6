//! The linker step: rustc runs it as its linker. It compiles the bitcode among the inputs, and then
//! runs the real linker.
//!
//! The inputs stay as they are, since rustc's incremental cache has links to the same files.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::generator::{Failure, Generator, is_bitcode};
use crate::rustc_arguments::RustcArguments;
use crate::session::{Session, variable};
use crate::split_debuginfo::Split;
use crate::system::{self, Context};
use crate::target::Target;
use crate::{archive, fallback};

const REAL_LINKER: &str = "SELDAG_CARGO_LINKER";
/// seldag's flags, one on each line.
const FLAGS: &str = "SELDAG_CARGO_FLAGS";
const JOBSERVER: &str = "SELDAG_CARGO_JOBSERVER";
const SCRATCH: &str = "SELDAG_CARGO_SCRATCH";
/// Set if nothing can run rustc again after a refusal.
const IS_LAST_CHANCE: &str = "SELDAG_CARGO_LAST_CHANCE";
/// The file in the scratch folder that has a line for each refusal.
const REFUSALS: &str = "refusals";

/// Sets `rustc` up to write bitcode and to link through this step. Gives the flags for it.
pub fn interpose(
    rustc: &mut Command,
    call: &RustcArguments,
    target: &Target,
    generator: &Generator,
    scratch: &Path,
) -> io::Result<Vec<String>> {
    // A flavour alone chooses the linker too.
    let usual = match call.codegen("linker-flavor") {
        Some("gcc") => "cc",
        Some("ld") => "ld",
        Some("ld.lld") => "lld",
        _ => &target.linker,
    };
    let real = Path::new(call.codegen("linker").unwrap_or(usual));
    let step = generator.session.linker_step(real.file_name().unwrap_or("cc".as_ref()))?;
    rustc.env(REAL_LINKER, real).env(FLAGS, generator.flags.join("\n")).env(SCRATCH, scratch);
    rustc.env(JOBSERVER, generator.jobserver.as_deref().unwrap_or("".as_ref()));
    rustc.env_remove(IS_LAST_CHANCE);
    Split::pass_on(generator.split.as_ref(), rustc);
    let mut flags = vec!["-Clinker-plugin-lto".into(), format!("-Clinker={}", step.display())];
    // The generator does the splitting. rustc would look for the files of its own back end.
    if call.codegen("split-debuginfo").is_some() {
        flags.push("-Csplit-debuginfo=off".into());
    }
    Ok(flags)
}

/// Has the step leave refused code to the real linker, which may have LLVM within it.
pub fn make_last_chance(rustdoc: &mut Command) {
    rustdoc.env(IS_LAST_CHANCE, "1");
}

/// Why the steps that were set up with `scratch` have refused their code.
pub fn refusals(scratch: &Path) -> Vec<String> {
    let text = fs::read_to_string(scratch.join(REFUSALS)).unwrap_or_default();
    text.lines().map(Into::into).collect()
}

pub fn run(arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let session = Session::join()?;
    let scratch = PathBuf::from(variable(SCRATCH)?);
    let generator = Generator {
        session: &session,
        flags: variable(FLAGS)?.to_string_lossy().lines().map(Into::into).collect(),
        jobserver: Some(variable(JOBSERVER)?.into()),
        split: Split::inherited(&scratch),
    };
    let folder = tempfile::tempdir_in(&scratch).context("write in", &scratch)?;
    let mut linker = Command::new(variable(REAL_LINKER)?);
    let command_line = CommandLine::read(&arguments)?;
    let mut words = Vec::new();
    match compile_inputs(&command_line.words, &generator, folder.path()) {
        Ok(compiled) => {
            words = compiled;
            linker.args(command_line.with_words(&words, folder.path())?)
        }
        Err(Failure::Other(error)) => return Err(error),
        Err(Failure::Refused(cause)) => {
            record_refusal(&scratch, &cause)?;
            if env::var_os(IS_LAST_CHANCE).is_none() {
                // The wrapper finds the record. A failure would have rustc report an error.
                return Ok(ExitCode::SUCCESS);
            }
            if fallback::is_strict() {
                return Err(io::Error::other(cause));
            }
            linker.args(&arguments)
        }
    };
    let status = system::status(&mut linker)?;
    if let Some(split) = generator.split.filter(|_| status.success()) {
        split.pack(&words)?;
    }
    Ok(system::exit_code(status))
}

fn record_refusal(scratch: &Path, cause: &str) -> io::Result<()> {
    let path = scratch.join(REFUSALS);
    let mut file = File::options().create(true).append(true).open(&path).context("write", &path)?;
    file.write_all(format!("{}\n", cause.replace('\n', " ")).as_bytes()).context("write", &path)
}

/// rustc passes a long command line as a file, after at most lld's `-flavor`.
struct CommandLine<'a> {
    words: Vec<OsString>,
    /// The arguments before the file, if there is one.
    before_file: Option<&'a [OsString]>,
}

impl<'a> CommandLine<'a> {
    fn read(arguments: &'a [OsString]) -> io::Result<Self> {
        if let Some((last, first)) = arguments.split_last()
            && let Some(file) = last.as_bytes().strip_prefix(b"@")
        {
            let words = read_response_file(&system::read(OsStr::from_bytes(file).as_ref())?);
            return Ok(Self { words, before_file: Some(first) });
        }
        Ok(Self { words: arguments.into(), before_file: None })
    }

    /// The arguments that pass `words` in the same way, with any file in `folder`.
    fn with_words(&self, words: &[OsString], folder: &Path) -> io::Result<Vec<OsString>> {
        let Some(first) = self.before_file else { return Ok(words.into()) };
        let file = folder.join("arguments");
        system::write(&file, response_file(words))?;
        let mut argument = OsString::from("@");
        argument.push(file);
        Ok([first, &[argument]].concat())
    }
}

/// The arguments for the real linker. The objects that they name are put in `folder`.
fn compile_inputs(
    arguments: &[OsString],
    generator: &Generator,
    folder: &Path,
) -> Result<Vec<OsString>, Failure> {
    let mut result = Vec::new();
    let mut modules = Vec::new();
    let mut objects = Vec::new();
    for argument in arguments.iter().filter(|argument| !is_for_plugin(argument)) {
        let input = Path::new(argument);
        let name = input.file_name().unwrap_or_default().to_string_lossy();
        let compiled = folder.join(format!("{}-{name}", result.len()));
        if name.ends_with(".rcgu.o") {
            let bytes = system::read(input)?;
            if is_bitcode(&bytes) {
                modules.push(bytes);
                objects.push(compiled.clone());
                result.push(compiled.into());
                continue;
            }
        }
        // rustdoc makes such a library of a crate's doctests.
        if name.ends_with(".rlib") && input.is_file() && archive::has_bitcode(input)? {
            archive::compile(generator, input, &compiled, false)?;
            result.push(compiled.into());
            continue;
        }
        result.push(argument.clone());
    }
    let modules: Vec<&[u8]> = modules.iter().map(Vec::as_slice).collect();
    for (path, object) in objects.iter().zip(generator.compile(&modules)?) {
        system::write(path, object)?;
    }
    Ok(result)
}

/// Whether rustc has added it for the linker's own code generator.
fn is_for_plugin(argument: &OsStr) -> bool {
    let bytes = argument.as_bytes();
    bytes.strip_prefix(b"-Wl,").unwrap_or(bytes).starts_with(b"-plugin-opt=")
}

/// rustc writes an argument on each line, with a backslash before a space or a backslash.
fn read_response_file(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word = Vec::new();
    let mut bytes = text.iter();
    while let Some(&byte) = bytes.next() {
        match byte {
            b'\\' => word.extend(bytes.next()),
            b'\n' => words.push(OsString::from_vec(std::mem::take(&mut word))),
            _ => word.push(byte),
        }
    }
    words
}

fn response_file(words: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        for &byte in word.as_bytes() {
            if matches!(byte, b'\\' | b'"' | b'\'') || byte.is_ascii_whitespace() {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.push(b'\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::{read_response_file, response_file};

    #[test]
    fn response_files_keep_odd_names() {
        let words = read_response_file(b"-o\na\\ b\\\\c's\n");
        assert_eq!(words, ["-o", "a b\\c's"]);
        assert_eq!(response_file(&words), b"-o\na\\ b\\\\c\\'s\n");
    }
}
