//! A linker, a C compiler and an emulator for a foreign target, where the user has chosen none.

use std::env;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::project::{Configuration, target_variable};
use crate::rustc_arguments::RustcArguments;
use crate::session::Session;
use crate::system;
use crate::target::Target;

/// Targets without a system need nothing: rustc links those with its own lld.
pub fn configure(
    session: &Session,
    target: &Target,
    configuration: &Configuration,
    cargo: &mut Command,
) -> io::Result<()> {
    if !target.is_foreign() || !target.is_linux {
        return Ok(());
    }
    if !configuration.has_target_setting(&target.name, "runner") {
        cargo.env(target_variable(&target.name, "runner"), emulator(target));
    }
    // A user who has a linker has a toolchain, whose C library ours would not match.
    if configuration.has_target_setting(&target.name, "linker") {
        return Ok(());
    }
    if target.uses_musl {
        install_sysroot(session, target)?;
    }
    cargo.env(target_variable(&target.name, "linker"), driver(session, target, "cc")?);
    // The variables that the `cc` crate reads.
    for (tool, language) in [("CC", "cc"), ("CXX", "c++")] {
        let own = format!("{tool}_{}", target.name.replace('-', "_"));
        let choices = [&own, &format!("{tool}_{}", target.name), &format!("TARGET_{tool}"), tool];
        if choices.iter().all(|choice| env::var_os(choice).is_none()) {
            cargo.env(own, driver(session, target, language)?);
        }
    }
    Ok(())
}

/// What rustc needs besides, to link with the driver that [`configure`] has chosen.
pub fn link_flags(session: &Session, target: &Target, call: &RustcArguments) -> Vec<&'static str> {
    let is_ours =
        call.codegen("linker").is_some_and(|it| Path::new(it).starts_with(session.tools()));
    if !is_ours {
        return Vec::new();
    }
    if !target.uses_musl {
        return vec!["-Clink-arg=-fuse-ld=lld"];
    }
    let mut flags = vec!["-Clink-self-contained=no"];
    // The sysroot has no dynamic loader, so only a static program can run from it.
    if call.is_executable() && !call.features().contains("-crt-static") {
        flags.extend(["-Ctarget-feature=+crt-static", "-Crelocation-model=static"]);
    }
    flags
}

/// `seldag cc` under a name that tells it the target.
fn driver(session: &Session, target: &Target, language: &str) -> io::Result<PathBuf> {
    let link = session.tools().join(format!("{}-seldag-{language}", target.triple));
    system::link(&session.seldag, &link)?;
    Ok(link)
}

fn install_sysroot(session: &Session, target: &Target) -> io::Result<()> {
    let mut command = Command::new(&session.seldag);
    command.args(["sysroot", "--without-libc++", &target.triple]).stdout(Stdio::null());
    if system::status(&mut command)?.success() {
        return Ok(());
    }
    let variable = target_variable(&target.name, "linker");
    Err(io::Error::other(format!("`{}` has no linker; `{variable}` can name one", target.name)))
}

fn emulator(target: &Target) -> String {
    let architecture = &target.architecture;
    match &**architecture {
        // The newest processor that QEMU 7 knows.
        "hexagon" => "qemu-hexagon -cpu v67".into(),
        _ if target.uses_musl => format!("qemu-{architecture}"),
        // Where Debian's cross toolchains keep their libraries.
        _ => format!("qemu-{architecture} -L /usr/{architecture}-linux-gnu"),
    }
}
