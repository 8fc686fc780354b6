//! Lets an instruction with two results serve a later one that wants either.
//!
//! ```text
//! q, _ = DIVIDE x, y           q, t = DIVIDE x, y
//! _, r = DIVIDE x, y     =>    r = COPY t
//! ```
//!
//! So a quotient and its remainder take one division, the halves of a product one multiplication,
//! and a sum and its overflow one addition. It remembers a few of each block, so it is linear.

use seldag_base::AliasTables;
use seldag_machine::{Function, Instruction, InstructionData, MachineTarget, Opcode, Position};
use smallvec::SmallVec;

use crate::isa::table::op::*;

const MAX_REMEMBERED: usize = 4;

fn has_two_results(data: &InstructionData) -> bool {
    matches!(data.opcode, DIVIDE | MULTIPLY | WITH_FLAG)
}

/// Whether each result of `later` equals that of `earlier`.
fn repeats(later: &InstructionData, earlier: &InstructionData) -> bool {
    let uses = earlier.uses();
    let inputs = match earlier.opcode {
        opcode if opcode == later.opcode => uses,
        MULTIPLY if later.opcode == IMUL64_RR => &uses[1..],
        WITH_FLAG if later.opcode == uses[0].opcode() => &uses[2..],
        _ => return false,
    };
    inputs.iter().map(|input| input.untied()).eq(later.uses().iter().map(|used| used.untied()))
}

pub fn share_results(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    if !function.any_instruction(has_two_results) {
        return;
    }
    for block in function.layout.clone() {
        let mut recent = SmallVec::<[Instruction; MAX_REMEMBERED]>::new();
        let mut next = function.first(block);
        while let Some(instruction) = next {
            next = function.next(instruction);
            let data = &function[instruction];
            if let Some(&earlier) = recent.iter().find(|&&at| repeats(data, &function[at])) {
                for position in 0..data.definitions().len() {
                    let [to, from] =
                        [instruction, earlier].map(|at| function[at].operands[position]);
                    let copy = InstructionData::new(Opcode::COPY, &[to], &[from]);
                    function.insert(Position::Before(instruction), copy);
                }
                function.remove(instruction);
            } else if has_two_results(data) {
                if recent.len() == MAX_REMEMBERED {
                    recent.remove(0);
                }
                recent.push(instruction);
            }
        }
    }
}
