//! What a caller can choose about a compilation. Each choice is one of llc's flags, with llc's
//! default.

/// How hard to work on the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum OptLevel {
    /// `-O0`.
    None,
    /// `-O1`.
    Less,
    /// `-O2`.
    #[default]
    Default,
    /// `-O3`.
    Aggressive,
}

/// What to produce.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    /// Text for an assembler.
    #[default]
    Assembly,
    /// An ELF object file.
    Object,
    /// Nothing, though the input is compiled all the same.
    Null,
}

/// Whether the code may be loaded at any address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationModel {
    /// Every address is fixed by the linker.
    #[default]
    Static,
    /// For shared objects and position-independent executables.
    PositionIndependent,
    /// Position-independent if the module has a `PIC Level`, as the front end's own code generator
    /// would be.
    AsTheModuleSays,
}

/// Which functions keep a frame pointer that they do not need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FramePointer {
    /// None of them.
    #[default]
    None,
    /// Those that make calls.
    NonLeaf,
    /// All of them.
    All,
}

/// Which DAGs to write for Graphviz.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graphs {
    /// Each pass whose input is wanted, with what its files are called.
    pub(crate) passes: Vec<(&'static str, &'static str)>,
    /// What the path of each file starts with.
    pub(crate) stem: std::path::PathBuf,
}

macro_rules! options {
    ($($(#[$documentation:meta])* $setter:ident($field:ident: $given:ty) => $stored:ty = $value:expr;)*) => {
        /// The settings of one compilation.
        #[derive(Clone, Debug, Default)]
        pub struct Options {
            $(pub(crate) $field: $stored,)*
            /// For the command line alone, since it writes files.
            pub(crate) graphs: Graphs,
            /// For `seldag cc` alone, as are the next three: the features of functions that have no
            /// `target-features`.
            pub(crate) default_features: String,
            pub(crate) warning_flags: crate::warnings::WarningFlags,
            pub(crate) reports_stack_usage: bool,
            /// Leaves seldag's name out of `.comment`.
            pub(crate) is_anonymous: bool,
        }

        impl Options {
            /// The defaults: optimised, static assembly text for the module's own target.
            pub fn new() -> Self {
                Self::default()
            }

            $($(#[$documentation])*
            #[must_use]
            pub fn $setter(mut self, $field: $given) -> Self {
                self.$field = $value;
                self
            })*
        }
    };
}

options! {
    /// Replaces the module's target triple.
    with_triple(triple: &str) => Option<String> = Some(triple.into());
    /// Replaces the first part of the triple.
    with_architecture(architecture: &str) => Option<String> = Some(architecture.into());
    /// The processor for functions that have no `target-cpu`.
    with_cpu(cpu: &str) => String = cpu.into();
    /// A list such as `+long-calls,-duplex`, applied after each function's `target-features`.
    with_features(features: &str) => String = features.into();
    /// The calling convention's variant, such as `ilp32d`, in place of the module's.
    with_abi(abi: &str) => Option<String> = Some(abi.into());
    /// How far apart code and data may lie, such as `medium`, in place of the module's.
    with_code_model(code_model: &str) => Option<String> = Some(code_model.into());
    /// Targets to choose from before the built-in ones.
    with_targets(targets: &[&'static dyn seldag_target::Target]) => Vec<&'static dyn seldag_target::Target> = targets.into();
    /// See [`OptLevel`].
    with_opt_level(opt_level: OptLevel) => OptLevel = opt_level;
    /// See [`FileType`].
    with_file_type(file_type: FileType) => FileType = file_type;
    /// See [`RelocationModel`].
    with_relocation_model(relocation_model: RelocationModel) => RelocationModel = relocation_model;
    /// The rule for functions that have no `frame-pointer` attribute.
    with_frame_pointer(frame_pointer: FramePointer) => FramePointer = frame_pointer;
    /// Addresses variables of up to this many bytes from the global pointer. `+small-data` alone
    /// means 8.
    with_small_data_threshold(small_data_threshold: u32) => Option<u32> = Some(small_data_threshold);
    /// Gives each function its own section.
    with_function_sections(function_sections: bool) => bool = function_sections;
    /// Gives each variable its own section.
    with_data_sections(data_sections: bool) => bool = data_sections;
    /// Calls those sections plain `.text`, `.data` and so on, without the name of the function or
    /// variable.
    with_shared_section_names(shares_section_names: bool) => bool = shares_section_names;
    /// Gives each function or variable that names a section its own section of that name.
    with_separate_named_sections(separates_named_sections: bool) => bool = separates_named_sections;
    /// Keeps variables that start as zero out of `.bss`.
    with_zeros_in_data(keeps_zeros_in_data: bool) => bool = keeps_zeros_in_data;
    /// Lists constructors and destructors in `.ctors` and `.dtors`, in place of `.init_array` and
    /// `.fini_array`.
    with_ctors(uses_ctors: bool) => bool = uses_ctors;
    /// Records the size of each fixed frame in `.stack_sizes`.
    with_stack_size_section(stack_size_section: bool) => bool = stack_size_section;
    /// Rounds every product before it is added, even in `llvm.fmuladd`.
    with_fusing_forbidden(forbids_fusing: bool) => bool = forbids_fusing;
    /// Checks the compiler's own work after each pass.
    with_verification(verifies: bool) => bool = verifies;
    /// Logs the time that each pass takes.
    with_timing(times_phases: bool) => bool = times_phases;
    /// Logs the DAG after each pass.
    with_dag_dumps(dumps_dag: bool) => bool = dumps_dag;
    /// Logs the function after each pass that is not on the DAG.
    with_machine_dumps(dumps_machine_code: bool) => bool = dumps_machine_code;
    /// Logs the function after each of these passes.
    with_dumped_passes(dumped_passes: Vec<String>) => Vec<String> = dumped_passes;
    /// Logs the function after each pass that changes it.
    with_change_dumps(dumps_changes: bool) => bool = dumps_changes;
    /// Logs where the combiner's rules and the patterns that each function uses are written.
    with_rule_listing(lists_firings: bool) => bool = lists_firings;
    /// Stops after this pass, and gives each function as text in the place of the output.
    with_last_pass(last_pass: &str) => Option<String> = Some(last_pass.into());
    /// Leaves these optional passes out.
    with_disabled_passes(disabled_passes: Vec<String>) => Vec<String> = disabled_passes;
    /// Runs only so many optional passes, counted over all functions, and logs each.
    with_bisect_limit(bisect_limit: u32) => Option<u32> = Some(bisect_limit);
    /// Limits the dumps to these functions, unless there are none.
    with_dumped_functions(dumped_functions: Vec<String>) => Vec<String> = dumped_functions;
    /// The most threads to use; zero means one for each MiB of input, up to all cores.
    /// The output is the same for any number.
    with_threads(threads: usize) => usize = threads;
}

impl Options {
    /// Whether anything about single functions is to be printed.
    pub(crate) fn shows_functions(&self) -> bool {
        self.dumps_dag
            || self.dumps_machine_code
            || self.dumps_changes
            || self.lists_firings
            || self.last_pass.is_some()
            || !self.dumped_passes.is_empty()
            || !self.graphs.passes.is_empty()
    }
}
