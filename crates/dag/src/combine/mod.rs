//! The combiner: rebuilds a DAG without its dead nodes, simplifying each node as it is made.
//!
//! Translation and legalization work on one node at a time, so they leave redundant work between
//! neighbours:
//!
//! ```text
//! t1 = and x, 255
//! t2 = and t1, 15     =>     t2 = and x, 15
//! ```
//!
//! A backward sweep first finds use counts and demanded bits. The rebuild then tracks known bits,
//! through phis too. Both are linear, since a rule's result is simplified again only a few levels
//! deep.

mod bits;
pub(crate) mod combiner;
mod division;
mod rules;
mod watch;

use seldag_base::IndexVec;

use crate::combine::combiner::{CombineStage, Combiner};
use crate::graph::dag::{Dag, Value};
use crate::graph::fields::{Destination, Source};
use crate::graph::opcode::Opcode;
use crate::graph::sweep::Sweep;
use crate::graph::value_type::ValueType;
use crate::log::RuleLog;
use crate::lowering::hooks::Builder;

/// Simplifies the DAG of `builder`.
pub fn combine(builder: &Builder, stage: CombineStage, log: &RuleLog) -> Result<(), String> {
    let count = builder.dag().value_count();
    let old = builder.dag.replace_with(|old| old.with_room_for_copy());
    let sweep = Sweep::new(builder, &old);
    let combiner = Combiner::new(builder, stage, log, &old, &sweep);
    let mut copies = IndexVec::filled(Value::ENTRY, count);
    for (block, places) in old.blocks() {
        builder.start_block(block);
        for node in old.nodes(places) {
            if !sweep.is_live(&old, node) {
                continue;
            }
            if sweep.is_unused_load(builder, &old, node) {
                // Whatever followed the load now follows the chain that it was given.
                copies[node.result(1)] = copies[old.operand(node, 0)];
                continue;
            }
            let copy = combiner.rebuild(&old, node, &copies, sweep.demanded[node]);
            for (index, result) in old.results(node).enumerate() {
                copies[result] = copy.result(index);
                if !old.ty(result).is_token() {
                    combiner.add_uses(copy.result(index), sweep.uses[result]);
                }
            }
        }
    }
    watch::map_watched(builder, &old, &sweep, &copies);
    builder.verdict()
}

impl Combiner<'_> {
    /// The simplest new value that agrees with the old `node` on its `demanded` bits. `copies` has
    /// the new value of each operand.
    fn rebuild(
        &self,
        old: &Dag,
        node: Value,
        copies: &IndexVec<Value, Value>,
        demanded: u64,
    ) -> Value {
        let opcode = old.opcode(node);
        let ty = old.ty(node);
        self.dag.borrow_mut().origin = old.origin(node);
        match opcode {
            Opcode::CopyFromReg(Source::Definition) => {
                return self.dag.borrow_mut().import(copies[old.operand(node, 1)]);
            }
            Opcode::CopyToReg(Destination::Phi(register)) => {
                let input = self.known(copies[old.operand(node, 1)]);
                let known = &mut self.known_in_phis.borrow_mut()[register];
                *known = known.meet(input);
            }
            // Legalization has added the last call.
            Opcode::CallFrameSize if self.stage == CombineStage::AfterLegalization => {
                return self.constant(ty, self.call_frame_size());
            }
            _ => {}
        }
        if ty.is_token() || old.results(node).len() > 1 {
            return self.dag.borrow_mut().copy(old, node, |operand| copies[operand]);
        }
        if old.operands(node).is_empty() {
            return self.unfolded(opcode, &[ty], &[]);
        }
        let operands = &mut old.operand_list(node)[..];
        for operand in operands.iter_mut() {
            *operand = copies[*operand];
        }
        self.old_node.set(node);
        let fold = || Some(self.fire("fold", self.fold(opcode, ty, operands)?));
        let folded = self.logged(|| opcode, || self.attempt(fold));
        let value = folded.unwrap_or_else(|| self.unfolded(opcode, &[ty], operands));
        let by_bits = || self.attempt(|| bits::simplify(self, value, demanded));
        self.simplify(self.logged(|| self.opcode(value), by_bits).unwrap_or(value))
    }

    /// Applies the first rule that matches `value`, unless rules are nested too deeply already.
    fn simplify(&self, value: Value) -> Value {
        let depth = self.depth.get();
        if depth >= MAX_DEPTH {
            return value;
        }
        self.depth.set(depth + 1);
        let rewrite = || rules::simplify(self, value).or_else(|| self.offer_to_target(value));
        let simpler = self.logged(|| self.opcode(value), || self.attempt(rewrite));
        self.depth.set(depth);
        simpler.unwrap_or(value)
    }

    /// Lets a vector unit match its idioms, which it can only do before vectors are split.
    fn offer_to_target(&self, value: Value) -> Option<Value> {
        if self.stage != CombineStage::BeforeLegalization || !self.ty(value).is_vector() {
            return None;
        }
        Some(self.fire("vector_idiom", self.target.vectors()?.combine(self, value)?))
    }

    /// A node, simplified.
    fn make(&self, opcode: Opcode, ty: ValueType, operands: &[Value]) -> Value {
        let value = self.node(opcode, ty, operands);
        let by_bits = || bits::simplify(self, value, u64::MAX);
        self.simplify(self.logged(|| self.opcode(value), by_bits).unwrap_or(value))
    }
}

/// How many rules may fire one upon the result of another.
const MAX_DEPTH: u32 = 6;
