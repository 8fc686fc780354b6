//! Edits a body without use lists.
//!
//! A pass notes what it replaces or removes, and changes edges without regard for phis. One
//! [`Editor::commit`] then applies it all, in linear time:
//!
//! 1. Blocks that control cannot reach lose their instructions.
//! 2. Each phi gets one entry for each edge that there is now.
//! 3. Operands are replaced, and removed instructions leave their blocks.

use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use seldag_base::{BitSet, Cfg, IndexVec};
use seldag_ir::{Block, Body, Function, Global, Kind, Module, Type, Types, Value};

use super::records::Records;

/// A phi with more entries than this is searched through a hash table.
const MAX_SEARCHED_ENTRIES: usize = 16;

/// The three times that a function is optimised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// As it is read, with nothing known of other functions.
    Early,
    /// After the functions that it calls.
    BottomUp,
    /// Once nothing more will be inlined.
    Late,
}

/// A function that is being optimised. It dereferences to its [`Body`].
pub struct Editor<'a> {
    pub(crate) module: &'a Module,
    pub(crate) global: Global,
    pub(crate) stage: Stage,
    pub(crate) body: Body,
    pub(crate) records: Records,
    /// As of the last commit.
    graph: Arc<Cfg<Block>>,
    /// The constant for each place in a global, so that equal addresses are one value.
    pub(super) addresses: FxHashMap<(Value, i64), Value>,
    replacements: IndexVec<Value, Option<Value>>,
    /// The values that have been replaced since the last commit.
    replaced: Vec<Value>,
    removed: BitSet<Value>,
    /// Entries of phis, which outrank those in the body.
    entries: FxHashMap<(Value, Block), Value>,
    /// The phis that have some of those, and the ones that have all of theirs there.
    edited_phis: BitSet<Value>,
    indexed_phis: BitSet<Value>,
    has_new_edges: bool,
    has_removals: bool,
    version: u32,
}

impl Deref for Editor<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl<'a> Editor<'a> {
    pub(crate) fn new(module: &'a Module, global: Global, stage: Stage, mut body: Body) -> Self {
        let mut editor = Self {
            module,
            global,
            stage,
            records: Records::take_from(&mut body),
            graph: body.cfg(),
            body,
            addresses: FxHashMap::default(),
            replacements: IndexVec::new(),
            replaced: Vec::new(),
            removed: BitSet::default(),
            entries: FxHashMap::default(),
            edited_phis: BitSet::default(),
            indexed_phis: BitSet::default(),
            has_new_edges: false,
            has_removals: false,
            version: 0,
        };
        // The input may have unreachable code, and its phis may list their edges in any order.
        editor.follow_graph();
        editor
    }

    /// The graph as it was at the last commit.
    pub(crate) fn cfg(&self) -> Arc<Cfg<Block>> {
        Arc::clone(&self.graph)
    }

