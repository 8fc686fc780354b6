//! Machine IR for seldag, with register allocation, frames and layout.
//!
//! Instruction selection hands over a [`Function`] in SSA form. The passes here take it to physical
//! registers and a final block order. They learn about the target from its [`Tables`] and through
//! hooks.

mod allocate;
mod assembly;
mod debug;
pub mod dependence;
mod description;
mod edges;
mod error;
mod expand;
mod frame;
mod frame_layout;
mod frame_registers;
mod frame_steps;
mod frequency;
mod function;
mod instruction;
pub mod layout;
mod liveness;
pub mod optimize;
mod output;
mod pass;
mod print;
mod query;
mod registers;
pub mod schedule;
mod shrink_wrap;
mod slot_sharing;
mod stack_map;
mod target;
mod unwind;
mod verify;

pub use allocate::allocate;
pub use assembly::{Assembly, TemplatePiece, TemplateSyntax};
pub use debug::{Debugging, Mark, Marker};
pub use description::{Description, Opcode, Properties, Tables};
pub use error::Error;
pub use expand::insert_custom;
pub use frame::{Frame, FrameFeatures, Protection, Slot, SlotData, SlotKind};
pub use frame_layout::{FrameHeader, FrameLayout, FrameNeeds, Place, SavedRegister, frame};
pub use frame_steps::{FrameStep, FrameStepId, verify_frame_steps};
pub use frequency::Frequencies;
pub use function::{Block, BlockData, Data, Edge, Function, Goal, Position, Probability};
pub use instruction::{
    AddressId, Constraint, Instruction, InstructionData, MemRefId, Operand, Origin, RegisterOperand,
};
pub use liveness::Liveness;
pub use optimize::{Definitions, Users};
pub use output::UnwindRules;
pub use pass::{Levels, Pass, Transform};
pub use registers::{
    ClassInfo, Half, PhysicalRegister, Register, RegisterClass, RegisterFile, RegisterInfo, Units,
    VirtualRegister,
};
pub use schedule::Resources;
pub use slot_sharing::SlotPool;
pub use stack_map::{Recorded, StackMapSite, StackMaps};
pub use target::{Condition, MachineTarget, PlainAccess, Select};
pub use unwind::Unwinding;
pub use verify::verify;
