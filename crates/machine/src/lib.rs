//! Machine IR for seldag, with register allocation, frames and layout.
//!
//! Instruction selection hands over a [`Function`] in SSA form. The passes here take it to physical
//! registers and a final block order. They learn about the target from its [`Tables`] and through
//! the hooks of [`MachineTarget`].
//!
//! A folder imports only from those above it in this table.
//!
//! | folder | holds |
//! |---|---|
//! | `ir` | functions, instructions, registers and slots |
//! | `analysis` | def-use chains, liveness, block frequencies and the verifier |
//! | `target` | the hooks |
//! | `debug` | the way of variables' values through the code |
//! | `passes` | optimisations of SSA form, block layout and outlining |
//! | `schedule` | list scheduling and software pipelining |
//! | `regalloc` | register allocation |
//! | `frame` | frame layout, shrink-wrapping and unwind steps |
//! | `emit` | labels, stack maps, line marks and inline assembly, for the emitters |

mod analysis;
mod debug;
mod emit;
mod error;
mod frame;
mod ir;
mod passes;
mod regalloc;
pub mod schedule;
mod target;

pub use analysis::def_use::{Definitions, Users};
pub use analysis::frequency::Frequencies;
pub use analysis::liveness::Liveness;
pub use analysis::slot_sharing::SlotPool;
pub use analysis::verify::verify;
pub use debug::follow::{Stop, Trail, follow_values};
pub use debug::places::ContentPlace;
pub use debug::provenance::Provenance;
pub use emit::assembly::{TemplateOperand, TemplateSyntax};
pub use emit::debug_marks::{Marker, Marks};
pub use emit::output::UnwindRules;
pub use error::Error;
pub use frame::layout::frame;
pub use frame::overlay_spills::overlay_spills;
pub use frame::steps::verify_frame_steps;
pub use ir::assembly::{Assembly, TemplatePiece};
pub use ir::debug::Debugging;
pub use ir::description::{ConditionNamer, Description, Opcode, Properties, Tables};
pub use ir::frame::{Frame, FrameFeatures, HostSet, Hosts, Protection, SlotData, SlotKind};
pub use ir::function::{BlockData, Data, Edge, Function, Goal, Position, Probability};
pub use ir::ids::{AddressId, Block, Instruction, MemRefId, Origin, Slot};
pub use ir::instruction::{Constraint, InstructionData, Operand, RegisterOperand};
pub use ir::registers::{
    ClassInfo, Half, PhysicalRegister, Register, RegisterClass, RegisterFile, RegisterInfo, Units,
    VirtualRegister,
};
pub use ir::stack_map::{Recorded, StackMapSite, StackMaps};
pub use ir::unwind::{FrameStep, FrameStepId, SavedRegister, Unwinding};
pub use ir::value_notes::{Content, PartSource, ValueNotes, ValuePart};
pub use passes::custom_insert::insert_custom;
pub use passes::outline::outline;
pub use passes::{layout, optimize};
pub use regalloc::allocate;
pub use schedule::dependence;
pub use target::access_merging::{AccessMerging, PlainAccess};
pub use target::debuggable::{Debuggable, RegisterMove};
pub use target::frame::{FrameHeader, FrameLayout, FrameNeeds, Place};
pub use target::hardware_loops::{Countdown, HardwareLoops};
pub use target::hooks::{MachineTarget, Transform};
pub use target::memory_operands::MemoryOperands;
pub use target::outlining::Outlining;
pub use target::pass::{Levels, Pass};
pub use target::predication::{Condition, Predication, Select};
pub use target::scheduling::{Resources, Scheduling};
pub use target::two_address::TwoAddress;
