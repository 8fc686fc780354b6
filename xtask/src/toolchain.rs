//! The outside tools that turn seldag's objects into running programs: clang, lld, QEMU and a C library.
//!
//! The programs come from Debian. The C library is Zig's musl, which is built once, in about two minutes, and kept in
//! the user's cache folder.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub const TRIPLE: &str = "hexagon-unknown-linux-musl";
/// The newest processor that Debian 12's QEMU knows.
pub const CPU: &str = "hexagonv67";
const ZIG_VERSION: &str = "0.16.0";

/// Each program that is needed, with the Debian package that has it.
const PROGRAMS: &[(&str, &str)] = &[
    ("cc", "gcc"),
    ("clang-22", "clang-22"),
    ("ld.lld-22", "lld-22"),
    ("llvm-mc-22", "llvm-22"),
    ("qemu-hexagon", "qemu-user"),
    ("pip3", "python3-pip"),
    ("z3", "z3"),
];

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace")
}

/// Runs a command to its end. A failure shows the command and what it printed.
pub fn run(command: &mut Command) -> io::Result<Output> {
    let output = command.output().map_err(|error| io::Error::other(format!("{command:?}: {error}")))?;
    if output.status.success() {
        return Ok(output);
    }
    Err(io::Error::other(format!("{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr))))
}

/// The same, with the command's output on the terminal.
pub fn run_visibly(command: &mut Command) -> io::Result<()> {
    run(command.stdout(Stdio::inherit()).stderr(Stdio::inherit())).map(drop)
}

/// The installed tools.
pub struct Toolchain {
    cache: PathBuf,
}

impl Toolchain {
    /// Installs whatever is missing. Other processes that want to do the same wait their turn.
    pub fn install() -> io::Result<Self> {
        let home = std::env::home_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let tools = Self {
            cache: std::env::var_os("XDG_CACHE_HOME").map_or(home.join(".cache"), PathBuf::from).join("seldag"),
        };
        fs::create_dir_all(&tools.cache)?;
        let lock = File::create(tools.cache.join("lock"))?;
        lock.lock()?;
        install_packages()?;
        tools.make_once(&tools.zig(), |folder| {
            run_visibly(
                Command::new("pip3")
                    .args(["install", "--quiet", &format!("ziglang=={ZIG_VERSION}"), "--target"])
                    .arg(folder),
            )
        })?;
        tools.make_once(&tools.libraries(), |folder| tools.build_libraries(folder))?;
        Ok(tools)
    }

    /// A folder of the cache, for things that are slow to make.
    pub fn cached(&self, name: &str) -> PathBuf {
        self.cache.join(name)
    }

    /// Has `fill` make `folder`, unless it is there. An interrupted attempt leaves nothing behind.
    pub fn make_once(&self, folder: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        if folder.exists() {
            return Ok(());
        }
        let staged = tempfile::tempdir_in(&self.cache)?;
        fill(staged.path())?;
        fs::rename(staged.keep(), folder)
    }

    fn zig(&self) -> PathBuf {
        self.cached(&format!("zig-{ZIG_VERSION}"))
    }

    fn libraries(&self) -> PathBuf {
        self.cached(&format!("musl-{ZIG_VERSION}-{CPU}"))
    }

    /// Zig builds its libraries to link an empty program, and says where they are.
    fn build_libraries(&self, folder: &Path) -> io::Result<()> {
        eprintln!("building the C library for Hexagon, once");
        fs::write(folder.join("main.c"), "int main(void) { return 0; }")?;
        let mut zig = Command::new(self.zig().join("ziglang/zig"));
        zig.args(["cc", "-target", "hexagon-linux-musl", &format!("-mcpu={CPU}"), "-O2", "-v", "main.c", "-o", "main"]);
        let log = String::from_utf8_lossy(&run(zig.current_dir(folder))?.stderr).into_owned();
        let link = log.lines().find(|line| line.starts_with("ld.lld") && line.contains(" -o main "));
        let words = link.ok_or_else(|| io::Error::other("zig did not print its link command"))?.split(' ');
        for input in words.filter(|word| word.ends_with(".a") || word.ends_with("crt1.o")).map(Path::new) {
            fs::copy(folder.join(input), folder.join(input.file_name().expect("it names a file")))?;
        }
        let plugin = repository().join("xtask/runtime/alignment_trap.c");
        run(Command::new("cc")
            .args(["-O2", "-shared", "-fPIC"])
            .arg(plugin)
            .arg("-o")
            .arg(folder.join("alignment_trap.so")))
        .map(drop)
    }

    /// The flags with which clang finds the C library's headers.
    pub fn include_flags(&self) -> Vec<String> {
        let root = self.zig().join("ziglang/lib/libc/include");
        let folders = ["hexagon-linux-musl", "generic-musl", "hexagon-linux-any", "any-linux-any"];
        let flags = folders.map(|folder| format!("-isystem{}", root.join(folder).display()));
        ["-nostdlibinc".to_string()].into_iter().chain(flags).collect()
    }

    /// clang, set up for Hexagon.
    pub fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang
            .args([&format!("--target={TRIPLE}"), &format!("-mcpu={CPU}"), "-fno-pic", "-G0", "-w"])
            .args(self.include_flags());
        clang
    }

    pub fn emit_ir(&self, source: &Path, flags: &[impl AsRef<OsStr>], module: &Path) -> io::Result<()> {
        run(self.clang().args(flags).args(["-S", "-emit-llvm"]).arg(source).arg("-o").arg(module)).map(drop)
    }

    pub fn assemble(&self, text: &Path, object: &Path) -> io::Result<()> {
        let flags = [&format!("-triple={TRIPLE}"), &format!("-mcpu={CPU}"), "-filetype=obj"];
        run(Command::new("llvm-mc-22").args(flags).arg(text).arg("-o").arg(object)).map(drop)
    }

    /// Links a static program.
    pub fn link(&self, objects: &[PathBuf], program: &Path) -> io::Result<()> {
        let mut archives =
            fs::read_dir(self.libraries())?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        archives.retain(|path| path.extension() == Some("a".as_ref()));
        archives.sort();
        let mut lld = Command::new("ld.lld-22");
        lld.args(["-static", "--eh-frame-hdr"]).arg(self.libraries().join("crt1.o")).args(objects).args(archives);
        run(lld.arg("-o").arg(program)).map(drop)
    }

    /// QEMU, about to run `program` for at most two minutes. Like the hardware, it stops at a misaligned access.
    pub fn emulator(&self, program: &Path) -> Command {
        let mut qemu = Command::new("timeout");
        // A fixed name and an empty environment keep addresses, and so packet counts, repeatable.
        qemu.args(["120", "env", "-i", "qemu-hexagon", "-cpu", "v67", "-0", "program", "-plugin"]);
        qemu.arg(self.libraries().join("alignment_trap.so")).arg(program);
        qemu
    }
}

/// Installs the programs that are missing.
pub fn install_packages() -> io::Result<()> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_missing = |program| !std::env::split_paths(&path).any(|folder| folder.join(program).exists());
    let missing: Vec<_> =
        PROGRAMS.iter().filter(|(program, _)| is_missing(program)).map(|(_, package)| package).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let is_root = run(Command::new("id").arg("-u"))?.stdout.trim_ascii() == b"0";
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qqy"]);
        command
    };
    run_visibly(apt().arg("update"))?;
    run_visibly(apt().args(["install", "--no-install-recommends"]).args(missing))
}
