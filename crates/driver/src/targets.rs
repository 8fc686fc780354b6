//! The choice of a target from the triple, and of its settings from the options and a function's
//! attributes.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use seldag_base::Diagnostic;
use seldag_ir::Convention;
use seldag_ir::{DataLayout, Global, Module, ModuleFlag};
use seldag_object::SymbolTable;
use seldag_target::{FunctionTarget, ObjectFormat, Settings, Target};

use crate::config::{Config, RelocationModel};

const BUILT_IN: &[&dyn Target] =
    &[&seldag_hexagon::Hexagon, &seldag_riscv::RISCV32, &seldag_riscv::RISCV64, &seldag_x86::X86];

/// As the module flag numbers them.
const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

/// Every target that there is to choose from.
pub fn known(config: &Config) -> impl Iterator<Item = &'static dyn Target> {
    config.targets.iter().chain(BUILT_IN).copied()
}

/// The target of the options, or else of the module's `triple`.
pub fn choose(triple: Option<&str>, config: &Config) -> Result<&'static dyn Target, Diagnostic> {
    let architecture = config.architecture.as_deref().unwrap_or(split_triple(triple, config).0);
    if let Some(target) = known(config).find(|target| target.architecture() == architecture) {
        return Ok(target);
    }
    if architecture.is_empty() {
        return Err(Diagnostic::new("the module has no target triple; give one with -mtriple"));
    }
    let names: Vec<_> =
        known(config).map(|target| format!("`{}`", target.architecture())).collect();
    let names = names.join(", ");
    Err(Diagnostic::new(format!("the target `{architecture}` is not supported; use {names}")))
}

/// The architecture and the rest.
fn split_triple<'a>(triple: Option<&'a str>, config: &'a Config) -> (&'a str, &'a str) {
    let triple = config.triple.as_deref().or(triple).unwrap_or_default();
    triple.split_once('-').unwrap_or((triple, ""))
}

/// The layout that `target` declares.
pub fn data_layout(target: &dyn Target) -> Result<DataLayout, Diagnostic> {
    DataLayout::parse(target.data_layout())
        .map_err(|error| Diagnostic::new(format!("in the target: {error}")))
}

/// The target's layout, unless the module has another.
pub fn check_layout(
    target: &dyn Target,
    stated: Option<&DataLayout>,
) -> Result<DataLayout, Diagnostic> {
    let layout = data_layout(target)?;
    match stated {
        Some(stated) if *stated != layout => {
            Err(Diagnostic::new("the module's data layout is not the target's"))
        }
        _ => Ok(layout),
    }
}

/// The options decide, or else the module's `PIC Level`.
pub fn is_position_independent(module: &Module, config: &Config) -> bool {
    match config.relocation_model {
        RelocationModel::Static => false,
        RelocationModel::PositionIndependent | RelocationModel::InProcess => true,
        RelocationModel::AsTheModuleSays => module.flag("PIC Level").is_some_and(|level| level > 0),
    }
}

/// A target, with the settings that hold where a function has none of its own.
#[derive(Clone, Copy)]
pub struct ModuleTarget<'a> {
    /// The back end.
    pub target: &'a dyn Target,
    /// From the options and the module's flags.
    pub settings: Settings<'a>,
    module: &'a Module,
}

impl<'a> ModuleTarget<'a> {
    /// Where both give a setting, the options outrank the module.
    pub fn new(target: &'a dyn Target, module: &'a Module, config: &'a Config) -> Self {
        let stated_abi = module.flags.iter().find_map(|(name, value)| match value {
            ModuleFlag::String(abi) if **name == *b"target-abi" => str::from_utf8(abi).ok(),
            _ => None,
        });
        let mut settings = Settings::default();
        settings.system = split_triple(module.triple.as_deref(), config).1;
        settings.cpu = &config.cpu;
        settings.features = [&config.default_features, &config.features];
        settings.abi = config.abi.as_deref().or(stated_abi).unwrap_or_default();
        let stated_model =
            module.flag("Code Model").and_then(|number| CODE_MODELS.get(number as usize).copied());
        settings.code_model = config.code_model.as_deref().or(stated_model).unwrap_or_default();
        settings.small_data_threshold = config.small_data_threshold;
        settings.is_position_independent = is_position_independent(module, config);
        settings.uses_tls_descriptors = config.uses_tls_descriptors;
        settings.avoids_scalable_registers = config.avoids_scalable_registers;
        let is_set = |flag| module.flag(flag).is_some_and(|value| value != 0);
        settings.protects_branches = is_set("cf-protection-branch");
        settings.protects_returns = is_set("cf-protection-return");
        settings.runtime_bypasses_plt = is_set("RtLibUseGOT");
        Self { target, settings, module }
    }