    pub(crate) fn types(&self) -> &'a Types {
        &self.module.types
    }

    pub(crate) fn function(&self) -> &'a Function {
        self.module.function(self.global)
    }

    /// It grows with each change.
    pub(crate) fn version(&self) -> u32 {
        self.version
    }

    /// Notes a change that needs no commit.
    pub(crate) fn note_change(&mut self) {
        self.version += 1;
    }

    /// Notes that a terminator has other successors.
    pub(crate) fn note_new_edges(&mut self) {
        self.has_new_edges = true;
    }

    /// Removes an instruction, or the uses of a parameter, in favour of `new`.
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        let mut new = self.resolve(new);
        if new == old {
            // Only a cycle that nothing enters can define a value by itself.
            let ty = self.ty(old);
            new = self.body.poison(ty);
        }
        if self.replacements.len() <= old.index() {
            self.replacements.resize(self.body.value_count(), None);
        }
        self.replacements[old] = Some(new);
        self.replaced.push(old);
        self.remove(old);
    }

    /// Removes an instruction that nothing uses.
    pub(crate) fn remove(&mut self, instruction: Value) {
        self.removed.insert(instruction);
        self.has_removals = true;
    }

    pub(crate) fn is_removed(&self, value: Value) -> bool {
        self.removed.contains(value)
    }

    /// What stands for a value now.
    pub(crate) fn resolve(&self, mut value: Value) -> Value {
        while let Some(&Some(new)) = self.replacements.get(value) {
            value = new;
        }
        value
    }

    /// What stands for an operand now.
    pub(crate) fn input(&self, instruction: Value, position: usize) -> Value {
        self.resolve(self.operand(instruction, position))
    }

    /// Applies the replacements to the operands of one instruction.
    pub(crate) fn resolve_operands(&mut self, instruction: Value) {
        for operand in self.body.operands_mut(instruction) {
            while let Some(&Some(new)) = self.replacements.get(*operand) {
                *operand = new;
            }
        }
    }

    /// Makes debug records name what `renamed` gives for their values, if it gives any.
    pub(crate) fn rename_in_records(&mut self, renamed: impl Fn(Value) -> Option<Value>) {
        let mut records = std::mem::take(&mut self.records);
        for local in records.locals_mut() {
            *local = renamed(self.resolve(*local)).unwrap_or(*local);
        }
        self.records = records;
    }

    /// What a phi gets from a block that is its predecessor, or was at the last commit.
    pub(crate) fn incoming_from(&mut self, phi: Value, from: Block) -> Value {
        if self.operands(phi).len() > MAX_SEARCHED_ENTRIES && self.indexed_phis.insert(phi) {
            for (block, value) in self.body.incoming(phi) {
                self.entries.entry((phi, block)).or_insert(value);
            }
        }
        let listed = || self.incoming(phi).find(|entry| entry.0 == from).map(|entry| entry.1);
        let value = self.entries.get(&(phi, from)).copied().or_else(listed);
        self.resolve(value.expect("a phi has an entry for each predecessor"))
    }

    pub(crate) fn set_incoming(&mut self, phi: Value, from: Block, value: Value) {
        self.entries.insert((phi, from), value);
        self.edited_phis.insert(phi);
        self.has_new_edges = true;
    }

    /// Makes the phis of `block` get from `new` what they get from `old`.
    pub(crate) fn copy_edge(&mut self, block: Block, old: Block, new: Block) {
        for position in 0..self.phis(block).len() {
            let phi = self.instructions(block)[position];
            let value = self.incoming_from(phi, old);
            self.set_incoming(phi, new, value);
        }
    }

    /// Tells the successors of `new` that it has taken over the terminator of `old`.
    pub(crate) fn take_over_edges(&mut self, old: Block, new: Block) {
        for position in 0..self.successors(new).len() {
            self.copy_edge(self.successors(new)[position], old, new);
        }
        self.has_new_edges = true;
    }

    /// Makes the edges from `block` to `old` lead to `new`.
    pub(crate) fn redirect(&mut self, block: Block, old: Block, new: Block) {
        let terminator = self.terminator(block);
        for target in self.body.targets_mut(terminator) {
            if *target == old {
                *target = new;
            }
        }
        self.has_new_edges = true;
    }

    /// Turns a terminator into another, which has no weights.
    pub(crate) fn set_terminator(
        &mut self,
        terminator: Value,
        kind: Kind,
        operands: &[Value],
        successors: &[Block],
    ) {
        self.body.rewrite(terminator, kind, operands);
        self.body.set_targets(terminator, successors);
        self.body.set_branch_weights(terminator, &[]);
        self.has_new_edges = true;
    }

    pub(crate) fn jump_instead(&mut self, terminator: Value, target: Block) {
        self.set_terminator(terminator, Kind::Jump, &[], &[target]);
    }

    pub(crate) fn undef(&mut self, ty: Type) -> Value {
        self.body.constant(Kind::Undef, ty, &[])
    }

    /// Makes the body valid again.
    pub(crate) fn commit(&mut self) {
        if !self.has_new_edges && !self.has_removals {
            return;
        }
        self.version += 1;
        if std::mem::take(&mut self.has_new_edges) {
            self.graph = self.body.cfg();
            self.follow_graph();
        }
        if std::mem::take(&mut self.has_removals) {
            self.apply_removals();
        }
    }

    fn follow_graph(&mut self) {
        let cfg = self.cfg();
        self.clear_unreachable(&cfg);
        self.match_phis_to_edges(&cfg);
    }

    fn clear_unreachable(&mut self, cfg: &Cfg<Block>) {
        if cfg.reverse_postorder().len() == self.block_count() {
            return;
        }
        for block in self.blocks() {
            if !cfg.is_reachable(block) {
                self.body.take_instructions(block);
            }
        }
    }

    fn match_phis_to_edges(&mut self, cfg: &Cfg<Block>) {
        let mut by_block = IndexVec::new();
        let mut operands = Vec::new();
        for &block in cfg.reverse_postorder() {
            let predecessors = cfg.predecessors(block);
            for position in 0..self.phis(block).len() {
                let phi = self.instructions(block)[position];
                let is_edited = self.edited_phis.contains(phi);
                if self.is_removed(phi) || (!is_edited && self.targets(phi) == predecessors) {
                    continue;
                }
                by_block.resize(self.block_count(), None);
                for (from, value) in self.incoming(phi) {
                    by_block[from] = Some((phi, value));
                }
                operands.clear();
                for &from in predecessors {
                    let edited = if is_edited { self.entries.get(&(phi, from)) } else { None };
                    let listed = by_block[from].filter(|entry| entry.0 == phi).map(|entry| entry.1);
                    operands.push(edited.copied().or(listed).expect("a new edge has its entries"));
                }
                let flags = self.flags(phi);
                self.body.rewrite(phi, Kind::Phi, &operands);
                self.body.set_flags(phi, flags);
                self.body.set_targets(phi, predecessors);
                // A new entry may name a value that an earlier commit has replaced.
                self.resolve_operands(phi);
            }
        }
        self.entries.clear();
        self.edited_phis.clear();
        self.indexed_phis.clear();
    }

    /// A quicker [`commit`](Self::commit), for a pass that has only removed instructions.
    pub(crate) fn commit_removals(&mut self) {
        if std::mem::take(&mut self.has_removals) {
            self.version += 1;
            self.drop_removed();
        }
    }

    fn apply_removals(&mut self) {
        self.drop_removed();
        self.shorten_chains();
        for block in self.blocks() {
            for position in 0..self.instructions(block).len() {
                self.resolve_operands(self.instructions(block)[position]);
            }
        }
    }

    fn drop_removed(&mut self) {
        for block in self.blocks() {
            if self.instructions(block).iter().any(|&value| self.removed.contains(value)) {
                self.records.pass_on(self.body.instructions(block), &self.removed);
                self.body.retain_instructions(block, |value| !self.removed.contains(value));
            }
        }
    }

    /// Path compression, so that resolving an operand takes one step.
    fn shorten_chains(&mut self) {
        for start in self.replaced.drain(..) {
            let Some(mut next) = self.replacements[start] else { continue };
            let mut end = next;
            while let Some(&Some(further)) = self.replacements.get(end) {
                end = further;
            }
            self.replacements[start] = Some(end);
            while next != end {
                next = self.replacements[next].replace(end).expect("the chain goes on");
            }
        }
    }

    /// How many operands of instructions each value is.
    pub(crate) fn use_counts(&self) -> IndexVec<Value, u32> {
        let mut counts = IndexVec::filled(0, self.value_count());
        for instruction in self.all_instructions() {
            for &operand in self.operands(instruction) {
                counts[operand] += 1;
            }
        }
        counts
    }

    /// In no useful order.
    pub(crate) fn all_instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(|block| self.instructions(block)).copied()
    }

    /// The instructions of a block after its phis.
    pub(crate) fn after_phis(&self, block: Block) -> &[Value] {
        &self.instructions(block)[self.phis(block).len()..]
    }

    /// Whether the edges that leave a block can be led elsewhere.
    pub(crate) fn has_movable_edges(&self, block: Block) -> bool {
        !matches!(self.kind(self.terminator(block)), Kind::IndirectBr | Kind::CallBr(_))
    }

    pub(crate) fn is_landing_pad(&self, block: Block) -> bool {
        matches!(self.kind(self.after_phis(block)[0]), Kind::LandingPad { .. })
    }
}
