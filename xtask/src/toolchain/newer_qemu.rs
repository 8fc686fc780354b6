//! QEMU 10, which runs the integer HVX of v68 to v73, and RISC-V's newer extensions. Debian 12 has
//! it only in its backports.
//!
//! It takes no plugins, so it neither counts packets nor traps a misaligned access. The system's
//! own QEMU does both, and stays as it is: this one is unpacked into the cache.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::Toolchain;
use super::commands::not_set_up;
use super::run;

/// Each architecture, and the processor that is emulated. Zcmp takes encodings that C has for
/// doubles, so RV32 is a microcontroller without floats.
const PROCESSORS: [(&str, &str); 3] = [
    ("hexagon", "v73"),
    ("riscv32", "rv32,f=false,d=false,zfa=false,c=false,zca=true,zcb=true,zcmp=true"),
    ("riscv64", "max"),
];
const VERSION: u32 = 10;

impl Toolchain {
    /// QEMU as a newer processor of the platform, about to run `program` for at most two minutes.
    pub fn newer_emulator(&self, program: &Path) -> io::Result<Command> {
        let known = PROCESSORS.iter().find(|known| known.0 == self.platform.architecture);
        self.newer_emulator_as(known.expect("every platform has a processor").1, program)
    }

    /// The same for a RISC-V with every extension, and with vector registers of `bits` bits. Lanes
    /// that an instruction need not keep turn to ones.
    pub fn vector_emulator(&self, program: &Path, bits: u32) -> io::Result<Command> {
        let processor = format!("max,vlen={bits},rvv_ta_all_1s=true,rvv_ma_all_1s=true");
        self.newer_emulator_as(&processor, program)
    }

    fn newer_emulator_as(&self, processor: &str, program: &Path) -> io::Result<Command> {
        let architecture = self.platform.architecture;
        let qemu = self.newer_qemu(architecture);
        let qemu = qemu.ok_or_else(|| not_set_up(&format!("QEMU {VERSION}")))?;

        let mut command = Command::new("timeout");
        command.arg("120").arg(qemu).args(["-cpu", processor]).arg(program);
        Ok(command)
    }

    /// Makes sure of [`newer_emulator`](Self::newer_emulator).
    pub fn install_newer_qemu(&self) -> io::Result<()> {
        if PROCESSORS.iter().all(|(architecture, _)| self.newer_qemu(architecture).is_some()) {
            return Ok(());
        }
        self.make_once(&self.newer_qemu_folder(), |folder| {
            eprintln!("unpacking QEMU {VERSION} from Debian's backports");
            let scratch = tempfile::tempdir()?;
            let package = download_backport("qemu-user", scratch.path())?;
            run(Command::new("dpkg").arg("-x").arg(package).arg(scratch.path()))?;
            for (architecture, _) in PROCESSORS {
                let program = format!("qemu-{architecture}");
                fs::copy(scratch.path().join("usr/bin").join(&program), folder.join(&program))?;
            }
            Ok(())
        })
    }

    fn newer_qemu_folder(&self) -> PathBuf {
        self.cached(&format!("qemu-user-{VERSION}"))
    }

    /// The unpacked program, or else the system's if that is new enough.
    fn newer_qemu(&self, architecture: &str) -> Option<PathBuf> {
        let name = format!("qemu-{architecture}");
        [self.newer_qemu_folder().join(&name), name.into()]
            .into_iter()
            .find(|program| major_version(program).is_some_and(|version| version >= VERSION))
    }
}

fn major_version(qemu: &Path) -> Option<u32> {
    let banner = String::from_utf8(run(Command::new(qemu).arg("--version")).ok()?.stdout).ok()?;
    banner.split_once("version ")?.1.split('.').next()?.parse().ok()
}

/// Downloads `package` into `folder`, from the backports at the mirror that apt already uses. The
/// system's own sources and lists are left alone.
fn download_backport(package: &str, folder: &Path) -> io::Result<PathBuf> {
    let system = fs::read_to_string("/etc/os-release")?;
    let release = system.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    let release = release.ok_or_else(|| io::Error::other("this is not a release of Debian"))?;
    let query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"];
    let mirrors = run(Command::new("apt-get").args(query).arg(format!("Release: {release}")))?;
    let mirrors = String::from_utf8_lossy(&mirrors.stdout).into_owned();
    let mirror = mirrors.lines().next();
    let mirror =
        mirror.ok_or_else(|| io::Error::other(format!("apt has no source for {release}")))?;

    fs::create_dir_all(folder.join("lists/partial"))?;
    fs::write(folder.join("sources.list"), format!("deb {mirror} {release}-backports main\n"))?;
    let settings = [
        format!("-oDir::Etc::sourcelist={}/sources.list", folder.display()),
        format!("-oDir::State::lists={}/lists", folder.display()),
        "-oDir::Etc::sourceparts=-".into(),
        "-oDir::Cache::pkgcache=".into(),
        "-oDir::Cache::srcpkgcache=".into(),
    ];
    let apt =
        |task: &[&str]| run(Command::new("apt-get").args(&settings).args(task).current_dir(folder));
    apt(&["update"])?;
    apt(&["download", &format!("{package}/{release}-backports")])?;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension() == Some(OsStr::new("deb")) {
            return Ok(path);
        }
    }
    Err(io::Error::other(format!("apt downloaded no {package}")))
}
