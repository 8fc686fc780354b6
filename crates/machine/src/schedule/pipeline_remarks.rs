//! Says why a loop was or was not pipelined. It runs only if remarks are wanted.

use std::fmt;

use seldag_base::{Topic, Verdict};

use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction, Origin};
use crate::target::hooks::MachineTarget;

/// Why a loop is not pipelined.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    NoneOnTarget,
    HasInnerLoop,
    NoHardwareLoop,
    HasBranches,
    FewTrips,
    /// It has no phi, or no set-up just before it.
    OddShape,
    TooShort,
    /// With the most instructions that it may have.
    TooLong(usize),
    Unmovable(Instruction),
    /// A trip is expected to take `plain` cycles as it is, and would need `least`.
    Resources {
        plain: i32,
        least: i32,
    },
    Recurrence {
        plain: i32,
    },
    TooManyStages,
    Registers,
    NoSchedule,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NoneOnTarget => write!(out, "only hardware loops are, and this target has none"),
            Self::HasInnerLoop => write!(out, "it contains another loop"),
            Self::NoHardwareLoop => write!(out, "it is not a hardware loop"),
            Self::HasBranches => write!(out, "its body has branches"),
            Self::FewTrips => write!(out, "it is expected to run too few trips"),
            Self::OddShape => write!(out, "no register carries a value into it and round it"),
            Self::TooShort => write!(out, "it has fewer than two instructions"),
            Self::TooLong(most) => write!(out, "it has more than {most} instructions"),
            Self::Unmovable(_) => write!(out, "{{cause}} must keep its place"),
            Self::Resources { plain, least } => write!(
                out,
                "too little is to be gained, since its instructions fill the slots of {least} of \
                 the {plain} cycles of a trip"
            ),
            Self::Recurrence { plain } => write!(
                out,
                "each trip waits for the one before, through a register or through memory that \
                 may overlap, for nearly all of its {plain} cycles"
            ),
            Self::TooManyStages => write!(out, "its prologue and epilogue would be too long"),
            Self::Registers => write!(out, "overlapped trips would need too many registers"),
            Self::NoSchedule => write!(out, "no schedule was found that saves enough cycles"),
        }
    }
}

/// The branch that closes a loop, which has the line of the loop's statement.
pub(super) fn place(function: &Function, latch: Block) -> Option<Origin> {
    function.terminators(latch).find_map(|at| function[at].origin)
}

pub(super) fn note_miss(function: &mut Function, latch: Block, obstacle: Obstacle) {
    if !function.remarks.are_wanted() {
        return;
    }
    let place = place(function, latch);
    let text = format!("the loop is not pipelined: {obstacle}");
    function.remarks.add(Topic::Pipeline, Verdict::Missed, place, text);
    if let Obstacle::Unmovable(culprit) = obstacle {
        let cause = function[culprit].origin;
        function.remarks.blame(cause);
    }
}

/// Explains each loop that is not a hardware loop of one block.
pub(super) fn note_unfit_loops(function: &mut Function, target: &dyn MachineTarget) {
    let cfg = function.cfg();
    let loops = cfg.loops();
    let mut is_outer = vec![false; loops.iter().len()];
    // Inner loops come first.
    for current in loops.iter() {
        if let Some(parent) = loops.parent(current) {
            is_outer[parent.index()] = true;
        }
        let header = loops.header(current);
        let mut sources = cfg.predecessors(header).iter().copied();
        let Some(latch) = sources.find(|&from| loops.contains(current, from)) else { continue };
        let ends_in_hardware = |at: Instruction| target.ends_hardware_loop(function[at].opcode);
        let obstacle = if target.hardware_loops().is_none() || target.scheduling().is_none() {
            Obstacle::NoneOnTarget
        } else if is_outer[current.index()] {
            Obstacle::HasInnerLoop
        } else if !function.terminators(latch).any(ends_in_hardware) {
            Obstacle::NoHardwareLoop
        } else if latch != header {
            Obstacle::HasBranches
        } else {
            continue;
        };
        note_miss(function, latch, obstacle);
    }
}
