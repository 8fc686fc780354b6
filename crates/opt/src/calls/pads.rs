//! Exceptions in code that is inlined at an `invoke`.
//!
//! ```text
//! call g                    =>     invoke g, unwinding to the invoke's pad
//! landingpad catch A        =>     landingpad catch A, then the clauses of the invoke's pad
//! resume e                  =>     br to what follows the invoke's pad, with e
//! ```
//!
//! Only an unwinder may enter a landing pad, so for the last the pad moves to a block of its own,
//! and a phi takes its place.

use rustc_hash::FxHashMap;
use seldag_base::Cfg;
use seldag_ir::{Block, Kind, Value};

use crate::edit::editor::Editor;

/// The pads that a `resume` can join.
#[derive(Default)]
pub(super) struct Pads {
    /// For the new block of each, the old one and the phi that has the exception there.
    bodies: FxHashMap<Block, (Block, Value)>,
}

impl Pads {
    /// Moves the landing pad out of `block`, unless that is its own block already.
    pub(super) fn open(&mut self, editor: &mut Editor, cfg: &Cfg<Block>, block: Block) {
        if self.bodies.contains_key(&block) {
            return;
        }
        let new = editor.body.add_block();
        let pad = editor.after_phis(block)[0];
        for position in 0..=editor.phis(block).len() {
            let original = editor.instructions(block)[position];
            let operands = editor.operands(original).to_vec();
            let sources = editor.targets(original).to_vec();
            let copy = editor.body.duplicate(original, &operands);
            editor.body.set_targets(copy, &sources);
            editor.body.push(new, copy);
            editor.set_incoming(original, new, copy);
        }
        editor.body.rewrite(pad, Kind::Phi, &[]);
        let records = editor.records.take(pad);
        let first = editor.after_phis(block)[0];
        editor.records.prepend(first, records);
        editor.body.terminate(new, Kind::Jump, &[], &[block]);
        for &from in cfg.predecessors(block) {
            editor.redirect(from, block, new);
        }
        self.bodies.insert(new, (block, pad));
    }

    /// Makes the call that ends a block unwind as the invoke in `home` does. Gives the block that
    /// it returns to.
    pub(super) fn invoke_instead(
        &self,
        editor: &mut Editor,
        call: Value,
        home: Block,
        pad: Block,
    ) -> Block {
        let site = editor.kind(call).call().expect("it is a call");
        let block = editor.block_of(call).expect("it ends a block");
        let after = editor.body.add_block();
        let operands = editor.operands(call).to_vec();
        editor.set_terminator(call, Kind::Invoke(site), &operands, &[after, pad]);
        editor.copy_edge(pad, home, block);
        after
    }

    /// Makes an inlined landing pad stop for whatever the one in `outer` stops for.
    pub(super) fn add_clauses(&self, editor: &mut Editor, inner: Value, outer: Block) {
        let outer = editor.after_phis(outer)[0];
        let is_cleanup = [inner, outer]
            .iter()
            .any(|&pad| editor.kind(pad) == Kind::LandingPad { is_cleanup: true });
        let mut clauses = editor.operands(inner).to_vec();
        for &clause in editor.operands(outer) {
            // A second catch of one type can never match.
            if !clauses.contains(&clause) {
                clauses.push(clause);
            }
        }
        editor.body.rewrite(inner, Kind::LandingPad { is_cleanup }, &clauses);
    }

    /// Makes an inlined `resume` go on in the handler of the invoke that was in `home`.
    pub(super) fn resume_in(&self, editor: &mut Editor, resume: Value, home: Block, pad: Block) {
        let (body, exception) = self.bodies[&pad];
        let block = editor.block_of(resume).expect("it ends a block");
        for position in 0..editor.phis(pad).len() {
            let value = editor.incoming_from(editor.instructions(pad)[position], home);
            editor.set_incoming(editor.instructions(body)[position], block, value);
        }
        editor.set_incoming(exception, block, editor.operand(resume, 0));
        editor.jump_instead(resume, body);
    }
}
