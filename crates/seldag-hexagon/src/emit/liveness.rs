//! Which physical registers are live into each block.
//!
//! A backward sweep over the layout is repeated until nothing changes. If that takes too long, every register is
//! taken to be live, which only costs the packetizer some freedom.

use seldag_base::IndexVec;
use seldag_machine::{Block, Function, Goal, Instruction, Operand, Properties, Units};

use crate::TABLES;
use crate::registers::{self, FP, LR, SP};

const MOST_SWEEPS: usize = 24;
const EVERYTHING: Units = Units(u128::MAX);

pub struct Liveness {
    live_in: IndexVec<Block, Units>,
}

impl Liveness {
    pub fn new(function: &Function) -> Self {
        let unknown = || Self { live_in: IndexVec::filled(EVERYTHING, function.blocks.len()) };
        if function.goal == Goal::CompileTime {
            return unknown();
        }
        let summarize = |&block: &Block| {
            function.instructions_backwards(block).fold((Units::NONE, Units::NONE), |(used, killed), instruction| {
                let (uses, kills) = uses_and_kills(function, instruction);
                (uses | (used & !kills), killed | kills)
            })
        };
        let summaries: Vec<_> = function.layout.iter().map(summarize).collect();
        let mut liveness = Self { live_in: IndexVec::filled(Units::NONE, function.blocks.len()) };
        for _ in 0..MOST_SWEEPS {
            let mut is_changed = false;
            for (&block, &(used, killed)) in function.layout.iter().zip(&summaries).rev() {
                let live = used | (liveness.live_out(function, block) & !killed) | always_live();
                is_changed |= std::mem::replace(&mut liveness.live_in[block], live) != live;
            }
            if !is_changed {
                return liveness;
            }
        }
        unknown()
    }

    fn live_out(&self, function: &Function, block: Block) -> Units {
        // Where a block ends in a call that does not return, an unwinder may still want the caller's registers.
        let live = function.successors(block).map(|successor| self.live_in[successor]).reduce(Units::union);
        live.unwrap_or(TABLES.registers.callee_saved)
    }

    /// What is live where a branch or a return leads.
    pub fn when_taken(&self, function: &Function, exit: Instruction) -> Units {
        match function[exit].uses().iter().find_map(Operand::block) {
            Some(target) => self.live_in[target],
            None if function.describe(exit).properties.contains(Properties::RETURN) => {
                uses_and_kills(function, exit).0 | always_live()
            }
            None => EVERYTHING,
        }
    }

    /// What is live after one of the last instructions of a block, whichever way it goes.
    pub fn after(&self, function: &Function, instruction: Instruction) -> Units {
        let rest = std::iter::successors(function.next(instruction), |&later| function.next(later));
        let live_out = function.block_of(instruction).map_or(EVERYTHING, |block| self.live_out(function, block));
        rest.fold(live_out, |live, later| live | uses_and_kills(function, later).0)
    }
}

/// The link register is reserved too, but is dead between its save and its restore.
fn always_live() -> Units {
    TABLES.registers.reserved & !registers::units(LR)
}

/// What a callee may change.
pub fn call_clobbers() -> Units {
    !(TABLES.registers.callee_saved | registers::units(SP) | registers::units(FP))
}

pub fn units_of(operands: &[Operand]) -> Units {
    operands.iter().filter_map(Operand::physical_register).fold(Units::NONE, |all, one| all | registers::units(one))
}

fn uses_and_kills(function: &Function, instruction: Instruction) -> (Units, Units) {
    let (data, description) = (&function[instruction], function.describe(instruction));
    let has = |properties| description.properties.intersects(properties);
    let mut uses = description.implicit_uses | units_of(data.uses());
    if has(Properties::RETURN) {
        uses |= TABLES.registers.callee_saved;
    }
    let clobbers = if has(Properties::CALL) { call_clobbers() } else { Units::NONE };
    let definitions = description.implicit_definitions | units_of(data.definitions()) | clobbers;
    (uses, if has(Properties::CONDITIONAL) { Units::NONE } else { definitions })
}
