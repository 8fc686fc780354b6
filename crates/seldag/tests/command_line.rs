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
        "-filetype=obj -data-sections --O0 -j 1 -march=hexagon -mattr -duplex -mattr=-nvj,+nvs \
         -o=/dev/stdout -- in.ll",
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
        ("-mtriple=sparc-linux", "sparc"),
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
    let function = |number: usize| {
        format!("define i8 @f{number}() {{\n{} ret i16 0 }}\n", "add i8 1, 2\n".repeat(50 * number))
    };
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
    let output =
        Sandbox::new(MODULE).command("").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn files_as_people_save_them_give_the_same_object() {
    let clean = format!(
        "{MODULE}define i32 @f(i32 %x) {{ ; note\n  %y = add i32 %x, 1\n  ret i32 %y\n}}\n"
    );
    let expected = Sandbox::new(&clean).succeed("-filetype=obj").stdout;
    let sandbox = Sandbox::new("");
    let (before, after) = clean.split_once("note").unwrap();
    let odd_comment = [before.as_bytes(), "é✓".as_bytes(), b"\xff\xe9", after.as_bytes()].concat();
    let texts = [
        clean.replace('\n', "\r\n").into(),
        clean.replace(' ', "\t").into(),
        clean.trim_end().into(),
        odd_comment,
    ];
    let names: [&[u8]; 4] = [b"a b.ll", "é'\"$(x).ll".as_bytes(), b"line\nbreak", b"\xff.ll"];
    for (text, name) in
        texts.iter().zip(names.map(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes))
    {
        fs::write(sandbox.0.path().join(name), text).unwrap();
        assert_eq!(
            sandbox.command("-filetype=obj -o -").arg(name).output().unwrap().stdout,
            expected,
            "{name:?}"
        );
    }
    assert!(Sandbox::new(&format!("\u{feff}{clean}")).fail("in.ll").contains("byte-order mark"));
}

#[test]
fn bad_modules_are_named_with_their_cause() {
    let calling = |name: &str| {
        format!(
            "{MODULE}declare void @{name}()\ndefine void @f() {{\n call void @{name}()\n ret void\n\
             }}"
        )
    };
    for (input, expected) in [
        (format!("{MODULE}define void @f() {{"), "cut short"),
        (MODULE.replace("hexagon", "aarch64"), "aarch64"),
        (format!("target datalayout = \"E-p:64:64\"\n{MODULE}"), "data layout"),
        (calling("llvm.nonsense"), "llvm.nonsense"),
        (calling("llvm.x86.sse2.pause"), "llvm.x86.sse2.pause"),
    ] {
        let error = Sandbox::new(&input).fail("in.ll");
        assert!(error.contains("in.ll") && error.contains(expected), "{input}: {error}");
    }
}

#[test]
fn a_linked_output_stays_a_link() {
    let sandbox = Sandbox::new(MODULE);
    fs::write(sandbox.0.path().join("real.s"), "earlier").unwrap();
    std::os::unix::fs::symlink("real.s", sandbox.0.path().join("link.s")).unwrap();
    sandbox.succeed("in.ll -o link.s");
    assert!(sandbox.0.path().join("link.s").is_symlink());
    assert_eq!(sandbox.read("real.s"), sandbox.succeed("").stdout);
}

#[test]
fn works_as_llc_with_an_empty_path() {
    let sandbox = Sandbox::new(MODULE);
    let llc = sandbox.0.path().join("llc");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_seldag"), &llc).unwrap();
    let mut command = Command::new(llc);
    assert!(
        command
            .args(["-O2", "-filetype=obj", "in.ll"])
            .env_clear()
            .current_dir(&sandbox.0)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(sandbox.read("in.o"), sandbox.succeed("-filetype=obj").stdout);
}

#[test]
fn describes_itself_to_shells_and_to_man() {
    let sandbox = Sandbox::new("");
    for line in ["completions bash", "completions zsh", "completions fish", "man"] {
        let text = String::from_utf8(sandbox.succeed(line).stdout).unwrap();
        assert!(text.contains("mtriple") && text.contains("explain"), "{line}");
    }
    assert!(sandbox.fail("completions csh").contains("bash"));
}
