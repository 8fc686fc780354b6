//! What seldag asks of a target, from its triple to its output.
//!
//! A [`Target`] stands for an architecture. Given a function's [`Settings`] it makes a
//! [`FunctionTarget`], which has the hooks for the DAG phases and the machine passes, and emits the
//! code.

#![deny(missing_docs)]

mod c_abi;
mod declare;
mod emission;
mod hooks;
mod printer;

pub use c_abi::{
    CConvention, CDataModel, CLayout, CListPlace, CPassing, CPlan, CSavedRegister, CScalar, CShape,
    CVariadic,
};
pub use emission::{AssemblyError, Emission, Output, PacketListing, PacketMember};
pub use hooks::{FunctionTarget, Settings, Target};
pub use printer::Printer;
#[doc(hidden)]
pub use seldag_machine::{Description, Opcode as MachineOpcode, PhysicalRegister, RegisterInfo};

/// What the writers of object files and assembly text need to know about a target.
pub use seldag_object::Target as ObjectFormat;
pub use seldag_object::{Linker, SmallData};
