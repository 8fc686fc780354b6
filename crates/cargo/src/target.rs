//! What rustc knows of a target.

use std::env::consts::{ARCH, OS};
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::system;

#[derive(Default)]
pub struct Target {
    /// As `--target` has it: a triple, or the path of a specification.
    pub argument: String,
    /// As Cargo's folders and settings have it.
    pub name: String,
    /// As LLVM and clang have it.
    pub triple: String,
    pub architecture: String,
    pub is_supported: bool,
    pub is_linux: bool,
    pub uses_musl: bool,
    pub has_std: bool,
    pub processor: String,
    pub features: String,
    /// The linker that rustc would use by itself.
    pub linker: String,
}

impl Target {
    /// The machine that runs the build, without the cost of asking rustc.
    pub fn host() -> Self {
        Self {
            name: format!("{ARCH}-{OS}"),
            architecture: ARCH.into(),
            is_supported: OS == "linux" && ARCH == "x86_64",
            linker: "cc".into(),
            ..Self::default()
        }
    }

    pub fn describe(rustc: &OsStr, argument: &str) -> io::Result<Self> {
        let mut command = Command::new(rustc);
        // Only this question is unstable. The build does not see the variable.
        command.env("RUSTC_BOOTSTRAP", "1");
        command.args(["-Zunstable-options", "--print=target-spec-json", "--target", argument]);
        let specification: Value = serde_json::from_slice(&system::output(&mut command)?)?;
        let text = |key: &str| specification[key].as_str().unwrap_or_default().to_owned();

        let is_linux = text("os") == "linux";
        let is_supported = match &*text("arch") {
            "hexagon" | "riscv32" | "riscv64" => true,
            "x86_64" => is_linux && specification["target-pointer-width"] != 32,
            _ => false,
        };
        Ok(Self {
            argument: argument.into(),
            name: name_of(argument),
            triple: text("llvm-target"),
            architecture: text("arch"),
            is_supported,
            is_linux,
            uses_musl: text("env") == "musl",
            has_std: specification["metadata"]["std"].as_bool().unwrap_or(is_linux),
            processor: text("cpu"),
            features: text("features"),
            linker: specification["linker"].as_str().unwrap_or("cc").into(),
        })
    }

    /// Whether its code is for another kind of processor than the one that runs the build.
    pub fn is_foreign(&self) -> bool {
        self.architecture != ARCH
    }
}

/// The [name](Target::name) of the target that `--target` is given.
pub fn name_of(argument: &str) -> String {
    match argument.strip_suffix(".json").and_then(|path| Path::new(path).file_name()) {
        Some(stem) => stem.to_string_lossy().into_owned(),
        None => argument.into(),
    }
}
