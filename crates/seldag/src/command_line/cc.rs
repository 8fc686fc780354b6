//! `seldag cc`: a C and C++ compiler driver in which clang is the front end and the linker's driver.
//!
//! Each source file goes through clang to bitcode and then through seldag. Anything that generates no code, such as
//! preprocessing, assembling or linking, is clang's alone.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use crate::{Diagnostic, FileType, OptLevel, Options, RelocationModel};

use super::files;

/// The options of clang whose value is the next argument.
const TAKES_VALUE: &str = "-o -x -I -D -U -L -l -G -MF -MT -MQ -MJ -include -imacros -isystem -iquote -idirafter \
    -isysroot --sysroot -target -Xclang -Xlinker -Xassembler -Xpreprocessor -mllvm -z -T -u -e -B -resource-dir --param";
/// With one of these, clang generates no machine code.
const STOPS_EARLY: &str = "-E -M -MM -fsyntax-only -emit-llvm -### --analyze --precompile";
const SOURCE_EXTENSIONS: &str = "c i cc cp cpp cxx c++ C CPP ii ll bc";
const SOURCE_LANGUAGES: &str = "c c++ cpp-output c++-cpp-output ir";

fn is_among(word: &OsStr, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// What the user asked for.
#[derive(Default)]
struct Request {
    /// All arguments but the inputs, `-o`, `-x`, `-c` and `-S`.
    flags: Vec<OsString>,
    inputs: Vec<Input>,
    output: Option<PathBuf>,
    /// Without one, it links.
    file_type: Option<FileType>,
}

struct Input {
    path: PathBuf,
    /// From `-x`.
    language: Option<OsString>,
    /// How many flags come before it, which matters to the linker.
    position: usize,
}

impl Input {
    fn is_source(&self) -> bool {
        match &self.language {
            Some(language) => is_among(language, SOURCE_LANGUAGES),
            None => self.path.extension().is_some_and(|extension| is_among(extension, SOURCE_EXTENSIONS)),
        }
    }

    fn arguments(&self) -> [&OsStr; 3] {
        ["-x".as_ref(), self.language.as_deref().unwrap_or("none".as_ref()), self.path.as_ref()]
    }
}

impl Request {
    fn parse(arguments: &[OsString]) -> Self {
        let (mut request, mut language, mut arguments) = (Self::default(), None, arguments.iter().cloned());
        while let Some(argument) = arguments.next() {
            let value = is_among(&argument, TAKES_VALUE).then(|| arguments.next()).flatten();
            let joined = |prefix| value.clone().or_else(|| Some(argument.to_str()?.strip_prefix(prefix)?.into()));
            match argument.as_encoded_bytes() {
                b"-c" => request.file_type = request.file_type.or(Some(FileType::Object)),
                b"-S" => request.file_type = Some(FileType::Assembly),
                b"--" => {}
                [b'-', b'o', ..] => request.output = joined("-o").map(PathBuf::from),
                [b'-', b'x', ..] => language = joined("-x").filter(|language| language != "none"),
                [b'-', _, ..] => request.flags.extend([argument].into_iter().chain(value)),
                _ => request.inputs.push(Input {
                    path: argument.into(),
                    language: language.clone(),
                    position: request.flags.len(),
                }),
            }
        }
        request
    }

    /// The last flag that starts with `prefix`, without it.
    fn last(&self, prefix: &str) -> Option<&str> {
        self.flags.iter().rev().find_map(|flag| flag.to_str()?.strip_prefix(prefix))
    }

    /// Whether `-fNAME` is given, and not undone.
    fn is_on(&self, name: &str) -> bool {
        let mut settings =
            self.flags.iter().rev().filter_map(|flag| flag.to_str()?.strip_prefix("-f")?.strip_suffix(name));
        settings.find(|prefix| ["", "no-"].contains(prefix)) == Some("")
    }

    /// The processor and the features are attributes of each function already.
    fn options(&self) -> Options {
        let level = if self.last("-O").is_none_or(|level| level == "0") { OptLevel::None } else { OptLevel::Default };
        Options::new()
            .with_file_type(self.file_type.unwrap_or(FileType::Object))
            .with_opt_level(level)
            .with_cpu(
                &self
                    .last("-mv")
                    .map_or(self.last("-mcpu=").unwrap_or_default().into(), |version| format!("hexagonv{version}")),
            )
            .with_relocation_model(RelocationModel::AsTheModuleSays)
            .with_function_sections(self.is_on("function-sections"))
            .with_data_sections(self.is_on("data-sections"))
    }

    /// Where `-c` or `-S` puts the result for `input`.
    fn output_for(&self, input: &Input) -> PathBuf {
        let extension = if self.file_type == Some(FileType::Assembly) { "s" } else { "o" };
        self.output
            .clone()
            .unwrap_or_else(|| Path::new(input.path.file_name().unwrap_or_default()).with_extension(extension))
    }
}

/// Why the driver stops.
enum Failure {
    /// clang has said why.
    Clang(ExitCode),
    Own(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Own(error)
    }
}

pub fn main(arguments: &[OsString]) -> ExitCode {
    match run(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Clang(status)) => status,
        Err(Failure::Own(error)) => super::fail(&error),
    }
}

