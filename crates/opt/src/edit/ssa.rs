//! SSA construction: given the blocks that assign a variable, finds its value anywhere.
//!
//! Phis belong in the iterated dominance frontier (Cytron et al., 1991), but one is made only when
//! its value is asked for, so the form is pruned without liveness. Frontiers are not stored, since
//! they can be quadratic. The frontier of a block is the targets of the edges that leave its
//! subtree for a block no deeper than itself, and a tree of minima over the edges finds each in
//! logarithmic time.

use std::sync::Arc;

use seldag_base::{Cfg, IndexVec};
use seldag_ir::{Block, Kind, Type, Value};

use super::editor::Editor;

/// The dominator tree in preorder, with the edges that are not its own.
struct Frontiers {
    depths: IndexVec<Block, u32>,
    /// The preorder number after those of a block's subtree.
    ends: IndexVec<Block, u32>,
    /// The edges, in preorder of their sources, and where those of each preorder number start.
    targets: Vec<Block>,
    starts: Vec<u32>,
    /// A binary tree whose leaves are the depths of `targets`, and whose other nodes are minima.
    minima: Vec<u32>,
}

/// The reachable blocks in preorder of the dominator tree. Unless the graph is irreducible, each
/// follows all its predecessors but for latches.
pub(crate) fn dominator_preorder(cfg: &Cfg<Block>) -> Vec<Block> {
    let mut order = cfg.reverse_postorder().to_vec();
    if order.len() > 2 {
        for &block in cfg.reverse_postorder() {
            order[cfg.dominators().preorder_number(block)] = block;
        }
    }
    order
}

impl Frontiers {
    fn new(cfg: &Cfg<Block>) -> Self {
        let dominators = cfg.dominators();
        let order = dominator_preorder(cfg);
        let mut depths = IndexVec::filled(0, cfg.block_count());
        let mut ends = IndexVec::filled(0, cfg.block_count());
        let mut targets = Vec::new();
        let mut starts = vec![0];
        for (&block, end) in order.iter().zip(1..) {
            depths[block] = dominators.parent(block).map_or(0, |parent| depths[parent] + 1);
            ends[block] = end;
            let successors = cfg.successors(block).iter();
            targets.extend(successors.filter(|&&to| dominators.parent(to) != Some(block)));
            starts.push(targets.len() as u32);
        }
        for &block in order.iter().rev() {
            if let Some(parent) = dominators.parent(block) {
                ends[parent] = ends[parent].max(ends[block]);
            }
        }
        let leaves = targets.len();
        let mut minima = vec![0; leaves];
        minima.extend(targets.iter().map(|&target| depths[target]));
        for node in (1..leaves).rev() {
            minima[node] = minima[2 * node].min(minima[2 * node + 1]);
        }
        Self { depths, ends, targets, starts, minima }
    }

    /// Adds the frontier of `block` to `found`. `nodes` is scratch space.
    fn find(&self, block: Block, number: usize, nodes: &mut Vec<usize>, found: &mut Vec<Block>) {
        let leaves = self.targets.len();
        let mut left = leaves + self.starts[number] as usize;
        let mut right = leaves + self.starts[self.ends[block] as usize] as usize;
        while left < right {
            if left % 2 == 1 {
                nodes.push(left);
            }
            if right % 2 == 1 {
                nodes.push(right - 1);
            }
            left = left.div_ceil(2);
            right /= 2;
        }
        while let Some(node) = nodes.pop() {
            if self.minima[node] > self.depths[block] {
                continue;
            }
            match node.checked_sub(leaves) {
                Some(edge) => found.push(self.targets[edge]),
                None => nodes.extend([2 * node, 2 * node + 1]),
            }
        }
    }
}

/// What the current variable has in a block.
#[derive(Clone, Copy, Default)]
struct Site {
    /// The number of the variable that the rest is about.
    variable: u32,
    is_join: bool,
    phi: Option<Value>,
    last_value: Option<Value>,
}

/// Serves one variable after another, while the edges stay as they are.
pub(crate) struct SsaBuilder {
    cfg: Arc<Cfg<Block>>,
    frontiers: Frontiers,
    variable: u32,
    ty: Type,
    sites: IndexVec<Block, Site>,
    /// The blocks that have a site.
    blocks: Vec<Block>,
    /// From each preorder number on, the nearest of those that dominates.
    spans: Vec<(u32, Option<Block>)>,
    /// The blocks whose phi has no operands yet.
    incomplete: Vec<Block>,
    phis: Vec<(Block, Value)>,
    nodes: Vec<usize>,
    scratch: Vec<Block>,
}

