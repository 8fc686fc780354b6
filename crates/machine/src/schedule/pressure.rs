//! Estimates how many registers a run of SSA code needs, as a scheduler places it from its end.
//! Values that only pass through the run are not counted. Linear.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use seldag_base::{Cfg, IndexVec};
use smallvec::SmallVec;

use super::graph::{Graph, Node, demand};
use crate::ir::description::Opcode;
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::InstructionData;
use crate::ir::registers::{ClassInfo, VirtualRegister};

/// The registers of a large class that are left for values which only pass through the run.
const SPARE_REGISTERS: i32 = 2;
const SMALL_CLASS: usize = 8;
/// With fewer free registers than this in a class, pressure counts for more than latency.
const TIGHT_MARGIN: i32 = 4;
/// A whole register, as the fractions of [`Pressure::cost`] count it.
const WHOLE: i32 = 64;

/// Where each register is defined and last read, with the code numbered in reverse postorder.
pub struct Extents {
    numbers: IndexVec<Instruction, u32>,
    homes: IndexVec<VirtualRegister, Option<Block>>,
    last_reads: IndexVec<VirtualRegister, u32>,
}

impl Extents {
    pub fn new(function: &Function, cfg: &Cfg<Block>) -> Self {
        let mut numbers = IndexVec::filled(0, function.instruction_count());
        let mut homes = IndexVec::filled(None, function.classes.len());
        let mut last_reads = IndexVec::filled(0, function.classes.len());
        let mut ends = IndexVec::filled(0, function.blocks.len());
        let mut phis = Vec::new();
        let mut number = 0;
        for &block in cfg.reverse_postorder() {
            for instruction in function.instructions(block) {
                number += 1;
                numbers[instruction] = number;
                let data = &function[instruction];
                for result in data.definitions().iter().filter_map(|at| at.virtual_register()) {
                    homes[result] = Some(block);
                }
                if data.opcode == Opcode::PHI {
                    phis.push(instruction);
                    continue;
                }
                for read in data.uses().iter().filter_map(|at| at.virtual_register()) {
                    last_reads[read] = number;
                }
            }
            number += 1;
            ends[block] = number;
        }
        // A phi reads each input at the end of its predecessor.
        for phi in phis {
            for (value, from) in function[phi].incoming() {
                if let Some(read) = value.virtual_register() {
                    last_reads[read] = last_reads[read].max(ends[from]);
                }
            }
        }
        Self { numbers, homes, last_reads }
    }
}

/// The registers that are needed after the part of a run that is still to be scheduled.
pub struct LiveOut<'a> {
    extents: &'a Extents,
    cfg: &'a Cfg<Block>,
    block: Block,
    /// The number of the run's last instruction.
    end: u32,
    /// What the scheduled part of the run reads.
    reads: FxHashSet<VirtualRegister>,
}

impl<'a> LiveOut<'a> {
    /// For a run of `block` that ends with `last`.
    pub fn new(extents: &'a Extents, cfg: &'a Cfg<Block>, block: Block, last: Instruction) -> Self {
        Self { extents, cfg, block, end: extents.numbers[last], reads: FxHashSet::default() }
    }

    pub fn add_reads(&mut self, data: &InstructionData) {
        self.reads.extend(data.uses().iter().filter_map(|operand| operand.virtual_register()));
    }

    /// `register` is one that the run names.
    fn contains(&self, register: VirtualRegister) -> bool {
        if self.extents.last_reads[register] > self.end || self.reads.contains(&register) {
            return true;
        }
        // The next trip reads an invariant again.
        let loops = self.cfg.loops();
        let Some(around) = loops.innermost(self.block) else { return false };
        self.extents.homes[register].is_some_and(|home| !loops.contains(around, home))
    }
}

/// A register that the run defines or reads.
#[derive(Clone)]
struct RunValue {
    class: usize,
    size: i32,
    is_live: bool,
    /// How many instructions of the run read it.
    readers: i32,
}

/// The values of one instruction, by their positions in [`Pressure::values`].
#[derive(Default)]
struct NodeValues {
    results: SmallVec<[usize; 2]>,
    inputs: SmallVec<[usize; 4]>,
}

/// How many registers of one class hold values.
#[derive(Clone, Copy)]
struct ClassPressure {
    limit: i32,
    live: i32,
    /// The most at any place so far.
    peak: i32,
}

/// The values that are live before the part of a run that is placed.
#[derive(Clone)]
pub struct Pressure {
    /// The same for every attempt.
    nodes: Rc<IndexVec<Node, NodeValues>>,
    values: Vec<RunValue>,
    classes: SmallVec<[ClassPressure; 8]>,
}

