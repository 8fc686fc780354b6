//! What seldag asks of a target, from its triple to its output.
//!
//! A [`Target`] stands for an architecture. Given a function's [`Settings`] it makes a
//! [`FunctionTarget`], which has the hooks for the DAG phases and the machine passes, and emits the
//! code.

#![deny(missing_docs)]

mod declare;
mod printer;

use seldag_base::{AliasTables, Align};
use seldag_dag::TargetLowering;
use seldag_machine::{Function, Instruction, MachineTarget, Origin};
use seldag_object::{Chunk, GlobalSymbol, SymbolTable};

pub use printer::Printer;
#[doc(hidden)]
pub use seldag_machine::{Description, Opcode as MachineOpcode, PhysicalRegister, RegisterInfo};

pub use seldag_object::Linker;
/// What the writers of object files and assembly text need to know about a target.
pub use seldag_object::Target as ObjectFormat;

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

    /// What its linker can do. By default it only fills in addresses.
    fn linker(&self) -> Linker {
        Linker::default()
    }

    /// Whether it has an encoder, and not only a [`Printer`]. By default that is so if its format
    /// names a machine.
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

    /// The packets that [`emit`](Self::emit) makes, for `seldag view`, if the processor has such
    /// things.
    fn list_packets(&self, _function: &Function, _emission: &Emission) -> Vec<PacketListing> {
        Vec::new()
    }
}

/// Instructions that issue together.
#[derive(Clone, Debug)]
pub struct PacketListing {
    /// What to show above it, such as its labels and its size.
    pub heading: String,
    /// In the order of the text.
    pub members: Vec<PacketMember>,
}

/// One instruction of a packet.
#[derive(Clone, Debug)]
pub struct PacketMember {
    /// What it was made from. Padding has nothing.
    pub instruction: Option<Instruction>,
    /// The slot that it issues in.
    pub slot: u8,
    /// As assembly text.
    pub text: String,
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
}

/// What kind of code to emit.
#[derive(Clone, Copy, Debug)]
pub enum Output<'a> {
    /// Bytes and relocations, for an object file.
    Binary,
    /// Assembly text, with these names.
    Text(&'a SymbolTable),
}

/// What emitting a function needs besides its code.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Emission<'a> {
    /// What kind of code to emit.
    pub output: Output<'a>,
    /// The function's own symbol.
    pub symbol: GlobalSymbol,
    /// Which accesses may touch the same memory, for a scheduler.
    pub aliases: &'a AliasTables,
    /// Whether the code may be loaded at any address.
    pub is_position_independent: bool,
    /// Whether a target that has packets should fill them, and not give each instruction its own.
    pub packetizes: bool,
    /// Whether the target should check its own work.
    pub verifies: bool,
}

impl<'a> Emission<'a> {
    /// For static code, with no checks.
    pub fn new(output: Output<'a>, symbol: GlobalSymbol, aliases: &'a AliasTables) -> Self {
        Self {
            output,
            symbol,
            aliases,
            is_position_independent: false,
            packetizes: true,
            verifies: false,
        }
    }
}

/// Why a function cannot be emitted, such as a mistake in its inline assembly.
#[derive(Clone, Debug)]
pub struct AssemblyError {
    /// The IR instruction to blame.
    pub origin: Option<Origin>,
    /// What is wrong.
    pub message: String,
}

impl AssemblyError {
    /// Turns a message into an error that blames `instruction`.
    pub fn at(function: &Function, instruction: Instruction) -> impl Fn(String) -> Self {
        let origin = function[instruction].origin;
        move |message| Self { origin, message }
    }
}
