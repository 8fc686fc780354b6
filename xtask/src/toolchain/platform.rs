//! The systems that tests build programs for, and run natively or under QEMU.

use seldag_sysroot::Machine;

/// The newest Hexagon processor that Debian 12's QEMU knows.
pub const CPU: &str = "hexagonv67";

/// A target with a C library.
#[derive(Debug, PartialEq, Eq)]
pub struct Platform {
    /// The first part of its triple.
    pub architecture: &'static str,
    /// The processor and the ABI that its libraries are built for.
    pub(super) machine: &'static Machine,
    /// The same for seldag, llc and `llvm-mc`.
    pub machine_flags: &'static [&'static str],
}

/// Hexagon, on Linux.
pub const HEXAGON: Platform = Platform {
    architecture: "hexagon",
    machine: &seldag_sysroot::HEXAGON,
    machine_flags: &["-mcpu=hexagonv67"],
};

/// With soft floats.
pub const RISCV32: Platform = Platform {
    architecture: "riscv32",
    machine: &Machine {
        architecture: "riscv32",
        zig_processor: "generic_rv32+m+a+c",
        clang_flags: &["-march=rv32imac", "-mabi=ilp32"],
    },
    machine_flags: &["-mattr=+m,+a,+c", "-target-abi=ilp32"],
};

/// RV64, on Linux.
pub const RISCV64: Platform = Platform {
    architecture: "riscv64",
    machine: &seldag_sysroot::RISCV64,
    machine_flags: &["-mattr=+m,+a,+f,+d,+c", "-target-abi=lp64d"],
};

/// The host, with its own C library. `char` is unsigned, as on the others.
pub const X86_64: Platform = Platform {
    architecture: "x86_64",
    machine: &Machine {
        architecture: "x86_64",
        zig_processor: "x86_64",
        clang_flags: &["-funsigned-char"],
    },
    machine_flags: &[],
};

impl Platform {
    /// Whether its programs run on the host, and so need no sysroot.
    pub fn is_native(&self) -> bool {
        *self == X86_64
    }

    /// Its whole triple.
    pub fn triple(&self) -> String {
        format!(
            "{}-unknown-linux-{}",
            self.architecture,
            if self.is_native() { "gnu" } else { "musl" }
        )
    }
}
