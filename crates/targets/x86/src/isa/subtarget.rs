//! Which x86-64 a function is compiled for.
//!
//! Code for some extensions runs on a processor that has more, so unknown ones are ignored. The
//! features that change the ABI, or that harden code, are refused.

use seldag_target::Settings;

pub use crate::isa::features::Features;
use crate::isa::processors;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtarget {
    pub features: Features,
    pub is_position_independent: bool,
    /// An indirect branch may land only on an `endbr64`.
    pub protects_branches: bool,
    /// Calls of the compiler's runtime read the global offset table.
    pub runtime_bypasses_plt: bool,
    pub uses_tls_descriptors: bool,
}

/// How the names of the refused features start.
const REFUSED: [&str; 9] = [
    "soft-float",
    "retpoline",
    "lvi-",
    "seses",
    "harden-sls",
    "tagged-globals",
    "16bit-mode",
    "32bit-mode",
    "reserve-",
];

/// How the names of LLVM's other extensions start. Its hints for tuning all have a hyphen.
const IGNORED: &str = "64bit amx avx bmm branch ccmp cf cl cmov cmpccxadd cx8 egpr enqcmd evex \
    fma4 fxsr hreset idiv inline invpcid kl lwp macrofusion mmx movdir movrs mwaitx ndd nf nopl \
    pconfig pku ppx prefetch ptwrite push2pop2 raoint rdp rtm serialize sgx sha512 sm3 sm4 tbm \
    tsxldtrk uintr usermsr vzeroupper waitpkg wbnoinvd widekl xop xsave zu";

impl Subtarget {
    pub fn new(settings: &Settings, warnings: &mut Vec<String>) -> Result<Self, String> {
        check_system(settings)?;
        let cpu = settings.cpu;
        let features = processors::features_of(cpu).ok_or_else(|| {
            format!("'{cpu}' is not a known x86-64 processor; use x86-64, with -mattr")
        })?;
        let mut this = Self {
            features: features.with_implied(),
            is_position_independent: settings.is_position_independent,
            protects_branches: settings.protects_branches,
            runtime_bypasses_plt: settings.runtime_bypasses_plt,
            uses_tls_descriptors: settings.uses_tls_descriptors,
        };
        for change in settings.features.iter().flat_map(|list| list.split(',')) {
            this.apply(change.trim_ascii(), warnings)?;
        }
        if !this.has(Features::SSE2) {
            return Err("x86-64 without the feature `sse2` is not supported".into());
        }
        Ok(this)
    }

    /// Applies one change, such as `+avx2` or `-bmi`.
    fn apply(&mut self, change: &str, warnings: &mut Vec<String>) -> Result<(), String> {
        if let Some(name) = change.strip_prefix('-') {
            if let Some(feature) = Features::named(name) {
                self.features = self.features.without(feature);
            }
            return Ok(());
        }
        let name = change.trim_start_matches('+');
        if let Some(feature) = Features::named(name) {
            if !self.has(feature) {
                self.features |= feature.with_implied();
            }
        } else if matches!(name, "cmov" | "cx8" | "fxsr" | "mmx" | "") {
            // Clang lists these for every function.
        } else if REFUSED.iter().any(|start| name.starts_with(start)) {
            return Err(format!("the feature `{name}` is not supported"));
        } else if name.starts_with("avx512") || name.starts_with("avx10") {
            self.features |= Features::AVX512F.with_implied();
        } else if name.starts_with("avx") {
            self.features |= Features::AVX2.with_implied();
        } else if !name.contains('-') && !IGNORED.split(' ').any(|start| name.starts_with(start)) {
            warnings.push(format!(
                "'+{name}' is not a recognized feature for this target (ignoring feature)"
            ));
        }
        Ok(())
    }

    pub fn has(self, features: Features) -> bool {
        self.features.contains(features)
    }
}

/// Only ELF with the System V ABI and the small code model is supported.
fn check_system(settings: &Settings) -> Result<(), String> {
    let Settings { system, code_model, abi, .. } = *settings;
    let others = ["windows", "apple", "darwin", "uefi", "mingw", "cygwin", "x32"];
    if others.iter().any(|other| system.contains(other)) {
        return Err(format!("the system `{system}` is not supported on x86-64; use linux-gnu"));
    }
    if !matches!(code_model, "" | "small") {
        return Err(format!("the code model `{code_model}` is not supported on x86-64; use small"));
    }
    if settings.uses_soft_float {
        return Err("the attribute `use-soft-float` is not supported on x86-64".into());
    }
    if !matches!(abi, "" | "sysv") {
        return Err(format!("the ABI `{abi}` is not supported on x86-64"));
    }
    Ok(())
}
