//! The dependences among a run of instructions in SSA form. Quadratic in its accesses, so runs are
//! bounded.

use rustc_hash::FxHashMap;
use seldag_base::{AliasTables, Lists, MemRef};
use smallvec::SmallVec;

use super::dependence::NodeSet;
use crate::ir::description::{Opcode, Properties};
use crate::ir::function::Function;
use crate::ir::ids::{Block, Instruction};
use crate::ir::instruction::Operand;
use crate::ir::registers::{RegisterClass, VirtualRegister};
use crate::target::hooks::MachineTarget;
use crate::target::scheduling::{Resources, Scheduling};

/// The most trips of a loop that overlap. Each adds a copy of its code.
pub const MAX_STAGES: i32 = 4;

seldag_base::index! {
    /// A position in the run.
    pub struct Node = "n";
}

/// `to`, in the trip that is `distance` later, issues at least `latency` cycles after `from`.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub latency: i32,
    pub distance: i32,
}

/// A read of the result of `source`, from `distance` trips before.
#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub source: Node,
    pub reader: Node,
    pub distance: i32,
    pub register: VirtualRegister,
    /// The reader overwrites it.
    pub is_tied: bool,
}

pub struct Graph<'a> {
    pub function: &'a Function,
    pub target: &'a dyn MachineTarget,
    pub scheduling: &'a dyn Scheduling,
    pub instructions: &'a [Instruction],
    pub resources: Vec<Resources>,
    pub definitions: FxHashMap<VirtualRegister, Node>,
    pub edges: Vec<Edge>,
    /// The nodes that must come after each one within a trip, directly or not.
    followers: Vec<NodeSet>,
}

/// Whether only its operands and its access tie `instruction` to its place.
pub fn is_movable(function: &Function, instruction: Instruction) -> bool {
    function[instruction].opcode != Opcode::PHI
        && !function.has(instruction, Properties::EFFECTS - Properties::STORES)
        && !function.touches_physical_registers(instruction)
        && (!function.has(instruction, Properties::LOADS | Properties::STORES)
            || function.access(instruction).is_some_and(|access| !access.is_ordered()))
}

/// The class that a register draws on, and how many of that class it takes.
pub fn demand(function: &Function, register: VirtualRegister) -> (RegisterClass, i32) {
    let (class, count) = function.tables.registers.demand(function.classes[register]);
    (class, count.into())
}

