//! seldag in the place of llc and of clang, in real builds: the documented commands, Make, and
//! shared objects.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use xtask::toolchain::{Toolchain, repository, run};

const SELDAG: &str = env!("CARGO_BIN_EXE_seldag");

fn cc(tools: &Toolchain, folder: &Path) -> Command {
    let mut command = Command::new(SELDAG);
    command.arg("cc").args(tools.clang_flags()).current_dir(folder);
    command
}

fn text(command: &mut Command) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&run(command)?.stdout).into_owned())
}

#[test]
fn the_documented_commands_run() -> io::Result<()> {
    let tools = Toolchain::find()?;
    let scratch = tempfile::tempdir()?;
    let page = fs::read_to_string(repository().join("docs/front-ends.md"))?;
    let script: String = page.split("```").filter_map(|block| block.strip_prefix("sh\n")).collect();
    run(Command::new("cp").arg("-RT").arg(repository().join("examples")).arg(scratch.path()))?;
    let own = [Path::new(SELDAG).parent().unwrap().into(), tools.zig_folder()];
    let path =
        env::join_paths(own.into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())))
            .unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-ec", &script]).current_dir(&scratch).env("PATH", path).env("SELDAG_STRICT", "1");
    shell.env("__CARGO_TESTS_ONLY_SRC_ROOT", tools.rust_sources()?);
    expect_test::expect![[r"
        Hello, world!
        bin/seldag-cc
        bin/seldag-c++
        Hello from this machine: fibonacci(25) = 75025
        Hello from this machine, through an exception
        bin/seldag-cc
        bin/seldag-c++
        bin/hexagon-unknown-linux-musl-seldag-cc
        bin/hexagon-unknown-linux-musl-seldag-c++
        Hello from Hexagon, through an exception
        Hello from Hexagon: fibonacci(25) = 75025
        Hello from Hexagon: 2^100 mod 1009 = 164
        Hello from Hexagon: 2^100 = 1267650600228229401496703205376
    "]]
    .assert_eq(&text(&mut shell)?);
    Ok(())
}

#[test]
fn make_builds_zlib_with_dependency_files() -> io::Result<()> {
    let tools = Toolchain::find()?;
    let scratch = tempfile::tempdir()?;
    let zlib = tools.zlib_sources()?;
    let workloads = repository().join("xtask/workloads");
    let makefile = format!(
        "VPATH = {0} {1}\nCFLAGS = -O2 -MMD -I{0}\nLDFLAGS = -static\nzlib: zlib.o adler32.o \
         compress.o crc32.o deflate.o inffast.o inflate.o inftrees.o trees.o uncompr.o zutil.o\n",
        zlib.display(),
        workloads.display(),
    );
    fs::write(scratch.path().join("Makefile"), makefile)?;
    run(Command::new("make")
        .arg(format!("CC={SELDAG} cc {}", tools.clang_flags().join(" ")))
        .current_dir(&scratch))?;
    assert_eq!(
        text(&mut tools.emulator(&scratch.path().join("zlib")))?,
        fs::read_to_string(workloads.join("zlib.expected"))?
    );
    let dependencies = fs::read_to_string(scratch.path().join("deflate.d"))?;
    assert!(
        dependencies.starts_with("deflate.o:") && dependencies.contains("deflate.h"),
        "{dependencies}"
    );
    let object = fs::read(scratch.path().join("deflate.o"))?;
    assert!(String::from_utf8_lossy(&object).contains("seldag "), "clang generated the code");
    Ok(())
}

#[test]
fn position_independent_code_needs_no_text_relocations() -> io::Result<()> {
    let tools = Toolchain::find()?;
    let scratch = tempfile::tempdir()?;
    for name in
        ["control.c", "memory.c", "exceptions.cpp", "thread_local_array_with_variable_index.c"]
    {
        let source = repository().join("crates/seldag/tests/programs").join(name);
        run(cc(&tools, scratch.path())
            .args(["-O2", "-fPIC", "-fstack-protector-all", "-c", "-o", "one.o"])
            .arg(source))?;
        run(Command::new("ld.lld-22")
            .args(["-shared", "-z", "text", "one.o", "-o", "one.so"])
            .current_dir(&scratch))?;
        let dynamic = text(
            Command::new("llvm-readelf-22").args(["-d", "-r", "one.so"]).current_dir(&scratch),
        )?;
        assert!(dynamic.contains("__stack_chk_guard") && !dynamic.contains("TEXTREL"), "{dynamic}");
    }
    Ok(())
}

#[test]
fn a_smashed_canary_stops_the_program() -> io::Result<()> {
    let tools = Toolchain::find()?;
    let scratch = tempfile::tempdir()?;
    let source = "#include <stdlib.h>\n#include <string.h>\n
        void __stack_chk_fail(void) { abort(); } long __stack_chk_guard = 0x5eed00;
        __attribute__((noinline)) void fill(char *to, int count) { memset(to, 1, count); }
        int main(int count, char **arguments)
          { char buffer[16]; fill(buffer, 12 + 4 * count); return buffer[3] - 1; }";
    fs::write(scratch.path().join("smash.c"), source)?;
    fs::write(scratch.path().join("arguments"), "-fstack-protector -static\r\n'smash.c'")?;
    for level in ["-O0", "-O2"] {
        run(cc(&tools, scratch.path()).args([level, "@arguments"]))?;
        let program = scratch.path().join("a.out");
        run(&mut tools.emulator(&program))?;
        let status = tools
            .emulator(&program)
            .arg("one word too many")
            .current_dir(&scratch)
            .output()?
            .status;
        assert!(status.signal() == Some(6) || status.code() == Some(128 + 6), "{status}");
    }
    Ok(())
}

/// lld cannot link small data, so llc's relocations and sections are the answer.
#[test]
fn small_data_is_addressed_as_llc_does() -> io::Result<()> {
    let tools = Toolchain::find()?;
    let scratch = tempfile::tempdir()?;
    let source = "char byte = 1; short half; extern int word; long long pair = 2; int array[2];
        struct { int a, b, c; } large;
        char get_byte(void) { return byte; } void set_half(short x) { half = x; }
        int get_word(void) { return word; }
        long long get_pair(void) { return pair; } int *address(void) { return &word; }
        int element(void) { return array[1]; } int field(void) { return large.b; }";
    let [file, module] = ["small.c", "small.ll"].map(|name| scratch.path().join(name));
    fs::write(&file, source)?;
    tools.emit_ir(&file, &["-O2"], &module)?;
    for threshold in [0, 4, 8] {
        let [ours, theirs] = [SELDAG, "llc-22"].map(|compiler| {
            let flags = [
                &format!("-hexagon-small-data-threshold={threshold}"),
                "-filetype=obj",
                "small.ll",
                "-o",
                "small.o",
            ];
            run(Command::new(compiler).args(flags).current_dir(&scratch)).unwrap();
            let listing = text(
                Command::new("llvm-objdump-22").args(["-r", "-t", "small.o"]).current_dir(&scratch),
            )
            .unwrap();
            let facts =
                listing.lines().filter(|line| line.contains("GPREL") || line.contains(" O "));
            let mut facts: Vec<String> = facts
                .map(|line| line.split_whitespace().skip(1).collect::<Vec<_>>().join(" "))
                .collect();
            facts.sort();
            facts
        });
        assert_eq!(ours, theirs);
        assert_eq!(ours.iter().any(|fact| fact.contains("GPREL")), threshold > 0);
    }
    Ok(())
}
