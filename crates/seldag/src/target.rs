//! All that a new target needs. `examples/msp430` is a whole one, and `docs/writing-a-target.md`
//! walks through it.
//!
//! | a target declares | in |
//! |---|---|
//! | its triple and data layout | [`Target`] |
//! | its registers and their classes | [`registers!`], [`machine::RegisterFile`] |
//! | its instructions and their syntax | [`instructions!`], [`Printer`] |
//! | its legal types, and an action for each operation | [`dag::TargetLowering`] |
//! | its calling convention | [`dag::TargetLowering::assign_arguments`], over [`dag::Part`]s |
//! | its patterns | [`dag::rules!`] |
//! | its copies, spills, branches and frames | [`machine::MachineTarget`] |
//!
//! Hand it to the compiler with [`Options::with_targets`](crate::Options::with_targets), or to the
//! whole [`command_line`](crate::command_line).
//!
//! What is promised to keep working is what can be named from here. A few hooks and methods mention
//! other types, of the crates inside seldag. They serve the built-in targets, and may change.
//!
//! A struct that may gain fields must be completed with `..` and its `new` or `default`. An enum
//! that may gain variants is `#[non_exhaustive]`.

pub use seldag_base::{Align, Base, MemRef, Ordering, WideInt};
pub use seldag_target::{
    AssemblyError, Emission, FunctionTarget, Linker, ObjectFormat, Output, PacketListing,
    PacketMember, Printer, Settings, SmallData, Target, instructions, registers,
};

/// How C's types are passed, for the builder's calls of C. It is optional.
pub mod c {
    pub use seldag_target::{
        CConvention, CDataModel, CLayout, CListPlace, CPassing, CPlan, CSavedRegister, CScalar,
        CShape, CVariadic,
    };
}

/// The SelectionDAG: its nodes and types, and the hooks for legalization, calls and selection.
pub mod dag {
    pub use seldag_dag::{
        Action, AddressingMode, Assignment, Atomics, Attributes, Builder, ByteOrder, CHAIN, Call,
        Carrier, Condition, Constraint, Declaration, Destination, Extension, F32, F64, Family,
        Field, FloatCondition, FloatFormat, GLUE, I1, I8, I16, I32, I64, I128, IntoOperand,
        IntoValue, KnownBits, Location, MathFunction, NodeBuilder, Opcode, Operation, Overflow,
        Part, Passing, Pick, Place, Preservation, Reduction, Selected, Selector, Signedness,
        Source, TargetLowering, TypeAction, TypeSet, Update, Value, ValueType, Values,
        VectorLowering, one, rules, two,
    };
}

/// Machine code: registers, instructions and frames, and the hooks for the passes over them.
pub mod machine {
    pub use seldag_machine::{
        AccessMerging, Block, ClassInfo, Condition, Constraint, Countdown, Data, Definitions,
        Description, Edge, Frame, FrameFeatures, FrameHeader, FrameLayout, FrameNeeds, FrameStep,
        Function, Goal, Half, HardwareLoops, Instruction, InstructionData, MachineTarget, Opcode,
        Operand, Origin, Pass, PhysicalRegister, Place, PlainAccess, Position, Predication,
        Properties, Register, RegisterClass, RegisterFile, RegisterInfo, RegisterOperand,
        Resources, SavedRegister, Scheduling, Select, Slot, SlotData, SlotKind, Tables, Transform,
        Units, VirtualRegister,
    };
}

/// Symbols, and a function's finished code. A target that uses the [`Printer`] needs only
/// [`Chunk`](object::Chunk).
pub mod object {
    pub use seldag_object::{
        Address, Binary, Chunk, Code, Data, DataPlace, GlobalSymbol, Label, LocalData, Modifier,
        Names, Reference, Relocation, Symbol, SymbolTable,
    };
}
