//! What a caller can choose about a compilation. Each choice is one of llc's flags, with llc's
//! default.

use seldag_driver::config::{Config, FileType, FramePointer, OptLevel, RelocationModel};
use seldag_target::Target;

/// The settings of one compilation.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) config: Config,
}

impl Options {
    /// The defaults: optimised, static assembly text for the module's own target.
    pub fn new() -> Self {
        Self::default()
    }

    /// The settings for an object that a [`Jit`](crate::Jit) can load: optimised code for this
    /// machine and its processor.
    pub fn for_jit() -> Self {
        Self { config: Config::default().for_jit() }
    }

    /// Replaces the module's target triple.
    #[must_use]
    pub fn with_triple(mut self, triple: &str) -> Self {
        self.config.triple = Some(triple.into());
        self
    }

    /// Replaces the first part of the triple.
    #[must_use]
    pub fn with_architecture(mut self, architecture: &str) -> Self {
        self.config.architecture = Some(architecture.into());
        self
    }

    /// The processor for functions that have no `target-cpu`.
    #[must_use]
    pub fn with_cpu(mut self, cpu: &str) -> Self {
        self.config.cpu = cpu.into();
        self
    }

    /// A list such as `+long-calls,-duplex`, applied after each function's `target-features`.
    #[must_use]
    pub fn with_features(mut self, features: &str) -> Self {
        self.config.features = features.into();
        self
    }

    /// The calling convention's variant, such as `ilp32d`, in place of the module's.
    #[must_use]
    pub fn with_abi(mut self, abi: &str) -> Self {
        self.config.abi = Some(abi.into());
        self
    }

    /// How far apart code and data may lie, such as `medium`, in place of the module's.
    #[must_use]
    pub fn with_code_model(mut self, code_model: &str) -> Self {
        self.config.code_model = Some(code_model.into());
        self
    }

