//! The outside tools that turn seldag's objects into running programs: clang, lld, QEMU and a C
//! library.
//!
//! Tasks install them, and tests only look for them. The programs come from Debian. The sysroot of
//! a [`Platform`] is built once, in about two minutes, and kept in the user's cache folder.

mod commands;
mod newer_qemu;
pub mod packages;
mod platform;

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use seldag_sysroot::{Extent, Store, Sysroot};
pub use seldag_sysroot::{run, run_visibly};

use self::commands::not_set_up;
pub use self::commands::repository;
pub use self::platform::{CPU, HEXAGON, Platform, RISCV32, RISCV64, X86_64};

/// Hexagon's.
pub const TRIPLE: &str = "hexagon-unknown-linux-musl";
/// The crate that has zlib's sources.
pub const ZLIB_CRATE: &str = "libz-sys@1.1.33";

/// The folder of the cache that has QEMU's plugin.
const PLUGINS: &str = "qemu-plugins";

/// The installed tools, set up for one platform.
pub struct Toolchain {
    store: Store,
    /// What the tools are set up for.
    pub platform: &'static Platform,
}

impl Toolchain {
    /// The tools for Hexagon, if they are set up.
    pub fn find() -> io::Result<Self> {
        Self::find_for(&HEXAGON)
    }

    /// The tools for `platform`, if they are set up.
    pub fn find_for(platform: &'static Platform) -> io::Result<Self> {
        packages::require(packages::FOR_PROGRAMS)?;
        let tools = Self::new(platform)?;
        if !platform.is_native() && !tools.libraries().has(tools.tested_extent()) {
            return Err(not_set_up(&format!("the sysroot for {}", platform.architecture)));
        }
        Ok(tools)
    }

    /// The tools for `platform`, whether they are set up or not.
    pub fn new(platform: &'static Platform) -> io::Result<Self> {
        Ok(Self { store: Store::find()?, platform })
    }

    /// Installs what it takes to build and run C programs.
    pub fn install_for_c(platform: &'static Platform) -> io::Result<Self> {
        let tools = Self::new(platform)?;
        tools.install_up_to(Extent::C)?;
        Ok(tools)
    }

    /// The same for C++ too.
    pub fn install(platform: &'static Platform) -> io::Result<Self> {
        let tools = Self::new(platform)?;
        tools.install_up_to(tools.tested_extent())?;
        Ok(tools)
    }

    fn install_up_to(&self, extent: Extent) -> io::Result<()> {
        let turn = self.store.wait_for_turn()?;
        packages::install(packages::FOR_PROGRAMS)?;
        if self.platform.is_native() {
            return Ok(());
        }
        self.make_once(&self.cached(PLUGINS), |folder| {
            let mut compiler = Command::new("cc");
            compiler.args(["-O2", "-shared", "-fPIC"]);
            compiler.arg(repository().join("xtask/runtime/alignment_trap.c"));
            run(compiler.arg("-o").arg(folder.join("alignment_trap.so"))).map(drop)
        })?;
        drop(turn); // The sysroot takes a turn of its own.
        self.libraries().install(extent, "clang-22".as_ref())
    }

    /// libc++ takes long to build, so the tests use it on one platform.
    fn tested_extent(&self) -> Extent {
        if *self.platform == HEXAGON { Extent::Whole } else { Extent::Exceptions }
    }

    fn libraries(&self) -> Sysroot {
        Sysroot::new(&self.store, self.platform.machine)
    }

    /// A folder of the cache, for things that are slow to make.
    pub fn cached(&self, name: &str) -> PathBuf {
        self.store.path(name)
    }

    /// Has `fill` make `folder`, unless it is there. An interrupted attempt leaves nothing behind.
    pub fn make_once(
        &self,
        folder: &Path,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        self.store.make_once(folder, fill)
    }

    /// Where the program `zig` is.
    pub fn zig_folder(&self) -> PathBuf {
        self.store.zig_folder()
    }

    /// The folder with the C library's headers and archives.
    pub fn sysroot(&self) -> PathBuf {
        self.libraries().root
    }

    /// The sources of Rust's standard library, which has no prebuilt form for Hexagon: the
    /// installed ones, or conda-forge's.
    pub fn rust_sources(&self) -> io::Result<PathBuf> {
        const LIBRARY: &str = "lib/rustlib/src/rust/library";
        let installed = Path::new(&ask_rustc("--print=sysroot")?).join(LIBRARY);
        let downloaded =
            self.cached(&format!("rust-src-{}", rust_version()?)).join("prefix").join(LIBRARY);
        [installed, downloaded]
            .into_iter()
            .find(|path| path.exists())
            .ok_or_else(|| not_set_up("Rust's `rust-src`"))
    }

    /// Makes sure of [`rust_sources`](Self::rust_sources).
    pub fn install_rust_sources(&self) -> io::Result<()> {
        if self.rust_sources().is_ok() {
            return Ok(());
        }
        let version = rust_version()?;
        self.make_once(&self.cached(&format!("rust-src-{version}")), |folder| {
            eprintln!("installing the sources of Rust's standard library from conda-forge");
            let flags = [
                "create",
                "-qy",
                "-c",
                "conda-forge",
                "--no-deps",
                &format!("rust-src={version}"),
                "-p",
            ];
            run(Command::new("micromamba").args(flags).arg(folder.join("prefix")))
                .map(drop)
                .map_err(|error| {
                    io::Error::other(format!(
                        "{error}\nRun `rustup component add rust-src` instead."
                    ))
                })
        })
    }

