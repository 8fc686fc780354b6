//! Files and commands, with errors that name them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus, Stdio};

pub trait Context<T> {
    /// Words a failure as "cannot `action` `path`".
    fn context(self, action: &str, path: impl AsRef<Path>) -> io::Result<T>;
}

impl<T, E: std::error::Error> Context<T> for Result<T, E> {
    fn context(self, action: &str, path: impl AsRef<Path>) -> io::Result<T> {
        self.map_err(|error| {
            io::Error::other(format!("cannot {action} `{}`: {error}", path.as_ref().display()))
        })
    }
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    fs::read(path).context("read", path)
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    fs::write(path, bytes).context("write", path)
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path).context("create", path)
}

pub fn remove_folder(path: &Path) -> io::Result<()> {
    if path.exists() { fs::remove_dir_all(path).context("remove", path) } else { Ok(()) }
}

/// Opens or creates a file, and keeps other processes from doing so until it is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = file.context("open", path)?;
    file.lock().context("lock", path)?;
    Ok(file)
}

/// Points `link` at `original` in one step, since another process may be using it.
pub fn link(original: &Path, link: &Path) -> io::Result<()> {
    if fs::read_link(link).is_ok_and(|old| old == original) {
        return Ok(());
    }
    let folder = link.parent().expect("a link is in a folder");
    create_folder(folder)?;
    let staged = tempfile::Builder::new().make_in(folder, |path| symlink(original, path));
    staged.context("create", link)?.persist(link).context("create", link)
}

/// Puts `command` in this process's place, so that signals and the status need no passing on.
pub fn exec(command: &mut Command) -> io::Result<ExitCode> {
    Err(command.exec()).context("run", command.get_program())
}

/// Runs `command` to its end.
pub fn status(command: &mut Command) -> io::Result<ExitStatus> {
    let status = command.status().context("run", command.get_program())?;
    check_signal(status, command.get_program())
}

/// That a signal has ended a program is an error to report, since it has said nothing itself.
pub fn check_signal(status: ExitStatus, program: &OsStr) -> io::Result<ExitStatus> {
    match status.code() {
        Some(_) => Ok(status),
        None => Err(io::Error::other(format!("`{}` failed ({status})", program.display()))),
    }
}

pub fn exit_code(status: ExitStatus) -> ExitCode {
    status.code().map_or(ExitCode::FAILURE, |code| (code as u8).into())
}

/// What `command` prints. A failure has its messages.
pub fn output(command: &mut Command) -> io::Result<Vec<u8>> {
    let output = command.stdin(Stdio::null()).output().context("run", command.get_program())?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let program = command.get_program().display();
    let messages = String::from_utf8_lossy(&output.stderr);
    Err(io::Error::other(format!("`{program}` failed ({})\n{messages}", output.status)))
}
