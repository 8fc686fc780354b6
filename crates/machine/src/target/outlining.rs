//! The hooks with which repeated code becomes a function of its own.

use crate::ir::ids::AddressId;
use crate::ir::instruction::InstructionData;
use crate::ir::registers::PhysicalRegister;

/// How outlined code is called, and what that costs. It enables the pass `outline`.
pub trait Outlining {
    /// The bytes of `data` once it is linked, unless it must stay in its function. Only direct calls
    /// may be outlined.
    fn bytes(&self, data: &InstructionData) -> Option<u32>;

    /// A caller-saved register that can hold a return address. The usual one may be in use, since a
    /// leaf does not save it.
    fn link_register(&self) -> PhysicalRegister;

    /// The call that changes nothing but the [link register](Self::link_register).
    fn call_outlined(&self, callee: AddressId) -> InstructionData;

    /// The return through that register.
    fn return_from_outlined(&self) -> InstructionData;

    /// The jump that lets the callee of `call` return to the caller's caller.
    fn as_tail_call(&self, call: &InstructionData) -> InstructionData;

    /// The bytes of any of these calls, and of that return.
    fn call_and_return_bytes(&self) -> [u32; 2];
}
