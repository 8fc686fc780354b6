//! Turns a branch on `a and b`, or on `a or b`, into a branch on `a` and then one on `b`.
//!
//! ```text
//! br (a and b), yes, no     =>           br a, rest, no
//!                                  rest: br b, yes, no
//! ```
//!
//! A compare and its branch are one instruction on many targets, where the logic between them would
//! be two more.

use seldag_base::IndexVec;
use seldag_ir::{BinaryOp, Block, Body, Kind, Type, Value};

use crate::loops::edit::use_counts;

/// A successor with more entries than this in its phis keeps its one edge, since each entry would
/// be copied.
const MAX_PHI_ENTRIES: usize = 64;

/// How often one branch may be split. What the later tests read is live through all the blocks
/// before them.
const MAX_SPLITS: usize = 32;

/// `first`, and then `second` unless `first` equals `decisive`.
struct ShortCircuit {
    first: Value,
    second: Value,
    decisive: bool,
}

/// Splits each branch of `body` on a conjunction or disjunction that nothing else uses.
pub fn split_conditions(body: &mut Body) {
    let blocks: Vec<Block> =
        body.blocks().filter(|&block| short_circuit(body, block).is_some()).collect();
    if blocks.is_empty() {
        return;
    }
    let uses = use_counts(body);
    for &block in blocks.iter().rev() {
        split_branch(body, block, &uses);
    }
}

fn split_branch(body: &mut Body, first: Block, uses: &IndexVec<Value, u32>) {
    let mut pending = vec![first];
    let mut splits = 0;
    while splits < MAX_SPLITS
        && let Some(block) = pending.pop()
    {
        let Some(circuit) = short_circuit(body, block) else { continue };
        let condition = body.operand(body.terminator(block), 0);
        let entries =
            |&to: &Block| body.phis(to).iter().map(|&phi| body.operands(phi).len()).sum::<usize>();
        let &[taken, otherwise] = body.successors(block) else { continue };
        // A compare is made again beside each of its users, but other logic would stay.
        let is_private = |part: Value| uses[part] == 1 || logic(body, part).is_none();
        if [condition, circuit.first, circuit.second].into_iter().all(is_private)
            && taken != otherwise
            && [taken, otherwise].iter().all(|to| entries(to) <= MAX_PHI_ENTRIES)
        {
            pending.extend([block, split(body, block, circuit, [taken, otherwise])]);
            splits += 1;
        }
    }
}

/// The logic that the branch of `block` tests, if a side of it is a compare or more logic.
fn short_circuit(body: &Body, block: Block) -> Option<ShortCircuit> {
    let branch =
        body.instructions(block).last().filter(|&&last| matches!(body.kind(last), Kind::Branch))?;
    let circuit = logic(body, body.operand(*branch, 0))?;
    let is_test = |part| matches!(body.kind(part), Kind::ICmp(_)) || logic(body, part).is_some();
    (is_test(circuit.first) || is_test(circuit.second)).then_some(circuit)
}

/// `condition` as an `and` or an `or`, which LLVM may also write as a `select`.
fn logic(body: &Body, condition: Value) -> Option<ShortCircuit> {
    let circuit = |first, second, decisive| Some(ShortCircuit { first, second, decisive });
    match (body.kind(condition), body.operands(condition)) {
        _ if body.ty(condition) != Type::I1 || body.is_constant(condition) => None,
        (Kind::Binary(BinaryOp::And), &[first, second]) => circuit(first, second, false),
        (Kind::Binary(BinaryOp::Or), &[first, second]) => circuit(first, second, true),
        (Kind::Select, &[first, second, third]) if body.as_u64(third) == Some(0) => {
            circuit(first, second, false)
        }
        (Kind::Select, &[first, second, third]) if body.as_u64(second) == Some(1) => {
            circuit(first, third, true)
        }
        _ => None,
    }
}

/// Returns the block that tests the second part.
fn split(body: &mut Body, block: Block, circuit: ShortCircuit, successors: [Block; 2]) -> Block {
    let branch = body.terminator(block);
    let rest = body.add_block();
    let (decided, undecided) = if circuit.decisive { (0, 1) } else { (1, 0) };
    let second_branch = body.terminate(rest, Kind::Branch, &[circuit.second], &successors);
    body.set_origin(second_branch, body.origin(branch));
    if let Some(&[taken, otherwise]) = body.branch_weights(branch) {
        // Each of the two tests is taken to decide half of the time.
        let mut weights = [taken, otherwise];
        weights[decided] = weights[decided].div_ceil(2);
        body.set_branch_weights(second_branch, &weights);
        weights[undecided] = weights[undecided].saturating_add(weights[decided]);
        body.set_branch_weights(branch, &weights);
    }
    body.operands_mut(branch)[0] = circuit.first;
    body.targets_mut(branch)[undecided] = rest;
    body.rename_predecessor(successors[undecided], block, rest);
    for phi in body.phis(successors[decided]).to_vec() {
        let (_, value) =
            body.incoming(phi).find(|&(from, _)| from == block).expect("a phi covers every edge");
        body.add_incoming(phi, rest, value);
    }
    rest
}
