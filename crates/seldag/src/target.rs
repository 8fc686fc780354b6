//! The choice of a target from the triple, and of a subtarget from the options and a function's attributes.

use seldag_base::Diagnostic;
use seldag_dag::{Relocation, TargetLowering};
use seldag_emit::{Chunk, GlobalSymbol};
use seldag_hexagon::{
    AssemblyError, EmitOptions, Environment, Lowering, Machine, Output, Subtarget, emit_assembly, emit_function,
};
use seldag_ir::{DataLayout, FunctionAttributes, Global, Module};
use seldag_machine::{Function, MachineTarget};

use crate::compile::Unit;
use crate::{FileType, Options};

const HEXAGON_LAYOUT: &str = "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64";

pub(crate) struct Target {
    environment: Environment,
}

impl Target {
    /// The target of the options, or else of the module's `triple`.
    pub(crate) fn choose(triple: Option<&str>, options: &Options) -> Result<Self, Diagnostic> {
        let triple = options.triple.as_deref().or(triple).unwrap_or_default();
        let (architecture, system) = triple.split_once('-').unwrap_or((triple, ""));
        match options.architecture.as_deref().unwrap_or(architecture) {
            "hexagon" if system.contains("musl") => Ok(Self { environment: Environment::LinuxMusl }),
            "hexagon" => Ok(Self { environment: Environment::Elf }),
            "" => Err(Diagnostic::new("the module has no target triple; give one with -mtriple")),
            other => Err(Diagnostic::new(format!("the target `{other}` is not supported; use `hexagon`"))),
        }
    }

    pub(crate) fn data_layout(&self) -> DataLayout {
        DataLayout::parse(HEXAGON_LAYOUT).expect("the target's own layout is valid")
    }

    pub(crate) fn for_function(&self, unit: &Unit, global: Global) -> Result<FunctionTarget, Diagnostic> {
        let subtarget = self.subtarget(&unit.module.function(global).attributes, unit.options)?.0;
        Ok(FunctionTarget { lowering: Lowering::new(subtarget), machine: Machine { subtarget } })
    }

    /// The module's own assembly text, if it has any.
    pub(crate) fn assemble_module(&self, unit: &Unit) -> Result<Option<Chunk>, Diagnostic> {
        let text = String::from_utf8_lossy(&unit.module.assembly);
        if text.trim().is_empty() {
            return Ok(None);
        }
        let subtarget = self.subtarget(&FunctionAttributes::default(), unit.options)?.0;
        let chunk = emit_assembly(&text, subtarget, output(unit));
        chunk.map(Some).map_err(|message| Diagnostic::new(format!("in `module asm`: {message}")))
    }

    /// The subtarget of a function, and a warning for each unknown feature.
    pub(crate) fn subtarget(
        &self,
        attributes: &FunctionAttributes,
        options: &Options,
    ) -> Result<(Subtarget, Vec<String>), Diagnostic> {
        let cpu = attributes.string("target-cpu").unwrap_or(&options.cpu);
        let mut subtarget =
            Subtarget::new(cpu, self.environment).map_err(|error| Diagnostic::new(error.to_string()))?;
        let mut warnings = subtarget.apply_features(attributes.string("target-features").unwrap_or_default());
        warnings.extend(subtarget.apply_features(&options.features));
        Ok((subtarget, warnings))
    }

    /// An object file that announces all that the module's functions may use, and each warning once.
    pub(crate) fn object_format(
        &self,
        module: &Module,
        options: &Options,
    ) -> Result<(seldag_emit::Target, Vec<String>), Diagnostic> {
        let (default, mut warnings) = self.subtarget(&FunctionAttributes::default(), options)?;
        let mut union = (!options.cpu.is_empty()).then_some(default);
        for function in module.defined_functions() {
            let found = self.subtarget(&module.function(function).attributes, options);
            let (own, more) = found.map_err(|error| error.in_function(&module.globals[function].name))?;
            let union = union.get_or_insert(own);
            union.version = union.version.max(own.version);
            union.hvx_version = union.hvx_version.max(own.hvx_version);
            union.features |= own.features;
            warnings.extend(more);
        }
        warnings.sort_unstable();
        warnings.dedup();
        Ok((union.unwrap_or(default).object_target(), warnings))
    }
}

/// The target, set up for one function.
pub(crate) struct FunctionTarget {
    lowering: Lowering,
    machine: Machine,
}

impl FunctionTarget {
    pub(crate) fn lowering(&self) -> &dyn TargetLowering {
        &self.lowering
    }

    pub(crate) fn machine(&self) -> &dyn MachineTarget {
        &self.machine
    }

    pub(crate) fn emit(&self, unit: &Unit, global: Global, function: &Function) -> Result<Chunk, AssemblyError> {
        let (subtarget, aliases, symbol) =
            (self.machine.subtarget, &unit.module.alias_tables, GlobalSymbol::new(global.index()));
        let is_position_independent = unit.addressing().relocation == Relocation::PositionIndependent;
        emit_function(
            function,
            EmitOptions {
                subtarget,
                aliases,
                output: output(unit),
                symbol,
                is_position_independent,
                verify: unit.options.verifies,
            },
        )
    }
}

fn output<'a>(unit: &Unit<'a>) -> Output<'a> {
    if unit.options.file_type == FileType::Assembly { Output::Text(unit.symbols) } else { Output::Binary }
}
