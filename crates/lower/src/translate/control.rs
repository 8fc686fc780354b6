//! Terminators, edges and phis.
//!
//! A phi is a register: each predecessor fills it with `CopyToReg`, so no node ever refers to a
//! later one.

use std::cmp::Reverse;

use seldag_dag::{Destination, I1, Opcode, PhiId, TypeAction, Value, Values};
use seldag_ir::{self as ir, IntPredicate, Kind};
use seldag_machine::{Block, Edge, Probability};

use crate::predicates;
use crate::translate::phi_inputs::PhiInput;
use crate::translate::translator::Translator;

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Successor {
    /// The start of an IR block, whose phis get their values on the way.
    Ir(ir::Block),
    /// A block that the translation added.
    Added(Block),
}

impl Translator<'_> {
    pub(super) fn phi(&mut self, phi: ir::Value) {
        let registers = self.phi_registers(phi);
        let fields = self.field_types(self.body.ty(phi));
        let mut nodes = Values::new();
        for (field, register) in fields.iter().zip(registers) {
            nodes.push(self.b.unfolded(Opcode::Phi(register), &[field.ty], &[]));
        }
        self.define_fields(phi, nodes);
    }

    pub(super) fn phi_registers(&mut self, phi: ir::Value) -> impl Iterator<Item = PhiId> + use<> {
        let b = self.b;
        let count = self.field_count(self.body.ty(phi));
        let first = *self.phis[phi].get_or_insert_with(|| b.add_phis(count));
        (first.index()..).map(PhiId::new).take(count)
    }

    pub(super) fn add_block(&self) -> Block {
        self.b.function().add_block()
    }

    /// The machine block that `target` starts with.
    pub(super) fn block_at(&mut self, target: Successor) -> Block {
        match target {
            Successor::Added(block) => block,
            Successor::Ir(block) => *self.blocks[block].get_or_insert_with(|| {
                self.reached.push(Reverse(self.cfg.position(block)));
                let mut function = self.b.function();
                let start = function.add_block();
                function.blocks[start].address_taken = self.body.address_number(block);
                start
            }),
        }
    }

    /// Ends the current block with `opcode`. The weights of the edges need not be normalized or
    /// distinct.
    pub(super) fn terminate(
        &mut self,
        opcode: Opcode,
        operands: &[Value],
        edges: &[(Successor, f32)],
    ) {
        let mut edges = smallvec::SmallVec::<[_; 4]>::from_slice(edges);
        if edges.len() > 2 {
            edges.sort_by_key(|edge| edge.0);
        }
        let total: f32 = edges.iter().map(|edge| edge.1).sum();
        let block = self.block.expect("a block is open");
        for parallel in edges.chunk_by(|first, second| first.0 == second.0) {
            if let Successor::Ir(successor) = parallel[0].0 {
                self.fill_phis(successor);
            }
            let weight: f32 = parallel.iter().map(|edge| edge.1).sum();
            let probability = if total > 0.0 {
                weight / total
            } else {
                parallel.len() as f32 / edges.len() as f32
            };
            let to = self.block_at(parallel[0].0);
            self.b.function().blocks[block].successors.push(Edge { to, probability });
        }
        self.effect(opcode, operands);
        self.block = None;
    }

    fn fill_phis(&mut self, successor: ir::Block) {
        for PhiInput { phi, value, .. } in self.phi_inputs.on_edge(self.ir_block, successor) {
            let value = self.tested_equal(value, successor).unwrap_or(value);
            for (register, field) in self.phi_registers(phi).zip(self.fields(value)) {
                self.effect(Opcode::CopyToReg(Destination::Phi(register)), &[field]);
            }
        }
    }

    /// The variable that the block's branch has found equal to `constant`, on its way to `successor`.
    /// An optimiser puts the constant in its place, which then costs an instruction where the
    /// variable could have stayed in its register.
    fn tested_equal(&self, constant: ir::Value, successor: ir::Block) -> Option<ir::Value> {
        let body = self.body;
        let branch = body.terminator(self.ir_block);
        if !body.is_constant(constant) || body.kind(branch) != Kind::Branch {
            return None;
        }
        let compare = body.operand(branch, 0);
        let equal_edge = match body.kind(compare) {
            Kind::ICmp(IntPredicate::Eq) => 0,
            Kind::ICmp(IntPredicate::Ne) => 1,
            _ => return None,
        };
        let &[variable, tested] = body.operands(compare) else { return None };
        let is_only_way = body.targets(branch)[1 - equal_edge] != successor;
        (tested == constant && is_only_way).then_some(variable)
    }

    pub(super) fn jump(&mut self, to: ir::Block) {
        self.go_to(Successor::Ir(to));
    }

    pub(super) fn go_to(&mut self, target: Successor) {
        let block = self.block_at(target);
        self.terminate(Opcode::Br(block), &[], &[(target, 1.0)]);
    }

    /// Goes to `taken` if `condition` holds, as it does with the given probability.
    pub(super) fn branch(
        &mut self,
        condition: Value,
        taken: Successor,
        otherwise: Successor,
        probability: Probability,
    ) {
        if taken == otherwise {
            return self.go_to(taken);
        }
        let opcode = Opcode::BrCond(self.block_at(taken), self.block_at(otherwise));
        let edges = [(taken, probability), (otherwise, 1.0 - probability)];
        self.terminate(opcode, &[condition], &edges);
    }

    /// Where it is a compare, it gets the type that legalization would give it.
    fn branch_condition(&self, tested: ir::Value) -> Value {
        if let Kind::ICmp(predicate) = self.body.kind(tested)
            && self.is_compared_at_uses(tested)
            && let TypeAction::PromoteInteger(ty) = self.b.type_action(I1)
        {
            let opcode = Opcode::SetCC(predicates::condition(predicate));
            return self.b.node(opcode, ty, &self.operands::<2>(tested));
        }
        self.value(tested)
    }

    pub(super) fn conditional_branch(&mut self, branch: ir::Value) {
        let condition = self.branch_condition(self.body.operand(branch, 0));
        let targets = self.body.targets(branch);
        match self.b.constant_of(condition) {
            Some(0) => self.jump(targets[1]),
            Some(_) => self.jump(targets[0]),
            None => {
                let probability = self.estimator.probability(self.ir_block);
                let block = self.block.expect("a block is open");
                self.b.function().blocks[block].is_counted =
                    self.facts.counted_latches.contains(&self.ir_block);
                self.branch(
                    condition,
                    Successor::Ir(targets[0]),
                    Successor::Ir(targets[1]),
                    probability,
                );
            }
        }
    }

    pub(super) fn computed_goto(&mut self, branch: ir::Value) {
        // A listed block whose address nothing takes cannot be where the branch goes.
        let targets = self.body.targets(branch);
        let reachable = targets.iter().filter(|&&block| self.body.address_number(block).is_some());
        let mut edges: Vec<_> = reachable.map(|&block| (Successor::Ir(block), 1.0)).collect();
        edges.sort_by_key(|edge| edge.0);
        if edges.is_empty() {
            self.terminate(Opcode::Unreachable, &[], &[])
        } else {
            self.terminate(Opcode::BrInd, &self.operands::<1>(branch), &edges)
        }
    }
}
