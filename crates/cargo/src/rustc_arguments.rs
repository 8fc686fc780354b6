//! Reads what Cargo asks of rustc or rustdoc. They check the arguments themselves.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::system::{self, Context};

/// The most bytes of arguments that are passed directly. Systems allow at least twice that.
const MAX_COMMAND_LINE: usize = 64 << 10;

#[derive(Clone)]
pub struct RustcArguments {
    pub words: Vec<String>,
}

impl RustcArguments {
    /// Reads the files of `@FILE` arguments, which have an argument on each line.
    pub fn new(arguments: &[OsString]) -> io::Result<Self> {
        let mut words = Vec::new();
        for argument in arguments {
            let Some(word) = argument.to_str() else {
                return Err(io::Error::other(format!("`{}` is not UTF-8", argument.display())));
            };
            match word.strip_prefix('@') {
                Some(file) => {
                    let text = fs::read_to_string(file).context("read", file)?;
                    words.extend(text.lines().map(String::from));
                }
                None => words.push(word.into()),
            }
        }
        Ok(Self { words })
    }

    /// Gives `command` these arguments, through a file in `scratch` if they are too many.
    pub fn pass_to(&self, command: &mut Command, scratch: &Path) -> io::Result<()> {
        if self.words.iter().map(String::len).sum::<usize>() < MAX_COMMAND_LINE {
            command.args(&self.words);
            return Ok(());
        }
        let file = scratch.join("arguments");
        system::write(&file, self.words.join("\n"))?;
        let mut argument = OsString::from("@");
        argument.push(file);
        command.arg(argument);
        Ok(())
    }

    /// These arguments and then `more`. Of two values for an option of `-C`, the later one counts.
    pub fn with(&self, more: impl IntoIterator<Item: Into<String>>) -> Self {
        let mut words = self.words.clone();
        words.extend(more.into_iter().map(Into::into));
        Self { words }
    }

