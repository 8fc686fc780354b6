//! Builds the unwinder, libc++abi and libc++ with clang.
//!
//! Zig's own builds of them hide their symbols, so an exception could not leave a shared library.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::thread;

use crate::c_library::copy_folder;
use crate::commands::run;

/// What libc++ would have in its generated `__config_site`.
const SETTINGS: &str = "ABI_VERSION=1 ABI_NAMESPACE=__1 HAS_THREADS=1 HAS_MONOTONIC_CLOCK=1 \
    HAS_TERMINAL=1 HAS_MUSL_LIBC=1 HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0 HAS_FILESYSTEM=1 \
    HAS_RANDOM_DEVICE=1 HAS_LOCALIZATION=1 HAS_UNICODE=1 HAS_WIDE_CHARACTERS=1 \
    PSTL_BACKEND_SERIAL=1 HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE";

/// One archive serves programs and shared libraries. lld cannot link LLVM's general-dynamic TLS
/// into a static program for Hexagon.
const FLAGS: &str = "-c -w -O2 -fPIC -ftls-model=initial-exec -fexceptions -ffunction-sections \
    -fdata-sections -DNDEBUG -D_LIBCPP_BUILDING_LIBRARY";

pub(crate) struct Library {
    /// Where Zig keeps its sources.
    pub folder: &'static str,
    pub archive: &'static str,
    /// The folders under `src` whose sources are compiled, and the files that are not.
    source_folders: &'static [&'static str],
    left_out: &'static str,
    flags: &'static str,
}

pub(crate) const UNWINDER: Library = Library {
    folder: "libunwind",
    archive: "libunwind.a",
    source_folders: &[""],
    left_out: "Unwind-EHABI.cpp Unwind-seh.cpp Unwind-sjlj.c Unwind-wasm.c Unwind_AIXExtras.cpp",
    // Rust uses it without the C++ runtime.
    flags: "-D_LIBUNWIND_IS_NATIVE_ONLY -fno-rtti -fno-exceptions -funwind-tables",
};

pub(crate) const LANGUAGE_RUNTIME: Library = Library {
    folder: "libcxxabi",
    archive: "libc++abi.a",
    source_folders: &[""],
    left_out: "cxa_noexception.cpp",
    // Otherwise the demangler would be in every program.
    flags: "-D_LIBCXXABI_BUILDING_LIBRARY -DLIBCXXABI_NON_DEMANGLING_TERMINATE",
};

pub(crate) const STANDARD_LIBRARY: Library = Library {
    folder: "libcxx",
    archive: "libc++_static.a",
    source_folders: &["", "filesystem", "ryu"],
    // libc++abi has `new`, and the compiler's runtime has the other.
    left_out: "new.cpp int128_builtins.cpp",
    flags: "-DLIBCXX_BUILDING_LIBCXXABI -D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES \
        -DLIBC_NAMESPACE=__llvm_libc_common_utils",
};

pub(crate) fn copy_headers(zig: &Path, root: &Path) -> io::Result<()> {
    let headers = root.join("usr/include/c++/v1");
    for library in [&STANDARD_LIBRARY, &LANGUAGE_RUNTIME] {
        copy_folder(&zig.join("lib").join(library.folder).join("include"), &headers)?;
    }
    let mut text = String::new();
    for setting in SETTINGS.split(' ') {
        text += &format!("#define _LIBCPP_{}\n", setting.replace('=', " "));
    }
    let config = headers.join("__config");
    fs::write(&config, text + &fs::read_to_string(&config)?)
}

impl Library {
    /// Writes `archive` in one step. `clang` gives a compiler that is set up for the sysroot.
    pub fn build(
        &self,
        clang: &(dyn Fn() -> Command + Sync),
        zig: &Path,
        archive: &Path,
    ) -> io::Result<()> {
        let scratch = tempfile::tempdir_in(archive.parent().expect("it is in the sysroot"))?;
        let sources = self.sources(zig)?;
        let objects: Vec<PathBuf> = sources
            .iter()
            .filter_map(|source| source.file_name())
            .map(|name| scratch.path().join(name).with_extension("o"))
            .collect();
        let queue = Mutex::new(sources.iter().zip(&objects));
        let take = || queue.lock().expect("no worker panics").next();
        let work = || {
            while let Some((source, object)) = take() {
                self.compile(clang(), zig, source, object)?;
            }
            io::Result::Ok(())
        };
        let cores = thread::available_parallelism()?.get();
        thread::scope(|scope| {
            let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
            for worker in workers {
                worker.join().expect("no worker panics")?;
            }
            io::Result::Ok(())
        })?;
        let staged = scratch.path().join(self.archive);
        run(Command::new(zig.join("zig")).args(["ar", "rcs"]).arg(&staged).args(&objects))?;
        fs::rename(staged, archive)
    }

    fn sources(&self, zig: &Path) -> io::Result<Vec<PathBuf>> {
        let mut sources = Vec::new();
        for folder in self.source_folders {
            for entry in fs::read_dir(zig.join("lib").join(self.folder).join("src").join(folder))? {
                let path = entry?.path();
                let is_source =
                    path.extension().is_some_and(|it| it == "c" || it == "cpp" || it == "S");
                if is_source && !self.left_out.split(' ').any(|name| path.ends_with(name)) {
                    sources.push(path);
                }
            }
        }
        sources.sort();
        Ok(sources)
    }

    fn compile(
        &self,
        mut clang: Command,
        zig: &Path,
        source: &Path,
        object: &Path,
    ) -> io::Result<()> {
        clang.args(FLAGS.split(' ')).args(self.flags.split(' '));
        if source.extension().is_some_and(|it| it == "cpp") {
            clang.args(["-std=c++23", "--driver-mode=g++"]);
        }
        for folder in ["libunwind/include", "libcxx/src", "libcxx/libc"] {
            clang.arg("-I").arg(zig.join("lib").join(folder));
        }
        run(clang.arg(source).arg("-o").arg(object)).map(drop)
    }
}
