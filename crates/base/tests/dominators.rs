//! Dominators and loops of random graphs, beside their definitions.

use seldag_base::Cfg;

seldag_base::index! {
    struct Block = "bb";
}

type Graph = Vec<Vec<Block>>;

/// Whether a path from `start` reaches `goal` without entering `avoided`.
fn reaches(graph: &Graph, start: Block, goal: Block, avoided: Block) -> bool {
    let mut seen = vec![false; graph.len()];
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        if block != avoided && !std::mem::replace(&mut seen[block.index()], true) {
            pending.extend(&graph[block.index()]);
        }
    }
    seen[goal.index()]
}

fn check(graph: &Graph) {
    let entry = Block::new(0);
    let cfg = Cfg::new(graph.len(), entry, |block| graph[block.index()].iter().copied());
    let dominates = |above, below| !reaches(graph, entry, below, above);
    for &above in cfg.reverse_postorder() {
        let mut latches = cfg.predecessors(above).to_vec();
        latches.retain(|&from| dominates(above, from));
        assert_eq!(cfg.loops().is_header(above), !latches.is_empty(), "{graph:?}");
        for &below in cfg.reverse_postorder() {
            assert_eq!(cfg.dominators().dominates(above, below), dominates(above, below));
            if !latches.is_empty() && below != above {
                let around = cfg.loops().innermost(above).unwrap();
                let is_inside = latches.iter().any(|&latch| reaches(graph, below, latch, above));
                assert_eq!(cfg.loops().contains(around, below), is_inside, "{graph:?}");
            }
        }
    }
}

/// Few backward edges mostly leave a graph reducible, and many do not.
#[test]
fn random_graphs() {
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..600 {
        let count = random.usize(2..14);
        let mut graph = vec![Vec::new(); count];
        for (from, successors) in graph.iter_mut().enumerate() {
            for _ in 0..random.usize(1..4) {
                let is_forward = random.usize(0..12) > round % 6 && from + 1 < count;
                successors
                    .push(Block::new(random.usize(if is_forward { from + 1 } else { 1 }..count)));
            }
        }
        check(&graph);
    }
}

/// Each exit is reached from the entry and from the end of a long chain.
#[test]
fn long_searches() {
    const LENGTH: usize = 50;
    let exits = || (LENGTH + 1..=2 * LENGTH).map(Block::new);
    let mut graph: Graph = (1..=LENGTH).map(|next| vec![Block::new(next)]).collect();
    graph[0].extend(exits());
    graph.push(exits().collect());
    graph.resize(2 * LENGTH + 1, Vec::new());
    check(&graph);
}