    fn settings_of(&self, function: Global) -> Settings<'a> {
        let attributes = &self.module.function(function).attributes;
        let mut settings = self.settings;
        settings.cpu = attributes.string("target-cpu").unwrap_or(settings.cpu);
        settings.features[0] = attributes.string("target-features").unwrap_or(settings.features[0]);
        // A handler would have to save them all, with their mode.
        settings.avoids_scalable_registers |= attributes.string("interrupt").is_some();
        settings.uses_soft_float = attributes.string("use-soft-float") == Some("true");
        settings
    }

    /// The target with the processor and the features of `function`.
    pub fn for_function(&self, function: Global) -> Result<Box<dyn FunctionTarget>, Diagnostic> {
        self.target
            .for_function(&self.settings_of(function), &mut Vec::new())
            .map_err(Diagnostic::new)
    }

    /// The target as a function without settings of its own would have it.
    pub fn by_default(&self) -> Result<Box<dyn FunctionTarget>, Diagnostic> {
        self.target.for_function(&self.settings, &mut Vec::new()).map_err(Diagnostic::new)
    }

    /// Marks the functions that take or give vectors in scalable registers, which lazy binding
    /// would overwrite.
    pub(crate) fn mark_vector_functions(&self, symbols: &mut SymbolTable) {
        if !self.target.may_have_scalable_vectors() {
            return;
        }
        let module = self.module;
        let has_unit = LazyCell::new(|| {
            let mut targets = module.defined_functions().flat_map(|it| self.for_function(it));
            targets.any(|target| target.lowering().has_scalable_vectors())
        });
        for (global, symbol) in module.globals.iter().zip(symbols.iter_mut()) {
            let Some(function) = global.as_function() else { continue };
            let signature = module.types.signature(global.value_type);
            let mut types = signature.parameters.iter().chain([&signature.result]);
            let has_vectors = function.convention == Convention::VECTOR
                || types.any(|&ty| ty.is_vector() || module.types.is_scalable(ty));
            symbol.has_variant_convention =
                has_vectors && !global.name.starts_with(b"llvm.") && *has_unit;
        }
    }

    /// What tells a linker that control flow is protected, if the module asks for that.
    pub fn protection_note(&self) -> Result<Option<Vec<u8>>, Diagnostic> {
        let kind = match self.settings {
            Settings { protects_branches: true, .. } => "branch",
            Settings { protects_returns: true, .. } => "return",
            _ => return Ok(None),
        };
        let refusal = || {
            Diagnostic::new(format!(
                "the module flag `cf-protection-{kind}` is not supported on this target"
            ))
        };
        self.target.protection_note(&self.settings).map(Some).ok_or_else(refusal)
    }

    /// Checks the settings of every function. Gives the output's format, and each warning once.
    pub fn object_format(&self) -> Result<(ObjectFormat, Vec<String>), Diagnostic> {
        if self.settings.uses_tls_descriptors && !self.target.has_tls_descriptors() {
            return Err(Diagnostic::new("TLS descriptors are not supported on this target"));
        }
        let mut warnings = Vec::new();
        let mut seen = FxHashSet::default();
        let mut distinct = Vec::new();
        self.target.for_function(&self.settings, &mut warnings).map_err(Diagnostic::new)?;
        for function in self.module.defined_functions() {
            let settings = self.settings_of(function);
            if seen.insert(settings) {
                let blame = |message| {
                    Diagnostic::new(message).in_function(&self.module.globals[function].name)
                };
                self.target.for_function(&settings, &mut warnings).map_err(blame)?;
                distinct.push(settings);
            }
        }
        warnings.sort_unstable();
        warnings.dedup();
        let format =
            self.target.object_format(&self.settings, &distinct).map_err(Diagnostic::new)?;
        Ok((format, warnings))
    }
}
