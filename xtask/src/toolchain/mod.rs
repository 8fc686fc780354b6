//! The outside tools that turn seldag's objects into running programs: clang, lld, QEMU and a C library.
//!
//! The programs come from Debian. The sysroot of a [`Platform`] is built once, in about two minutes, and kept in the user's cache
//! folder.

mod platform;
mod sysroot;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use self::platform::{HEXAGON, Platform, RISCV32, RISCV64};

/// Hexagon's.
pub const TRIPLE: &str = "hexagon-unknown-linux-musl";
/// The newest processor that Debian 12's QEMU knows.
pub const CPU: &str = "hexagonv67";
const ZIG_VERSION: &str = "0.16.0";

/// Where LLVM's headers are. Tests read its lists of attributes and intrinsics from them.
pub const LLVM_HEADERS: &str = "/usr/include/llvm-22/llvm";

/// Each program or path that is needed, with the Debian package that has it.
const PROGRAMS: &[(&str, &str)] = &[
    ("cc", "gcc"),
    ("clang-22", "clang-22"),
    ("ld.lld-22", "lld-22"),
    ("llvm-mc-22", "llvm-22"),
    ("riscv64-linux-gnu-ld", "binutils-riscv64-linux-gnu"),
    (LLVM_HEADERS, "llvm-22-dev"),
    ("qemu-hexagon", "qemu-user"),
    ("make", "make"),
    ("c++", "g++"),
    ("pip3", "python3-pip"),
    ("z3", "z3"),
    ("mspdebug", "mspdebug"),
    ("chromium", "chromium"),
    ("dot", "graphviz"),
    ("npm", "npm"),
];

/// The root of the workspace.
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

/// The installed tools, set up for one platform.
pub struct Toolchain {
    cache: PathBuf,
    /// What the tools are set up for.
    pub platform: &'static Platform,
}

impl Toolchain {
    /// The tools for Hexagon.
    pub fn install() -> io::Result<Self> {
        Self::install_for(&HEXAGON)
    }

