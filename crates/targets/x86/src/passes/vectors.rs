//! Expands the pseudo-instructions of vectors, and clears the high halves of the `ymm` registers
//! before other code runs. While those are in use, code without AVX is slow on Intel's processors.
//!
//! ```text
//! xmm0 = LOW_HALF ymm0
//! RET xmm0                 =>     VZEROUPPER
//!                                 RET xmm0
//! ```
//!
//! Linear.

use seldag_base::{AliasTables, BitSet};
use seldag_machine::{
    Block, Function, Goal, Instruction, InstructionData, MachineTarget, Operand, Position,
    Properties,
};

use crate::isa::registers::{self, YMM, xmm};
use crate::isa::table::op::*;
use crate::passes::halves;

pub fn finish_vectors(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    let has_ymm = function.classes.iter().any(|&class| class == YMM);
    if (has_ymm || !function.assemblies.is_empty()) && function.any_instruction(names_ymm) {
        clear_high_halves(function);
    }
    let is_pseudo = |data: &InstructionData| {
        matches!(data.opcode, ZERO_YMM | ONES_XMM | ONES_YMM | LOW_HALF | AS_LOW_HALF)
    };
    if !function.any_instruction(is_pseudo) {
        return;
    }
    let mut pseudos = function.all_instructions();
    pseudos.retain(|&at| is_pseudo(&function[at]));
    let is_move = |&pseudo: &Instruction| matches!(function[pseudo].opcode, LOW_HALF | AS_LOW_HALF);
    if function.goal != Goal::CompileTime && pseudos.iter().any(is_move) {
        halves::bypass_moves(function);
        pseudos.retain(|&pseudo| function.block_of(pseudo).is_some());
    }
    for pseudo in pseudos {
        expand(function, pseudo);
    }
}

fn names_ymm(data: &InstructionData) -> bool {
    let is_ymm = |register| registers::class(register) == YMM;
    data.operands.iter().any(|operand| operand.physical_register().is_some_and(is_ymm))
}

fn low_half(operand: Operand) -> Operand {
    xmm(registers::number(operand.physical_register().expect("it is allocated"))).into()
}

fn expand(function: &mut Function, pseudo: Instruction) {
    let data = &function[pseudo];
    let result = data.operands[0];
    let low = low_half(result);
    // With AVX, whatever writes the low half clears the high one.
    let real = match data.opcode {
        ZERO_YMM => InstructionData::new(XORPS_XX, &[low], &[low; 2]),
        ONES_XMM => InstructionData::new(PCMPEQD_XX, &[result], &[result; 2]),
        ONES_YMM => InstructionData::new(PCMPEQD_YY, &[result], &[result; 2]),
        _ if low_half(data.operands[1]) == low => return function.remove(pseudo),
        _ => InstructionData::new(MOVAPS_XX, &[low], &[low_half(data.operands[1])]),
    };
    function[pseudo] = InstructionData { origin: data.origin, ..real };
}

/// Follows whether high halves may be in use through `block`, and tells whether they are at its
/// end. `exits` gains the calls and returns that need them cleared.
fn follow(
    function: &Function,
    block: Block,
    mut is_dirty: bool,
    exits: &mut Vec<Instruction>,
) -> bool {
    for instruction in function.instructions(block) {
        if names_ymm(&function[instruction]) {
            is_dirty = true;
        } else if is_dirty && function.has(instruction, Properties::CALL | Properties::RETURN) {
            exits.push(instruction);
            is_dirty = false;
        }
    }
    is_dirty
}

fn clear_high_halves(function: &mut Function) {
    let mut starts_dirty = BitSet::new(function.blocks.len());
    let mut pending = function.layout.clone();
    while let Some(block) = pending.pop() {
        if follow(function, block, starts_dirty.contains(block), &mut Vec::new()) {
            for successor in function.successors(block) {
                if starts_dirty.insert(successor) {
                    pending.push(successor);
                }
            }
        }
    }
    let mut exits = Vec::new();
    for &block in &function.layout {
        follow(function, block, starts_dirty.contains(block), &mut exits);
    }
    for exit in exits {
        function.insert(Position::Before(exit), InstructionData::new(VZEROUPPER, &[], &[]));
    }
}
