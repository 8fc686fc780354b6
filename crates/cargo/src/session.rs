//! What the processes of one build share: the folder `target/seldag`, and a few variables.
//!
//! Cargo and rustc start this program through links in that folder, whose names tell it its role.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::system::{self, Context};

const FOLDER: &str = "SELDAG_CARGO_FOLDER";
/// Holds [`Session::build`], for Cargo to compare with what a crate was compiled by.
pub const BUILD: &str = "SELDAG_CARGO_BUILD";
/// The user's own wrapper of rustc, such as sccache.
pub const INNER_WRAPPER: &str = "SELDAG_CARGO_WRAPPER";
pub const INNER_RUSTDOC: &str = "SELDAG_CARGO_RUSTDOC";

const WRAPPER_NAME: &str = "seldag-rustc";
const RUSTDOC_NAME: &str = "seldag-rustdoc";
const LINKERS_FOLDER: &str = "seldag-linkers";

#[derive(PartialEq, Eq)]
pub enum Role {
    Command,
    Wrapper,
    Rustdoc,
    Linker,
}

impl Role {
    pub fn of(program: &Path) -> Self {
        if program.parent().is_some_and(|folder| folder.ends_with(LINKERS_FOLDER)) {
            Self::Linker
        } else if program.ends_with(WRAPPER_NAME) {
            Self::Wrapper
        } else if program.ends_with(RUSTDOC_NAME) {
            Self::Rustdoc
        } else {
            Self::Command
        }
    }
}

pub struct Session {
    pub folder: PathBuf,
    pub seldag: PathBuf,
    /// Differs for every build of the two programs, whatever their version.
    pub build: String,
    this_program: PathBuf,
}

impl Session {
    pub fn new(folder: PathBuf) -> io::Result<Self> {
        let this_program = env::current_exe()?;
        let seldag = this_program.with_file_name("seldag");
        let build = identify(&[&this_program, &seldag])?;
        Ok(Self { folder, seldag, build, this_program })
    }

    /// The session of the `cargo seldag` that started this process.
    pub fn join() -> io::Result<Self> {
        Self::new(variable(FOLDER)?.into())
    }

    /// Has `cargo` build in the folder, through the wrappers.
    pub fn configure(&self, cargo: &mut Command) -> io::Result<()> {
        cargo.env(FOLDER, &self.folder).env(BUILD, &self.build);
        cargo.env("CARGO_TARGET_DIR", &self.folder);
        for (variable, name) in [("RUSTC_WRAPPER", WRAPPER_NAME), ("RUSTDOC", RUSTDOC_NAME)] {
            let link = self.tools().join(name);
            system::link(&self.this_program, &link)?;
            cargo.env(variable, link);
        }
        Ok(())
    }

    /// The linker step, under the name of the real linker: rustc guesses from the name which flags
    /// a linker takes.
    pub fn linker_step(&self, real_name: &OsStr) -> io::Result<PathBuf> {
        let link = self.tools().join(LINKERS_FOLDER).join(real_name);
        system::link(&self.this_program, &link)?;
        Ok(link)
    }

    pub fn tools(&self) -> PathBuf {
        self.folder.join("tools")
    }
}

/// A variable that an earlier process of the build has set.
pub fn variable(name: &str) -> io::Result<OsString> {
    env::var_os(name).ok_or_else(|| {
        io::Error::other(format!("`{name}` is not set; only `cargo seldag` can run this program"))
    })
}

/// Hashing the programs themselves would cost more than many a crate. The inode tells apart those
/// that a package manager has given one fixed time.
fn identify(programs: &[&Path]) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    for program in programs {
        let file = fs::metadata(program).context("find", program)?;
        let facts = (file.len(), file.ino(), file.mtime(), file.mtime_nsec());
        hasher.update(format!("{facts:?}").as_bytes());
    }
    Ok(hasher.finalize().to_hex()[..32].into())
}
