//! The Debian packages that tasks and tests need.

use std::io;
use std::process::Command;

use seldag_sysroot::{run, run_visibly};

use super::commands::not_set_up;

/// A program on `PATH` or a whole path, and the Debian package that has it.
pub type Package = (&'static str, &'static str);

/// Where LLVM's headers are. Tests read its lists of attributes and intrinsics from them.
pub const LLVM_HEADERS: &str = "/usr/include/llvm-22/llvm";

/// GCC's runtime library for RV64, which has the routines that `-msave-restore` calls.
pub const RISCV64_LIBGCC: &str = "/usr/lib/gcc-cross/riscv64-linux-gnu/12/libgcc.a";

/// To build a program for a target, and to run it.
pub const FOR_PROGRAMS: &[Package] = &[
    ("cc", "gcc"),
    ("clang-22", "clang-22"),
    ("ld.lld-22", "lld-22"),
    ("llvm-mc-22", "llvm-22"),
    ("qemu-hexagon", "qemu-user"),
    ("pip3", "python3-pip"),
];
/// To prove rules.
pub const FOR_PROOFS: &[Package] = &[("z3", "z3")];
/// To count the instructions that seldag executes.
pub const FOR_COUNTS: &[Package] = &[("valgrind", "valgrind")];
/// To check the script of `seldag view`.
pub const FOR_LINTS: &[Package] = &[("npm", "npm")];
/// What the tests need besides.
pub const FOR_OTHER_TESTS: &[Package] = &[
    ("riscv64-linux-gnu-ld", "binutils-riscv64-linux-gnu"),
    (RISCV64_LIBGCC, "libgcc-12-dev-riscv64-cross"),
    ("x86_64-linux-gnu-as", "binutils-x86-64-linux-gnu"),
    (LLVM_HEADERS, "llvm-22-dev"),
    ("make", "make"),
    ("cmake", "cmake"),
    ("c++", "g++"),
    ("gdb-multiarch", "gdb-multiarch"),
    ("mspdebug", "mspdebug"),
    ("chromium", "chromium"),
    ("dot", "graphviz"),
];

fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(program).exists())
}

/// Fails, with advice, unless `program` is installed.
pub fn require_program(program: &str) -> io::Result<()> {
    if is_installed(program) { Ok(()) } else { Err(not_set_up(&format!("`{program}`"))) }
}

/// The same for all of `packages`.
pub fn require(packages: &[Package]) -> io::Result<()> {
    for (program, _) in packages {
        require_program(program)?;
    }
    Ok(())
}

/// Installs those of `packages` that are missing.
pub fn install(packages: &[Package]) -> io::Result<()> {
    let missing: Vec<&str> = packages
        .iter()
        .filter(|(program, _)| !is_installed(program))
        .map(|package| package.1)
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("installing {} with apt-get", missing.join(", "));
    let is_root = run(Command::new("id").arg("-u"))?.stdout.trim_ascii() == b"0";
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qqy"]);
        command
    };
    run_visibly(apt().arg("update"))?;
    run_visibly(apt().args(["install", "--no-install-recommends"]).args(missing))
}
