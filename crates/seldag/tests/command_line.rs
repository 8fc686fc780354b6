//! The `seldag` command, run as a user would.

use std::fs::{self, File};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const MODULE: &str = "target triple = \"hexagon-unknown-elf\"\n@answer = global i32 42\n";

/// A directory that holds `in.ll`.
struct Sandbox(TempDir);

impl Sandbox {
    fn new(input: &str) -> Self {
        let directory = TempDir::new().unwrap();
        fs::write(directory.path().join("in.ll"), input).unwrap();
        Self(directory)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_seldag"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command.stdin(File::open(self.0.path().join("in.ll")).unwrap());
        command
    }

    #[track_caller]
    fn succeed(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    #[track_caller]
    fn fail(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}");
        String::from_utf8(output.stderr).unwrap()
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn every_spelling_gives_the_same_object() {
    let sandbox = Sandbox::new(MODULE);
    sandbox.succeed("in.ll -filetype=obj -data-sections");
    for line in [
        "--filetype obj --data-sections=true",
        "- -filetype asm -filetype=obj -data-sections -O3 -j2 -o -",
        "-filetype=obj -data-sections --O0 -j 1 -march=hexagon -mattr -duplex -mattr=-nvj,+nvs -o=/dev/stdout -- in.ll",
    ] {
        assert_eq!(sandbox.succeed(line).stdout, sandbox.read("in.o"), "{line}");
    }
    assert_ne!(sandbox.succeed("-filetype=obj -data-sections=false").stdout, sandbox.read("in.o"));
}

#[test]
fn writes_only_where_it_should() {
    let sandbox = Sandbox::new(MODULE);
    sandbox.succeed("in.ll -filetype=null");
    sandbox.succeed("in.ll -o /dev/null");
    assert_eq!(fs::read_dir(&sandbox.0).unwrap().count(), 1);
    sandbox.succeed("in.ll");
    sandbox.succeed("in.ll -o -odd");
    assert_eq!(sandbox.read("in.s"), sandbox.read("-odd"));
    assert_eq!(fs::read_dir(&sandbox.0).unwrap().count(), 3);
}

#[test]
fn mistakes_are_explained() {
    let sandbox = Sandbox::new(MODULE);
    for (line, expected) in [
        ("-mtripel=hexagon", "--mtriple"),
        ("-O7", "possible values"),
        ("-mtriple=x86_64-linux", "x86_64"),
        ("-mcpu=hexagonv4", "hexagonv4"),
        ("missing.ll", "cannot read `missing.ll`"),
        (".", "directory"),
        ("-o missing/out.s", "cannot write `missing/out.s`"),
        ("-o /dev/full", "No space"),
    ] {
        let error = sandbox.fail(line);
        assert!(error.starts_with("error") && error.contains(expected), "{line}: {error}");
    }
    assert!(sandbox.succeed("-mattr=+nonsense").stderr.starts_with(b"warning: '+nonsense'"));
    assert!(sandbox.succeed("-version").stdout.starts_with(b"seldag "));
    assert!(sandbox.succeed("-time-passes").stderr.ends_with(b"total\n"));
}

#[test]
fn the_first_error_wins_and_the_old_output_survives() {
    let function =
        |number: usize| format!("define i8 @f{number}() {{\n{} ret i16 0 }}\n", "add i8 1, 2\n".repeat(50 * number));
    let sandbox = Sandbox::new(&(MODULE.to_owned() + &(0..40).map(function).collect::<String>()));
    fs::write(sandbox.0.path().join("in.s"), "earlier").unwrap();
    for threads in [1, 4] {
        let error = sandbox.fail(&format!("in.ll -j{threads}"));
        assert!(error.contains("`f0`") && error.contains("in.ll:4:2"), "{error}");
    }
    assert_eq!(sandbox.read("in.s"), b"earlier");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new(MODULE).command("").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
