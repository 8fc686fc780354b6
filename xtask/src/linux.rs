//! `cargo xtask linux`: builds Debian's Linux 6.12 with `seldag cc`. For RISC-V it then boots the
//! kernel on two cores and runs a program. No emulator boots Hexagon's, which is only linked.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::toolchain::packages::{self, Package};
use xtask::toolchain::{self, RISCV64, Toolchain, repository};

use crate::cargo::release_build;

const ARCHIVE: &str = "/usr/src/linux-source-6.12.tar.xz";
const PACKAGES: &[Package] = &[
    (ARCHIVE, "linux-source-6.12"),
    ("make", "make"),
    ("flex", "flex"),
    ("bison", "bison"),
    ("bc", "bc"),
    ("qemu-system-riscv64", "qemu-system-misc"),
    ("/usr/lib/riscv64-linux-gnu/opensbi", "opensbi"),
];

/// What each kernel has beyond `tinyconfig`. RISC-V's patches its own code in several ways.
const RISCV_OPTIONS: &str = "CC_OPTIMIZE_FOR_PERFORMANCE ARCH_RV64I MMU SMP FPU ARCH_VIRT PRINTK \
    BUG TTY SERIAL_8250 SERIAL_8250_CONSOLE SERIAL_OF_PLATFORM BINFMT_ELF BLK_DEV_INITRD PROC_FS \
    MODULES JUMP_LABEL STACKPROTECTOR STACKPROTECTOR_STRONG RISCV_ISA_C RISCV_ISA_ZBB \
    RISCV_ISA_ZICBOM RISCV_ISA_FALLBACK";
const HEXAGON_OPTIONS: &str = "SMP PRINTK BUG TTY BINFMT_ELF PROC_FS MODULES";

/// What `xtask/runtime/init.c` prints if all its checks pass.
const SUCCESS: &str = "init: all checks pass";

/// Builds for each of `architectures`, or for both if none is named.
pub fn run(architectures: &[String]) -> io::Result<()> {
    if let Some(other) =
        architectures.iter().find(|name| !["riscv", "hexagon"].contains(&name.as_str()))
    {
        return Err(io::Error::other(format!("`{other}` is neither `riscv` nor `hexagon`")));
    }
    packages::install(PACKAGES)?;
    let tools = Toolchain::install_for_c(&RISCV64)?;
    let source = tools.cached("linux-6.12");
    tools.make_once(&source, |folder| {
        let flags = ["--strip-components=1", "-xf", ARCHIVE, "-C"];
        toolchain::run_visibly(Command::new("tar").args(flags).arg(folder))
    })?;
    let seldag = match std::env::var_os("SELDAG") {
        Some(path) => std::path::absolute(path)?,
        None => release_build()?,
    };
    let is_wanted =
        |name: &str| architectures.is_empty() || architectures.iter().any(|it| it == name);
    if is_wanted("riscv") {
        boot_riscv(&Kernel::new("riscv", &source, &seldag)?, &tools)?;
        println!("Linux for RISC-V boots and runs a program");
    }
    if is_wanted("hexagon") {
        let kernel = Kernel::new("hexagon", &source, &seldag)?;
        kernel.configure(HEXAGON_OPTIONS, &[])?;
        kernel.make("vmlinux")?;
        println!("Linux for Hexagon links");
    }
    Ok(())
}

fn boot_riscv(kernel: &Kernel, tools: &Toolchain) -> io::Result<()> {
    let [module, object, init, files, console] =
        ["init.ll", "init.o", "init.elf", "files", "console"].map(|name| kernel.build.join(name));
    tools.emit_ir(&repository().join("xtask/runtime/init.c"), &["-O2"], &module)?;
    toolchain::run(
        Command::new(kernel.seldag).arg("-filetype=obj").arg(&module).arg("-o").arg(&object),
    )?;
    tools.link(&[object], &init)?;
    let listing = "dir /dev 755 0 0\ndir /proc 755 0 0\nnod /dev/console 600 0 0 c 5 1";
    fs::write(&files, format!("{listing}\nfile /init {} 755 0 0\n", init.display()))?;
    let settings = [
        "--set-str",
        "INITRAMFS_SOURCE",
        "files",
        "-d",
        "NONPORTABLE",
        "-d",
        "CC_OPTIMIZE_FOR_SIZE",
    ];
    kernel.configure(RISCV_OPTIONS, &settings)?;
    kernel.make("Image")?;

    let machine = "120 qemu-system-riscv64 -M virt -smp 2 -nic none -display none -monitor none \
        -no-reboot -serial file:console -kernel arch/riscv/boot/Image -append";
    let mut emulator = Command::new("timeout");
    emulator.args(machine.split(' ')).arg("console=ttyS0 panic=-1").current_dir(&kernel.build);
    let outcome = toolchain::run_visibly(&mut emulator);
    let log = String::from_utf8_lossy(&fs::read(console)?).into_owned();
    let has_complaint = ["WARNING", "BUG", "Oops"].iter().any(|word| log.contains(word));
    if has_complaint || !log.contains(SUCCESS) {
        return Err(io::Error::other(format!("the kernel has failed:\n{log}")));
    }
    outcome
}

struct Kernel<'a> {
    architecture: &'static str,
    source: &'a Path,
    seldag: &'a Path,
    build: PathBuf,
}

impl<'a> Kernel<'a> {
    /// Starts in an empty folder, since `make` would not notice that seldag has changed.
    fn new(architecture: &'static str, source: &'a Path, seldag: &'a Path) -> io::Result<Self> {
        let build = repository().join("target/linux").join(architecture);
        if build.exists() {
            fs::remove_dir_all(&build)?;
        }
        fs::create_dir_all(&build)?;
        eprintln!("building Linux in {}", build.display());
        Ok(Self { architecture, source, seldag, build })
    }

    fn make(&self, goal: &str) -> io::Result<()> {
        let jobs = std::thread::available_parallelism()?;
        let mut make = Command::new("make");
        make.args(["-s", &format!("-j{jobs}"), "-C"]).arg(self.source);
        make.arg(format!("O={}", self.build.display()));
        make.arg(format!("CC={} cc", self.seldag.display()));
        toolchain::run_visibly(make.args([
            "LLVM=-22",
            &format!("ARCH={}", self.architecture),
            goal,
        ]))
    }

    /// `settings` are further arguments for the kernel's `scripts/config`.
    fn configure(&self, options: &str, settings: &[&str]) -> io::Result<()> {
        self.make("tinyconfig")?;
        let mut script = Command::new(self.source.join("scripts/config"));
        script.current_dir(&self.build).args(settings);
        toolchain::run(script.args(options.split(' ').flat_map(|option| ["-e", option])))?;
        self.make("olddefconfig")
    }
}
