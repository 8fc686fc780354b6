//! List scheduling: orders straight code for a short schedule, within the registers that there are.
//!
//! ```text
//! a = load p              a = load p
//! b = a + 1        =>     c = load q
//! c = load q              b = a + 1
//! d = c + 1               d = c + 1
//! ```
//!
//! A *run* is a sequence of instructions that only their operands and accesses keep in order. Its
//! cycles are filled from the last to the first, so a value is made no earlier than it must be. The
//! deepest instruction is picked first until registers run short, and then the one that frees most
//! (Goodman and Hsu, "Code Scheduling and Register Allocation in Large Basic Blocks", 1988).
//!
//! If values must be spilled anyway, that order computes one expression at a time and still spills.
//! So two more are tried, which *follow* a given order and let an instruction overtake only a few
//! others. The cheapest of the three wins.
//!
//! A long run is scheduled through a window that moves up from its end. The cost is quadratic in
//! that window, whose length is bounded.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use seldag_base::{AliasTables, IndexVec, Lists};

use super::dependence::NodeSet;
use super::graph::{Edge, Graph, Node, carried_registers, is_movable};
use super::pressure::{Extents, LiveOut, Pressure};
use crate::ir::function::{Function, Position};
use crate::ir::ids::Instruction;
use crate::ir::registers::VirtualRegister;
use crate::target::hooks::MachineTarget;
use crate::target::scheduling::{Resources, Scheduling};

/// Shorter runs are left to the packetizer. In a latch, the order also decides whether phis need
/// copies.
const SHORTEST_IN_LATCH: usize = 2;
const SHORTEST_IN_LOOP: usize = 8;
const SHORTEST: usize = 24;
/// Each latch searches the header's phis for its own inputs, so in a loop with more it counts as
/// any other block.
const MAX_LATCHES: usize = 256;
/// How many instructions at the top of a window are scheduled again with the next. The last to be
/// placed have few others to choose from.
const OVERLAP: usize = 40;
/// How many instructions one may overtake when it follows the frugal order, and that of the code.
const FRUGAL_LOOKAHEAD: usize = 8;
const SOURCE_LOOKAHEAD: usize = 32;
/// What a missing register costs, in cycles.
const SHORTAGE_COST: i32 = 1;

/// Schedules each block of SSA form that software pipelining has not.
pub fn schedule_blocks(function: &mut Function, target: &dyn MachineTarget, aliases: &AliasTables) {
    let Some(scheduling) = target.scheduling() else { return };
    let cfg = function.cfg();
    let mut extents = None;
    let mut run = Vec::new();
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let header = cfg.loops().innermost(block).map(|around| cfg.loops().header(around));
        // The header of the loop that this block is a latch of.
        let closed = header.filter(|&header| {
            cfg.successors(block).contains(&header) && cfg.predecessors(header).len() <= MAX_LATCHES
        });
        let shortest = match (closed, header) {
            (Some(_), _) => SHORTEST_IN_LATCH,
            (None, Some(_)) => SHORTEST_IN_LOOP,
            (None, None) => SHORTEST,
        };
        if function.blocks[block].is_scheduled
            || function.instructions(block).nth(shortest).is_none()
        {
            continue;
        }
        let mut next = function.first(block);
        while let Some(end) = next {
            next = function.next(end);
            if is_movable(function, end) {
                run.push(end);
                continue;
            }
            if run.len() >= shortest {
                let carried = closed
                    .map(|header| carried_registers(function, header, block))
                    .unwrap_or_default();
                let extents = extents.get_or_insert_with(|| Extents::new(function, &cfg));
                let live_out = LiveOut::new(extents, &cfg, block, run[run.len() - 1]);
                let schedule = |function: &Function, window: &[Instruction], live_out: &LiveOut| {
                    let graph =
                        dependence_graph(function, target, scheduling, aliases, &carried, window);
                    best_order(&graph, Pressure::new(&graph, live_out))
                };
                schedule_run(function, &mut run, end, live_out, schedule);
            }
            run.clear();
        }
        run.clear();
    }
}

