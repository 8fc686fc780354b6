//! Hands the counter of a loop to the hardware, which then closes the loop without an instruction.
//!
//! ```text
//!                                        set up loop, count
//! loop: n = phi count, m           loop: ...
//!       ...                  =>          end loop
//!       m = n - 1
//!       if m != 0 goto loop
//! ```
//!
//! The loop must be [counted](crate::BlockData::is_counted) and have no calls. Innermost loops take
//! the target's first hardware loop, those around them its second, and so on. Linear.

use seldag_base::{Cfg, IndexVec, Loop, Loops, Topic, Verdict};

use super::dce::remove_dead_code;
use crate::analysis::def_use::Definitions;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::{InstructionData, Operand};
use crate::ir::registers::Units;
use crate::target::hardware_loops::HardwareLoops;
use crate::target::hooks::MachineTarget;

/// What a loop contains, with its inner loops.
#[derive(Clone, Copy, Default)]
struct LoopContents {
    /// The physical registers that the loop may change.
    written: Units,
    /// How deep hardware loops nest inside it.
    level: u32,
}

/// A loop that runs `count` times, and whose latch ends in `branch` and `jump`.
struct CountedLoop {
    preheader: Block,
    count: Operand,
    branch: Instruction,
    jump: Instruction,
    exit: Block,
}

/// Why a counted loop stays as it is.
#[derive(Clone, Copy)]
enum Obstacle {
    LostCounter,
    TooDeep,
    RegistersTaken(Units),
}

/// Turns counted loops into hardware loops.
pub fn form_hardware_loops(function: &mut Function, target: &dyn MachineTarget) {
    let Some(hardware) = target.hardware_loops() else { return };
    if !function.layout.iter().any(|&block| function.blocks[block].is_counted) {
        return;
    }
    let cfg = function.cfg();
    let loops = cfg.loops();
    let definitions = Definitions::new(function);
    let mut contents = own_contents(function, loops);

    // Inner loops come first, so a loop's contents are complete when it is visited.
    for current in loops.iter() {
        let LoopContents { written, mut level } = contents[current];
        let header = loops.header(current);
        let counted =
            match_counted_loop(function, hardware, &definitions, header, cfg.predecessors(header))
                .filter(|counted| !loops.contains(current, counted.preheader));
        let outcome = counted.ok_or(Obstacle::LostCounter).and_then(|counted| {
            let definition = definitions.data(function, counted.count);
            let [set_up, end] = hardware
                .hardware_loop(level, header, counted.count, definition)
                .ok_or(Obstacle::TooDeep)?;
            let registers = function.tables.describe(set_up.opcode).implicit_definitions;
            if registers.intersects(written | function.frame.reserved) {
                return Err(Obstacle::RegistersTaken(registers));
            }
            let origin = function[counted.branch].origin;
            let position = function.before_terminators(counted.preheader);
            function.insert(position, InstructionData { origin, ..set_up });
            function[counted.branch] = InstructionData { origin, ..end };
            function[counted.jump] = InstructionData { origin, ..target.jump(counted.exit) };
            function.loop_registers |= registers;
            level += 1;
            Ok(())
        });
        if function.remarks.are_wanted() {
            explain(function, &cfg, current, outcome);
        }
        if let Some(parent) = loops.parent(current) {
            contents[parent].written |= written;
            contents[parent].level = contents[parent].level.max(level);
        }
    }
    // The old counters are now dead, unless the body reads them.
    remove_dead_code(function, target);
}

/// Says what has become of a loop that was counted. The pass `prepare` speaks for the others.
fn explain(function: &mut Function, cfg: &Cfg<Block>, of: Loop, outcome: Result<(), Obstacle>) {
    let loops = cfg.loops();
    let is_latch = |&block: &Block| loops.contains(of, block) && function.blocks[block].is_counted;
    let Some(latch) = cfg.predecessors(loops.header(of)).iter().copied().find(is_latch) else {
        return;
    };
    let place = function.terminators(latch).find_map(|at| function[at].origin);
    let Err(obstacle) = outcome else {
        let text = "the loop is a hardware loop";
        return function.remarks.add(Topic::HardwareLoops, Verdict::Passed, place, text);
    };
    let mut culprit = None;
    let reason = match obstacle {
        Obstacle::LostCounter => "its branch no longer tests its counter".into(),
        Obstacle::TooDeep => "the loops within it take all of the target's".into(),
        Obstacle::RegistersTaken(registers) => {
            let blocks = function.layout.iter().filter(|&&block| loops.contains(of, block));
            let mut members = blocks.flat_map(|&block| function.instructions(block));
            culprit = members.find(|&at| may_write(function, at).intersects(registers));
            match culprit {
                Some(culprit) => {
                    format!("{} may change the counter", function.name_as_cause(culprit))
                }
                None => "the function reserves the counter's register".into(),
            }
        }
    };
    let text = format!("the loop is not a hardware loop: {reason}");
    let cause = culprit.and_then(|culprit| function[culprit].origin);
    function.remarks.add(Topic::HardwareLoops, Verdict::Missed, place, text);
    function.remarks.blame(cause);
}

/// The physical registers that `instruction` may change.
fn may_write(function: &Function, instruction: Instruction) -> Units {
    // A callee or inline assembly may run hardware loops of its own.
    let is_opaque = function.has(instruction, Properties::CALL)
        || function[instruction].opcode == Opcode::ASSEMBLY;
    if is_opaque { !Units::NONE } else { function.units_written(instruction) }
}

/// The contents of each loop, without those of its inner loops.
fn own_contents(function: &Function, loops: &Loops<Block>) -> IndexVec<Loop, LoopContents> {
    let mut contents = IndexVec::filled(LoopContents::default(), loops.iter().len());
    for &block in &function.layout {
        let Some(innermost) = loops.innermost(block) else { continue };
        for instruction in function.instructions(block) {
            contents[innermost].written |= may_write(function, instruction);
        }
    }
    contents
}

/// Matches a loop that counts a phi of `header` down, and leaves when that reaches zero.
fn match_counted_loop(
    function: &Function,
    hardware: &dyn HardwareLoops,
    definitions: &Definitions,
    header: Block,
    predecessors: &[Block],
) -> Option<CountedLoop> {
    let &[first, second] = predecessors else { return None };
    let (preheader, latch) =
        if function.only_jump(first) == Some(header) { (first, second) } else { (second, first) };
    if function.only_jump(preheader) != Some(header) || !function.blocks[latch].is_counted {
        return None;
    }
    let [branch, jump] = function.two_way_branch(latch)?;
    let countdown = hardware.as_countdown(function, definitions, &function[branch])?;
    let repeats_if_taken = function[branch].target() == Some(header);
    if countdown.is_taken_at_zero == repeats_if_taken {
        return None; // It repeats at zero, instead of leaving.
    }

    let phi = definitions.of(countdown.before)?;
    if function.block_of(phi) != Some(header)
        || function[phi].opcode != Opcode::PHI
        || function[phi].incoming_from(latch) != Some(countdown.after)
    {
        return None;
    }
    let count = function[phi].incoming_from(preheader)?;
    let leaving = if repeats_if_taken { jump } else { branch };
    let exit = function[leaving].target()?;
    Some(CountedLoop { preheader, count, branch, jump, exit })
}
