//! Prepares a module for a JIT, which may put it any distance from the other modules and from the
//! libraries. A front end that expects a static link promises more than that.
//!
//! ```text
//! @stdout = external dso_local global ptr         @stdout = external global ptr
//! @n = thread_local(localexec) global i32 0       @n = thread_local global i32 0
//! ```

use std::borrow::Cow;

use seldag_base::Diagnostic;
use seldag_ir::{GlobalData, Linkage, Module, TlsModel};

use crate::config::{Config, FileType, RelocationModel};

impl Config {
    /// These choices, with the target, the output and the relocation model that the JIT needs. The
    /// processor is this one, unless another is named.
    #[must_use]
    pub fn for_jit(mut self) -> Self {
        self.triple.get_or_insert_with(|| format!("{}-unknown-linux-gnu", std::env::consts::ARCH));
        if self.cpu.is_empty() {
            self.cpu = "native".into();
        }
        self.file_type = FileType::Object;
        self.relocation_model = RelocationModel::InProcess;
        self
    }
}

/// A borrowed module is copied only if it has to change.
pub(crate) fn withdraw_promises(module: &mut Cow<Module>) -> Result<(), Diagnostic> {
    if let Some(declared) = module.global_named(b"llvm.init.trampoline") {
        let message = "`llvm.init.trampoline` needs an executable stack, which the JIT never has";
        return Err(module.error_at(module.globals[declared].offset, message));
    }
    // Only the program itself has its thread-local variables at fixed offsets.
    if module.flag("PIE Level").is_some() {
        module.to_mut().flags.retain(|(name, _)| **name != *b"PIE Level");
    }
    for global in module.globals.indices() {
        let data = &module.globals[global];
        if data.is_dso_local && may_be_elsewhere(data) {
            module.to_mut().globals[global].is_dso_local = false;
        }
        if module.globals[global].thread_local > Some(TlsModel::GeneralDynamic) {
            module.to_mut().globals[global].thread_local = Some(TlsModel::GeneralDynamic);
        }
    }
    Ok(())
}

/// Whether the definition that is used may be that of another module.
fn may_be_elsewhere(global: &GlobalData) -> bool {
    let is_replaceable = global.linkage != Linkage::External || global.comdat.is_some();
    global.is_declaration() || (is_replaceable && !global.linkage.is_local())
}
