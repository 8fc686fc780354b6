//! Unrolls a loop of one block whole, if it makes few trips. Removes one that does nothing.
//!
//! ```text
//! i = 0; do { a[i] = 0; i += 1 } while i < 3     =>     a[0] = 0; a[1] = 0; a[2] = 0
//! ```
//!
//! Constant indices then let a small array become scalars. The trips are counted by running the
//! loop on its constants, for a bounded number of steps.

use rustc_hash::FxHashMap;
use seldag_base::{Cfg, IndexVec};
use seldag_ir::{BinaryOp, Block, IntPredicate, Kind, Value};

use super::shape::entries_and_latches;
use crate::analysis::conditions::Relation;
use crate::analysis::effects::is_removable;
use crate::analysis::fold::{constant, destination, evaluate};
use crate::analysis::size::block_cost;
use crate::edit::duplicate::{Renaming, can_duplicate};
use crate::edit::editor::Editor;

/// The most trips, and the most that all may cost once the counter is folded away.
const MAX_TRIPS: u32 = 32;
const MAX_COST: u32 = 200;

/// The most instructions in a loop that is considered.
const MAX_INSTRUCTIONS: usize = 200;

pub(crate) fn unroll_fully(editor: &mut Editor) {
    let cfg = editor.cfg();
    if !cfg.has_cycle() {
        return;
    }
    let uses = editor.use_counts();
    for &block in cfg.reverse_postorder() {
        let Some((entry, exit)) = entry_and_exit(editor, &cfg, block) else { continue };
        if is_idle(editor, block, &uses) {
            let instructions = editor.instructions(block).to_vec();
            editor.records.blur(&instructions, instructions[instructions.len() - 1]);
            unroll(editor, block, entry, exit, 1);
        } else if let Some(trips) = count_trips(editor, block, entry)
            && editor.instructions(block).iter().all(|&value| can_duplicate(editor, value))
            && !editor
                .module
                .has_loop_hint(editor, block, |hint| hint == b"llvm.loop.unroll.disable")
        {
            unroll(editor, block, entry, exit, trips);
        }
    }
}

/// The blocks before and after a loop that is all in `block`.
fn entry_and_exit(editor: &Editor, cfg: &Cfg<Block>, block: Block) -> Option<(Block, Block)> {
    let branch = editor.terminator(block);
    let (Kind::Branch, &[yes, no]) = (editor.kind(branch), editor.targets(branch)) else {
        return None;
    };
    if (yes == block) == (no == block) || editor.instructions(block).len() > MAX_INSTRUCTIONS {
        return None;
    }
    let (entries, latches) = entries_and_latches(cfg, block);
    (entries.len() == 1 && latches.len() == 1)
        .then(|| (entries[0], if yes == block { no } else { yes }))
}

/// Whether the loop ends, has no effect, and makes nothing that is used after it.
fn is_idle(editor: &Editor, block: Block, uses: &IndexVec<Value, u32>) -> bool {
    let (&branch, rest) = editor.instructions(block).split_last().expect("a block is not empty");
    let operands = editor.instructions(block).iter().flat_map(|&value| editor.operands(value));
    let inner_uses = operands.filter(|&&operand| editor.block_of(operand) == Some(block)).count();
    rest.iter().all(|&value| is_removable(editor, value))
        && rest.iter().map(|&value| uses[value] as usize).sum::<usize>() == inner_uses
        && is_counted(editor, block, branch)
}

/// Whether a counter that takes every value in turn is bound to fail the loop's test.
fn is_counted(editor: &Editor, block: Block, branch: Value) -> bool {
    use IntPredicate::{Ne, Sgt, Slt, Ugt, Ult};
    let goes_on = editor.targets(branch)[0] == block;
    let Some(test) = Relation::of(editor, editor.operand(branch, 0), goes_on) else { return false };
    let is_counter = |&phi: &Value| {
        let Some((_, next)) = editor.incoming(phi).find(|entry| entry.0 == block) else {
            return false;
        };
        editor.kind(next) == Kind::Binary(BinaryOp::Add)
            && editor.operand(next, 0) == phi
            && matches!(editor.as_i64(editor.operand(next, 1)), Some(1 | -1))
            && (test.left == phi || test.left == next)
    };
    matches!(test.predicate, Ne | Ult | Ugt | Slt | Sgt)
        && editor.block_of(test.right) != Some(block)
        && editor.phis(block).iter().any(is_counter)
}

fn count_trips(editor: &mut Editor, block: Block, entry: Block) -> Option<u32> {
    let phis = editor.phis(block).to_vec();
    let branch = editor.terminator(block);
    // The counter, its step, its test and the branch all fold away.
    let trip_cost = block_cost(editor, block).saturating_sub(3);
    let mut known: FxHashMap<Value, u64> = FxHashMap::default();
    for trips in (1..=MAX_TRIPS).take_while(|trips| trips * trip_cost <= MAX_COST) {
        let mut now = FxHashMap::default();
        for &phi in &phis {
            let input = editor.incoming_from(phi, if trips == 1 { entry } else { block });
            now.extend(constant(editor, input).or(known.get(&input).copied()).map(|it| (phi, it)));
        }
        for &instruction in editor.after_phis(block) {
            let number = evaluate(editor, instruction, |value| now.get(&value).copied());
            now.extend(number.map(|number| (instruction, number)));
        }
        if destination(editor, branch, *now.get(&editor.operand(branch, 0))?) != block {
            return Some(trips);
        }
        known = now;
    }
    None
}

/// The instructions themselves serve for the last trip, so the code after the loop needs no change.
fn unroll(editor: &mut Editor, block: Block, entry: Block, exit: Block, trips: u32) {
    let phis = editor.phis(block).to_vec();
    let rest = editor.after_phis(block).to_vec();
    let branch = editor.terminator(block);
    let mut values = Vec::new();
    let mut steps = Vec::new();
    for &phi in &phis {
        values.push(editor.incoming_from(phi, entry));
        steps.push(editor.incoming_from(phi, block));
    }
    let mut list = phis.clone();
    for _ in 1..trips {
        let mut renaming = Renaming::default();
        for (&phi, &value) in phis.iter().zip(&values) {
            renaming.insert(phi, value);
        }
        for &instruction in &rest {
            let copy = renaming.copy(editor, instruction);
            list.push(copy);
            if instruction == branch {
                editor.remove(copy);
            }
        }
        values = steps.iter().map(|&step| renaming.get(step)).collect();
    }
    for (phi, value) in phis.into_iter().zip(values) {
        editor.replace(phi, value);
    }
    list.extend(rest);
    editor.body.set_instructions(block, list);
    editor.jump_instead(branch, exit);
}
