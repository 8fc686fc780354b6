//! Expands the select that if-conversion makes.
//!
//! ```text
//! r = SELECT_IF_SET c, x, y     =>     r = or (czero.eqz x, c), (czero.nez y, c)
//! ```

use seldag_machine::{Function, Instruction, InstructionData, Position};

use crate::isa::registers::INTEGER;
use crate::isa::table::op::*;

pub fn expand(function: &mut Function, select: Instruction) {
    let [result, test, if_set, if_zero] = function[select].operand_array();
    let origin = function[select].origin;
    let mut kept = Vec::new();
    for (opcode, value) in [(CZERO_EQZ, if_set), (CZERO_NEZ, if_zero)] {
        let register = function.add_register(INTEGER).into();
        let data = InstructionData::new(opcode, &[register], &[value, test]);
        function.insert(Position::Before(select), InstructionData { origin, ..data });
        kept.push(register);
    }
    function[select] = InstructionData { origin, ..InstructionData::new(OR, &[result], &kept) };
}
