//! Machine IR for seldag, with register allocation, frames and layout.
//!
//! Instruction selection hands over a [`Function`] in SSA form. The passes here take it to physical registers and
//! a final block order. They learn about the target from its [`Tables`] and through hooks.

mod description;
mod frame;
mod function;
mod instruction;
mod print;
mod registers;

pub use description::{Description, Opcode, Properties, Tables};
pub use frame::{Frame, Slot, SlotData, SlotKind};
pub use function::{Block, BlockData, Data, Edge, Function, Goal, Position, Probability};
pub use instruction::{
    AddressId, Constraint, Instruction, InstructionData, MemRefId, Operand, Origin, RegisterOperand,
};
pub use registers::{
    ClassInfo, Half, PhysicalRegister, Register, RegisterClass, RegisterFile, RegisterInfo, Units, VirtualRegister,
};
