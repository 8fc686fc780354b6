//! Packs the command in an archive that unpacks over a prefix such as `/usr/local`.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::toolchain::{repository, run};

/// Each file that the command prints, with the arguments that make it do so.
const PRINTED: [(&str, &[&str]); 4] = [
    ("share/man/man1/seldag.1", &["man"]),
    ("share/bash-completion/completions/seldag", &["completions", "bash"]),
    ("share/zsh/site-functions/_seldag", &["completions", "zsh"]),
    ("share/fish/vendor_completions.d/seldag.fish", &["completions", "fish"]),
];

/// Gives the path of the archive.
pub fn pack(seldag: &Path) -> io::Result<PathBuf> {
    let name = format!(
        "seldag-{}-{}-{}",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::ARCH,
        std::env::consts::OS
    );
    let staging = tempfile::tempdir()?;
    let folder = repository().join("target/dist");
    let place = |path: &str| {
        let path = staging.path().join(&name).join(path);
        fs::create_dir_all(path.parent().expect("it is in the staging folder")).map(|()| path)
    };
    fs::copy(seldag, place("bin/seldag")?)?;
    fs::copy(seldag.with_file_name("cargo-seldag"), place("bin/cargo-seldag")?)?;
    for driver in ["bin/seldag-cc", "bin/seldag-c++"] {
        symlink("seldag", place(driver)?)?;
    }
    for (path, arguments) in PRINTED {
        fs::write(place(path)?, run(Command::new(seldag).args(arguments))?.stdout)?;
    }
    run(Command::new("cp")
        .current_dir(repository())
        .args(["-R", "README.md", "LICENSE", "docs"])
        .arg(place("share/doc/seldag/docs")?.with_file_name("")))?;
    fs::create_dir_all(&folder)?;
    let archive = folder.join(format!("{name}.tar.gz"));
    run(Command::new("tar").arg("-czf").arg(&archive).arg("-C").arg(staging.path()).arg(&name))?;
    Ok(archive)
}
