//! Builds the standard library, with seldag, for a target that has none installed.
//!
//! Cargo's `-Zbuild-std` would do that within the user's build, but only with unstable features
//! turned on for every crate and build script, and again for each profile. So it runs apart, once,
//! and its libraries form a sysroot that the wrappers hand to rustc.

use std::env;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::rustc_arguments::RustcArguments;
use crate::session::Session;
use crate::system::{self, Context};
use crate::target::{self, Target};

/// A package with nothing in it, and the settings that Rust's own libraries are shipped with.
const MANIFEST: &str = r#"
[package]
name = "standard-library"
edition = "2021"

[lib]
path = "lib.rs"

[profile.shipped]
inherits = "release"
opt-level = 3
debug = "line-tables-only"
debug-assertions = false
overflow-checks = false
incremental = false
lto = false
panic = "unwind"
strip = false

[workspace]
"#;

/// The flag that shows rustc the library of its target, if that has been built here.
pub fn sysroot_flag(session: &Session, call: &RustcArguments) -> Option<String> {
    let name = target::name_of(call.value("--target")?);
    if call.value("--sysroot").is_some() || !target_folder(session, &name).exists() {
        return None;
    }
    Some(format!("--sysroot={}", sysroot(session).display()))
}

fn sysroot(session: &Session) -> PathBuf {
    session.folder.join("std")
}

fn target_folder(session: &Session, name: &str) -> PathBuf {
    sysroot(session).join("lib/rustlib").join(name)
}

/// Makes sure that `target` has a library, which `cargo` builds if need be.
pub fn provide(session: &Session, rustc: &Path, target: &Target, cargo: Command) -> io::Result<()> {
    system::create_folder(&sysroot(session))?;
    let _turn = system::lock(&sysroot(session).join("lock"))?;
    let folder = target_folder(session, &target.name);
    let installed = system::output(Command::new(rustc).arg("--print=sysroot"))?;
    let installed = PathBuf::from(String::from_utf8_lossy(&installed).trim_end());
    if installed.join("lib/rustlib").join(&target.name).join("lib").exists() {
        return system::remove_folder(&folder);
    }
    let mut makers = system::output(Command::new(rustc).arg("-vV"))?;
    makers.extend(session.build.as_bytes());
    if fs::read(folder.join("makers")).is_ok_and(|old| old == makers) {
        return Ok(());
    }
    system::remove_folder(&folder)?;

    let _ = writeln!(io::stderr(), "building the standard library for {}, once", target.name);
    // It stays after an interruption, so that the next attempt goes on from there.
    let work = sysroot(session).join("work");
    let libraries = build(session, target, &work, cargo)?;
    let staged = work.join("staged");
    system::remove_folder(&staged)?;
    copy_libraries(&libraries, &staged.join("lib"))?;
    system::write(&staged.join("makers"), makers)?;
    system::create_folder(folder.parent().expect("it is in the sysroot"))?;
    fs::rename(&staged, &folder).context("create", &folder)?;
    system::remove_folder(&work)
}

/// Gives the folder that has the libraries.
fn build(
    session: &Session,
    target: &Target,
    work: &Path,
    mut cargo: Command,
) -> io::Result<PathBuf> {
    system::create_folder(work)?;
    system::write(&work.join("Cargo.toml"), MANIFEST)?;
    system::write(&work.join("lib.rs"), "#![no_std]")?;
    session.configure(&mut cargo)?;
    cargo.env("CARGO_TARGET_DIR", work).env("CARGO_BUILD_BUILD_DIR", work);
    cargo.env("RUSTC_BOOTSTRAP", "1");
    // These replace the user's flags. Link-time optimisation needs the bitcode.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "-Cembed-bitcode=yes");
    if let Some(sources) = env::var_os("RUST_SRC_PATH") {
        cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", std::path::absolute(sources)?);
    }
    cargo.args(["build", "--quiet", "--profile=shipped", "--target", &target.argument]);
    cargo.arg("--manifest-path").arg(work.join("Cargo.toml"));
    if target.has_std {
        cargo.arg("-Zbuild-std=std,test");
    } else {
        cargo.args(["-Zbuild-std=core,alloc", "-Zbuild-std-features=compiler-builtins-mem"]);
    }
    if !system::status(&mut cargo)?.success() {
        let name = &target.name;
        return Err(io::Error::other(format!("cannot build the standard library for `{name}`")));
    }
    Ok(work.join(&target.name).join("shipped/deps"))
}

fn copy_libraries(from: &Path, to: &Path) -> io::Result<()> {
    system::create_folder(to)?;
    for entry in fs::read_dir(from).context("read", from)? {
        let entry = entry?;
        let path = entry.path();
        if path.extension().is_some_and(|extension| extension == "rlib") {
            fs::copy(&path, to.join(entry.file_name())).context("copy", &path)?;
        }
    }
    Ok(())
}
