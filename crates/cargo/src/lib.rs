//! `cargo seldag`: Cargo on stable Rust, with seldag as the code generator.
//!
//! rustc has no stable way to load a back end, but `-Clinker-plugin-lto` makes it write bitcode in
//! place of its objects. So this program stands on both sides of rustc, and has the `seldag` beside
//! it compile that bitcode:
//!
//! ```text
//! cargo seldag ─▶ cargo ─▶ wrapper ─▶ rustc ─▶ linker step ─▶ the real linker
//!                             │                    │
//!                     members of archives       objects
//!                             └──▶ cache ▶ seldag ◀┘
//! ```
//!
//! It is a binary of its own, so that `seldag` starts no slower for it.
//!
//! | module | its job |
//! |---|---|
//! | `command`, `cargo_arguments`, `project` | sets Cargo up, and runs it |
//! | `cross`, `standard_library`, `target` | what a build for another machine needs |
//! | `wrapper`, `rustdoc`, `linker` | the three programs that this one stands in for |
//! | `rustc_arguments`, `optimiser` | what Cargo asks of rustc, and who then optimises |
//! | `fallback` | a crate that seldag refuses |
//! | `generator`, `cache`, `jobserver` | from modules to objects |
//! | `split_debuginfo` | `.dwo` files, and their packages |
//! | `archive`, `embedded_bitcode` | the formats that are rewritten |
//! | `session`, `system` | what the processes share; files and commands |

#![cfg(unix)]

mod archive;
mod cache;
mod cargo_arguments;
mod command;
mod cross;
mod embedded_bitcode;
mod fallback;
mod generator;
mod jobserver;
mod linker;
mod optimiser;
mod project;
mod rustc_arguments;
mod rustdoc;
mod session;
mod split_debuginfo;
mod standard_library;
mod system;
mod target;
mod wrapper;

use std::env;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use session::Role;

/// Runs `cargo seldag`, or the tool that this process's name stands for.
pub fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let name = PathBuf::from(arguments.next().unwrap_or_default());
    let arguments = arguments.collect();
    let outcome = match Role::of(&name) {
        Role::Command => command::run(arguments),
        Role::Wrapper => wrapper::run(arguments),
        Role::Rustdoc => rustdoc::run(arguments),
        Role::Linker => linker::run(arguments),
    };
    outcome.unwrap_or_else(|error| {
        // There is nowhere left to report a failure to print.
        let _ = writeln!(io::stderr(), "error: {error}");
        ExitCode::FAILURE
    })
}