    /// These arguments, without the long option `name` and its values.
    pub fn without(&self, name: &str) -> Self {
        let mut words = Vec::new();
        let mut rest = self.words.iter();
        while let Some(word) = rest.next() {
            if word == name {
                rest.next();
            } else if attached_value(word, name).is_none() {
                words.push(word.clone());
            }
        }
        Self { words }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|it| it == word)
    }

    pub fn values(&self, name: &str) -> Vec<&str> {
        let mut values = Vec::new();
        let mut rest = self.words.iter();
        while let Some(word) = rest.next() {
            if word == name {
                values.extend(rest.next().map(String::as_str));
            } else {
                values.extend(attached_value(word, name));
            }
        }
        values
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).pop()
    }

    /// The items of an option that takes a list, and may be repeated.
    fn items(&self, name: &str) -> Vec<&str> {
        self.values(name).into_iter().flat_map(|list| list.split(',')).collect()
    }

    fn codegen_values(&self, key: &str) -> Vec<&str> {
        let mut values = Vec::new();
        for option in self.values("-C").into_iter().chain(self.values("--codegen")) {
            let (name, value) = option.split_once('=').unwrap_or((option, "yes"));
            if name.replace('_', "-") == key {
                values.push(value);
            }
        }
        values
    }

    /// The value of an option of `-C`.
    pub fn codegen(&self, key: &str) -> Option<&str> {
        self.codegen_values(key).pop()
    }

    /// Whether an option of `-C` is on, if it is given.
    pub fn switch(&self, key: &str) -> Option<bool> {
        self.codegen(key).map(|value| !matches!(value, "n" | "no" | "off" | "false"))
    }

    /// `0` to `3`, `s` or `z`.
    pub fn opt_level(&self) -> &str {
        self.codegen_or_short("opt-level", "-O", "3").unwrap_or("0")
    }

    pub fn has_debug_info(&self) -> bool {
        !matches!(self.codegen_or_short("debuginfo", "-g", "2"), None | Some("0" | "none"))
    }

    /// The value of an option of `-C`, for which the flag `short` stands for `meaning`.
    fn codegen_or_short<'a>(&'a self, key: &str, short: &str, meaning: &'a str) -> Option<&'a str> {
        let Some(position) = self.words.iter().rposition(|word| word == short) else {
            return self.codegen(key);
        };
        let later = Self { words: self.words[position..].to_vec() };
        if later.codegen(key).is_some() { self.codegen(key) } else { Some(meaning) }
    }

    /// `path` as `--remap-path-prefix` has debug information give it.
    pub fn remapped(&self, path: &Path) -> PathBuf {
        let scopes = self.items("--remap-path-scope");
        let covers_debug_info = |scope: &&str| matches!(*scope, "debuginfo" | "object" | "all");
        if !scopes.is_empty() && !scopes.iter().any(covers_debug_info) {
            return path.into();
        }
        for mapping in self.values("--remap-path-prefix").into_iter().rev() {
            if let Some((from, to)) = mapping.rsplit_once('=')
                && let Ok(rest) = path.strip_prefix(from)
            {
                return Path::new(to).join(rest);
            }
        }
        path.into()
    }

    /// The features that the user adds to the target's, or removes, as a list with commas.
    pub fn features(&self) -> String {
        self.codegen_values("target-feature").join(",")
    }

    /// Whether `--emit` asks for `kind`, under its usual name or another.
    pub fn emits(&self, kind: &str) -> bool {
        self.items("--emit").iter().any(|item| item.split('=').next() == Some(kind))
    }

    /// Whether the main output goes elsewhere than Cargo expects.
    pub fn renames_output(&self) -> bool {
        self.has("-o") || self.items("--emit").iter().any(|item| item.starts_with("link="))
    }

    /// Whether Cargo is building a crate, as opposed to it or a build script asking a question.
    pub fn is_cargos_unit(&self) -> bool {
        // rustc prints these as it builds. It answers all others in place of building.
        let comes_with_build = |request: &&str| {
            request.starts_with("native-static-libs") || request.starts_with("link-args")
        };
        self.items("--emit").contains(&"dep-info")
            && self.value("--error-format") == Some("json")
            && self.value("--out-dir").is_some()
            && self.values("--print").iter().all(comes_with_build)
    }

    pub fn crate_name(&self) -> &str {
        self.value("--crate-name").unwrap_or_default()
    }

    fn crate_types(&self) -> Vec<&str> {
        let types = self.items("--crate-type");
        if types.is_empty() || self.has("--test") { vec!["bin"] } else { types }
    }

    pub fn is_executable(&self) -> bool {
        self.crate_types() == ["bin"]
    }

    pub fn is_only_rlib(&self) -> bool {
        self.crate_types().iter().all(|&kind| matches!(kind, "lib" | "rlib"))
    }

    pub fn rlib(&self) -> Option<PathBuf> {
        let is_written = self.crate_types().iter().any(|&kind| matches!(kind, "lib" | "rlib"));
        if is_written { Some(self.output("lib", "rlib")) } else { None }
    }

    pub fn staticlib(&self) -> Option<PathBuf> {
        if self.crate_types().contains(&"staticlib") { Some(self.output("lib", "a")) } else { None }
    }

    /// Where rustc lists what the crate depends on, for Cargo.
    pub fn dependency_file(&self) -> PathBuf {
        self.output("", "d")
    }

    /// Where the crate's `.dwo` files are kept. `cargo clean -p` removes what has this extension.
    pub fn dwo_folder(&self) -> PathBuf {
        self.output("", "seldag.dwo")
    }

    pub fn output_folder(&self) -> &Path {
        Path::new(self.value("--out-dir").unwrap_or_default())
    }

    fn output(&self, prefix: &str, extension: &str) -> PathBuf {
        let suffix = self.codegen("extra-filename").unwrap_or_default();
        self.output_folder().join(format!("{prefix}{}{suffix}.{extension}", self.crate_name()))
    }
}

/// The value in `--name=value` or `-Nvalue`.
fn attached_value<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    let rest = word.strip_prefix(name)?;
    if name.starts_with("--") { rest.strip_prefix('=') } else { Some(rest) }
}

#[cfg(test)]
mod tests {
    use super::RustcArguments;

    fn parse(line: &str) -> RustcArguments {
        RustcArguments { words: line.split(' ').map(Into::into).collect() }
    }

    #[test]
    fn the_last_spelling_of_an_option_counts() {
        let call = parse("-C opt-level=1 -Copt_level=s -C lto -Cembed-bitcode=no --target-x=a");
        assert_eq!(call.opt_level(), "s");
        assert_eq!((call.switch("lto"), call.switch("embed-bitcode")), (Some(true), Some(false)));
        assert_eq!(call.value("--target"), None);
        assert_eq!(call.with(["-O"]).opt_level(), "3");
        assert_eq!(call.with(["-O", "-Copt-level=z"]).opt_level(), "z");
        assert!(call.with(["-Cdebuginfo=0", "-g"]).has_debug_info() && !call.has_debug_info());
    }

    #[test]
    fn outputs_follow_the_crate_types() {
        let call =
            parse("--crate-name a --crate-type lib,staticlib --out-dir=d -C extra-filename=-1");
        assert_eq!(call.rlib(), Some("d/liba-1.rlib".into()));
        assert_eq!(call.without("--out-dir").staticlib(), Some("liba-1.a".into()));
        assert!(!call.is_only_rlib());
        assert_eq!(call.with(["--test"]).rlib(), None);
    }
}