impl<'a> Graph<'a> {
    /// A graph without edges, of at most [`NodeSet::CAPACITY`] instructions.
    pub fn new(
        function: &'a Function,
        target: &'a dyn MachineTarget,
        scheduling: &'a dyn Scheduling,
        instructions: &'a [Instruction],
    ) -> Self {
        let mut definitions =
            FxHashMap::with_capacity_and_hasher(instructions.len(), Default::default());
        for (position, &instruction) in instructions.iter().enumerate() {
            let results =
                function[instruction].definitions().iter().filter_map(Operand::virtual_register);
            definitions.extend(results.map(|result| (result, Node::new(position))));
        }
        let resources = instructions
            .iter()
            .map(|&instruction| scheduling.resources(&function[instruction]))
            .collect();
        let edges = Vec::new();
        let followers = Vec::new();
        Self {
            function,
            target,
            scheduling,
            instructions,
            resources,
            definitions,
            edges,
            followers,
        }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + Clone + use<> {
        (0..self.instructions.len()).map(Node::new)
    }

    pub fn instruction(&self, node: Node) -> Instruction {
        self.instructions[node.index()]
    }

    /// Adds the edge from each definition to each reader that `is_bound` accepts, and lists those
    /// reads. `carried` gives, for the phis of a loop, the register that they have in the next
    /// trip.
    pub fn add_reads(
        &mut self,
        carried: &FxHashMap<VirtualRegister, VirtualRegister>,
        is_bound: impl Fn(Node, usize) -> bool,
    ) -> Vec<Read> {
        let uses = self.instructions.iter().map(|&at| self.function[at].uses().len()).sum();
        let mut reads = Vec::with_capacity(uses);
        self.edges.reserve(uses);
        for reader in self.nodes() {
            let data = &self.function[self.instruction(reader)];
            for (position, operand) in
                data.uses().iter().enumerate().filter(|&(position, _)| is_bound(reader, position))
            {
                let Some(named) = operand.virtual_register() else { continue };
                let mut register = named;
                let mut distance = 0;
                while let Some(&next) = carried.get(&register).filter(|_| distance < MAX_STAGES) {
                    register = next;
                    distance += 1;
                }
                let Some(&source) = self.definitions.get(&register) else { continue };
                let latency = self.latency(source, register, reader, position);
                self.edges.push(Edge { from: source, to: reader, latency, distance });
                reads.push(Read {
                    source,
                    reader,
                    distance,
                    register,
                    is_tied: operand.tied_to().is_some(),
                });
            }
        }
        reads
    }

    fn latency(
        &self,
        source: Node,
        register: VirtualRegister,
        reader: Node,
        position: usize,
    ) -> i32 {
        let [producer, consumer] =
            [source, reader].map(|node| &self.function[self.instruction(node)]);
        let usual = self.function.tables.describe(producer.opcode).latency;
        match (producer.opcode.row(), consumer.opcode.row()) {
            (None, _) => 0,
            // The address that an access steps is ready before what it loads.
            _ if producer.operands[0].virtual_register() != Some(register) => 1,
            (_, None) => usual.into(),
            _ => self.scheduling.latency(producer, consumer, position).unwrap_or(usual).into(),
        }
    }

    /// Orders the accesses that may meet, within a trip and up to `trips` trips apart.
    pub fn add_memory_edges(&mut self, aliases: &AliasTables, trips: i32) {
        let function = self.function;
        let describe = |node: Node| {
            let instruction = self.instruction(node);
            let [loads, stores] =
                [Properties::LOADS, Properties::STORES].map(|does| function.has(instruction, does));
            Some((node, function.access(instruction)?, loads, stores))
        };
        let accesses: SmallVec<[(Node, &MemRef, bool, bool); 16]> =
            self.nodes().filter_map(describe).collect();
        let writers: SmallVec<[_; 16]> =
            accesses.iter().copied().filter(|access| access.3).collect();
        for &(to, second, loads, stores) in &accesses {
            let others =
                if stores { &accesses } else { &writers }.iter().filter(|first| first.0 != to);
            for &(from, first, _, first_stores) in
                others.take_while(|first| trips > 0 || first.0 < to)
            {
                let nearest = i32::from(from > to);
                // Unless both step with one pointer, every later trip looks the same.
                let is_stepping = first
                    .anchor
                    .zip(second.anchor)
                    .is_some_and(|(one, other)| one.pointer == other.pointer);
                let furthest = if is_stepping { trips } else { trips.min(1) };
                let meets =
                    |&distance: &i32| first.may_alias(&second.trips_later(distance), aliases);
                if let Some(distance) = (nearest..furthest + 1).find(meets) {
                    self.edges.push(Edge {
                        from,
                        to,
                        latency: (first_stores && loads).into(),
                        distance,
                    });
                }
            }
        }
    }

    /// Adds an edge that only saves a copy, unless it would close a cycle within one trip. All
    /// others come first.
    pub fn prefer(&mut self, from: Node, to: Node, distance: i32) {
        if from == to {
            return;
        }
        if distance == 0 {
            if self.followers.is_empty() {
                self.find_followers();
            }
            if self.followers[to.index()].contains(from.index()) {
                return;
            }
            if !self.followers[from.index()].contains(to.index()) {
                let added = self.followers[to.index()] | NodeSet::of(to.index());
                let leaders = self.followers.iter_mut().enumerate();
                for (_, set) in
                    leaders.filter(|(at, set)| *at == from.index() || set.contains(from.index()))
                {
                    *set |= added;
                }
            }
        }
        self.edges.push(Edge { from, to, latency: 0, distance });
    }

    fn find_followers(&mut self) {
        self.followers = vec![NodeSet::EMPTY; self.instructions.len()];
        for edge in self.edges.iter().filter(|edge| edge.distance == 0) {
            self.followers[edge.from.index()] |= NodeSet::of(edge.to.index());
        }
        for node in (0..self.instructions.len()).rev() {
            self.followers[node] = self.followers[node]
                .iter()
                .fold(self.followers[node], |all, next| all | self.followers[next]);
        }
    }

    /// Puts the other readers of a value before the one that overwrites it.
    pub fn prefer_tied_last(&mut self, reads: &[Read]) {
        for tied in reads.iter().filter(|read| read.is_tied) {
            for other in reads
                .iter()
                .filter(|other| other.register == tied.register && other.distance <= tied.distance)
            {
                self.prefer(other.reader, tied.reader, tied.distance - other.distance);
            }
        }
    }

    /// The edges into each node.
    pub fn incoming(&self) -> Lists<Node, Edge> {
        Lists::group_by(self.instructions.len(), &self.edges, |&edge| (edge.to, edge))
    }

    /// The edges out of each node.
    pub fn outgoing(&self) -> Lists<Node, Edge> {
        Lists::group_by(self.instructions.len(), &self.edges, |&edge| (edge.from, edge))
    }
}

/// For each phi of `header`, the register that `latch` gives it for the next trip.
pub fn carried_registers(
    function: &Function,
    header: Block,
    latch: Block,
) -> FxHashMap<VirtualRegister, VirtualRegister> {
    let carried = |phi: Instruction| {
        let next = function[phi].incoming_from(latch)?;
        function[phi].operands[0].virtual_register().zip(next.virtual_register())
    };
    function.phis(header).filter_map(carried).collect()
}
