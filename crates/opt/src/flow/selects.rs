//! If-conversion: turns a branch round a few cheap instructions into selects.
//!
//! ```text
//! a: br c, b, d                        a: y = x + 1
//! b: y = x + 1; br d            =>        z = select c, y, x
//! d: z = phi (b: y), (a: x)
//! ```
//!
//! A select does not pass on poison from the side that it does not choose, so the instructions keep
//! their flags. Linear.

use seldag_base::Cfg;
use seldag_ir::BinaryOp::{SDiv, SRem, UDiv, URem};
use seldag_ir::{Block, Kind, Value};

use crate::analysis::effects::is_speculatable;
use crate::analysis::size::cost;
use crate::edit::build::Builder;
use crate::edit::editor::Editor;

/// The most that the two sides and their selects may cost together.
const MAX_COST: u32 = 4;

/// Bounds on the search: instructions in a side, and phis in the join.
const MAX_INSTRUCTIONS: usize = 8;
const MAX_PHIS: usize = 32;

/// A branch that goes one way this many times as often as the other is well predicted.
const PREDICTABLE: u64 = 100;

pub(crate) fn form_selects(editor: &mut Editor) {
    let cfg = editor.cfg();
    for &block in cfg.reverse_postorder().iter().rev() {
        convert(editor, &cfg, block);
    }
}

/// The block that a side jumps to and what the side costs, if it can run on either path.
fn side(editor: &Editor, cfg: &Cfg<Block>, block: Block) -> Option<(Block, u32)> {
    let (&jump, rest) = editor.instructions(block).split_last()?;
    let is_cheap = |&value: &Value| {
        let ty = editor.ty(value);
        let divides = matches!(editor.kind(value), Kind::Binary(UDiv | SDiv | URem | SRem));
        is_speculatable(editor, value)
            && !divides
            && !ty.scalar().is_float()
            && !matches!(editor.kind(value), Kind::Intrinsic(..))
    };
    let can_run = editor.kind(jump) == Kind::Jump
        && cfg.predecessors(block).len() == 1
        && editor.address_number(block).is_none()
        && rest.len() <= MAX_INSTRUCTIONS
        && rest.iter().all(is_cheap);
    if can_run {
        Some((editor.targets(jump)[0], rest.iter().map(|&value| cost(editor, value)).sum()))
    } else {
        None
    }
}

fn is_predictable(editor: &Editor, branch: Value) -> bool {
    let Some(&[yes, no]) = editor.branch_weights(branch) else { return false };
    u64::from(yes.max(no)) >= PREDICTABLE * u64::from(yes.min(no))
}

fn convert(editor: &mut Editor, cfg: &Cfg<Block>, head: Block) -> Option<()> {
    let branch = editor.terminator(head);
    let (Kind::Branch, &[yes, no]) = (editor.kind(branch), editor.targets(branch)) else {
        return None;
    };
    // The blocks from which the two paths enter the join.
    let (join, sources, mut total) = match (side(editor, cfg, yes), side(editor, cfg, no)) {
        (Some(first), Some(second)) if first.0 == second.0 => {
            (first.0, [yes, no], first.1 + second.1)
        }
        (Some((join, cost)), _) if join == no => (join, [yes, head], cost),
        (_, Some((join, cost))) if join == yes => (join, [head, no], cost),
        _ => return None,
    };
    if is_predictable(editor, branch) || editor.phis(join).len() > MAX_PHIS {
        return None;
    }
    let mut choices = Vec::new();
    for phi in editor.phis(join).to_vec() {
        let values = sources.map(|from| editor.incoming_from(phi, from));
        if values[0] != values[1] {
            total += if editor.ty(phi).is_aggregate() { MAX_COST + 1 } else { 1 };
        }
        choices.push((phi, values));
    }
    if total > MAX_COST {
        return None;
    }
    let mut list = Vec::new();
    for from in sources.into_iter().filter(|&from| from != head) {
        let mut instructions = editor.body.take_instructions(from);
        let first = editor.after_phis(join)[0];
        editor.records.blur(&instructions, first);
        instructions.pop();
        for &instruction in &instructions {
            editor.forget_line(instruction);
        }
        list.extend(instructions);
    }
    let condition = editor.operand(branch, 0);
    for (phi, [first, second]) in choices {
        let ty = editor.ty(phi);
        let mut builder = Builder::new(editor, &mut list, branch);
        let value = if first == second {
            first
        } else {
            builder.add(Kind::Select, ty, &[condition, first, second])
        };
        editor.set_incoming(phi, head, value);
    }
    editor.insert_at_end(head, &list);
    editor.jump_instead(branch, join);
    Some(())
}
