//! Compiles one source file with one start of clang, where the general way takes two.
//!
//! Loading clang costs more than compiling a small file. So for an ordinary `-c`, its driver runs
//! the front end itself, is told to write bitcode to a scratch file, and logs the job. That job
//! then says what the code generator must do, as one from `-###` would.
//!
//! The arguments are only screened here. The log decides: if it shows anything but that one job, or
//! a file that is named after the scratch file, the run is discarded for the general way.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::job::Job;
use super::job_list::JobList;
use super::optimizer::suits_own_optimizer;

const SOURCE_EXTENSIONS: [&str; 8] = ["c", "cc", "cp", "cpp", "cxx", "c++", "i", "ii"];

/// Arguments that ask for other jobs, or that read a source which cannot be read twice.
const UNUSUAL_WORDS: &str = "- -- -E -M -MM -S -v -Xclang -emit-llvm -fsyntax-only";

/// The starts of those that hide others, that make more jobs, or that name a file after the output.
const UNUSUAL_STARTS: &str = "@ --output -MJ -gen-cdb -working-directory -save- --save- -flto \
    -fno-integrated- -no-integrated- -fembed-bitcode -gsplit-dwarf -fstack-usage --coverage \
    -coverage -ftest-coverage -fprofile-arcs -ftime-trace -fsave-optimization-record \
    -frecord- -grecord-";

/// A run of the front end that has ended.
pub struct FrontEndRun {
    /// As `-###` would have listed it.
    pub job: Job,
    output: Output,
}

impl FrontEndRun {
    /// Has the front end write bitcode to `file`. Nothing, if the general way is needed.
    pub fn attempt(
        clang: &Path,
        arguments: &[OsString],
        file: &Path,
        wants_colour: bool,
    ) -> Option<Self> {
        let compile = OrdinaryCompile::recognise(arguments)?;
        let log = file.with_extension("log");
        let mut command = Command::new(clang);
        command.env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log);
        if wants_colour {
            command.arg("-fcolor-diagnostics");
        }
        command.args(arguments).args(compile.dependency_flags(arguments));
        command.args(["-Xclang", "-emit-llvm-bc", "-o"]).arg(file);
        if compile.is_level_one {
            command.args(["-Xclang", "-disable-llvm-passes"]);
        }
        let output = command.stdin(Stdio::inherit()).output().ok()?;

        let [logged] = <[Job; 1]>::try_from(JobList::read(&fs::read(log).ok()?).jobs).ok()?;
        let job = compile.intended_job(&logged, file)?;
        // The general way knows how to get round a fault in file-scope assembly.
        let is_settled = match output.status.code() {
            Some(0) => file.exists(),
            Some(1) => !String::from_utf8_lossy(&output.stderr).contains("<inline asm>:"),
            _ => false,
        };
        is_settled.then_some(Self { job, output })
    }

    /// Prints what clang has printed, and tells whether it has succeeded.
    pub fn replay(&self) -> bool {
        let _ = io::stdout().write_all(&self.output.stdout);
        let _ = io::stderr().write_all(&self.output.stderr);
        self.output.status.success()
    }
}

/// What the arguments of an ordinary `-c` seem to ask for.
struct OrdinaryCompile<'a> {
    source: &'a OsStr,
    object: PathBuf,
    is_level_one: bool,
}

impl<'a> OrdinaryCompile<'a> {
    fn recognise(arguments: &'a [OsString]) -> Option<Self> {
        let mut sources = Vec::new();
        let mut object = None;
        let mut is_level_one = false;
        let mut rest = arguments.iter();
        while let Some(argument) = rest.next() {
            if argument == "-o" {
                object = Some(PathBuf::from(rest.next()?));
            } else if is_unusual(argument) {
                return None;
            } else if starts_with(argument, "-O") {
                is_level_one = ["-O", "-O1", "-Og"].iter().any(|level| argument == level);
            } else if is_source(argument) {
                sources.push(argument.as_os_str());
            }
        }
        let [source] = sources[..] else { return None };
        if !arguments.iter().any(|argument| argument == "-c") {
            return None;
        }
        let usual_object = Path::new(Path::new(source).file_name()?).with_extension("o");
        let object = object.unwrap_or(usual_object);
        (object != Path::new("-")).then_some(Self { source, object, is_level_one })
    }

    /// States the file and the target of `-MD`, which clang would name after the scratch file.
    fn dependency_flags(&self, arguments: &[OsString]) -> Vec<OsString> {
        let has = |start: &str| arguments.iter().any(|argument| starts_with(argument, start));
        let names_file = has("-Wp,-MD,") || has("-Wp,-MMD,");
        let mut flags = Vec::new();
        if !names_file && !has("-MD") && !has("-MMD") {
            return flags;
        }
        if !names_file && !has("-MF") {
            flags.extend(["-MF".into(), self.object.with_extension("d").into()]);
        }
        if !has("-MT") && !has("-MQ") {
            flags.extend(["-MQ".into(), self.object.clone().into()]);
        }
        flags
    }

    /// `logged` without our changes, if those have had no other effect.
    fn intended_job(&self, logged: &Job, file: &Path) -> Option<Job> {
        let mut arguments = logged.arguments.clone();
        let mut take = |word: &str| {
            let position = arguments.iter().rposition(|argument| argument == word)?;
            Some(arguments.remove(position))
        };
        take("-emit-llvm-bc")?;
        if self.is_level_one {
            take("-disable-llvm-passes")?;
        }
        let [.., flag, output, _, _, source] = &mut arguments[..] else { return None };
        if flag != "-o" || output != file || source != self.source {
            return None;
        }
        *output = self.object.clone().into();

        let scratch = file.parent()?.file_name()?.to_string_lossy();
        let names_scratch = arguments.iter().any(|it| it.to_string_lossy().contains(&*scratch));
        // A second `-o` is the value of an option, so it did not name the object.
        let outputs = arguments.iter().filter(|&argument| argument == "-o").count();
        let job = Job::new(logged.program.clone(), arguments);
        let is_as_expected = job.is_front_end()
            && job.has("-emit-obj")
            && !job.has("-v")
            && job.value("-working-directory").is_none()
            && suits_own_optimizer(&job) == self.is_level_one;
        (is_as_expected && !names_scratch && outputs == 1).then_some(job)
    }
}

fn starts_with(argument: &OsStr, start: &str) -> bool {
    argument.as_encoded_bytes().starts_with(start.as_bytes())
}

fn is_unusual(argument: &OsStr) -> bool {
    starts_with(argument, "-o")
        || UNUSUAL_WORDS.split(' ').any(|word| argument == word)
        || UNUSUAL_STARTS.split(' ').any(|start| starts_with(argument, start))
}

fn is_source(argument: &OsStr) -> bool {
    let path = Path::new(argument);
    let extension = path.extension().unwrap_or_default();
    SOURCE_EXTENSIONS.iter().any(|&known| extension == known) && path.is_file()
}