impl Pressure {
    /// The pressure at the end of the run.
    pub fn new(graph: &Graph, live_out: &LiveOut) -> Self {
        let function = graph.function;
        let mut nodes: IndexVec<Node, _> = graph.nodes().map(|_| NodeValues::default()).collect();
        let operands = graph.instructions.iter().map(|&at| function[at].operands.len()).sum();
        let mut values: Vec<RunValue> = Vec::with_capacity(operands);
        let mut numbers = FxHashMap::with_capacity_and_hasher(operands, Default::default());
        for node in graph.nodes() {
            let data = &function[graph.instruction(node)];
            for (position, operand) in data.operands.iter().enumerate() {
                let Some(register) = operand.virtual_register() else { continue };
                let is_result = position < data.definitions().len();
                let number = *numbers.entry(register).or_insert(values.len());
                if number == values.len() {
                    let (class, size) = demand(function, register);
                    let is_live = live_out.contains(register);
                    values.push(RunValue { class: class.0.into(), size, is_live, readers: 0 });
                }
                if is_result {
                    nodes[node].results.push(number);
                } else if !nodes[node].inputs.contains(&number) {
                    nodes[node].inputs.push(number);
                    values[number].readers += 1;
                }
            }
        }
        let mut classes: SmallVec<[_; 8]> =
            function.tables.registers.classes.iter().map(empty_class).collect();
        for value in values.iter().filter(|value| value.is_live) {
            classes[value.class].live += value.size;
        }
        Self { nodes: Rc::new(nodes), values, classes }
    }

    /// Whether some class has few registers left.
    pub fn is_tight(&self) -> bool {
        let is_tight =
            |class: &ClassPressure| class.live > 0 && class.live + TIGHT_MARGIN > class.limit;
        self.classes.iter().any(is_tight)
    }

    /// By how much placing `node` would raise the number of live registers beyond the limits. It is
    /// negative if that lowers it.
    pub fn excess(&self, node: Node) -> i32 {
        let mut changes: SmallVec<[(usize, i32); 2]> = SmallVec::new();
        for (value, sign) in self.changes(node) {
            match changes.iter_mut().find(|(class, _)| *class == value.class) {
                Some((_, change)) => *change += sign * value.size,
                None => changes.push((value.class, sign * value.size)),
            }
        }
        let mut excess = 0;
        for (class, change) in changes {
            let over = self.classes[class].live - self.classes[class].limit;
            excess += (over + change).max(0) - over.max(0);
        }
        excess
    }

    /// The registers that placing `node` would take, less those that it frees. A value that several
    /// instructions read must become live for one of them, so each bears a fraction.
    pub fn cost(&self, node: Node) -> i32 {
        let mut cost = 0;
        for (value, sign) in self.changes(node) {
            cost += if sign < 0 { -WHOLE * value.size } else { WHOLE * value.size / value.readers };
        }
        cost
    }

    /// The values that placing `node` frees, with -1, and those that it makes live, with 1.
    fn changes(&self, node: Node) -> impl Iterator<Item = (&RunValue, i32)> {
        let NodeValues { results, inputs } = &self.nodes[node];
        let freed = results.iter().map(|&at| (&self.values[at], -1)).filter(|at| at.0.is_live);
        let taken = inputs.iter().map(|&at| (&self.values[at], 1)).filter(|at| !at.0.is_live);
        freed.chain(taken)
    }

    pub fn place(&mut self, node: Node) {
        let NodeValues { results, inputs } = &self.nodes[node];
        for &result in results {
            let value = &mut self.values[result];
            if std::mem::replace(&mut value.is_live, false) {
                self.classes[value.class].live -= value.size;
            }
        }
        for &input in inputs {
            let value = &mut self.values[input];
            let class = &mut self.classes[value.class];
            if !std::mem::replace(&mut value.is_live, true) {
                class.live += value.size;
            }
            class.peak = class.peak.max(class.live);
        }
    }

    /// How many registers are missing at the worst place so far.
    pub fn shortage(&self) -> i32 {
        self.classes.iter().map(|class| (class.peak - class.limit).max(0)).sum()
    }
}

fn empty_class(class: &ClassInfo) -> ClassPressure {
    let spare = if class.order.len() > SMALL_CLASS { SPARE_REGISTERS } else { 0 };
    let limit = class.order.len() as i32 - spare;
    ClassPressure { limit, live: 0, peak: 0 }
}
