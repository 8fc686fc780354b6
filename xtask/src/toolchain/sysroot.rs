//! Builds a sysroot for Linux with musl in the layout that clang expects, from the sources that Zig
//! ships.
//!
//! It has musl, the compiler's runtime, an unwinder and the C++ language runtime, all static. It
//! has libc++'s headers but not its compiled parts, which would take many minutes to build.

use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;

use super::commands::{repository, run};
use super::platform::{HEXAGON, Platform};

/// Each of Zig's link inputs, and its name in the sysroot, where `{}` is the architecture.
const LIBRARIES: [(&str, &str); 4] = [
    ("crt1.o", "crt1.o"),
    ("libc.a", "libmusl.a"),
    ("libcompiler_rt.a", "libclang_rt.builtins-{}.a"),
    ("libzigc.a", "libzigc.a"),
];

const UNWINDER: &str = "libunwind.cpp UnwindLevel1.c UnwindLevel1-gcc-ext.c \
    UnwindRegistersRestore.S UnwindRegistersSave.S gcc_personality_v0.c";
const LANGUAGE_RUNTIME: &str = "abort_message.cpp cxa_aux_runtime.cpp cxa_default_handlers.cpp \
    cxa_exception.cpp cxa_exception_storage.cpp cxa_guard.cpp cxa_handlers.cpp \
    cxa_personality.cpp cxa_virtual.cpp fallback_malloc.cpp private_typeinfo.cpp \
    stdlib_exception.cpp stdlib_new_delete.cpp stdlib_typeinfo.cpp";

/// What libc++ would have in its generated `__config_site`.
const LIBCXX_SETTINGS: [(&str, &str); 13] = [
    ("ABI_VERSION", "1"),
    ("ABI_NAMESPACE", "__1"),
    ("HAS_THREADS", "1"),
    ("HAS_MONOTONIC_CLOCK", "1"),
    ("HAS_TERMINAL", "1"),
    ("HAS_MUSL_LIBC", "1"),
    ("HAS_VENDOR_AVAILABILITY_ANNOTATIONS", "0"),
    ("HAS_FILESYSTEM", "1"),
    ("HAS_LOCALIZATION", "1"),
    ("HAS_UNICODE", "1"),
    ("HAS_WIDE_CHARACTERS", "1"),
    ("PSTL_BACKEND_SERIAL", "1"),
    ("HARDENING_MODE", "_LIBCPP_HARDENING_MODE_NONE"),
];

/// The flags that set clang up for the sysroot at `root`.
pub fn clang_flags(platform: &Platform, root: &Path) -> Vec<String> {
    let mut flags = vec![format!("--target={}", platform.triple())];
    flags.extend(
        platform.clang_flags.iter().chain(&["-fno-pic", "-w"]).map(|flag| flag.to_string()),
    );
    if platform.is_native() {
        return flags;
    }
    flags.push(format!("--sysroot={}", root.display()));
    // Only Hexagon's driver looks there by itself.
    if *platform != HEXAGON {
        flags.push(format!("-stdlib++-isystem{}/usr/include/c++/v1", root.display()));
    }
    flags
}

/// Fills `root` for C, given the folder of Zig's program.
pub fn build(platform: &Platform, zig: &Path, root: &Path) -> io::Result<()> {
    eprintln!(
        "building the C library for {}, once; this takes about two minutes",
        platform.architecture
    );
    let sources = zig.join("lib");
    let libraries = root.join("usr/lib");
    let scratch = tempfile::tempdir()?;
    fs::create_dir_all(&libraries)?;
    copy_headers(platform, &sources, &root.join("usr/include"))?;
    copy_c_library(platform, zig, scratch.path(), &libraries)?;
    fs::write(
        libraries.join("libc.a"),
        format!("INPUT(-lmusl -lclang_rt.builtins-{} -lzigc)\n", platform.architecture),
    )?;
    for empty in ["libc++.a", "libm.a", "libpthread.a"] {
        fs::write(libraries.join(empty), "!<arch>\n")?;
    }
    let plugin = repository().join("xtask/runtime/alignment_trap.c");
    run(Command::new("cc")
        .args(["-O2", "-shared", "-fPIC"])
        .arg(plugin)
        .arg("-o")
        .arg(root.join("alignment_trap.so")))
    .map(drop)
}

pub fn has_cxx_runtime(root: &Path) -> bool {
    root.join("usr/lib/libc++abi.a").exists()
}

