//! Chooses who optimises a crate, and how it is cut into modules.

use crate::rustc_arguments::RustcArguments;

/// Who works on the IR between rustc's front end and seldag's code generator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Optimiser {
    None,
    /// seldag's own optimiser, on each module.
    Seldag,
    /// LLVM, within rustc, on each module.
    Llvm,
    /// LLVM, within rustc, on the whole program as one module.
    LlvmAtLinkTime,
}

impl Optimiser {
    pub fn choose(call: &RustcArguments) -> Self {
        if call.switch("lto") == Some(true) && !call.is_only_rlib() {
            Self::LlvmAtLinkTime
        } else if call.opt_level() == "0" {
            Self::None
        } else if call.opt_level() == "1" && !needs_llvm(call) {
            Self::Seldag
        } else {
            Self::Llvm
        }
    }

    pub fn rustc_flags(self, call: &RustcArguments) -> Vec<String> {
        let mut flags = Vec::new();
        match self {
            Self::None => {}
            // Below level 2, rustc calls other crates' instances of generics, which cannot be
            // inlined, and does not inline its own MIR.
            Self::Seldag => {
                flags.extend(["-Copt-level=2", "-Cno-prepopulate-passes"].map(Into::into))
            }
            // rustc would run only the half of the pipeline that comes before a link.
            Self::Llvm if call.switch("no-prepopulate-passes") != Some(true) => {
                flags.push("-Cno-prepopulate-passes".into());
                flags.push(format!("-Cpasses=default<O{}>", call.opt_level()));
                // A pipeline that is given by name ignores rustc's switches for these.
                for pass in ["vectorize-loops", "vectorize-slp"] {
                    if call.switch(&format!("no-{pass}")) == Some(true) {
                        flags.push(format!("-Cllvm-args=-{pass}=false"));
                    }
                }
            }
            Self::Llvm => {}
            // rustc would leave the thin kind to the linker, and with it the code.
            Self::LlvmAtLinkTime => flags.push("-Clto=fat".into()),
        }
        // Nothing is inlined from one module into another, and each repeats the inline functions
        // and the types that it uses. Small modules pay only where an edit leaves most unchanged.
        let is_edited = self == Self::None && call.codegen("incremental").is_some();
        if !is_edited && call.codegen("codegen-units").is_none() {
            flags.push("-Ccodegen-units=1".into());
        }
        flags
    }

    pub fn seldag_flags(self, call: &RustcArguments) -> Vec<String> {
        let mut flags = vec![if call.opt_level() == "0" { "-O0" } else { "-O2" }.into()];
        flags.extend((self == Self::Seldag).then(|| "-optimize-ir".into()));
        flags
    }
}

/// Whether the crate asks for one of LLVM's passes, or sets up its optimiser.
fn needs_llvm(call: &RustcArguments) -> bool {
    let stable = [
        "instrument-coverage",
        "profile-generate",
        "profile-use",
        "passes",
        "no-prepopulate-passes",
    ];
    let unstable = ["sanitizer", "profile", "instrument-", "llvm-plugins", "autodiff"];
    let is_listed = |option: &&str| unstable.iter().any(|start| option.starts_with(start));
    stable.iter().any(|key| call.codegen(key).is_some()) || call.values("-Z").iter().any(is_listed)
}