    /// Targets to choose from before the built-in ones.
    #[must_use]
    pub fn with_targets(mut self, targets: &[&'static dyn Target]) -> Self {
        self.config.targets = targets.into();
        self
    }

    /// See [`OptLevel`].
    #[must_use]
    pub fn with_opt_level(mut self, opt_level: OptLevel) -> Self {
        self.config.opt_level = opt_level;
        self
    }

    /// See [`FileType`].
    #[must_use]
    pub fn with_file_type(mut self, file_type: FileType) -> Self {
        self.config.file_type = file_type;
        self
    }

    /// See [`RelocationModel`].
    #[must_use]
    pub fn with_relocation_model(mut self, relocation_model: RelocationModel) -> Self {
        self.config.relocation_model = relocation_model;
        self
    }

    /// The rule for functions that have no `frame-pointer` attribute.
    #[must_use]
    pub fn with_frame_pointer(mut self, frame_pointer: FramePointer) -> Self {
        self.config.frame_pointer = frame_pointer;
        self
    }

    /// Addresses variables of up to this many bytes from the global pointer, on a target that does
    /// so. On Hexagon, `+small-data` alone means 8.
    #[must_use]
    pub fn with_small_data_threshold(mut self, small_data_threshold: u32) -> Self {
        self.config.small_data_threshold = Some(small_data_threshold);
        self
    }

    /// Finds the thread-local variables of shared objects through descriptors. A target without
    /// those refuses it.
    #[must_use]
    pub fn with_tls_descriptors(mut self, uses_tls_descriptors: bool) -> Self {
        self.config.uses_tls_descriptors = uses_tls_descriptors;
        self
    }

    /// Gives each function its own section.
    #[must_use]
    pub fn with_function_sections(mut self, function_sections: bool) -> Self {
        self.config.function_sections = function_sections;
        self
    }

    /// Gives each variable its own section.
    #[must_use]
    pub fn with_data_sections(mut self, data_sections: bool) -> Self {
        self.config.data_sections = data_sections;
        self
    }

    /// Calls those sections plain `.text`, `.data` and so on, without the name of the function or
    /// variable.
    #[must_use]
    pub fn with_shared_section_names(mut self, shares_section_names: bool) -> Self {
        self.config.shares_section_names = shares_section_names;
        self
    }

    /// Gives each function or variable that names a section its own section of that name.
    #[must_use]
    pub fn with_separate_named_sections(mut self, separates_named_sections: bool) -> Self {
        self.config.separates_named_sections = separates_named_sections;
        self
    }

    /// Keeps variables that start as zero out of `.bss`.
    #[must_use]
    pub fn with_zeros_in_data(mut self, keeps_zeros_in_data: bool) -> Self {
        self.config.keeps_zeros_in_data = keeps_zeros_in_data;
        self
    }

    /// Lists constructors and destructors in `.ctors` and `.dtors`, in place of `.init_array` and
    /// `.fini_array`.
    #[must_use]
    pub fn with_ctors(mut self, uses_ctors: bool) -> Self {
        self.config.uses_ctors = uses_ctors;
        self
    }

    /// Records the size of each fixed frame in `.stack_sizes`.
    #[must_use]
    pub fn with_stack_size_section(mut self, stack_size_section: bool) -> Self {
        self.config.stack_size_section = stack_size_section;
        self
    }

    /// Rounds every product before it is added, even in `llvm.fmuladd`.
    #[must_use]
    pub fn with_fusing_forbidden(mut self, forbids_fusing: bool) -> Self {
        self.config.forbids_fusing = forbids_fusing;
        self
    }

    /// Optimises the IR before it is compiled, as a front end's unoptimised IR needs. At
    /// [`OptLevel::None`] this does nothing.
    #[must_use]
    pub fn with_ir_optimization(mut self, optimizes_ir: bool) -> Self {
        self.config.optimizes_ir = optimizes_ir;
        self
    }

    /// Checks the compiler's own work after each pass.
    #[must_use]
    pub fn with_verification(mut self, verifies: bool) -> Self {
        self.config.verifies = verifies;
        self
    }

    /// Logs the time that each pass takes.
    #[must_use]
    pub fn with_timing(mut self, times_phases: bool) -> Self {
        self.config.times_phases = times_phases;
        self
    }

    /// Logs the DAG after each pass.
    #[must_use]
    pub fn with_dag_dumps(mut self, dumps_dag: bool) -> Self {
        self.config.dumps_dag = dumps_dag;
        self
    }

    /// Logs the function after each pass that is not on the DAG.
    #[must_use]
    pub fn with_machine_dumps(mut self, dumps_machine_code: bool) -> Self {
        self.config.dumps_machine_code = dumps_machine_code;
        self
    }

    /// Logs the function after each of these passes.
    #[must_use]
    pub fn with_dumped_passes(mut self, dumped_passes: Vec<String>) -> Self {
        self.config.dumped_passes = dumped_passes;
        self
    }

    /// Logs the function after each pass that changes it.
    #[must_use]
    pub fn with_change_dumps(mut self, dumps_changes: bool) -> Self {
        self.config.dumps_changes = dumps_changes;
        self
    }

    /// Logs where the combiner's rules and the patterns that each function uses are written.
    #[must_use]
    pub fn with_rule_listing(mut self, lists_firings: bool) -> Self {
        self.config.lists_firings = lists_firings;
        self
    }

    /// Stops after this pass, and gives each function as text in the place of the output.
    #[must_use]
    pub fn with_last_pass(mut self, last_pass: &str) -> Self {
        self.config.last_pass = Some(last_pass.into());
        self
    }

    /// Leaves these optional passes out.
    #[must_use]
    pub fn with_disabled_passes(mut self, disabled_passes: Vec<String>) -> Self {
        self.config.disabled_passes = disabled_passes;
        self
    }

    /// Runs only so many optional passes, counted over all functions, and logs each.
    #[must_use]
    pub fn with_bisect_limit(mut self, bisect_limit: u32) -> Self {
        self.config.bisect_limit = Some(bisect_limit);
        self
    }

    /// Limits the dumps to these functions, unless there are none.
    #[must_use]
    pub fn with_dumped_functions(mut self, dumped_functions: Vec<String>) -> Self {
        self.config.dumped_functions = dumped_functions;
        self
    }

    /// The most threads to use; zero means one for each MiB of input, up to all cores.
    /// The output is the same for any number.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.config.threads = threads;
        self
    }
}
