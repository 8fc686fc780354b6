//! Links the command so that it starts quickly, since most inputs are small.
//!
//! At a fixed address, the pointers in its tables need no relocating, and their pages no copying. With the unwinder
//! inside, there is one shared library less to load. With the usual functions side by side, half as many pages of code
//! are mapped.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let setting = |key: &str| env::var(key).unwrap_or_default();
    if setting("CARGO_CFG_TARGET_OS") == "linux" && setting("CARGO_CFG_TARGET_ENV") == "gnu" {
        for argument in ["-no-pie", "-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
    // Some linkers read no scripts. Only lld has this flag, which `.cargo/config.toml` passes.
    if setting("PROFILE") == "release" && setting("CARGO_ENCODED_RUSTFLAGS").contains("--no-mmap-output-file") {
        let names = include_str!("hot-functions.txt").lines().filter(|line| !line.starts_with('#'));
        let sections: String = names.map(|name| format!("*(.text.{name}* .text.unlikely.{name}*)\n")).collect();
        let script = Path::new(&setting("OUT_DIR")).join("hot.ld");
        fs::write(&script, format!("SECTIONS {{ .text.hot : {{\n{sections}}} }} INSERT BEFORE .text;\n"))?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