/// Puts `run`, which stands before `end`, in the orders that `schedule` finds for its windows.
fn schedule_run(
    function: &mut Function,
    run: &mut Vec<Instruction>,
    mut end: Instruction,
    mut live_out: LiveOut,
    schedule: impl Fn(&Function, &[Instruction], &LiveOut) -> Vec<Node>,
) {
    while !run.is_empty() {
        let window = run.split_off(run.len().saturating_sub(NodeSet::CAPACITY));
        let order = schedule(function, &window, &live_out);
        let settled = if run.is_empty() { window.len() } else { window.len() - OVERLAP };
        for node in &order[..settled] {
            let instruction = window[node.index()];
            function.move_to(instruction, Position::Before(end));
            end = instruction;
            if !run.is_empty() {
                live_out.add_reads(&function[instruction]);
            }
        }
        // The others go back in their old order, in which every dependence points forwards.
        let mut unsettled = order[settled..].to_vec();
        unsettled.sort_unstable();
        run.extend(unsettled.iter().map(|node| window[node.index()]));
    }
}

fn dependence_graph<'a>(
    function: &'a Function,
    target: &'a dyn MachineTarget,
    scheduling: &'a dyn Scheduling,
    aliases: &AliasTables,
    carried: &FxHashMap<VirtualRegister, VirtualRegister>,
    run: &'a [Instruction],
) -> Graph<'a> {
    let mut graph = Graph::new(function, target, scheduling, run);
    let reads = graph.add_reads(carried, |_, _| true);
    graph.add_memory_edges(aliases, 0);
    graph.prefer_tied_last(&reads);
    for read in reads.iter().filter(|read| read.distance == 1) {
        graph.prefer(read.reader, read.source, 0);
    }
    graph.edges.retain(|edge| edge.distance == 0);
    graph
}

/// The nodes of `graph`, from the last to the first.
fn best_order(graph: &Graph, pressure: Pressure) -> Vec<Node> {
    let incoming = graph.incoming();
    let states = first_states(graph, &incoming);
    let attempt = |policy| {
        let pressure = pressure.clone();
        Scheduler { graph, incoming: &incoming, states: states.clone(), pressure, policy }.run()
    };
    let frugal = attempt(Policy::Frugal);
    if !frugal.was_tight {
        return frugal.order;
    }
    let source: IndexVec<Node, usize> = graph.nodes().map(Node::index).collect();
    let mut ranks = source.clone();
    for (rank, &node) in frugal.order.iter().rev().enumerate() {
        ranks[node] = rank;
    }
    let attempts = [
        frugal,
        attempt(Policy::Follow { ranks, lookahead: FRUGAL_LOOKAHEAD }),
        attempt(Policy::Follow { ranks: source, lookahead: SOURCE_LOOKAHEAD }),
    ];
    attempts.into_iter().min_by_key(|attempt| attempt.cost).expect("there are three").order
}

/// How the next instruction is picked.
enum Policy {
    /// The deepest, as long as registers are left.
    Frugal,
    /// The last by `ranks` that can issue, unless that would overtake too many.
    Follow { ranks: IndexVec<Node, usize>, lookahead: usize },
}

#[derive(Clone, Copy, Default)]
struct NodeState {
    /// The cycles from the start of the run to its issue, at least.
    depth: i32,
    /// The cycles from its issue to the end of the run, at least, by what is placed.
    earliest: i32,
    unplaced_successors: u32,
}

