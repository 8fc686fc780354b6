//! Runs a script in a copy of a project, with seldag's programs on the path.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use xtask::toolchain::{Toolchain, run};

/// `ours FILE` checks that seldag has made code in it, and `fails COMMAND` prints its error.
const FUNCTIONS: &str = r#"
    ours() { llvm-readelf-22 -p .comment "$1" | grep 'seldag [0-9]' > /dev/null; }
    fails() { if "$@" > error 2>&1; then exit 1; fi; cat error; }"#;

/// What `script` prints. `project` is a folder beside this file.
#[track_caller]
pub fn run_in(project: &str, script: &str) -> String {
    let tools = Toolchain::find().unwrap();
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("two wörds");
    fs::create_dir(&folder).unwrap();
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/projects").join(project);
    run(Command::new("cp").arg("-RT").arg(sources).arg(&folder)).unwrap();

    let programs = Path::new(env!("CARGO_BIN_EXE_cargo-seldag")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-exo", "pipefail", "-c", &format!("{FUNCTIONS}\n{script}")]).current_dir(folder);
    // The settings of the build that runs this test are not the project's.
    for (name, _) in env::vars().filter(|(name, _)| name != "CARGO_HOME") {
        if ["CARGO_", "RUSTFLAGS", "RUSTC_", "SELDAG_"].iter().any(|it| name.starts_with(it)) {
            shell.env_remove(name);
        }
    }
    shell.env("PATH", path).env("PROGRAMS", programs).env("SELDAG_STRICT", "1");
    shell.env("RUST_SRC_PATH", tools.rust_sources().unwrap());
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
