//! A control-flow graph together with its analyses, which IR and machine code share.
//!
//! No pass keeps these up to date. A pass asks its function's [`CfgCache`] for the graph, and gets
//! the last one, with whatever analyses it has by then, if no edge has changed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::dominators::Dominators;
use crate::graph::FlowGraph;
use crate::index::Index;
use crate::loops::Loops;

/// A [`FlowGraph`], whose methods it has too, with analyses that run when they are first asked for.
#[derive(Clone, Debug)]
pub struct Cfg<B: Index> {
    graph: FlowGraph<B>,
    dominators: OnceLock<Dominators<B>>,
    loops: OnceLock<Loops<B>>,
}

impl<B: Index> Cfg<B> {
    /// Walks a graph of `blocks` blocks from `entry`. Parallel edges stay parallel.
    pub fn new<Edges: IntoIterator<Item = B>>(
        blocks: usize,
        entry: B,
        successors_of: impl Fn(B) -> Edges,
    ) -> Self {
        let graph = FlowGraph::new(blocks, entry, successors_of);
        Self { graph, dominators: OnceLock::new(), loops: OnceLock::new() }
    }

    /// Its dominator tree.
    pub fn dominators(&self) -> &Dominators<B> {
        self.dominators.get_or_init(|| Dominators::new(&self.graph))
    }

    /// Its natural loops.
    pub fn loops(&self) -> &Loops<B> {
        self.loops.get_or_init(|| {
            if self.has_cycle() {
                Loops::new(&self.graph, self.dominators())
            } else {
                // Most functions have no loop, and are spared the dominators.
                Loops::none(self.block_count())
            }
        })
    }
}

impl<B: Index> std::ops::Deref for Cfg<B> {
    type Target = FlowGraph<B>;

    fn deref(&self) -> &FlowGraph<B> {
        &self.graph
    }
}

/// The last graph of a function. Most passes leave it as it is, and comparing costs a tenth of
/// building.
#[derive(Debug)]
pub struct CfgCache<B: Index>(Mutex<Option<Arc<Cfg<B>>>>);

impl<B: Index> CfgCache<B> {
    /// What [`Cfg::new`] would give.
    pub fn get<Edges: ExactSizeIterator<Item = B>>(
        &self,
        blocks: usize,
        entry: B,
        successors_of: impl Fn(B) -> Edges,
    ) -> Arc<Cfg<B>> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cfg) = &*last
            && cfg.block_count() == blocks
            && cfg.reverse_postorder()[0] == entry
            && cfg.has_edges(&successors_of)
        {
            return cfg.clone();
        }
        last.insert(Arc::new(Cfg::new(blocks, entry, successors_of))).clone()
    }
}

impl<B: Index> Default for CfgCache<B> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<B: Index> Clone for CfgCache<B> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
