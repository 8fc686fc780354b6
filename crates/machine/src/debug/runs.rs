//! The control-flow graph of emitted code.
//!
//! A packetizer moves instructions across the ends of blocks, so the graph is made anew from the
//! packets. Its nodes are *runs*: packets that are entered only at the first, and left only after
//! the last. Linear.

use std::ops::Range;

use seldag_base::IndexVec;
use seldag_object::Label;
use seldag_object::dwarf::CodeStep;
use smallvec::SmallVec;

use crate::ir::description::{Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction, Origin};
use crate::ir::instruction::Operand;

seldag_base::index! {
    /// A run, in the order of the code.
    pub struct RunId = "run";
}

pub(super) const FIRST_RUN: RunId = RunId::new(0);

pub(super) struct Packet {
    pub label: Label,
    /// The IR instruction that the line table gives for it, if it has one of its own.
    pub origin: Option<Origin>,
    /// In the order of the program. Run one after another in that order, they do what the packet
    /// does.
    pub members: SmallVec<[Instruction; 4]>,
}

pub(super) struct Run {
    /// The block that starts here, unless control can only fall into the run.
    pub block: Option<Block>,
    pub packets: Range<usize>,
    pub successors: SmallVec<[RunId; 2]>,
}

pub(super) struct Runs {
    pub packets: Vec<Packet>,
    pub runs: IndexVec<RunId, Run>,
}

impl Runs {
    pub fn new(function: &Function, steps: &[CodeStep]) -> Self {
        let mut code = Self { packets: Vec::new(), runs: IndexVec::new() };
        code.open_run(Some(function.entry()));
        let mut has_ended = false;
        for &step in steps {
            match step {
                CodeStep::Block(block) if Block::new(block) == function.entry() => {}
                CodeStep::Block(block) => {
                    code.open_run(Some(Block::new(block)));
                    has_ended = false;
                }
                CodeStep::Packet { label, origin } => {
                    if std::mem::take(&mut has_ended) {
                        code.open_run(None);
                    }
                    let origin = origin.map(Origin::new);
                    code.packets.push(Packet { label, origin, members: SmallVec::new() });
                    let open = RunId::new(code.runs.len() - 1);
                    code.runs[open].packets.end += 1;
                }
                CodeStep::Member(instruction) => {
                    let instruction = Instruction::new(instruction);
                    has_ended |= may_leave(function, instruction);
                    let packet = code.packets.last_mut().expect("a member follows its packet");
                    packet.members.push(instruction);
                }
            }
        }
        code.sort_members(function);
        code.connect(function);
        code
    }

    fn open_run(&mut self, block: Option<Block>) {
        let packets = self.packets.len()..self.packets.len();
        self.runs.push(Run { block, packets, successors: SmallVec::new() });
    }

    fn sort_members(&mut self, function: &Function) {
        if self.packets.iter().all(|packet| packet.members.len() < 2) {
            return;
        }
        let mut positions = IndexVec::filled(0, function.instruction_count());
        for (position, instruction) in function.all_instructions().into_iter().enumerate() {
            positions[instruction] = position;
        }
        for packet in &mut self.packets {
            packet.members.sort_by_key(|&member| positions[member]);
            // One instruction may have become two operations.
            packet.members.dedup();
        }
    }

    /// The members of the last packet of `run` that may leave it.
    pub fn exits(&self, function: &Function, run: RunId) -> impl Iterator<Item = Instruction> {
        let last = self.packets[self.runs[run].packets.clone()].last();
        let members = last.into_iter().flat_map(|packet| &packet.members);
        members.copied().filter(move |&member| may_leave(function, member))
    }

    fn connect(&mut self, function: &Function) {
        let mut starts = IndexVec::filled(None, function.blocks.len());
        for (id, run) in self.runs.enumerate() {
            if let Some(block) = run.block {
                starts[block] = Some(id);
            }
        }
        // Control does not fall out of a block that ends in a call which never returns.
        let mut is_fallen_into = IndexVec::filled(false, function.blocks.len());
        for pair in function.layout.windows(2) {
            is_fallen_into[pair[1]] = function.successors(pair[0]).any(|to| to == pair[1]);
        }
        for id in self.runs.indices() {
            let mut successors = SmallVec::new();
            let mut may_fall = true;
            for exit in self.exits(function, id) {
                successors.extend(targets(function, exit).into_iter().filter_map(|to| starts[to]));
                may_fall &= function.has(exit, Properties::CONDITIONAL)
                    || !function.describe(exit).is_terminator();
            }
            let next = RunId::new(id.index() + 1);
            if may_fall
                && let Some(run) = self.runs.get(next)
                && run.block.is_none_or(|block| is_fallen_into[block])
            {
                successors.push(next);
            }
            self.runs[id].successors = successors;
        }
    }
}

fn may_leave(function: &Function, instruction: Instruction) -> bool {
    let data = &function[instruction];
    function.describe(instruction).is_terminator()
        || (data.opcode == Opcode::ASSEMBLY && data.target().is_some())
}

/// The blocks that `exit` may jump to.
fn targets(function: &Function, exit: Instruction) -> SmallVec<[Block; 2]> {
    let is_indirect = function.has(exit, Properties::BRANCH) && function[exit].target().is_none();
    match function.block_of(exit) {
        Some(block) if is_indirect => function.successors(block).collect(),
        _ => function[exit].operands.iter().filter_map(Operand::block).collect(),
    }
}
