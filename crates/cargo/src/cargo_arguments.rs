//! Finds the few options on Cargo's command line that matter here. Cargo checks them all.

use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

/// Cargo's options whose value may be the next argument.
const TAKES_VALUE: &str = "-C -F -Z -j -p --artifact-dir --bench --bin --branch --color --config \
    --crate-type --example --exclude --features --git --index --jobs --lockfile-path \
    --manifest-path --message-format --package --path --profile --registry --rev --root --tag \
    --target --target-dir --test";

struct CargoOption {
    name: String,
    value: OsString,
    words: Range<usize>,
}

pub struct CargoArguments {
    pub words: Vec<OsString>,
    /// Such as `build`.
    pub subcommand: String,
    options: Vec<CargoOption>,
}

impl CargoArguments {
    pub fn new(words: Vec<OsString>) -> Self {
        let mut subcommand = String::new();
        let mut options = Vec::new();
        let mut next = 0;
        while let Some(word) = words.get(next).filter(|&word| word != "--") {
            let start = next;
            next += 1;
            let (name, attached) = split(word);
            if TAKES_VALUE.split(' ').any(|known| known == name) {
                let mut value = attached;
                if value.is_none() {
                    value = words.get(next).map(OsString::as_os_str);
                    next += 1;
                }
                if let Some(value) = value {
                    options.push(CargoOption { name, value: value.into(), words: start..next });
                }
            } else if name.starts_with('-') {
                continue;
            } else if subcommand.is_empty() {
                subcommand = name;
            } else if matches!(&*subcommand, "run" | "r") {
                break; // The rest is for the program.
            }
        }
        Self { words, subcommand, options }
    }

    pub fn values(&self, name: &str) -> Vec<&OsStr> {
        self.options.iter().filter(|it| it.name == name).map(|it| &*it.value).collect()
    }

    pub fn value(&self, name: &str) -> Option<&OsStr> {
        self.values(name).pop()
    }

    /// The same, with a `setting` that outranks those of `--config`, if there are any.
    pub fn overriding_config(&self, setting: String) -> Self {
        let mut words = self.words.clone();
        if let Some(last) = self.options.iter().rfind(|it| it.name == "--config") {
            words.insert(last.words.end, format!("--config={setting}").into());
        }
        Self::new(words)
    }

    /// The words, without the option `name`.
    pub fn without(&self, name: &str) -> Vec<OsString> {
        let mut words = self.words.clone();
        for option in self.options.iter().rev().filter(|it| it.name == name) {
            words.drain(option.words.clone());
        }
        words
    }
}

/// The name and the value of `--name=value` or `-Zvalue`.
fn split(word: &OsStr) -> (String, Option<&OsStr>) {
    let bytes = word.as_bytes();
    let (name, value) = match (bytes, bytes.iter().position(|&byte| byte == b'=')) {
        ([b'-', b'-', ..], Some(sign)) => (&bytes[..sign], Some(&bytes[sign + 1..])),
        ([b'-', letter, _, ..], _) if *letter != b'-' => (&bytes[..2], Some(&bytes[2..])),
        _ => (bytes, None),
    };
    (String::from_utf8_lossy(name).into_owned(), value.map(OsStr::from_bytes))
}

#[cfg(test)]
mod tests {
    use super::CargoArguments;

    fn parse(line: &str) -> CargoArguments {
        CargoArguments::new(line.split(' ').map(Into::into).collect())
    }

    #[test]
    fn values_follow_a_space_or_a_sign() {
        let arguments = parse("--color never test --target=a x --target-dir d -Zb --target c");
        assert_eq!(arguments.subcommand, "test");
        assert_eq!(arguments.values("--target"), ["a", "c"]);
        assert_eq!(arguments.values("-Z"), ["b"]);
        assert_eq!(
            arguments.without("--target"),
            parse("--color never test x --target-dir d -Zb").words
        );
    }

    #[test]
    fn a_program_keeps_its_own_arguments() {
        assert_eq!(parse("run --bin a --target b file --target c").values("--target"), ["b"]);
        assert!(parse("test -- --target c").values("--target").is_empty());
    }
}
