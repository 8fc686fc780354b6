//! All that can be chosen about a compilation.

use std::path::PathBuf;

use seldag_object::assembler::AssemblyPass;
use seldag_target::Target;

use crate::remarks::RemarkFilter;
use crate::warning_flags::WarningFlags;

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
    /// For the JIT: position-independent, and with every symbol that another module may define
    /// taken to be far away, even if it is `dso_local`.
    InProcess,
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
pub struct Graphs {
    /// Each pass whose input is wanted, with what its files are called.
    pub passes: Vec<(&'static str, &'static str)>,
    /// What the path of each file starts with.
    pub stem: PathBuf,
}

/// The choices for one compilation. The defaults are llc's.
///
/// The command fills this in directly. Library users go through `seldag::Options`, whose setters
/// document the fields that have no comment here.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Config {
    pub triple: Option<String>,
    pub architecture: Option<String>,
    pub cpu: String,
    pub features: String,
    pub abi: Option<String>,
    pub code_model: Option<String>,
    pub targets: Vec<&'static dyn Target>,
    pub opt_level: OptLevel,
    pub optimizes_ir: bool,
    pub file_type: FileType,
    pub relocation_model: RelocationModel,
    pub frame_pointer: FramePointer,
    pub small_data_threshold: Option<u32>,
    pub uses_tls_descriptors: bool,
    /// Scalable registers are left alone, and `vscale` is the least that a function allows.
    pub avoids_scalable_registers: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    pub shares_section_names: bool,
    pub separates_named_sections: bool,
    pub keeps_zeros_in_data: bool,
    pub uses_ctors: bool,
    pub stack_size_section: bool,
    pub forbids_fusing: bool,
    pub verifies: bool,
    pub times_phases: bool,
    pub dumps_dag: bool,
    pub dumps_machine_code: bool,
    pub dumped_passes: Vec<String>,
    pub dumps_changes: bool,
    pub lists_firings: bool,
    pub last_pass: Option<String>,
    pub disabled_passes: Vec<String>,
    pub bisect_limit: Option<u32>,
    pub dumped_functions: Vec<String>,
    pub threads: usize,
    pub include_folders: Vec<PathBuf>,

    // Only the command sets the rest.
    pub graphs: Graphs,
    /// The features of functions that have no `target-features`.
    pub default_features: String,
    /// Refuses `.include` and `.incbin`.
    pub forbids_includes: bool,
    /// File-scope assembly starts in Intel's syntax, as clang's `-masm=intel` has it.
    pub reads_intel_syntax: bool,
    pub warning_flags: WarningFlags,
    pub remarks: RemarkFilter,
    /// Makes the text for `-fstack-usage`.
    pub reports_stack_usage: bool,
    /// Splits most of the debug information off, for a debugger to find in the file of this name.
    pub split_dwarf_file: Option<PathBuf>,
    /// Where the command writes that file. Without this, its sections stay in the output.
    pub split_dwarf_output: Option<PathBuf>,
    /// Leaves seldag's name out of `.comment`.
    pub is_anonymous: bool,
}

impl Config {
    /// What the assembler knows before it has read any text.
    pub(crate) fn first_assembly_pass(&self) -> AssemblyPass {
        let pass = AssemblyPass::over_module(&self.include_folders);
        if self.forbids_includes { pass.without_includes() } else { pass }
    }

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
