//! A minimum cut of a flow network, or nearly one.
//!
//! Each wave ranks the nodes by their distance to a sink with room left, then pushes all waiting
//! flow down the ranks. A wave is linear. Most networks settle in two or three, and the cut after
//! the last allowed is still a cut.

const MAX_WAVES: usize = 8;
const UNRANKED: u32 = u32::MAX;
const NO_ARC: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    /// The flow that waits here, and what its sink can still take.
    excess: f32,
    demand: f32,
    rank: u32,
    /// The head of the list of the arcs that leave it.
    first_arc: u32,
}

struct Arc {
    head: u32,
    /// What it can still carry.
    capacity: f32,
    /// The next that leaves the same node.
    next: u32,
}

/// One network after another, in the same memory.
#[derive(Default)]
pub struct Network {
    nodes: Vec<Node>,
    /// Arcs `2n` and `2n + 1` are each other's reverse.
    arcs: Vec<Arc>,
    /// The ranked nodes, nearest to a sink first.
    order: Vec<usize>,
}

impl Network {
    /// Starts a network of `nodes` nodes and no edges.
    pub fn reset(&mut self, nodes: usize) {
        let node = Node { excess: 0.0, demand: 0.0, rank: UNRANKED, first_arc: NO_ARC };
        self.nodes.clear();
        self.nodes.resize(nodes, node);
        self.arcs.clear();
        self.order.clear();
    }

    pub fn add_source(&mut self, node: usize, capacity: f32) {
        self.nodes[node].excess += capacity;
    }

    pub fn add_sink(&mut self, node: usize, capacity: f32) {
        self.nodes[node].demand += capacity;
    }

    pub fn add_edge(&mut self, from: usize, to: usize, capacity: f32) {
        self.add_arc(from, to, capacity);
        self.add_arc(to, from, 0.0);
    }

    fn add_arc(&mut self, tail: usize, head: usize, capacity: f32) {
        let next = std::mem::replace(&mut self.nodes[tail].first_arc, self.arcs.len() as u32);
        self.arcs.push(Arc { head: head as u32, capacity, next });
    }

    /// For each node, whether it lies beyond the cut. Of equal cuts, this takes the one nearest the
    /// sinks.
    pub fn sink_side(&mut self) -> impl Iterator<Item = bool> {
        self.order.extend((0..self.nodes.len()).filter(|&node| self.nodes[node].demand > 0.0));
        for wave in 0.. {
            self.rank();
            if wave == MAX_WAVES || self.order.iter().all(|&node| self.nodes[node].excess == 0.0) {
                break;
            }
            for position in (0..self.order.len()).rev() {
                self.push(self.order[position]);
            }
        }
        self.nodes.iter().map(|node| node.rank != UNRANKED)
    }

    /// A node that has lost its rank never regains one, so only the last wave's are looked at.
    fn rank(&mut self) {
        for &node in &self.order {
            let node = &mut self.nodes[node];
            node.rank = if node.demand > 0.0 { 0 } else { UNRANKED };
        }
        self.order.retain(|&node| self.nodes[node].rank == 0);
        let mut next = 0;
        while let Some(&node) = self.order.get(next) {
            let Node { rank, first_arc: mut arc, .. } = self.nodes[node];
            while let Some(leaving) = self.arcs.get(arc as usize) {
                let neighbour = &mut self.nodes[leaving.head as usize];
                if neighbour.rank == UNRANKED && self.arcs[arc as usize ^ 1].capacity > 0.0 {
                    neighbour.rank = rank + 1;
                    self.order.push(leaving.head as usize);
                }
                arc = leaving.next;
            }
            next += 1;
        }
    }

    fn push(&mut self, node: usize) {
        let Node { mut excess, demand, rank, first_arc: mut arc } = self.nodes[node];
        let absorbed = excess.min(demand);
        self.nodes[node].demand -= absorbed;
        excess -= absorbed;
        while excess > 0.0
            && let Some(&Arc { head, capacity, next }) = self.arcs.get(arc as usize)
        {
            let head = &mut self.nodes[head as usize];
            if head.rank < rank {
                let flow = excess.min(capacity);
                self.arcs[arc as usize].capacity -= flow;
                self.arcs[arc as usize ^ 1].capacity += flow;
                head.excess += flow;
                excess -= flow;
            }
            arc = next;
        }
        self.nodes[node].excess = excess;
    }
}

#[cfg(test)]
mod tests {
    use super::Network;

    /// Two sources of 2 meet, and pass through one edge to a sink of 10.
    fn funnel(neck: f32) -> Vec<bool> {
        let mut network = Network::default();
        network.reset(3);
        network.add_source(0, 2.0);
        network.add_source(1, 2.0);
        network.add_edge(0, 1, 5.0);
        network.add_edge(1, 2, neck);
        network.add_sink(2, 10.0);
        network.sink_side().collect()
    }

    #[test]
    fn the_cut_follows_the_narrowest_place() {
        assert_eq!(funnel(3.0), [false, false, true]);
        assert_eq!(funnel(5.0), [true, true, true]);
    }
}
