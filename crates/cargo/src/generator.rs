//! Turns modules of bitcode into objects: from the cache, or by running seldag on as many cores as
//! the jobserver has to spare.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use blake3::Hash;

use crate::cache::{self, Cache};
use crate::jobserver::Tokens;
use crate::optimiser::Optimiser;
use crate::rustc_arguments::RustcArguments;
use crate::session::Session;
use crate::split_debuginfo::{DwoFile, Split};
use crate::system::{self, Context};
use crate::target::Target;

/// The least input that another core is borrowed for.
const BYTES_PER_THREAD: usize = 1 << 20;
/// Makes seldag refuse a module whose assembly reads files, since those are not in the key.
const NO_INCLUDES: &str = "-no-includes";

pub enum Failure {
    /// seldag cannot compile the code, for this reason.
    Refused(String),
    Other(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Other(error)
    }
}

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde")
}

/// What rustc would tell its own code generator, apart from what it puts in the IR.
pub fn flags_for(call: &RustcArguments, target: &Target) -> Vec<String> {
    let usual = "-filetype=obj -relocation-model=module -function-sections -data-sections";
    let mut flags: Vec<String> = usual.split(' ').map(Into::into).collect();
    flags.extend(Optimiser::choose(call).seldag_flags(call));
    // Functions name their own processor, but `global_asm!` and the object's header need one too.
    // On x86-64 neither does.
    if target.architecture != "x86_64" {
        let own = call.features();
        let features = target.features.split(',').chain(own.split(','));
        let features: Vec<_> =
            features.filter(|it| !it.is_empty() && !it.ends_with("crt-static")).collect();
        flags.push(format!("-mcpu={}", call.codegen("target-cpu").unwrap_or(&target.processor)));
        flags.push(format!("-default-mattr={}", features.join(",")));
    }
    flags
}

pub struct Generator<'a> {
    pub session: &'a Session,
    pub flags: Vec<String>,
    pub jobserver: Option<PathBuf>,
    pub split: Option<Split>,
}

/// A module, and where its results go.
struct Job<'a> {
    index: usize,
    key: Hash,
    module: &'a [u8],
    dwo_file: Option<DwoFile>,
}

impl Job<'_> {
    fn dwo_key(&self) -> Hash {
        cache::key([self.key.as_bytes(), &b"dwo"[..]])
    }

    /// The object, if the cache has all that the job would write.
    fn restore(&self, cache: &Cache) -> io::Result<Option<Vec<u8>>> {
        let Some(object) = cache.get(self.key) else { return Ok(None) };
        if let Some(file) = &self.dwo_file {
            let Some(bytes) = cache.get(self.dwo_key()) else { return Ok(None) };
            system::write(&file.staged, bytes)?;
        }
        Ok(Some(object))
    }

    fn store(&self, object: &[u8], cache: &Cache) -> io::Result<()> {
        if let Some(file) = &self.dwo_file {
            cache.put(self.dwo_key(), &system::read(&file.staged)?)?;
        }
        cache.put(self.key, object)
    }
}

impl Generator<'_> {
    /// An object for each module.
    pub fn compile(&self, modules: &[&[u8]]) -> Result<Vec<Vec<u8>>, Failure> {
        let folder = self.session.folder.join("cache");
        let cache = Cache { folder, size_limit: cache::size_limit()? };
        let mut objects = Vec::new();
        let mut jobs = Vec::new();
        for (index, &module) in modules.iter().enumerate() {
            let dwo_file = self.split.as_ref().map(|split| split.file_of(module)).transpose()?;
            let job = Job { index, key: self.key(module, dwo_file.as_ref()), module, dwo_file };
            let object = job.restore(&cache)?;
            if object.is_none() {
                jobs.push(job);
            }
            objects.push(object.unwrap_or_default());
        }
        for (index, object) in self.run_jobs(&jobs, &cache)? {
            objects[index] = object;
        }
        Ok(objects)
    }

    fn key(&self, module: &[u8], dwo_file: Option<&DwoFile>) -> Hash {
        let settings = [&self.session.build].into_iter().chain(&self.flags);
        let dwo_name = dwo_file.map(|file| file.named.as_os_str().as_encoded_bytes());
        cache::key(settings.map(String::as_bytes).chain(dwo_name).chain([module]))
    }

    fn run_jobs(&self, jobs: &[Job], cache: &Cache) -> Result<Vec<(usize, Vec<u8>)>, Failure> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        let size: usize = jobs.iter().map(|job| job.module.len()).sum();
        let tokens =
            self.jobserver.as_ref().and_then(|it| Tokens::take(it, size / BYTES_PER_THREAD));
        let cores = 1 + tokens.as_ref().map_or(0, Tokens::count);
        let workers = cores.min(jobs.len());
        let next = AtomicUsize::new(0);
        let work = || {
            let mut objects = Vec::new();
            while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
                objects.push((job.index, self.run_job(job, cores / workers, cache)?));
            }
            Ok::<_, Failure>(objects)
        };
        thread::scope(|scope| {
            let others: Vec<_> = (1..workers).map(|_| scope.spawn(work)).collect();
            let mut objects = work()?;
            for other in others {
                objects.extend(other.join().expect("a worker does not panic")?);
            }
            Ok(objects)
        })
    }

    fn run_job(&self, job: &Job, threads: usize, cache: &Cache) -> Result<Vec<u8>, Failure> {
        let mut output = self.run_seldag(job, threads, &[NO_INCLUDES])?;
        // The cache has no place for warnings.
        if output.status.success() && output.stderr.is_empty() {
            job.store(&output.stdout, cache)?;
        } else if String::from_utf8_lossy(&output.stderr).contains(NO_INCLUDES) {
            output = self.run_seldag(job, threads, &[])?;
        }
        if !output.status.success() {
            return Err(Failure::Refused(cause(&output)));
        }
        io::stderr().write_all(&output.stderr)?;
        Ok(output.stdout)
    }

    fn run_seldag(&self, job: &Job, threads: usize, more: &[&str]) -> io::Result<Output> {
        let seldag = &self.session.seldag;
        let mut command = Command::new(seldag);
        command.args(&self.flags).args(more).arg(format!("-j{threads}"));
        if let Some(file) = &job.dwo_file {
            command.arg("-split-dwarf-file").arg(&file.named);
            command.arg("-split-dwarf-output").arg(&file.staged);
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().context("run", seldag)?;
        // seldag reads all before it writes. If it stops early, its status tells.
        let _ = child.stdin.take().expect("it is piped").write_all(job.module);
        child.wait_with_output().context("run", seldag)
    }
}

/// seldag's error, with Rust's names for symbols.
fn cause(output: &Output) -> String {
    let messages = String::from_utf8_lossy(&output.stderr);
    let Some(error) = messages.lines().find_map(|line| line.strip_prefix("error: ")) else {
        return format!("seldag failed ({}) {}", output.status, messages.trim());
    };
    let demangle = |text| format!("{:#}", rustc_demangle::demangle(text));
    error.split('`').map(demangle).collect::<Vec<_>>().join("`")
}
