//! The machines that have a sysroot, and how much of one is installed.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::c_library::{self, EMPTY_ARCHIVE};
use crate::cxx_library::{self, LANGUAGE_RUNTIME, Library, STANDARD_LIBRARY, UNWINDER};
use crate::store::{Store, ZIG_VERSION};

/// Part of a sysroot's name. Raise it when the contents change.
const REVISION: u32 = 2;

/// A processor and its ABI.
#[derive(Debug, PartialEq, Eq)]
pub struct Machine {
    /// The first part of its triple.
    pub architecture: &'static str,
    /// The processor that the libraries are built for, as Zig spells it.
    pub zig_processor: &'static str,
    /// The same and the ABI, for clang.
    pub clang_flags: &'static [&'static str],
}

/// v67 is the newest that QEMU 7 knows, and lld cannot link small data.
pub const HEXAGON: Machine = Machine {
    architecture: "hexagon",
    zig_processor: "hexagonv67",
    clang_flags: &["-mcpu=hexagonv67", "-G0"],
};

/// RV32GC.
pub const RISCV32: Machine = Machine {
    architecture: "riscv32",
    zig_processor: "baseline_rv32",
    clang_flags: &["-march=rv32gc", "-mabi=ilp32d"],
};

/// RV64GC.
pub const RISCV64: Machine = Machine {
    architecture: "riscv64",
    zig_processor: "baseline_rv64",
    clang_flags: &["-march=rv64gc", "-mabi=lp64d"],
};

/// Those that a triple can name.
pub const MACHINES: [&Machine; 3] = [&HEXAGON, &RISCV32, &RISCV64];

impl Machine {
    /// The machine of a triple such as `hexagon-unknown-linux-musl` or `riscv64-linux-musl`.
    pub fn of_triple(triple: &str) -> Option<&'static Self> {
        let (architecture, _) = triple.strip_suffix("linux-musl")?.split_once('-')?;
        MACHINES.into_iter().find(|machine| machine.architecture == architecture)
    }

    /// Its whole triple.
    pub fn triple(&self) -> String {
        format!("{}-unknown-linux-musl", self.architecture)
    }
}

/// How much of a sysroot there is. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// All headers, musl and the compiler's runtime.
    C,
    /// The unwinder and the C++ language runtime.
    Exceptions,
    /// The compiled parts of libc++.
    Whole,
}

const LIBRARIES: [(Extent, &Library); 3] = [
    (Extent::Exceptions, &UNWINDER),
    (Extent::Exceptions, &LANGUAGE_RUNTIME),
    (Extent::Whole, &STANDARD_LIBRARY),
];

/// The sysroot of a machine, whether it is installed or not.
pub struct Sysroot {
    store: Store,
    machine: &'static Machine,
    /// Its folder.
    pub root: PathBuf,
}

impl Sysroot {
    /// The one that `store` keeps for `machine`.
    pub fn new(store: &Store, machine: &'static Machine) -> Self {
        let name = format!("sysroot-{ZIG_VERSION}-{REVISION}-{}", machine.zig_processor);
        Self { store: store.clone(), machine, root: store.path(&name) }
    }

    /// Whether that much is installed.
    pub fn has(&self, extent: Extent) -> bool {
        self.root.exists() && self.missing_libraries(extent).is_empty()
    }

    fn missing_libraries(&self, extent: Extent) -> Vec<&'static Library> {
        let mut missing = Vec::new();
        for (first_extent, library) in LIBRARIES {
            let is_built = fs::metadata(self.archive(library))
                .is_ok_and(|file| file.len() > EMPTY_ARCHIVE.len() as u64);
            if first_extent <= extent && !is_built {
                missing.push(library);
            }
        }
        missing
    }

    fn archive(&self, library: &Library) -> PathBuf {
        self.root.join("usr/lib").join(library.archive)
    }

    /// Builds what is missing of `extent`, and says so on standard error.
    pub fn install(&self, extent: Extent, clang: &Path) -> io::Result<()> {
        if self.has(extent) {
            return Ok(());
        }
        let _turn = self.store.wait_for_turn()?;
        self.store.install_zig()?;
        let zig = self.store.zig_folder();
        let Machine { architecture, zig_processor, .. } = self.machine;
        self.store.make_once(&self.root, |root| {
            eprintln!("building musl for {architecture}, once; this takes about two minutes");
            c_library::build(architecture, zig_processor, &zig, root)?;
            cxx_library::copy_headers(&zig, root)
        })?;
        let compiler = || {
            let mut command = Command::new(clang);
            command.args(self.compile_flags());
            command
        };
        for library in self.missing_libraries(extent) {
            eprintln!("building {} for {architecture}, once", library.folder);
            library.build(&compiler, &zig, &self.archive(library))?;
        }
        Ok(())
    }

    /// The flags with which clang compiles for it.
    pub fn compile_flags(&self) -> Vec<OsString> {
        let with_path =
            |flag: &str, path: &Path| [flag.as_ref(), path.as_os_str()].into_iter().collect();
        let mut flags = vec![format!("--target={}", self.machine.triple()).into()];
        flags.extend(self.machine.clang_flags.iter().map(Into::into));
        flags.push(with_path("--sysroot=", &self.root));
        // Only Hexagon's driver looks there by itself.
        if *self.machine != HEXAGON {
            flags.push(with_path("-stdlib++-isystem", &self.root.join("usr/include/c++/v1")));
        }
        flags
    }
}
