//! Maps finished code to the IR instructions that it came from, for the line table. Where
//! variables are followed, it also lists all the packets.
//!
//! No pass that shapes the code reads any of it. One pass over the instructions.

use std::sync::Arc;

use seldag_base::{BitSet, Cfg};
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
    /// Those of a target without packets. Empty without debug information. The padding before each
    /// of the `aligned` blocks counts as an instruction, since it may run.
    pub fn marks(&self, aligned: &BitSet<Block>) -> Marks {
        let Some(debugging) = &self.debugging else { return Marks::default() };
        let mut marker = Marker::new(self, debugging);
        let is_entered = self.entered_blocks();
        for &block in &self.layout {
            if aligned.contains(block) {
                marker.packet(std::iter::empty());
            }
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
    block_start: Option<(Block, usize)>,
    /// Made for the first block that has no origin.
    cfg: Option<Arc<Cfg<Block>>>,
}

impl<'a> Marker<'a> {
    /// One at the start of the function.
    pub fn new(function: &'a Function, debugging: &'a Debugging) -> Self {
        let has_steps = debugging.lists_code || function.value_notes().is_some();
        Self {
            function,
            located: &debugging.located,
            marks: Vec::new(),
            steps: has_steps.then(Vec::new),
            packets: 0,
            is_past_prologue: false,
            block_start: None,
            cfg: None,
        }
    }

    /// The next packet starts `block`, which is [entered](Function::entered_blocks).
    pub fn block(&mut self, block: Block) {
        if let Some(steps) = &mut self.steps {
            steps.push(CodeStep::Block(block.index()));
        }
        self.close_block();
        self.block_start = self.is_past_prologue.then_some((block, self.packets));
    }

    /// A block of nothing but copies belongs with a branch to it, and not with whatever the
    /// layout has put before it.
    fn close_block(&mut self) {
        let function = self.function;
        if let Some((block, packet)) = self.block_start.take()
            && packet < self.packets
            && let sources = self.cfg.get_or_insert_with(|| function.cfg()).predecessors(block)
            && let branches = sources.iter().flat_map(|&from| function.terminators(from))
            && let Some(origin) =
                branches.filter_map(|at| function[at].origin).find(|&it| self.located.contains(it))
        {
            self.marks.push(Mark { packet, origin, ends_prologue: false });
        }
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
        let packet = self.block_start.take().map_or(packet, |(_, start)| start);
        if ends_prologue || self.marks.last().is_none_or(|last| last.origin != chosen) {
            self.marks.push(Mark { packet, origin: chosen, ends_prologue });
        }
    }

    /// A variable may change its place at any packet, so then all get a label.
    pub fn finish(mut self) -> Marks {
        self.close_block();
        let labelled = match self.steps {
            Some(_) => (0..self.packets).collect(),
            None => self.marks.iter().map(|mark| mark.packet).collect(),
        };
        Marks { labelled, rows: self.marks, steps: self.steps.unwrap_or_default() }
    }
}
