//! Finds a time for each instruction of a loop, such that a trip can start every few cycles: the
//! initiation interval.
//!
//! Instructions are placed by height, and one that finds no room evicts others (Rau, "Iterative
//! Modulo Scheduling", 1994). Each attempt has a budget that is linear in the loop.

use seldag_base::{IndexVec, Lists};

use super::graph::{Edge, Graph, Node};
use crate::target::scheduling::Resources;

/// How often an attempt may place each node, on average.
const BUDGET: usize = 5;

pub struct Schedule {
    /// The cycles from the start of one trip to the start of the next.
    pub interval: i32,
    /// From zero.
    pub times: IndexVec<Node, i32>,
}

impl Schedule {
    /// How many trips later than its first instruction a node runs.
    pub fn stage(&self, node: Node) -> i32 {
        self.times[node] / self.interval
    }

    /// Its cycle in the kernel.
    pub fn cycle(&self, node: Node) -> i32 {
        self.times[node] % self.interval
    }

    pub fn length(&self) -> i32 {
        self.times.iter().max().map_or(0, |last| last + 1)
    }

    /// Whether every edge holds and no cycle is overfull. It shares nothing with the search.
    pub fn is_valid(&self, graph: &Graph, capacity: Resources) -> bool {
        let holds = |edge: &Edge| {
            self.times[edge.to] + edge.distance * self.interval
                >= self.times[edge.from] + edge.latency
        };
        let mut free = vec![Some(capacity); self.interval as usize];
        for node in graph.nodes() {
            let free = &mut free[self.cycle(node) as usize];
            *free = free.and_then(|free| free.without(graph.resources[node.index()]));
        }
        graph.edges.iter().all(holds) && free.iter().all(Option::is_some)
    }
}

pub struct ModuloScheduler<'a> {
    graph: &'a Graph<'a>,
    capacity: Resources,
    incoming: Lists<Node, Edge>,
    outgoing: Lists<Node, Edge>,
}

impl<'a> ModuloScheduler<'a> {
    pub fn new(graph: &'a Graph<'a>, capacity: Resources) -> Self {
        Self { graph, capacity, incoming: graph.incoming(), outgoing: graph.outgoing() }
    }

    /// The least interval that the resources allow.
    pub fn least_interval(&self) -> i32 {
        let cycles = |kind| {
            let total: u32 =
                self.graph.resources.iter().map(|resources| resources.count(kind)).sum();
            total.div_ceil(self.capacity.count(kind).max(1))
        };
        (0..Resources::KINDS).map(cycles).fold(1, u32::max) as i32
    }

    /// The longest path from each node, unless a cycle of dependences is too long for the interval.
    pub fn heights(&self, interval: i32) -> Option<IndexVec<Node, i32>> {
        // A path that turns back more often than this is taken for such a cycle.
        const MAX_PASSES: usize = 8;
        let mut heights = IndexVec::filled(0, self.graph.instructions.len());
        for _ in 0..MAX_PASSES {
            let mut is_settled = true;
            for edge in self.outgoing.all().iter().rev() {
                let height = heights[edge.to] + edge.latency - edge.distance * interval;
                is_settled &= height <= heights[edge.from];
                heights[edge.from] = heights[edge.from].max(height);
            }
            if is_settled {
                return Some(heights);
            }
        }
        None
    }

    pub fn attempt(&self, interval: i32) -> Option<Schedule> {
        let heights = self.heights(interval)?;
        let count = self.graph.instructions.len();
        let mut order: Vec<Node> = self.graph.nodes().collect();
        order.sort_by_key(|&node| std::cmp::Reverse(heights[node]));
        let mut table = ReservationTable {
            graph: self.graph,
            free: vec![self.capacity; interval as usize],
            times: IndexVec::filled(None, count),
        };
        let mut previous = IndexVec::filled(-1, count);
        let mut next = 0;
        for _ in 0..BUDGET * count {
            let Some(offset) = order[next..].iter().position(|&node| table.times[node].is_none())
            else {
                break;
            };
            let node = order[next + offset];
            let after = |edge: &Edge| {
                Some(table.times[edge.from]? + edge.latency - edge.distance * interval)
            };
            let earliest = self.incoming[node].iter().filter_map(after).fold(0, i32::max);
            let time = (earliest..earliest + interval).find(|&time| table.has_room(node, time));
            let time = time.unwrap_or(earliest.max(previous[node] + 1));
            let mut has_evicted = table.make_room(node, time, &order);
            for edge in &self.outgoing[node] {
                if table.times[edge.to]
                    .is_some_and(|later| later + edge.distance * interval < time + edge.latency)
                {
                    table.evict(edge.to);
                    has_evicted = true;
                }
            }
            table.place(node, time);
            previous[node] = time;
            next = if has_evicted { 0 } else { next + offset };
        }
        let times: IndexVec<Node, i32> = table.times.iter().copied().collect::<Option<_>>()?;
        let start = *times.iter().min()?;
        Some(Schedule { interval, times: times.iter().map(|time| time - start).collect() })
    }
}

/// What is placed so far, and what that leaves of each cycle.
struct ReservationTable<'a> {
    graph: &'a Graph<'a>,
    free: Vec<Resources>,
    times: IndexVec<Node, Option<i32>>,
}

impl ReservationTable<'_> {
    fn row(&self, time: i32) -> usize {
        time as usize % self.free.len()
    }

    fn has_room(&self, node: Node, time: i32) -> bool {
        self.free[self.row(time)].without(self.graph.resources[node.index()]).is_some()
    }

    /// Evicts the least urgent holders of what `node` lacks. Tells whether there were any.
    fn make_room(&mut self, node: Node, time: i32, order: &[Node]) -> bool {
        let needed = self.graph.resources[node.index()];
        let row = self.row(time);
        if self.has_room(node, time) {
            return false;
        }
        for &other in order.iter().rev() {
            let held = self.graph.resources[other.index()];
            let is_in_the_way =
                |kind| held.count(kind) > 0 && needed.count(kind) > self.free[row].count(kind);
            if self.times[other].is_some_and(|time| self.row(time) == row)
                && (0..Resources::KINDS).any(is_in_the_way)
            {
                self.evict(other);
            }
        }
        true
    }

    fn place(&mut self, node: Node, time: i32) {
        let row = self.row(time);
        self.free[row] =
            self.free[row].without(self.graph.resources[node.index()]).expect("room has been made");
        self.times[node] = Some(time);
    }

    fn evict(&mut self, node: Node) {
        let time = self.times[node].take().expect("it is placed");
        let row = self.row(time);
        self.free[row] = self.free[row].and(self.graph.resources[node.index()]);
    }
}
