//! The control-flow graph of emitted code.
//!
//! A packetizer moves instructions across the ends of blocks, so the graph is made anew from the
//! packets. Its nodes are *runs*: code that is entered only at its start, and left only at its end.
//!
//! An instruction that has risen above a branch, or into its packet, may have been predicated on
//! that not being taken. So it only spoils what it writes, and takes effect behind the branch:
//!
//! ```text
//! { if (p0) jump done                 spoil r1; branch to done
//!   if (!p0) r1 = r2 }        =>      r1 = r2
//! ```
//!
//! Few instructions wait like that at a time, so this is linear.

use std::cmp::Reverse;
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
    pub members: SmallVec<[Instruction; 4]>,
}

/// Taken one after another, these do what the packets do.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// The packet of this number starts.
    Begin(usize),
    Execute(Instruction),
    /// It may or may not have been executed.
    Spoil(Instruction),
    /// The call of the packet of this number, which runs after the rest of that.
    Call(usize, Instruction),
}

pub(super) struct Run {
    /// The block that starts here, unless control can only fall into the run.
    pub block: Option<Block>,
    /// Those that begin in it.
    pub packets: Range<usize>,
    pub actions: Range<usize>,
    /// The branch that ends it.
    pub exit: Option<Instruction>,
    pub successors: SmallVec<[RunId; 2]>,
}

pub(super) struct Runs {
    pub packets: Vec<Packet>,
    pub actions: Vec<Action>,
    pub runs: IndexVec<RunId, Run>,
}

/// The order of the program, against which that of the packets is measured.
struct Progress {
    positions: IndexVec<Instruction, usize>,
    /// The positions of the branches that are yet to come, from the last.
    exits: Vec<usize>,
    /// The instructions that have been emitted, and lie behind one of those.
    waiting: Vec<Instruction>,
}

impl Progress {
    fn new(function: &Function, packets: &[Packet]) -> Self {
        let mut positions = IndexVec::filled(0, function.instruction_count());
        for (position, instruction) in function.all_instructions().into_iter().enumerate() {
            positions[instruction] = position;
        }
        let members = packets.iter().flat_map(|packet| &packet.members);
        let exits = members.filter(|&&member| may_leave(function, member));
        let mut exits: Vec<_> = exits.map(|&exit| positions[exit]).collect();
        exits.sort_unstable_by_key(|&position| Reverse(position));
        exits.dedup();
        Self { positions, exits, waiting: Vec::new() }
    }

    /// Adds `members` to those that wait, which stay sorted from the last.
    fn add(&mut self, members: &[Instruction]) {
        self.waiting.extend_from_slice(members);
        self.waiting.sort_by_key(|&member| Reverse(self.positions[member]));
        // One instruction may have become two operations.
        self.waiting.dedup();
    }

    /// Takes the first instruction that waits, unless a branch before it is yet to come.
    fn take_next(&mut self) -> Option<Instruction> {
        let next_exit = self.exits.last().copied().unwrap_or(usize::MAX);
        let next = self.waiting.pop_if(|&mut next| self.positions[next] <= next_exit)?;
        self.exits.pop_if(|&mut exit| exit == self.positions[next]);
        Some(next)
    }
}

impl Runs {
    pub fn new(function: &Function, steps: &[CodeStep]) -> Self {
        let mut packets = Vec::new();
        for &step in steps {
            match step {
                CodeStep::Block(_) => {}
                CodeStep::Packet { label, origin } => {
                    let origin = origin.map(Origin::new);
                    packets.push(Packet { label, origin, members: SmallVec::new() });
                }
                CodeStep::Member(member) => {
                    let packet = packets.last_mut().expect("a member follows its packet");
                    packet.members.push(Instruction::new(member));
                }
            }
        }
        let mut progress = Progress::new(function, &packets);
        let mut code = Self { packets, actions: Vec::new(), runs: IndexVec::new() };
        let start = Run {
            block: Some(function.entry()),
            packets: 0..0,
            actions: 0..0,
            exit: None,
            successors: SmallVec::new(),
        };
        code.runs.push(start);
        for &step in steps {
            match step {
                CodeStep::Block(block) if Block::new(block) != function.entry() => {
                    code.open_run(Some(Block::new(block)));
                }
                CodeStep::Packet { .. } => code.add_packet(function, &mut progress),
                _ => {}
            }
        }
        code.connect(function);
        code
    }

    fn last_run(&mut self) -> &mut Run {
        let last = RunId::new(self.runs.len() - 1);
        &mut self.runs[last]
    }

    fn open_run(&mut self, block: Option<Block>) {
        let last = self.last_run();
        let packets = last.packets.end..last.packets.end;
        let actions = last.actions.end..last.actions.end;
        self.runs.push(Run { block, packets, actions, exit: None, successors: SmallVec::new() });
    }

    fn add(&mut self, action: Action) {
        if self.last_run().exit.is_some() {
            self.open_run(None);
        }
        self.actions.push(action);
        self.last_run().actions.end += 1;
    }

    fn add_packet(&mut self, function: &Function, progress: &mut Progress) {
        let number = self.last_run().packets.end;
        self.add(Action::Begin(number));
        self.last_run().packets.end += 1;
        progress.add(&self.packets[number].members);
        let mut calls = SmallVec::<[Instruction; 2]>::new();
        loop {
            let next = progress.take_next();
            match next {
                Some(call)
                    if function.has(call, Properties::CALL) && !may_leave(function, call) =>
                {
                    calls.push(call);
                    continue;
                }
                Some(plain) if !may_leave(function, plain) => {
                    self.add(Action::Execute(plain));
                    continue;
                }
                _ => {}
            }
            // Nothing else of the packet comes before its end, or before its next branch.
            for &risen in &progress.waiting {
                self.add(Action::Spoil(risen));
            }
            for call in calls.drain(..) {
                self.add(Action::Call(number, call));
            }
            let Some(exit) = next else { return };
            self.add(Action::Execute(exit));
            self.last_run().exit = Some(exit);
        }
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
            if let Some(exit) = self.runs[id].exit {
                successors.extend(targets(function, exit).into_iter().filter_map(|to| starts[to]));
                may_fall = function.has(exit, Properties::CONDITIONAL)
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
