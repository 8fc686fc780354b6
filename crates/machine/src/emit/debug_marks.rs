//! Maps finished code to the IR instructions that it came from, for the line table.
//!
//! No pass that shapes the code reads any of it. One pass over the instructions.

use seldag_base::BitSet;

use crate::ir::debug::Debugging;
use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::{Instruction, Origin};

/// From one packet up to the next mark, the code counts as made from one IR instruction.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    /// A position among all the packets of the function.
    pub packet: usize,
    /// That IR instruction.
    pub origin: Origin,
    /// Whether a debugger should stop here on entering the function.
    pub ends_prologue: bool,
}

impl Function {
    /// Where rows of the line table may start, on a target without packets. Empty without debug
    /// information.
    pub fn marks(&self) -> Vec<Mark> {
        let Some(debugging) = &self.debugging else { return Vec::new() };
        let mut marker = Marker::new(self, debugging);
        let is_entered = self.entered_blocks();
        for &block in &self.layout {
            if is_entered[block] {
                marker.block();
            }
            for instruction in self.instructions(block) {
                marker.packet([instruction].into_iter());
            }
        }
        marker.finish()
    }
}

/// Chooses the marks, given the code in order. Where a target has no packets, each instruction is
/// one.
pub struct Marker<'a> {
    function: &'a Function,
    located: &'a BitSet<Origin>,
    marks: Vec<Mark>,
    packets: usize,
    is_past_prologue: bool,
    /// Where the open block starts, until it has a mark. Its reloads and copies belong with what
    /// follows them.
    block_start: Option<usize>,
}

impl<'a> Marker<'a> {
    /// One at the start of the function.
    pub fn new(function: &'a Function, Debugging { located, .. }: &'a Debugging) -> Self {
        Self {
            function,
            located,
            marks: Vec::new(),
            packets: 0,
            is_past_prologue: false,
            block_start: None,
        }
    }

    /// The next packet is the target of a branch.
    pub fn block(&mut self) {
        self.block_start = self.is_past_prologue.then_some(self.packets);
    }

    /// The next packet has these instructions.
    pub fn packet(&mut self, members: impl Iterator<Item = Instruction> + Clone) {
        let function = self.function;
        let packet = self.packets;
        self.packets += 1;
        let origin = |member: Instruction| {
            function[member].origin.filter(|&origin| self.located.contains(origin))
        };
        let having =
            |property| members.clone().filter(move |&member| function.has(member, property));
        // A backtrace looks up the packet of a call, so the call has the first claim on it.
        let jumps = having(Properties::CALL)
            .chain(having(Properties::BRANCH))
            .chain(having(Properties::RETURN));
        let jump = jumps.filter_map(origin).next();
        let Some(chosen) = jump.or_else(|| members.clone().filter_map(origin).max()) else {
            return;
        };
        // A debugger that stops after the prologue expects the parameters in their slots.
        let ends_prologue = !self.is_past_prologue
            && (jump.is_some() || having(Properties::STORES).all(|store| origin(store).is_some()));
        self.is_past_prologue |= ends_prologue;
        let packet = self.block_start.take().unwrap_or(packet);
        if ends_prologue || self.marks.last().is_none_or(|last| last.origin != chosen) {
            self.marks.push(Mark { packet, origin: chosen, ends_prologue });
        }
    }

    /// The marks, in the order of the code.
    pub fn finish(self) -> Vec<Mark> {
        self.marks
    }
}
