//! One module on its way through the compiler.

use seldag_base::Diagnostic;
use seldag_dag::RelocationModel;
use seldag_ir::Module;
use seldag_lower::globals::LayoutOptions;
use seldag_object::assembler::AssemblyPass;
use seldag_object::{Chunk, SymbolTable};
use seldag_target::{Output, SmallData, Target};

use crate::config::{Config, FileType};
use crate::targets::ModuleTarget;

/// What the functions of a module share while they compile.
pub(crate) struct Unit<'a> {
    pub(crate) module: &'a Module,
    pub(crate) config: &'a Config,
    pub(crate) target: ModuleTarget<'a>,
    pub(crate) symbols: &'a SymbolTable,
    /// The macros and constants that assembly text has defined so far.
    pub(crate) assembly: AssemblyPass,
}

impl<'a> Unit<'a> {
    pub(crate) fn new(
        module: &'a Module,
        config: &'a Config,
        target: &'a dyn Target,
        symbols: &'a SymbolTable,
    ) -> Self {
        let target = ModuleTarget::new(target, module, config);
        Self { module, config, target, symbols, assembly: config.first_assembly_pass() }
    }

    pub(crate) fn output(&self) -> Output<'a> {
        let is_text =
            self.config.file_type == FileType::Assembly || !self.target.target.writes_objects();
        if is_text { Output::Text(self.symbols) } else { Output::Binary }
    }

    /// The module's own assembly text, if it has any. Functions can use what that defines.
    pub(crate) fn assemble_module(&mut self) -> Result<Option<Chunk>, Diagnostic> {
        let mut text = String::from_utf8_lossy(&self.module.assembly);
        if text.trim().is_empty() {
            return Ok(None);
        }
        if self.config.reads_intel_syntax {
            text = format!(".intel_syntax noprefix; {text}\n.att_syntax\n").into();
        }
        let chunk = self.target.target.assemble_module(
            &text,
            &self.target.settings,
            self.output(),
            &self.assembly,
        );
        let chunk =
            chunk.map_err(|message| Diagnostic::new(format!("in `module asm`: {message}")))?;
        self.assembly.learn(&chunk);
        Ok(Some(chunk))
    }

    pub(crate) fn layout_options(&self) -> LayoutOptions {
        let config = self.config;
        LayoutOptions {
            function_sections: config.function_sections,
            data_sections: config.data_sections,
            shares_section_names: config.shares_section_names,
            separates_named_sections: config.separates_named_sections,
            keeps_zeros_in_data: config.keeps_zeros_in_data,
            uses_ctors: config.uses_ctors,
            is_anonymous: config.is_anonymous,
            is_position_independent: self.target.settings.is_position_independent,
            small_data: self.small_data(),
            linker: self.target.target.linker(),
        }
    }

    pub(crate) fn relocation(&self) -> RelocationModel {
        if self.target.settings.is_position_independent {
            RelocationModel::PositionIndependent
        } else {
            RelocationModel::Static
        }
    }

    pub(crate) fn small_data(&self) -> SmallData {
        self.target.target.small_data(&self.target.settings)
    }
}
