//! RISC-V's stores of zero, as the shared pass that merges neighbouring accesses sees them.
//!
//! No other access gains: registers have no pairs, and a wider constant costs more instructions than
//! the store that it saves.

use seldag_machine::{AccessMerging, InstructionData, Opcode, Operand, PlainAccess};

use crate::isa::table::op::*;
use crate::passes::hooks::Machine;

/// By the logarithm of their size.
const STORES: [Opcode; 4] = [SB, SH, SW, SD];

impl AccessMerging for Machine {
    fn as_plain_access(&self, data: &InstructionData) -> Option<PlainAccess> {
        let &[value @ Operand::Immediate(0), base, Operand::Immediate(offset)] = data.uses() else {
            return None;
        };
        let log_size = STORES.iter().position(|&store| store == data.opcode)?;
        Some(PlainAccess { base, offset, size: 1 << log_size, is_store: true, value })
    }

    fn plain_access(&self, access: PlainAccess) -> Option<InstructionData> {
        if access.size > self.subtarget.word().bytes() {
            return None;
        }
        let uses = [access.value, access.base, Operand::Immediate(access.offset)];
        Some(InstructionData::new(STORES[access.size.ilog2() as usize], &[], &uses))
    }
}
