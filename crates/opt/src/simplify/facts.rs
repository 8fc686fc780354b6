//! What the branches that dominate a block say about values. Branching on poison is undefined, so
//! each condition is a plain truth there. A query looks at a bounded number of facts.

use seldag_base::BitSet;
use seldag_ir::{BinaryOp, Block, IntPredicate, Kind, Type, Value};

use super::fact_table::Fact;
use super::simplifier::Simplifier;
use crate::analysis::conditions::Relation;

/// How many relations of one value a query considers, and how many parts of one condition count.
const MAX_RELATIONS: usize = 6;
const MAX_PARTS: usize = 8;

impl Simplifier<'_, '_> {
    /// Learns from the edge into the current block, if there is only one.
    pub(super) fn learn_from_edge(&mut self) {
        let [from] = *self.cfg.predecessors(self.block) else { return };
        let terminator = self.terminator(from);
        let targets = self.targets(terminator);
        match self.kind(terminator) {
            // One that was a switch may lead here both ways.
            Kind::Branch if targets[0] != targets[1] => {
                self.learn(self.operand(terminator, 0), targets[0] == self.block);
            }
            // Searching a long switch for each of its cases would be quadratic.
            Kind::Switch if targets.len() <= 64 => {
                if let Some(case @ 1..) = targets.iter().position(|&target| target == self.block) {
                    self.learn_equal(self.operand(terminator, 0), self.operand(terminator, case));
                }
            }
            _ => {}
        }
    }

    fn learn(&mut self, condition: Value, truth: bool) {
        let mut parts: smallvec::SmallVec<[Value; MAX_PARTS]> = smallvec::smallvec![condition];
        let constant = self.truth(truth);
        for position in 0..MAX_PARTS {
            let Some(&part) = parts.get(position) else { break };
            self.learn_equal(part, constant);
            if let Some(relation) = Relation::of(self, part, truth) {
                self.learn_relation(relation);
            }
            parts.extend(self.parts(part, truth).into_iter().flatten());
        }
    }

    /// The two conditions that are both `truth` if this one is.
    fn parts(&self, condition: Value, truth: bool) -> Option<[Value; 2]> {
        let junction = if truth { BinaryOp::And } else { BinaryOp::Or };
        match (self.kind(condition), self.operands(condition)) {
            (Kind::Binary(op), &[left, right]) if op == junction => Some([left, right]),
            (Kind::Select, &[first, second, other]) if truth => {
                if self.constant(other) == Some(0) {
                    Some([first, second])
                } else {
                    None
                }
            }
            (Kind::Select, &[first, other, second]) => {
                if self.constant(other) == Some(1) {
                    Some([first, second])
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    fn learn_equal(&mut self, value: Value, constant: Value) {
        if !self.is_constant(value) {
            self.facts.about(value).equal = Some((self.block, constant));
        }
    }

    fn learn_relation(&mut self, relation: Relation) {
        // An equal pointer may have another provenance, so only integers stand for one another.
        if relation.predicate == IntPredicate::Eq && self.constant(relation.right).is_some() {
            self.learn_equal(relation.left, relation.right);
        }
        for relation in [relation, relation.mirrored()] {
            if self.is_constant(relation.left) {
                continue;
            }
            let mut previous = self.facts.about(relation.left).latest;
            // The walk has left the blocks of these for good.
            while let Some(stale) = previous.map(|at| self.facts.facts[at as usize])
                && !self.cfg.dominators().dominates(stale.home, self.block)
            {
                previous = stale.previous;
            }
            self.facts.about(relation.left).latest = Some(self.facts.facts.len() as u32);
            self.facts.facts.push(Fact { relation, home: self.block, previous });
        }
    }

    fn known_constant(&self, value: Value, block: Block) -> Option<Value> {
        let (home, constant) = self.facts.by_value.get(value)?.equal?;
        if self.cfg.dominators().dominates(home, block) { Some(constant) } else { None }
    }

    /// Gives an instruction the constants that its operands are here, in their usual form.
    pub(super) fn prepare_operands(&mut self, instruction: Value) {
        for position in 0..self.operands(instruction).len() {
            let operand = self.operand(instruction, position);
            let better = if !self.is_constant(operand) {
                self.known_constant(operand, self.block)
            } else if matches!(self.kind(operand), Kind::GetElementPtr(_)) {
                self.usual_constant_address(operand)
            } else {
                None
            };
            if let Some(better) = better.filter(|&better| better != operand) {
                self.editor.body.operands_mut(instruction)[position] = better;
                self.editor.note_change();
            }
        }
    }

    /// Replaces the conditions in a phi by what they are on their edges.
    pub(super) fn settle_conditions(&mut self, phi: Value, visited: &BitSet<Block>) {
        debug_assert_eq!(self.ty(phi), Type::I1);
        for position in 0..self.operands(phi).len() {
            let from = self.targets(phi)[position];
            if !visited.contains(from) {
                continue;
            }
            let value = self.operand(phi, position);
            let terminator = self.terminator(from);
            let known = match *self.targets(terminator) {
                [yes, no] if self.kind(terminator) == Kind::Branch && yes != no => {
                    let is_tested = self.operand(terminator, 0) == value;
                    if is_tested { Some(self.truth(yes == self.block)) } else { None }
                }
                _ => None,
            };
            if let Some(known) = known.or_else(|| self.known_constant(value, from)) {
                self.editor.body.operands_mut(phi)[position] = known;
                self.editor.note_change();
            }
        }
    }

    /// The latest relations that hold here, and have `value` on their left.
    pub(super) fn relations(&self, value: Value) -> impl Iterator<Item = Relation> {
        let fact = |index: Option<u32>| index.map(|index| &self.facts.facts[index as usize]);
        let latest = self.facts.by_value.get(value).and_then(|facts| facts.latest);
        std::iter::successors(fact(latest), move |later| fact(later.previous))
            .take(MAX_RELATIONS)
            .filter(|fact| self.cfg.dominators().dominates(fact.home, self.block))
            .map(|fact| fact.relation)
    }
}