/// Visits the nodes in an order of their edges, which need not be that of the code.
fn first_states(graph: &Graph, incoming: &Lists<Node, Edge>) -> IndexVec<Node, NodeState> {
    let mut states = IndexVec::filled(NodeState::default(), graph.instructions.len());
    for edge in &graph.edges {
        states[edge.from].unplaced_successors += 1;
    }
    let mut waiting = states.clone();
    let mut last_first = Vec::with_capacity(states.len());
    last_first.extend(graph.nodes().filter(|&node| waiting[node].unplaced_successors == 0));
    for position in 0..states.len() {
        for edge in &incoming[last_first[position]] {
            waiting[edge.from].unplaced_successors -= 1;
            if waiting[edge.from].unplaced_successors == 0 {
                last_first.push(edge.from);
            }
        }
    }
    for &node in last_first.iter().rev() {
        for edge in &incoming[node] {
            states[node].depth = states[node].depth.max(states[edge.from].depth + edge.latency);
        }
    }
    states
}

struct Attempt {
    /// From the last node to the first.
    order: Vec<Node>,
    /// Its cycles, with an estimate for its spills.
    cost: i32,
    /// Whether a lack of registers has held an instruction back.
    was_tight: bool,
}

struct Scheduler<'a> {
    graph: &'a Graph<'a>,
    incoming: &'a Lists<Node, Edge>,
    states: IndexVec<Node, NodeState>,
    pressure: Pressure,
    policy: Policy,
}

impl Scheduler<'_> {
    fn run(mut self) -> Attempt {
        let capacity = self.graph.scheduling.cycle_resources();
        let mut ready = Vec::with_capacity(self.states.len());
        ready.extend(self.graph.nodes().filter(|&node| self.states[node].unplaced_successors == 0));
        let mut order = Vec::with_capacity(self.states.len());
        let mut cycle = 0;
        let mut free = capacity;
        let mut was_tight = false;
        while !ready.is_empty() {
            let position = self.pick(&ready, cycle, free);
            let node = ready[position];
            if !self.fits(node, cycle, free) {
                was_tight |= ready.iter().any(|&other| self.fits(other, cycle, free));
                cycle += 1;
                free = capacity;
                continue;
            }
            free = free.without(self.graph.resources[node.index()]).expect("it fits");
            ready.swap_remove(position);
            order.push(node);
            self.place(node, cycle, &mut ready);
        }
        Attempt { order, cost: cycle + SHORTAGE_COST * self.pressure.shortage(), was_tight }
    }

    /// Whether `node` can issue in `cycle`, which has the resources `free` left.
    fn fits(&self, node: Node, cycle: i32, free: Resources) -> bool {
        self.states[node].earliest <= cycle
            && free.without(self.graph.resources[node.index()]).is_some()
    }

    /// The position in `ready` of the best node to place next. It may have to wait for a cycle.
    fn pick(&self, ready: &[Node], cycle: i32, free: Resources) -> usize {
        let candidates = ready.iter().copied().enumerate();
        let best = if let Policy::Follow { ranks, lookahead } = &self.policy {
            let last = ready.iter().map(|&node| ranks[node]).max().unwrap_or(0);
            candidates.max_by_key(|&(_, node)| {
                (ranks[node] + lookahead > last && self.fits(node, cycle, free), ranks[node])
            })
        } else if self.pressure.is_tight() {
            candidates.max_by_key(|&(_, node)| {
                let excess = self.pressure.excess(node);
                if excess > 0 {
                    // Where all cost registers, one expression is finished before the next starts.
                    return (false, false, Reverse(self.pressure.cost(node)), 0, node);
                }
                let depth = self.states[node].depth;
                (true, self.fits(node, cycle, free), Reverse(excess), depth, node)
            })
        } else {
            candidates.max_by_key(|&(_, node)| {
                (self.fits(node, cycle, free), self.states[node].depth, node)
            })
        };
        best.expect("one is ready").0
    }

    /// Updates the register pressure for `node`, and adds the nodes that it releases to `ready`.
    fn place(&mut self, node: Node, cycle: i32, ready: &mut Vec<Node>) {
        self.pressure.place(node);
        for edge in &self.incoming[node] {
            let state = &mut self.states[edge.from];
            state.earliest = state.earliest.max(cycle + edge.latency);
            state.unplaced_successors -= 1;
            if state.unplaced_successors == 0 {
                ready.push(edge.from);
            }
        }
    }
}
