//! Shares the base register of accesses whose offsets do not fit their instructions.
//!
//! ```text
//!    if c goto b                   q = p + 4096
//! a: q = p + 4096                  if c goto b
//!    lw 8(q)            =>      a: lw 8(q)
//! b: r = p + 4096               b: sw 12(q)
//!    sw 12(r)
//! ```
//!
//! Selection adds the high part of such an offset at each access. Here one addition goes to the
//! block that dominates all of them, unless it would run more often there. Sorting the additions is
//! the cost.

use seldag_base::{AliasTables, Cfg};
use seldag_machine::{
    Block, Definitions, Frequencies, Function, Goal, Instruction, InstructionData, MachineTarget,
    Opcode, Operand, VirtualRegister,
};

use crate::isa::field::{LARGEST_SHORT, low_part};
use crate::isa::table::op::*;

/// How much more often the shared addition may run than all that it replaces.
const MAX_WASTE: f32 = 2.0;

#[derive(Clone, Copy)]
struct Addition {
    base: VirtualRegister,
    offset: i64,
    instruction: Instruction,
    /// What makes the offset, unless that is an immediate.
    constant: Option<Instruction>,
}

pub fn share_bases(function: &mut Function, _: &dyn MachineTarget, _: &AliasTables) {
    let may_be_high_part = |data: &InstructionData| match *data.uses() {
        [Operand::Immediate(number)] => data.opcode == LI && low_part(number) == 0 && number != 0,
        [_, Operand::Immediate(LARGEST_SHORT)] => data.opcode == ADDI,
        _ => false,
    };
    if !function.any_instruction(may_be_high_part) {
        return;
    }
    let cfg = function.cfg();
    let frequencies = Frequencies::new(function, &cfg);
    let mut additions = find_additions(function, &cfg);
    additions.sort_by_key(|addition| (addition.base, addition.offset));
    for group in
        additions.chunk_by(|one, other| (one.base, one.offset) == (other.base, other.offset))
    {
        if group.len() > 1 {
            share(function, &cfg, &frequencies, group);
        }
    }
}

/// They come in reverse postorder.
fn find_additions(function: &Function, cfg: &Cfg<Block>) -> Vec<Addition> {
    let definitions = Definitions::new(function);
    let mut additions = Vec::new();
    for &block in cfg.reverse_postorder() {
        for instruction in function.instructions(block) {
            additions.extend(as_addition(function, &definitions, instruction));
        }
    }
    additions
}

fn as_addition(
    function: &Function,
    definitions: &Definitions,
    instruction: Instruction,
) -> Option<Addition> {
    let data = &function[instruction];
    let (ADD | ADDI, &[base, added]) = (data.opcode, data.uses()) else { return None };
    let base = base.virtual_register()?;
    if added == Operand::Immediate(LARGEST_SHORT) {
        return Some(Addition { base, offset: LARGEST_SHORT, instruction, constant: None });
    }
    let constant = definitions.of(added).filter(|&constant| function[constant].opcode == LI)?;
    let offset = function[constant].operands[1].immediate().filter(|&high| low_part(high) == 0)?;
    Some(Addition { base, offset, instruction, constant: Some(constant) })
}

fn share(function: &mut Function, cfg: &Cfg<Block>, frequencies: &Frequencies, group: &[Addition]) {
    let block_of = |addition: &Addition| function.block_of(addition.instruction).expect("it stays");
    let first = group[0];
    let mut home = block_of(&first);
    let mut runs = 0.0;
    for block in group.iter().map(block_of) {
        home = cfg.dominators().common(home, block);
        runs += frequencies[block];
    }
    if function.goal == Goal::Speed && frequencies[home] > MAX_WASTE * runs {
        return;
    }
    if home != block_of(&first) {
        let position = function.before_terminators(home);
        // Something else may read the old constant, in any block that its own dominates.
        if let Some(constant) = first.constant {
            let mut data = function[constant].clone();
            data.operands[0] = function.add_register(function.class_of(data.operands[0])).into();
            function[first.instruction].operands[2] = data.operands[0];
            function.insert(position, data);
        }
        function.move_to(first.instruction, position);
    }
    let sum = function[first.instruction].operands[0];
    for other in &group[1..] {
        let data = &mut function[other.instruction];
        data.opcode = Opcode::COPY;
        data.operands.truncate(1);
        data.operands.push(sum);
    }
}
