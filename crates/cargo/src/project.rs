//! Asks Cargo where a project builds, and what its configuration says.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::cargo_arguments::CargoArguments;
use crate::system;

/// The Cargo that ran this program.
pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// Cargo, with the user's options that change its configuration.
pub fn configured_cargo(arguments: &CargoArguments) -> Command {
    let mut command = cargo();
    for setting in arguments.values("--config") {
        command.arg("--config").arg(setting);
    }
    command
}

/// Where Cargo would put its output.
pub struct Folders {
    pub target: PathBuf,
    /// For intermediate files, if `build.build-dir` sets those apart.
    pub intermediate: Option<PathBuf>,
}

impl Folders {
    /// Nothing, if the command has no workspace. If it needs one, Cargo will say what is wrong.
    pub fn find(arguments: &CargoArguments) -> io::Result<Option<Self>> {
        let stated = arguments.value("--target-dir").map(path::absolute).transpose()?;
        let Some(metadata) = workspace_metadata(arguments) else {
            return Ok(stated.map(|target| Self { target, intermediate: None }));
        };
        let folder = |key: &str| metadata[key].as_str().map(PathBuf::from);
        let usual = folder("target_directory");
        let intermediate = folder("build_directory").filter(|it| Some(it) != usual.as_ref());
        Ok(stated.or(usual).map(|target| Self { target, intermediate }))
    }
}

fn workspace_metadata(arguments: &CargoArguments) -> Option<Value> {
    let mut command = configured_cargo(arguments);
    command.args(["metadata", "--no-deps", "--format-version=1"]);
    for feature in arguments.values("-Z") {
        command.arg("-Z").arg(feature);
    }
    if arguments.subcommand == "install" {
        let package = Path::new(arguments.value("--path")?);
        command.arg("--manifest-path").arg(package.join("Cargo.toml"));
    } else if let Some(manifest) = arguments.value("--manifest-path") {
        command.arg("--manifest-path").arg(manifest);
    }
    serde_json::from_slice(&system::output(&mut command).ok()?).ok()
}

/// Cargo's configuration, from its files and from `--config`.
pub struct Configuration(Value);

impl Configuration {
    pub fn read(arguments: &CargoArguments) -> io::Result<Self> {
        let mut command = configured_cargo(arguments);
        // Only this question is unstable. The build does not see the variable.
        command.env("RUSTC_BOOTSTRAP", "1");
        command.args(["-Zunstable-options", "config", "get", "--format=json"]);
        Ok(Self(serde_json::from_slice(&system::output(&mut command)?)?))
    }

    /// A key of the table `build`, or the variable that overrides it.
    fn build_setting(&self, key: &str) -> Vec<OsString> {
        if let Some(value) = env::var_os(variable_name(&format!("cargo-build-{key}"))) {
            return vec![value];
        }
        match &self.0["build"][key] {
            Value::Array(list) => list.iter().filter_map(Value::as_str).map(Into::into).collect(),
            single => single.as_str().into_iter().map(Into::into).collect(),
        }
    }

    /// The program that the user has chosen for `rustc`, `rustdoc` or `rustc-wrapper`.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        let program = env::var_os(variable_name(name)).or(self.build_setting(name).pop());
        let program = PathBuf::from(program.filter(|it| !it.is_empty())?);
        if program.is_absolute() || program.components().count() == 1 {
            return Some(program);
        }
        // Such a path starts at the folder whose `.cargo` names it, and rustc runs in others.
        let here = env::current_dir().ok()?;
        let found = here.ancestors().map(|folder| folder.join(&program)).find(|it| it.exists());
        Some(found.unwrap_or(program))
    }

    pub fn targets(&self) -> Vec<OsString> {
        self.build_setting("target")
    }

    pub fn builds_standard_library(&self) -> bool {
        !self.0["unstable"]["build-std"].is_null()
    }

    /// Whether the user may have set `key`, such as `linker`, for the target `name`.
    pub fn has_target_setting(&self, name: &str, key: &str) -> bool {
        let mut tables = self.0["target"].as_object().into_iter().flatten();
        env::var_os(target_variable(name, key)).is_some()
            || tables.any(|(targets, table)| {
                (targets == name || targets.starts_with("cfg(")) && !table[key].is_null()
            })
    }
}

/// The variable that sets `key` for the target `name`.
pub fn target_variable(name: &str, key: &str) -> String {
    variable_name(&format!("cargo-target-{name}-{key}"))
}

fn variable_name(key: &str) -> String {
    key.to_uppercase().replace(['-', '.'], "_")
}