    /// Installs whatever is missing. Other processes that want to do the same wait their turn.
    pub fn install_for(platform: &'static Platform) -> io::Result<Self> {
        let home = std::env::home_dir().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let tools = Self {
            cache: std::env::var_os("XDG_CACHE_HOME").map_or(home.join(".cache"), PathBuf::from).join("seldag"),
            platform,
        };
        fs::create_dir_all(&tools.cache)?;
        let lock = File::create(tools.cache.join("lock"))?;
        lock.lock()?;
        install_packages()?;
        tools.make_once(&tools.python_packages(), |folder| {
            run_visibly(
                Command::new("pip3")
                    .args(["install", "--quiet", &format!("ziglang=={ZIG_VERSION}"), "--target"])
                    .arg(folder),
            )
        })?;
        tools.make_once(&tools.sysroot(), |folder| sysroot::build(platform, &tools.zig_folder(), folder))?;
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

    fn python_packages(&self) -> PathBuf {
        self.cached(&format!("zig-{ZIG_VERSION}"))
    }

    /// Where the program `zig` is.
    pub fn zig_folder(&self) -> PathBuf {
        self.python_packages().join("ziglang")
    }

    /// The folder with the C library's headers and archives.
    pub fn sysroot(&self) -> PathBuf {
        self.cached(&format!("sysroot-{ZIG_VERSION}-{}", self.platform.cpu))
    }

    /// The sources of Rust's standard library, which has no prebuilt form for Hexagon: the installed ones, or conda-forge's.
    pub fn rust_sources(&self) -> io::Result<PathBuf> {
        const LIBRARY: &str = "lib/rustlib/src/rust/library";
        let rustc = |flag| {
            Ok::<_, io::Error>(
                String::from_utf8_lossy(&run(Command::new("rustc").arg(flag))?.stdout).trim().to_string(),
            )
        };
        let installed = Path::new(&rustc("--print=sysroot")?).join(LIBRARY);
        let version = rustc("--version")?.split(' ').nth(1).unwrap_or_default().to_string();
        let downloaded = self.cached(&format!("rust-src-{version}"));
        if installed.exists() {
            return Ok(installed);
        }
        self.make_once(&downloaded, |folder| {
            let flags = ["create", "-qy", "-c", "conda-forge", "--no-deps", &format!("rust-src={version}"), "-p"];
            run(Command::new("micromamba").args(flags).arg(folder.join("prefix")))
                .map(drop)
                .map_err(|error| io::Error::other(format!("{error}\nRun `rustup component add rust-src` instead.")))
        })?;
        Ok(downloaded.join("prefix").join(LIBRARY))
    }

    /// Has Cargo download `name@version`, and gives the folder that it is unpacked in.
    pub fn fetch_crate(&self, package: &str) -> io::Result<PathBuf> {
        let (name, version) = package.split_once('@').ok_or_else(|| io::Error::other("a crate is NAME@VERSION"))?;
        let folder = self.cached(package);
        self.make_once(&folder, |folder| {
        let manifest =
            "[package]\nname = \"sources\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]";
        fs::write(folder.join("Cargo.toml"), format!("{manifest}\n{name} = \"={version}\"\n"))?;
        fs::write(folder.join("lib.rs"), "")
    })?;
        let listing =
            run(Command::new(env!("CARGO")).args(["metadata", "--format-version=1"]).current_dir(folder))?.stdout;
        let metadata: serde_json::Value = serde_json::from_slice(&listing)?;
        let entry = metadata["packages"].as_array().into_iter().flatten().find(|entry| entry["name"] == name);
        let manifest = entry.and_then(|entry| Path::new(entry["manifest_path"].as_str()?).parent());
        manifest.map(Path::to_path_buf).ok_or_else(|| io::Error::other(format!("Cargo did not find {package}")))
    }

    /// The flags that set clang, or `seldag cc`, up for the platform.
    pub fn clang_flags(&self) -> Vec<String> {
        sysroot::clang_flags(self.platform, &self.sysroot())
    }

    /// clang, set up for the platform.
    pub fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang.args(self.clang_flags());
        clang
    }

    /// Has clang compile a source file to IR.
    pub fn emit_ir(&self, source: &Path, flags: &[impl AsRef<OsStr>], module: &Path) -> io::Result<()> {
        run(self.clang().args(flags).args(["-S", "-emit-llvm"]).arg(source).arg("-o").arg(module)).map(drop)
    }

    /// Has `llvm-mc` assemble text.
    pub fn assemble(&self, text: &Path, object: &Path) -> io::Result<()> {
        let flags = [&format!("-triple={}", self.platform.triple()), "-filetype=obj"];
        run(Command::new("llvm-mc-22").args(flags).args(self.platform.machine_flags).arg(text).arg("-o").arg(object))
            .map(drop)
    }

    /// Links a static program.
    pub fn link(&self, objects: &[PathBuf], program: &Path) -> io::Result<()> {
        let libraries = self.sysroot().join("usr/lib");
        let mut lld = Command::new("ld.lld-22");
        lld.args(["-static", "--eh-frame-hdr", "-L"]).arg(&libraries).arg(libraries.join("crt1.o")).args(objects);
        run(lld.args(["-lc++abi", "-lunwind", "-lc", "-o"]).arg(program)).map(drop)
    }

    /// QEMU, about to run `program` for at most two minutes. Like a Hexagon, it stops at a misaligned access.
    pub fn emulator(&self, program: &Path) -> Command {
        let mut qemu = Command::new("timeout");
        // A fixed name and an empty environment keep addresses, and so packet counts, repeatable.
        qemu.args(["120", "env", "-i", &format!("qemu-{}", self.platform.architecture), "-0", "program"]);
        if *self.platform == HEXAGON {
            qemu.args(["-cpu", "v67", "-plugin"]).arg(self.sysroot().join("alignment_trap.so"));
        }
        qemu.arg(program);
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
