//! How RISC-V calls outlined code: through `t0`, which the ABI names as the alternate link register.

use seldag_machine::{AddressId, InstructionData, Operand, Outlining, PhysicalRegister};

use crate::emit::encoded_bytes;
use crate::isa::constants;
use crate::isa::registers::{RA, T0, T1};
use crate::isa::subtarget::Features;
use crate::isa::table::op::*;
use crate::passes::hooks::Machine;

impl Outlining for Machine {
    fn bytes(&self, data: &InstructionData) -> Option<u32> {
        let names = |register: PhysicalRegister| data.uses().contains(&register.into());
        let shortest = if self.subtarget.has(Features::ZCA) { 2 } else { 4 };
        match (data.opcode, data.uses()) {
            // A call of outlined code may have replaced it.
            _ if names(RA) => None,
            // A tail call goes through `t1`.
            (CALL, [Operand::Address(_), ..]) if !names(T1) => {
                Some(self.call_and_return_bytes()[0])
            }
            (LI, [Operand::Immediate(-32..32)]) => Some(shortest),
            (LI, &[Operand::Immediate(number)]) => {
                Some(4 * constants::shortest(number, self.subtarget).len() as u32)
            }
            (CM_MVSA01 | CM_MVA01S, _) => Some(2),
            (LA, _) => Some(8),
            (ZERO_EXTEND, _) => Some(2 * shortest),
            (MOVE_UNLESS | MOVE_FLOAT_UNLESS, _) => Some(4 + shortest),
            _ => encoded_bytes(data, self.subtarget),
        }
    }

    fn link_register(&self) -> PhysicalRegister {
        T0
    }

    fn call_outlined(&self, callee: AddressId) -> InstructionData {
        InstructionData::new(CALL_OUTLINED, &[], &[Operand::Address(callee)])
    }

    fn return_from_outlined(&self) -> InstructionData {
        InstructionData::new(RETURN_FROM_OUTLINED, &[], &[])
    }

    fn as_tail_call(&self, call: &InstructionData) -> InstructionData {
        InstructionData::new(TAIL, &[], call.uses())
    }

    fn call_and_return_bytes(&self) -> [u32; 2] {
        let call = if self.subtarget.has(Features::RELAX) { 4 } else { 8 };
        [call, if self.subtarget.has(Features::ZCA) { 2 } else { 4 }]
    }
}
