//! The ways in which users run seldag, and a program's IR for each. Instruction counts and the
//! training of a release both take these.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use xtask::toolchain::{self, HEXAGON, Platform, RISCV64, Toolchain, X86_64};

use super::programs::{Program, folder, sources_and_flags};

pub struct Mode {
    pub name: &'static str,
    pub platform: &'static Platform,
    /// How clang makes the IR. It is bitcode unless they have `-S`.
    clang_flags: &'static [&'static str],
    seldag_flags: &'static [&'static str],
}

const fn release(platform: &'static Platform) -> Mode {
    Mode { name: "release", platform, clang_flags: &["-O2", "-S"], seldag_flags: &["-O2"] }
}

pub const MODES: [Mode; 5] = [
    release(&HEXAGON),
    release(&RISCV64),
    release(&X86_64),
    Mode { name: "debug", platform: &X86_64, clang_flags: &["-O0", "-g"], seldag_flags: &["-O0"] },
    Mode {
        name: "optimiser",
        platform: &X86_64,
        clang_flags: &["-O2", "-Xclang", "-disable-llvm-passes"],
        seldag_flags: &["-O2", "-optimize-ir"],
    },
];

/// One module, and how to compile it.
pub struct Input<'a> {
    mode: &'a Mode,
    module: PathBuf,
}

impl Mode {
    pub fn inputs(
        &self,
        tools: &Toolchain,
        name: &str,
        program: &Program,
    ) -> io::Result<Vec<Input<'_>>> {
        let (sources, flags) = sources_and_flags(tools, name, program)?;
        let folder = folder(name).join(format!("{}-{}", self.platform.architecture, self.name));
        fs::create_dir_all(&folder)?;
        let mut inputs = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            let module = folder.join(index.to_string());
            let mut clang = tools.clang();
            clang.args(["-w", "-c", "-emit-llvm"]).args(self.clang_flags).args(&flags);
            toolchain::run(clang.arg(source).arg("-o").arg(&module))?;
            inputs.push(Input { mode: self, module });
        }
        Ok(inputs)
    }
}

impl Input<'_> {
    /// What makes seldag compile it to `object`.
    pub fn arguments(&self, object: &Path) -> Vec<OsString> {
        let flags = [self.mode.platform.machine_flags, self.mode.seldag_flags, &["-filetype=obj"]];
        let mut arguments: Vec<OsString> = flags.concat().into_iter().map(Into::into).collect();
        arguments.extend([(&self.module).into(), "-o".into(), object.into()]);
        arguments
    }
}
