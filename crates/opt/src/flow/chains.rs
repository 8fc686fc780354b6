//! Merges a chain of tests of one value against constants.
//!
//! ```text
//! br (x < 48), no, b;  b: br (x > 57), no, yes       =>    br (x - 48 <u 10), yes, no
//! br (x == 9), p, b;   b: br (x == 32), q, r         =>    switch x, r, 9: p, 32: q
//! ```
//!
//! The later test must have a block to itself. Linear.

use seldag_base::{Cfg, IndexVec};
use seldag_ir::{BinaryOp, Block, IntPredicate, Kind, Type, Value};

use crate::analysis::conditions::{Range, Relation};
use crate::edit::build::Builder;
use crate::edit::editor::Editor;

/// A shorter chain is no slower than a switch. A longer one becomes several switches.
const MIN_CASES: usize = 4;
const MAX_CASES: usize = 64;

/// A block's branch on whether `value` lies in `range`.
#[derive(Clone, Copy)]
struct Test {
    block: Block,
    value: Value,
    range: Range,
    inside: Block,
    outside: Block,
}

impl Test {
    fn of(editor: &Editor, block: Block) -> Option<Self> {
        let branch = *editor.instructions(block).last()?;
        let (Kind::Branch, &[inside, outside]) = (editor.kind(branch), editor.targets(branch))
        else {
            return None;
        };
        let relation = Relation::of(editor, editor.operand(branch, 0), true)?;
        let test =
            Self { block, value: relation.left, range: relation.range(editor)?, inside, outside };
        if inside != outside && editor.branch_weights(branch).is_none() { Some(test) } else { None }
    }

    fn flipped(self) -> Self {
        Self { range: self.range.complement(), inside: self.outside, outside: self.inside, ..self }
    }

    /// The same test as one for a single number, if it is that.
    fn as_equality(self) -> Option<Self> {
        [self, self.flipped()].into_iter().find(|test| test.range.count == 1)
    }
}

struct Merger<'c> {
    cfg: &'c Cfg<Block>,
    uses: IndexVec<Value, u32>,
}

pub(crate) fn merge_tests(editor: &mut Editor) {
    let cfg = editor.cfg();
    if cfg.reverse_postorder().len() < 3 {
        return;
    }
    let merger = Merger { cfg: &cfg, uses: editor.use_counts() };
    for &block in cfg.reverse_postorder() {
        let Some(test) = Test::of(editor, block) else { continue };
        if merger.form_switch(editor, test).is_none() && merger.form_range(editor, test).is_none() {
            merger.form_range(editor, test.flipped());
        }
    }
}

impl Merger<'_> {
    /// The test of `value` that is all that `block` does, if one edge enters that.
    fn lone_test(&self, editor: &Editor, block: Block, value: Value) -> Option<Test> {
        let [compare, branch] = *editor.instructions(block) else { return None };
        let test = Test::of(editor, block).filter(|test| test.value == value)?;
        let is_alone = self.cfg.predecessors(block).len() == 1
            && editor.address_number(block).is_none()
            && editor.operand(branch, 0) == compare
            && self.uses.get(compare) == Some(&1);
        if is_alone { Some(test) } else { None }
    }

    fn form_range(&self, editor: &mut Editor, first: Test) -> Option<()> {
        let second = self.lone_test(editor, first.inside, first.value)?;
        let second =
            [second, second.flipped()].into_iter().find(|it| it.outside == first.outside)?;
        let range = first.range.intersection(second.range).filter(|it| it.count < 1 << it.bits)?;
        if !phis_agree(editor, first.outside, first.block, second.block) {
            return None;
        }
        let branch = editor.terminator(first.block);
        let ty = editor.ty(first.value);
        let mut list = Vec::new();
        let mut builder = Builder::new(editor, &mut list, branch);
        let start = builder.int(ty, range.first.wrapping_neg() as i64);
        let distance = builder.add(Kind::Binary(BinaryOp::Add), ty, &[first.value, start]);
        let count = builder.int(ty, range.count as i64);
        let condition = builder.add(Kind::ICmp(IntPredicate::Ult), Type::I1, &[distance, count]);
        editor.insert_at_end(first.block, &list);
        editor.set_terminator(branch, Kind::Branch, &[condition], &[second.inside, second.outside]);
        editor.copy_edge(second.inside, second.block, first.block);
        absorb(editor, second.block, branch);
        Some(())
    }

    fn form_switch(&self, editor: &mut Editor, first: Test) -> Option<()> {
        let mut chain = vec![first.as_equality()?];
        while chain.len() < MAX_CASES
            && let Some(next) = self.lone_test(editor, chain[chain.len() - 1].outside, first.value)
            && let Some(next) = next.as_equality()
            && chain.iter().all(|test| is_compatible(editor, *test, next))
        {
            chain.push(next);
        }
        if chain.len() < MIN_CASES {
            return None;
        }
        let last = chain[chain.len() - 1];
        let branch = editor.terminator(first.block);
        let ty = editor.ty(first.value);
        let mut operands = vec![first.value];
        let mut targets = vec![last.outside];
        editor.copy_edge(last.outside, last.block, first.block);
        for test in &chain {
            operands.push(editor.body.int(ty, test.range.first as i64));
            targets.push(test.inside);
            editor.copy_edge(test.inside, test.block, first.block);
        }
        editor.set_terminator(branch, Kind::Switch, &operands, &targets);
        for test in &chain[1..] {
            absorb(editor, test.block, branch);
        }
        Some(())
    }
}

/// Whether two tests for a single number can be cases of one switch.
fn is_compatible(editor: &mut Editor, earlier: Test, later: Test) -> bool {
    let shares_target = earlier.inside == later.inside || earlier.inside == later.outside;
    earlier.range != later.range
        && (!shares_target || phis_agree(editor, earlier.inside, earlier.block, later.block))
}

fn phis_agree(editor: &mut Editor, block: Block, first: Block, second: Block) -> bool {
    let phis = editor.phis(block).to_vec();
    phis.into_iter()
        .all(|phi| editor.incoming_from(phi, first) == editor.incoming_from(phi, second))
}

/// Empties a block whose test `branch` has taken over.
fn absorb(editor: &mut Editor, block: Block, branch: Value) {
    let instructions = editor.body.take_instructions(block);
    editor.records.blur(&instructions, branch);
}
