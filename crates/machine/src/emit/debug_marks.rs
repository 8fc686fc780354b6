//! Maps finished code to the IR instructions that it came from, for the line table. Where
//! variables are followed, it also lists all the packets.
//!
//! No pass that shapes the code reads any of it. One pass over the instructions.

use seldag_base::BitSet;
use seldag_object::dwarf::CodeStep;

use crate::ir::debug::Debugging;
use crate::ir::description::Properties;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction, Origin};

/// From one packet up to the next mark, the code counts as made from one IR instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    /// A position among all the packets of the function.
    pub packet: usize,
    /// That IR instruction.
    pub origin: Origin,
    /// Whether a debugger should stop here on entering the function.
    pub ends_prologue: bool,
}

impl Function {
    /// Those of a target without packets. Empty without debug information.
    pub fn marks(&self) -> Marks {
        let Some(debugging) = &self.debugging else { return Marks::default() };
        let mut marker = Marker::new(self, debugging);
        let is_entered = self.entered_blocks();
        for &block in &self.layout {
            if is_entered[block] {
                marker.block(block);
            }
            for instruction in self.instructions(block) {
                marker.packet([instruction].into_iter());
            }
        }
        marker.finish()
    }
}

/// The places in a function's code that its debug information refers to.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// The packets that need [a label](Function::packet_label), by their positions in order.
    pub labelled: Vec<usize>,
    pub(super) rows: Vec<Mark>,
    pub(super) steps: Vec<CodeStep>,
}

/// Chooses the marks, given the code in order. Where a target has no packets, each instruction is
/// one.
pub struct Marker<'a> {
    function: &'a Function,
    located: &'a BitSet<Origin>,
    marks: Vec<Mark>,
    /// Given if variables are followed.
    steps: Option<Vec<CodeStep>>,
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
            steps: function.value_notes().map(|_| Vec::new()),
            packets: 0,
            is_past_prologue: false,
            block_start: None,
        }
    }

    /// The next packet starts `block`, which is [entered](Function::entered_blocks).
    pub fn block(&mut self, block: Block) {
        if let Some(steps) = &mut self.steps {
            steps.push(CodeStep::Block(block.index()));
        }
        self.block_start = self.is_past_prologue.then_some(self.packets);
    }

    /// The last packet also stands for `instruction`, which has no operation in it.
    pub fn also(&mut self, instruction: Instruction) {
        if let Some(steps) = &mut self.steps {
            steps.push(CodeStep::Member(instruction.index()));
        }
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
        let chosen = jump.or_else(|| members.clone().filter_map(origin).max());
        if let Some(steps) = &mut self.steps {
            let label = function.packet_label(packet);
            steps.push(CodeStep::Packet { label, origin: chosen.map(Origin::index) });
            steps.extend(members.clone().map(|member| CodeStep::Member(member.index())));
        }
        let Some(chosen) = chosen else { return };
        // A debugger that stops after the prologue expects the parameters in their slots.
        let ends_prologue = !self.is_past_prologue
            && (jump.is_some() || having(Properties::STORES).all(|store| origin(store).is_some()));
        self.is_past_prologue |= ends_prologue;
        let packet = self.block_start.take().unwrap_or(packet);
        if ends_prologue || self.marks.last().is_none_or(|last| last.origin != chosen) {
            self.marks.push(Mark { packet, origin: chosen, ends_prologue });
        }
    }

    /// A variable may change its place at any packet, so then all get a label.
    pub fn finish(self) -> Marks {
        let labelled = match self.steps {
            Some(_) => (0..self.packets).collect(),
            None => self.marks.iter().map(|mark| mark.packet).collect(),
        };
        Marks { labelled, rows: self.marks, steps: self.steps.unwrap_or_default() }
    }
}
