//! Orders straight code for a short schedule, within the registers that there are.
//!
//! A list scheduler fills cycles from the last to the first, so a value is made no earlier than it must be. The
//! deepest instruction goes first, until registers run short; then the one that frees most. Quadratic in a run, which
//! is bounded.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use seldag_base::{AliasTables, Dominators, IndexVec, Lists, Loops};
use smallvec::SmallVec;

use super::graph::{Edge, Graph, Node, carried_registers, demand, is_movable};
use crate::dependence::NodeSet;
use crate::{Function, Goal, Instruction, MachineTarget, Operand, Position, VirtualRegister};

/// Shorter runs are left to the packetizer. In a latch, the order also decides whether phis need copies.
const SHORTEST_IN_LATCH: usize = 2;
const SHORTEST_IN_LOOP: usize = 8;
const SHORTEST: usize = 24;
/// The registers of a large class that are left for values which only pass through the run.
const SPARE_REGISTERS: i32 = 2;

/// How many registers of each class hold values.
type Pressure = SmallVec<[i32; 12]>;

pub fn schedule_blocks(function: &mut Function, target: &dyn MachineTarget, aliases: &AliasTables) {
    if function.goal != Goal::Speed || target.cycle_resources().is_none() {
        return;
    }
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    for &block in function.layout.iter().filter(|&&block| !function.blocks[block].is_scheduled) {
        for instruction in function.instructions(block) {
            let is_movable = is_movable(function, instruction);
            if !is_movable || run.len() == NodeSet::CAPACITY {
                runs.extend((run.len() >= SHORTEST_IN_LATCH).then(|| (block, run.clone(), instruction)));
                run.clear();
            }
            run.extend(is_movable.then_some(instruction));
        }
        run.clear();
    }
    if runs.is_empty() {
        return;
    }
    let (cfg, mut uses) = (function.cfg(), None);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    // A later run may move the instruction that ends an earlier one.
    for (block, run, end) in runs {
        let header = loops.innermost(block).map(|around| loops.header(around));
        let closed = header.filter(|header| cfg.successors(block).contains(header));
        let is_in_loop = header.is_some();
        if closed.is_some() || run.len() >= if is_in_loop { SHORTEST_IN_LOOP } else { SHORTEST } {
            let carried = closed.map(|header| carried_registers(function, header, block)).unwrap_or_default();
            let uses = uses.get_or_insert_with(|| use_counts(function));
            let order = Scheduler::new(&graph(function, target, aliases, &carried, &run), uses, is_in_loop).order();
            order.iter().rev().for_each(|node| function.move_to(run[node.index()], Position::Before(end)));
        }
    }
}

fn use_counts(function: &Function) -> IndexVec<VirtualRegister, u32> {
    let mut counts = IndexVec::filled(0, function.classes.len());
    let instructions = function.layout.iter().flat_map(|&block| function.instructions(block));
    instructions
        .flat_map(|user| function[user].uses())
        .filter_map(Operand::virtual_register)
        .for_each(|used| counts[used] += 1);
    counts
}

fn graph<'a>(
    function: &'a Function,
    target: &'a dyn MachineTarget,
    aliases: &AliasTables,
    carried: &FxHashMap<VirtualRegister, VirtualRegister>,
    run: &'a [Instruction],
) -> Graph<'a> {
    let mut graph = Graph::new(function, target, run);
    let reads = graph.add_reads(carried, |_, _| true);
    graph.add_memory_edges(aliases, 0);
    graph.prefer_tied_last(&reads);
    reads.iter().filter(|read| read.distance == 1).for_each(|read| graph.prefer(read.reader, read.source, 0));
    graph.edges.retain(|edge| edge.distance == 0);
    graph
}

/// A register that the run defines or reads.
struct Value {
    class: usize,
    size: i32,
    is_live: bool,
}

#[derive(Clone, Default)]
struct State {
    /// The cycles from the start of the run to its issue, at least.
    depth: i32,
    /// The cycles from its issue to the end of the run, at least, by what is placed.
    earliest: i32,
    unplaced_successors: u32,
    /// Positions in [`Scheduler::values`].
    results: SmallVec<[usize; 2]>,
    inputs: SmallVec<[usize; 4]>,
}

struct Scheduler<'a> {
    graph: &'a Graph<'a>,
    incoming: Lists<Node, Edge>,
    states: IndexVec<Node, State>,
    values: Vec<Value>,
    pressure: Pressure,
    limits: Pressure,
}

