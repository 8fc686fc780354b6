//! Which physical registers are live where, after allocation. One pass over the code, then a
//! worklist over blocks.

use seldag_base::{BitSet, IndexVec};

use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::registers::Units;

/// The units that are live into each block. Reserved ones always are.
#[derive(Clone, Debug)]
pub struct Liveness {
    live_in: IndexVec<Block, Units>,
    at_return: Units,
}

impl Liveness {
    /// For a function that has its prologue and epilogues, so that every return reads the
    /// callee-saved registers.
    pub fn new(function: &Function) -> Self {
        Self::solve(
            function,
            function.tables.registers.callee_saved | function.frame.also_preserved,
        )
    }

    /// For a function whose frame is not laid out yet.
    pub fn before_frame(function: &Function) -> Self {
        Self::solve(function, Units::NONE)
    }

    fn solve(function: &Function, at_return: Units) -> Self {
        let cfg = function.cfg();
        let reserved = always_live(function);
        let mut liveness =
            Self { live_in: IndexVec::filled(reserved, function.blocks.len()), at_return };
        let mut written = IndexVec::filled(Units::NONE, function.blocks.len());
        for &block in &function.layout {
            // After a call that does not return, an unwinder may still want the caller's registers.
            if function.blocks[block].successors.is_empty() {
                liveness.live_in[block] |= at_return;
            }
            let mut live = liveness.live_in[block];
            let mut overwritten = Units::NONE;
            for instruction in function.instructions_backwards(block) {
                let (reads, writes) = liveness.effect(function, instruction);
                live = live & !writes | reads;
                overwritten |= writes;
            }
            liveness.live_in[block] = live | reserved;
            written[block] = overwritten & !reserved;
        }
        let mut pending = cfg.reverse_postorder().to_vec();
        let mut is_done = BitSet::new(function.blocks.len());
        while let Some(block) = pending.pop() {
            is_done.insert(block);
            for &from in cfg.predecessors(block) {
                let live = liveness.live_in[from] | liveness.live_in[block] & !written[from];
                let has_grown = live != liveness.live_in[from];
                liveness.live_in[from] = live;
                if has_grown && is_done.contains(from) {
                    is_done.remove(from);
                    pending.push(from);
                }
            }
        }
        liveness
    }

    /// What `instruction` reads, and what it surely overwrites, reserved registers included.
    #[inline(always)]
    fn effect(&self, function: &Function, instruction: Instruction) -> (Units, Units) {
        let data = &function[instruction];
        let description = function.describe(instruction);
        let mut reads = function.units_of(data.uses());
        let mut writes = function.units_of(data.definitions());
        reads |= description.implicit_uses;
        if description.properties.contains(Properties::RETURN) {
            reads |= self.at_return;
        }
        // A conditional instruction may not run, so its clobbers end no live range.
        if !description.properties.contains(Properties::CONDITIONAL) {
            writes |= function.units_clobbered(description);
        }
        (reads, writes)
    }

    /// The registers that are live where `block` starts.
    pub fn live_in(&self, block: Block) -> Units {
        self.live_in[block]
    }

    /// What any successor needs.
    pub fn live_out(&self, function: &Function, block: Block) -> Units {
        function.successors(block).fold(always_live(function), |live, to| live | self.live_in[to])
    }

    /// What is live before `instruction`, given what is live after it.
    pub fn before(&self, function: &Function, instruction: Instruction, after: Units) -> Units {
        let (reads, writes) = self.effect(function, instruction);
        after & !(writes & !always_live(function)) | reads
    }
}

fn always_live(function: &Function) -> Units {
    (function.tables.registers.reserved | function.frame.reserved) & !function.loop_registers
}
