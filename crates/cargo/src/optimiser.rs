//! Chooses who optimises a crate, and how it is cut into modules.

use crate::rustc_arguments::RustcArguments;

/// Who works on the IR between rustc's front end and seldag's code generator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Optimiser {
    None,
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
        } else {
            Self::Llvm
        }
    }

    pub fn rustc_flags(self, call: &RustcArguments) -> Vec<String> {
        let mut flags = Vec::new();
        match self {
            Self::None => {}
            // rustc would run only the half of the pipeline that comes before a link.
            Self::Llvm if call.switch("no-prepopulate-passes") != Some(true) => {
                flags.push("-Cno-prepopulate-passes".into());
                flags.push(format!("-Cpasses=default<O{}>", call.opt_level()));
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
        vec![if call.opt_level() == "0" { "-O0" } else { "-O2" }.into()]
    }
}
