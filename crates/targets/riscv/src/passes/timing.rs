//! The processor that the shared scheduler plans for: in order, with two instructions in a cycle.
//!
//! Most small RISC-V cores are like that or simpler, and a core that reorders loses nothing by it.

use seldag_machine::{Description, Opcode};
use seldag_machine::{InstructionData, Properties, Resources, Scheduling};

use crate::isa::descriptions;
use crate::isa::registers::FLOAT;
use crate::isa::table::op::*;
use crate::isa::vector::table as vector_table;
use crate::passes::hooks::Machine;

const ISSUE_SLOT: u32 = 0;
const MEMORY_PORT: u32 = 1;

const LOAD_CYCLES: u8 = 3;
const MULTIPLY_CYCLES: u8 = 3;
const FLOAT_CYCLES: u8 = 4;
const DIVIDE_CYCLES: u8 = 16;

impl Scheduling for Machine {
    fn cycle_resources(&self) -> Resources {
        Resources::NONE.with(ISSUE_SLOT, 2).with(MEMORY_PORT, 1)
    }

    fn resources(&self, data: &InstructionData) -> Resources {
        let Some(description) = description(data.opcode) else { return Resources::NONE };
        let accesses = description.properties.intersects(Properties::LOADS | Properties::STORES);
        Resources::NONE.with(ISSUE_SLOT, 1).with(MEMORY_PORT, accesses.into())
    }

    fn latency(&self, producer: &InstructionData, _: &InstructionData, _: usize) -> Option<u8> {
        let description = description(producer.opcode)?;
        match producer.opcode {
            MUL | MULW | MULH | MULHU | MULHSU => Some(MULTIPLY_CYCLES),
            DIV | DIVU | REM | REMU | DIVW | DIVUW | REMW | REMUW => Some(DIVIDE_CYCLES),
            FDIV_S | FDIV_D | FSQRT_S | FSQRT_D => Some(DIVIDE_CYCLES),
            _ if description.properties.contains(Properties::LOADS) => Some(LOAD_CYCLES),
            _ if description.results == [FLOAT] => Some(FLOAT_CYCLES),
            _ => None,
        }
    }
}

fn description(opcode: Opcode) -> Option<&'static Description> {
    if vector_table::is_vector(opcode) {
        Some(vector_table::describe(opcode))
    } else {
        descriptions::of(opcode)
    }
}