/// Adds the unwinder and the C++ language runtime to `root`.
pub fn add_cxx_runtime(platform: &Platform, zig: &Path, root: &Path) -> io::Result<()> {
    eprintln!("building the C++ runtime for {}, once", platform.architecture);
    let sources = zig.join("lib");
    let libraries = root.join("usr/lib");
    let scratch = tempfile::tempdir()?;
    let flags = clang_flags(platform, root);
    build_archive(
        &flags,
        &sources,
        "libunwind",
        UNWINDER,
        scratch.path(),
        &libraries.join("libunwind.a"),
    )?;
    // The archiver writes its file in one step, so this one shows that all is done.
    build_archive(
        &flags,
        &sources,
        "libcxxabi",
        LANGUAGE_RUNTIME,
        scratch.path(),
        &libraries.join("libc++abi.a"),
    )
}

fn copy_headers(platform: &Platform, sources: &Path, include: &Path) -> io::Result<()> {
    let for_cxx = include.join("c++/v1");
    fs::create_dir_all(&for_cxx)?;
    // From the most general to the most specific, which wins.
    let family = platform.family();
    let architecture = platform.architecture;
    let folders = [
        "any-linux-any",
        &format!("{family}-linux-any"),
        "generic-musl",
        &format!("{architecture}-linux-musl"),
    ];
    let of_c = folders.map(|name| (sources.join("libc/include").join(name), include));
    let of_cxx =
        ["libcxx", "libcxxabi"].map(|name| (sources.join(name).join("include"), &*for_cxx));
    for (from, to) in of_c.into_iter().chain(of_cxx).filter(|(from, _)| from.exists()) {
        run(Command::new("cp").arg("-RT").arg(from).arg(to))?;
    }
    let settings: String =
        LIBCXX_SETTINGS.map(|(name, value)| format!("#define _LIBCPP_{name} {value}\n")).concat();
    fs::write(for_cxx.join("__config"), settings + &fs::read_to_string(for_cxx.join("__config"))?)
}

/// Zig builds its libraries to link an empty program, and says where they are.
fn copy_c_library(
    platform: &Platform,
    zig: &Path,
    scratch: &Path,
    libraries: &Path,
) -> io::Result<()> {
    fs::write(scratch.join("main.c"), "int main(void) { return 0; }")?;
    let mut command = Command::new(zig.join("zig"));
    let target = format!("{}-linux-musl", platform.architecture);
    let cpu = format!("-mcpu={}", platform.cpu);
    command.args(["cc", "-target", &target, &cpu, "-O2", "-v", "main.c", "-o", "main"]);
    let log = String::from_utf8_lossy(&run(command.current_dir(scratch))?.stderr).into_owned();
    let link = log
        .lines()
        .find(|line| line.starts_with("ld.lld") && line.contains(" -o main "))
        .unwrap_or_default();
    for (name, new_name) in LIBRARIES {
        let path = link.split(' ').find(|word| Path::new(word).ends_with(name));
        fs::copy(
            scratch.join(path.ok_or_else(|| io::Error::other(format!("zig did not link {name}")))?),
            libraries.join(new_name.replace("{}", platform.architecture)),
        )?;
    }
    Ok(())
}

fn build_archive(
    flags: &[String],
    sources: &Path,
    library: &str,
    files: &str,
    scratch: &Path,
    archive: &Path,
) -> io::Result<()> {
    let mut objects = Vec::new();
    for file in files.split(' ') {
        let mut clang = Command::new("clang-22");
        clang.args(flags).args(["-O2", "-fexceptions", "-c"]);
        clang.args([
            "-DNDEBUG",
            "-D_LIBUNWIND_IS_NATIVE_ONLY",
            "-D_LIBCXXABI_BUILDING_LIBRARY",
            "-D_LIBCPP_BUILDING_LIBRARY",
        ]);
        clang.arg("-DLIBCXXABI_NON_DEMANGLING_TERMINATE");
        if file.ends_with(".cpp") {
            clang.args(["-std=c++23", "--driver-mode=g++"]);
        }
        clang
            .arg("-I")
            .arg(sources.join("libunwind/include"))
            .arg("-I")
            .arg(sources.join("libcxx/src"));
        objects.push(scratch.join(file).with_extension("o"));
        run(clang
            .arg(sources.join(library).join("src").join(file))
            .arg("-o")
            .args(objects.last()))?;
    }
    run(Command::new("llvm-ar-22").arg("rcs").arg(archive).args(objects)).map(drop)
}
