//! Finds the phis that mutable variables need.
//!
//! ```text
//! entry:  set n, 0                          entry:
//! loop:   %0 = get n                        loop:   %n = phi [0, %entry], [%1, %loop]
//!         %1 = add %0, 1;  set n, %1                %1 = add %n, 1
//! ```
//!
//! This is the algorithm of Braun and others, "Simple and Efficient Construction of Static Single
//! Assignment Form" (2013), with every block sealed at the end, so that the user need not say when
//! all the edges into a block are known. A read that its own block cannot answer gives a phi at
//! once. Finishing finds the inputs of the phis, and drops those that merge only one value.
//!
//! A variable costs time in each block between a read and the writes that reach it.

use rustc_hash::FxHashMap;
use seldag_base::{Cfg, IndexVec, Lists};
use seldag_ir::{Block, Body, DebugValue, Kind, Type, Value};

use super::debug_handles::{SourceVariable, debug_value};

#[derive(Clone)]
pub(super) struct VariableData {
    pub(super) name: Box<str>,
    pub(super) ty: Type,
    pub(super) source: Option<SourceVariable>,
}

/// A phi that stands for a variable at the start of a block, and is not in that block yet.
#[derive(Clone, Copy)]
pub(super) struct PendingPhi {
    pub(super) phi: Value,
    pub(super) variable: usize,
    pub(super) block: Block,
}

/// The variables of a function that is being built.
#[derive(Clone, Default)]
pub(super) struct Variables {
    pub(super) declared: FxHashMap<usize, VariableData>,
    /// The value of a variable at the end of a block, as far as that has been built.
    pub(super) latest: FxHashMap<(usize, Block), Value>,
    pub(super) phis: Vec<PendingPhi>,
}

/// For each phi that is dropped, the value that takes its place.
type Replacements = IndexVec<Value, Option<Value>>;

impl Variables {
    /// Completes the phis, and puts those that are needed in their blocks. Only they stay listed.
    pub(super) fn finish(&mut self, body: &mut Body) {
        let cfg = body.cfg();
        self.find_inputs(body, &cfg);
        let replacements = self.find_trivial_phis(body, &cfg);
        self.place_phis(body);
        replace_values(body, &replacements);
    }

    /// A phi that stands for a variable at the start of a block.
    pub(super) fn add_phi(&mut self, body: &mut Body, variable: usize, block: Block) -> Value {
        let phi = body.create(Kind::Phi, self.declared[&variable].ty, &[]);
        body.reserve_block(phi, block);
        // This is for errors. One that is kept gets a name of its own.
        body.name_value(phi, self.declared[&variable].name.as_bytes().into());
        self.phis.push(PendingPhi { phi, variable, block });
        self.latest.insert((variable, block), phi);
        phi
    }

    /// Gives each phi a value for each edge. That may add phis, which are reached in their turn.
    fn find_inputs(&mut self, body: &mut Body, cfg: &Cfg<Block>) {
        let mut edges = Vec::new();
        for from in body.blocks() {
            edges.extend(body.successors(from).iter().map(|&to| (to, from)));
        }
        let predecessors = Lists::group(body.block_count(), &edges);
        let mut next = 0;
        while let Some(&PendingPhi { phi, variable, block }) = self.phis.get(next) {
            next += 1;
            let mut inputs = Vec::new();
            for &from in &predecessors[block] {
                inputs.push(self.value_after(body, cfg, variable, from));
            }
            body.rewrite(phi, Kind::Phi, &inputs);
            body.set_targets(phi, &predecessors[block]);
        }
    }

    /// The value of a variable at the end of a block.
    fn value_after(
        &mut self,
        body: &mut Body,
        cfg: &Cfg<Block>,
        variable: usize,
        mut block: Block,
    ) -> Value {
        let mut passed = Vec::new();
        let value = loop {
            if let Some(&value) = self.latest.get(&(variable, block)) {
                break value;
            }
            match *cfg.predecessors(block) {
                // Such blocks may form a circle that nothing enters.
                _ if !cfg.is_reachable(block) => break body.zero(self.declared[&variable].ty),
                [only] => passed.push(std::mem::replace(&mut block, only)),
                _ => break self.add_phi(body, variable, block),
            }
        };
        self.latest.extend(passed.into_iter().map(|block| ((variable, block), value)));
        value
    }

    /// Finds the phis that merge at most one value besides their own. Dropping one can make others
    /// so. In reverse postorder that takes about one round for each level of loops.
    fn find_trivial_phis(&mut self, body: &mut Body, cfg: &Cfg<Block>) -> Replacements {
        let position = |block| if cfg.is_reachable(block) { cfg.position(block) } else { 0 };
        self.phis.sort_by_key(|pending| position(pending.block));
        let mut replacements = IndexVec::filled(None, body.value_count());
        loop {
            let count = self.phis.len();
            for PendingPhi { phi, variable, block } in std::mem::take(&mut self.phis) {
                let mut inputs = body
                    .incoming(phi)
                    .filter(|&(from, _)| cfg.is_reachable(from))
                    .map(|(_, input)| resolve(&replacements, input))
                    .filter(|&input| input != phi);
                let first = inputs.next();
                if inputs.any(|input| Some(input) != first) {
                    self.phis.push(PendingPhi { phi, variable, block });
                    continue;
                }
                drop(inputs);
                let ty = body.ty(phi);
                replacements[phi] = Some(first.unwrap_or_else(|| body.zero(ty)));
                body.leave_block(phi);
            }
            if self.phis.len() == count {
                return replacements;
            }
        }
    }

    fn place_phis(&self, body: &mut Body) {
        let pairs: Vec<_> = self.phis.iter().map(|pending| (pending.block, pending.phi)).collect();
        let phis = Lists::group(body.block_count(), &pairs);
        for block in body.blocks().filter(|&block| !phis[block].is_empty()) {
            let instructions = [&phis[block], body.instructions(block)].concat();
            body.set_instructions(block, instructions);
        }
    }
}

fn resolve(replacements: &Replacements, mut value: Value) -> Value {
    while let Some(&Some(replacement)) = replacements.get(value) {
        value = replacement;
    }
    value
}

fn replace_values(body: &mut Body, replacements: &Replacements) {
    for block in body.blocks() {
        for position in 0..body.instructions(block).len() {
            let instruction = body.instructions(block)[position];
            for operand in body.operands_mut(instruction) {
                *operand = resolve(replacements, *operand);
            }
        }
    }
    let mut records = std::mem::take(body.debug_records_mut());
    for operand in records.iter_mut().flat_map(|record| &mut record.values) {
        if let DebugValue::Local(value) = *operand {
            *operand = debug_value(body, resolve(replacements, value));
        }
    }
    *body.debug_records_mut() = records;
}
