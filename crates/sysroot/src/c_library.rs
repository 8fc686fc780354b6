//! Puts musl and the compiler's runtime in a sysroot. Zig builds them to link an empty program.
//!
//! Zig has no source of musl's dynamic loader. Its `libc.so` has only the symbols: enough to link
//! against, while a system that runs the result has the real one.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::commands::run;

/// An archive or a linker script with nothing in it.
pub(crate) const EMPTY_ARCHIVE: &str = "!<arch>\n";

/// The flags of a link by Zig, and each of its inputs with its name in the sysroot, where `{}` is
/// the architecture.
const LINKS: [(&str, &[(&str, &str)]); 2] = [
    (
        "-static",
        &[
            ("crt1.o", "crt1.o"),
            ("libc.a", "libmusl.a"),
            ("libcompiler_rt.a", "libbuiltins_static.a"),
            ("libzigc.a", "libzigc.a"),
        ],
    ),
    (
        "-dynamic -fPIE -pie",
        &[
            ("Scrt1.o", "Scrt1.o"),
            ("libc.so", "libc.so"),
            ("libcompiler_rt.a", "libclang_rt.builtins-{}.a"),
        ],
    ),
];

/// The names that clang and rustc ask for, and the linker scripts that lead to the real files.
const ALIASES: [(&str, &str); 6] = [
    ("libc.a", "INPUT(-lmusl -lbuiltins_static -lzigc)"),
    ("libgcc.a", "INPUT(-lclang_rt.builtins-{})"),
    ("libgcc_eh.a", "INPUT(-lunwind)"),
    ("libgcc_s.a", "INPUT(-lunwind -lgcc)"),
    ("libc++.a", "INPUT(-lc++_static -lc++abi)"),
    ("libstdc++.a", "INPUT(-lc++)"),
];

/// musl has all of the first five in `libc`, and needs no more start files. The last three stand
/// in for libraries that are built later.
const EMPTY: &str = "libdl.a libm.a libpthread.a librt.a libutil.a \
    crti.o crtn.o crtbegin.o crtbeginS.o crtbeginT.o crtend.o crtendS.o \
    libunwind.a libc++abi.a libc++_static.a";

/// Fills `root`, given the folder of Zig's program.
pub(crate) fn build(
    architecture: &str,
    processor: &str,
    zig: &Path,
    root: &Path,
) -> io::Result<()> {
    copy_headers(architecture, zig, root)?;
    let libraries = root.join("usr/lib");
    fs::create_dir_all(&libraries)?;
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("main.c"), "int main(void) { return 0; }")?;
    for (flags, inputs) in LINKS {
        let mut command = Command::new(zig.join("zig"));
        command.args(["cc", "-target", &format!("{architecture}-linux-musl")]);
        command.arg(format!("-mcpu={processor}")).args(flags.split(' '));
        command.args(["-O2", "-v", "main.c", "-o", "main"]).current_dir(&scratch);
        let log = String::from_utf8_lossy(&run(&mut command)?.stderr).into_owned();
        let link = log.lines().find(|it| it.starts_with("ld.lld") && it.contains(" -o main "));
        for (name, new_name) in inputs {
            let path = link.and_then(|line| find_input(line, name, scratch.path()));
            let path = path.ok_or_else(|| io::Error::other(format!("zig did not link {name}")))?;
            fs::copy(path, libraries.join(new_name.replace("{}", architecture)))?;
        }
    }
    for (name, script) in ALIASES {
        fs::write(libraries.join(name), script.replace("{}", architecture) + "\n")?;
    }
    for name in EMPTY.split(' ') {
        fs::write(libraries.join(name), EMPTY_ARCHIVE)?;
    }
    Ok(())
}

/// The file called `name` on a command line that ran in `folder`. Zig quotes nothing, so a path may
/// start after any space.
fn find_input(line: &str, name: &str, folder: &Path) -> Option<PathBuf> {
    let line = &line[..line.find(&format!("/{name}"))? + 1 + name.len()];
    let mut paths = line.rmatch_indices(' ').map(|(space, _)| folder.join(&line[space + 1..]));
    paths.find(|path| path.is_file())
}

fn copy_headers(architecture: &str, zig: &Path, root: &Path) -> io::Result<()> {
    let family = architecture.trim_end_matches(|character: char| character.is_ascii_digit());
    // From the most general to the most specific, which wins.
    let folders = [
        "any-linux-any",
        &format!("{family}-linux-any"),
        "generic-musl",
        &format!("{architecture}-linux-musl"),
    ];
    for name in folders {
        let headers = zig.join("lib/libc/include").join(name);
        if headers.exists() {
            copy_folder(&headers, &root.join("usr/include"))?;
        }
    }
    Ok(())
}

/// Adds all that is in `from` to `to`.
pub(crate) fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let copy = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &copy)?;
        } else {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
