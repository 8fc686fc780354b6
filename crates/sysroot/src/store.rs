//! The folder in which things that are slow to make are kept.

use std::env;
use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::commands::run;

pub(crate) const ZIG_VERSION: &str = "0.16.0";

/// `seldag` in the user's cache folder.
#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    /// Finds the folder, which need not exist yet.
    pub fn find() -> io::Result<Self> {
        let stated = env::var_os("XDG_CACHE_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
        let cache = stated.or_else(|| Some(env::home_dir()?.join(".cache")));
        let cache = cache.ok_or_else(|| io::Error::other("there is no home folder"))?;
        Ok(Self { folder: path::absolute(cache)?.join("seldag") })
    }

    /// Where the thing called `name` is kept.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Keeps other processes from installing until the result is dropped.
    pub fn wait_for_turn(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)?;
        let lock = File::create(self.path("lock"))?;
        lock.lock()?;
        Ok(lock)
    }

    /// Has `fill` make `folder`, unless it is there. A failure leaves nothing under its name.
    pub fn make_once(
        &self,
        folder: &Path,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        if folder.exists() {
            return Ok(());
        }
        fs::create_dir_all(&self.folder)?;
        let staged = tempfile::tempdir_in(&self.folder)?;
        fill(staged.path())?;
        fs::rename(staged.keep(), folder)
    }

    fn python_packages(&self) -> PathBuf {
        self.path(&format!("zig-{ZIG_VERSION}"))
    }

    /// Where the program `zig` is, once a sysroot is installed.
    pub fn zig_folder(&self) -> PathBuf {
        self.python_packages().join("ziglang")
    }

    pub(crate) fn install_zig(&self) -> io::Result<()> {
        self.make_once(&self.python_packages(), |folder| {
            eprintln!("installing Zig {ZIG_VERSION} from PyPI, for the libraries that it ships");
            let package = format!("ziglang=={ZIG_VERSION}");
            run(Command::new("pip3").args(["install", "--quiet", &package, "--target"]).arg(folder))
                .map(drop)
        })
    }
}
