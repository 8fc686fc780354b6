//! The traits that a target implements.

use seldag_base::Align;
use seldag_dag::TargetLowering;
use seldag_machine::{Function, MachineTarget, Opcode};
use seldag_object::assembler::AssemblyPass;
use seldag_object::{Chunk, Linker, SmallData, Target as ObjectFormat};

use crate::c_abi::CConvention;
use crate::emission::{AssemblyError, Emission, Output, PacketListing};

/// An architecture that seldag can compile for. All threads share it.
pub trait Target: Sync {
    /// The first part of its triples, such as `msp430`.
    fn architecture(&self) -> &str;

    /// Its data layout, as LLVM IR spells it.
    fn data_layout(&self) -> &str;

    /// Sets the target up for one function. An unknown processor is an error, and an unknown
    /// feature a warning.
    fn for_function(
        &self,
        settings: &Settings,
        warnings: &mut Vec<String>,
    ) -> Result<Box<dyn FunctionTarget>, String>;

    /// For `-mcpu=help`: each processor, with the features that it has.
    fn processors(&self) -> Vec<(String, Vec<String>)> {
        Vec::new()
    }

    /// For the same: each feature, with those that it implies.
    fn features(&self) -> Vec<(String, Vec<String>)> {
        Vec::new()
    }

    /// The output's format, given the settings of the command line alone, and each different one
    /// among the functions.
    ///
    /// The default is enough for assembly text.
    fn object_format(
        &self,
        _module: &Settings,
        _functions: &[Settings],
    ) -> Result<ObjectFormat, String> {
        Ok(ObjectFormat {
            machine: 0,
            flags: 0,
            is_64_bit: false,
            is_big_endian: self.data_layout().starts_with('E'),
            absolute_relocations: &[],
            relative_relocations: &[],
            thread_local_offset: None,
            attributes: None,
            is_reserved_word: |_| false,
        })
    }

    /// The contents of `.note.gnu.property` that tell a linker which of branches and returns are
    /// protected. By default a module that asks for either is refused.
    fn protection_note(&self, _module: &Settings) -> Option<Vec<u8>> {
        None
    }

    /// Whether it honours [`Settings::uses_tls_descriptors`], which is otherwise refused.
    fn has_tls_descriptors(&self) -> bool {
        false
    }

    /// How it passes C's types, which the builder needs for calls of C. By default those are
    /// refused.
    fn c_convention(&self, _module: &Settings) -> Result<Box<dyn CConvention>, String> {
        Err(format!("the target `{}` does not say how C's types are passed", self.architecture()))
    }

    /// Whether some of its processors have scalable vector registers.
    fn may_have_scalable_vectors(&self) -> bool {
        false
    }

    /// What its linker can do. By default it only fills in addresses.
    fn linker(&self) -> Linker {
        Linker::default()
    }

    /// Which variables it addresses from a global pointer, given the settings of the command line.
    /// Their addresses have the modifier `GpRelative`. By default there are none.
    fn small_data(&self, _module: &Settings) -> SmallData {
        SmallData::default()
    }

    /// Whether it has an encoder, and not only a [`Printer`](crate::Printer). By default that is so
    /// if its format names a machine.
    fn writes_objects(&self) -> bool {
        let plain = Settings::default();
        self.object_format(&plain, &[]).is_ok_and(|format| format.machine != 0)
    }

    /// Assembles a module's own assembly text. By default it is copied to text, and refused in an
    /// object file.
    fn assemble_module(
        &self,
        text: &str,
        _settings: &Settings,
        output: Output,
        _pass: &AssemblyPass,
    ) -> Result<Chunk, String> {
        match output {
            Output::Text(_) => Ok(Chunk::text(text.into(), Align::BYTE)),
            Output::Binary => Err("this target has no assembler; use `-filetype=asm`".into()),
        }
    }
}

impl std::fmt::Debug for dyn Target {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.architecture())
    }
}

/// A target, set up for one function on one thread.
pub trait FunctionTarget {
    /// Its hooks for the DAG phases.
    fn lowering(&self) -> &dyn TargetLowering;

    /// Its hooks for the machine passes.
    fn machine(&self) -> &dyn MachineTarget;

    /// Emits a function that has only physical registers, its frame, and its final order of blocks.
    fn emit(&self, function: &Function, emission: &Emission) -> Result<Chunk, AssemblyError>;

    /// What `seldag explain` says of one of its own opcodes, besides the description: titles such
    /// as `Syntax` and `Encoding`, each with its text. Angle brackets mark an operand in a syntax.
    fn instruction_facts(&self, _opcode: Opcode) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// The packets that [`emit`](Self::emit) makes, for `seldag view`, if the processor has such
    /// things.
    fn list_packets(&self, _function: &Function, _emission: &Emission) -> Vec<PacketListing> {
        Vec::new()
    }
}

/// What the command line, the module and a function's attributes ask of a target. What none of them
/// gives is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Settings<'a> {
    /// The triple without its architecture, such as `unknown-linux-musl`.
    pub system: &'a str,
    /// The function's `target-cpu`, or else `-mcpu`.
    pub cpu: &'a str,
    /// The function's `target-features` and then `-mattr`, each a list such as `+m,-c`. A later
    /// entry wins.
    pub features: [&'a str; 2],
    /// `-target-abi`, or else the module's flag of that name.
    pub abi: &'a str,
    /// `-code-model`, or else the module's flag of that name, such as `medium`.
    pub code_model: &'a str,
    /// Whether the code may be loaded at any address.
    pub is_position_independent: bool,
    /// The function's `use-soft-float`.
    pub uses_soft_float: bool,
    /// A vector unit with scalable registers is to be left alone, and `vscale` to be a constant.
    pub avoids_scalable_registers: bool,
    /// The module flag `cf-protection-branch`: indirect branches may land only on marks.
    pub protects_branches: bool,
    /// The module flag `cf-protection-return`: the processor may keep a shadow stack.
    pub protects_returns: bool,
    /// The module flag `RtLibUseGOT`: calls of the runtime avoid the procedure linkage table.
    pub runtime_bypasses_plt: bool,
    /// `-enable-tlsdesc`: code finds the thread-local variables of shared objects by descriptors.
    pub uses_tls_descriptors: bool,
    /// The size of the largest variable to address from a global pointer.
    pub small_data_threshold: Option<u32>,
}
