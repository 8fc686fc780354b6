//! Hands the counter of a loop to the hardware, which then closes the loop without an instruction.
//!
//! The loop must be [counted](crate::BlockData::is_counted) and have no calls. Innermost loops take
//! the target's first hardware loop, those around them its second, and so on. Linear.

use seldag_base::{IndexVec, Loop};

use super::Definitions;
use crate::{
    Block, Function, Instruction, InstructionData, MachineTarget, Opcode, Operand, Properties,
    Units,
};

#[derive(Clone, Copy, Default)]
struct Contents {
    /// The physical registers that the loop may change.
    written: Units,
    /// How deep hardware loops nest inside it.
    level: u32,
}

/// What a counted loop closes on.
struct Counter {
    preheader: Block,
    count: Operand,
    branch: Instruction,
    jump: Instruction,
    exit: Block,
}

pub fn form_hardware_loops(function: &mut Function, target: &dyn MachineTarget) {
    if !function.layout.iter().any(|&block| function.blocks[block].is_counted) {
        return;
    }
    let cfg = function.cfg();
    let (loops, definitions) = (cfg.loops(), Definitions::new(function));
    let mut contents: IndexVec<Loop, Contents> =
        IndexVec::filled(Contents::default(), loops.iter().len());
    for (block, around) in
        function.layout.iter().filter_map(|&block| Some((block, loops.innermost(block)?)))
    {
        for instruction in function.instructions(block) {
            let is_opaque = function.has(instruction, Properties::CALL)
                || function[instruction].opcode == Opcode::ASSEMBLY;
            contents[around].written |=
                if is_opaque { !Units::NONE } else { function.units_written(instruction) };
        }
    }
    for around in loops.iter() {
        let (Contents { written, mut level }, header) = (contents[around], loops.header(around));
        if let Some(counter) =
            find_counter(function, target, &definitions, header, cfg.predecessors(header))
            && !loops.contains(around, counter.preheader)
            && let Some([set_up, end]) = target.hardware_loop(
                level,
                header,
                counter.count,
                definitions.data(function, counter.count),
            )
            && let registers = function.tables.describe(set_up.opcode).implicit_definitions
            && !registers.intersects(written | function.frame.reserved)
        {
            let origin = function[counter.branch].origin;
            function.insert(
                function.before_terminators(counter.preheader),
                InstructionData { origin, ..set_up },
            );
            function[counter.branch] = InstructionData { origin, ..end };
            function[counter.jump] = InstructionData { origin, ..target.jump(counter.exit) };
            function.loop_registers |= registers;
            level += 1;
        }
        if let Some(outer) = loops.parent(around).map(|parent| &mut contents[parent]) {
            *outer = Contents { written: outer.written | written, level: outer.level.max(level) };
        }
    }
    super::dead_code::remove_dead_code(function, target);
}

fn find_counter(
    function: &Function,
    target: &dyn MachineTarget,
    definitions: &Definitions,
    header: Block,
    predecessors: &[Block],
) -> Option<Counter> {
    let &[first, second] = predecessors else { return None };
    let (preheader, latch) =
        if function.only_jump(first) == Some(header) { (first, second) } else { (second, first) };
    let [branch, jump] =
        function.two_way_branch(latch).filter(|_| function.blocks[latch].is_counted)?;
    let condition = target.condition(&function[branch])?;
    let is_zero = target.as_zero_test(definitions.data(function, condition.predicate)?)?;
    let (counter, step) = target.as_increment(
        definitions.data(function, is_zero.predicate).filter(|data| data.access.is_none())?,
    )?;
    let phi = definitions.of(counter).filter(|&phi| function.block_of(phi) == Some(header))?;
    let from = |block| {
        function[phi].incoming().find(|&(_, source)| source == block).map(|(value, _)| value)
    };
    let goes_on_if_taken = function[branch].target() == Some(header);
    let is_counter = function[phi].opcode == Opcode::PHI
        && function.only_jump(preheader) == Some(header)
        && step == -1
        && from(latch) == Some(is_zero.predicate)
        && (condition.sense == is_zero.sense) != goes_on_if_taken;
    let exit = function[if goes_on_if_taken { jump } else { branch }].target()?;
    is_counter.then_some(Counter { preheader, count: from(preheader)?, branch, jump, exit })
}