fn run(arguments: &[OsString]) -> Result<(), Failure> {
    let request = Request::parse(&expand_response_files(arguments)?);
    if !request.inputs.iter().any(Input::is_source) || request.flags.iter().any(|flag| is_among(flag, STOPS_EARLY)) {
        return finish(clang()?.args(arguments));
    }
    if request.flags.iter().any(|flag| flag.as_encoded_bytes().starts_with(b"-flto")) {
        return Err(Diagnostic::new("with -flto the linker would generate the code; leave it out").into());
    }
    if request.file_type.is_some() && request.output.is_some() && request.inputs.len() > 1 {
        return Err(Diagnostic::new("-o names one file, but there are several inputs").into());
    }
    let scratch =
        tempfile::tempdir().map_err(|error| Diagnostic::new(format!("cannot make a temporary folder: {error}")))?;
    let (mut link, mut linked_flags) = (clang()?, 0);
    for (number, input) in request.inputs.iter().enumerate() {
        let temporary = scratch.path().join(format!("{number}.o"));
        let output = request.file_type.map_or(temporary.clone(), |_| request.output_for(input));
        link.args(&request.flags[std::mem::replace(&mut linked_flags, input.position)..input.position]);
        if input.is_source() {
            compile(&request, input, &temporary.with_extension("bc"), &output)?;
            link.args(["-x", "none"]).arg(output);
        } else if request.file_type == Some(FileType::Object) {
            finish(clang()?.args(&request.flags).arg("-c").args(input.arguments()).arg("-o").arg(output))?;
        } else {
            link.args(input.arguments());
        }
    }
    if request.file_type.is_some() {
        return Ok(());
    }
    link.args(&request.flags[linked_flags..]).arg("-Qunused-arguments");
    finish(link.args(request.output.iter().flat_map(|output| ["-o".as_ref(), output.as_os_str()])))
}

/// Replaces each `@FILE` by the arguments in that file, which may name sources.
fn expand_response_files(arguments: &[OsString]) -> Result<Vec<OsString>, Diagnostic> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let Some(file) = argument.to_str().and_then(|text| text.strip_prefix('@')) else {
            expanded.push(argument.clone());
            continue;
        };
        let words = shlex::split(&String::from_utf8_lossy(&files::read(file.as_ref())?).replace('\r', ""));
        expanded.extend(
            words
                .ok_or_else(|| Diagnostic::new(format!("`{file}` has a quote with no end")))?
                .into_iter()
                .map(OsString::from),
        );
    }
    Ok(expanded)
}

fn compile(request: &Request, input: &Input, bitcode: &Path, output: &Path) -> Result<(), Failure> {
    let mut front_end = clang()?;
    front_end.args(&request.flags).args(["-Qunused-arguments", "-c", "-emit-llvm"]);
    // clang would name the dependency file, and its target, after the bitcode.
    if request.last("-MD").or(request.last("-MMD")).is_some() {
        let target = request.output_for(input);
        if request.last("-MF").is_none() {
            front_end.arg("-MF").arg(target.with_extension("d"));
        }
        if request.last("-MT").or(request.last("-MQ")).is_none() {
            front_end.arg("-MQ").arg(target);
        }
    }
    finish(front_end.args(input.arguments()).arg("-o").arg(bitcode))?;
    let module = files::read(bitcode)?;
    let bytes = crate::compile(&input.path.to_string_lossy(), module, &request.options(), &mut io::stderr())?;
    Ok(files::write(output, &bytes)?)
}

/// `SELDAG_CLANG`, or else the newest clang on the path whose IR seldag reads.
fn clang() -> Result<Command, Diagnostic> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let names = (17..=22).rev().map(|version| format!("clang-{version}")).chain(["clang".into()]);
    let mut found = names
        .flat_map(|name| std::env::split_paths(&path).map(move |folder| folder.join(&name)))
        .filter(|file| file.is_file());
    let program = std::env::var_os("SELDAG_CLANG").or_else(|| Some(found.next()?.into()));
    program
        .map(Command::new)
        .ok_or_else(|| Diagnostic::new("there is no clang on PATH; install it, or name it in SELDAG_CLANG"))
}

fn finish(command: &mut Command) -> Result<(), Failure> {
    let status = command
        .status()
        .map_err(|error| Diagnostic::new(format!("cannot run `{}`: {error}", command.get_program().display())))?;
    if status.success() {
        Ok(())
    } else {
        Err(Failure::Clang(status.code().map_or(ExitCode::FAILURE, |code| (code as u8).into())))
    }
}
