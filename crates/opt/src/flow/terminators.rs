//! Drops the edges that cannot be taken or that make no difference. Linear.

use seldag_base::BitSet;
use seldag_ir::{Block, FunctionFlags, IntPredicate, Kind, TailCall, Type, Value};

use crate::analysis::effects::{is_marker, may_unwind};
use crate::edit::build::Builder;
use crate::edit::editor::Editor;

pub(super) fn drop_needless_edges(editor: &mut Editor) {
    let cfg = editor.cfg();
    // The blocks that are nothing but undefined behaviour, and the pads that only go on unwinding.
    let mut dead_ends = BitSet::default();
    let mut idle_pads = BitSet::default();
    // Successors come first, so that what is found of them spreads backwards.
    for &block in cfg.reverse_postorder().iter().rev() {
        end_at_call_without_return(editor, block);
        let terminator = editor.terminator(block);
        match editor.kind(terminator) {
            Kind::Branch => prune_branch(editor, terminator, &dead_ends),
            Kind::Switch => prune_switch(editor, block, &dead_ends),
            Kind::Invoke(_) => prune_invoke(editor, block, &idle_pads),
            Kind::Resume if is_idle_pad(editor, block) => _ = idle_pads.insert(block),
            _ => {}
        }
        if let [only] = *editor.after_phis(block) {
            let leads_nowhere =
                editor.kind(only) == Kind::Jump && dead_ends.contains(editor.targets(only)[0]);
            if leads_nowhere || editor.kind(only) == Kind::Unreachable {
                dead_ends.insert(block);
            }
        }
    }
}

fn end_at_call_without_return(editor: &mut Editor, block: Block) {
    let never_returns = |&instruction: &Value| {
        let Kind::Call(call) = editor.kind(instruction) else { return false };
        let site = editor.call_site(call);
        site.flags.contains(FunctionFlags::NO_RETURN) && site.tail != TailCall::Required
    };
    let instructions = editor.instructions(block);
    let Some(position) = instructions.iter().position(never_returns) else { return };
    if editor.kind(instructions[position + 1]) == Kind::Unreachable {
        return;
    }
    let mut instructions = editor.body.take_instructions(block);
    instructions.truncate(position + 1);
    editor.body.set_instructions(block, instructions);
    editor.body.terminate(block, Kind::Unreachable, &[], &[]);
    editor.note_new_edges();
}

fn prune_branch(editor: &mut Editor, branch: Value, dead_ends: &BitSet<Block>) {
    let [yes, no] = *editor.targets(branch) else { return };
    if yes == no || dead_ends.contains(no) {
        editor.jump_instead(branch, yes);
    } else if dead_ends.contains(yes) {
        editor.jump_instead(branch, no);
    }
}

fn prune_switch(editor: &mut Editor, block: Block, dead_ends: &BitSet<Block>) {
    let switch = editor.terminator(block);
    let targets = editor.targets(switch);
    let is_needed = |&position: &usize| {
        position == 0 || (targets[position] != targets[0] && !dead_ends.contains(targets[position]))
    };
    let mut kept: Vec<usize> = (0..targets.len()).filter(is_needed).collect();
    // If there is no default, the last of two cases needs no test.
    if dead_ends.contains(targets[0]) && matches!(kept.len(), 2 | 3) {
        kept.swap_remove(0);
    }
    if kept.len() == targets.len() && kept.len() > 2 {
        return;
    }
    let mut successors: Vec<Block> = kept.iter().map(|&position| targets[position]).collect();
    let mut operands: Vec<Value> =
        kept.iter().map(|&position| editor.operand(switch, position)).collect();
    operands[0] = editor.operand(switch, 0);
    let weights = editor.branch_weights(switch).map(|all| kept.iter().map(|&at| all[at]).collect());
    let mut weights: Vec<u32> = weights.unwrap_or_default();
    match kept.len() {
        1 => return editor.jump_instead(switch, successors[0]),
        2 => {
            let mut test = Vec::new();
            Builder::new(editor, &mut test, switch).add(
                Kind::ICmp(IntPredicate::Eq),
                Type::I1,
                &operands,
            );
            editor.insert_at_end(block, &test);
            successors.reverse();
            weights.reverse();
            editor.set_terminator(switch, Kind::Branch, &test, &successors);
        }
        _ => editor.set_terminator(switch, Kind::Switch, &operands, &successors),
    }
    editor.body.set_branch_weights(switch, &weights);
}

fn prune_invoke(editor: &mut Editor, block: Block, idle_pads: &BitSet<Block>) {
    let invoke = editor.terminator(block);
    let (Kind::Invoke(call), &[normal, pad]) = (editor.kind(invoke), editor.targets(invoke)) else {
        return;
    };
    if may_unwind(editor, invoke) && !idle_pads.contains(pad) {
        return;
    }
    let operands = editor.operands(invoke).to_vec();
    let flags = editor.flags(invoke);
    editor.set_terminator(invoke, Kind::Call(call), &operands, &[]);
    editor.body.set_flags(invoke, flags);
    editor.body.terminate(block, Kind::Jump, &[], &[normal]);
}

/// Whether a block that ends in `resume` catches nothing and cleans up nothing.
fn is_idle_pad(editor: &Editor, block: Block) -> bool {
    let [pad, ref between @ .., resume] = *editor.after_phis(block) else { return false };
    let is_idle = |&value: &Value| {
        let kind = editor.kind(value);
        is_marker(kind) || matches!(kind, Kind::ExtractValue | Kind::InsertValue)
    };
    matches!(editor.kind(pad), Kind::LandingPad { .. })
        && editor.operands(pad).is_empty()
        && editor.operand(resume, 0) == pad
        && between.iter().all(is_idle)
}