impl SsaBuilder {
    pub(crate) fn new(cfg: Arc<Cfg<Block>>) -> Self {
        Self {
            frontiers: Frontiers::new(&cfg),
            sites: IndexVec::filled(Site::default(), cfg.block_count()),
            cfg,
            variable: 0,
            ty: Type::VOID,
            blocks: Vec::new(),
            spans: Vec::new(),
            incomplete: Vec::new(),
            phis: Vec::new(),
            nodes: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Starts a variable, with its value at the end of each block that assigns it.
    ///
    /// `top` dominates the assignments and the uses, and nothing that the variable held before
    /// control entered it is wanted.
    pub(crate) fn begin(&mut self, ty: Type, assignments: &[(Block, Value)], top: Block) {
        self.variable += 1;
        self.ty = ty;
        self.blocks.clear();
        for &(block, value) in assignments {
            self.claim(block).last_value = Some(value);
        }
        let mut next = 0;
        while let Some(&block) = self.blocks.get(next) {
            next += 1;
            if block == top {
                continue;
            }
            let number = self.cfg.dominators().preorder_number(block);
            self.frontiers.find(block, number, &mut self.nodes, &mut self.scratch);
            while let Some(join) = self.scratch.pop() {
                if join != top && self.cfg.dominators().dominates(top, join) {
                    self.claim(join).is_join = true;
                }
            }
        }
        self.find_spans();
    }

    fn claim(&mut self, block: Block) -> &mut Site {
        let site = &mut self.sites[block];
        if site.variable != self.variable {
            *site = Site { variable: self.variable, ..Site::default() };
            self.blocks.push(block);
        }
        site
    }

    fn find_spans(&mut self) {
        let dominators = self.cfg.dominators();
        self.blocks.sort_unstable_by_key(|&block| dominators.preorder_number(block));
        self.spans.clear();
        self.spans.push((0, None));
        let open = &mut self.scratch;
        for block in self.blocks.iter().copied().map(Some).chain([None]) {
            let start = block.map_or(u32::MAX, |block| dominators.preorder_number(block) as u32);
            while let Some(closed) = open.pop_if(|last| self.frontiers.ends[*last] <= start) {
                self.spans.push((self.frontiers.ends[closed], open.last().copied()));
            }
            self.spans.push((start, block));
            open.extend(block);
        }
    }

    /// The block whose site gives the value at the end of `block`.
    fn source_at_exit(&self, block: Block) -> Option<Block> {
        let number = self.cfg.dominators().preorder_number(block) as u32;
        self.spans[self.spans.partition_point(|span| span.0 <= number) - 1].1
    }

    fn is_join(&self, block: Block) -> bool {
        self.sites[block].variable == self.variable && self.sites[block].is_join
    }

    /// The value at the end of a block.
    pub(crate) fn at_exit(&mut self, editor: &mut Editor, block: Block) -> Value {
        match self.source_at_exit(block) {
            Some(source) => {
                self.sites[source].last_value.unwrap_or_else(|| self.phi(editor, source))
            }
            None => editor.undef(self.ty),
        }
    }

    /// The value at the start of a block.
    pub(crate) fn at_entry(&mut self, editor: &mut Editor, block: Block) -> Value {
        if self.is_join(block) {
            return self.phi(editor, block);
        }
        match self.cfg.dominators().parent(block) {
            Some(parent) => self.at_exit(editor, parent),
            None => editor.undef(self.ty),
        }
    }

    /// The same, if that takes no new phi.
    pub(crate) fn known_at_entry(&self, block: Block) -> Option<Value> {
        if self.is_join(block) {
            return self.sites[block].phi;
        }
        let site = self.sites[self.source_at_exit(self.cfg.dominators().parent(block)?)?];
        site.last_value.or(site.phi)
    }

    /// The blocks where values of the variable meet, each with its phi if that was needed.
    pub(crate) fn joins(&self) -> impl Iterator<Item = (Block, Option<Value>)> {
        let joins = self.blocks.iter().filter(|&&block| self.sites[block].is_join);
        joins.map(|&block| (block, self.sites[block].phi))
    }

    fn phi(&mut self, editor: &mut Editor, block: Block) -> Value {
        if let Some(phi) = self.sites[block].phi {
            return phi;
        }
        let phi = editor.body.create(Kind::Phi, self.ty, &[]);
        self.sites[block].phi = Some(phi);
        self.incomplete.push(block);
        self.phis.push((block, phi));
        phi
    }

    /// Gives the variable's phis their operands, which may take more phis.
    pub(crate) fn end(&mut self, editor: &mut Editor) {
        let cfg = Arc::clone(&self.cfg);
        let mut operands = Vec::new();
        while let Some(block) = self.incomplete.pop() {
            operands.clear();
            for &from in cfg.predecessors(block) {
                operands.push(self.at_exit(editor, from));
            }
            let phi = self.phi(editor, block);
            editor.body.rewrite(phi, Kind::Phi, &operands);
            editor.body.set_targets(phi, cfg.predecessors(block));
        }
    }

    /// Puts the phis of all variables in their blocks.
    pub(crate) fn finish(self, editor: &mut Editor) {
        editor.insert_phis(self.phis);
    }
}