impl<'a> Scheduler<'a> {
    fn new(graph: &'a Graph<'a>, uses: &IndexVec<VirtualRegister, u32>, is_in_loop: bool) -> Self {
        let (function, registers) = (graph.function, &graph.function.tables.registers);
        let mut states = IndexVec::filled(State::default(), graph.instructions.len());
        // Each register, with its uses outside the run.
        let (mut numbers, mut named) = (FxHashMap::default(), Vec::new());
        for node in graph.nodes() {
            let data = &function[graph.instruction(node)];
            for (position, register) in
                data.operands.iter().enumerate().filter_map(|(at, operand)| Some((at, operand.virtual_register()?)))
            {
                let number = *numbers.entry(register).or_insert_with(|| {
                    named.push((register, uses[register]));
                    named.len() - 1
                });
                if position < data.definitions().len() {
                    states[node].results.push(number);
                } else {
                    named[number].1 -= 1;
                    states[node].inputs.retain(|&mut input| input != number);
                    states[node].inputs.push(number);
                }
            }
        }
        let block = function.block_of(graph.instructions[0]).expect("the run is in a block");
        let phis: SmallVec<[_; 8]> =
            function.phis(block).filter_map(|phi| function[phi].operands[0].virtual_register()).collect();
        let mut pressure: Pressure = SmallVec::from_elem(0, registers.classes.len());
        let value = |&(register, outside): &(VirtualRegister, u32)| {
            let (class, size) = demand(function, register);
            let is_invariant = is_in_loop && !graph.definitions.contains_key(&register) && !phis.contains(&register);
            let (class, is_live) = (usize::from(class.0), outside > 0 || is_invariant);
            pressure[class] += if is_live { size } else { 0 };
            Value { class, size, is_live }
        };
        let values = named.iter().map(value).collect();
        let limit = |class: &crate::ClassInfo| {
            class.order.len() as i32 - if class.order.len() > 8 { SPARE_REGISTERS } else { 0 }
        };
        Self {
            graph,
            incoming: graph.incoming(),
            states,
            values,
            pressure,
            limits: registers.classes.iter().map(limit).collect(),
        }
    }

    /// Visits the nodes in an order of their edges, which need not be that of the code.
    fn measure_depths(&mut self) {
        let outgoing = self.graph.outgoing();
        let mut waiting: IndexVec<Node, usize> = self.graph.nodes().map(|node| self.incoming[node].len()).collect();
        let mut ready: Vec<Node> = self.graph.nodes().filter(|&node| waiting[node] == 0).collect();
        while let Some(node) = ready.pop() {
            self.states[node].unplaced_successors = outgoing[node].len() as u32;
            for edge in &outgoing[node] {
                self.states[edge.to].depth = self.states[edge.to].depth.max(self.states[node].depth + edge.latency);
                waiting[edge.to] -= 1;
                ready.extend((waiting[edge.to] == 0).then_some(edge.to));
            }
        }
    }

    /// How many more registers than there are would be live before `node`, less those that are so after it.
    fn excess(&self, node: Node) -> i32 {
        let State { results, inputs, .. } = &self.states[node];
        let mut changes: SmallVec<[(usize, i32); 4]> = SmallVec::new();
        let freed = results
            .iter()
            .map(|&at| &self.values[at])
            .filter(|value| value.is_live)
            .map(|value| (value.class, -value.size));
        let taken = inputs
            .iter()
            .map(|&at| &self.values[at])
            .filter(|value| !value.is_live)
            .map(|value| (value.class, value.size));
        for (class, size) in freed.chain(taken) {
            match changes.iter_mut().find(|change| change.0 == class) {
                Some(change) => change.1 += size,
                None => changes.push((class, size)),
            }
        }
        let over = |class: usize, change: i32| (self.pressure[class] + change - self.limits[class]).max(0);
        changes.iter().map(|&(class, change)| over(class, change) - over(class, 0)).sum()
    }

    /// The nodes, from the last to the first.
    fn order(mut self) -> Vec<Node> {
        self.measure_depths();
        let capacity = self.graph.target.cycle_resources().expect("the target describes its cycles");
        let mut ready: Vec<Node> =
            self.graph.nodes().filter(|&node| self.states[node].unplaced_successors == 0).collect();
        let (mut order, mut cycle, mut free) = (Vec::with_capacity(self.states.len()), 0, capacity);
        while !ready.is_empty() {
            let is_tight =
                self.pressure.iter().zip(&self.limits).any(|(&pressure, &limit)| pressure > 0 && pressure + 4 > limit);
            let fits = |node: Node| {
                self.states[node].earliest <= cycle && free.without(self.graph.resources[node.index()]).is_some()
            };
            let rank = |&(_, &node): &(usize, &Node)| {
                let excess = if is_tight { self.excess(node) } else { 0 };
                // Where all cost registers, the order of the code finishes one expression before it starts the next.
                (
                    Reverse(excess.max(0)),
                    excess <= 0 && fits(node),
                    Reverse(excess),
                    if excess > 0 { 0 } else { self.states[node].depth },
                    node,
                )
            };
            let (position, &node) = ready.iter().enumerate().max_by_key(rank).expect("one is ready");
            if !fits(node) {
                (cycle, free) = (cycle + 1, capacity);
                continue;
            }
            free = free.without(self.graph.resources[node.index()]).expect("it fits");
            ready.swap_remove(position);
            order.push(node);
            self.place(node, cycle, &mut ready);
        }
        order
    }

    fn place(&mut self, node: Node, cycle: i32, ready: &mut Vec<Node>) {
        let State { results, inputs, .. } = &self.states[node];
        for (number, is_live) in results.iter().map(|&at| (at, false)).chain(inputs.iter().map(|&at| (at, true))) {
            let value = &mut self.values[number];
            self.pressure[value.class] += value.size * (i32::from(is_live) - i32::from(value.is_live));
            value.is_live = is_live;
        }
        for edge in &self.incoming[node] {
            let state = &mut self.states[edge.from];
            state.earliest = state.earliest.max(cycle + edge.latency);
            state.unplaced_successors -= 1;
            ready.extend((state.unplaced_successors == 0).then_some(edge.from));
        }
    }
}
