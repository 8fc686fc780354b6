//! Asks clang's driver what it would do, and reads its answer.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use seldag_base::Diagnostic;

use super::job::{Job, cannot_run};

/// How the lines start in which the driver describes itself, apart from its version.
const BANNER: [&str; 8] = [
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Build config: ",
    "Configuration file: ",
    "System configuration file directory: ",
    "User configuration file directory: ",
    " (in-process)",
];

/// The output of `clang -###`.
#[derive(Default)]
pub struct JobList {
    pub jobs: Vec<Job>,
    /// All that is not a job, which clang prints under `-v`.
    pub messages: Vec<u8>,
    /// Those of the messages that it always prints.
    pub diagnostics: Vec<u8>,
    pub has_failed: bool,
}

impl JobList {
    /// The jobs will pass their files to each other in `scratch`.
    pub fn ask(clang: &Path, arguments: &[OsString], scratch: &Path) -> Result<Self, Diagnostic> {
        let mut command = Command::new(clang);
        command.arg("-###").args(arguments).env("TMPDIR", scratch).stdin(Stdio::null());
        let output = command.output().map_err(|error| cannot_run(clang, &error))?;
        let mut plan = Self::read(&output.stderr);
        plan.has_failed |= !output.status.success();
        Ok(plan)
    }

    /// Reads such output, or the log of `CC_PRINT_OPTIONS`.
    pub fn read(mut text: &[u8]) -> Self {
        let mut plan = Self::default();
        while !text.is_empty() {
            let mut words = Vec::new();
            while let Some(word) = quoted_word(&mut text) {
                words.push(word);
            }
            let length =
                text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |end| end + 1);
            let (line, rest) = text.split_at(length);
            text = rest;
            if words.is_empty() {
                plan.add_message(line);
            } else {
                plan.jobs.push(Job::new(words.remove(0).into(), words));
            }
        }
        plan
    }

    fn add_message(&mut self, line: &[u8]) {
        self.messages.extend(line);
        let text = String::from_utf8_lossy(line);
        // Before version 18, the status is zero even after an error.
        self.has_failed |=
            text.split_once(": ").is_some_and(|(_, rest)| rest.starts_with("error: "));
        let is_first_line = self.messages.len() == line.len();
        let is_version = (is_first_line && !text.contains(": ")) || text.contains("clang version ");
        if !is_version && !BANNER.iter().any(|start| text.starts_with(start)) {
            self.diagnostics.extend(line);
        }
    }
}

/// Takes a space and a word in quotes, within which a backslash protects the next byte.
fn quoted_word(text: &mut &[u8]) -> Option<OsString> {
    let mut bytes = text.strip_prefix(b" \"")?.iter();
    let mut word = Vec::new();
    loop {
        match *bytes.next()? {
            b'"' => break,
            b'\\' => word.push(*bytes.next()?),
            byte => word.push(byte),
        }
    }
    *text = bytes.as_slice();
    #[cfg(unix)]
    return Some(std::os::unix::ffi::OsStringExt::from_vec(word));
    #[cfg(not(unix))]
    return Some(String::from_utf8_lossy(&word).into_owned().into());
}
