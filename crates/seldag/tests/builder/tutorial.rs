//! The tutorial's compiler: through the JIT, for Hexagon, and under a debugger.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use xtask::toolchain::{Toolchain, repository, run};

const SOURCE: &str = "examples/tutorial/collatz.tiny";
const ANSWER: &str = "871 takes 178 steps\n";

fn tutorial() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--example", "tutorial"]).current_dir(repository());
    run(&mut cargo).unwrap();
    PathBuf::from(env!("CARGO_BIN_EXE_seldag")).with_file_name("examples/tutorial")
}

fn printed(command: &mut Command) -> String {
    String::from_utf8(run(command.current_dir(repository())).unwrap().stdout).unwrap()
}

#[test]
fn the_program_runs_here_and_on_hexagon_and_can_be_debugged() {
    let tutorial = tutorial();
    assert_eq!(printed(Command::new(&tutorial).arg(SOURCE)), ANSWER);

    let tools = Toolchain::find().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [object, program, wrong] = ["a.o", "a", "wrong.tiny"].map(|name| folder.path().join(name));
    printed(Command::new(&tutorial).arg(SOURCE).arg(&object));
    printed(Command::new("llvm-dwarfdump-22").arg("--verify").arg(&object));
    tools.link(&[object], &program).unwrap();
    assert_eq!(printed(&mut tools.emulator(&program)), ANSWER);

    let mut gdb = Command::new("gdb-multiarch");
    gdb.args(["-batch", "-nx", "-ex", "set breakpoint pending on"]);
    for command in ["break collatz.tiny:10 if count == 3", "run", "backtrace 3", "print half"] {
        gdb.args(["-ex", command]);
    }
    let session = printed(gdb.arg("--args").arg(&tutorial).arg(SOURCE));
    for expected in ["steps (n=16)", "let half = div(n, 2);", "in longer (", "{quot = 2, rem = 1}"]
    {
        assert!(session.contains(expected), "no `{expected}` in:\n{session}");
    }

    fs::write(&wrong, "fn main(): int {\n  return \"text\";\n}").unwrap();
    let error = Command::new(&tutorial).arg(&wrong).output().unwrap().stderr;
    assert!(error.ends_with(b"wrong.tiny:2: expected `int`, found `text`\n"));
}

/// Each block of Rust on the page is an excerpt, where a line `// ...` stands for what is left out.
#[test]
fn the_page_quotes_the_example() {
    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let example = squeezed(&read("examples/tutorial/main.rs"));
    let page = read("docs/tutorial.md");
    let blocks: Vec<_> = page.split("```rust\n").skip(1).collect();
    assert!(blocks.len() > 4);
    for block in blocks {
        for excerpt in block.split("```").next().unwrap().split("// ...") {
            assert!(example.contains(&squeezed(excerpt)), "the example lacks:\n{excerpt}");
        }
    }
}
