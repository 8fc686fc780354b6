//! Runs clang's jobs in order, with seldag in the place of its code generator.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, ExitStatus, Stdio};

use seldag_base::Diagnostic;
use seldag_driver::compile::compile;
use seldag_driver::files;

use super::job::{Job, cannot_run};
use super::optimizer::{needs_llvm, suits_own_optimizer};
use super::options::CodeRequest;
use super::shortcut::FrontEndRun;
use crate::report::fail;

/// Why the driver stops.
enum Failure {
    /// The reason has been printed.
    Reported,
    Own(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Own(error)
    }
}

impl Failure {
    fn report(self) -> ExitCode {
        match self {
            Self::Reported => ExitCode::FAILURE,
            Self::Own(error) => fail(&error),
        }
    }
}

pub struct Runner<'a> {
    pub scratch: &'a Path,
    pub is_verbose: bool,
}

impl Runner<'_> {
    /// As in clang, a failure stops only the jobs that need its output.
    pub fn run_all(&self, jobs: &[Job], requests: &[Option<CodeRequest>]) -> ExitCode {
        let mut status = ExitCode::SUCCESS;
        let mut missing = Vec::new();
        for (job, request) in jobs.iter().zip(requests) {
            let outcome = match request {
                _ if missing.iter().any(|&file| job.has(file)) => Err(Failure::Reported),
                Some(request) => self.compile(job, request),
                None => self.run(job),
            };
            let Err(failure) = outcome else { continue };
            status = failure.report();
            missing.extend(job.value("-o").filter(|&output| output != "-"));
        }
        status
    }

    /// Where the front end writes its IR.
    pub fn module_file(&self) -> PathBuf {
        self.scratch.join("module.bc")
    }

    /// Goes on from a front end that has run already.
    pub fn finish(&self, run: &FrontEndRun, request: &CodeRequest) -> ExitCode {
        if !run.replay() {
            return ExitCode::FAILURE;
        }
        let outcome = self.generate_code(&run.job, request, false);
        outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
    }

    fn compile(&self, job: &Job, request: &CodeRequest) -> Result<(), Failure> {
        let unoptimized = suits_own_optimizer(job).then(|| job.with_option("-disable-llvm-passes"));
        let is_text = self.write_ir(unoptimized.as_ref().unwrap_or(job), &self.module_file())?;
        self.generate_code(job, request, is_text)
    }

    /// Compiles what the front end has written for `job`.
    fn generate_code(
        &self,
        job: &Job,
        request: &CodeRequest,
        mut is_text: bool,
    ) -> Result<(), Failure> {
        let file = self.module_file();
        let mut config = request.config.clone();
        config.optimizes_ir = suits_own_optimizer(job);
        // An action from `-Xclang`, such as `-ast-dump`, overrides ours, and writes nothing or
        // something else.
        let Ok(mut module) = fs::read(&file) else { return Ok(()) };
        if config.optimizes_ir && needs_llvm(&module) {
            config.optimizes_ir = false;
            // The warnings have been printed already.
            is_text = self.write_ir(&job.with_option("-w"), &file)?;
            module = fs::read(&file).map_err(|error| {
                Diagnostic::new(format!("cannot read `{}`: {error}", file.display()))
            })?;
        }
        let _ = fs::remove_file(&file);
        let output = Path::new(job.value("-o").unwrap_or("-".as_ref()));
        if !is_text && !module.starts_with(b"BC\xc0\xde") {
            return Ok(files::write(output, &module)?);
        }
        for warning in &request.warnings {
            let _ = writeln!(io::stderr(), "warning: {warning}");
        }
        let products = compile(&job.input_name(), module, &config, &mut io::stderr())?;
        if let Some(file) = &request.stack_usage_file {
            files::write(file, products.stack_usage.as_bytes())?;
        }
        products.write_split_dwarf(&request.config)?;
        Ok(files::write(output, &products.bytes)?)
    }

    /// Has the front end write the module to `file`, and tells whether that is text.
    ///
    /// To write bitcode, LLVM lists the symbols of file-scope assembly. It reads that without the
    /// folders of `-I`, and so may refuse what is right. It writes text unchecked.
    fn write_ir(&self, job: &Job, file: &Path) -> Result<bool, Failure> {
        let (status, messages) =
            self.execute(&job.writing_ir_to(file, "-emit-llvm-bc"), Stdio::piped)?;
        let blames_assembly = String::from_utf8_lossy(&messages).contains("<inline asm>:");
        // Standard input cannot be read twice.
        if !status.success() && blames_assembly && !job.has("-") {
            return self.run(&job.writing_ir_to(file, "-emit-llvm")).map(|()| true);
        }
        let _ = io::stderr().write_all(&messages);
        Self::judge(job, status).map(|()| false)
    }

    fn run(&self, job: &Job) -> Result<(), Failure> {
        Self::judge(job, self.execute(job, Stdio::inherit)?.0)
    }

    /// Runs a job to its end. Gives its messages too, if `messages` makes a pipe for them.
    fn execute(
        &self,
        job: &Job,
        messages: fn() -> Stdio,
    ) -> Result<(ExitStatus, Vec<u8>), Diagnostic> {
        if self.is_verbose {
            // CMake learns the libraries of the toolchain from these lines.
            let _ = writeln!(io::stderr(), "{job}");
        }
        let output = self.spawn(job, messages).and_then(Child::wait_with_output);
        let output = output.map_err(|error| cannot_run(&job.program, &error))?;
        Ok((output.status, output.stderr))
    }

    fn judge(job: &Job, status: ExitStatus) -> Result<(), Failure> {
        match status.code() {
            Some(0) => Ok(()),
            Some(1) if job.is_front_end() => Err(Failure::Reported),
            _ => {
                Err(Diagnostic::new(format!("`{}` failed ({status})", job.program.display()))
                    .into())
            }
        }
    }

    fn spawn(&self, job: &Job, messages: fn() -> Stdio) -> io::Result<Child> {
        match Command::new(&job.program).args(&job.arguments).stderr(messages()).spawn() {
            Err(error) if error.kind() == io::ErrorKind::ArgumentListTooLong => {
                let file = self.scratch.join("arguments");
                fs::write(&file, job.response_file())?;
                let mut argument = OsString::from("@");
                argument.push(file);
                Command::new(&job.program).arg(argument).stderr(messages()).spawn()
            }
            outcome => outcome,
        }
    }
}
