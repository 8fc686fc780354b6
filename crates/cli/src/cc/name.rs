//! The one-word names of `seldag cc`, such as `seldag-c++` and `riscv64-linux-gnu-seldag-cc`.
//!
//! Many build systems take a compiler as a single path. A link to the binary is one, and its name
//! stands for the arguments that choose the language and the target.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use seldag_sysroot::{Extent, Machine, Store, Sysroot};

/// What the name of a driver says.
#[derive(Clone, Copy)]
pub struct DriverName<'a> {
    pub triple: Option<&'a str>,
    pub is_cxx: bool,
}

impl<'a> DriverName<'a> {
    /// Nothing, if `program` is not named as a driver.
    pub fn of(program: &'a Path) -> Option<Self> {
        let name = program.file_name()?.to_str()?;
        let (prefix, language) =
            name.strip_suffix(".exe").unwrap_or(name).rsplit_once("seldag-")?;
        let triple = if prefix.is_empty() { None } else { Some(prefix.strip_suffix('-')?) };
        Some(Self { triple, ..Self::of_language(language)? })
    }

    /// The driver for this machine, if `language` is `cc` or `c++`.
    pub fn of_language(language: &str) -> Option<Self> {
        match language {
            "cc" | "c++" => Some(Self { triple: None, is_cxx: language == "c++" }),
            _ => None,
        }
    }

    pub fn file_name(self) -> String {
        let prefix = self.triple.map_or(String::new(), |triple| format!("{triple}-"));
        format!("{prefix}seldag-{}", if self.is_cxx { "c++" } else { "cc" })
    }

    /// What the name stands for, and then the user's arguments, which so have the last word.
    pub fn complete(self, arguments: &[OsString]) -> Vec<OsString> {
        let mut all: Vec<OsString> = Vec::new();
        if self.is_cxx {
            all.push("--driver-mode=g++".into());
        }
        if let Some(triple) = self.triple {
            all.push(format!("--target={triple}").into());
            if let Some(sysroot) = installed_sysroot(triple, arguments) {
                all.extend(sysroot_flags(&sysroot, arguments));
            }
        }
        all.extend_from_slice(arguments);
        all
    }
}

/// The sysroot that `seldag sysroot` has built for `triple`, unless the user names another.
fn installed_sysroot(triple: &str, arguments: &[OsString]) -> Option<Sysroot> {
    let sysroot = Sysroot::new(&Store::find().ok()?, Machine::of_triple(triple)?);
    if has_prefix(arguments, "--sysroot") || !sysroot.has(Extent::C) {
        return None;
    }
    Some(sysroot)
}

fn sysroot_flags(sysroot: &Sysroot, arguments: &[OsString]) -> Vec<OsString> {
    let mut flags = vec!["--start-no-unused-arguments".into()];
    flags.extend(sysroot.compile_flags());
    // `-march` would outrank a processor that the user has named.
    if has_prefix(arguments, "-mcpu=") {
        flags.retain(|flag: &OsString| !flag.as_encoded_bytes().starts_with(b"-march="));
    }
    flags.push("-fuse-ld=lld".into());
    // The sysroot has no dynamic loader, so only a static program can run from it.
    if !needs_dynamic_link(arguments) {
        flags.push("-static".into());
    }
    flags.push("--end-no-unused-arguments".into());
    flags
}

fn has_prefix(arguments: &[OsString], prefix: &str) -> bool {
    arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

/// Whether the output is a shared library, is asked to be dynamic, or uses a shared library.
fn needs_dynamic_link(arguments: &[OsString]) -> bool {
    let mut words: Vec<String> = Vec::new();
    for argument in arguments {
        let argument = argument.to_string_lossy();
        match argument.strip_prefix('@') {
            Some(file) => {
                let text = std::fs::read_to_string(file).unwrap_or_default();
                words.extend(text.split_whitespace().map(|it| it.trim_matches(['"', '\'']).into()));
            }
            None => words.push(argument.into()),
        }
    }
    let folders: Vec<PathBuf> = values(&words, "-L").into_iter().map(Into::into).collect();
    let is_found_shared = |library: &str| {
        folders.iter().any(|folder| folder.join(format!("lib{library}.so")).exists())
    };
    let is_dynamic = |word: &String| {
        matches!(&**word, "-shared" | "--shared" | "-pie" | "-dynamic")
            || word.ends_with(".so")
            || word.contains(".so.")
    };
    words.iter().any(is_dynamic) || values(&words, "-l").into_iter().any(is_found_shared)
}

/// The values of `option`, each of which is joined to it or follows it.
fn values<'a>(words: &'a [String], option: &str) -> Vec<&'a str> {
    let mut values = Vec::new();
    for (index, word) in words.iter().enumerate() {
        match word.strip_prefix(option) {
            Some("") => values.extend(words.get(index + 1).map(String::as_str)),
            joined => values.extend(joined),
        }
    }
    values
}
