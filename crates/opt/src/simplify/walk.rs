//! Simplifies each instruction once, in preorder of the dominator tree.
//!
//! ```text
//! a = x + 0; store a, p            store x, p
//! b = load p; c = b < x      =>    br no
//! br c, yes, no
//! ```
//!
//! Folding, algebra, value numbering, load forwarding and the facts of dominating branches feed
//! one another within the walk. Edges that a folded branch has dropped no longer count for phis,
//! so a constant runs through any number of branches. Linear, with bounded searches.

use seldag_base::BitSet;
use seldag_ir::{Block, Body, Kind, Type, Value};

use super::loads::LoadForwarder;
use super::simplifier::Simplifier;
use crate::analysis::known::is_well_defined;
use crate::edit::editor::Editor;
use crate::edit::ssa::dominator_preorder;

/// A phi is compared with this many of those before it.
const MAX_COMPARED_PHIS: usize = 8;

pub(crate) fn simplify(editor: &mut Editor) {
    let mut walk = Walk {
        loads: LoadForwarder::new(editor),
        simplifier: Simplifier::new(editor),
        visited: BitSet::default(),
        entered: BitSet::default(),
        folded: BitSet::default(),
    };
    walk.entered.insert(Body::ENTRY);
    for block in dominator_preorder(&walk.simplifier.cfg) {
        walk.visit(block);
        walk.visited.insert(block);
    }
    walk.loads.finish(editor);
}

struct Walk<'b, 'a> {
    simplifier: Simplifier<'b, 'a>,
    loads: LoadForwarder,
    visited: BitSet<Block>,
    /// The blocks that control may still reach.
    entered: BitSet<Block>,
    /// The blocks whose branch has become a jump.
    folded: BitSet<Block>,
}

impl Walk<'_, '_> {
    fn may_take_edge(&self, from: Block, to: Block) -> bool {
        if !self.visited.contains(from) {
            return true;
        }
        self.entered.contains(from)
            && (!self.folded.contains(from) || self.simplifier.successors(from)[0] == to)
    }

    fn is_reached(&self, block: Block) -> bool {
        let cfg = &self.simplifier.cfg;
        // A latch cannot bring control to a header that nothing else does.
        let enters = |&from: &Block| {
            self.may_take_edge(from, block)
                && (self.visited.contains(from) || !cfg.dominators().dominates(block, from))
        };
        block == Body::ENTRY || cfg.predecessors(block).iter().any(enters)
    }

    fn visit(&mut self, block: Block) {
        if !self.is_reached(block) {
            return;
        }
        self.entered.insert(block);
        self.simplifier.block = block;
        self.simplifier.learn_from_edge();
        let mut instructions = self.simplifier.editor.body.take_instructions(block);
        for &instruction in &instructions {
            self.simplifier.origin = self.simplifier.origin(instruction);
            if let Some(simpler) = self.simplify(instruction) {
                self.simplifier.editor.replace(instruction, simpler);
            }
            self.simplifier.output.push(instruction);
        }
        // The old list serves the next block.
        instructions.clear();
        let output = std::mem::replace(&mut self.simplifier.output, instructions);
        self.simplifier.editor.body.set_instructions(block, output);
    }

    fn simplify(&mut self, instruction: Value) -> Option<Value> {
        let simplifier = &mut self.simplifier;
        simplifier.editor.resolve_operands(instruction);
        let kind = simplifier.kind(instruction);
        if matches!(kind, Kind::Phi) {
            return self.phi(instruction);
        }
        simplifier.prepare_operands(instruction);
        match kind {
            Kind::Load(_) => {
                let known = simplifier.load(instruction);
                known.or_else(|| self.loads.forward(simplifier, instruction))
            }
            Kind::Store(_) => {
                self.loads.note_store(simplifier.editor, instruction);
                None
            }
            Kind::Branch | Kind::Switch => {
                simplifier.branch(instruction);
                if simplifier.kind(instruction) == Kind::Jump {
                    self.folded.insert(simplifier.block);
                }
                None
            }
            Kind::Intrinsic(..) => {
                self.loads.note_intrinsic(simplifier.editor, instruction);
                simplifier.simplify(instruction)
            }
            _ => simplifier.simplify(instruction),
        }
    }

    fn phi(&mut self, phi: Value) -> Option<Value> {
        if self.simplifier.ty(phi) == Type::I1 {
            self.simplifier.settle_conditions(phi, &self.visited);
        }
        self.only_value(phi).or_else(|| self.equal_phi(phi))
    }

    /// The one value that a phi can have.
    fn only_value(&mut self, phi: Value) -> Option<Value> {
        let simplifier = &self.simplifier;
        let mut only = None;
        let mut has_undef = false;
        let mut has_poison = false;
        for (from, value) in simplifier.incoming(phi) {
            match simplifier.kind(value) {
                _ if value == phi || !self.may_take_edge(from, simplifier.block) => {}
                Kind::Undef => has_undef = true,
                Kind::Poison => has_poison = true,
                _ if only.is_some_and(|only| only != value) => return None,
                _ => only = Some(value),
            }
        }
        let Some(only) = only else {
            let ty = simplifier.ty(phi);
            return Some(self.simplifier.editor.undef(ty));
        };
        if !has_undef && !has_poison {
            return Some(only);
        }
        let is_available = match simplifier.block_of(only) {
            Some(home) => {
                home != simplifier.block
                    && !simplifier.kind(only).is_terminator()
                    && simplifier.cfg.dominators().dominates(home, simplifier.block)
            }
            // The phi of a forwarded load is not in its block yet.
            None => simplifier.kind(only) != Kind::Phi,
        };
        // Poison does not refine `undef`.
        if is_available && (!has_undef || is_well_defined(simplifier, only)) {
            Some(only)
        } else {
            None
        }
    }

    fn equal_phi(&self, phi: Value) -> Option<Value> {
        let simplifier = &self.simplifier;
        let mut earlier = simplifier.output.iter().rev().take(MAX_COMPARED_PHIS).copied();
        earlier.find(|&other| {
            simplifier.operands(other) == simplifier.operands(phi)
                && simplifier.targets(other) == simplifier.targets(phi)
                && simplifier.flags(other) == simplifier.flags(phi)
                && !simplifier.is_removed(other)
        })
    }
}