    /// Has Cargo download `name@version`, and gives the folder that it is unpacked in.
    pub fn fetch_crate(&self, package: &str) -> io::Result<PathBuf> {
        self.locate_crate(package, &[])
    }

    /// The folder of zlib's sources, which tests use as real code.
    pub fn zlib_sources(&self) -> io::Result<PathBuf> {
        let folder =
            self.locate_crate(ZLIB_CRATE, &["--offline"]).map_err(|_| not_set_up(ZLIB_CRATE))?;
        Ok(folder.join("src/zlib"))
    }

    fn locate_crate(&self, package: &str, flags: &[&str]) -> io::Result<PathBuf> {
        let (name, version) =
            package.split_once('@').ok_or_else(|| io::Error::other("a crate is NAME@VERSION"))?;
        let folder = self.cached(package);
        self.make_once(&folder, |folder| {
            let manifest = format!(
                "[package]\nname = \"sources\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n\
                 [workspace]\n[dependencies]\n{name} = \"={version}\"\n"
            );
            fs::write(folder.join("Cargo.toml"), manifest)?;
            fs::write(folder.join("lib.rs"), "")
        })?;
        let mut cargo = Command::new(env!("CARGO"));
        let listing =
            run(cargo.args(["metadata", "--format-version=1"]).args(flags).current_dir(folder))?
                .stdout;
        let metadata: serde_json::Value = serde_json::from_slice(&listing)?;
        let entry = metadata["packages"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|entry| entry["name"] == name);
        let manifest = entry.and_then(|entry| Path::new(entry["manifest_path"].as_str()?).parent());
        manifest
            .map(Path::to_path_buf)
            .ok_or_else(|| io::Error::other(format!("Cargo did not find {package}")))
    }

    /// The flags that set clang, or `seldag cc`, up for the platform.
    pub fn clang_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if self.platform.is_native() {
            flags.push(format!("--target={}", self.platform.triple()));
            flags.extend(self.platform.machine.clang_flags.iter().map(|&flag| flag.into()));
        } else {
            let own = self.libraries().compile_flags();
            flags.extend(own.iter().map(|flag| flag.to_string_lossy().into_owned()));
        }
        flags.extend(["-fno-pic".into(), "-w".into()]);
        flags
    }

    /// clang, set up for the platform.
    pub fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang.args(self.clang_flags());
        clang
    }

    /// Has clang compile a source file to IR.
    pub fn emit_ir(
        &self,
        source: &Path,
        flags: &[impl AsRef<OsStr>],
        module: &Path,
    ) -> io::Result<()> {
        run(self.clang().args(flags).args(["-S", "-emit-llvm"]).arg(source).arg("-o").arg(module))
            .map(drop)
    }

    /// Has `llvm-mc` assemble text.
    pub fn assemble(&self, text: &Path, object: &Path) -> io::Result<()> {
        let flags = [&format!("-triple={}", self.platform.triple()), "-filetype=obj"];
        run(Command::new("llvm-mc-22")
            .args(flags)
            .args(self.platform.machine_flags)
            .arg(text)
            .arg("-o")
            .arg(object))
        .map(drop)
    }

    /// Links a program, which is static unless it is native.
    pub fn link(&self, objects: &[PathBuf], program: &Path) -> io::Result<()> {
        if self.platform.is_native() {
            let flags = ["-fuse-ld=lld", "-no-pie", "-lstdc++", "-latomic", "-lm", "-o"];
            return run(self.clang().args(objects).args(flags).arg(program)).map(drop);
        }
        let libraries = self.sysroot().join("usr/lib");
        let mut lld = Command::new("ld.lld-22");
        lld.args(["-static", "--eh-frame-hdr", "-L"])
            .arg(&libraries)
            .arg(libraries.join("crt1.o"))
            .args(objects);
        run(lld.args(["-lc++abi", "-lunwind", "-lc", "-o"]).arg(program)).map(drop)
    }

    /// The host or QEMU, about to run `program` for at most two minutes. Like a Hexagon, QEMU stops
    /// at a misaligned access.
    pub fn emulator(&self, program: &Path) -> Command {
        let mut qemu = Command::new("timeout");
        if self.platform.is_native() {
            qemu.arg("120").arg(program);
            return qemu;
        }
        // A fixed name and an empty environment keep addresses, and so packet counts, repeatable.
        qemu.args([
            "120",
            "env",
            "-i",
            &format!("qemu-{}", self.platform.architecture),
            "-0",
            "program",
        ]);
        if *self.platform == HEXAGON {
            qemu.args(["-cpu", "v67", "-plugin"])
                .arg(self.cached(PLUGINS).join("alignment_trap.so"));
        }
        qemu.arg(program);
        qemu
    }
}

fn ask_rustc(flag: &str) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&run(Command::new("rustc").arg(flag))?.stdout).trim().into())
}

fn rust_version() -> io::Result<String> {
    Ok(ask_rustc("--version")?.split(' ').nth(1).unwrap_or_default().into())
}
