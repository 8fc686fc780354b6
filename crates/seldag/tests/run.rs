//! `seldag run`: lli's usage, real programs, and what a debugger sees.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use xtask::toolchain::{Toolchain, X86_64, repository, run};

const SELDAG: &str = env!("CARGO_BIN_EXE_seldag");

fn emit_ir(source: &Path, flags: &[&str], folder: &Path) -> PathBuf {
    let module = folder.join(source.file_name().unwrap()).with_extension("ll");
    Toolchain::find_for(&X86_64).unwrap().emit_ir(source, flags, &module).unwrap();
    module
}

/// Writes a source file, and has clang turn it into IR beside it.
fn write_module(folder: &Path, name: &str, text: &str, flags: &[&str]) {
    fs::write(folder.join(name), text).unwrap();
    emit_ir(&folder.join(name), flags, folder);
}

fn output_of(program: &[&str], arguments: &[&str], folder: &Path, input: &str) -> Output {
    let mut child = Command::new(program[0])
        .args(&program[1..])
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A program need not read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

#[test]
fn it_does_what_lli_does() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let main = r#"#include <stdio.h>
        #include <stdlib.h>
        int from_module(void), from_library(void);
        int shared = 40;
        __attribute__((weak)) int chosen(void) { return 1; }
        __attribute__((constructor)) static void first(void) { puts("first"); }
        static void last(void) { puts("last"); }
        int main(int count, char **words) {
            atexit(last);
            for (int i = 0; words[i]; i++) printf("[%s]", words[i]);
            for (int c; (c = getc(stdin)) != EOF;) putchar(c);
            printf("%d %d %d\n", from_module(), from_library(), chosen());
            return count;
        }
        int other(void) { exit(9); }"#;
    write_module(folder, "main.c", main, &["-O1", "-fPIE"]);
    let extra = "extern int shared; int from_module(void) { return shared + 2; }";
    write_module(folder, "extra.c", extra, &["-O1", "-fPIE"]);
    fs::write(folder.join("library.c"), "int from_library(void) { return 7; }").unwrap();
    for flags in [["-shared", "-o", "library.so"], ["-c", "-o", "library.o"]] {
        run(Command::new("cc").current_dir(folder).args(["-fPIC", "library.c"]).args(flags))
            .unwrap();
    }

    let piped = "define i32 @main() { ret i32 3 }";
    for (arguments, input, status) in [
        ("-extra-module extra.ll --dlopen=./library.so main.ll -O3 --help é", "typed\n", 4),
        ("-O0 --extra-module=extra.ll -extra-object library.o main.ll", "", 1),
        ("-extra-module=extra.ll -load ./library.so -entry-function other main.ll", "", 9),
        ("", piped, 3),
        ("- unused", piped, 3),
    ] {
        let arguments: Vec<_> = arguments.split_whitespace().collect();
        let ours = output_of(&[SELDAG, "run"], &arguments, folder, input);
        let theirs = output_of(&["lli-22"], &arguments, folder, input);
        assert_eq!(ours.status.code(), Some(status), "{ours:?}");
        assert_eq!((ours.status, ours.stdout), (theirs.status, theirs.stdout), "{arguments:?}");
    }
}

#[test]
fn what_cannot_run_is_an_error() {
    for (module, expected) in [
        ("", "no module defines `main`"),
        ("define double @main(double) { ret double 0.0 }", "but an entry takes"),
        ("declare void @f()\ndefine void @main() { call void @f() ret void }", "defines `f`"),
        ("define i32 @main() { ret i8 0 }", "<stdin>:1"),
        ("-o a.out", "`-o` does not apply"),
    ] {
        let flags: Vec<_> = module.split(' ').filter(|_| module.starts_with('-')).collect();
        let output = output_of(&[SELDAG, "run"], &flags, repository(), module);
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && printed.contains(expected), "{printed}");
    }
}

#[test]
fn main_may_take_the_environment_or_return_nothing() {
    // Unlike lli, it passes the environment too.
    let third = "define i32 @main(i32, ptr, ptr %variables) {
          %own = load ptr, ptr @environ
          %differs = icmp ne ptr %own, %variables
          %status = zext i1 %differs to i32
          ret i32 %status
        }
        @environ = external global ptr";
    assert!(output_of(&[SELDAG, "run"], &[], repository(), third).status.success());
    let quiet = "define void @main() { ret void }";
    assert!(output_of(&[SELDAG, "run"], &[], repository(), quiet).status.success());
}

#[test]
fn programs_print_what_they_do_when_they_are_linked() {
    let tools = Toolchain::find_for(&X86_64).unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let [object, program] = ["linked.o", "linked"].map(|name| scratch.path().join(name));
    for name in ["exceptions.cpp", "symbols.c", "control.c"] {
        let source = repository().join("crates/seldag/tests/programs").join(name);
        let module = emit_ir(&source, &["-O1"], scratch.path());
        run(Command::new(SELDAG).arg("-filetype=obj").arg(&module).arg("-o").arg(&object)).unwrap();
        tools.link(std::slice::from_ref(&object), &program).unwrap();
        let expected = run(&mut Command::new(&program)).unwrap().stdout;
        assert_eq!(run(Command::new(SELDAG).arg("run").arg(module)).unwrap().stdout, expected);
    }
}

/// The C library leaves these to a static link, so the JIT has to provide them.
#[test]
fn handlers_for_fork_and_quick_exit_run() {
    let scratch = tempfile::tempdir().unwrap();
    let text = "#include <pthread.h>
        #include <stdlib.h>
        #include <unistd.h>
        static void before(void) { write(1, \"fork \", 5); }
        static void last(void) { write(1, \"exit\", 4); }
        int main(void) {
            pthread_atfork(before, 0, 0);
            if (!fork()) _exit(0);
            at_quick_exit(last);
            quick_exit(6);
        }";
    write_module(scratch.path(), "fork.c", text, &["-O1"]);
    let output = output_of(&[SELDAG, "run"], &["fork.ll"], scratch.path(), "");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(6), &b"fork exit"[..]));
}

#[test]
fn gdb_stops_in_the_code_and_shows_its_variables() {
    let scratch = tempfile::tempdir().unwrap();
    let text = "int total = 30;
        int add(int step) {
            return total + step;
        }
        int main(void) { return add(12) != 42; }";
    write_module(scratch.path(), "sum.c", text, &["-O0", "-g"]);
    let mut gdb = Command::new("gdb-multiarch");
    gdb.current_dir(scratch.path()).args(["-batch", "-nx"]);
    for command in ["set breakpoint pending on", "break sum.c:3", "run", "bt", "print total", "c"] {
        gdb.args(["-ex", command]);
    }
    let printed = run(gdb.args(["--args", SELDAG, "run", "sum.ll"])).unwrap().stdout;
    let printed = String::from_utf8_lossy(&printed);
    for expected in ["add (step=12) at", "in main () at", "#2 ", "$1 = 30", "exited normally"] {
        assert!(printed.contains(expected), "no `{expected}` in:\n{printed}");
    }
}

#[test]
fn the_latency_is_reported() {
    let arguments = ["-measure-latency=3", "examples/ten.ll"];
    let output = output_of(&[SELDAG, "run"], &arguments, repository(), "");
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("from IR to callable"), "{output:?}");
}
